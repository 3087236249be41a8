"""The words that fast analysis of a large corpus left unanalysed.

Most are seen once, and matter only in their sum. So they are thinned to a number that suits the
vocabulary, whatever the corpus's size, and only those that are left are analysed.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.counting import rows
from korean_tok.counting.counter import analyser_of
from korean_tok.counting.counts import Counts, is_bounded, read_batches
from korean_tok.jobs.executors import Executor
from korean_tok.support import progress
from korean_tok.support.jit import Array
from korean_tok.training import thinning

WORDS_PER_TOKEN, _FEWEST = 15, 400_000
_AT_ONCE = 40_000


def _is_unanalysed(table: Any) -> Array:
    return np.asarray(pc.equal(table["analysis"], ""), bool)


def word_batches(counts: Counts) -> Iterator[Any]:
    return map(rows.select_words, read_batches(counts))


@dataclass(frozen=True)
class RareWords:
    executor: Executor
    vocab_size: int | None  # None where every word is needed

    def thinned(self, counts: Counts) -> list[Any] | None:
        """The rows of words, or None if they are all to be read."""
        if not is_bounded(counts) or self.vocab_size is None:
            return None
        by_count: Counter[int] = Counter()
        for table in word_batches(counts):
            found = np.unique(
                rows.to_integers(table["count"])[_is_unanalysed(table)], return_counts=True
            )
            by_count.update(dict(zip(*(one.tolist() for one in found), strict=True)))
        most = max(WORDS_PER_TOKEN * self.vocab_size, _FEWEST)
        if not (level := math.ceil(thinning.threshold(by_count, most))):
            return None
        kept = []
        for table in word_batches(counts):
            times = rows.to_integers(table["count"])
            times = np.where(
                _is_unanalysed(table), thinning.weights(table["word"], times, level), times
            )
            kept.append(table.set_column(3, "count", pa.array(times, pa.int64())).filter(times > 0))
        return kept

    def analysed(self, table: Any, counts: Counts) -> Any:
        if not is_bounded(counts) or not (missing := _is_unanalysed(table)).any():
            return table
        analyser = analyser_of(counts)
        rare = table.filter(missing).sort_by("word")  # neighbours share MeCab's dictionary pages
        places = (
            np.arange(at, min(at + _AT_ONCE, len(rare))) for at in range(0, len(rare), _AT_ONCE)
        )
        tasks = ((0, rows.analysed_alone, (rare["word"].take(own), analyser)) for own in places)
        found = []
        with progress.stage("Analysing rare words", len(rare)) as advance:
            for _, analyses in self.executor.run(tasks):
                found.append(analyses)
                advance(len(analyses))
        rare = rare.set_column(1, "analysis", pa.concat_arrays(found))
        return pa.concat_tables([table.filter(~missing), rare])
