"""Fetch a tokenizer's or a model's files from the Hugging Face hub.

`huggingface_hub` does the downloading, the caching and the retrying. This module chooses which
files to ask for, and turns the client's errors into one-line messages.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from korean_tok.support.errors import UnavailableError
from korean_tok.support.progress import log

_ADVICE_BY_STATUS = {
    401: "it is gated, private or misspelt. Check the name; for access, accept its terms on the "
    "hub and set HF_TOKEN",
    403: "access was refused with a 403. A proxy or a firewall may be the cause. Check that this "
    "machine may reach the hub, and that HF_TOKEN may read the repository",
    429: "the hub is limiting requests (429). Wait a few minutes, or set HF_TOKEN",
}
_GATED_ADVICE = "it is gated. Accept its terms on the hub, and set HF_TOKEN"


class _NoAnswerError(UnavailableError):
    """The hub was not asked, or could not be reached."""


class _ServerError(UnavailableError):
    """The hub answered with an error that may pass."""


class _AbsentError(UnavailableError):
    """The hub answered that the repository has no such file."""


def _walk_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _is_failed_lookup(error: BaseException) -> bool:
    """Whether an error is that of the HEAD request, with which the client looks a file up."""
    # The client's HTTP library varies with its version, but each puts the request on its errors.
    try:
        return bool(error.request.method == "HEAD")  # type: ignore[attr-defined]
    except (AttributeError, RuntimeError):  # httpx raises the second where there was no request
        return False


def _translate_error(error: Exception, repo: str, filename: str) -> UnavailableError:
    """Return our error for one of the client's.

    The client raises `LocalEntryNotFoundError` for a server error and for a dead network alike,
    so it is the error's cause that tells them apart. Only a 404 to the look-up means that the
    file is absent. Otherwise a failing server could give a tokenizer without its config.
    """
    from huggingface_hub.errors import OfflineModeIsEnabled

    out_of_reach = _NoAnswerError("the hub is out of reach. Check the network")
    for cause in _walk_causes(error):
        if isinstance(cause, OfflineModeIsEnabled):  # HF_HUB_OFFLINE is set
            return out_of_reach
        if not _is_failed_lookup(cause):
            continue
        response = getattr(cause, "response", None)
        if response is None:
            return out_of_reach
        status = response.status_code
        if status == 404:
            return _AbsentError(f"{repo} has no {filename}")
        if response.headers.get("X-Error-Code") == "GatedRepo":
            return UnavailableError(f"{repo}: {_GATED_ADVICE}")
        if status in _ADVICE_BY_STATUS:
            return UnavailableError(f"{repo}: {_ADVICE_BY_STATUS[status]}")
        return _ServerError(f"{repo}: the hub answered {status} for {filename}. Try again later")
    return UnavailableError(f"{repo}: the download of {filename} failed. Try again")


def _download(repo: str, filename: str, commit: str | None, *, force: bool) -> Path | None:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repo, filename, revision=commit, force_download=force))
    except Exception as error:  # the HTTP library, and so its errors, vary with the version
        translated = _translate_error(error, repo, filename)
        if isinstance(translated, _AbsentError):
            return None
        raise translated from error


def _fetch_file(repo: str, filename: str, commit: str | None, *, offline: bool) -> Path | None:
    """Return the file's path in the cache, or None if the repository is known to lack it."""
    import huggingface_hub

    # The cache is asked first, since `hf_hub_download` uses the network even for a cached file.
    cached = huggingface_hub.try_to_load_from_cache(repo, filename, revision=commit)
    if isinstance(cached, str):
        return Path(cached)
    if cached is not None:  # the client's mark for a file that gave a 404 before
        return None
    if offline:
        raise _NoAnswerError("offline, and not in the cache")
    try:
        # On a network that drops packets, the client's retries take over six minutes. It has no
        # setting for them, but it does not retry the look-up of a forced download.
        return _download(repo, filename, commit, force=True)
    except _ServerError:  # the hub is there, so the client's retries are worth waiting for
        return _download(repo, filename, commit, force=False)


def _is_cached(repo: str, filenames: Sequence[str]) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return any(isinstance(try_to_load_from_cache(repo, name), str) for name in filenames)


def list_files(repo: str, commit: str, folder: str = "") -> list[str]:
    """Return the names of a repository's files at any depth, or those in one of its folders."""
    from huggingface_hub import HfApi, constants

    try:
        api = HfApi(constants.ENDPOINT)
        entries = api.list_repo_tree(repo, folder or None, recursive=True, revision=commit)
        return [entry.path for entry in entries if hasattr(entry, "blob_id")]
    except Exception as error:  # the HTTP library, and so its errors, vary with the version
        is_absent = getattr(getattr(error, "response", None), "status_code", None) == 404
        if not (folder and is_absent):
            listed = folder or "its files"
            log.warning("%s: the hub did not list %s, so files may be missing.", repo, listed)
        return []


def _fetch_from_repo(
    repo: str, main: Sequence[str], beside: Sequence[str], *, offline: bool
) -> Path:
    # Each file that neither the cache nor the hub could account for, with the reason.
    unanswered: list[tuple[str, _NoAnswerError]] = []

    def fetch_if_possible(filename: str, commit: str | None) -> Path | None:
        cache_only = offline or bool(unanswered)  # wait for a silent hub only once
        try:
            return _fetch_file(repo, filename, commit, offline=cache_only)
        except _NoAnswerError as error:
            unanswered.append((filename, error))
            return None

    was_cached = _is_cached(repo, main)
    for filename in main:
        main_path = fetch_if_possible(filename, None)
        if main_path is not None:
            break
    else:
        if unanswered:
            _, first_error = unanswered[0]
            raise first_error
        raise UnavailableError(f"{repo} has no such files. Check the name")

    # The cache names each snapshot's folder after its commit.
    commit = main_path.parent.name
    for name in beside:
        if not name.endswith("/"):
            fetch_if_possible(name, commit)
        elif not was_cached:  # the cache keeps no listings, and a cached name needs no network
            for filename in list_files(repo, commit, name.rstrip("/")):
                fetch_if_possible(filename, commit)
    if unanswered:
        log.warning(
            "%s: the cache does not say whether it has %s, and the hub could not be asked. Its "
            "added tokens, roles or chat template may be missing. Run it once with a network.",
            repo,
            ", ".join(filename for filename, _ in unanswered),
        )
    return main_path


def fetch(
    repos: Sequence[str], main: Sequence[str], beside: Sequence[str], *, offline: bool
) -> Path:
    """Return the cached path of a repository's main file, with its companions in the same folder.

    Args:
        repos: Mirrors of one repository. Those already in the cache are tried first.
        main: Candidates for the main file. The first that the repository has is taken.
        beside: Companion files, which may be absent. They come from the main file's commit. A name
            that ends in `/` stands for every file in that folder.
        offline: Use only the cache, and warn if it cannot say whether a companion exists.

    Raises:
        UnavailableError: No mirror gave the files. The message is that of the first one tried.
    """
    errors = []
    for repo in sorted(repos, key=lambda repo: _is_cached(repo, main), reverse=True):
        try:
            return _fetch_from_repo(repo, main, beside, offline=offline)
        except _NoAnswerError:  # the other mirrors are on the same hub
            raise
        except UnavailableError as error:
            errors.append(error)
    raise errors[0]
