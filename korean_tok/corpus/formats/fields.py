"""Where the text is in a record: at --field paths, in a known shape, or where the Korean is."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from korean_tok.corpus import prose
from korean_tok.corpus.decoding import BAD_BYTES, BAD_BYTES_FIX, is_damaged
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

Records = Iterator[tuple[str, Any]]  # each with its place in the file
# Tried in order. A shape is recognised by its first path; the others are read where present.
_SHAPES = (
    ("document[].paragraph[].form",),
    ("document[].utterance[].form",),
    ("document[].sentence[].form",),
    ("conversations[].value",),
    ("conversations[].content",),
    ("messages[].content",),
    ("instruction", "input", "output"),
    ("data[].paragraphs[].context",),  # KorQuAD, and AI Hub's reading comprehension
)
# Tried after the obvious names. Each is the path of the text, and one that must be beside it.
_LATER_SHAPES = (
    ("context", "question"),  # KorQuAD, a row for each question
    ("message", "user"),  # KakaoTalk for Mac
    ("documents[].text[].sentence", ""),  # AI Hub: summaries
    ("sessionInfo[].dialog[].utterance", ""),  # AI Hub: conversations
    ("data[].body[].utterance", ""),
    ("data[].body.dialogue[].utterance", ""),
    ("SJML.text[].content", ""),  # AI Hub: web text
    ("named_entity[].content[].sentence", ""),
)
_NEARLY_ALL = 0.9  # of the Korean; a field with so much is read, though its name says nothing
_FAR_MORE = 2  # times the Korean that is read; a field with so much is not left without a word
_SAMPLE_RECORDS, _SAMPLE_CHARACTERS, _THEN_EVERY = 100, 1_000_000, 200
_OBVIOUS = ("text", "content", "document", "body", "sentence", "본문", "내용", "문장", "텍스트")


class Trailer(dict[str, Any]):
    """The fields after the last item of a streamed record. They need not hold text."""


def key_of(name: str) -> str:
    """Field names match whatever their case and padding, and in NFD."""
    name = name.strip().lower()
    return name if name.isascii() else hangul.compose(name)


def _at(value: Any, path: str) -> Iterator[Any]:
    """The values at a path. Lists are entered wherever they occur, so `[]` is optional."""
    if isinstance(value, list):
        for item in value or ([] if path else [None]):
            yield from _at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        if path in value:
            yield from _at(value[path], "")
            return
        path = key_of(path.replace("[]", "")).lstrip(".")
        for name, child in value.items():
            key = key_of(name)
            if path == key or path.startswith(f"{key}."):
                yield from _at(child, path[len(key) + 1 :])


def _strings(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each string in a record with its path, from the start of each list."""
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _strings(child, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for item in value[:20]:
            yield from _strings(item, f"{path}[]" if path else "")
    elif path and (value is None or isinstance(value, str)):
        yield path, value or ""


def _plain(path: str) -> str:
    return key_of(path.replace("[]", ""))


class Survey:
    """How much text, and how much Korean, each field of some records holds."""

    def __init__(self, records: Iterable[Any] = ()) -> None:
        self.korean: Counter[str] = Counter()
        self.characters: Counter[str] = Counter()
        for record in records:
            self.add(record)

    def add(self, record: Any) -> None:
        for path, text in _strings(record):
            self.korean[path] += hangul.count_korean(text[:_SAMPLE_CHARACTERS])
            self.characters[path] += len(text)

    def likeliest(self) -> list[str]:
        """The fields with a fair share of the Korean or, where there is none, the longest."""
        total = self.korean.total()
        fair = [path for path, amount in self.korean.items() if amount and 10 * amount >= total]
        longest = (self.korean if total else self.characters).most_common(1)
        return fair or [path for path, _ in longest]

    def dominant(self) -> str | None:
        total = self.korean.total()
        return next((p for p, n in self.korean.items() if n >= _NEARLY_ALL * total > 0), None)

    def overlooked(self, read: Iterable[str]) -> str | None:
        """A field that has far more Korean than those that are read."""
        starts = tuple(f"{_plain(path)}." for path in read)
        left = Counter(
            {p: n for p, n in self.korean.items() if not f"{_plain(p)}.".startswith(starts)}
        )
        taken = self.korean.total() - left.total()
        return next((path for path, n in left.most_common(1) if n > _FAR_MORE * taken), None)


def _flags(paths: Iterable[str]) -> str:
    return " ".join(f"--field {shlex.quote(path[:80])}" for path in paths)


def _has_text(record: Any, path: str) -> bool:
    return any(value is None or isinstance(value, str) for value in _at(record, path))


_KNOWN_PATHS = {_plain(shape[0]) for shape in (*_SHAPES, *_LATER_SHAPES)} | set(_OBVIOUS)


def recognise_columns(names: Sequence[str]) -> Sequence[str]:
    """The text's columns, if these are a table's. Most rows are ruled out at a glance."""
    if _KNOWN_PATHS.isdisjoint(_plain(name) for name in names if len(name) < 50):
        return ()
    return recognise(dict.fromkeys(names, "")) or ()


def recognise(record: Any) -> Sequence[str] | None:
    """The paths of a record's text, if its shape leaves no doubt."""
    if isinstance(record, str) or (isinstance(record, list) and _has_text(record[:1], "")):
        return [""]
    if _has_text(record, "messages[].content[].text"):  # a message is a string or a list of parts
        return ["messages[].content"]
    for shape in _SHAPES:
        if _has_text(record, shape[0]):
            return shape
    if obvious := [name for name in _OBVIOUS if _has_text(record, name)]:
        return obvious[:1] if len(obvious) == 1 or obvious[0] == "text" else None
    for path, beside in _LATER_SHAPES:
        if _has_text(record, path) and (not beside or _has_text(record, beside)):
            return [path]
    if isinstance(record, dict):  # a wrapper, such as {"version": 1, "data": [...]}
        lists = [name for name, value in record.items() if isinstance(value, list) and value]
        if len(lists) == 1 and isinstance(record[lists[0]][0], dict):
            return [f"{lists[0]}[].{path}" for path in recognise(record[lists[0]][0]) or ()] or None
    return None


def no_field(place: str, wanted: Sequence[str], survey: Survey) -> InputError:
    problem = f"there is no field {', '.join(wanted)}" if wanted else "no field is plainly the text"
    if not (present := list(survey.characters)):
        return InputError(f"{place}: {problem}, and none holds a string. Check the file.")
    return InputError(
        f"{place}: {problem}. Its fields are: {', '.join(name[:40] for name in present[:30])}. "
        f"Name those to read, as in {_flags(survey.likeliest())}."
    )


def _values(record: Any, paths: Iterable[str]) -> list[Any]:
    """The values at the paths; a chat message's `{"type": ..., "text": ...}` gives its text."""
    return [
        value.get("text") if isinstance(value, dict) and "type" in value else value
        for path in paths
        for value in _at(record, path)
    ]


def _looked_ahead(records: Records) -> tuple[Survey, Records]:
    """A survey of the first records, and all the records."""
    survey, held = Survey(), []
    for place, record in records:
        survey.add(record)
        held.append((place, record))
        if len(held) == _SAMPLE_RECORDS or survey.characters.total() > _SAMPLE_CHARACTERS:
            break
    return survey, chain(held, records)


def _by_its_korean(name: str, place: str, survey: Survey, reading: Reading) -> list[str]:
    if not (path := survey.dominant()):
        raise no_field(place, (), survey)
    reading.doubt(
        "a text field that was chosen by its Korean",
        f"{name}: no field has a usual name for text, so {path[:80]} is read, which holds "
        f"{survey.korean[path] / survey.korean.total():.0%} of the Korean. Pass {_flags([path])} "
        "to confirm it, or name another.",
    )
    return [path]


def _checked(place: str, paths: Sequence[str], values: list[Any], reading: Reading) -> list[str]:
    if not values:
        reading.bad(place, f"it has no {', '.join(paths) or 'text'}", "Repair the record")
    elif not all(value is None or isinstance(value, str) for value in values):
        reading.bad(place, f"{', '.join(paths)} is not text", "Name a text field with --field")
    elif any(is_damaged(value) for value in values if value):
        reading.bad(place, f"{BAD_BYTES}, or half a surrogate pair", BAD_BYTES_FIX)
    else:
        return [value or "" for value in values]
    return []


def later_texts(records: Records, path: str, reading: Reading) -> Iterator[str]:
    """The texts of some records of a file whose first records had theirs at `path`."""
    for place, record in records:
        paths: Sequence[str] = [path]
        if not _values(record, paths) and not reading.options.fields:
            paths = recognise(record) or paths
            reading.fields_read.update(path for path in paths if path and _has_text(record, path))
        yield from _checked(place, paths, _values(record, paths), reading)


def texts_of(name: str, records: Records, reading: Reading) -> Iterator[str]:
    """The texts of one file's records, each of which comes with its place in the file."""
    named = reading.options.fields
    survey, records = _looked_ahead(records)
    paths: Sequence[str] = named
    unseen, read, first = set(named), set(named), ""
    sample: list[str] = []
    for number, (place, record) in enumerate(records):
        first = first or place
        if not named and number >= _SAMPLE_RECORDS and number % _THEN_EVERY == 0:
            survey.add(record)
        values = _values(record, paths)
        if not values and isinstance(record, Trailer):
            continue
        if not values and not named:
            shape = recognise(record)
            if not shape and not paths and (survey.dominant() or not reading.options.skip_bad):
                shape = _by_its_korean(name, place, survey, reading)
                read.update(shape)
            if shape:
                paths, values = shape, _values(record, shape)
                read.update(path for path in paths if _has_text(record, path))
                left = (path for path, _ in _strings(record))
                reading.fields_left.update(p for p in left if _plain(p) not in map(_plain, paths))
        unseen -= {path for path in unseen if any(True for _ in _at(record, path))}
        if not values and named and unseen == set(named) and not reading.options.skip_bad:
            raise no_field(place, named, survey)
        texts = _checked(place, paths, values, reading)
        sample += (text[:2000] for text in texts[: max(0, _SAMPLE_RECORDS - len(sample))])
        yield from texts
    if first and (not paths or unseen):
        raise no_field(first, sorted(unseen), survey)
    reading.fields_read.update(filter(None, read))
    if not named and "" not in read and (path := survey.overlooked(read)):
        reading.doubt(
            "more Korean in a field that is not read",
            f"{name}: {path[:80]} holds far more Korean than {', '.join(sorted(read))}, but is "
            f"not read. To read it, pass {_flags([path])}.",
        )
    if not named and (example := prose.html_among(sample)):
        reading.doubt(
            "HTML in their text",
            f"{name}: its texts are mostly HTML, as in {example[:60]!r}, and the tags are read "
            f"as text. Strip them first, or pass {_flags(sorted(read - {''}))} to confirm it.",
        )
