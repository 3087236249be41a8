"""Temporary folders that go when their run ends or, if it was killed, when the next one starts."""

import contextlib
import functools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

_PREFIX = "korean-tok-"
_LOCK = ".lock"
_READY = ".locked"  # made once the lock is held, so that a folder is not taken for abandoned before


@functools.cache
def _clear_abandoned(root: str) -> None:
    """The system frees a dead process's lock, so a folder whose lock can be taken has no owner."""
    from filelock import FileLock

    for ready in Path(root).glob(f"{_PREFIX}*/{_READY}"):
        with contextlib.suppress(OSError, NotImplementedError):  # a Timeout is an OSError
            with FileLock(ready.with_name(_LOCK), timeout=0):
                pass
            shutil.rmtree(ready.parent, ignore_errors=True)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give an empty folder, and remove it when the block ends."""
    from filelock import FileLock

    _clear_abandoned(tempfile.gettempdir())
    root = Path(tempfile.mkdtemp(prefix=_PREFIX))
    lock = FileLock(root / _LOCK, timeout=0, thread_local=False)
    try:
        with contextlib.suppress(OSError, NotImplementedError):
            lock.acquire()
            (root / _READY).touch()
        (root / "files").mkdir()
        yield root / "files"
    finally:
        lock.release()
        shutil.rmtree(root, ignore_errors=True)
