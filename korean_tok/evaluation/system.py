"""One row of a comparison, and how it is run on a batch of texts.

A *system* is a tokenizer or an analyser. MeCab, Kiwi, a user's function and a file of analyses are
all analysers, and their morphemes stand in for tokens.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.function import FunctionAnalyser
from korean_tok.analysis.restoring import is_spelled_by
from korean_tok.evaluation.analysis_files import AnalysisFile
from korean_tok.evaluation.batch import Batch, Tokenization
from korean_tok.evaluation.coverage import Coverage, check_coverage, mark_lost_tokens
from korean_tok.evaluation.recorded_llama import RecordedLlama
from korean_tok.support.arrays import IntArray
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.tokenizer import offsets
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token

# Tokens take far more memory as Python lists than as arrays, so only so much text is cut at once.
_CHARACTERS_AT_ONCE = 100_000
# One character with the whitespace before it, or the whitespace that ends a text.
_ONE_CHARACTER = re.compile(r"\s*\S|\s+")
_UNKNOWN_PIECES = ("[UNK]", "<unk>")
# A function may change a piece here and there, as a stemmer or a normalizer does.
_MAX_FOREIGN_SHARE = 0.2


def _join_lists(lists: Iterable[Sequence[int]]) -> IntArray:
    return np.fromiter(chain.from_iterable(lists), np.int64)


def has_failed(pieces: Sequence[tuple[str, bool]]) -> bool:
    """Return whether an analyser left out the whole of a text, as it does if it crashes."""
    return bool(pieces) and all(is_lost for _, is_lost in pieces)


class Placement(NamedTuple):
    """Where the tokens of one text lie."""

    coverage: Coverage
    is_lossy: bool  # whether they fail to give the text back
    has_failed: bool = False


def place_pieces(text: str, pieces: Sequence[tuple[str, bool]]) -> Placement:
    """Return where an analyser's pieces lie.

    Each piece comes with whether the analyser left it out. An analyser may drop whitespace.
    """
    is_spelled = is_spelled_by(text, (piece for piece, _ in pieces))
    tokens = []
    for piece, _ in pieces:
        is_unknown = not is_spelled and piece.strip() in _UNKNOWN_PIECES
        tokens.append(Token(piece, piece.encode(), "unknown" if is_unknown else "text"))
    spans = offsets.locate_tokens(text, [0] * len(tokens), tokens)
    if not is_spelled:
        return Placement(check_coverage(text, spans, tokens), is_lossy=True)
    left_out = [index for index, (_, is_lost) in enumerate(pieces) if is_lost]
    return Placement(mark_lost_tokens(text, spans, left_out), bool(left_out), has_failed(pieces))


class System:
    """A tokenizer or an analyser, with a name. One of `tokenizer` and `analyser` is None."""

    def __init__(self, name: str, source: Tokenizer | Analyser) -> None:
        self._source = source
        self.name = name
        self.needs_mecab = source.needs_mecab
        self.tokenizer = source if isinstance(source, Tokenizer) else None
        self.analyser = None if isinstance(source, Tokenizer) else source
        self.series: str | None = None  # the folder of several sizes that it is one of
        self.is_labelled = False  # whether the user chose its name, so that tables keep it whole
        self.is_recorded = isinstance(source, RecordedLlama)
        self._piece_count = 0
        self._foreign_count = 0

    def start_pass(self, gold_name: str | None = None) -> "System":
        """Return the system to run over a gold set, or over the text, once and in order.

        A file of analyses may have several for one sentence, so it must be rewound.
        """
        if isinstance(self._source, AnalysisFile):
            return System(self.name, self._source.rewind(gold_name))
        return self

    def can_tokenize(self, texts: Sequence[str]) -> bool:
        """This is False only for a file of analyses, or a record, that lacks one of the texts."""
        if isinstance(self._source, RecordedLlama):
            return all(map(self._source.has_text, texts))
        return self.analyser is None or self.analyser.covers(texts)

    def _check_pieces(self, texts: Sequence[str], coverages: Sequence[Coverage]) -> None:
        """Refuse an analyser if many of its pieces so far are not in their texts."""
        self._piece_count += sum(len(coverage.spans.ids) for coverage in coverages)
        self._foreign_count += sum(len(coverage.foreign_tokens) for coverage in coverages)
        if self._foreign_count <= _MAX_FOREIGN_SHARE * self._piece_count:
            return
        for text, coverage in zip(texts, coverages, strict=True):
            if coverage.foreign_tokens:
                examples = [token.raw[:20] for token in coverage.foreign_tokens[:3]]
                raise InputError(
                    f"{self.name} must return the pieces of a text, but {self._foreign_count:,} of "
                    f"its {self._piece_count:,} pieces are not in theirs, such as {examples} for "
                    f"{text[:40]!r}. Return pieces or (piece, tag) pairs, or give the tokenizer "
                    "itself in place of a function that calls it."
                )

    def _place_tokens(self, texts: Sequence[str]) -> list[Placement]:
        source = self._source
        if not isinstance(source, Tokenizer):
            placements = [place_pieces(text, source.find_pieces(text)) for text in texts]
            self._check_pieces(texts, [placement.coverage for placement in placements])
            return placements

        placements = []
        for text, spans in zip(texts, source.place_many(texts), strict=True):
            is_lossy = source.decode(spans.ids) != text
            coverage = Coverage(spans)
            if is_lossy:
                tokens = [source.tokens[token_id] for token_id in spans.ids]
                coverage = check_coverage(text, spans, tokens)
            placements.append(Placement(coverage, is_lossy))
        return placements

    def _tokenize_texts(self, texts: Sequence[str], text_starts: IntArray) -> Tokenization:
        """Return the tokens of a few texts, which start at these bytes of their batch."""
        placements = self._place_tokens(texts)
        coverages = [placement.coverage for placement in placements]
        all_spans = [coverage.spans for coverage in coverages]
        token_counts = np.array([len(spans.ids) for spans in all_spans], np.int64)
        token_offsets = np.repeat(text_starts, token_counts)
        lost_bytes = [coverage.lost_bytes for coverage in coverages]
        return Tokenization(
            ids=_join_lists(spans.ids for spans in all_spans),
            starts=_join_lists(spans.starts for spans in all_spans) + token_offsets,
            ends=_join_lists(spans.ends for spans in all_spans) + token_offsets,
            is_fallback=_join_lists(spans.fallback for spans in all_spans) > 0,
            token_counts=token_counts,
            is_lossy=np.array([placement.is_lossy for placement in placements]),
            has_failed=np.array([placement.has_failed for placement in placements]),
            lost_bytes=_join_lists(lost_bytes) + np.repeat(text_starts, list(map(len, lost_bytes))),
        )

    def tokenize(self, batch: Batch) -> Tokenization:
        """Return the tokens of every text, with their spans in the batch's bytes."""
        parts = []
        first = 0
        for texts in batched(batch.texts, _CHARACTERS_AT_ONCE):
            parts.append(self._tokenize_texts(texts, batch.byte_bounds[first : first + len(texts)]))
            first += len(texts)
        return Tokenization(
            ids=np.concatenate([part.ids for part in parts]),
            starts=np.concatenate([part.starts for part in parts]),
            ends=np.concatenate([part.ends for part in parts]),
            is_fallback=np.concatenate([part.is_fallback for part in parts]),
            token_counts=np.concatenate([part.token_counts for part in parts]),
            is_lossy=np.concatenate([part.is_lossy for part in parts]),
            has_failed=np.concatenate([part.has_failed for part in parts]),
            lost_bytes=np.concatenate([part.lost_bytes for part in parts]),
        )


def list_typed_labels(systems: Iterable[System]) -> list[str]:
    """Return the names that the user chose, as `LABEL=SYSTEM` or as the keys of a mapping."""
    return [system.name for system in systems if system.is_labelled]


def make_syllable_system() -> System:
    """Return the baseline that cuts after every character."""
    return System("every syllable", FunctionAnalyser(_ONE_CHARACTER.findall))
