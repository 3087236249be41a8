"""What kind of file this is, from its content and its name. No other module decides that."""

import json
import re
from collections.abc import Sequence

from korean_tok.corpus import prose
from korean_tok.corpus.formats import fields, headers, labelled, marked_up
from korean_tok.corpus.formats.table_records import cells_of
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member
from korean_tok.support import hangul

_BY_SUFFIX = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "csv": "csv", "tsv": "tsv"}
# Source code and hand-written markup are meant to be learnt as they are.
_CODE = re.compile(
    r"py[ix]?|m?js|[jt]sx|ts|vue|java|kt|scala|groovy|[ch]|cc|[ch]pp|cu|cs|go|rs|swift|m|rb|php|pl"
    r"|lua|r|jl|dart|hs|ml|ex|(ba|z)?sh|ps1|bat|sql|s?css|ya?ml|toml|ini|cfg|proto|tf"
)
_MARKUP = re.compile("tex|mdx?|rst")
# First bytes that cannot be read, with what they are and what to do.
_UNREADABLE = {
    b"version https://git-lfs": ("a Git LFS pointer, not the file", "Run git lfs pull"),
    b"/annex/objects/": ("a git-annex pointer, not the file", "Run git annex get"),
    b"%PDF-": ("a PDF", "Save it as text"),
    b"7z\xbc\xaf": ("a 7z archive", "Unpack it first"),
    b"Rar!\x1a": ("a RAR archive", "Unpack it first"),
    b"ARROW1": ("an Arrow file", "Save it as Parquet"),
    b"\xff\xff\xff\xff": ("an Arrow file", "Save it as Parquet"),
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(
    r'\s*(\[\s*){0,4}(\{\s*"[^"\n]*"\s*:|(?<=[\[\s])"([^"\\\n]|\\.)*"\s*[,\]])'
)
_HEAD = 1 << 18  # characters that a file is recognised by
_TOP, _SAMPLE = 600, 300  # lines


def by_first_bytes(member: Member, reading: Reading) -> str | None:
    """A binary format, or `unreadable`. None for what must be decoded first."""
    given = reading.options.format
    if member.head.startswith(b"PAR1"):
        return "parquet"
    for start, (what, fix) in _UNREADABLE.items():
        if member.head.startswith(start) and given != "text":
            reading.bad(member.name, f"it is {what}", fix, "bad file")
            return "unreadable"
    if member.head.startswith((b"PK\x03\x04", _OLD_OFFICE)) or given == "xlsx":
        return "xlsx"
    return "parquet" if (given or member.suffix) == "parquet" else None


def _parsed(text: str) -> tuple[object, str] | None:
    """The JSON value that opens a text, and what follows it."""
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return value, text[end:].strip()


def _json(head: str, lines: Sequence[str], named: Sequence[str]) -> str | None:
    if not _JSON_START.match(head[:4000].replace("\ufeff", "")) and not (lines[0] == "{" and named):
        return None
    first = _parsed(lines[0].strip())
    if first and not first[1]:
        if not lines[1:]:
            return "json"
        alike = sum(line.lstrip()[:1] in "{[" for line in lines)
        is_known = isinstance(first[0], dict) and (named or fields.recognise(first[0]))
        return "jsonl" if is_known or 2 * alike > len(lines) else None
    whole = _parsed(head.strip())
    is_list = head.lstrip().startswith("[") and "{" not in head[:200]
    # What opens as a list of strings may be prose, so it must go on as JSON does.
    if is_list and (whole[1][:1] not in ("", "[") if whole else len(head) < 1 << 16):
        return None
    return "json"


def _table(lines: Sequence[str], named: Sequence[str]) -> str | None:
    """A header that names the text, over rows of its own width."""
    for delimiter in "\t,;|":
        rows = [cells_of(line, delimiter) for line in lines[: headers.LOOKED_AT]]
        if not (header := headers.naming_the_text(rows, named)):
            continue
        names, below = rows[header.index], rows[header.index + 1 :]
        plain = header.index == 0 and all(n.isascii() and n.isidentifier() for n in names)
        alike = 2 * sum(len(row) == len(names) for row in below) > len(below)
        short = all(len(name) < 40 and name.count(" ") < 2 for name in names)
        if (named and header.index == 0) or (len(names) > 1 and short and (alike or plain)):
            return "tsv" if delimiter == "\t" else "csv"
    if headers.are_numbered(named):
        return "tsv" if "\t" in lines[0] else "csv"
    return None


def _by_content(head: str, lines: Sequence[str], suffix: str, named: Sequence[str]) -> str | None:
    by_suffix = _BY_SUFFIX.get(suffix)
    if not lines or by_suffix == "json":
        return by_suffix
    if (kind := _json(head, lines, named)) or by_suffix == "jsonl":
        # A broken first line of JSON Lines must not make the whole file one JSON value.
        spans_lines = kind == "json" and not any(line.startswith('{"') for line in lines[1:])
        return "jsonl" if by_suffix == "jsonl" and not spans_lines else kind
    table = _table(lines, named)
    if not named and (suffix == "conllu" or labelled.is_labelled(lines, titled=not table)):
        return "gold"
    if marked_up.is_wiki(lines):
        return "wiki"
    if marked_up.is_tei(lines):
        return "sejong"
    return by_suffix or table or ("chat" if marked_up.is_chat(lines) else None)


def is_one_text(member: Member, reading: Reading) -> bool:
    """Whether a text file is read whole, and not by line."""
    document, suffix = reading.options.document, member.suffix
    is_source = _CODE.fullmatch(suffix) or _MARKUP.fullmatch(suffix)
    return document == "file" or (document == "auto" and bool(is_source))


def kind_of(member: Member, head: str, reading: Reading) -> str:
    """The format of a file whose text starts with `head`. A doubt about it is reported."""
    options, suffix = reading.options, member.suffix
    if options.format:
        return options.format
    if _CODE.fullmatch(suffix) and options.document == "line":
        reading.doubt(
            "source code that is read line by line",
            f"{member.name} is source code, and is read line by line, so its line ends are left "
            "out. Pass --document auto to read code as whole files, or --format text to keep this.",
        )
    if _CODE.fullmatch(suffix) or _MARKUP.fullmatch(suffix):
        return "text"
    lines = [line for line in re.split("[\r\n]+", hangul.compose(head[:_HEAD])) if line.strip()]
    kind = _by_content(head[:_HEAD], lines[:_TOP], suffix, options.fields)
    doubt = None
    if kind and options.document == "file" and suffix not in _BY_SUFFIX:
        doubt, kind = prose.Doubt(f"the format {kind}", lines[0], f"Pass --format {kind}"), None
    if kind:
        return kind
    if doubt := doubt or prose.doubt_about(lines[:: len(lines) // _SAMPLE + 1]):
        reading.doubt(
            "lines that are not prose",
            f"{member.name} is read as prose, but its lines have {doubt.what}, as in "
            f"{doubt.example[:80]!r}. {doubt.fix}; or pass --format text to read it as it is.",
        )
    return "text"
