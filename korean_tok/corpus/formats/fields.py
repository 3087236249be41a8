"""Take the texts out of records.

A file's first records decide its text paths, once. They are the user's --field paths, if there are
any. Otherwise they are where a known shape of record has its text, or else the one field that holds
nearly all of the Korean.

How a record is read depends only on those paths, and never on the records before it. So a reader
that starts in the middle of a file gets the same texts.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from korean_tok.corpus import prose, unread_korean
from korean_tok.corpus.decoding import BAD_BYTES, BAD_BYTES_FIX, is_damaged
from korean_tok.corpus.formats.field_paths import (
    find_values,
    has_text,
    has_value,
    normalize_name,
    normalize_path,
)
from korean_tok.corpus.formats.field_survey import Survey, format_field_flags, make_no_field_error
from korean_tok.corpus.formats.korean_by_field import KoreanByField
from korean_tok.corpus.formats.record_shapes import find_text_paths
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

# Each record comes after its place in the file, as in ("a.jsonl, line 3", {"text": "안녕"}).
Records = Iterator[tuple[str, Any]]
Paths = Sequence[str]

# A file's first records are surveyed before any is read, up to these limits.
SURVEYED_RECORDS = 100
_SURVEYED_CHARACTERS = 1_000_000
_RECORDS_FOR_A_HINT = 20_000  # an error looks so far for fields to suggest
_CHECKED_CHARACTERS = 2000  # of each text, for HTML and escapes


class Outermost(dict[str, Any]):
    """The object that is a whole JSON file, and often only wraps a list of records."""


class Part(dict[str, Any]):
    """A piece of an outermost object: one item of its list, or the fields after the list."""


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


def _to_texts(values: list[Any], place: str, paths: Paths, reading: Reading) -> list[str]:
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


# Choosing a file's paths.


def _survey_first_records(records: Records) -> tuple[Survey, list[tuple[str, Any]]]:
    survey = Survey()
    first_records = []
    for place, record in records:
        survey.add(record)
        first_records.append((place, record))
        if len(first_records) == SURVEYED_RECORDS:
            break
        if survey.characters.total() > _SURVEYED_CHARACTERS:
            break
    return survey, first_records


def _make_unknown_text_error(
    place: str, missing: Paths, survey: Survey, records: Records
) -> InputError:
    """Make the error for a file whose text was not found, after a longer look at its fields."""
    with suppress(InputError):  # a bad record further on only ends the look
        for _, record in islice(records, _RECORDS_FOR_A_HINT):
            survey.add(record)
    return make_no_field_error(place, missing, survey)


def _guess_paths(name: str, survey: Survey, reading: Reading) -> Paths:
    """Choose the field that holds nearly all of the Korean, and warn that this is a guess."""
    path = survey.find_dominant_field()
    if not path or survey.has_single_characters():
        return []
    share = survey.korean[path] / survey.korean.total()
    reading.warn(
        "a text field that was chosen by its Korean",
        f"{name}: no field has a usual name for text, so {path[:80]} is read, which holds "
        f"{share:.0%} of the Korean in the first records. Pass {format_field_flags([path])} to "
        "confirm it, or name another.",
    )
    return [path]


def _sample_texts(records: Iterable[Any], paths: Paths) -> list[str]:
    values = (value for record in records for value in _collect_values(record, paths))
    return [value[:_CHECKED_CHARACTERS] for value in values if isinstance(value, str)]


def _warn_of_disguise(name: str, texts: list[str], reading: Reading) -> None:
    """Warn if the texts have their Korean only in escapes, or garbled."""
    head = "\n".join(texts)
    unread_korean.check(head, hangul.count_korean(head), "records", name, reading)


def _warn_of_html(name: str, texts: list[str], paths: Paths, reading: Reading) -> None:
    if example := prose.find_html_example(texts):
        flags = format_field_flags(path for path in paths if path)
        reading.warn(
            "HTML in their text",
            f"{name}: its texts are mostly HTML, as in {example[:60]!r}, and the tags "
            f"are read as text. Strip them first, or pass {flags} to confirm it.",
        )


def choose_paths(name: str, records: Records, reading: Reading) -> tuple[Paths, Records]:
    """Return a file's text paths, and its records again from the start.

    The paths are empty for an empty file.
    """
    survey, first_records = _survey_first_records(records)
    if not first_records:
        return [], records
    first_place, first_record = first_records[0]
    # Under --skip-bad the first record may be a bad one, and then a later one shows the paths.
    samples = [record for _, record in first_records]
    candidates = samples if reading.options.skip_bad else [first_record]

    if paths := reading.options.fields:
        is_found = any(has_value(record, path) for record in candidates for path in paths)
        if not is_found and not reading.options.skip_bad and not isinstance(first_record, Part):
            raise _make_unknown_text_error(first_place, paths, survey, records)
        _warn_of_disguise(name, _sample_texts(samples, paths), reading)
        return paths, chain(first_records, records)

    detected = (
        find_text_paths(first_record)
        or _guess_paths(name, survey, reading)
        or next(filter(None, map(find_text_paths, candidates)), ())
    )
    if not detected:
        raise _make_unknown_text_error(first_place, (), survey, records)
    texts = _sample_texts(samples, detected)
    _warn_of_disguise(name, texts, reading)
    _warn_of_html(name, texts, detected, reading)
    return detected, chain(first_records, records)


# Reading at those paths.


def _split_outermost(place: str, record: Outermost, paths: Paths) -> Records:
    """Yield the parts that this object would come in, were it large enough to be streamed."""
    for key, value in record.items():
        prefix = f"{normalize_name(key)}."
        is_on_path = any(f"{normalize_path(path)}.".startswith(prefix) for path in paths)
        if is_on_path and isinstance(value, list) and value:
            other_fields: dict[str, Any] = record
            for number, item in enumerate(value, 1):
                yield f"{place} (item {number})", Part({**other_fields, key: [item]})
                other_fields = {}
            return
    yield place, record


def _unwrap(records: Records, paths: Paths) -> Records:
    for place, record in records:
        if isinstance(record, Outermost):
            yield from _split_outermost(place, record, paths)
        else:
            yield place, record


def read_texts(
    records: Records, file_paths: Paths, reading: Reading, korean_by_field: KoreanByField
) -> Iterator[str]:
    """Yield the texts of some records, from anywhere in a file with these text paths.

    A record that lacks the file's first path is read by its own shape, so a file may mix shapes.
    The user's --field allows no other.
    """
    for index, (place, record) in enumerate(_unwrap(records, file_paths)):
        paths = file_paths
        values = _collect_values(record, paths[:1])
        if values or reading.options.fields:
            values += _collect_values(record, paths[1:])
        else:
            paths = find_text_paths(record) or file_paths
            values = _collect_values(record, paths)

        korean_by_field.sample(index, record, paths)
        for path in paths:
            if path and path not in reading.fields_read and has_text(record, path):
                reading.fields_read.add(path)

        if values or not isinstance(record, Part):
            yield from _to_texts(values, place, paths, reading)
        else:
            reading.skipped["JSON item with no text"] += 1


def _require_user_fields(records: Records, user_fields: Paths) -> Records:
    """Pass the records on, and refuse the file at its end if none had one of the user's fields."""
    unseen_paths = list(user_fields)
    survey = Survey()
    first_place = ""
    for index, (place, record) in enumerate(records):
        first_place = first_place or place
        unseen_paths = [path for path in unseen_paths if not has_value(record, path)]
        if unseen_paths and index < SURVEYED_RECORDS:
            survey.add(record)
        yield place, record
    if first_place and unseen_paths:
        raise make_no_field_error(first_place, unseen_paths, survey)


def extract_texts(name: str, records: Records, reading: Reading) -> Iterator[str]:
    """Yield the texts of all of one file's records. `name` is the file's name, for warnings."""
    paths, records = choose_paths(name, records, reading)
    if reading.options.fields:
        records = _require_user_fields(records, paths)
    korean_by_field = KoreanByField()
    yield from read_texts(records, paths, reading, korean_by_field)
    korean_by_field.report(name, reading)
