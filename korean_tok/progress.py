"""How long jobs report without printing: notices go to a logger, progress to a listener."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

log = logging.getLogger("korean_tok")

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _unheard(title: str, total: int | None) -> Iterator[Advance]:
    yield lambda amount: None


listener: ContextVar[Listener] = ContextVar("listener", default=_unheard)


def stage(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Open a stage of `total` steps; the value of the `with` advances it."""
    return listener.get()(title, total)
