"""Finding the fields that a task needs in a file of records, and reading them together.

A field is known by the user's flag, or else by its usual name. The fields may lie deep inside a
record. In KorQuAD, the paths are `data[].paragraphs[].qas[].question` and
`data[].paragraphs[].context`. So what belongs together is found in each item of the innermost list
that holds all the fields, which there is a paragraph.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from korean_tok.corpus import texts
from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.decoding import BAD_BYTES, BAD_BYTES_FIX, is_damaged
from korean_tok.corpus.formats.field_paths import find_values, list_paths, normalize_path
from korean_tok.corpus.formats.field_survey import Survey
from korean_tok.corpus.formats.fields import SURVEYED_RECORDS, Part
from korean_tok.corpus.formats.headers import LoneRowError, NoHeaderError
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.records import read_records
from korean_tok.corpus.source import Source
from korean_tok.support.errors import InputError

_LISTED_FIELDS = 30  # in an error
_LIST_ITEM = "[]."  # in a path
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")  # as in 1.0


class Field(NamedTuple):
    """A field to look for."""

    role: str  # what it holds, such as "query"
    usual_names: Sequence[str]  # the likeliest first
    flag: str | None = None  # the flag that names it, if there is one
    given: str | None = None  # that flag's value
    is_text: bool = True  # if not, it is a label or an id, and may be a number
    is_optional: bool = False
    may_guess: bool = False  # whether the field with nearly all the Korean will do
    # If this is set, the field is read only when its flag names it. A usual name then only brings a
    # warning, which says in these words what follows from leaving it unread.
    if_unread: str | None = None


class Item(NamedTuple):
    place: str
    values: list[list[str]]  # for each field, its values that are not empty


def _match_paths(name: str, paths: Sequence[str], *, may_be_nested: bool) -> list[str]:
    """Return the path of this name or, if there is none, those that end with it."""
    key = normalize_path(name)
    exact = [path for path in paths if normalize_path(path) == key]
    if exact or not may_be_nested:
        return exact[:1]
    return [path for path in paths if normalize_path(path).endswith(f".{key}")]


def _choose_path(
    field: Field, first_records: Sequence[Any], name: str, reading: Reading
) -> str | None:
    """Return a field's path in a file. It is None for a field that need not be read."""
    paths = list(dict.fromkeys(path for record in first_records for path in list_paths(record)))
    matches: list[str] = []
    for candidate in [field.given] if field.given else field.usual_names:
        # Inside a record, any small thing may be called `text`, such as KorQuAD's answers.
        may_be_nested = bool(field.given) or candidate != "text"
        if matches := _match_paths(candidate, paths, may_be_nested=may_be_nested):
            break
    if field.if_unread and not field.given:
        if matches:
            reading.warn(
                f"an unread {field.role}",
                f"{name}: {matches[0][:80]} is not read, so {field.if_unread}. If it is the "
                f"{field.role}, name it with {field.flag}.",
            )
        return None
    if len(matches) == 1:
        return matches[0]
    if field.is_optional:
        return None

    may_guess = field.may_guess and not field.given
    if may_guess and (path := Survey(first_records).find_dominant_field()):
        reading.warn(
            "a text field that was chosen by its Korean",
            f"{name}: {path[:80]} is taken for the {field.role}, since it holds nearly all of the "
            f"Korean. Pass {field.flag} to confirm it, or to name another.",
        )
        return path

    problem = f"no field is plainly the {field.role}"
    if field.given and not matches:
        problem = f"there is no field {field.given}"
    listing = ", ".join(path[:60] for path in paths[:_LISTED_FIELDS]) or "none"
    fix = f"Name the {field.role} with {field.flag}"
    if field.flag is None:
        fix = f"Call it {field.usual_names[0]}"
    raise InputError(f"{name}: {problem}. Its fields are: {listing}. {fix}.")


def _find_shared_list(paths: Sequence[str]) -> str:
    """Return the start of the paths, up to the innermost list that they all lead into."""
    shared = ""
    for list_name in paths[0].split(_LIST_ITEM)[:-1]:
        longer = shared + list_name + _LIST_ITEM
        if not all(path.startswith(longer) for path in paths):
            break
        shared = longer
    return shared


def _format_label(value: Any) -> str:
    """Spell a label or an id alike in every format: 1, 1.0 and "1" all give `1`."""
    text = str(value).strip()
    whole_number = _WHOLE_NUMBER.fullmatch(text)
    return whole_number[1] if whole_number else text


def _read_values(
    item: Any, path: str, field: Field, place: str, reading: Reading
) -> list[str] | None:
    """Return the values of one field, or None if they make this a bad record."""
    # A missing value is null in JSON, and often NaN in Parquet. Only NaN differs from itself.
    values = [value for value in find_values(item, path) if value is not None and value == value]
    allowed_types = (str,) if field.is_text else (str, int, float)
    if not all(isinstance(value, allowed_types) for value in values):
        kind = "text" if field.is_text else "a word or a number"
        reading.reject_record(place, f"its {field.role}, {path}, is not {kind}", "Repair it")
        return None
    strings = values if field.is_text else list(map(_format_label, values))
    if any(map(is_damaged, strings)):
        reading.reject_record(place, f"{BAD_BYTES}, or half a surrogate pair", BAD_BYTES_FIX)
        return None
    return [string.strip() for string in strings if string.strip()]


def _make_no_header_error(name: str, fields: Sequence[Field]) -> InputError:
    needed = [field for field in fields if not field.is_optional and not field.if_unread]
    fix = f"Add one, with the columns {', '.join(field.usual_names[0] for field in needed)}"
    if needed[0].flag:
        flags = [f"{field.flag} column{number}" for number, field in enumerate(needed, 1)]
        fix += f", or give the columns' numbers, as in {' '.join(flags)}"
    return InputError(f"{name}: its first row does not look like a header. {fix}.")


def read_items(source: Source, fields: Sequence[Field], reading: Reading) -> Iterator[Item]:
    """Yield the values of these fields, for each record of a file or each item inside one."""
    records = read_records(source, reading, [field.given for field in fields if field.given])
    return _find_items(records, source.display_name, fields, reading)


def read_corpus_items(corpus: Corpus, fields: Sequence[Field]) -> Iterator[Item]:
    """Do what `read_items` does for each file, and then for the records passed from Python."""
    for file in corpus.files:
        yield from read_items(file, fields, corpus.reading)
    for number, record in enumerate(corpus.records or (), 1):
        if not isinstance(record, Mapping):
            raise InputError(
                f"record {number} is a {type(record).__name__}. Give dictionaries, or a DataFrame."
            )
    records = ((f"record {n}", dict(record)) for n, record in enumerate(corpus.records or (), 1))
    yield from _find_items(records, "the records", fields, corpus.reading)


def _find_items(
    records: Iterator[tuple[str, Any]], name: str, fields: Sequence[Field], reading: Reading
) -> Iterator[Item]:
    try:
        first = list(islice(records, SURVEYED_RECORDS))
    except NoHeaderError as error:
        raise _make_no_header_error(name, fields) from error
    except LoneRowError as error:
        raise InputError(f"{name} has only one row. Give a header, and rows below it.") from error
    if not first:
        return
    first_records = [record for _, record in first]
    paths = [_choose_path(field, first_records, name, reading) for field in fields]
    found_paths = [path for path in paths if path is not None]
    if len(set(found_paths)) < len(found_paths):
        repeated = max(found_paths, key=found_paths.count)
        flags = " and ".join(
            str(f.flag) for f, path in zip(fields, paths, strict=True) if path == repeated
        )
        raise InputError(f"{name}: {repeated} cannot serve twice. Give {flags} different fields.")
    reading.fields_read.update(found_paths)
    shared_list = _find_shared_list(found_paths)

    def read_item(item: Any, place: str) -> Item | None:
        all_values = []
        for field, path in zip(fields, paths, strict=True):
            values: list[str] | None = []
            if path is not None:
                values = _read_values(item, path.removeprefix(shared_list), field, place, reading)
            if values is None:
                return None
            if field.is_text:
                values = list(texts.tally_texts(values, reading))
            all_values.append(list(texts.check_nfd(values, name, reading)))
        return Item(place, all_values)

    for place, record in chain(first, records):
        items = [record]
        if shared_list:
            items = list(find_values(record, shared_list.removesuffix(_LIST_ITEM)))
        if not items and not isinstance(record, Part):  # a part may be a file's closing fields
            reading.reject_record(place, f"it has no {found_paths[0]}", "Repair the record")
        for number, item in enumerate(items, 1):
            item_place = f"{place} (item {number})" if shared_list else place
            if result := read_item(item, item_place):
                yield result
