"""Find a tiktoken encoding by its own name or by a model's, with tiktoken's loader and cache.

Our size for an encoding counts its tokens. tiktoken's `n_vocab` may be higher, since it also counts
the unused ids between them.
"""

import contextlib
import importlib.util
import re
from collections.abc import Iterator
from typing import Any

from korean_tok.support.errors import UnavailableError
from korean_tok.support.progress import log

_LOOKS_LIKE_PATH = re.compile(r"[/\\]|\.[A-Za-z]+$")


def is_installed() -> bool:
    return importlib.util.find_spec("tiktoken") is not None


def find_encoding_name(name: str) -> str | None:
    """Return `o200k_base` for itself and for `gpt-4o`, or None if tiktoken knows no such name."""
    # tiktoken goes by how a name starts, so it would take a mistyped gpt-4-ko.json for a model.
    if _LOOKS_LIKE_PATH.search(name) or not is_installed():
        return None
    import tiktoken

    if name in tiktoken.list_encoding_names():
        return name
    try:
        encoding_name: str = tiktoken.encoding_name_for_model(name)
    except KeyError:
        return None
    log.info("%s is taken for an OpenAI model, whose encoding is %s.", name, encoding_name)
    return encoding_name


@contextlib.contextmanager
def _forbid_downloads() -> Iterator[None]:
    """tiktoken has no offline mode. It calls `read_file` only for what its cache lacks."""
    import tiktoken.load

    read_file = tiktoken.load.read_file

    def read_local_file(path: str) -> Any:
        if "://" in path:
            raise ConnectionError("offline")
        return read_file(path)

    tiktoken.load.read_file = read_local_file
    try:
        yield
    finally:
        tiktoken.load.read_file = read_file


def fetch_encoding(encoding_name: str, *, offline: bool) -> Any:
    """Return tiktoken's `Encoding` of this name."""
    import tiktoken

    try:
        with _forbid_downloads() if offline else contextlib.nullcontext():
            return tiktoken.get_encoding(encoding_name)
    except (OSError, ValueError) as error:  # the second is for a download with the wrong hash
        reason = "--offline forbids a download" if offline else "it could not be downloaded"
        raise UnavailableError(
            f"{encoding_name} is not in tiktoken's cache, and {reason}. Copy that cache from "
            "another machine and set TIKTOKEN_CACHE_DIR to it, or give the path of "
            f"{encoding_name}.tiktoken."
        ) from error
