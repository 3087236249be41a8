"""The kinds of output that korean-tok writes, and how each is told from a user's own work.

An output may replace only an earlier one of its kind that the user has not changed. A file is known
by how it starts. A folder is known by its *record*, a JSON file that lists its files and their
hashes. What every release has written must stay known.

So a change to the first lines of a report needs a change to its kind here, which must go on
recognising the old form too.
"""

import functools
import hashlib
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Protocol

from korean_tok.support.file_versions import read_version
from korean_tok.support.files import IDS_RECORD, RECORD

HEAD_BYTES = 8192  # a file's kind shows within this many
COUNTS_KEY = b"korean_tok.counts"  # in the Parquet metadata of a counts file
_HASH_BLOCK_BYTES = 1 << 20
_WEIGHTS_ENDING = ".safetensors"
_FINDER_FILE = ".DS_Store"  # macOS leaves one in each folder that it shows


class OutputKind(Protocol):
    @property
    def is_folder(self) -> bool: ...

    def find_obstacle(self, path: Path) -> str | None:
        """Say why what is at `path` must be kept, or return None if it may be replaced."""


# Files.


@dataclass(frozen=True)
class FileKind:
    name: str
    start: bytes  # a regular expression
    confirm: Callable[[Path], bool] | None = None  # for a start that other files have too
    is_edited: Callable[[Path], bool] | None = None
    is_folder = False

    def find_obstacle(self, path: Path) -> str | None:
        with path.open("rb") as stream:
            head = stream.read(HEAD_BYTES)
        if not head:  # as `mktemp` leaves it
            return None
        found = identify_file(head, path)
        if found is None:
            return f"{path} is not {self.name} that korean-tok wrote"
        if found != self:
            return f"{path} is {found.name}, not {self.name}"
        if self.is_edited and self.is_edited(path):
            return f"{path} differs from what korean-tok wrote"
        return None


def _has_counts_metadata(path: Path) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream:
            return COUNTS_KEY in (pq.read_schema(stream).metadata or {})
    except (pa.ArrowException, OSError, ValueError):
        return False


def _has_tiktoken_settings(path: Path) -> bool:
    """Other tools write ranks too, but not our file of settings beside them."""
    settings = path.with_name(f"{path.name}.json")
    return settings.is_file() and bool(re.match(TIKTOKEN_SETTINGS.start, settings.read_bytes()))


def _has_our_plots(path: Path) -> bool:
    return f"/Creator ({PLOTS_CREATOR})".encode() in path.read_bytes()


def _format_checksum(body: bytes) -> bytes:
    return b"\t(checksum %08x)" % zlib.crc32(body)


def add_checksum(content: str) -> str:
    """End the first line with a checksum of the rest. This is for files that people edit."""
    first_line, _, body = content.partition("\n")
    checksum = _format_checksum(body.encode(errors="backslashreplace"))
    return f"{first_line}{checksum.decode()}\n{body}"


def _is_edited(path: Path, released_form: str = "") -> bool:
    """Check a file by its checksum. Earlier releases wrote none, so theirs must fit a pattern."""
    content = path.read_bytes()
    first_line, _, body = content.partition(b"\n")
    if b"\t(checksum " in first_line:
        return not first_line.endswith(_format_checksum(body))
    return not re.fullmatch(released_form.encode(), content)


PLOTS_CREATOR = "korean-tok"
_MARKDOWN_COMMENT = "[//]: #"  # Markdown shows nothing of such a line
_PROBE_MARKDOWN_COMMENT = "[probe]: #"
_PROBE_LATEX_COMMENT = "% The tables of korean-tok probe"
_RELEASED_FINDING = r"(A token of .* holds|.* needs? the fewest tokens|On .*, .* wrong cuts)"
_RELEASED_MARKDOWN = rf"{_RELEASED_FINDING}.*\n((?!##? ).*\n)*Signature: metrics:1.*\n"
_RELEASED_LATEX = r"(?s).*\\end\{table\*\}\n"
_RELEASED_WORD_LIST = r".*\texample\n(\S+\t[A-Z]+\t\d+\t# [^\t\n]*\t… .* …\n)*"

_BOM = b"\xef\xbb\xbf"
_PAGE_UP_TO_TITLE = rb'<!doctype html>\n<html lang="en">\n<head>\n(<meta .*\n)+<title>'

COUNTS = FileKind("a counts file", b"PAR1", _has_counts_metadata)
WORD_LIST = FileKind(
    "a word list",
    b"(" + _BOM + rb")?# word\ttag\tfrequency\tpresent cut ",
    is_edited=functools.partial(_is_edited, released_form=_RELEASED_WORD_LIST),
)
VOCAB_LISTING = FileKind(
    "a listing of a vocabulary",
    _BOM + rb"id\ttoken\tbytes\tscript\tleft\tright\tmecab\tspelling(\tcount)?\n",
)
TIKTOKEN_RANKS = FileKind("a tiktoken export", rb"[A-Za-z0-9+/=]+ \d+\n", _has_tiktoken_settings)
TIKTOKEN_SETTINGS = FileKind("a file of tiktoken settings", rb'\{\n "format": \d+,\n "pat_str": ')
# After its version come the number of tensors, which is 0, and the three keys that we write first.
GGUF = FileKind(
    "a GGUF vocabulary",
    rb"(?s)GGUF.{4}\0{8}.{16}general\.architecture.{12}llama"
    rb".{8}general\.name.{12}[^\0]*\0{7}tokenizer\.ggml\.model",
)
COMPARISON_PAGE = FileKind("a comparison page", _PAGE_UP_TO_TITLE + b"Tokenizer comparison<")
PROBE_PAGE = FileKind(
    "a probe page",
    _PAGE_UP_TO_TITLE + b"Tokenizers (under a language model|in search|in a classifier)<",
)
PROBE_CSV = FileKind("a probe's CSV", _BOM + b"task,system,section,at,figure,value,low,high,")
PROBE_LATEX = FileKind("a probe's LaTeX", _PROBE_LATEX_COMMENT.encode(), is_edited=_is_edited)
PROBE_MARKDOWN = FileKind(
    "a probe's Markdown", re.escape(_PROBE_MARKDOWN_COMMENT).encode(), is_edited=_is_edited
)
PROBE_JSON = FileKind(
    "a probe's JSON", rb'\{\n "format": \d+,\n "signature": "(probe|search|classify):'
)
# Every PDF from matplotlib starts with these bytes.
PLOTS = FileKind("a PDF of plots", rb"%PDF-1\.4\n%\xac\xdc \xab\xba", _has_our_plots)
COMPARISON_JSON = FileKind("a JSON report", rb'\{\n "format": \d+,\n "signature": "metrics:')
COMPARISON_CSV = FileKind(
    "a CSV report", _BOM + rb"system,section,set,figure,value,low,high,p_value,signature[a-z_,]*\n"
)
COMPARISON_LATEX = FileKind(
    "a LaTeX report",
    rb"% Needs \\usepackage\{booktabs\}, and \\usepackage\{kotex\} for any Korean",
    is_edited=functools.partial(_is_edited, released_form=_RELEASED_LATEX),
)
COMPARISON_DETAILS = FileKind("a file of details", rb'\{"format": \d+, "gold": ".*", "sentence": ')
COMPARISON_MARKDOWN = FileKind(
    "a Markdown report",
    rb"\[//\]: #\t\(checksum |" + _RELEASED_FINDING.encode() + rb"(?s:.*)\n\| system \| ",
    is_edited=functools.partial(_is_edited, released_form=_RELEASED_MARKDOWN),
)
_FILE_KINDS = [
    (re.compile(kind.start), kind)
    for kind in (
        COUNTS,
        WORD_LIST,
        VOCAB_LISTING,
        TIKTOKEN_RANKS,
        TIKTOKEN_SETTINGS,
        GGUF,
        COMPARISON_PAGE,
        PROBE_PAGE,
        PROBE_CSV,
        PROBE_LATEX,
        PROBE_MARKDOWN,
        PROBE_JSON,
        PLOTS,
        COMPARISON_JSON,
        COMPARISON_CSV,
        COMPARISON_LATEX,
        COMPARISON_DETAILS,
        COMPARISON_MARKDOWN,
    )
]


class _TextReportKind:
    """A report as the terminal shows it has no fixed start, so it is known by its last line."""

    is_folder = False

    def find_obstacle(self, path: Path) -> str | None:
        with path.open("rb") as stream:
            stream.seek(max(path.stat().st_size - HEAD_BYTES, 0))
            tail = stream.read()
        if not tail or re.search(rb"\nSignature:\s(metrics|probe|search|classify):\S+\n\Z", tail):
            return None
        return f"{path} is not a text report that korean-tok wrote"


TEXT_REPORT = _TextReportKind()


class ReportKinds(NamedTuple):
    """The files that one command's report is written as, and the lines that open two of them."""

    json: FileKind
    html: FileKind
    markdown: FileKind
    csv: FileKind
    latex: FileKind
    markdown_comment: str
    latex_opening: str = ""
    pdf: FileKind = PLOTS


COMPARISON_REPORT = ReportKinds(
    COMPARISON_JSON,
    COMPARISON_PAGE,
    COMPARISON_MARKDOWN,
    COMPARISON_CSV,
    COMPARISON_LATEX,
    _MARKDOWN_COMMENT,
)
PROBE_REPORT = ReportKinds(
    PROBE_JSON,
    PROBE_PAGE,
    PROBE_MARKDOWN,
    PROBE_CSV,
    PROBE_LATEX,
    _PROBE_MARKDOWN_COMMENT,
    f"{_PROBE_LATEX_COMMENT}\n",
)


def identify_file(head: bytes, path: Path | None) -> FileKind | None:
    """Return the kind of output that a file is, if it is one.

    `path` is None for a remote file, which is then known only if its head is enough.
    """
    for start, kind in _FILE_KINDS:
        if start.match(head) and (kind.confirm is None or (path and kind.confirm(path))):
            return kind
    return None


# Folders.


@dataclass(frozen=True)
class FolderKind:
    name: str
    record_name: str
    is_folder = True

    def find_obstacle(self, path: Path) -> str | None:
        found, record = _read_record(path)
        our_files = [found.record_name, *record["files"]] if found else []
        if found and found != self:
            return f"{path} holds another kind of output ({found.name}, not {self.name})"
        if other := next(_list_other_entries(path, our_files), None):
            return f"{path} holds {other}, which korean-tok did not write as part of {self.name}"
        for name in record.get("files", ()):
            if _is_changed(path, name, record):
                return f"{path / name} differs from what korean-tok wrote"
        return None


TOKENIZER = FolderKind("a tokenizer", RECORD)
MODEL = FolderKind("a model", RECORD)
IDS = FolderKind("a set of ids", IDS_RECORD)


def _read_record(folder: Path) -> tuple[FolderKind | None, dict[str, Any]]:
    """Return a folder's kind and its record. A record that cannot be read counts as none."""
    for kind in (TOKENIZER, IDS):
        try:
            record = json.loads((folder / kind.record_name).read_bytes())
            has_weights = any(name.endswith(_WEIGHTS_ENDING) for name in record["files"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue
        return (MODEL if has_weights else kind), record
    return None, {}


def _list_other_entries(folder: Path, our_files: Collection[str]) -> Iterator[str]:
    """Yield each file or folder, at any depth, that is none of our files and holds none."""
    our_folders = {str(parent) for name in our_files for parent in PurePosixPath(name).parents}
    for inner in sorted(our_folders | {"."}):
        if not (folder / inner).is_dir():
            continue
        for entry in sorted((folder / inner).iterdir()):
            name = entry.relative_to(folder).as_posix()
            is_ours = name in (our_folders if entry.is_dir() else our_files)
            if not is_ours and entry.name != _FINDER_FILE:
                yield name


def hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(_HASH_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


@functools.lru_cache(maxsize=4096)
def _hash_version(path: Path, version: str | None) -> str:
    """A folder is checked before the work and after it, and its weights are read only once."""
    return hash_file(path)


def _is_changed(folder: Path, name: str, record: dict[str, Any]) -> bool:
    path = folder / name
    if not path.is_file():  # nothing of it can be lost
        return False
    hashes = record.get("hashes")
    if isinstance(hashes, dict):
        return bool(hashes.get(name) != _hash_version(path.absolute(), read_version(path)))
    # Earlier releases stored no hashes, but wrote the record last. Copying a folder may reorder
    # its times, so they are heeded only for weights, which cannot simply be made again.
    if not name.endswith(_WEIGHTS_ENDING):
        return False
    return path.stat().st_mtime_ns > (folder / RECORD).stat().st_mtime_ns
