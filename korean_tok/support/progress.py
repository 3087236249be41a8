"""How long jobs report without printing: notices go to a logger, progress to a listener."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

log = logging.getLogger("korean_tok")

Advance = Callable[[int], None]
Listener = Callable[[str, int | None, bool], AbstractContextManager[Advance]]


@contextmanager
def _unheard(title: str, total: int | None, in_bytes: bool) -> Iterator[Advance]:
    yield lambda amount: None


listener: ContextVar[Listener] = ContextVar("listener", default=_unheard)


def format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def stage(
    title: str, total: int | None = None, *, in_bytes: bool = False
) -> AbstractContextManager[Advance]:
    """Open a stage of `total` steps; the value of the `with` advances it."""
    return listener.get()(title, total, in_bytes)
