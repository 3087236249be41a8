"""Work units: the pieces of a corpus that a worker is given, one at a time.

A worker opens and reads its work unit itself where it can, so that no text passes through the
driver. `planning.py` divides a corpus into them.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from korean_tok.corpus import columns
from korean_tok.corpus.columns import Column, LineReader
from korean_tok.corpus.file_layout import FileLayout
from korean_tok.corpus.formats import parquet_records
from korean_tok.corpus.formats.korean_by_field import KoreanByField
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import COMPRESSION_RATIO, Source


@dataclass
class WorkUnit(ABC):
    stored_bytes: int  # what it adds to the progress bar; 0 if the driver has already read it

    @property
    @abstractmethod
    def cache_key(self) -> str:
        """A text that changes whenever the work unit's texts would."""

    @property
    def text_bytes(self) -> int:
        """A generous guess at how much text it holds."""
        return COMPRESSION_RATIO * self.stored_bytes

    @abstractmethod
    def read(self, reading: Reading) -> Iterator[Column]:
        """Yield its texts."""


def _identify(file: Source) -> str:
    return repr((file.name, file.path, file.size, file.version, file.overrides))


@dataclass
class WholeFiles(WorkUnit):
    """Some small files, or one large file that cannot be divided."""

    files: Sequence[Source]

    @property
    def cache_key(self) -> str:
        return " ".join(_identify(file) for file in self.files)

    def read(self, reading: Reading) -> Iterator[Column]:
        each = (column for file in self.files for column in columns.read_columns(file, reading))
        return columns.join_small_columns(each)


@dataclass
class ByteRange(WorkUnit):
    """The lines of a large file that start within `stored_bytes` bytes from `start`."""

    file: Source
    layout: FileLayout
    start: int
    # Nobody knows how many lines come before it until the earlier ranges have been read. So a
    # worker counts from 1, and `runner.py` reads the range again if it has a line to name.
    first_line: int = 1
    # What reading it has found, for the driver to add up over the file.
    lines_read: int = 0
    korean_by_field: KoreanByField = field(default_factory=KoreanByField)

    @property
    def is_last(self) -> bool:
        return self.start + self.stored_bytes == self.file.size

    @property
    def cache_key(self) -> str:
        return f"{_identify(self.file)} {self.start}+{self.stored_bytes}"

    def read(self, reading: Reading) -> Iterator[Column]:
        reader = LineReader(self.file.name, self.layout, reading, self.first_line, self.file)
        with self.file.open() as stream, reading.override(**self.file.overrides):
            if self.start:  # skip the end of a line that started in the range before
                stream.seek(self.start - 1)
                stream.readline(self.stored_bytes + 1)
            texts = reader.read(stream, self.start + self.stored_bytes - stream.tell())
            yield from columns.check_nfd(texts, self.file.name, reading)
        self.korean_by_field = reader.korean_by_field
        self.lines_read = reader.next_line - self.first_line


@dataclass
class RowGroups(WorkUnit):
    """Some row groups of a large Parquet file."""

    file: Source
    layout: FileLayout
    groups: list[int]

    @property
    def cache_key(self) -> str:
        return f"{_identify(self.file)} {self.groups}"

    def read(self, reading: Reading) -> Iterator[Column]:
        with (
            self.file.open() as stream,
            parquet_records.open_parquet(stream, self.file.name) as parquet,
        ):
            batches = columns.read_parquet(parquet, self.layout, reading, self.groups)
            yield from columns.check_nfd(
                columns.join_small_columns(batches), self.file.name, reading
            )


@dataclass
class SentTexts(WorkUnit):
    """Texts that the driver has read, because a worker could not, and has already reported."""

    content: bytes  # in Arrow's IPC format

    @classmethod
    def from_columns(cls, texts: Iterable[Column]) -> "SentTexts":
        sink = pa.BufferOutputStream()
        schema = pa.schema([("text", columns.TEXT)])
        with pa.ipc.new_stream(sink, schema) as writer:
            for column in texts:
                writer.write_batch(pa.record_batch([column], schema=schema))
        return cls(0, sink.getvalue().to_pybytes())

    @property
    def cache_key(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def text_bytes(self) -> int:
        return len(self.content)

    def read(self, reading: Reading) -> Iterator[Column]:
        return (batch.column(0) for batch in pa.ipc.open_stream(self.content))
