"""Figures that need only text: length, fallbacks, losses and the use of the vocabulary."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from korean_tok.evaluation.figures import Figure, estimates
from korean_tok.evaluation.statistics import NOT_APPLICABLE, Array, Estimate, dealt, estimate
from korean_tok.evaluation.systems import Batch, Cutting, System

RENYI_ALPHA = 2.5
_VOCABULARY_GROUPS = 100  # fewer than `dealt` makes, as each has a count for every token
_COLUMNS = TOKENS, BYTES, WORDS, SOLID, OOV, SYLLABLES, BROKEN, LOSSY = range(8)
FIGURES = (
    Figure("tokens", "tokens", lambda n: n[TOKENS], places=0),
    Figure("bytes_per_token", "bytes per token", lambda n: n[BYTES] / n[TOKENS]),
    Figure("tokens_per_word", "tokens per word", lambda n: n[TOKENS] / n[WORDS]),
    Figure(
        "oov_rate", "OOV %", lambda n: n[OOV] / n[SOLID], 2, percent=True, needs_vocabulary=True
    ),
    Figure(
        "broken_syllable_rate",
        "broken syllables %",
        lambda n: n[BROKEN] / n[SYLLABLES],
        2,
        percent=True,
        needs_vocabulary=True,
    ),
    Figure("lossy_lines", "lossy lines", lambda n: n[LOSSY], places=0),
    Figure("vocabulary_use", "vocabulary used %", places=1, percent=True, main=False),
    Figure("renyi_efficiency", "Rényi efficiency", main=False),
)


class TextScore:
    """One system's running counts, over all the text and by file."""

    def __init__(self, system: System) -> None:
        self._system, self._covered = system, True
        self._groups: dict[str | None, tuple[Array, int]] = {}
        tokens = system.tokenizer.tokens if system.tokenizer else {}
        self._uses = np.zeros((_VOCABULARY_GROUPS, max(tokens, default=0) + 1), np.int64)
        self._partial = np.zeros(self._uses.shape[1], bool)
        self._partial[[index for index, token in tokens.items() if token.text is None]] = True

    def _rows(self, batch: Batch, cutting: Cutting, lossy: Array) -> Array:
        broken = np.zeros(len(batch.solid), bool)
        broken[
            batch.char_of[cutting.ends[self._partial[cutting.ids] & ~batch.opens[cutting.ends]]]
        ] = True
        size = len(batch.opens)
        depth = np.bincount(cutting.starts[cutting.fallback], minlength=size)
        depth -= np.bincount(cutting.ends[cutting.fallback], minlength=size)
        oov = (broken | (np.cumsum(depth) > 0)[batch.char_starts]) & batch.solid
        per_character = (batch.solid, oov, batch.syllable, broken & batch.syllable)
        columns = [cutting.counts, np.diff(batch.bounds), batch.words]
        return np.stack([*columns, *map(batch.per_text, per_character), lossy], axis=1)

    def _deal(self, key: str | None, rows: Array) -> int:
        groups, seen = self._groups.get(key, (np.zeros((0, len(_COLUMNS))), 0))
        self._groups[key] = dealt(groups, seen, rows), seen + len(rows)
        return seen

    def add(self, files: Sequence[str], batch: Batch) -> None:
        """`files` has the name of each text's file."""
        self._covered = self._covered and self._system.covers(batch.texts)
        if not self._covered:
            self._groups |= dict.fromkeys(files, (np.zeros(0), 0))
            return
        cutting, lossy = self._system.cut(batch)
        rows, done = self._rows(batch, cutting, lossy), 0
        for file, run in groupby(files):
            number = len(list(run))
            self._deal(file, rows[done : done + number])
            done += number
        lines = np.repeat(self._deal(None, rows) + np.arange(len(rows)), cutting.counts)
        np.add.at(self._uses, (lines % _VOCABULARY_GROUPS, cutting.ids), 1)

    def estimates(self, file: str | None = None) -> dict[str, Estimate]:
        if not self._covered:
            return {figure.key: NOT_APPLICABLE for figure in FIGURES if figure.formula}
        found = estimates(self._groups[file][0], FIGURES)
        if not self._system.tokenizer:
            found |= {figure.key: NOT_APPLICABLE for figure in FIGURES if figure.needs_vocabulary}
        return found

    def files(self) -> list[str]:
        return [file for file in self._groups if file is not None]

    def vocabulary_estimates(self) -> dict[str, Estimate]:
        if not self._system.tokenizer:
            return dict.fromkeys(("vocabulary_use", "renyi_efficiency"), NOT_APPLICABLE)
        size = self._system.tokenizer.vocab_size

        def figures(sums: Array) -> dict[str, Array]:
            powers = np.einsum("ij,ij,ij->i", sums, sums, sums ** (RENYI_ALPHA - 2))  # a fast root
            entropy = np.log(powers / sums.sum(axis=1) ** RENYI_ALPHA) / (1 - RENYI_ALPHA)
            used = (sums > 0).sum(axis=1)
            return {"vocabulary_use": used / size, "renyi_efficiency": entropy / np.log(size)}

        uses = self._uses[: self._groups[None][1], self._uses.any(axis=0)].astype(float)
        return {name: found.recentred() for name, found in estimate(uses, figures).items()}
