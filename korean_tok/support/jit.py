"""numba's compiler, as a decorator that keeps a function's type."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from korean_tok.support.progress import log

_Function = TypeVar("_Function", bound=Callable[..., Any])


def jit(function: _Function, **options: Any) -> _Function:
    """Compile on first call. Keep such functions at top level: numba 0.68 miscompiles closures."""
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # nowhere to write the cache
        return cast(_Function, numba.njit(nogil=True, **options)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]  # numba has no types
    """Tells the user once why nothing seems to happen. numba calls it only on a cache miss."""

    has_logged = False

    def on_start(self, _: event.Event) -> None:
        if not self.has_logged:
            self.has_logged = True
            log.info("Compiling part of the trainer, which makes a first run slower.")

    def on_end(self, _: event.Event) -> None:
        pass


def announce_compiling() -> AbstractContextManager[None]:
    """Log a notice if any function has to be compiled inside this `with` block."""
    listening: AbstractContextManager[None] = event.install_listener(
        "numba:compile", _CompileNotice()
    )
    return listening


def inlined(function: _Function) -> _Function:
    """Inline into the caller, which avoids numba's reference counting on array arguments."""
    return jit(function, inline="always")
