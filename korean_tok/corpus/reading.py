"""The options, limits and running account of one pass over a corpus."""

import codecs
from collections import Counter
from dataclasses import dataclass, field

from korean_tok.errors import InputError
from korean_tok.options import option
from korean_tok.progress import log

MAX_RECORD = 64_000_000  # characters
MAX_JSON_DEPTH = 200
MAX_ARCHIVE_DEPTH = 5
FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet")


def too_long(place: str) -> InputError:
    return InputError(
        f"{place}: the record is over the limit of {MAX_RECORD:,} characters. Break it into "
        "lines or shorter records."
    )


def _known_encoding(name: str) -> str:
    try:
        codecs.lookup(name or "utf-8")
        "a".encode(name or "utf-8")
    except LookupError as error:
        raise InputError(f"--encoding {name} is unknown. Try utf-8, cp949 or utf-16.") from error
    return name


@dataclass(frozen=True)
class ReadOptions:
    HEADING = "Reading files"

    fields: tuple[str, ...] = option(
        (), "PATH", "Where the text is in a record, as in data[].body. May repeat.", keyword="field"
    )
    encoding: str | None = option(
        None, "NAME", "The files' encoding, where it cannot be detected.", parse=_known_encoding
    )
    document: str = option(
        "line", None, "What one text is in a text file.", choices=("line", "file")
    )
    skip_bad: bool = option(
        False, None, "Count and skip bad records, where they would stop the run."
    )
    format: str | None = option(
        None, "NAME", f"One of {', '.join(FORMATS)}, whatever the file's name.", choices=FORMATS
    )


@dataclass
class Reading:
    """What has been read, and what was skipped and why."""

    options: ReadOptions = field(default_factory=ReadOptions)
    files: int = 0
    texts: int = 0
    characters: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    first_bad: str | None = None
    fields_read: set[str] = field(default_factory=set)
    fields_left: set[str] = field(default_factory=set)

    def bad(self, place: str, problem: str, fix: str, kind: str = "bad record") -> None:
        """Stop the run, or count a skip under --skip-bad."""
        if not self.options.skip_bad:
            raise InputError(f"{place}: {problem}. {fix}, or pass --skip-bad to leave it out.")
        self.skipped[kind] += 1
        self.first_bad = self.first_bad or f"{place}: {problem}"

    def summary(self) -> str:
        said = f"Read {_counted(self.texts, 'text')} ({self.characters:,} characters)"
        said += f" from {_counted(self.files, 'file')}." if self.files else "."
        if self.fields_read:
            said += f" Fields read: {', '.join(sorted(self.fields_read))}."
        if left := sorted(self.fields_left - self.fields_read):
            said += f" Not read (add with --field): {', '.join(left[:12])}."
        skips = ", ".join(_counted(number, kind) for kind, number in sorted(self.skipped.items()))
        said += f" Skipped {skips or 'nothing'}."
        return said + (f" The first bad one was {self.first_bad}." if self.first_bad else "")

    def report(self) -> None:
        (log.warning if self.first_bad else log.info)("%s", self.summary())


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
