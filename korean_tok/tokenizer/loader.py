"""Turn whatever the user calls a tokenizer (a folder, a file, a hub id or a name) into one."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import ANALYSERS
from korean_tok.support import downloads, hub
from korean_tok.support.errors import InputError, NotDownloadedError, UnavailableError
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import auto_tokenizer, live_objects, tiktoken_names
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.with_mecab import MECAB_PREFIX, WithMecab
from korean_tok.tokenizer.live_objects import LiveTokenizer, UncompiledTokenizer

# What a user may give wherever a tokenizer is taken.
TokenizerArgument = Tokenizer | LiveTokenizer | UncompiledTokenizer | PathLike


class _Location(NamedTuple):
    data_path: str  # the file under KOREAN_TOK_DATA
    repos: tuple[str, ...]  # the hub repositories that have a file of the same name


_NAMED_TOKENIZERS = {
    "koalpaca": _Location(
        "tokenizers/llama/tokenizer.model",
        ("beomi/KoAlpaca-llama-1-7b", "huggyllama/llama-7b", "hf-internal-testing/llama-tokenizer"),
    ),
    "polyglot-ko": _Location(
        "tokenizers/polyglot-ko/tokenizer.json", ("EleutherAI/polyglot-ko-1.3b",)
    ),
}

# A hub id is `owner/name`. Each part has up to 96 letters, digits, `_`, `.` and `-`. It neither
# starts nor ends with `.` or `-`, and holds no `--` or `..`. The id does not end in `.git`.
_HUB_ID_PART = r"\w(?:(?!--|\.\.)[\w.-]){0,95}(?<![.-])"
HUB_ID = re.compile(rf"{_HUB_ID_PART}/{_HUB_ID_PART}(?<!\.git)", re.ASCII)


def _fetch_by_name(name: str, offline: bool) -> Path:
    """Return the main file of `koalpaca` or `polyglot-ko`."""
    data_path, repos = _NAMED_TOKENIZERS[name]
    if local_path := downloads.find_local_data(data_path):
        return local_path
    try:
        return hub.fetch(
            repos,
            [Path(data_path).name],
            auto_tokenizer.SIDE_FILES,
            offline=offline,
        )
    except UnavailableError as error:
        raise NotDownloadedError(name, str(error), data_path) from error


def _make_unknown_name_error(name: str) -> InputError:
    if name in ANALYSERS:
        return InputError(
            f"{name} is an analyser, which has no vocabulary. Give a tokenizer here, or use "
            f"segment --segmenter {name}."
        )
    message = (
        f"{name}: no such tokenizer. Give a folder, a file, a hub id such as "
        f"openai-community/gpt2, {', '.join(_NAMED_TOKENIZERS)}, or one of tiktoken's names, such "
        "as gpt-4o or o200k_base."
    )
    if not tiktoken_names.is_installed():
        message += ' Those need tiktoken. In the korean-tok folder, run: pip install ".[tiktoken]".'
    analysers = ", ".join(ANALYSERS)
    return InputError(
        f"{message} compare, probe, segment and view also take an analyser: {analysers}."
    )


def _fetch_by_hub_id(name: str, offline: bool) -> Path:
    """Return the main file of a hub repository's tokenizer."""
    if not HUB_ID.fullmatch(name):
        raise _make_unknown_name_error(name)
    try:
        return hub.fetch(
            [name], auto_tokenizer.STOCK_FILES, auto_tokenizer.SIDE_FILES, offline=offline
        )
    except UnavailableError as error:
        where = "is in the cache" if offline else "could be downloaded from the hub"
        raise UnavailableError(
            f"{name} is not a folder here, and no tokenizer of that name {where}: {error}."
        ) from error


def _convert_object(source: object, analyser: Analyser) -> Tokenizer:
    if live_objects.find_owner(source) is not source:
        raise live_objects.make_unknown_object_error(source)
    tokenizer = live_objects.convert(source, analyser)
    if tokenizer is None:
        raise InputError(
            f"{type(source).__name__} cuts text by code of its own, so no file gives its ids. It "
            "can only be compared, or probed by search or classification."
        )
    return tokenizer


def load(name: TokenizerArgument, analyser: Analyser, *, offline: bool = False) -> Tokenizer:
    """Return the tokenizer that `name` stands for.

    Args:
        name: A tokenizer of ours, which is returned as it is, or of another library. Otherwise the
            first of these that fits: `koalpaca` or `polyglot-ko`, a folder, a file, `mecab+` before
            another name, one of tiktoken's names, a hub id.
        analyser: What cuts the text, if the tokenizer needs MeCab.
        offline: Do not download anything.
    """
    if not isinstance(name, str | os.PathLike):
        return _convert_object(name, analyser)
    name = os.fspath(name)
    if name in _NAMED_TOKENIZERS:
        return auto_tokenizer.load_file(_fetch_by_name(name, offline), name, analyser)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib refuses an unknown ~user
    if name and path.is_dir():  # an empty name would be the working directory
        return auto_tokenizer.load_folder(path, name, analyser)
    if path.is_file():
        return auto_tokenizer.load_file(path, name, analyser)
    if name.startswith(MECAB_PREFIX):
        inner = load(name.removeprefix(MECAB_PREFIX), analyser, offline=offline)
        return inner if inner.needs_mecab else WithMecab(inner, analyser)
    if encoding_name := tiktoken_names.find_encoding_name(name):
        encoding = tiktoken_names.fetch_encoding(encoding_name, offline=offline)
        return live_objects.convert_tiktoken(encoding, name)
    return auto_tokenizer.load_file(_fetch_by_hub_id(name, offline), name, analyser)
