"""How a job reports without printing: notices go to a logger, and progress to a listener.

The command installs a listener that draws progress bars. In Python there is none.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

log = logging.getLogger("korean_tok")

Advance = Callable[[int], None]  # it takes the number of steps that were just done
Listener = Callable[[str, int | None, bool], AbstractContextManager[Advance]]


@contextmanager
def _ignore_progress(title: str, total: int | None, in_bytes: bool) -> Iterator[Advance]:
    yield lambda amount: None


listener: ContextVar[Listener] = ContextVar("listener", default=_ignore_progress)


def track_stage(
    title: str, total: int | None = None, *, in_bytes: bool = False
) -> AbstractContextManager[Advance]:
    """Open a stage of `total` steps, as in `with stage("Learning", 100) as advance: advance(1)`."""
    return listener.get()(title, total, in_bytes)


def format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} hours"
