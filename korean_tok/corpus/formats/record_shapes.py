"""The shapes of record that we know, and where the text is in each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from korean_tok.corpus.formats.field_paths import has_text, normalize_path

# These are tried first, in order. A shape is recognised by its first path, and its other paths
# are read where they are present.
_SHAPES = (
    ("document[].paragraph[].form",),  # Modu: written text and news
    ("document[].utterance[].form",),  # Modu: speech and messengers
    ("document[].sentence[].form",),  # Modu: labelled sentences
    ("conversations[].value",),  # ShareGPT
    ("conversations[].content",),
    ("messages[].content",),  # chat
    ("instruction", "input", "output"),  # KoAlpaca
    ("data[].paragraphs[].context",),  # KorQuAD, and AI Hub's reading comprehension
)
# These are tried next. `text` wins over the others, but any two of the others leave a doubt.
USUAL_NAMES = ("text", "content", "document", "body", "sentence", "본문", "내용", "문장", "텍스트")


class _LaterShape(NamedTuple):
    path: str  # of the text
    companion: str | None = None  # a field that must be there too, and is not read


# These are tried last, in order.
_LATER_SHAPES = (
    _LaterShape("context", companion="question"),  # KorQuAD, a row for each question
    _LaterShape("message", companion="user"),  # KakaoTalk for Mac
    _LaterShape("documents[].text[].sentence"),  # AI Hub: summaries
    _LaterShape("sessionInfo[].dialog[].utterance"),  # AI Hub: conversations
    _LaterShape("data[].body[].utterance"),
    _LaterShape("data[].body.dialogue[].utterance"),
    _LaterShape("SJML.text[].content"),  # AI Hub: web text
    _LaterShape("named_entity[].content[].sentence"),
)

_KNOWN_PATHS = {
    *(normalize_path(paths[0]) for paths in _SHAPES),
    *USUAL_NAMES,
    *(normalize_path(shape.path) for shape in _LATER_SHAPES),
}
_MAX_KNOWN_PATH_CHARACTERS = 49  # a longer cell is none of the known paths


def _find_wrapped_paths(record: dict[str, Any]) -> list[str]:
    """Look inside a wrapper around one list of records: `{"version": 1, "data": [...]}`."""
    list_names = [name for name, value in record.items() if isinstance(value, list) and value]
    if len(list_names) != 1:
        return []
    name = list_names[0]
    first_item = record[name][0]
    if not isinstance(first_item, dict):
        return []
    return [f"{name}[].{path}" for path in find_text_paths(first_item)]


def find_text_paths(record: Any) -> Sequence[str]:
    """Return the paths of a record's text if its shape leaves no doubt, or else no paths."""
    is_list_of_strings = isinstance(record, list) and has_text(record[:1], "")
    if isinstance(record, str) or is_list_of_strings:
        return [""]
    # A chat message may be a list of parts: {"content": [{"type": "text", "text": "안녕"}]}.
    if has_text(record, "messages[].content[].text"):
        return ["messages[].content"]
    for paths in _SHAPES:
        if has_text(record, paths[0]):
            return paths

    usual_names = [name for name in USUAL_NAMES if has_text(record, name)]
    if "text" in usual_names:
        return ["text"]
    if usual_names:
        return usual_names if len(usual_names) == 1 else []

    for path, companion in _LATER_SHAPES:
        if has_text(record, path) and (companion is None or has_text(record, companion)):
            return [path]
    if isinstance(record, dict):
        return _find_wrapped_paths(record)
    return []


def find_text_columns(names: Sequence[str]) -> Sequence[str]:
    """Return the names of the columns that hold the text, if `names` is a header that we know."""
    # Every row near the top of a file is tried as a header, and this rules most out cheaply.
    keys = (normalize_path(name) for name in names if len(name) <= _MAX_KNOWN_PATH_CHARACTERS)
    if _KNOWN_PATHS.isdisjoint(keys):
        return []
    return find_text_paths(dict.fromkeys(names, ""))
