"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any

from korean_tok.corpus import fields
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member, damaged
from korean_tok.errors import InputError

COUNTS_KEY = b"korean_tok.counts"  # in the metadata of a counts file


def parquet_records(member: Member, reading: Reading) -> Iterator[tuple[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with member.seekable() as stream:
        try:
            file = pq.ParquetFile(stream, buffer_size=1 << 20)
            if COUNTS_KEY in (file.schema_arrow.metadata or {}):
                raise InputError(f"{member.name} is a counts file. Give text here.")
            wanted = [fields.key_of(path) for path in reading.options.fields]
            names = file.schema_arrow.names
            columns = [n for n in names if any(p.startswith(fields.key_of(n)) for p in wanted)]
            number = 0
            for batch in file.iter_batches(256, columns=columns or None, use_threads=False):
                for record in batch.to_pylist():
                    number += 1
                    yield f"{member.name}, row {number}", record
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise damaged(member.name, error) from error
