"""Files from the Hugging Face hub, by way of its own cache."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from korean_tok.support.errors import UnavailableError
from korean_tok.support.progress import log
from korean_tok.support.web import RETRIED, TIMEOUT, pauses

_CAUSES = {
    401: "it is gated, private or misspelt. Check the name; for access, accept its terms on the "
    "hub and set HF_TOKEN",
    403: "it is gated, and access was refused. Accept its terms on the hub, and set HF_TOKEN",
    429: "the hub is limiting requests (429). Wait a few minutes, or set HF_TOKEN",
}


class _NoAnswerError(UnavailableError):
    """The hub was not asked, or could not be reached."""


def _is_there(repo: str, filename: str, revision: str | None) -> bool:
    """Only a 404 means no. The client's own download retries for minutes; this probe does not."""
    import huggingface_hub as hub

    for pause in pauses():
        time.sleep(pause)
        try:
            url = hub.hf_hub_url(repo, filename, revision=revision)
            hub.get_hf_file_metadata(url, timeout=TIMEOUT)
            return True
        except Exception as error:  # the HTTP library, and so its errors, vary with the version
            if (response := getattr(error, "response", None)) is None:
                raise _NoAnswerError("the hub is out of reach. Check the network") from error
            if (status := response.status_code) == 404:
                return False
            if status not in RETRIED or status in _CAUSES:  # the hub's limits last for minutes
                break
    cause = _CAUSES.get(status, f"the hub answered {status} for {filename}. Try again later")
    raise UnavailableError(f"{repo}: {cause}")


def _file(repo: str, filename: str, revision: str | None, offline: bool) -> Path | None:
    """None where the repository is known to lack the file."""
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(repo, filename, revision=revision)
    if cached is not None:
        return Path(cached) if isinstance(cached, str) else None
    if offline:
        raise _NoAnswerError("offline, and not in the cache")
    if not _is_there(repo, filename, revision):
        with contextlib.suppress(Exception):  # it fails too, and notes the absence in the cache
            hub.hf_hub_download(repo, filename, revision=revision)
        return None
    try:
        return Path(hub.hf_hub_download(repo, filename, revision=revision))
    except Exception as error:
        raise UnavailableError(f"{repo}: the download of {filename} failed. Try again") from error


def _from_repo(repo: str, main: Sequence[str], beside: Sequence[str], offline: bool) -> Path:
    found, unknown, silence = None, [], None

    def get(filename: str) -> Path | None:
        nonlocal silence
        try:  # the companions come from the same commit as the main file
            return _file(repo, filename, found and found.parent.name, offline or bool(silence))
        except _NoAnswerError as error:
            silence = silence or error
            unknown.append(filename)
            return None

    found = next(filter(None, map(get, main)), None)
    if found is None:
        raise silence or UnavailableError(f"{repo} has no such files. Check the name")
    for filename in beside:
        get(filename)
    if unknown:
        log.warning(
            "%s: the cache does not say whether it has %s, and the hub could not be asked. Its "
            "added tokens, roles or chat template may be missing. Run it once with a network.",
            *(repo, ", ".join(unknown)),
        )
    return found


def fetch(
    repos: Sequence[str], main: Sequence[str], beside: Sequence[str], *, offline: bool
) -> Path:
    """The first of the `main` files that a repository has, with those of `beside` around it."""
    from huggingface_hub import try_to_load_from_cache

    def is_cached(repo: str) -> bool:
        return any(isinstance(try_to_load_from_cache(repo, name), str) for name in main)

    errors = []
    for repo in sorted(repos, key=is_cached, reverse=True):
        try:
            return _from_repo(repo, main, beside, offline)
        except _NoAnswerError:
            raise
        except UnavailableError as error:
            errors.append(error)
    raise errors[0]
