"""Adding Korean to another model's tokenizer, by continuing its BPE training.

New merges come after all the old ones, and each new token holds Hangul, so other text keeps its
ids. Each is made from tokens that the old merges really produce, so each is reachable.
"""

import heapq
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from korean_tok.adaptation import token_savings
from korean_tok.adaptation.adapt_options import ExtendOptions
from korean_tok.adaptation.fixed_tokens import default_companions, with_layout
from korean_tok.adaptation.id_map import old_pieces
from korean_tok.support import progress
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.files import dump_json
from korean_tok.support.options import get_given
from korean_tok.support.visible import format_token
from korean_tok.tokenizer import bytelevel, folder
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.llama_style import as_bpe_model, lowest_score
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting, token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.methods.catalogue import METHODS
from korean_tok.training.mixing import Portion
from korean_tok.training.pieces import Pieces, gather_rows, to_offsets
from korean_tok.training.training_data import DataRequest, TrainingData, load_training_data
from korean_tok.vocabulary.reach import unreachable

NEW_TOKENS = "new_tokens.json"
# Bytes that can only be, or begin, a Hangul syllable.
_HANGUL = re.compile(rb"\xea[\xb0-\xbf]|[\xeb\xec]|\xed[\x80-\x9d]|\xed\x9e[\x80-\xa3]")
# Bytes that are, or begin, a lone letter. E3 84 also begins Bopomofo, and nothing else can.
_JAMO = re.compile(rb"\xe3\x84([\xb1-\xbf]|\Z)|\xe3\x85")
_UNCOVERED = 1e-4  # the share of syllables, the rarest, that are left to the byte pieces
Encode = Callable[[Sequence[str]], Sequence[Sequence[int]]]


@dataclass(frozen=True)
class _Plan:
    """What to learn."""

    add: int
    scoring: scored_bpe.Scoring
    jamo: bool
    excluded: token_rules.Excluded
    required: list[str]

    @property
    def letters(self) -> str:
        return "[가-힣ㄱ-ㅣ]" if self.jamo else "[가-힣]"

    def allows(self, token: bytes) -> bool:
        text = token.decode(errors="replace")
        tidy = "\ufffd" not in text or not re.search(self.letters, text)
        korean = _HANGUL.search(token) or (self.jamo and _JAMO.search(token))
        return tidy and bool(korean) and not self.excluded(token)


def _korean_chunks(data: TrainingData, patterns: Sequence[str], plan: _Plan) -> Pieces:
    """The required tokens come last, and weigh nothing."""
    pieces = data.words
    for pattern in patterns:
        pieces = splitting.pre_tokenize(pieces, pattern)
    korean = np.asarray(pc.match_substring_regex(pieces.column(), plan.letters), bool)
    required = Pieces.from_texts(plan.required, [0] * len(plan.required))
    return Pieces.joined([pieces.take(np.flatnonzero(korean)).distinct(), required])


def _continued(
    base: Tokenizer, pieces: Pieces, encode: Encode, number: int, plan: _Plan
) -> list[bpe.Merge]:
    """Up to `number` more merges, learnt from the pieces as the base cuts them."""
    texts, ids = pieces.texts(), [np.zeros(0, np.int32)]
    lengths: list[int] = []
    with progress.stage("Encoding with the base", len(texts)) as advance:
        for start in range(0, len(texts), 1 << 15):
            encoded = encode(texts[start : start + (1 << 15)])
            ids.append(np.fromiter(chain.from_iterable(encoded), np.int32))
            lengths += map(len, encoded)
            advance(len(encoded))
    sizes, surfaces = np.zeros(max(base.tokens) + 1, np.int64), [b""] * (max(base.tokens) + 1)
    for index, token in base.tokens.items():
        sizes[index] = len(token.surface)
        surfaces[index] = token.surface if token.kind == "text" else b"\xff"  # barred below
    symbols, offsets = np.concatenate(ids), to_offsets(lengths)
    # Leave out any piece that the base's normalizer or an unknown token changed.
    kept = np.flatnonzero(np.diff(to_offsets(sizes[symbols])[offsets]) == np.diff(pieces.offsets))
    symbols, pieces = gather_rows(symbols, offsets, kept), pieces.take(kept)
    guide = scored_bpe.sequences(pieces, plan.scoring)
    assert guide.edges is not None
    edges = guide.edges[to_offsets(sizes[symbols])[:-1]]
    sequences = Sequences(
        symbols, to_offsets(np.diff(offsets)[kept]), guide.counts, guide.weights, edges, guide.gains
    )
    existing = {token.surface for token in base.tokens.values()}

    merges = bpe.learn(
        sequences,
        surfaces,
        number,
        rule=lambda token: b"\xff" not in token and token not in existing and plan.allows(token),
        required=np.flatnonzero(pieces.counts == 0).tolist(),
    )
    made = list(map(b"".join, merges))
    plan.excluded.check(made)
    if clash := next((token for token in made if token in existing or b"\xff" in token), None):
        raise InputError(
            f"the merges of {base.name} cannot make a required token that holds "
            f"{format_token(clash)}. "
            "Pass it as --added-token."
        )
    return merges


def _too_few(asked: int, found: int) -> InputError:
    return InputError(
        f"cannot add {asked:,} tokens from this corpus: the most possible is {found}. Lower --add, "
        "or add more Korean text."
    )


def _patterns(base: Tokenizer) -> list[str]:
    return (isinstance(base, StockTokenizer) and base.split_patterns(strict=False)) or []


def _byte_level(base: StockTokenizer, data: TrainingData, plan: _Plan) -> Tokenizer:
    add = plan.add
    merges = _continued(
        base,
        _korean_chunks(data, _patterns(base), plan),
        lambda texts: base.merged([text.encode() for text in texts]),
        add,
        plan,
    )
    if len(merges) < add:
        raise _too_few(add, len(merges))
    # `tokenizers` renumbers added tokens that the model lacks, so they join it to keep their ids.
    vocab = {token.raw: index for index, token in base.tokens.items()}
    first = max(base.tokens) + 1
    vocab |= {bytelevel.spell(b"".join(merge)): index for index, merge in enumerate(merges, first)}
    spelt = [*base.merge_list(), *(list(map(bytelevel.spell, merge)) for merge in merges)]
    return base.with_model(vocab=vocab, merges=spelt)


def _with_pieces(
    base: sp.SentencePieceTokenizer, texts: Sequence[str]
) -> sp.SentencePieceTokenizer:
    """The base with more pieces, each of which ranks below all that came before it."""
    grown, lowest = sp.parse_model(base.content), lowest_score(base.proto)
    for rank, text in enumerate(texts, 1):
        grown.pieces.add(piece=text.replace(" ", "▁"), score=lowest - rank, type=sp.NORMAL)
    grown.trainer_spec.vocab_size = len(grown.pieces)
    twin = base.twin
    if twin:  # its own merges keep their order, whatever the scores say
        ids = {piece.piece: index for index, piece in enumerate(grown.pieces)}
        new = [list(m) for m in sp.merges_of(grown) if ids["".join(m)] >= base.vocab_size]
        merges = heapq.merge(
            twin.merge_list(), new, key=lambda m: -grown.pieces[ids["".join(m)]].score
        )
        twin = twin.with_model(vocab=ids, merges=list(merges))
    return sp.SentencePieceTokenizer(grown.SerializeToString(), "tokenizer", twin)


def _missing_syllables(base: Tokenizer, pieces: Pieces, plan: _Plan) -> tuple[list[str], int]:
    """The corpus's syllables that the base lacks, commonest first, and how many of them matter."""
    counts = pieces.character_counts()
    known = {token.raw for token in base.tokens.values()}
    missing = [
        code for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        if re.match(plan.letters, chr(code)) and chr(code) not in known
        and not plan.excluded(chr(code).encode())
    ]  # fmt: skip
    remaining = np.cumsum(counts[missing][::-1])
    return list(map(chr, missing)), int((remaining > _UNCOVERED * counts.sum()).sum())


def _sentencepiece(base: sp.SentencePieceTokenizer, data: TrainingData, plan: _Plan) -> Tokenizer:
    add, pieces = plan.add, _korean_chunks(data, [GPT2], plan)
    missing, common = _missing_syllables(base, pieces, plan)
    known = {token.text for token in base.tokens.values() if token.kind == "text"}
    needed = [char for char in dict.fromkeys("".join(plan.required)) if char not in known]
    if len(needed) > add:
        raise token_rules.no_room()
    wanted = len({*needed, *missing[: min(common, (add - len(needed) + 1) // 2)]})
    missing = list(dict.fromkeys(needed + missing))
    syllables = missing[:wanted]
    while True:
        partway = _with_pieces(base, syllables)
        merges = _continued(partway, pieces, partway.continuing_many, add - len(syllables), plan)
        short = add - len(syllables) - len(merges)
        if not short:
            break
        if syllables == missing:
            raise _too_few(add, add - short)
        syllables = missing[: len(syllables) + (short + 1) // 2]
    extended = _with_pieces(base, [*(b"".join(merge).decode() for merge in merges), *syllables])
    extended = sp.SentencePieceTokenizer(extended.content, "tokenizer", extended.as_stock())
    # Where no SentencePiece model can give the ids of the base's merges, none is written.
    return extended.twin if extended.twin and base.first_difference() else extended


def _extensible(base: Tokenizer) -> Tokenizer:
    """The base in a form whose training can be continued."""
    if isinstance(base, StockTokenizer) and base.byte_level and base.family is Family.BPE:
        return base
    if model := as_bpe_model(base):
        return model
    raise InputError(
        f"{base.name} cannot be extended: it is {base.algorithm}"
        f"{', run with MeCab' * base.needs_mecab}. Give a byte-level BPE, or a BPE of Llama's "
        "kind, with ▁ for a space and bytes to fall back to."
    )


def _extended(base: Tokenizer, data: TrainingData, plan: _Plan) -> Tokenizer:
    if isinstance(base, StockTokenizer):
        extended = _byte_level(base, data, plan)
    else:
        assert isinstance(base, sp.SentencePieceTokenizer)
        extended = _sentencepiece(base, data, plan)
    new = list(extended.tokens)[-plan.add :]
    if lost := unreachable(extended, new):
        raise KoreanTokError(
            f"{base.name} could never produce the new token {extended.tokens[lost[0]].shown}, as "
            "its own pipeline cuts or rewrites it. Nothing was written."
        )
    old_ids = [old_pieces(base, extended.tokens[index].surface) for index in new]
    entries = [
        {"id": index, "token": extended.tokens[index].shown, "old_ids": ids}
        for index, ids in zip(new, old_ids, strict=True)
    ]
    extended.companions = default_companions(base) | {
        name: base.companions[name] for name in folder.COMPANIONS if name in base.companions
    }
    extended.companions[NEW_TOKENS] = dump_json({"format": 1, "tokens": entries})
    return extended


def extend(base: Tokenizer, portions: Sequence[Portion], options: ExtendOptions) -> Tokenizer:
    base, choices = _extensible(base), options.choices
    specials = options.counting.special_tokens or ()
    layout = Layout.of(options.tokens, specials, has_bos="bos" in base.role_ids())
    scoring, required = (
        scored_bpe.COMPACT.tuned(choices),
        token_rules.required_texts(choices, _patterns(base)),
    )
    plan = _Plan(options.add, scoring, options.jamo, token_rules.Excluded(choices), required)
    needs, fixed = METHODS["compact"].needs, [*base.matched_whole(), *layout.named]
    request = DataRequest("extend", needs, fixed_tokens=fixed, vocab_size=plan.add)
    with load_training_data(portions, options.counting, request) as data:
        extended = with_layout(_extended(base, data, plan), layout)
        tokens = token_savings.reported(base, extended, data.words, jamo=options.jamo)
    if "pad" not in extended.role_ids():
        progress.log.warning(
            "%s has no pad token, which training in batches needs. Add one with --pad '<pad>'.",
            base.name,
        )
    used = {
        key: value for key, value in get_given(choices).items() if key not in ("alpha", "penalty")
    }
    used |= {"jamo": True} if options.jamo else {}
    extended.name = f"{base.name}+{plan.add}"
    extended.record = {
        "method": "extend",
        "vocab_size": extended.vocab_size,
        "base": {"name": Path(base.name).name, "vocab_size": base.vocab_size},
        "options": {"add": plan.add, "alpha": scoring.alpha, "lambda": scoring.penalty}
        | token_rules.recorded(used),
        "corpus": data.description,
        "tokens": tokens,
    }
    return extended
