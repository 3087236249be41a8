"""Load one tokenizer file by what it holds, without the companion files beside it."""

import codecs
import re
from pathlib import Path
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import check_format, load_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tiktoken_file import load_tiktoken_file
from korean_tok.tokenizer.formats.unit_lookup import (
    JamoBpeTokenizer,
    JamoTokenizer,
    MorphemeTokenizer,
)
from korean_tok.tokenizer.formats.with_mecab import INNER_PREFIX, WithMecab

_TIKTOKEN_LINE = re.compile(rb"[A-Za-z0-9+/=]+ \d+\r?\n")  # a token in base64, and its rank
_JSON_OBJECT_START = re.compile(rb'\s*\{\s*["}]')
_GIT_LFS_START = b"version https://git-lfs"
_NEWEST_FORMAT = 2  # of korean-tok's own files; only BPE over jamo needs 2


def _load_korean_tok_format(
    path: Path, stored: dict[str, Any], name: str, analyser: Analyser
) -> Tokenizer:
    """Load a `units.json`, or the `mecab.json` of a saved `mecab+TOKENIZER`."""
    check_format(stored, _NEWEST_FORMAT, path)
    try:
        if stored.get("unit") == "jamo":
            if "merges" in stored:
                return JamoBpeTokenizer(stored["tokens"], stored["merges"], name)
            return JamoTokenizer(stored["tokens"], name)
        analyser = analyser.reopen(stored["mecab"], name)
        if "unit" in stored:
            return MorphemeTokenizer(stored["tokens"], name, analyser)
        inner_path = sorted(path.parent.glob(f"{INNER_PREFIX}*"))[0]
    except InputError:  # it is a ValueError too, but has a better message
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or lacks a file beside it. Restore it.") from error
    tokenizer = WithMecab(load_single_file(inner_path, name, analyser), analyser)
    tokenizer.name = name
    return tokenizer


def load_single_file(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    """Load a `tokenizer.json`, a SentencePiece model, a tiktoken file or a format of our own."""
    guard.check_input(path)
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if _TIKTOKEN_LINE.match(content):
        return load_tiktoken_file(path, name)
    if content.startswith(_GIT_LFS_START):
        raise InputError(f"{path} is a Git LFS pointer, not the file. Run: git lfs pull")
    if not _JSON_OBJECT_START.match(content):
        return SentencePieceTokenizer(content, name)

    stored = load_json(content, path)
    if "unit" in stored or "mecab" in stored:
        return _load_korean_tok_format(path, stored, name, analyser)
    decoder = stored.get("decoder")
    if isinstance(decoder, dict) and decoder.get("type") == "Kiwi":
        raise InputError(
            f"{path} is a Kiwi SwTokenizer, which only Kiwi can run. In Python, pass compare a "
            "function that returns its pieces."
        )
    return StockTokenizer(stored, name)
