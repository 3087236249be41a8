"""Measure which fields hold the Korean, in order to choose a text field or to suggest one."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from korean_tok.corpus.formats.field_paths import normalize_path, sample_strings
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_MEASURED_CHARACTERS = 1_000_000  # of one string
_DOMINANT_SHARE = 0.9  # of the Korean; a field with so much is read, whatever its name
_SUGGESTED_SHARE = 0.1  # of the Korean; a field with so much is suggested in an error
_OVERLOOKED_RATIO = 2  # times the Korean that is read; an unread field with more gets a warning
_LISTED_FIELDS = 30  # in an error


class Survey:
    """How many characters, and how many Korean ones, some records have at each path."""

    def __init__(self, records: Iterable[Any] = ()) -> None:
        self.korean: Counter[str] = Counter()
        self.characters: Counter[str] = Counter()
        for record in records:
            self.add(record)

    def add(self, record: Any) -> None:
        for path, text in sample_strings(record):
            self.korean[path] += hangul.count_korean(text[:_MEASURED_CHARACTERS])
            self.characters[path] += len(text)

    def suggest_fields(self) -> list[str]:
        """Return the fields with a fair share of the Korean, or failing that the largest one."""
        total = self.korean.total()
        if not total:
            return [path for path, _ in self.characters.most_common(1)]
        paths = [path for path, count in self.korean.items() if count / total >= _SUGGESTED_SHARE]
        return paths or [path for path, _ in self.korean.most_common(1)]

    def find_dominant_field(self) -> str | None:
        """Return the field that holds nearly all of the Korean, if one does."""
        total = self.korean.total()
        for path, count in self.korean.items():
            if total and count >= _DOMINANT_SHARE * total:
                return path
        return None

    def find_overlooked_field(self, paths_read: Iterable[str]) -> str | None:
        """Return a field that is not read, but has far more Korean than all those that are."""
        # With a dot at the end, `body` covers `body.text` but not `body2`.
        prefixes = tuple(f"{normalize_path(path)}." for path in paths_read)
        unread: Counter[str] = Counter()
        for path, count in self.korean.items():
            if not f"{normalize_path(path)}.".startswith(prefixes):
                unread[path] = count
        if not unread:
            return None
        korean_read = self.korean.total() - unread.total()
        path, count = unread.most_common(1)[0]
        return path if count > _OVERLOOKED_RATIO * korean_read else None


def format_field_flags(paths: Iterable[str]) -> str:
    """Return the --field flags for some paths, quoted for a shell."""
    return " ".join(f"--field {shlex.quote(path[:80])}" for path in paths)


def make_no_field_error(place: str, missing: Sequence[str], survey: Survey) -> InputError:
    """Return the error for a file whose text was not found. It lists the fields that there are.

    `missing` are the --field paths that the file lacks, and is empty if the user named none.
    """
    problem = "no field is plainly the text"
    if missing:
        problem = f"there is no field {', '.join(missing)}"
    paths = list(survey.characters)
    if not paths:
        return InputError(f"{place}: {problem}, and none holds a string. Check the file.")
    listing = ", ".join(path[:40] for path in paths[:_LISTED_FIELDS])
    flags = format_field_flags(survey.suggest_fields())
    return InputError(
        f"{place}: {problem}. Its fields are: {listing}. Name those to read, as in {flags}."
    )
