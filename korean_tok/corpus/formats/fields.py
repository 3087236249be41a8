"""Take the texts out of records.

The text is at the user's --field paths, if there are any. Otherwise it is where a known shape of
record has it, or else in the one field that holds nearly all of the Korean.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from korean_tok.corpus import prose
from korean_tok.corpus.decoding import BAD_BYTES, BAD_BYTES_FIX, is_damaged
from korean_tok.corpus.formats.field_paths import (
    find_values,
    has_text,
    has_value,
    normalize_path,
    sample_strings,
)
from korean_tok.corpus.formats.field_survey import Survey, format_field_flags, make_no_field_error
from korean_tok.corpus.formats.record_shapes import find_text_paths
from korean_tok.corpus.reading import Reading

# Each record comes after its place in the file, as in ("a.jsonl, line 3", {"text": "안녕"}).
Records = Iterator[tuple[str, Any]]

# A file's first records are surveyed before any is read, up to these limits.
_SURVEYED_RECORDS = 100
_SURVEYED_CHARACTERS = 1_000_000
_SURVEY_INTERVAL = 200  # after those, one record in so many is surveyed
# The first texts of a file are checked for HTML, up to these limits.
_HTML_CHECK_TEXTS = 100
_HTML_CHECK_CHARACTERS = 2000  # of each


class Trailer(dict[str, Any]):
    """The fields that follow the long list of a streamed JSON object. They need not hold text."""


def _collect_values(record: Any, paths: Iterable[str]) -> list[Any]:
    """Return the values at the paths. A chat's `{"type": ..., "text": ...}` gives its text."""
    values = []
    for path in paths:
        for value in find_values(record, path):
            if isinstance(value, dict) and "type" in value:
                values.append(value.get("text"))
            else:
                values.append(value)
    return values


def _to_texts(values: list[Any], place: str, paths: Sequence[str], reading: Reading) -> list[str]:
    """Return a record's values as texts. If it is a bad record, report it and return none."""
    if not values:
        reading.reject_record(place, f"it has no {', '.join(paths) or 'text'}", "Repair the record")
    elif not all(value is None or isinstance(value, str) for value in values):
        reading.reject_record(
            place, f"{', '.join(paths)} is not text", "Name a text field with --field"
        )
    elif any(is_damaged(value) for value in values if value):
        reading.reject_record(place, f"{BAD_BYTES}, or half a surrogate pair", BAD_BYTES_FIX)
    else:
        return [value or "" for value in values]
    return []


def _survey_first_records(records: Records) -> tuple[Survey, Records]:
    """Return a survey of the first records, and all of the records again from the start."""
    survey = Survey()
    first_records = []
    for place, record in records:
        survey.add(record)
        first_records.append((place, record))
        if len(first_records) == _SURVEYED_RECORDS:
            break
        if survey.characters.total() > _SURVEYED_CHARACTERS:
            break
    return survey, chain(first_records, records)


def _read_user_fields(records: Records, survey: Survey, reading: Reading) -> Iterator[str]:
    """Yield the texts at the --field paths. Each path must occur somewhere in the file."""
    paths = reading.options.fields
    unseen_paths = set(paths)
    first_place = ""
    for place, record in records:
        first_place = first_place or place
        values = _collect_values(record, paths)
        if not values and isinstance(record, Trailer):
            continue
        if unseen_paths:
            unseen_paths = {path for path in unseen_paths if not has_value(record, path)}
        # If no record has had any of the fields yet, the flag is at fault, and not this record.
        if not values and unseen_paths == set(paths) and not reading.options.skip_bad:
            raise make_no_field_error(place, paths, survey)
        yield from _to_texts(values, place, paths, reading)
    if first_place and unseen_paths:
        raise make_no_field_error(first_place, sorted(unseen_paths), survey)
    reading.fields_read.update(path for path in paths if path)


class _FieldDetector:
    """Reads one file's records when the user has named no field.

    A record is read at the same paths as the one before it. If it has nothing there, the paths are
    detected again, so a file may mix shapes.
    """

    def __init__(self, name: str, survey: Survey, reading: Reading) -> None:
        self._name = name
        self._survey = survey
        self._reading = reading
        self._paths: Sequence[str] = ()
        self._paths_read: set[str] = set()

    def read_texts(self, records: Records) -> Iterator[str]:
        first_place = ""
        first_texts: list[str] = []
        for index, (place, record) in enumerate(records):
            first_place = first_place or place
            if index >= _SURVEYED_RECORDS and index % _SURVEY_INTERVAL == 0:
                self._survey.add(record)
            values = _collect_values(record, self._paths)
            if not values:
                if isinstance(record, Trailer):
                    continue
                self._detect_paths(place, record)
                values = _collect_values(record, self._paths)
            texts = _to_texts(values, place, self._paths, self._reading)
            if room := _HTML_CHECK_TEXTS - len(first_texts):
                first_texts += [text[:_HTML_CHECK_CHARACTERS] for text in texts[:room]]
            yield from texts

        if first_place and not self._paths:
            raise make_no_field_error(first_place, (), self._survey)
        self._reading.fields_read.update(path for path in self._paths_read if path)
        self._warn_of_overlooked_field()
        self._warn_of_html(first_texts)

    def _detect_paths(self, place: str, record: Any) -> None:
        """Move to the paths of this record's text. If there is no telling, the old paths stay."""
        paths = find_text_paths(record)
        if not paths and not self._paths:
            paths = self._choose_by_korean(place)
        if not paths:
            return
        self._paths = paths
        self._paths_read.update(path for path in paths if has_text(record, path))
        keys = {normalize_path(path) for path in paths}
        for path, _ in sample_strings(record):
            if normalize_path(path) not in keys:
                self._reading.fields_left.add(path)

    def _choose_by_korean(self, place: str) -> list[str]:
        """Choose the field that holds nearly all of the Korean, and warn that this is a guess."""
        path = self._survey.find_dominant_field()
        if not path:
            if self._reading.options.skip_bad:
                return []  # a later record may have a shape that we know
            raise make_no_field_error(place, (), self._survey)
        share = self._survey.korean[path] / self._survey.korean.total()
        self._reading.warn(
            "a text field that was chosen by its Korean",
            f"{self._name}: no field has a usual name for text, so {path[:80]} is read, which "
            f"holds {share:.0%} of the Korean. Pass {format_field_flags([path])} to confirm it, "
            "or name another.",
        )
        self._paths_read.add(path)
        return [path]

    def _warn_of_overlooked_field(self) -> None:
        if "" in self._paths_read:  # the records are bare strings
            return
        if path := self._survey.find_overlooked_field(self._paths_read):
            listing = ", ".join(sorted(self._paths_read))
            self._reading.warn(
                "more Korean in a field that is not read",
                f"{self._name}: {path[:80]} holds far more Korean than {listing}, but is not "
                f"read. To read it, pass {format_field_flags([path])}.",
            )

    def _warn_of_html(self, texts: Sequence[str]) -> None:
        if example := prose.find_html_example(texts):
            flags = format_field_flags(sorted(self._paths_read - {""}))
            self._reading.warn(
                "HTML in their text",
                f"{self._name}: its texts are mostly HTML, as in {example[:60]!r}, and the tags "
                f"are read as text. Strip them first, or pass {flags} to confirm it.",
            )


def extract_texts(name: str, records: Records, reading: Reading) -> Iterator[str]:
    """Yield the texts of all of one file's records. `name` is the file's name, for warnings."""
    survey, records = _survey_first_records(records)
    if reading.options.fields:
        yield from _read_user_fields(records, survey, reading)
    else:
        yield from _FieldDetector(name, survey, reading).read_texts(records)


def extract_later_texts(records: Records, usual_path: str, reading: Reading) -> Iterator[str]:
    """Yield the texts of some records from the middle of a file.

    The file's first records had their text at `usual_path`. A record with nothing there is read by
    its own shape, unless the user named the field.
    """
    for place, record in records:
        paths: Sequence[str] = [usual_path]
        values = _collect_values(record, paths)
        if not values and not reading.options.fields:
            paths = find_text_paths(record) or paths
            values = _collect_values(record, paths)
            reading.fields_read.update(path for path in paths if path and has_text(record, path))
        yield from _to_texts(values, place, paths, reading)
