"""From a folder, a file, a hub id or a name to a tokenizer."""

import os
import re
from pathlib import Path

from korean_tok import downloads
from korean_tok.analysis.analyser import Analyser
from korean_tok.errors import InputError, UnavailableError
from korean_tok.files import PathLike, check_format, load_json
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.ranks import load_ranks
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.unit_lookup import UNITS_FILE, JamoTokenizer, MorphemeTokenizer
from korean_tok.tokenizer.formats.with_mecab import INNER, PREFIX, WRAPPER_FILE, WithMecab

# A name's file under KOREAN_TOK_DATA, and the hub repositories that hold it.
NAMES = {
    "koalpaca": (
        "tokenizers/llama/tokenizer.model",
        ("beomi/KoAlpaca-llama-1-7b", "huggyllama/llama-7b", "hf-internal-testing/llama-tokenizer"),
    ),
    "polyglot-ko": ("tokenizers/polyglot-ko/tokenizer.json", ("EleutherAI/polyglot-ko-1.3b",)),
}
_MODELS = (folder.STOCK, folder.MODEL, "sentencepiece.bpe.model", "spiece.model")
_HUB_ID = re.compile(r"[\w-][\w.-]*/[\w-][\w.-]*", re.ASCII)


def _from_file(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if re.match(rb"[A-Za-z0-9+/=]+ \d+\r?\n", content):
        return load_ranks(path, name)
    if not re.match(rb'\s*\{\s*["}]', content):
        return SentencePieceTokenizer(content, name)
    stored = load_json(content, path)
    if "unit" not in stored and "mecab" not in stored:
        return StockTokenizer(stored, name)
    check_format(stored, 1, path)
    try:
        if stored.get("unit") == "jamo":
            return JamoTokenizer(stored["tokens"], name)
        analyser = analyser.restored(stored["mecab"], name)
        if "unit" in stored:
            return MorphemeTokenizer(stored["tokens"], name, analyser)
        inner = next(path.parent.glob(f"{INNER}*"))
    except (KeyError, TypeError, StopIteration) as error:
        raise InputError(f"{path} is damaged or lacks a file beside it. Restore it.") from error
    wrapped = WithMecab(_from_file(inner, name, analyser), analyser)
    wrapped.name = name
    return wrapped


def _from_folder(path: Path, name: str, analyser: Analyser, first: str = "") -> Tokenizer:
    record = folder.read_record(path)
    # A SentencePiece model of ours goes before its tokenizer.json, which parses <0x41> as a byte.
    order = [first, WRAPPER_FILE, UNITS_FILE, folder.MODEL if record else "", *_MODELS]
    found = next((path / file for file in order if (path / file).is_file()), None)
    if found is None:
        raise InputError(
            f"{path} has no tokenizer.json or tokenizer.model. Name a tokenizer folder."
        )
    tokenizer = _from_file(found, name, analyser)
    tokenizer.record = record
    beside = {*folder.COMPANIONS, folder.STOCK, *record.get("files", ())} - {found.name}
    tokenizer.companions = {
        file.name: file.read_bytes() for file in path.iterdir() if file.name in beside
    }
    return tokenizer


def _named(name: str, analyser: Analyser, offline: bool) -> Tokenizer:
    relative, repos = NAMES[name]
    file = Path(relative).name
    local = downloads.local_data(relative)
    found = (
        local.parent
        if local
        else downloads.hub_folder(repos, [file], folder.COMPANIONS, offline=offline)
    )
    if found is None:
        reason = "offline, and not in the cache" if offline else f"cannot download {repos[0]}"
        raise downloads.unavailable(name, reason, relative)
    return _from_folder(found, name, analyser, file)


def load(
    name: Tokenizer | PathLike, analyser: Analyser, *, offline: bool = False, first: str = ""
) -> Tokenizer:
    """`first` names the file to prefer in a folder that holds the tokenizer in two formats."""
    if isinstance(name, Tokenizer):
        return name
    name = os.fspath(name)
    path = Path(name).expanduser()
    if name in NAMES:
        return _named(name, analyser, offline)
    if name and path.is_dir():
        return _from_folder(path, name, analyser, first)
    if path.is_file():
        if path.name in (*_MODELS, UNITS_FILE, WRAPPER_FILE):
            return _from_folder(path.parent, name, analyser, path.name)
        return _from_file(path, name, analyser)
    if name.startswith(PREFIX):
        inner = load(name.removeprefix(PREFIX), analyser, offline=offline)
        return inner if inner.needs_mecab else WithMecab(inner, analyser)
    if not _HUB_ID.fullmatch(name):
        raise InputError(
            f"{name}: no such tokenizer. Give a folder, a file, a hub id such as "
            f"openai-community/gpt2, or one of: {', '.join(NAMES)}."
        )
    found = downloads.hub_folder([name], _MODELS, folder.COMPANIONS, offline=offline)
    if found is None:
        raise UnavailableError(
            f"{name} is not a folder here, and no tokenizer of that name "
            f"{'is in the cache' if offline else 'could be downloaded from the hub'}. Check the "
            "name, or download its files and name their folder."
        )
    return _from_folder(found, name, analyser, first)
