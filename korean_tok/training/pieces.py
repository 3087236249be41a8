"""Rows of counts as flat arrays, and the ways to cut them: at morphemes, and by a pattern."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis import notation
from korean_tok.analysis.tags import ANY_SET, TagClass, TagMap
from korean_tok.corpus.hashing import IS_SPACE, flatten, space_width, unflatten
from korean_tok.counting import rows
from korean_tok.support.errors import InputError
from korean_tok.support.jit import Array, jit
from korean_tok.training.marking import Marking

# The classes of morpheme that scoring tells apart. 0 marks a byte where no morpheme starts.
NOUN, PROPER_NOUN, MODIFIER, OTHER, CONTRACTION = range(1, 6)
_CLASSES = {
    TagClass.COMMON_NOUN: NOUN,
    TagClass.PROPER_NOUN: PROPER_NOUN,
    TagClass.MODIFIER: MODIFIER,
    TagClass.PREFIX: MODIFIER,
}
Spans = Callable[[str], Iterable[int]]  # a text to the lengths of its parts; negative to drop one


@jit
def _paint(
    data: Array,
    offsets: Array,
    which: Array,
    lists: Array,
    items: Array,
    shown: Array,
    is_space: Array,
) -> tuple[Array, bool]:
    """Mark where each morpheme starts; the whitespace before it is its own."""
    marks = np.zeros(len(data), np.uint8)
    for row in range(len(which)):
        at, end = offsets[row], offsets[row + 1]
        for item in range(lists[which[row]], lists[which[row] + 1]):
            if at >= end or data[at] & 0xC0 == 0x80:
                return marks, False
            if shown[item] or at == offsets[row] or space_width(data, at, is_space):
                marks[at] = items[item, 1]
            while at < end and space_width(data, at, is_space):
                at += space_width(data, at, is_space)
            at += items[item, 0]
        if at < end:
            marks[at] = OTHER
    return marks, True


@jit
def _shapes(data: Array) -> Array:
    """The text with every syllable as 가."""
    shapes = data.copy()
    for at in range(len(data) - 2):
        if 0xEA <= data[at] <= 0xED:
            spelt = np.int64(data[at]) << 16 | np.int64(data[at + 1]) << 8 | data[at + 2]
            if 0xEAB080 <= spelt <= 0xED9EA3:
                shapes[at], shapes[at + 1], shapes[at + 2] = 0xEA, 0xB0, 0x80
    return shapes


@jit
def _lay_parts(
    data: Array, offsets: Array, which: Array, lists: Array, lengths: Array
) -> tuple[Array, Array]:
    """Where each part starts, from lengths in characters, and whether it is kept."""
    total = 0
    for shape in which:
        total += lists[shape + 1] - lists[shape]
    starts, kept = np.empty(total, np.int64), np.empty(total, np.bool_)
    part = 0
    for row in range(len(which)):
        at = offsets[row]
        for length in lengths[lists[which[row]] : lists[which[row] + 1]]:
            starts[part], kept[part] = at, length > 0
            part += 1
            for _ in range(abs(length)):
                at += 1 + (data[at] >= 0xC0) + (data[at] >= 0xE0) + (data[at] >= 0xF0)
    return starts, kept


@jit
def gather_rows(values: Array, offsets: Array, chosen: Array) -> Array:
    """The values of the chosen rows, end to end."""
    out = np.empty((offsets[chosen + 1] - offsets[chosen]).sum(), values.dtype)
    at = 0
    for row in chosen:
        for i in range(offsets[row], offsets[row + 1]):
            out[at] = values[i]
            at += 1
    return out


def _class_of(tag: str, tags: TagMap, marking: Marking) -> int:
    return (
        CONTRACTION if marking.contractions and "+" in tag else _CLASSES.get(tags.whole(tag), OTHER)
    )


def to_offsets(lengths: Any) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def number_distinct(column: Any) -> tuple[Array, Any]:
    """Each row's number among the distinct values, and those values."""
    encoded = pc.dictionary_encode(column)
    return rows.to_integers(encoded.indices), encoded.dictionary


@dataclass(frozen=True)
class Pieces:
    data: Array  # UTF-8, end to end
    offsets: Array
    counts: Array
    marks: Array  # for each byte, the class of the morpheme that starts there, or 0

    @classmethod
    def from_rows(
        cls, table: Any, scale: float = 1, tags: TagMap = ANY_SET, marking: Marking | None = None
    ) -> "Pieces":
        marking = marking or Marking()
        data, offsets = flatten(table["word"])
        which, analyses = number_distinct(
            table["analysis"].cast(pa.large_string()).combine_chunks()
        )
        lists = pc.ascii_split_whitespace(pc.ascii_rtrim_whitespace(analyses))
        present = rows.to_integers(pc.not_equal(lists.flatten(), ""))
        numbers, distinct = number_distinct(lists.flatten().filter(present.astype(bool)))
        try:
            parsed = [next(notation.parse(item)) for item in distinct.to_pylist()]
            items = np.array(
                [(n, _class_of(tag, tags, marking)) for n, tag in parsed], np.int64
            ).reshape(-1, 2)
            bounds = to_offsets(present)[rows.to_integers(lists.offsets)]
            shown = marking.shown([tag for _, tag in parsed], numbers)
            marks, fits = _paint(data, offsets, which, bounds, items[numbers], shown, IS_SPACE)
        except ValueError:
            fits = False
        if not fits or (items[:, 0] < 1).any():
            raise InputError("the counts hold an analysis that does not fit its word. Count again.")
        marking.scatter(data, offsets, marks)
        return cls(
            data.copy(), offsets, round_to_grid(rows.to_integers(table["count"]) * scale), marks
        )

    @classmethod
    def from_texts(cls, texts: Sequence[str], counts: Sequence[float]) -> "Pieces":
        data, offsets = flatten(pa.array(texts, pa.large_string()))
        return cls(
            data.copy(), offsets, np.array(counts, np.float64), np.zeros(len(data), np.uint8)
        )

    @classmethod
    def joined(cls, parts: Sequence["Pieces"]) -> "Pieces":
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.data for part in parts]),
            to_offsets(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.marks for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def column(self) -> Any:
        return unflatten(self.data, self.offsets).view(pa.large_string())

    def texts(self) -> list[str]:
        texts: list[str] = self.column().to_pylist()
        return texts

    def take(self, chosen: Array) -> "Pieces":
        return Pieces(
            gather_rows(self.data, self.offsets, chosen),
            to_offsets(np.diff(self.offsets)[chosen]),
            self.counts[chosen],
            gather_rows(self.marks, self.offsets, chosen),
        )

    def characters(self) -> tuple[Array, Array, Array]:
        """The code points end to end, where each starts in `data`, and the rows' offsets."""
        starts = np.flatnonzero(self.data & 0xC0 != 0x80)
        codes = np.frombuffer(self.data.tobytes().decode().encode("utf-32-le"), "<u4")
        return codes, starts, np.searchsorted(starts, self.offsets)

    def character_counts(self) -> Array:
        """How often each code point occurs."""
        codes, _, offsets = self.characters()
        return np.bincount(codes, np.repeat(self.counts, np.diff(offsets)))

    def unmarked(self) -> "Pieces":
        return replace(self, marks=np.zeros_like(self.marks))

    def text_numbers(self) -> Array:
        """A number for each row, shared by the rows that have the same text."""
        return number_distinct(unflatten(self.data, self.offsets))[0]

    def distinct(self) -> "Pieces":
        """Rows with the same text and marks, added up."""
        numbers = self.text_numbers()
        if self.marks.any():
            patterns, kinds = number_distinct(unflatten(self.marks, self.offsets))
            numbers = number_distinct(pa.array(numbers * len(kinds) + patterns))[0]
        counts = np.bincount(numbers, self.counts)
        examples = np.zeros(len(counts), np.int64)
        examples[numbers] = np.arange(len(numbers))
        return replace(self.take(examples[counts != 0]), counts=counts[counts != 0])

    def _cut_at(self, starts: Array) -> "Pieces":
        counts = self.counts[np.searchsorted(self.offsets, starts, side="right") - 1]
        return replace(self, offsets=np.append(starts, len(self.data)), counts=counts)

    def cut_at_marks(self) -> "Pieces":
        starts = self.marks != 0
        starts[self.offsets[:-1]] = True
        return self._cut_at(np.flatnonzero(starts))

    def morphemes(self) -> "Pieces":
        """The distinct morphemes. One that opens a word carries its space."""
        return self.cut_at_marks().unmarked().distinct()

    def split(self, spans: Spans, *, by_shape: bool = False) -> "Pieces":
        """Cut each row. `by_shape`, for a rule that treats all syllables alike, is far faster."""
        keys = _shapes(self.data) if by_shape else self.data
        which, distinct = number_distinct(unflatten(keys, self.offsets))
        lengths: list[int] = []
        bounds = [0]
        for start in range(0, len(distinct), 1 << 16):
            for text in distinct[start : start + (1 << 16)].view(pa.large_string()).to_pylist():
                lengths += spans(text)
                bounds.append(len(lengths))
        starts, kept = _lay_parts(
            self.data, self.offsets, which, np.array(bounds), np.array(lengths, np.int64)
        )
        cut = self._cut_at(starts)
        return cut if kept.all() else cut.take(np.flatnonzero(kept))


def round_to_grid(values: Array) -> Array:
    """Round to 1/64, so that sums are exact and so do not depend on their order."""
    rounded: Array = np.sign(values) * np.maximum(np.round(np.abs(values) * 64.0), 1) / 64
    return rounded
