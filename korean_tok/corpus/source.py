"""One file of a corpus, and the only way to open it. `sources.py` finds the files."""

import io
import os
import platform
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.file_versions import make_changed_error, read_version
from korean_tok.support.web import ChangedOnServerError, WebFile

STDIN = "-"
COMPRESSION_RATIO = 3  # how much larger than a compressed file its text is taken to be
WEB = ("http://", "https://")

_COMPRESSED = ("gz", "zst", "bz2", "xz", "zip", "parquet")
_REMOTE_BLOCK = 1 << 23  # bytes that are fetched at once
# The keys under which remote file systems say which version of a file they have, the surest first.
_VERSION_KEYS = ("ETag", "etag", "md5Hash", "blob_id", "LastModified", "last_modified", "mtime")


@dataclass(frozen=True)
class Source:
    """One file of a corpus: local, remote or a pipe. It can be sent to a worker."""

    name: str  # as the user would write it
    size: int | None = None
    remote: tuple[Any, str] | None = None  # an fsspec file system, and the path in it
    path: str = ""  # a local file's absolute path; a pipe has none
    version: str = ""  # it changes when the content does; a pipe has none
    overrides: dict[str, Any] = field(default_factory=dict, compare=False)  # from --read-as
    is_named: bool = field(default=True, compare=False)  # or else a folder or a glob brought it
    etag: str | None = None  # of a file on the web
    machine: str = field(default_factory=platform.node, compare=False)  # the one that found it

    @property
    def display_name(self) -> str:
        return "standard input" if self.name == STDIN else self.name

    @property
    def is_remote(self) -> bool:
        return self.remote is not None or self.name.startswith(WEB)

    @property
    def can_reopen(self) -> bool:
        """Whether a worker can open it too, and a later run can tell that it is unchanged."""
        return bool(self.version)

    @property
    def text_bytes(self) -> int:
        """A guess at how much text it holds, from its name and size."""
        if self.name.lower().endswith(_COMPRESSED):
            return (self.size or 0) * COMPRESSION_RATIO
        return self.size or 0

    def read_head(self, size: int) -> bytes:
        """Read its first bytes."""
        if self.remote:  # opening it would fetch a whole block
            file_system, path = self.remote
            with explain_remote_errors(self.name):
                return bytes(file_system.cat_file(path, start=0, end=size))
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Give its bytes. If it is not the version that was found, from first to last, stop.

        That error takes the place of any other in the block, since the change may be the cause.
        """
        expected = self._on_this_machine()
        expected.check_unchanged()
        try:
            with self._open_unchecked() as stream:
                yield stream
        except Exception:
            with suppress(_UnreachableError):
                expected.check_unchanged()
            raise
        expected.check_unchanged()

    def check_unchanged(self) -> None:
        """Refuse a file that has changed or gone. A `WebFile` checks each answer by itself."""
        if self.remote:
            with explain_remote_errors(self.name):
                is_unchanged = self._is_remote_unchanged(*self.remote)
        else:
            is_unchanged = not self.version or read_version(Path(self.path)) == self.version
        if not is_unchanged:
            raise make_changed_error(self.name)

    def _is_remote_unchanged(self, file_system: Any, path: str) -> bool:
        file_system.invalidate_cache(path)
        try:
            details = file_system.info(path)
        except FileNotFoundError:
            return False
        # A listing may tell more of a file than a look at that file does, or less.
        version = get_remote_version(details)
        has_same_key = version.partition("=")[0] == self.version.partition("=")[0]
        if has_same_key and version != self.version:
            return False
        return self.size is None or details.get("size") in (self.size, None)

    def _on_this_machine(self) -> "Source":
        """A node of a cluster may have a copy of the file, with the same size but other times."""
        if self.path and self.machine != platform.node():
            copy = describe_local_file(Path(self.path))
            if copy.size == self.size:
                return replace(self, version=copy.version)
        return self

    @contextmanager
    def _open_unchecked(self) -> Iterator[IO[bytes]]:
        if self.is_remote:
            with explain_remote_errors(self.name), io.BufferedReader(self._connect()) as stream:
                yield stream
        elif self.name == STDIN:
            yield get_standard_input()
        else:
            with Path(self.path or self.name).open("rb") as stream:
                yield stream

    def _connect(self) -> Any:
        if self.remote is None:
            return WebFile(self.name, size=self.size, etag=self.etag)
        file_system, path = self.remote
        return file_system.open(path, "rb", block_size=_REMOTE_BLOCK)


def describe_local_file(path: Path) -> Source:
    if not path.is_file():  # a pipe
        return Source(str(path))
    real_path = os.path.realpath(path)
    version = read_version(Path(real_path))
    size = path.stat().st_size
    if real_path.startswith(("/dev/fd/", "/dev/std")) or version is None:
        return Source(str(path), size)  # a descriptor, which only this process can open
    return Source(str(path), size, path=real_path, version=version)


def get_remote_version(details: Mapping[str, Any]) -> str:
    """Return what fsspec's details of a file say of its version, as in `ETag="9b2c"`.

    If they say nothing, only the size is left, so a change that keeps the size can pass unseen.
    """
    for key in _VERSION_KEYS:
        if details.get(key):
            return f"{key}={details[key]}"
    return ""


def get_standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("standard input is closed. Pipe text in, or give it as an argument.")
    return sys.stdin.buffer


class _UnreachableError(InputError):
    """A remote file could not be read."""


def _find_change_on_server(error: BaseException | None) -> BaseException | None:
    """A reader may have taken a change for damage, so look through what led to its error."""
    while error is not None and not isinstance(error, ChangedOnServerError):
        error = error.__context__
    return error


@contextmanager
def explain_remote_errors(url: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{url}: its file system is not installed ({error}). The extras are "
            '".[s3]" and ".[http]".'
        ) from error
    except Exception as error:  # each file system raises its own kinds
        if change := _find_change_on_server(error):
            raise InputError(f"{url}: {change}. Run it again.") from error
        if isinstance(error, KoreanTokError):
            raise
        raise _UnreachableError(
            f"{url}: cannot be read ({type(error).__name__}: {error}). Check the address and "
            "your credentials."
        ) from error
