"""An index of how the words of a corpus start, from which `new_words.py` finds nouns.

A word's *run* is the Hangul syllables that open it, after any punctuation. The run of
`"챗지피티가,` is 챗지피티가. A word whose run has fewer than two syllables is left out.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.corpus.counts_file import Counts, read_batches
from korean_tok.counting import rows

_RUN_PATTERN = r"^[^\pL\pN]*(?P<run>[가-힣]{2,})"  # \pL is any letter, and \pN any digit
_AFTER_EVERY_SYLLABLE = "\uffff"


class RunIndex:
    """The distinct runs with their counts. They are sorted, so those with one prefix are a span."""

    def __init__(self, all_counts: Iterable[Counts]) -> None:
        self._table = _sum_runs(all_counts)
        self._runs: list[str] = self._table["run"].to_pylist()
        self._counts = rows.to_integers(self._table["count"])
        self._count_before = np.append(0, np.cumsum(self._counts))

    def count_exact(self, run: str) -> int:
        """Count the words whose run is exactly this."""
        index = bisect_left(self._runs, run)
        if index < len(self._runs) and self._runs[index] == run:
            return int(self._counts[index])
        return 0

    def count_prefix(self, prefix: str) -> int:
        """Count the words whose run starts with `prefix`, or is just that."""
        start, end = self._find_span(prefix)
        return int(self._count_before[end] - self._count_before[start])

    def find_commonest_extension(self, prefix: str) -> str:
        """Return the commonest run that starts with `prefix` and is longer. There must be one."""
        start, end = self._find_span(prefix)
        if self.count_exact(prefix) > 0:
            start += 1  # the prefix itself sorts first
        return self._runs[start + int(self._counts[start:end].argmax())]

    def find_stems(self, suffixes: Iterable[str], min_suffixes: int) -> dict[str, dict[str, int]]:
        """Find each stem that makes a run with at least `min_suffixes` of these suffixes.

        Returns the count of each suffix after each stem, as in `{"학교": {"가": 9, "를": 4}}`.
        """
        tables = []
        for suffix in suffixes:
            matches = self._table.filter(pc.ends_with(self._table["run"], suffix))
            columns = {
                "stem": pc.utf8_slice_codeunits(matches["run"], 0, -len(suffix)),
                "suffix": pa.repeat(suffix, len(matches)),
                "count": matches["count"],
            }
            tables.append(pa.table(columns))
        pairs = pa.concat_tables(tables)

        # Most stems have too few suffixes, so they are dropped in Arrow, before any Python runs.
        by_stem = pairs.group_by("stem").aggregate([("suffix", "count")])
        stems = by_stem.filter(pc.greater_equal(by_stem["suffix_count"], min_suffixes))["stem"]
        pairs = pairs.filter(pc.is_in(pairs["stem"], stems.combine_chunks()))

        counts_by_stem: dict[str, dict[str, int]] = defaultdict(dict)
        for stem, suffix, count in zip(*pairs.to_pydict().values(), strict=True):
            counts_by_stem[stem][suffix] = count
        return counts_by_stem

    def _find_span(self, prefix: str) -> tuple[int, int]:
        start = bisect_left(self._runs, prefix)
        end = bisect_left(self._runs, prefix + _AFTER_EVERY_SYLLABLE)
        return start, end


def _sum_runs(all_counts: Iterable[Counts]) -> pa.Table:
    """Return a table of each distinct `run` and its `count`, sorted by run."""
    schema = pa.schema([("run", pa.string()), ("count", pa.int64())])
    tables = [schema.empty_table()]  # the counts may have no words at all
    for counts in all_counts:
        for batch in read_batches(counts):
            words = rows.select_words(batch)
            matches = pc.extract_regex(words["word"], _RUN_PATTERN)
            runs = pa.table({"run": pc.struct_field(matches, "run"), "count": words["count"]})
            tables.append(runs.filter(matches.is_valid()))
    sums = pa.concat_tables(tables).group_by("run").aggregate([("count", "sum")])
    return sums.sort_by("run").rename_columns({"count_sum": "count"})
