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
FORMATS = (
    "text",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "parquet",
    "xlsx",
    "gold",
    "wiki",
    "sejong",
    "chat",
)
_WARNINGS = 3  # of one kind; the rest are counted


def too_long(place: str) -> InputError:
    return InputError(
        f"{place}: the record is over the limit of {MAX_RECORD:,} characters. Break it into "
        "lines or shorter records."
    )


def _known_encoding(name: str) -> str:
    try:
        b"ab\xff\xff".decode(name or "utf-8", "replace")  # idna and its kin are not for files
        codecs.getincrementaldecoder(name or "utf-8")("ignore").decode(b"a")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {name} is not an encoding of files. Try utf-8, cp949 or utf-16."
        ) from error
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
        None, "NAME", f"One of {', '.join(FORMATS)}, whatever the file looks like.", choices=FORMATS
    )
    offline: bool = option(False, None, "Refuse URLs.", python_only=True)


@dataclass
class Reading:
    """What has been read, and what was skipped and why."""

    options: ReadOptions = field(default_factory=ReadOptions)
    strict: bool = False  # whether --skip-bad is not on offer
    files: int = 0
    texts: int = 0
    characters: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    first_bad: str | None = None
    fields_read: set[str] = field(default_factory=set)
    fields_left: set[str] = field(default_factory=set)
    doubts: Counter[str] = field(default_factory=Counter)

    def doubt(self, kind: str, message: str) -> None:
        """Warn at once that a file may be misread, so that a long run can be stopped."""
        self.doubts[kind] += 1
        if self.doubts[kind] <= _WARNINGS:
            log.warning("%s", message)

    def bad(self, place: str, problem: str, fix: str, kind: str = "bad record") -> None:
        """Stop the run, or count a skip under --skip-bad."""
        if not self.options.skip_bad:
            other = "" if self.strict else ", or pass --skip-bad to leave it out"
            raise InputError(f"{place}: {problem}. {fix}{other}.")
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
        for kind, files in self.doubts.items():
            if files > _WARNINGS:
                log.warning("In all, %s files have %s.", f"{files:,}", kind)
        if self.options.fields and self.files and not self.fields_read:
            log.warning(
                "--field had no effect, as no file was read as records. If one is a table or "
                "JSON, name its --format."
            )
        (log.warning if self.first_bad else log.info)("%s", self.summary())


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
