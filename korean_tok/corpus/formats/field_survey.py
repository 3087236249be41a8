"""Measure which fields hold the Korean, in order to choose a text field or to suggest some."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from korean_tok.corpus.formats.field_paths import holds_korean, sample_strings
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_MEASURED_CHARACTERS = 100_000  # of one string
_DOMINANT_SHARE = 0.9  # of the Korean; a field with so much is read, whatever its name
_SINGLE_CHARACTER_SHARE = 0.4  # such a corpus may also have each sentence once, as a comment
_MIN_SINGLE_CHARACTERS = 4  # fewer may be short texts, such as 네
_LISTED_FIELDS = 30  # in an error
_MAX_SUGGESTED_FIELDS = 100  # with more, each is likely to be one row of a table
_SAVE_AS_RECORDS = 'Save it with a string in a named field for each text, as in {"text": "안녕"}'

SINGLE_CHARACTERS = "one character in each row, as in a corpus that is tagged by character"
JOIN_CHARACTERS = "Join them into sentences first"


def count_korean_at_start(text: str) -> int:
    """Count the Korean characters at the start of a string, which is enough to compare fields."""
    return hangul.count_korean(text[:_MEASURED_CHARACTERS])


class Survey:
    """What some records have at each path."""

    def __init__(self, records: Iterable[Any] = ()) -> None:
        self.characters: Counter[str] = Counter()
        self.korean: Counter[str] = Counter()  # characters
        self.has_korean = False  # in a field, or where --field cannot read it
        self._single_characters = 0  # the Korean in strings of one syllable
        for record in records:
            self.add(record)

    def add(self, record: Any) -> None:
        self.has_korean = self.has_korean or holds_korean(record)
        for path, text, weight in sample_strings(record):
            korean = count_korean_at_start(text)
            self.characters[path] += weight * len(text)
            self.korean[path] += weight * korean
            if korean and len(hangul.compose(text[:4])) == 1:  # a syllable is up to three jamo
                self._single_characters += weight * korean

    def has_single_characters(self) -> bool:
        """Whether the Korean comes a character at a time, so that no field holds texts."""
        if self._single_characters < _MIN_SINGLE_CHARACTERS:
            return False
        return self._single_characters >= _SINGLE_CHARACTER_SHARE * self.korean.total()

    def suggest_fields(self) -> list[str]:
        """Return every field that holds Korean, or failing that the largest one."""
        paths = [path for path, count in self.korean.items() if count]
        return paths or [path for path, _ in self.characters.most_common(1)]

    def describe_field(self, path: str) -> str:
        """Return a field's name, with its share of the Korean if it has any."""
        if not self.korean[path]:
            return path[:40]
        return f"{path[:40]} ({self.korean[path] / self.korean.total():.0%} of the Korean)"

    def find_dominant_field(self) -> str | None:
        """Return the field that holds nearly all of the Korean, if one does."""
        total = self.korean.total()
        for path, count in self.korean.items():
            if total and count >= _DOMINANT_SHARE * total:
                return path
        return None


def format_field_flags(paths: Iterable[str]) -> str:
    """Return the --field flags for some paths, quoted for a shell."""
    return " ".join(f"--field {shlex.quote(path)}" for path in paths)


def make_no_field_error(place: str, missing: Sequence[str], survey: Survey) -> InputError:
    """Return the error for a file whose text was not found. It lists the fields that there are.

    `missing` are the --field paths that the file lacks, and is empty if the user named none.
    """
    problem = "no field is plainly the text"
    if missing:
        problem = f"there is no field {', '.join(missing)}"
    suggested_paths = survey.suggest_fields()
    if not suggested_paths:
        return InputError(f"{place}: {problem}, and none holds only text. {_SAVE_AS_RECORDS}.")
    if survey.has_korean and not survey.korean.total():
        seen = "Its Korean is in lists that mix text with numbers"
        return InputError(f"{place}: {problem}. {seen}. {_SAVE_AS_RECORDS}.")
    if len(suggested_paths) > _MAX_SUGGESTED_FIELDS:
        seen = (
            f"Its Korean is in {len(suggested_paths):,} fields, such as {suggested_paths[0][:40]}"
        )
        return InputError(f"{place}: {problem}. {seen}. {_SAVE_AS_RECORDS}.")
    if survey.has_single_characters():
        return InputError(f"{place}: {problem}. It has {SINGLE_CHARACTERS}. {JOIN_CHARACTERS}.")

    listing = ", ".join(map(survey.describe_field, list(survey.characters)[:_LISTED_FIELDS]))
    flags = format_field_flags(suggested_paths)
    if not survey.korean.total():
        problem += ", and none holds Korean"
    return InputError(
        f"{place}: {problem}. Its fields are: {listing}. Name those to read, as in {flags}."
    )
