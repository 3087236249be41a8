"""Byte-level BPE: `bpe`, `polyglot`, and the driver that the boundary-scored methods share."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from korean_tok.support import progress
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer import bytelevel, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import compile_document
from korean_tok.training import splitting, token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Candidate, Learner, Sequences
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.pieces import Pieces
from korean_tok.training.training_data import TrainingData

BYTES = [bytes([byte]) for byte in bytelevel.BYTE_ORDER]
BYTE_IDS = np.argsort(bytelevel.BYTE_ORDER).astype(np.uint8)
Merge = tuple[bytes, bytes]
Rule = Callable[[bytes], bool]  # whether a token may be made
Prepare = Callable[[Pieces], Sequences]


def plain_sequences(pieces: Pieces) -> Sequences:
    return Sequences(BYTE_IDS[pieces.data], pieces.offsets, pieces.counts)


def learn(
    sequences: Sequences,
    tokens: Sequence[bytes],
    number: int,
    *,
    rule: Rule = lambda token: True,
    min_count: float = 0,
    required: Sequence[int] = (),
) -> list[Merge]:
    """Up to `number` merges over `tokens`. Each piece in `required` ends up as one token."""
    tokens = list(tokens)
    learner = Learner(sequences, len(tokens), number, min_count=min_count)
    merges: list[Merge] = []

    pieces = np.array(required, np.int64)

    def owed() -> int:
        return int((learner.lengths(pieces) - 1).sum())

    def forced() -> Candidate | None:
        unfinished = pieces[learner.lengths(pieces) > 1]
        return learner.join(unfinished[0]) if len(unfinished) else None

    debt = owed()  # it never grows, so it need not be worked out again until it may matter
    with progress.stage("Learning", number) as advance:
        while len(merges) < number:
            if number - len(merges) <= debt:
                debt = owed()
            # Required tokens come last, where they disturb the others least.
            chosen = forced() if number - len(merges) <= debt else None
            chosen = chosen or learner.step(lambda a, b: rule(tokens[a] + tokens[b])) or forced()
            if chosen is None:
                break
            merges.append((tokens[chosen.left], tokens[chosen.right]))
            tokens.append(b"".join(merges[-1]))
            advance(1)
    if owed():
        raise token_rules.no_room()
    return merges


def _assemble(merges: Sequence[Merge], pattern: str, layout: Layout, nfc: bool) -> Tokenizer:
    learnt = [bytelevel.spell(token) for token in [*BYTES, *map(b"".join, merges)]]
    spelt = [list(map(bytelevel.spell, merge)) for merge in merges]
    return layout.around(
        tokenizer_json.bpe_model(layout.vocab(learnt), spelt),
        normalizer={"type": "NFC"} if nfc else None,
        **bytelevel.byte_stages(pattern),
    )


def pattern_of(tuning: MethodOptions, run_on: str = "") -> str:
    pattern = splitting.pattern_for(tuning.pattern or "gpt2", tuning.digits, run_on)
    stages = bytelevel.byte_stages(pattern)
    compile_document(
        tokenizer_json.document(tokenizer_json.bpe_model({}, []), [], **stages), "--pattern"
    )
    return pattern


def required_pieces(tuning: MethodOptions, pattern: str, layout: Layout) -> Pieces:
    options = replace(tuning, require=tuple(t for t in tuning.require if t not in layout.fixed))
    texts = token_rules.required_texts(options, [pattern])
    return Pieces.from_texts(texts, [0] * len(texts))


def check(tuning: MethodOptions, layout: Layout, sizes: Sequence[int], run_on: str = "") -> None:
    required_pieces(tuning, pattern_of(tuning, run_on), layout)
    layout.room(min(sizes), len(BYTES))


def byte_level(
    pieces: Pieces,
    pattern: str,
    tuning: MethodOptions,
    layout: Layout,
    sizes: Sequence[int],
    *,
    prepare: Prepare = plain_sequences,
    rule: Rule = lambda token: True,
) -> list[Tokenizer]:
    """Tokenizers of each size. Smaller ones take the first merges of the largest."""
    required = required_pieces(tuning, pattern, layout)
    sequences = prepare(Pieces.joined([pieces, required]) if len(required) else pieces)
    longest = tuning.max_token_length or np.inf
    merges: list[Merge] = []
    made, excluded = {}, token_rules.Excluded(tuning)
    for size in sorted(sizes, reverse=True):
        number = layout.room(size, len(BYTES))
        if not merges or len(required):
            merges = learn(
                sequences,
                BYTES,
                number,
                rule=lambda token: len(token) <= longest and rule(token) and not excluded(token),
                min_count=tuning.min_count or 0,
                required=range(len(pieces), len(pieces) + len(required)),
            )
        excluded.check(map(b"".join, merges if len(required) else ()))
        if len(merges) < number:
            advice = "lower --min-count" if tuning.min_count else "add more text"
            raise VocabSizeError(size, size - number + len(merges), advice)
        made[size] = _assemble(merges[:number], pattern, layout, tuning.nfc)
    return [made[size] for size in sizes]


def bpe(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    pattern = pattern_of(tuning)
    units = data.words.morphemes() if tuning.morphemes else data.words.unmarked()
    return byte_level(
        splitting.pre_tokenize(units, pattern).distinct(), pattern, tuning, layout, sizes
    )


def polyglot(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """polyglot-ko's recipe: MeCab cuts the training text, and takes no part in encoding."""
    return bpe(data, replace(tuning, morphemes=True), layout, sizes)
