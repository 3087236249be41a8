"""Decide what format a file is in, from its content and its name.

Binary formats are known by their first bytes. Any other file is decoded, and known by its first
lines. A format is returned under its name for --format.
"""

import json
import re
from collections.abc import Sequence

from korean_tok.corpus import hints, prose
from korean_tok.corpus.formats import headers, labelled, marked_up, record_shapes
from korean_tok.corpus.formats.table_records import split_cells
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import ZIP_START, Member
from korean_tok.support import hangul

_FORMAT_BY_SUFFIX = {
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "tsv",
}
# Source code and hand-written markup are meant to be learnt as they are.
_CODE_SUFFIXES = {
    *("py", "pyi", "pyx", "js", "mjs", "jsx", "ts", "tsx", "vue", "css", "scss"),
    *("java", "kt", "scala", "groovy", "c", "h", "cc", "cpp", "hpp", "cu", "cs", "m"),
    *("go", "rs", "swift", "rb", "php", "pl", "lua", "r", "jl", "dart", "hs", "ml", "ex"),
    *("sh", "bash", "zsh", "ps1", "bat", "sql"),
    *("yml", "yaml", "toml", "ini", "cfg", "proto", "tf"),
}
_SOURCE_SUFFIXES = _CODE_SUFFIXES | {"tex", "md", "mdx", "rst"}

PARQUET_START = b"PAR1"
_OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"  # .xls, .doc and .hwp
# The first bytes of files that cannot be read, with what the file is and what to do.
_UNREADABLE = {
    b"version https://git-lfs": ("a Git LFS pointer, not the file", "Run git lfs pull"),
    b"/annex/objects/": ("a git-annex pointer, not the file", "Run git annex get"),
    b"%PDF-": ("a PDF", "Save it as text"),
    b"7z\xbc\xaf": ("a 7z archive", "Unpack it first"),
    b"Rar!\x1a": ("a RAR archive", "Unpack it first"),
    b"ARROW1": ("an Arrow file", "Save it as Parquet"),
    b"\xff\xff\xff\xff": ("an Arrow file", "Save it as Parquet"),
}

_HEAD_CHARACTERS = 1 << 18  # how much of a file is looked at
_FORMAT_LINES = 600  # the lines at its top, which show its format
_PROSE_LINES = 300  # the lines from all over the head, which show whether it is prose

_JSON_START = re.compile(
    r"\s*(\[\s*){0,4}"  # up to four lists open, and then comes
    r'(\{\s*"[^"\n]*"\s*:'  # an object's first key, as in {"text":
    r'|(?<=[\[\s])"([^"\\\n]|\\.)*"\s*[,\]])'  # or a list's first string, as in ["학교",
)
_JSON_START_CHARACTERS = 4000
_FIRST_OBJECT_CHARACTERS = 200  # a list with no object this early is a list of strings
_LONG_LIST_CHARACTERS = 1 << 16  # a head this long may have been cut in the middle of its list

# Anything longer than this is a sentence, and not a column's name.
_MAX_HEADER_CELL_CHARACTERS = 39
_MAX_NAME_SPACES = 1


def detect_binary_format(member: Member, reading: Reading) -> str | None:
    """Return `parquet`, `xlsx` or `unreadable`, or None for a file that must be decoded first.

    An unreadable file is also reported as bad, which stops the run unless --skip-bad is set.
    """
    user_format = reading.options.format
    if member.head.startswith(PARQUET_START):
        return "parquet"
    for start, (description, fix) in _UNREADABLE.items():
        if member.head.startswith(start) and user_format != "text":
            reading.reject_record(member.name, f"it is {description}", fix, "bad file")
            return "unreadable"
    # Archives have been unpacked by now, so a zip that is left is an office file.
    if member.head.startswith((ZIP_START, _OLD_OFFICE_START)) or user_format == "xlsx":
        return "xlsx"
    if (user_format or member.suffix) == "parquet":
        return "parquet"
    return None


def _parse_first_value(text: str) -> tuple[object, str | None]:
    """Return the JSON value that opens a text, and the text after it; or two Nones."""
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return None, None
    return value, text[end:].strip()


def _is_json_lines(first_record: object, lines: Sequence[str], user_fields: Sequence[str]) -> bool:
    """Whether a file whose first line is a JSON value has one on every line."""
    if isinstance(first_record, dict) and (
        user_fields or record_shapes.find_text_paths(first_record)
    ):
        return True
    bracketed = sum(line.lstrip().startswith(("{", "[")) for line in lines)
    return bracketed > len(lines) / 2


def _is_prose_in_brackets(head: str) -> bool:
    """Whether text only opens like a list of strings, as `["속보"] 비가 온다` does."""
    if not head.lstrip().startswith("[") or "{" in head[:_FIRST_OBJECT_CHARACTERS]:
        return False
    _, rest = _parse_first_value(head.strip())
    if rest is None:
        return len(head) < _LONG_LIST_CHARACTERS
    return bool(rest) and not rest.startswith("[")


def _detect_json(head: str, lines: Sequence[str], user_fields: Sequence[str]) -> str | None:
    """Return `json`, `jsonl` or None, by the content alone."""
    start = head[:_JSON_START_CHARACTERS].replace("\ufeff", "")
    is_object_with_user_fields = lines[0] == "{" and bool(user_fields)
    if not _JSON_START.match(start) and not is_object_with_user_fields:
        return None
    first_record, rest_of_line = _parse_first_value(lines[0].strip())
    if rest_of_line != "":  # the first line is not one whole value
        return None if _is_prose_in_brackets(head) else "json"
    if len(lines) == 1:
        return "json"
    return "jsonl" if _is_json_lines(first_record, lines, user_fields) else None


def _is_table(rows: headers.Rows, header_index: int) -> bool:
    """Whether a row that names the text's column is a real header, and not a line of prose."""
    names = rows[header_index]
    if len(names) < 2:
        return False
    for name in names:
        if len(name) > _MAX_HEADER_CELL_CHARACTERS or name.count(" ") > _MAX_NAME_SPACES:
            return False
    # A first line such as `id,text` is enough by itself.
    if header_index == 0 and all(name.isascii() and name.isidentifier() for name in names):
        return True
    rows_below = rows[header_index + 1 :]
    same_width = sum(len(row) == len(names) for row in rows_below)
    return same_width > len(rows_below) / 2


def _detect_table(lines: Sequence[str], user_fields: Sequence[str]) -> str | None:
    """Return `tsv`, `csv` or None, by the content alone."""
    for delimiter in "\t,;|":
        rows = [split_cells(line, delimiter) for line in lines[: headers.TOP_ROWS]]
        header = headers.find_header(rows, user_fields)
        if header is None:
            continue
        opens_with_user_fields = bool(user_fields) and header.index == 0
        if opens_with_user_fields or _is_table(rows, header.index):
            return "tsv" if delimiter == "\t" else "csv"
    if headers.are_column_numbers(user_fields):
        return "tsv" if "\t" in lines[0] else "csv"
    return None


def _detect_structure(
    head: str, lines: Sequence[str], suffix: str, user_fields: Sequence[str]
) -> str | None:
    """Return the format of a decoded file, or None for plain text. No line in `lines` is blank."""
    suffix_format = _FORMAT_BY_SUFFIX.get(suffix)
    if not lines or suffix_format == "json":
        return suffix_format

    json_format = _detect_json(head, lines, user_fields)
    if suffix_format == "jsonl":
        # A broken first line of JSON Lines must not make the whole file one JSON value.
        has_later_records = any(line.startswith('{"') for line in lines[1:])
        return "json" if json_format == "json" and not has_later_records else "jsonl"
    if json_format:
        return json_format

    table_format = _detect_table(lines, user_fields)
    if not user_fields and (
        suffix == "conllu" or labelled.is_labelled(lines, allow_title=table_format is None)
    ):
        return "gold"
    if marked_up.is_wiki(lines):
        return "wiki"
    if marked_up.is_tei(lines):
        return "sejong"
    if suffix_format or table_format:
        return suffix_format or table_format
    return "chat" if marked_up.is_chat(lines) else None


def _warn_not_prose(name: str, doubt: prose.NonProseSign, reading: Reading) -> None:
    reading.warn(
        "lines that are not prose",
        f"{name} is read as prose, but its lines have {doubt.sign}, as in "
        f"{doubt.example[:80]!r}. {doubt.fix}; or pass --format text to read it as it is.",
    )


def is_one_text(member: Member, reading: Reading) -> bool:
    """Whether a text file is read whole, and not line by line."""
    if reading.options.document == "auto":
        return member.suffix in _SOURCE_SUFFIXES
    return reading.options.document == "file"


def detect_format(member: Member, head: str, reading: Reading) -> str:
    """Return the format of a file whose decoded text starts with `head`.

    The format is `text` where no other fits. If the lines then do not look like prose, a warning
    goes to `reading`.
    """
    options = reading.options
    suffix = member.suffix
    if options.format:
        return options.format
    if suffix in _CODE_SUFFIXES and options.document == "line":
        reading.warn(
            "source code that is read line by line",
            f"{member.name} is source code, and is read line by line, so its line ends are left "
            "out. Pass --document auto to read code as whole files, or --format text to keep this.",
        )
    if suffix in _SOURCE_SUFFIXES:
        return "text"

    head = head[:_HEAD_CHARACTERS]
    lines = [line for line in re.split("[\r\n]+", hangul.compose(head)) if line.strip()]
    file_format = _detect_structure(head, lines[:_FORMAT_LINES], suffix, options.fields)
    if file_format is None:
        step = len(lines) // _PROSE_LINES + 1
        if doubt := prose.find_non_prose_sign(lines[::step]):
            whole_lines = lines[:-1] if len(head) == _HEAD_CHARACTERS else lines
            fix = hints.suggest_fix(doubt, whole_lines)
            _warn_not_prose(member.name, doubt._replace(fix=fix), reading)
        return "text"
    if options.document == "file" and suffix not in _FORMAT_BY_SUFFIX:
        # The user asked for whole files, and only the content says that this one has a format.
        doubt = prose.NonProseSign(
            f"the format {file_format}", lines[0], f"Pass --format {file_format}"
        )
        _warn_not_prose(member.name, doubt, reading)
        return "text"
    return file_format
