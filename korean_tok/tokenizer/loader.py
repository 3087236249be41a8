"""Turn whatever the user calls a tokenizer (a folder, a file, a hub id or a name) into one."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import downloads, hub
from korean_tok.support.errors import InputError, UnavailableError
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import auto_tokenizer
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.with_mecab import MECAB_PREFIX, WithMecab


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
        raise downloads.make_unavailable_error(name, str(error), data_path) from error


def _fetch_by_hub_id(name: str, offline: bool) -> Path:
    """Return the main file of a hub repository's tokenizer."""
    if not HUB_ID.fullmatch(name):
        raise InputError(
            f"{name}: no such tokenizer. Give a folder, a file, a hub id such as "
            f"openai-community/gpt2, or one of: {', '.join(_NAMED_TOKENIZERS)}."
        )
    try:
        return hub.fetch(
            [name], auto_tokenizer.STOCK_FILES, auto_tokenizer.SIDE_FILES, offline=offline
        )
    except UnavailableError as error:
        where = "is in the cache" if offline else "could be downloaded from the hub"
        raise UnavailableError(
            f"{name} is not a folder here, and no tokenizer of that name {where}: {error}."
        ) from error


def load(name: Tokenizer | PathLike, analyser: Analyser, *, offline: bool = False) -> Tokenizer:
    """Return the tokenizer that `name` stands for.

    Args:
        name: A tokenizer, which is returned as it is. Otherwise the first of these that fits:
            `koalpaca` or `polyglot-ko`, a folder, a file, `mecab+` before another name, a hub id.
        analyser: What cuts the text, if the tokenizer needs MeCab.
        offline: Do not download anything.
    """
    if isinstance(name, Tokenizer):
        return name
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
    return auto_tokenizer.load_file(_fetch_by_hub_id(name, offline), name, analyser)
