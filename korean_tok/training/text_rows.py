"""The text that every method learns from: rows of text, each with a count and morpheme marks.

A row starts out as a distinct word of the corpus, with the space before it. Methods then cut the
rows further, at morphemes or by a split pattern, and add up the rows that have become equal.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from korean_tok.analysis.tags import ANY_SET, TagMap
from korean_tok.corpus.column_bytes import flatten, unflatten
from korean_tok.counting.rows import to_integers
from korean_tok.support.arrays import BoolArray, ByteArray, FloatArray, IntArray
from korean_tok.training.flat_arrays import (
    SYLLABLE_BYTES,
    gather_rows,
    number_distinct,
    sum_by_number,
    to_offsets,
)
from korean_tok.training.marking import NOUN, PROPER_NOUN, Marking, mark_morphemes

_GRID = 64.0


def round_to_grid(values: FloatArray) -> FloatArray:
    """Round to multiples of 1/64, but never round to 0 a value that is not 0.

    Sums of such numbers are exact in floating point, and so do not depend on their order.
    """
    steps = np.maximum(np.round(np.abs(values) * _GRID), 1)
    rounded: FloatArray = np.sign(values) * steps / _GRID
    return rounded


class Morphemes(NamedTuple):
    """The morphemes of some rows, in order. One that opens a word starts at its space."""

    starts: IntArray  # in bytes
    classes: ByteArray  # such as NOUN
    opens_word: BoolArray
    is_short: BoolArray  # at most three bytes, which is one syllable

    @property
    def is_noun(self) -> BoolArray:
        """Which are common nouns or names."""
        return np.isin(self.classes, (NOUN, PROPER_NOUN))


@dataclass(frozen=True)
class TextRows:
    """Rows of text in flat arrays, so that millions of them need no Python objects.

    The row 학교에, analysed as 학교 + 에, has nine bytes in `data`, and nine `marks`:

        NOUN 0 0 0 0 0 OTHER 0 0

    The same text may be in several rows, such as once for each analysis that it has.
    """

    data: ByteArray  # the UTF-8 of all rows, end to end
    offsets: IntArray  # row i is data[offsets[i]:offsets[i + 1]]
    counts: FloatArray  # how often each row occurs; not whole where a source is weighted
    marks: ByteArray  # for each byte, the class of the morpheme that starts there, or 0

    @classmethod
    def from_table(
        cls,
        table: pa.Table,
        scale: float = 1,
        tags: TagMap = ANY_SET,
        marking: Marking | None = None,
    ) -> "TextRows":
        """Load the rows of a counts table.

        Args:
            table: It has the columns `word`, `analysis` and `count`.
            scale: What every count is multiplied by.
            tags: What the analyser's tags mean.
            marking: Which morpheme boundaries to mark. By default, all.
        """
        data, offsets = flatten(table["word"])
        marks = mark_morphemes(data, offsets, table["analysis"], tags, marking or Marking())
        counts = round_to_grid(to_integers(table["count"]) * float(scale))
        return cls(data.copy(), offsets, counts, marks)

    @classmethod
    def from_texts(cls, texts: Sequence[str], counts: Sequence[float]) -> "TextRows":
        """Make rows that have no morpheme marks."""
        data, offsets = flatten(pa.array(texts, pa.large_string()))
        marks = np.zeros(len(data), np.uint8)
        return cls(data.copy(), offsets, np.array(counts, np.float64), marks)

    @classmethod
    def concatenate(cls, parts: Sequence["TextRows"]) -> "TextRows":
        """Return the rows of all the parts, in order."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            data=np.concatenate([part.data for part in parts]),
            offsets=to_offsets(np.concatenate([np.diff(part.offsets) for part in parts])),
            counts=np.concatenate([part.counts for part in parts]),
            marks=np.concatenate([part.marks for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def column(self) -> pa.Array:
        """Return the rows' texts as an Arrow column, without copying them."""
        return unflatten(self.data, self.offsets).view(pa.large_string())

    def texts(self) -> list[str]:
        texts: list[str] = self.column().to_pylist()
        return texts

    def take(self, rows: IntArray) -> "TextRows":
        """Return the rows with these numbers, in that order."""
        return TextRows(
            data=gather_rows(self.data, self.offsets, rows),
            offsets=to_offsets(np.diff(self.offsets)[rows]),
            counts=self.counts[rows],
            marks=gather_rows(self.marks, self.offsets, rows),
        )

    def decode_characters(self) -> tuple[IntArray, IntArray, IntArray]:
        """Return all code points, the byte where each starts, and the offsets in characters."""
        is_continuation = self.data & 0xC0 == 0x80
        first_bytes = np.flatnonzero(~is_continuation)
        codes = np.frombuffer(self.data.tobytes().decode().encode("utf-32-le"), "<u4")
        return codes, first_bytes, np.searchsorted(first_bytes, self.offsets)

    def count_characters(self) -> FloatArray:
        """Return how often each character occurs, indexed by code point."""
        codes, _, offsets = self.decode_characters()
        return sum_by_number(codes, np.repeat(self.counts, np.diff(offsets)))

    def number_texts(self) -> IntArray:
        """Return a number for each row, shared by the rows that have the same text."""
        numbers, _ = number_distinct(unflatten(self.data, self.offsets))
        return numbers

    def compute_damping(self, power: float) -> FloatArray:
        """Return a factor for each row's count, by which a text seen n times weighs n to `power`.

        A text that MeCab cut in several ways, as 길이 and 길|이, has a row for each. The power
        applies to their total count.
        """
        text_numbers = self.number_texts()
        totals = np.maximum(sum_by_number(text_numbers, self.counts), 1)
        factors: FloatArray = totals[text_numbers] ** (power - 1)
        return factors

    def sum_duplicates(self) -> "TextRows":
        """Add up the rows that have the same text and marks, and drop those that come to 0."""
        groups = self.number_texts()
        if self.marks.any():
            mark_numbers, distinct_marks = number_distinct(unflatten(self.marks, self.offsets))
            groups, _ = number_distinct(pa.array(groups * len(distinct_marks) + mark_numbers))
        counts = sum_by_number(groups, self.counts)
        example_rows = np.zeros(len(counts), np.int64)
        example_rows[groups] = np.arange(len(groups))
        is_kept = counts != 0
        return replace(self.take(example_rows[is_kept]), counts=counts[is_kept])

    def drop_marks(self) -> "TextRows":
        return replace(self, marks=np.zeros_like(self.marks))

    def find_morpheme_starts(self) -> IntArray:
        """Return the bytes that have a mark or open a row."""
        is_start: BoolArray = self.marks != 0
        is_start[self.offsets[:-1]] = True
        return np.flatnonzero(is_start)

    def find_morphemes(self) -> Morphemes:
        starts = self.find_morpheme_starts()
        opens_word = self.data[starts] == ord(" ")
        sizes = np.diff(starts, append=len(self.data)) - opens_word
        return Morphemes(starts, self.marks[starts], opens_word, sizes <= SYLLABLE_BYTES)

    def cut_at(self, starts: IntArray) -> "TextRows":
        """Return rows that start at these bytes, each with the count of the row that it was in.

        `starts` must be ascending, and include the start of every present row.
        """
        old_rows = np.searchsorted(self.offsets, starts, side="right") - 1
        offsets = np.append(starts, len(self.data))
        return replace(self, offsets=offsets, counts=self.counts[old_rows])

    def cut_at_marks(self) -> "TextRows":
        return self.cut_at(self.find_morpheme_starts())

    def count_morphemes(self) -> "TextRows":
        """Return the distinct morphemes with their counts. One that opens a word has its space."""
        return self.cut_at_marks().drop_marks().sum_duplicates()
