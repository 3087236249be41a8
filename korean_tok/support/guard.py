"""The one guard for outputs: none replaces an input, is read back as one, or has two writers.

A job names what it will write, and each reader names every file that it opens. So the guard needs
no list of the options that lead to files, and it sees folders and globs once they are expanded.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from korean_tok.support import files
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.progress import log


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for two spellings of one file, where the file system ignores case."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if found.st_ino else None


@dataclass
class _Output:
    name: Path
    is_own: Callable[[], bool]  # whether an earlier run of the same kind wrote what is there
    place: Path = field(init=False)

    def __post_init__(self) -> None:
        self.place = Path(os.path.realpath(self.name))
        self._identity = _identity(self.place)

    def covers(self, real: Path) -> bool:
        return real.is_relative_to(self.place) or (
            self._identity is not None and self._identity == _identity(real)
        )


_outputs: ContextVar[tuple[_Output, ...]] = ContextVar("outputs", default=())


def _covering(path: PathLike) -> _Output | None:
    outputs = _outputs.get()
    real = Path(os.path.realpath(path)) if outputs else Path()
    return next((output for output in outputs if output.covers(real)), None)


def check_input(path: PathLike) -> None:
    """Refuse the run if it would write over this file."""
    if output := _covering(path):
        raise InputError(
            f"{os.fspath(path)} is an input, and would be overwritten by the output {output.name}. "
            "Choose another output."
        )


def is_own_output(path: PathLike) -> bool:
    """Whether a file found in a folder or by a glob is this output, from an earlier run."""
    output = _covering(path)
    return output is not None and output.is_own()


@contextlib.contextmanager
def _locked(output: _Output) -> Iterator[None]:
    """The lock lies beside the output, where runs on other machines see it too."""
    from filelock import FileLock, Timeout

    made = [parent for parent in output.place.parents if not parent.exists()]
    output.place.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(files.make_hidden_path(output.place, "lock"), timeout=0)
    try:
        lock.acquire()
        files.clear_unfinished(output.place)
    except Timeout:
        raise InputError(
            f"another run is writing {output.name}. Wait for it, or choose another place."
        ) from None
    except (OSError, NotImplementedError):
        log.warning("%s cannot be locked here. Let no other run write it meanwhile.", output.name)
    try:
        yield
    finally:
        # Removed while it is held, where the system allows, so that no run locks a dead file.
        for step in (Path(lock.lock_file).unlink, lock.release, *(parent.rmdir for parent in made)):
            with contextlib.suppress(OSError):
                step()


@contextlib.contextmanager
def lock_outputs(
    *paths: PathLike | None, folder: bool = False, is_own: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Claim outputs. Enter this before reading anything, and write inside it."""
    with contextlib.ExitStack() as stack:
        for path in filter(None, paths):
            output = _Output(Path(path), is_own)
            files.check_writable(output.name, folder=folder)
            for other in _outputs.get():
                if other.covers(output.place) or output.covers(other.place):
                    raise InputError(
                        f"{output.name} and {other.name} are both written, and one would be "
                        "overwritten. Choose places apart."
                    )
            stack.enter_context(_locked(output))
            stack.callback(_outputs.reset, _outputs.set((*_outputs.get(), output)))
        yield
