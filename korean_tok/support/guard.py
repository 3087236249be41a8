"""The one guard for outputs, so that no run removes what it did not write.

An output replaces only an earlier one of its kind, unless the user says to overwrite. Even then it
never replaces an input, and never has two writers.

A job calls `lock_outputs` with what it will write, and each reader calls `check_input` on every
file that it opens. So the guard needs no list of the options that lead to files, and it sees the
files inside folders and globs. The job then writes through `replace_file` or `replace_folder`,
which check again at the last moment.
"""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

from korean_tok.support import file_versions, files
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.output_kinds import OutputKind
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

    def __init__(self, name: Path, overwrite: bool) -> None:
        self.name = name  # as the user wrote it
        self.real_path = Path(os.path.realpath(name))
        self.overwrite = overwrite
        self._inode = _read_inode(self.real_path)
        self._is_folder = os.path.isdir(self.real_path)  # noqa: PTH112 - pathlib may raise

    def contains(self, real_path: Path) -> bool:
        if real_path.is_relative_to(self.real_path):
            return True
        if self._inode is None:
            return False
        places = [real_path, *real_path.parents] if self._is_folder else [real_path]
        return any(self._inode == _read_inode(place) for place in places)


_outputs: ContextVar[tuple[_Output, ...]] = ContextVar("outputs", default=())


def _find_output_containing(path: PathLike) -> _Output | None:
    outputs = _outputs.get()
    if not outputs:
        return None
    # A link inside an output folder would go with that folder, wherever it leads.
    places = {Path(os.path.realpath(path)), Path(os.path.realpath(Path(path).parent))}
    for output in outputs:
        if any(output.contains(place) for place in places):
            return output
    return None


def check_input(path: PathLike) -> None:
    """Refuse the run if it would write over this file, and note which version it reads."""
    if output := _find_output_containing(path):
        raise InputError(
            f"{os.fspath(path)} is an input, and would be overwritten by the output {output.name}. "
            "Choose another output."
        )
    file_versions.note_input(Path(path))


def is_output(path: PathLike) -> bool:
    """Whether the running job will write over this file."""
    return _find_output_containing(path) is not None


def _check_replaceable(path: Path, kind: OutputKind, overwrite: bool) -> None:
    """Refuse a place that cannot be written, or that holds something which must be kept."""
    files.check_writable(path, folder=kind.is_folder)
    if kind.is_folder and Path.cwd().is_relative_to(path.resolve()):
        raise InputError(f"{path} is or holds the working directory. Name a folder inside it.")
    locked = _find_output_containing(path)
    if overwrite or (locked and locked.overwrite) or not path.exists():
        return
    if obstacle := kind.find_obstacle(path):
        lost = f"all that {path} holds" if kind.is_folder else "it"
        raise InputError(
            f"{obstacle}, and would be overwritten. Choose another output. Or, if this run does "
            f"not read it, pass --overwrite (in Python, overwrite=True) to delete {lost}."
        )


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
def reserve(path: Path, *, overwrite: bool = False) -> Iterator[None]:
    """Keep other runs, and this run's inputs and other outputs, out of a place."""
    output = _Output(path, overwrite)
    for other in _outputs.get():
        if other.contains(output.real_path) or output.contains(other.real_path):
            raise InputError(
                f"{output.name} and {other.name} are both written, and one would be "
                "overwritten. Choose places apart."
            )
    with _hold_lock(output):
        previous = _outputs.set((*_outputs.get(), output))
        try:
            yield
        finally:
            _outputs.reset(previous)


@contextlib.contextmanager
def lock_outputs(
    *outputs: tuple[PathLike | None, OutputKind], overwrite: bool = False
) -> Iterator[None]:
    """Check and reserve the places that a job will write. Enter this before reading anything.

    Each output is a path and its kind. The path is None if the user did not ask for that output.
    """
    wanted = [(Path(path), kind) for path, kind in outputs if path]
    if overwrite and not wanted:
        raise InputError("--overwrite is for an output, and this run writes none. Leave it out.")
    with contextlib.ExitStack() as stack:
        for path, kind in wanted:
            _check_replaceable(path, kind, overwrite)
            stack.enter_context(reserve(path, overwrite=overwrite))
        with file_versions.watch_inputs():
            yield


@contextlib.contextmanager
def replace_file(path: Path, kind: OutputKind, *, overwrite: bool = False) -> Iterator[Path]:
    """Give a scratch path, which takes the place of `path` if the block succeeds.

    `overwrite` is for a `save` method. A job has already told `lock_outputs`.
    """

    def check_again() -> None:
        file_versions.check_inputs_unchanged()
        _check_replaceable(path, kind, overwrite)

    _check_replaceable(path, kind, overwrite)
    with files.atomic_file(path, check_again) as scratch:
        yield scratch


@contextlib.contextmanager
def replace_folder(path: Path, kind: OutputKind, *, overwrite: bool = False) -> Iterator[Path]:
    """Give an empty folder, which takes the place of `path` if the block succeeds."""

    def check_again() -> None:
        file_versions.check_inputs_unchanged(ignored_folder=new_folder)
        _check_replaceable(path, kind, overwrite)

    _check_replaceable(path, kind, overwrite)
    with files.atomic_folder(path, check_again) as new_folder:
        yield new_folder


def write_output(
    path: PathLike, kind: OutputKind, content: str | bytes, *, overwrite: bool = False
) -> None:
    """Write an output that is one file. `overwrite` is as in `replace_file`."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with replace_file(Path(path), kind, overwrite=overwrite) as scratch:
        scratch.write_bytes(content)
