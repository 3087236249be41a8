"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from korean_tok.corpus.formats import fields
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member, damaged, seekable
from korean_tok.support.errors import InputError

COUNTS_KEY = b"korean_tok.counts"  # in the metadata of a counts file
_BATCH_BYTES, _BATCH_ROWS = 1 << 22, 128


def _values(array: Any) -> list[Any]:
    """A column in Python, where a value that is not text only has to be seen not to be."""
    import pyarrow as pa

    try:
        values: list[Any] = array.to_pylist()
        return values
    except UnicodeDecodeError:
        raise
    except (ValueError, OverflowError, LookupError, ImportError):  # such as nanoseconds
        if pa.types.is_struct(array.type):
            names = [field.name for field in array.type]
            rows = zip(*map(_values, array.flatten()), strict=True)
            return [dict(zip(names, row, strict=True)) for row in rows]
        if pa.types.is_nested(array.type):
            return [_values(item.values) if item.is_valid else None for item in array]
        return [0] * len(array)


def batches(
    file: Any,
    columns: list[str] | None,
    groups: Sequence[int] | None = None,
    most: int = _BATCH_ROWS,
) -> Iterator[Any]:
    """The file's own sizes say little of a row's, since it stores a repeated value once."""
    rows = 1
    for batch in file.iter_batches(rows, groups, columns, use_threads=False):
        rows = max(1, min(2 * rows, most, _BATCH_BYTES * len(batch) // (batch.nbytes + 1)))
        file.reader.set_batch_size(rows)
        yield batch


@contextmanager
def opened(stream: IO[bytes], name: str) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with seekable(stream) as whole:
        try:
            file = pq.ParquetFile(whole, buffer_size=1 << 20, pre_buffer=False)
            if COUNTS_KEY in (file.schema_arrow.metadata or {}):
                raise InputError(f"{name} is a counts file. Give text here.")
            yield file
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise damaged(name, error) from error


def records_of(file: Any, name: str, reading: Reading) -> fields.Records:
    wanted = [fields.key_of(path) for path in reading.options.fields]
    names = file.schema_arrow.names
    columns = [n for n in names if any(p.startswith(fields.key_of(n)) for p in wanted)]
    number = 0
    for batch in batches(file, columns or None):
        names = batch.schema.names
        for row in zip(*map(_values, batch.columns), strict=True):
            number += 1
            yield f"{name}, row {number}", dict(zip(names, row, strict=True))


def parquet_records(member: Member, reading: Reading) -> fields.Records:
    with opened(member.stream, member.name) as file:
        yield from records_of(file, member.name, reading)
