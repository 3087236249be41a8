"""Load one tokenizer file by what it holds, without the companion files beside it."""

import codecs
import re
from pathlib import Path
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import check_format, load_json
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tekken_file import is_tekken, load_tekken
from korean_tok.tokenizer.formats.tiktoken_file import load_tiktoken_file
from korean_tok.tokenizer.formats.unit_lookup import (
    UNITS_FILE,
    JamoBpeTokenizer,
    JamoTokenizer,
    MorphemeTokenizer,
)
from korean_tok.tokenizer.formats.with_mecab import INNER_PREFIX, WithMecab
from korean_tok.tokenizer.other_formats import describe_other_file, describe_other_json
from korean_tok.tokenizer.settings import read_companions

_TIKTOKEN_LINE = re.compile(rb"[A-Za-z0-9+/=]+ \d+ *[\r\n]")  # a token in base64, and its rank
_JSON_OBJECT_START = re.compile(rb'\s*\{\s*["}]')
_NEWEST_FORMAT = 2  # of korean-tok's own files; only BPE over jamo needs 2


def _load_inner(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    """Load the tokenizer that the folder of a saved `mecab+TOKENIZER` wraps."""
    file_names = (folder.SENTENCEPIECE_MODEL, folder.TOKENIZER_JSON, UNITS_FILE)
    files = [path / f"{INNER_PREFIX}{file_name}" for file_name in file_names]
    inner, *others = (load_single_file(file, name, analyser) for file in files if file.is_file())
    for twin in others:
        if isinstance(inner, SentencePieceTokenizer) and isinstance(twin, StockTokenizer):
            inner = SentencePieceTokenizer(inner.content, name, twin)
    inner.companions = read_companions(path, INNER_PREFIX)
    return inner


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
        inner = _load_inner(path.parent, name, analyser)
    except InputError:  # it is a ValueError too, but has a better message
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or lacks a file beside it. Restore it.") from error
    tokenizer = WithMecab(inner, analyser)
    tokenizer.name = name
    return tokenizer


def load_single_file(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    """Load a `tokenizer.json`, a SentencePiece model, a tiktoken or tekken file, or one of ours."""
    guard.check_input(path)
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if _TIKTOKEN_LINE.match(content):
        return load_tiktoken_file(path, name)
    if not _JSON_OBJECT_START.match(content):
        try:
            return SentencePieceTokenizer(content, name)
        except InputError as error:
            if description := describe_other_file(content):
                raise InputError(f"{path} is {description}.") from error
            raise

    stored = load_json(content, path)
    # A table of ids may have any word as a key, but its values are all numbers.
    if isinstance(stored.get("unit"), str) or isinstance(stored.get("mecab"), dict):
        return _load_korean_tok_format(path, stored, name, analyser)
    if is_tekken(stored):
        return load_tekken(stored, name)
    if description := describe_other_json(stored):
        raise InputError(f"{path} is {description}.")
    return StockTokenizer(stored, name)
