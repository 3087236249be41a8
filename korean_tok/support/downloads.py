"""Files known by name: looked up in KOREAN_TOK_DATA, then in the cache, then downloaded."""

import hashlib
import os
from pathlib import Path

from korean_tok.support.errors import UnavailableError
from korean_tok.support.files import cache_folder, write_file
from korean_tok.support.web import TIMEOUT, WebFile


def local_data(relative: str) -> Path | None:
    root = os.environ.get("KOREAN_TOK_DATA")
    return Path(root, relative) if root and Path(root, relative).exists() else None


def unavailable(name: str, reason: str, relative: str) -> UnavailableError:
    return UnavailableError(
        f"{name} is not available ({reason}). To supply it, set KOREAN_TOK_DATA to a folder "
        f"that holds {relative}."
    )


def fetch(name: str, relative: str, url: str, sha256: str, *, offline: bool) -> Path:
    """The file `relative`, downloaded at most once and checked against its hash."""
    if found := local_data(relative):
        return found
    cached = cache_folder() / relative
    if cached.is_file() and hashlib.sha256(cached.read_bytes()).hexdigest() == sha256:
        return cached
    if offline:
        raise unavailable(name, "offline, and not in the cache", relative)
    try:
        with WebFile(url, timeout=TIMEOUT) as response:
            content = response.readall()
    except OSError as error:
        raise unavailable(name, "the download failed", relative) from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise unavailable(name, "the download has the wrong checksum", relative)
    write_file(cached, content)
    return cached
