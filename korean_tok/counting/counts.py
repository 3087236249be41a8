"""The counts file: Parquet rows, with the recipe in its metadata."""

import dataclasses
import json
import shutil
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from korean_tok.corpus.formats.parquet_records import COUNTS_KEY
from korean_tok.corpus.sources import Source
from korean_tok.corpus.unpacking import damaged, seekable
from korean_tok.counting import rows
from korean_tok.counting.recipe import Recipe
from korean_tok.counting.shard_parts import ShardPart
from korean_tok.support.files import PathLike, atomic_file, check_format, load_json
from korean_tok.support.scratch import scratch_folder

# Format 2 is for bounded fast analysis: it has the context sample, and may lack some analyses.
FORMAT = 2


class Counts:
    """A corpus reduced to its words, their morphemes and how often each occurs.

    The rows stay on disk. `texts` and `bytes` say how much text they stand for.
    """

    _is_scratch = False

    def __init__(self, source: Source, stored: dict[str, Any]) -> None:
        check_format(stored, FORMAT, source.name)
        self._source, self._in_its_corpus = source, bool(stored.get("in_its_corpus"))
        self._bounded, self._deduped = bool(stored["format"] > 1), bool(stored.get("dedupe"))
        try:
            recipe = {field.name: stored[field.name] for field in dataclasses.fields(Recipe)}
            recipe["special_tokens"] = tuple(recipe["special_tokens"])
            self._recipe = Recipe(**recipe)
            self._user_words: tuple[str, ...] = tuple(stored["user_word_rows"])
            self._parts = [ShardPart(int(n), int(jobs)) for n, jobs in stored.get("parts", [])]
            self.texts, self.bytes = int(stored["texts"]), int(stored["bytes"])
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(source.name, error) from error

    def __repr__(self) -> str:
        return f"<Counts of {self.texts:,} texts, {self.bytes:,} bytes>"

    def save(self, path: PathLike) -> None:
        """Write a counts file, which is accepted wherever a training corpus is."""
        with atomic_file(Path(path)) as scratch, self._source.open() as stream:  # noqa: SIM117
            with scratch.open("wb") as copy:
                shutil.copyfileobj(stream, copy)

    def to_arrow(self) -> Any:
        """The rows as a pyarrow Table: `word`, `analysis`, `kind` and `count`."""
        whole = pa.concat_tables([rows.SCHEMA.empty_table(), *read_batches(self)])
        return whole.filter(rows.to_integers(whole["kind"]) != rows.CONTEXT)


def recipe_of(counts: Counts) -> Recipe:
    return counts._recipe


def user_words_of(counts: Counts) -> tuple[str, ...]:
    return counts._user_words


def parts_of(counts: Counts) -> list[ShardPart]:
    return counts._parts


def is_in_its_corpus(counts: Counts) -> bool:
    return counts._in_its_corpus


def is_kept(counts: Counts) -> bool:
    """Whether its file outlasts it."""
    return not counts._is_scratch


def is_bounded(counts: Counts) -> bool:
    return counts._bounded


def is_deduped(counts: Counts) -> bool:
    return counts._deduped


def name_of(counts: Counts) -> str:
    return counts._source.name


@contextmanager
def _parquet(source: Source) -> Iterator[Any]:
    with source.open() as opened, seekable(opened) as stream:
        try:
            yield pq.ParquetFile(stream, page_checksum_verification=True, buffer_size=1 << 20)
        except (pa.ArrowException, OSError) as error:
            raise damaged(source.name, error) from error


def read_batches(counts: Counts) -> Iterator[Any]:
    with _parquet(counts._source) as file:
        for batch in file.iter_batches(1 << 18, columns=rows.SCHEMA.names, use_threads=False):
            yield pa.Table.from_batches([batch]).cast(rows.SCHEMA)


def open_counts(source: Source) -> Counts | None:
    """The source as counts, or None if it is anything else."""
    if not source.size and not source.is_remote:  # a pipe cannot be read twice
        return None
    if source.size == 0 or source.head(4) != b"PAR1":
        return None
    with _parquet(source) as file:
        stored = (file.schema_arrow.metadata or {}).get(COUNTS_KEY)
    return Counts(source, load_json(stored, source.name)) if stored else None


def _write_rows(tables: Iterable[Any], path: Path, stored: dict[str, Any], level: int) -> None:
    with (
        path.open("wb") as stream,
        pq.ParquetWriter(
            stream,
            rows.SCHEMA.with_metadata({COUNTS_KEY: json.dumps(stored)}),
            compression="zstd",
            compression_level=level,
            use_dictionary=["analysis", "kind", "count"],
            write_statistics=False,
            write_page_checksum=True,
        ) as writer,
    ):
        for table in tables:
            writer.write_table(table)


def write_counts(
    tables: Iterable[Any],
    path: Path | None,
    recipe: Recipe,
    user_words: tuple[str, ...],
    *,
    texts: int,
    size: int,
    parts: Iterable[ShardPart] = (),
    in_its_corpus: bool = False,
    bounded: bool = False,
    deduped: bool = False,
    compression_level: int = 1,
    run: Callable[..., None] = lambda write, *given: write(*given),
) -> Counts:
    """Write rows to `path`, or to a scratch file that lasts as long as the result.

    `in_its_corpus` marks a file that its own CORPUS argument will match when it is next given.
    `run` may have a worker do the writing.
    """
    stored = {
        "format": FORMAT if bounded else 1,
        **dataclasses.asdict(recipe),
        "user_word_rows": user_words,
    }
    stored |= {"texts": texts, "bytes": size, "parts": sorted(parts)}
    stored |= {"in_its_corpus": True} if in_its_corpus else {}
    stored |= {"dedupe": True} if deduped else {}
    cleanup = ExitStack()
    is_scratch = path is None
    path = path or cleanup.enter_context(scratch_folder()) / "counts.parquet"
    counts = Counts(Source(str(path.resolve())), stored)
    counts._is_scratch = is_scratch
    weakref.finalize(counts, cleanup.close)
    with atomic_file(path) as scratch:
        run(_write_rows, tables, scratch, stored, compression_level)
    return counts
