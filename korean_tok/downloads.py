"""Files known by name: looked up in KOREAN_TOK_DATA, then in the cache, then downloaded."""

import hashlib
import http.client
import os
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from korean_tok.errors import UnavailableError
from korean_tok.files import cache_folder, write_file

TIMEOUT = 5  # seconds without an answer before a host counts as out of reach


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
        with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
            content = response.read()
    except (OSError, http.client.HTTPException) as error:
        raise unavailable(name, "the download failed", relative) from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise unavailable(name, "the download has the wrong checksum", relative)
    write_file(cached, content)
    return cached


def _cached_on_hub(repo: str, filename: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(repo, filename)
    return Path(cached) if isinstance(cached, str) else None


def _download_from_hub(repo: str, filename: str) -> Path | None:
    import huggingface_hub as hub

    try:
        # The client's own download retries for a long time; one quick probe does not.
        hub.get_hf_file_metadata(hub.hf_hub_url(repo, filename), timeout=TIMEOUT)
        return Path(hub.hf_hub_download(repo, filename))
    except Exception as error:  # the HTTP library, and so its errors, vary with the version
        if getattr(error, "response", None) is None:
            raise ConnectionError("the hub is out of reach") from error
        return None


def hub_folder(
    repos: Sequence[str], main: Sequence[str], companions: Sequence[str], *, offline: bool
) -> Path | None:
    """The folder of the first repository that has one of the `main` files."""
    for repo in repos:
        for filename in main:
            if found := _cached_on_hub(repo, filename):
                return found.parent
    if offline:
        return None
    try:
        for repo in repos:
            downloaded = [path for name in main if (path := _download_from_hub(repo, name))]
            if downloaded:
                for filename in companions:
                    _download_from_hub(repo, filename)
                return downloaded[0].parent
    except ConnectionError:
        pass
    return None
