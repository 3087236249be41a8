"""From a folder, a file, a hub id or a name to a tokenizer."""

import os
import re
from pathlib import Path

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import downloads, hub
from korean_tok.support.errors import InputError, UnavailableError
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import auto_tokenizer
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.with_mecab import PREFIX, WithMecab

# A name's file under KOREAN_TOK_DATA, and the hub repositories that hold it.
NAMES = {
    "koalpaca": (
        "tokenizers/llama/tokenizer.model",
        ("beomi/KoAlpaca-llama-1-7b", "huggyllama/llama-7b", "hf-internal-testing/llama-tokenizer"),
    ),
    "polyglot-ko": ("tokenizers/polyglot-ko/tokenizer.json", ("EleutherAI/polyglot-ko-1.3b",)),
}
_PART = r"\w(?:(?!--|\.\.)[\w.-]){0,95}(?<![.-])"
HUB_ID = re.compile(rf"{_PART}/{_PART}(?<!\.git)", re.ASCII)


def _named(name: str, offline: bool) -> Path:
    relative, repos = NAMES[name]
    try:
        return downloads.local_data(relative) or hub.fetch(
            repos, [Path(relative).name], auto_tokenizer.BESIDE, offline=offline
        )
    except UnavailableError as error:
        raise downloads.unavailable(name, str(error), relative) from error


def _from_hub(name: str, offline: bool) -> Path:
    if not HUB_ID.fullmatch(name):
        raise InputError(
            f"{name}: no such tokenizer. Give a folder, a file, a hub id such as "
            f"openai-community/gpt2, or one of: {', '.join(NAMES)}."
        )
    try:
        return hub.fetch([name], auto_tokenizer.STOCK_FILES, auto_tokenizer.BESIDE, offline=offline)
    except UnavailableError as error:
        raise UnavailableError(
            f"{name} is not a folder here, and no tokenizer of that name "
            f"{'is in the cache' if offline else 'could be downloaded from the hub'}: {error}."
        ) from error


def load(name: Tokenizer | PathLike, analyser: Analyser, *, offline: bool = False) -> Tokenizer:
    if isinstance(name, Tokenizer):
        return name
    name = os.fspath(name)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib refuses an unknown ~user
    if name in NAMES:
        return auto_tokenizer.of_file(_named(name, offline), name, analyser)
    if name and path.is_dir():
        return auto_tokenizer.of_folder(path, name, analyser)
    if path.is_file():
        return auto_tokenizer.of_file(path, name, analyser)
    if name.startswith(PREFIX):
        inner = load(name.removeprefix(PREFIX), analyser, offline=offline)
        return inner if inner.needs_mecab else WithMecab(inner, analyser)
    return auto_tokenizer.of_file(_from_hub(name, offline), name, analyser)
