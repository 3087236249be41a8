"""Optional dependencies."""

import importlib
from typing import Any

from korean_tok.support.errors import InputError


def make_missing_extra_error(module: str, extra: str) -> InputError:
    return InputError(
        f'this needs {module}. In the korean-tok folder, run: pip install ".[{extra}]"'
    )


def require(module: str, extra: str) -> Any:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise make_missing_extra_error(module, extra) from error
