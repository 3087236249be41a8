"""Sources to texts: each file goes to the reader of its format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from korean_tok.corpus import decoding, format_detection
from korean_tok.corpus.formats import fields, marked_up
from korean_tok.corpus.formats.json_records import json_records, jsonl_records
from korean_tok.corpus.formats.labelled import labelled_texts
from korean_tok.corpus.formats.marked_up import Lines
from korean_tok.corpus.formats.parquet_records import parquet_records
from korean_tok.corpus.formats.table_records import table_records
from korean_tok.corpus.formats.workbook_records import workbook_texts
from korean_tok.corpus.reading import MAX_RECORD, Reading, ReadOptions, too_long
from korean_tok.corpus.sources import Source, check_overrides, find
from korean_tok.corpus.unpacking import DAMAGE, Member, damaged, members
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list
from korean_tok.support.progress import Advance, stage

Item = TypeVar("Item")
ByFile = Iterator[tuple[str, Iterable[str]]]  # each file's short name, and its texts
_RECORDS: dict[str, Callable[[Iterable[str], str, Reading], fields.Records]] = {
    "json": json_records,
    "jsonl": jsonl_records,
    "csv": partial(table_records, tabs=False),
    "tsv": partial(table_records, tabs=True),
}


def sound_lines(
    blocks: Iterable[str], name: str, reading: Reading, first: int = 1
) -> Iterator[tuple[int, str]]:
    for number, line in decoding.numbered_lines(blocks, name, first):
        if decoding.is_damaged(line):
            reading.bad(f"{name}, line {number}", decoding.BAD_BYTES, decoding.BAD_BYTES_FIX)
        else:
            yield number, line.removeprefix("\ufeff")  # files joined with cat keep their BOMs


def _plain_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    return (line for _, line in lines)


_LINES: dict[str, Callable[[Lines, str, Reading], Iterator[str]]] = {
    "text": _plain_texts,
    "gold": labelled_texts,
    "wiki": marked_up.wiki_texts,
    "sejong": marked_up.sejong_texts,
    "chat": marked_up.chat_texts,
}


def _whole(lines: Iterable[str], name: str) -> str:
    held, size = [], 0
    for line in lines:
        held.append(line)
        size += len(line) + 1
        if size > MAX_RECORD:
            raise too_long(f"{name} (one text under --document file)")
    return "\n".join(held)


def _member_texts(member: Member, reading: Reading) -> Iterable[str]:
    name, options = member.name, reading.options
    match format_detection.by_first_bytes(member, reading):
        case "parquet":
            return fields.texts_of(name, parquet_records(member, reading), reading)
        case "xlsx":
            return workbook_texts(member, reading)
        case "unreadable":
            return ()
    blocks = decoding.decoded_blocks(
        member.stream, name, options.encoding, partial(reading.doubt, "a doubtful --encoding")
    )
    head = next(blocks, "")
    blocks, kind = chain([head], blocks), format_detection.kind_of(member, head, reading)
    if kind in _RECORDS:
        return fields.texts_of(name, _RECORDS[kind](blocks, name, reading), reading)
    if not format_detection.is_one_text(member, reading):
        return _LINES[kind](sound_lines(blocks, name, reading), name, reading)
    if kind != "text":
        return [_whole(_LINES[kind](sound_lines(blocks, name, reading), name, reading), name)]
    # With one more character, the last line tells whether the file ended in a newline.
    return [_whole((line for _, line in sound_lines(chain(blocks, "."), name, reading)), name)[:-1]]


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


def bounded(texts: Iterable[str], name: str, reading: Reading) -> Iterator[str]:
    for number, text in enumerate(tallied(texts, reading), 1):
        if len(text) > MAX_RECORD:
            raise too_long(f"{name}, text {number}")
        yield text


def member_texts(member: Member, reading: Reading) -> Iterator[str]:
    return bounded(_member_texts(member, reading), member.name, reading)


def through_members(
    source: Source,
    reading: Reading,
    advance: Advance,
    reader: Callable[[Member, Reading], Iterator[Item]],
    every: int = 1,
) -> Iterator[Item]:
    """What `reader` makes of each plain file in a source.

    At `every` item, `advance` is told of the bytes consumed, as they are stored.
    """
    done = 0
    with source.open() as stream, reading.using(**source.overrides):
        for member in members(source.shown, stream, reading):
            reading.files += 1
            try:
                for number, item in enumerate(reader(member, reading)):
                    yield item
                    if source.size and number % every == 0 and stream.tell() > done:
                        advance(stream.tell() - done)
                        done = stream.tell()
            except decoding.EncodingError as error:
                reading.bad(member.name, error.problem, "Name its --encoding", "bad file")
            except DAMAGE as error:
                raise damaged(member.name, error) from error
    advance((source.size or 0) - done)


def read(source: Source, reading: Reading, advance: Advance = lambda amount: None) -> Iterator[str]:
    return through_members(source, reading, advance, member_texts, 256)


def by_file(
    paths: Paths | None,
    texts: Iterable[str] | None,
    options: ReadOptions,
    title: str,
    beside: Paths | None = None,
) -> ByFile:
    """The files are found at once, and read only when asked for.

    `beside` are the paths that the same run reads for another purpose.
    """
    reading = Reading(options)
    found = find(as_list(paths), reading)
    check_overrides(options, found + find(as_list(options.read_as and beside), Reading(options)))
    names = Counter(Path(source.name).name for source in found)

    def files() -> ByFile:
        with stage(
            title, sum(source.size or 0 for source in found) or None, in_bytes=True
        ) as advance:
            for source in found:
                name = Path(source.name).name
                yield name if names[name] == 1 else source.name, read(source, reading, advance)
        if texts is not None:
            yield "texts", given_texts(texts, reading)
        reading.report()

    return files()
