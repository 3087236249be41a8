"""Fetch data files that are known by name, such as the gold sets.

A file is looked for in the folder KOREAN_TOK_DATA, then in the cache, and only then downloaded.
"""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from korean_tok.support.errors import NotDownloadedError
from korean_tok.support.files import get_cache_folder, write_file
from korean_tok.support.progress import log
from korean_tok.support.web import WebFile

_TIMEOUT_SECONDS = 5  # a host that is silent for this long counts as out of reach


def find_local_data(relative: str) -> Path | None:
    """Return the path of `relative` under KOREAN_TOK_DATA, if that is set and has the file."""
    root = os.environ.get("KOREAN_TOK_DATA")
    if not root:
        return None
    path = Path(root, relative)
    return path if path.exists() else None


def warn_of_failures(failures: Sequence[NotDownloadedError]) -> None:
    """Say in one line what is missing, why the first of them failed, and how to supply them."""
    first, *others = failures
    cause, _, _advice = first.reason.partition(". ")
    log.warning(
        "could not download %s. To supply the files, set KOREAN_TOK_DATA to a folder with %s.",
        ", ".join([f"{first.name} ({cause})", *(failure.name for failure in others)]),
        ", ".join(failure.data_path for failure in failures),
    )


def fetch(name: str, relative: str, url: str, sha256: str, *, offline: bool) -> Path:
    """Return the local path of a named file, which is downloaded at most once.

    Args:
        name: What the user calls the file, for messages.
        relative: Its path under KOREAN_TOK_DATA and under the cache folder.
        url: Where to download it from.
        sha256: The hash that a cached or downloaded copy must have. The user's copy in
            KOREAN_TOK_DATA is not checked.
        offline: Fail rather than download.
    """
    if local_path := find_local_data(relative):
        return local_path
    cached = get_cache_folder() / relative
    if cached.is_file() and hashlib.sha256(cached.read_bytes()).hexdigest() == sha256:
        return cached
    if offline:
        raise NotDownloadedError(name, "offline, and not in the cache", relative)
    try:
        with WebFile(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.readall()
    except OSError as error:
        raise NotDownloadedError(name, "the download failed", relative) from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise NotDownloadedError(name, "the download has the wrong checksum", relative)
    write_file(cached, content)
    return cached
