"""numba's compiler, as a decorator that keeps a function's type."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def jit(function: _Function, **options: Any) -> _Function:
    """Compile on first call. Keep such functions at top level: numba 0.68 miscompiles closures."""
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # nowhere to write the cache
        return cast(_Function, numba.njit(nogil=True, **options)(function))


def inlined(function: _Function) -> _Function:
    """Inline into the caller, which avoids numba's reference counting on array arguments."""
    return jit(function, inline="always")
