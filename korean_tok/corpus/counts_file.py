"""The counts file: a corpus reduced to its words, their analyses and how often each occurs.

It is Parquet, with the settings of the run in its metadata. `counting/` makes such files. The
format is defined here because a corpus may hold them beside its text.
"""

import dataclasses
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from korean_tok.corpus.format_detection import PARQUET_START
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import make_damage_error, open_seekable
from korean_tok.support import guard, output_kinds
from korean_tok.support.files import PathLike, check_format, load_json
from korean_tok.support.output_kinds import COUNTS_KEY

FORMAT = 2  # Only bounded fast analysis needs format 2. All other counts are written as format 1.

# A row is, for example, (" 학교에서", "6/NNG 6/JKB ", IN_CONTEXT, 3).
SCHEMA = pa.schema(
    [("word", pa.string()), ("analysis", pa.string()), ("kind", pa.int8()), ("count", pa.int64())]
)

# The kinds of row. The last two hold whole texts, whose words the first two count as well.
IN_CONTEXT = 0  # a word that was analysed in its sentence
GUESSED = 1  # a word whose analysis was borrowed, was made without context, or is still empty
PHRASE_SAMPLE = 2  # a text that `phrase` learns its tokens across words from
CONTEXT_SAMPLE = 3  # a text that fast analysis read in context

_ROWS_PER_BATCH = 1 << 18


@dataclass(frozen=True)
class Recipe:
    """The settings that decide which rows a text gives. Only counts of one recipe add up."""

    unit: str  # word; phrase, which adds the phrase sample; or morpheme, as in the shipped table
    analysis: str  # exact or fast
    analyser: str
    dictionary: str  # a hash
    user_words: str  # a hash
    special_tokens: tuple[str, ...]

    def to_analyser_record(self, user_words: tuple[str, ...]) -> dict[str, Any]:
        """Return the record from which the analyser that made the counts can be opened again."""
        return dataclasses.asdict(self) | {"user_word_rows": user_words}


@dataclass(frozen=True)
class CountsMetadata:
    """All that a counts file holds beside its rows."""

    recipe: Recipe
    user_words: tuple[str, ...]  # the rows of the user dictionary
    texts: int
    bytes: int
    parts: tuple[tuple[int, int], ...] = ()  # each --shard I/N that was added into this file
    is_bounded: bool = False  # see `counting/fast_analysis.py`
    is_deduped: bool = False
    in_its_corpus: bool = False  # whether it was written among the files that it counts

    def to_dict(self) -> dict[str, Any]:
        stored = {
            "format": FORMAT if self.is_bounded else 1,
            **dataclasses.asdict(self.recipe),
            "user_word_rows": self.user_words,
            "texts": self.texts,
            "bytes": self.bytes,
            "parts": sorted(self.parts),
        }
        if self.in_its_corpus:
            stored["in_its_corpus"] = True
        if self.is_deduped:
            stored["dedupe"] = True
        return stored

    @classmethod
    def from_dict(cls, stored: dict[str, Any], name: str) -> "CountsMetadata":
        check_format(stored, FORMAT, name)
        try:
            recipe = {field.name: stored[field.name] for field in dataclasses.fields(Recipe)}
            recipe["special_tokens"] = tuple(recipe["special_tokens"])
            parts = [(int(number), int(jobs)) for number, jobs in stored.get("parts", [])]
            return cls(
                recipe=Recipe(**recipe),
                user_words=tuple(stored["user_word_rows"]),
                texts=int(stored["texts"]),
                bytes=int(stored["bytes"]),
                parts=tuple(parts),
                is_bounded=stored["format"] > 1,
                is_deduped=bool(stored.get("dedupe")),
                in_its_corpus=bool(stored.get("in_its_corpus")),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise make_damage_error(name, error) from error


class Counts:
    """A corpus reduced to its words, their morphemes and how often each occurs.

    `count` returns one. Pass it as the corpus of `train`, so that the text is analysed only once.
    The rows stay on disk.

    Attributes:
        texts: How many texts were counted.
        bytes: The size of those texts in UTF-8.
    """

    def __init__(
        self, source: Source, metadata: CountsMetadata, *, is_temporary: bool = False
    ) -> None:
        self._source = source
        self._metadata = metadata
        self._is_temporary = is_temporary
        self.texts = metadata.texts
        self.bytes = metadata.bytes

    def __repr__(self) -> str:
        return f"<Counts of {self.texts:,} texts, {self.bytes:,} bytes>"

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a counts file, which is accepted wherever a training corpus is.

        Args:
            path: A new file, or a counts file, which is then replaced. Any other file raises
                `InputError`, and is left as it is.
            overwrite: Replace the file whatever it holds, even if that is the corpus.
        """
        if os.path.realpath(path) == self._source.path:  # it is there already
            self._source.check_unchanged()
            return
        with (
            guard.replace_file(Path(path), output_kinds.COUNTS, overwrite=overwrite) as scratch,
            self._source.open() as original,
            scratch.open("wb") as copy,
        ):
            shutil.copyfileobj(original, copy)

    def to_arrow(self) -> pa.Table:
        """Return the rows as a pyarrow Table with `word`, `analysis`, `kind` and `count`."""
        rows = pa.concat_tables([SCHEMA.empty_table(), *read_batches(self)])
        return rows.filter(pc.not_equal(rows["kind"], CONTEXT_SAMPLE))


# `Counts` is public, and a method could never be taken away again. So what only this package
# needs of it is in the functions below.


def get_metadata(counts: Counts) -> CountsMetadata:
    return counts._metadata


def get_name(counts: Counts) -> str:
    return counts._source.name


def get_source(counts: Counts) -> Source:
    return counts._source


def is_temporary(counts: Counts) -> bool:
    """Whether its file is removed when the object is."""
    return counts._is_temporary


@contextmanager
def _open_parquet(source: Source) -> Iterator[pq.ParquetFile]:
    with source.open() as opened, open_seekable(opened) as stream:
        try:
            yield pq.ParquetFile(stream, page_checksum_verification=True, buffer_size=1 << 20)
        except (pa.ArrowException, OSError) as error:
            raise make_damage_error(source.name, error) from error


def read_batches(counts: Counts) -> Iterator[pa.Table]:
    """Yield the rows, a few megabytes at a time."""
    with _open_parquet(counts._source) as file:
        for batch in file.iter_batches(_ROWS_PER_BATCH, columns=SCHEMA.names, use_threads=False):
            yield pa.Table.from_batches([batch]).cast(SCHEMA)


def open_counts(source: Source, head: bytes) -> Counts | None:
    """Open a counts file, whose first bytes are `head`. Return None for any other file."""
    if not head.startswith(PARQUET_START):
        return None
    with _open_parquet(source) as file:
        stored = (file.schema_arrow.metadata or {}).get(COUNTS_KEY)
    if not stored:
        return None
    return Counts(source, CountsMetadata.from_dict(load_json(stored, source.name), source.name))


def write_rows(
    tables: Iterable[pa.Table], path: Path, metadata: CountsMetadata, compression_level: int = 1
) -> None:
    """Write a counts file. Only one of the tables is in memory at a time."""
    with (
        path.open("wb") as stream,
        pq.ParquetWriter(
            stream,
            SCHEMA.with_metadata({COUNTS_KEY: json.dumps(metadata.to_dict())}),
            compression="zstd",
            compression_level=compression_level,
            use_dictionary=["analysis", "kind", "count"],
            write_statistics=False,
            write_page_checksum=True,
        ) as writer,
    ):
        for table in tables:
            writer.write_table(table)
