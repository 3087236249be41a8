"""A run reads one version of each file. If a file changes under it, the run stops and names it.

A change can show as any error at all, or as none. So a run notes each file's version when it first
meets the file, and looks again before it gives a result or reports another error.

A worker cannot see those notes, and must store no result from a changed file. So a corpus's file
also carries its version with it, which `Source.open` checks.
"""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from korean_tok.support.errors import InputError


def read_version(path: Path) -> str | None:
    """Return a text that changes whenever a file does, or None if there is no regular file.

    A tool can set the time of modification back, but not the time of the last change of status.
    That time is not heeded in a file with several hard links, since each new link changes it too.
    Installers such as uv link one copy of a package's files into every environment.
    """
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_nlink > 1:
        return f"{status.st_size} {status.st_mtime_ns} inode {status.st_ino}"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def make_changed_error(name: str) -> InputError:
    return InputError(
        f"{name} has changed since korean-tok first opened it, so old and new content could be "
        "mixed. Run it again once nothing is writing to the file."
    )


class _Noted(NamedTuple):
    name: str  # as the user would write it
    version: str | None


# For each block of `watch_inputs` that is open, the files that were met in it, by absolute path.
_watches: ContextVar[tuple[dict[Path, _Noted], ...]] = ContextVar("watches", default=())


def note_input(path: Path) -> None:
    """Note the version of a file that is about to be read."""
    if watches := _watches.get():
        noted = _Noted(str(path), read_version(path))
        for inputs in watches:
            inputs.setdefault(path.absolute(), noted)


def check_inputs_unchanged(ignored_folder: Path | None = None) -> None:
    """Stop the run if a file that it has met has changed, outside the folder that it is writing.

    A file that has gone is no fault here: it may be a temporary one, and if it was still needed,
    opening it fails with its name.
    """
    watches = _watches.get()
    for path, noted in watches[0].items() if watches else ():
        has_changed = noted.version and read_version(path) not in (noted.version, None)
        if has_changed and not (ignored_folder and path.is_relative_to(ignored_folder)):
            raise make_changed_error(noted.name)


@contextmanager
def watch_inputs() -> Iterator[list[Path]]:
    """Run a block that reads files. If one changes, that error takes the place of any other.

    When the block has ended, the list that this gives has the paths of those files.
    """
    inputs: dict[Path, _Noted] = {}
    paths: list[Path] = []
    previous = _watches.set((*_watches.get(), inputs))
    try:
        yield paths
    except Exception:
        check_inputs_unchanged()
        raise
    else:
        check_inputs_unchanged()
        paths.extend(inputs)
    finally:
        _watches.reset(previous)
