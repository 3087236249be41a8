"""Adding Korean to another model's tokenizer, by continuing its BPE training.

New merges come after all the old ones, and each new token holds Hangul, so other text keeps its
ids. Each is made from tokens that the old merges really produce, so each is reachable.
"""

import heapq
import re
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from korean_tok import hangul, progress
from korean_tok.adaptation.extend_options import ExtendOptions
from korean_tok.errors import InputError, KoreanTokError
from korean_tok.files import dump_json
from korean_tok.tokenizer import bytelevel, folder
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.llama_style import as_bpe_model, lowest_score
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import gathering, splitting
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.material import Material
from korean_tok.training.methods import bpe, scored
from korean_tok.training.methods.catalogue import METHODS
from korean_tok.training.mixing import Portion
from korean_tok.training.pieces import Pieces, gathered, offsets_of
from korean_tok.vocabulary.reach import unreachable

NEW_TOKENS = "new_tokens.json"
# Bytes that can only be, or begin, a Hangul syllable.
_HANGUL = re.compile(rb"\xea[\xb0-\xbf]|[\xeb\xec]|\xed[\x80-\x9d]|\xed\x9e[\x80-\xa3]")
_UNCOVERED = 1e-4  # the share of syllables, the rarest, that are left to the byte pieces
Encode = Callable[[Sequence[str]], Sequence[Sequence[int]]]


def _korean_chunks(material: Material, patterns: Sequence[str]) -> Pieces:
    pieces = material.words
    for pattern in patterns:
        pieces = splitting.chunks(pieces, pattern)
    return pieces.take(np.flatnonzero(scored.has_hangul(pieces))).distinct()


def _continued(
    base: Tokenizer, pieces: Pieces, encode: Encode, number: int, scoring: scored.Scoring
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
    symbols, offsets = np.concatenate(ids), offsets_of(lengths)
    # Leave out any piece that the base's normalizer or an unknown token changed.
    kept = np.flatnonzero(np.diff(offsets_of(sizes[symbols])[offsets]) == np.diff(pieces.offsets))
    symbols, pieces = gathered(symbols, offsets, kept), pieces.take(kept)
    guide = scored.sequences(pieces, scoring)
    assert guide.edges is not None
    edges = guide.edges[offsets_of(sizes[symbols])[:-1]]
    sequences = Sequences(
        symbols, offsets_of(np.diff(offsets)[kept]), guide.counts, guide.weights, edges, guide.gains
    )
    existing = {token.surface for token in base.tokens.values()}

    def allowed(token: bytes) -> bool:
        text = token.decode(errors="replace")
        tidy = "\ufffd" not in text or not hangul.SYLLABLES.search(text)
        return (
            tidy and b"\xff" not in token and token not in existing and bool(_HANGUL.search(token))
        )

    return bpe.learn(sequences, surfaces, number, rule=allowed)


def _too_few(asked: int, found: int) -> InputError:
    return InputError(
        f"cannot add {asked:,} tokens from this corpus: the most possible is {found}. Lower --add, "
        "or add more Korean text."
    )


def _byte_level(
    base: StockTokenizer, material: Material, add: int, scoring: scored.Scoring
) -> Tokenizer:
    patterns = base.split_patterns(strict=False) or []
    merges = _continued(
        base,
        _korean_chunks(material, patterns),
        lambda texts: base.merged([text.encode() for text in texts]),
        add,
        scoring,
    )
    if len(merges) < add:
        raise _too_few(add, len(merges))
    # `tokenizers` renumbers added tokens that the model lacks, so they join it to keep their ids.
    vocab = {token.raw: index for index, token in base.tokens.items()}
    first = max(base.tokens) + 1
    vocab |= {bytelevel.spell(b"".join(merge)): index for index, merge in enumerate(merges, first)}
    spelt = [*base.merge_list(), *(list(map(bytelevel.spell, merge)) for merge in merges)]
    extended = base.with_model(vocab=vocab, merges=spelt)
    extended.companions = Layout(specials=tuple(vocab.keys() & {"<|endoftext|>"})).companions()
    return extended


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


def _missing_syllables(base: Tokenizer, pieces: Pieces) -> tuple[list[str], int]:
    """The corpus's syllables that the base lacks, commonest first, and how many of them matter."""
    counts = pieces.character_counts()
    known = {token.raw for token in base.tokens.values()}
    missing = [
        code for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        if hangul.is_syllable(chr(code)) and chr(code) not in known
    ]  # fmt: skip
    remaining = np.cumsum(counts[missing][::-1])
    return list(map(chr, missing)), int((remaining > _UNCOVERED * counts.sum()).sum())


def _sentencepiece(
    base: sp.SentencePieceTokenizer, material: Material, add: int, scoring: scored.Scoring
) -> Tokenizer:
    pieces = _korean_chunks(material, [GPT2])
    missing, common = _missing_syllables(base, pieces)
    syllables = missing[: min(common, (add + 1) // 2)]
    while True:
        partway = _with_pieces(base, syllables)
        merges = _continued(partway, pieces, partway.continuing_many, add - len(syllables), scoring)
        short = add - len(syllables) - len(merges)
        if not short:
            break
        if syllables == missing:
            raise _too_few(add, add - short)
        syllables = missing[: len(syllables) + (short + 1) // 2]
    extended = _with_pieces(base, [*(b"".join(merge).decode() for merge in merges), *syllables])
    layout = Layout((), roles={role: base.tokens[i].raw for role, i in base.role_ids().items()})
    extended = sp.SentencePieceTokenizer(extended.content, "tokenizer", extended.as_stock())
    # Where no SentencePiece model can give the ids of the base's merges, none is written.
    kept = extended.twin if extended.twin and base.first_difference() else extended
    kept.companions = layout.companions()
    return kept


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


def _extended(base: Tokenizer, material: Material, add: int, scoring: scored.Scoring) -> Tokenizer:
    if isinstance(base, StockTokenizer):
        extended = _byte_level(base, material, add, scoring)
    else:
        assert isinstance(base, sp.SentencePieceTokenizer)
        extended = _sentencepiece(base, material, add, scoring)
    new = list(extended.tokens)[-add:]
    if lost := unreachable(extended, new):
        raise KoreanTokError(
            f"{base.name} could never produce the new token {extended.tokens[lost[0]].shown}, as "
            "its own pipeline cuts or rewrites it. Nothing was written."
        )
    if isinstance(base, StockTokenizer):
        old_ids = base.merged([extended.tokens[index].surface for index in new])
    else:
        old_ids = [base.continuing(extended.tokens[index].text or "") for index in new]
    entries = [
        {"id": index, "token": extended.tokens[index].shown, "old_ids": ids}
        for index, ids in zip(new, old_ids, strict=True)
    ]
    extended.companions |= {
        name: base.companions[name] for name in folder.COMPANIONS if name in base.companions
    }
    extended.companions[NEW_TOKENS] = dump_json({"format": 1, "tokens": entries})
    return extended


def extend(base: Tokenizer, portions: Sequence[Portion], options: ExtendOptions) -> Tokenizer:
    if options.counting.special_tokens is not None:
        raise InputError(
            "--special-token does not apply to extend, which keeps the base's own. Leave it out."
        )
    base = _extensible(base)
    add, scoring = options.add, scored.COMPACT.tuned(options.scores)
    needs, fixed = METHODS["compact"].needs, list(base.matched_whole())
    with gathering.gathered(
        portions, options.counting, needs, "extend", boundaries=fixed
    ) as material:
        extended = _extended(base, material, add, scoring)
    extended.name = f"{base.name}+{add}"
    extended.record = {
        "method": "extend",
        "vocab_size": extended.vocab_size,
        "base": {"name": Path(base.name).name, "vocab_size": base.vocab_size},
        "options": {"add": add, "alpha": scoring.alpha, "lambda": scoring.penalty},
        "corpus": material.account,
    }
    return extended
