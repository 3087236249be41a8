"""The options, limits and running account of one pass over a corpus."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.options import option, own_options
from korean_tok.support.progress import log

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


Overrides = tuple[tuple[str, dict[str, Any]], ...]  # a path, and values by field name


def _overrides(given: Mapping[Any, Mapping[str, Any]] | Iterable[str]) -> Overrides:
    """From a mapping, or from `PATH:OPTION=VALUE` as the command gives it."""
    by_path: dict[str, dict[str, Any]] = {}
    if isinstance(given, Mapping):
        by_path = {os.fspath(path): dict(values) for path, values in given.items()}
    for item in () if isinstance(given, Mapping) else given:
        if not (match := re.fullmatch(r"(.+):([a-z_-]+)(?:=(.+))?", item, re.DOTALL)):
            raise InputError(f"--read-as cannot be {item}. Write it like code:document=file.")
        values, key = by_path.setdefault(match[1], {}), match[2].replace("-", "_")
        if bool(match[3]) == (key == "skip_bad"):
            raise InputError(f"--read-as {item}: skip-bad takes no value, and the others need one.")
        values[key] = [*values.get(key, ()), match[3]] if key == "field" else match[3] or True
    known = {one.keyword: (name, one) for name, one in own_options(ReadOptions).items()}
    del known["read_as"], known["offline"]
    return tuple(
        (
            path,
            {
                known[check_choice("an option of --read-as", key, known)][0]: known[key][1].checked(
                    value
                )
                for key, value in values.items()
            },
        )
        for path, values in by_path.items()
    )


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
        "line",
        None,
        "What one text is in a text file. auto takes source code whole, and prose by line.",
        choices=("line", "file", "auto"),
    )
    skip_bad: bool = option(
        False, None, "Count and skip bad records, where they would stop the run."
    )
    format: str | None = option(
        None, "NAME", f"One of {', '.join(FORMATS)}, whatever the file looks like.", choices=FORMATS
    )
    read_as: Overrides = option(
        (),
        "PATH:OPTION=VALUE",
        "One of these options for one source alone, as in code:document=file. May repeat.",
        parse=_overrides,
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

    # In a worker, warnings wait here with their kinds, for the driver to give them.
    held: list[tuple[str, str]] | None = None

    def doubt(self, kind: str, message: str) -> None:
        """Warn at once that a file may be misread, so that a long run can be stopped."""
        if self.held is not None:
            self.held.append((kind, message))
            return
        self.doubts[kind] += 1
        if self.doubts[kind] <= _WARNINGS:
            log.warning("%s", message)

    @contextmanager
    def using(self, **changes: Any) -> Iterator[None]:
        """Read one file with other options."""
        before, self.options = self.options, replace(self.options, **changes)
        try:
            yield
        finally:
            self.options = before

    def account(self) -> dict[str, Any]:
        """All that it has seen, as JSON that `absorb` takes."""
        plain = ("files", "texts", "characters", "skipped", "first_bad", "held")
        fields = {"fields_read": sorted(self.fields_read), "fields_left": sorted(self.fields_left)}
        return {name: getattr(self, name) for name in plain} | fields

    def absorb(self, account: Mapping[str, Any]) -> None:
        self.files += account["files"]
        self.texts += account["texts"]
        self.characters += account["characters"]
        self.skipped.update(account["skipped"])
        self.first_bad = self.first_bad or account["first_bad"]
        self.fields_read.update(account["fields_read"])
        self.fields_left.update(account["fields_left"])
        for kind, message in account["held"] or ():
            self.doubt(kind, message)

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
