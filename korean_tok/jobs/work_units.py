"""A corpus as units of work, each of which a worker opens and reads itself.

A unit is some small files, a range of a large file's bytes, or some row groups. What a worker
cannot open, or cannot open in the middle, is read by the driver and sent as texts.
"""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import pyarrow as pa

from korean_tok.corpus import columns
from korean_tok.corpus.columns import Column, LineReader, Shape
from korean_tok.corpus.formats import parquet_records
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.sources import Source
from korean_tok.corpus.unpacking import Member, is_packed
from korean_tok.support.batching import batched
from korean_tok.support.progress import Advance

EXPANSION = 3  # how much larger a compressed file's text is taken to be
_FILE_COST = 4000  # opening a file takes as long as reading so many bytes
_MOST_SENT = 1 << 24  # bytes in a unit that the driver holds


@dataclass
class Unit(ABC):
    size: int  # its bytes as they are stored, unless the driver has already read them

    @abstractmethod
    def identity(self) -> str:
        """The same only for the same texts."""

    @abstractmethod
    def columns(self, reading: Reading) -> Iterator[Column]: ...


def _identity(source: Source) -> str:
    return repr((source.name, source.path, source.size, source.stamp, source.overrides))


@dataclass
class Files(Unit):
    sources: Sequence[Source]

    def identity(self) -> str:
        return " ".join(map(_identity, self.sources))

    def columns(self, reading: Reading) -> Iterator[Column]:
        each = (column for source in self.sources for column in columns.read(source, reading))
        return columns.regrouped(each)


@dataclass
class Span(Unit):
    """The lines that start within a range of bytes."""

    source: Source
    shape: Shape
    start: int
    lines: int = 0  # once it is read; errors number them from 1

    def identity(self) -> str:
        return f"{_identity(self.source)} {self.start}+{self.size}"

    def columns(self, reading: Reading) -> Iterator[Column]:
        reader = LineReader(self.source.name, self.shape, reading)
        with self.source.open() as stream, reading.using(**self.source.overrides):
            if self.start:
                stream.seek(self.start - 1)
                stream.readline(self.size + 1)
            yield from reader.columns(stream, self.start + self.size - stream.tell())
        self.lines = reader.lines


@dataclass
class RowGroups(Unit):
    source: Source
    shape: Shape
    groups: list[int]

    def identity(self) -> str:
        return f"{_identity(self.source)} {self.groups}"

    def columns(self, reading: Reading) -> Iterator[Column]:
        with self.source.open() as stream, parquet_records.opened(stream, self.source.name) as file:
            found = columns.parquet_columns(file, self.shape, reading, self.groups)
            yield from columns.regrouped(found)


@dataclass
class Sent(Unit):
    """Texts that the driver has read, and entered in its own account."""

    content: bytes

    @classmethod
    def of(cls, found: Iterable[Column]) -> "Sent":
        sink, schema = pa.BufferOutputStream(), pa.schema([("text", columns.TEXT)])
        with pa.ipc.new_stream(sink, schema) as writer:
            for column in found:
                writer.write_batch(pa.record_batch([column], schema=schema))
        return cls(0, sink.getvalue().to_pybytes())

    def identity(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def columns(self, reading: Reading) -> Iterator[Column]:
        return (batch.column(0) for batch in pa.ipc.open_stream(self.content))


def sent(found: Iterable[Column], size: int) -> Iterator[Unit]:
    return map(Sent.of, columns.in_batches(columns.regrouped(found), min(size, _MOST_SENT)))


def text_bytes(source: Source) -> int:
    """A guess at how much text a file holds, from its name and size."""
    packed = source.name.lower().endswith(("gz", "zst", "bz2", "xz", "zip", "parquet"))
    return (source.size or 0) * (EXPANSION if packed else 1)


@dataclass(frozen=True)
class Planner:
    reading: Reading
    size: int  # bytes of text in a unit
    largest: int  # bytes of text in one that cannot be divided
    shared: bool  # whether the workers can open the files
    advance: Advance  # told of the bytes that the driver reads

    def _spans(self, source: Source, head: bytes, trial: Reading) -> list[Unit]:
        member, total = Member(source.name, io.BytesIO(), head[:512]), source.size or 0
        if not (shape := columns.shape_of_lines(member, head, trial)):
            return []
        self.reading.absorb(shape.noticed | {"files": 1})
        step = -(-total // -(-total // self.size))
        return [Span(min(step, total - at), source, shape, at) for at in range(0, total, step)]

    def _row_groups(self, source: Source, trial: Reading) -> list[Unit]:
        with source.open() as stream, parquet_records.opened(stream, source.name) as file:
            shape, about = columns.shape_of_parquet(file, source.name, trial), file.metadata
        sizes = [about.row_group(n).total_byte_size for n in range(about.num_row_groups)]
        if not shape or max(sizes) > self.largest:
            return []
        self.reading.absorb(shape.noticed | {"files": 1})
        stored = (source.size or 0) / sum(sizes)
        return [
            RowGroups(round(stored * sum(sizes[n] for n in groups)), source, shape, groups)
            for groups in batched(range(len(sizes)), self.size, sizes.__getitem__)
        ]

    def _of_large(self, source: Source) -> Iterable[Unit]:
        head = source.head(columns.HEAD)
        trial = Reading(replace(self.reading.options, **source.overrides))
        if head.startswith(b"PAR1"):
            parts = self._row_groups(source, trial)
        else:
            parts = [] if is_packed(head) else self._spans(source, head, trial)
        if not parts and text_bytes(source) <= self.largest:
            return [Files(source.size or 0, [source])]
        return parts or sent(columns.read(source, self.reading, self.advance), self.size)

    def _is_for_workers(self, source: Source) -> bool:
        return self.shared and bool(source.stamp)

    def _of_small(self, sources: Iterable[Source]) -> Iterator[Unit]:
        for held in batched(sources, self.size, lambda source: text_bytes(source) + _FILE_COST):
            yield Files(sum(source.size or 0 for source in held), held)

    def units(self, sources: Iterable[Source]) -> Iterator[Unit]:
        """In the order of the texts."""
        kinds = groupby(sources, lambda s: (self._is_for_workers(s), text_bytes(s) > self.size))
        for (for_workers, large), alike in kinds:
            if not for_workers:
                read = (c for s in alike for c in columns.read(s, self.reading, self.advance))
                yield from sent(read, self.size)
            elif large:
                yield from (unit for source in alike for unit in self._of_large(source))
            else:
                yield from self._of_small(alike)
