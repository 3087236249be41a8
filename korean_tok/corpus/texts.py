"""Sources to texts: each file goes to the reader of its format."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from korean_tok.corpus import decoding, fields
from korean_tok.corpus.json_records import json_records, jsonl_records
from korean_tok.corpus.parquet_records import parquet_records
from korean_tok.corpus.reading import MAX_RECORD, Reading, ReadOptions, too_long
from korean_tok.corpus.sources import STDIN, Source, find
from korean_tok.corpus.table_records import table_records
from korean_tok.corpus.unpacking import DAMAGE, Member, damaged, members
from korean_tok.files import Paths
from korean_tok.options import listed
from korean_tok.progress import Advance, stage

ByFile = Iterator[tuple[str, Iterable[str]]]  # each file's short name, and its texts
_BY_SUFFIX = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "csv": "csv", "tsv": "tsv"}


def _sniff(head: str, reading: Reading) -> str:
    """The format of a file whose name does not tell, such as NSMC's ratings.txt or a pipe."""
    line = head.lstrip().partition("\n")[0].strip()
    named = reading.options.fields
    if line.startswith("{"):
        try:
            if named or fields.recognise(json.loads(line)):
                return "jsonl" if line.endswith("}") else "json"
        except (ValueError, RecursionError):
            pass
    if named:
        columns = {fields.key_of(cell.strip('"')) for cell in line.replace("\t", ",").split(",")}
        if fields.key_of(named[0]) in columns:
            return "tsv" if "\t" in line else "csv"
        return "json" if line == "[" or line.startswith("[{") else "text"
    cells = line.split("\t")
    if len(cells) > 1 and all(cell.isascii() and cell.isidentifier() for cell in cells):
        return "tsv" if fields.recognise(dict.fromkeys(cells, "")) else "text"
    return "text"


def _lines(blocks: Iterable[str], name: str, reading: Reading) -> Iterator[str]:
    for number, line in decoding.numbered_lines(blocks, name):
        if decoding.is_damaged(line):
            reading.bad(f"{name}, line {number}", decoding.BAD_BYTES, decoding.BAD_BYTES_FIX)
        else:
            yield line.removeprefix("\ufeff")  # files joined with cat keep their BOMs


def _whole(blocks: Iterable[str], name: str, reading: Reading) -> Iterator[str]:
    lines, size = [], 0
    # With one more character, the last line tells whether the file ended in a newline.
    for line in _lines(chain(blocks, "."), name, reading):
        lines.append(line)
        size += len(line) + 1
        if size > MAX_RECORD:
            raise too_long(f"{name} (one text under --document file)")
    yield "\n".join(lines)[:-1]


def _member_texts(member: Member, reading: Reading) -> Iterator[str]:
    name, options = member.name, reading.options
    if member.head.startswith(b"PAR1") or (options.format or member.suffix) == "parquet":
        return fields.texts_of(parquet_records(member, reading), reading)
    blocks = decoding.decoded_blocks(member.stream, name, options.encoding)
    head = next(blocks, "")
    blocks = chain([head], blocks)
    kind = options.format or _BY_SUFFIX.get(member.suffix)
    kind = kind or ("text" if options.document == "file" else _sniff(head, reading))
    if kind == "text":
        return (_whole if options.document == "file" else _lines)(blocks, name, reading)
    if kind in ("csv", "tsv"):
        return fields.texts_of(table_records(blocks, name, reading, tabs=kind == "tsv"), reading)
    reader = jsonl_records if kind == "jsonl" else json_records
    return fields.texts_of(reader(blocks, name, reading), reading)


def tallied(texts: Iterable[str], reading: Reading) -> Iterator[str]:
    for text in texts:
        if text:
            reading.texts += 1
            reading.characters += len(text)
            yield text
        else:
            reading.skipped["empty text"] += 1


def given_texts(texts: Iterable[str], reading: Reading) -> Iterator[str]:
    """Texts from a Python iterable, held to the same rules as those from files."""
    for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if not isinstance(text, str):
            reading.bad(f"text {number}", f"it is a {type(text).__name__}", "Pass strings")
        elif decoding.is_damaged(text):
            reading.bad(f"text {number}", "it holds half a surrogate pair", "Repair it")
        else:
            yield from tallied([text], reading)


def read(source: Source, reading: Reading, advance: Advance = lambda amount: None) -> Iterator[str]:
    """A source's texts. `advance` is told of the bytes consumed, as they are stored."""
    name = "standard input" if source.name == STDIN else source.name
    done = 0
    with source.open() as stream:
        for member in members(name, stream, reading):
            reading.files += 1
            try:
                for number, text in enumerate(tallied(_member_texts(member, reading), reading)):
                    if len(text) > MAX_RECORD:
                        raise too_long(f"{member.name}, text {number + 1}")
                    yield text
                    if source.size and number % 256 == 0 and stream.tell() > done:
                        advance(stream.tell() - done)
                        done = stream.tell()
            except decoding.EncodingError as error:
                reading.bad(member.name, error.problem, "Name its --encoding", "bad file")
            except DAMAGE as error:
                raise damaged(member.name, error) from error
    advance((source.size or 0) - done)


def read_all(files: Sequence[Source], reading: Reading, title: str) -> Iterator[str]:
    """The files' texts, under one progress bar."""
    total = None if any(file.size is None for file in files) else sum(f.size or 0 for f in files)
    with stage(title, total or None) as advance:
        for file in files:
            yield from read(file, reading, advance)


def by_file(
    paths: Paths | None, texts: Iterable[str] | None, options: ReadOptions, title: str
) -> ByFile:
    """The files are found at once, and read only when asked for."""
    reading = Reading(options)
    found = find(listed(paths), reading)
    names = Counter(Path(source.name).name for source in found)

    def files() -> ByFile:
        with stage(title, sum(source.size or 0 for source in found) or None) as advance:
            for source in found:
                name = Path(source.name).name
                yield name if names[name] == 1 else source.name, read(source, reading, advance)
        if texts is not None:
            yield "texts", given_texts(texts, reading)
        reading.report()

    return files()
