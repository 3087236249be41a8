"""The one guard for outputs: none replaces an input, is read back as one, or has two writers.

A job calls `lock_outputs` with what it will write, and each reader calls `check_input` on every
file that it opens. So the guard needs no list of the options that lead to files, and it sees the
files inside folders and globs.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path

from korean_tok.support import files
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.progress import log


def _read_inode(path: Path) -> tuple[int, int] | None:
    """Two spellings of one file have one inode, as on a file system that ignores case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


class _Output:
    """A file or folder that the running job will write."""

    def __init__(self, name: Path, is_own: Callable[[], bool]) -> None:
        self.name = name  # as the user wrote it
        self.real_path = Path(os.path.realpath(name))
        self.is_own = is_own
        self._inode = _read_inode(self.real_path)

    def contains(self, real_path: Path) -> bool:
        if real_path.is_relative_to(self.real_path):
            return True
        return self._inode is not None and self._inode == _read_inode(real_path)


_outputs: ContextVar[tuple[_Output, ...]] = ContextVar("outputs", default=())


def _find_output_containing(path: PathLike) -> _Output | None:
    outputs = _outputs.get()
    if not outputs:
        return None
    real_path = Path(os.path.realpath(path))
    for output in outputs:
        if output.contains(real_path):
            return output
    return None


def check_input(path: PathLike) -> None:
    """Refuse the run if it would write over this file."""
    if output := _find_output_containing(path):
        raise InputError(
            f"{os.fspath(path)} is an input, and would be overwritten by the output {output.name}. "
            "Choose another output."
        )


def is_own_output(path: PathLike) -> bool:
    """Whether a file that a folder or a glob brings is this job's output from an earlier run."""
    output = _find_output_containing(path)
    return output is not None and output.is_own()


@contextlib.contextmanager
def _hold_lock(output: _Output) -> Iterator[None]:
    """The lock is a file beside the output, where runs on other machines see it too."""
    from filelock import FileLock, Timeout

    new_folders = [parent for parent in output.real_path.parents if not parent.exists()]
    output.real_path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(files.make_hidden_path(output.real_path, "lock"), timeout=0)
    try:
        lock.acquire()
        files.clear_unfinished(output.real_path)
    except Timeout:
        raise InputError(
            f"another run is writing {output.name}. Wait for it, or choose another place."
        ) from None
    except (OSError, NotImplementedError):
        log.warning("%s cannot be locked here. Let no other run write it meanwhile.", output.name)

    try:
        yield
    finally:
        # The file is removed while it is still locked, so that no other run locks a dead file.
        with contextlib.suppress(OSError):
            Path(lock.lock_file).unlink()
        with contextlib.suppress(OSError):
            lock.release()
        for folder in new_folders:
            with contextlib.suppress(OSError):  # it stays if the run has written into it
                folder.rmdir()


@contextlib.contextmanager
def lock_outputs(
    *paths: PathLike | None, folder: bool = False, is_own: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Reserve the places that a job will write. Enter this before reading anything.

    `is_own` says whether what is there now came from an earlier run of the same job. If so, a
    corpus folder that holds it skips it. If not, reading it refuses the run.
    """
    with contextlib.ExitStack() as stack:
        for path in paths:
            if not path:
                continue
            output = _Output(Path(path), is_own)
            files.check_writable(output.name, folder=folder)
            for other in _outputs.get():
                if other.contains(output.real_path) or output.contains(other.real_path):
                    raise InputError(
                        f"{output.name} and {other.name} are both written, and one would be "
                        "overwritten. Choose places apart."
                    )
            stack.enter_context(_hold_lock(output))
            previous = _outputs.set((*_outputs.get(), output))
            stack.callback(_outputs.reset, previous)
        yield
