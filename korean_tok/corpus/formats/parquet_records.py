"""Read the rows of a Parquet file as records, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

from korean_tok.corpus.formats.field_paths import make_record, normalize_name
from korean_tok.corpus.formats.fields import Paths, Records, extract_texts
from korean_tok.corpus.formats.korean_by_field import KoreanByField
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member, make_damage_error, open_seekable
from korean_tok.support.errors import InputError
from korean_tok.support.output_kinds import COUNTS_KEY

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

_BATCH_BYTES = 1 << 22
_BATCH_ROWS = 128
_BUFFER_BYTES = 1 << 20
_SAMPLED_GROUPS = 4
_ROWS_PER_SAMPLED_BATCH = 50_000
_SAMPLES_PER_BATCH = 10


@contextmanager
def open_parquet(stream: IO[bytes], name: str) -> Iterator["pq.ParquetFile"]:
    """Open a Parquet file of texts. Damage that is met inside the block becomes an InputError."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_seekable(stream) as seekable_stream:
        try:
            file = pq.ParquetFile(seekable_stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            if COUNTS_KEY in (file.schema_arrow.metadata or {}):
                raise InputError(f"{name} is a counts file. Give text here.")
            yield file
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise make_damage_error(name, error) from error


def read_row_batches(
    file: "pq.ParquetFile",
    columns: list[str] | None,
    groups: Sequence[int] | None = None,
    most: int = _BATCH_ROWS,
) -> Iterator["pa.RecordBatch"]:
    """Yield batches of at most `most` rows, and of a few megabytes at most.

    `columns` and `groups` choose the columns and the row groups, and None means all of them.

    The file's own sizes say little about a row's, since it stores a repeated value only once. So
    the first batch is one row, and each is then twice the last, for as long as that fits.
    """
    batch_rows = 1
    for batch in file.iter_batches(batch_rows, groups, columns, use_threads=False):
        rows_that_fit = _BATCH_BYTES * len(batch) // (batch.nbytes + 1)
        batch_rows = max(1, min(2 * batch_rows, most, rows_that_fit))
        file.reader.set_batch_size(batch_rows)
        yield batch


def _convert_in_parts(array: "pa.Array") -> list[Any]:
    """Convert a column that holds values which Python cannot, and put 0 in place of each.

    Such a value is never text, and a reader only has to see that it is not.
    """
    import pyarrow as pa

    if pa.types.is_struct(array.type):
        names = [field.name for field in array.type]
        columns = [_to_python(child) for child in array.flatten()]
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    if pa.types.is_nested(array.type):
        return [_to_python(item.values) if item.is_valid else None for item in array]
    return [0] * len(array)


def _to_python(array: "pa.Array") -> list[Any]:
    try:
        values: list[Any] = array.to_pylist()
    except UnicodeDecodeError:  # a ValueError too, but it means that the file is damaged
        raise
    except (ValueError, OverflowError, LookupError, ImportError):  # such as times in nanoseconds
        return _convert_in_parts(array)
    return values


def _choose_columns(names: Sequence[str], user_fields: Sequence[str]) -> list[str] | None:
    """Return the columns that the --field paths may lead into, or None for all of them."""
    paths = [normalize_name(path) for path in user_fields]
    columns = []
    for name in names:
        if any(path.startswith(normalize_name(name)) for path in paths):
            columns.append(name)
    if len(set(columns)) < len(columns):  # Arrow cannot choose a column whose name repeats
        return None
    return columns or None


def _to_records(batch: "pa.RecordBatch") -> Iterator[dict[str, Any]]:
    columns = [_to_python(column) for column in batch.columns]
    names = batch.schema.names
    return (make_record(names, row) for row in zip(*columns, strict=True))


def read_row_records(file: "pq.ParquetFile", name: str, reading: Reading) -> Records:
    """Yield each row of an open Parquet file as a record."""
    chosen_names = _choose_columns(file.schema_arrow.names, reading.options.fields)
    batches = read_row_batches(file, chosen_names)
    records = chain.from_iterable(map(_to_records, batches))
    for number, record in enumerate(records, 1):
        yield f"{name}, row {number}", record


def check_korean_by_field(
    file: "pq.ParquetFile", paths: Paths, name: str, reading: Reading
) -> None:
    """Measure the Korean in every column, where a reader fetches only those that it needs.

    It samples the first megabytes of a few row groups, from all over the file.
    """
    korean_by_field = KoreanByField()
    groups = range(file.num_row_groups)
    for group in groups[:: len(groups) // _SAMPLED_GROUPS + 1]:
        sampled_bytes = 0
        for batch in read_row_batches(file, None, [group], _ROWS_PER_SAMPLED_BATCH):
            step = len(batch) // _SAMPLES_PER_BATCH + 1
            for row in range(0, len(batch), step):
                (record,) = _to_records(batch.slice(row, 1))
                korean_by_field.add(record, paths, step)
            sampled_bytes += batch.nbytes
            if sampled_bytes > _BATCH_BYTES:
                break
    korean_by_field.report(name, reading)


def read_open_parquet(file: "pq.ParquetFile", name: str, reading: Reading) -> Iterator[str]:
    """Yield the texts of an open Parquet file."""
    yield from extract_texts(name, read_row_records(file, name, reading), reading)
    if reading.options.fields:  # then the records had no other columns
        check_korean_by_field(file, reading.options.fields, name, reading)


def read_parquet_texts(member: Member, reading: Reading) -> Iterator[str]:
    """Open a Parquet file, and yield its texts."""
    with open_parquet(member.stream, member.name) as file:
        yield from read_open_parquet(file, member.name, reading)
