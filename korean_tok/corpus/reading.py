"""The state of one pass over a corpus: its options, and a report of what was read and skipped.

Every reader takes a `Reading`. It tells the `Reading` of each thing that it leaves out, so that no
text is dropped silently.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

MAX_RECORD = 64_000_000  # characters
MAX_JSON_DEPTH = 200
MAX_ARCHIVE_DEPTH = 5
_MAX_WARNINGS = 3  # of one kind; later ones are only counted
_MAX_FIELDS_LISTED = 12
_NEXT_TO_NONE = 0.02  # of the Korean that a file holds
LITTLE_KOREAN = "Korean that is not read"  # a kind of warning


def is_next_to_none(korean_read: int, korean_held: int) -> bool:
    """Whether so little of a file's Korean was read that it must have been read in a wrong way."""
    return korean_read < _NEXT_TO_NONE * korean_held


def make_too_long_error(place: str) -> InputError:
    """Make the error for a record of more than `MAX_RECORD` characters."""
    return InputError(
        f"{place}: the record is over the limit of {MAX_RECORD:,} characters. Break it into "
        "lines or shorter records."
    )


def _format_count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


@dataclass
class Reading:
    """What has been read so far, and what was skipped and why."""

    options: ReadOptions = field(default_factory=ReadOptions)
    strict: bool = False  # set where the command has no --skip-bad, so errors do not offer it
    files: int = 0
    texts: int = 0
    characters: int = 0
    composed: int = 0  # the texts that were in NFD
    skipped: Counter[str] = field(default_factory=Counter)  # by reason, such as "blank line"
    first_bad: str | None = None  # the place and the problem of the first bad record
    fields_read: set[str] = field(default_factory=set)
    fields_left: set[str] = field(default_factory=set)  # fields with text that were not read
    warnings_by_kind: Counter[str] = field(default_factory=Counter)
    first_warnings: dict[str, str] = field(default_factory=dict)  # each kind's first message
    last_warning: tuple[str, str] | None = None
    # Where this is a list, warnings are put in it with their kinds, and are not logged. A worker
    # passes them to the driver in this way, and a trial read keeps quiet.
    deferred_warnings: list[tuple[str, str]] | None = None

    def warn(self, kind: str, message: str) -> None:
        """Warn at once that a file may be misread, so that a long run can be stopped."""
        if (kind, message) == self.last_warning:  # as from each text or work unit of one file
            return
        self.last_warning = (kind, message)
        if self.deferred_warnings is not None:
            self.deferred_warnings.append((kind, message))
            return
        self.warnings_by_kind[kind] += 1
        self.first_warnings.setdefault(kind, message)
        if self.warnings_by_kind[kind] <= _MAX_WARNINGS:
            log.warning("%s", message)

    def warn_of_encoding(self, message: str) -> None:
        self.warn("a doubtful encoding", message)

    def note_decomposed(self, name: str, texts: int) -> None:
        """Count texts in NFD that are being composed or, without --compose, warn of them."""
        if self.options.compose:
            self.composed += texts
        else:
            self.warn(
                "Hangul in NFD",
                f"{name} has Hangul that is stored as separate letters (NFD), which takes most "
                "tokenizers several times as many tokens. Pass --compose to read it as syllables.",
            )

    def reject_record(self, place: str, problem: str, fix: str, kind: str = "bad record") -> None:
        """Stop the run at a bad record or, under --skip-bad, count it as skipped."""
        if not self.options.skip_bad:
            other_fix = "" if self.strict else ", or pass --skip-bad to leave it out"
            raise InputError(f"{place}: {problem}. {fix}{other_fix}.")
        self.skipped[kind] += 1
        if self.first_bad is None:
            self.first_bad = f"{place}: {problem}"

    @contextmanager
    def override(self, **changes: Any) -> Iterator[None]:
        """Read with other options inside the block, as --read-as asks for one file."""
        usual_options = self.options
        self.options = replace(usual_options, **changes)
        try:
            yield
        finally:
            self.options = usual_options

    def to_dict(self) -> dict[str, Any]:
        """Return the report as plain data, which a worker stores beside its result."""
        return {
            "files": self.files,
            "texts": self.texts,
            "characters": self.characters,
            "composed": self.composed,
            "skipped": self.skipped,
            "first_bad": self.first_bad,
            "fields_read": sorted(self.fields_read),
            "fields_left": sorted(self.fields_left),
            "warnings": self.deferred_warnings or [],
        }

    def add(self, report: Mapping[str, Any]) -> None:
        """Add another reading's report, as `to_dict` gives it, and log its warnings."""
        self.files += report["files"]
        self.texts += report["texts"]
        self.characters += report["characters"]
        self.composed += report["composed"]
        self.skipped.update(report["skipped"])
        self.first_bad = self.first_bad or report["first_bad"]
        self.fields_read.update(report["fields_read"])
        self.fields_left.update(report["fields_left"])
        for kind, message in report["warnings"]:
            self.warn(kind, message)

    def format_summary(self) -> str:
        """Say in a few sentences what was read and what was not."""
        amount = f"Read {_format_count(self.texts, 'text')} ({self.characters:,} characters)"
        if self.files:
            amount += f" from {_format_count(self.files, 'file')}"
        sentences = [amount]

        if self.composed:
            sentences.append(
                f"Composed the Hangul of {_format_count(self.composed, 'text')} in NFD"
            )
        if self.fields_read:
            sentences.append(f"Fields read: {', '.join(sorted(self.fields_read))}")
        if unread := sorted(self.fields_left - self.fields_read)[:_MAX_FIELDS_LISTED]:
            sentences.append(f"Not read (add with --field): {', '.join(unread)}")

        skips = [_format_count(number, reason) for reason, number in sorted(self.skipped.items())]
        sentences.append(f"Skipped {', '.join(skips) or 'nothing'}")
        if self.first_bad:
            sentences.append(f"The first bad one was {self.first_bad}")
        return ". ".join(sentences) + "."

    def log_summary(self) -> None:
        """Log the summary, once everything has been read."""
        for kind, files in self.warnings_by_kind.items():
            if files > _MAX_WARNINGS:
                log.warning("In all, %s files have %s.", f"{files:,}", kind)
        if self.options.fields and self.files and not self.fields_read:
            log.warning(
                "--field had no effect, as no file was read as records. If one is a table or "
                "JSON, name its --format."
            )
        if self.first_bad:
            log.warning("%s", self.format_summary())
        else:
            log.info("%s", self.format_summary())
