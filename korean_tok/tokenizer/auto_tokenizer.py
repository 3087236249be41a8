"""What a tokenizer folder means: the ids, size and roles that transformers gives it.

Every command comes here, so that none can read a different file of the same folder.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import check_format, dump_json, load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import classes
from korean_tok.tokenizer.formats.llama_style import is_start_of
from korean_tok.tokenizer.formats.ranks import load_ranks
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer, stock_document
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.unit_lookup import (
    UNITS_FILE,
    JamoBpeTokenizer,
    JamoTokenizer,
    MorphemeTokenizer,
)
from korean_tok.tokenizer.formats.with_mecab import INNER, WRAPPER_FILE, WithMecab
from korean_tok.tokenizer.settings import Settings, with_class
from korean_tok.tokenizer.tokenizer_json import Document

_SENTENCEPIECE = (folder.MODEL, "sentencepiece.bpe.model", "spiece.model")
STOCK_FILES = (folder.STOCK, *_SENTENCEPIECE, classes.VOCAB, classes.WORD_LIST)  # the first decides
MAIN_FILES = (WRAPPER_FILE, UNITS_FILE, *STOCK_FILES)
BESIDE = (*folder.COMPANIONS, folder.MODEL_CONFIG, folder.MODEL, classes.MERGES)


def _own_format(path: Path, stored: dict[str, Any], name: str, analyser: Analyser) -> Tokenizer:
    check_format(stored, 2, path)  # 2 is for jamo with merges
    try:
        if stored.get("unit") == "jamo" and "merges" in stored:
            return JamoBpeTokenizer(stored["tokens"], stored["merges"], name)
        if stored.get("unit") == "jamo":
            return JamoTokenizer(stored["tokens"], name)
        analyser = analyser.restored(stored["mecab"], name)
        if "unit" in stored:
            return MorphemeTokenizer(stored["tokens"], name, analyser)
        inner = sorted(path.parent.glob(f"{INNER}*"))[0]
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or lacks a file beside it. Restore it.") from error
    wrapped = WithMecab(_one_file(inner, name, analyser), analyser)
    wrapped.name = name
    return wrapped


def _one_file(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    """A file by its content, with no regard to those beside it."""
    guard.check_input(path)
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if re.match(rb"[A-Za-z0-9+/=]+ \d+\r?\n", content):
        return load_ranks(path, name)
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not the file. Run: git lfs pull")
    if not re.match(rb'\s*\{\s*["}]', content):
        return SentencePieceTokenizer(content, name)
    stored = load_json(content, path)
    if "unit" in stored or "mecab" in stored:
        return _own_format(path, stored, name, analyser)
    if isinstance(decoder := stored.get("decoder"), dict) and decoder.get("type") == "Kiwi":
        raise InputError(
            f"{path} is a Kiwi SwTokenizer, which only Kiwi can run. In Python, pass compare a "
            "function that returns its pieces."
        )
    return StockTokenizer(stored, name)


def _stock(document: Document, settings: Settings, name: str) -> StockTokenizer:
    return StockTokenizer(classes.overruled(document, settings), name)


def _completed(stock: StockTokenizer, settings: Settings) -> StockTokenizer:
    document = classes.overruled(settings.added_to(stock.document, stock.name), settings)
    return stock if document == stock.document else StockTokenizer(document, stock.name)


def _with_twin(model: SentencePieceTokenizer, path: Path, settings: Settings) -> Tokenizer:
    """A SentencePiece model that has settings beside it, but no `tokenizer.json`."""
    if model.normalises or settings.kind not in classes.SENTENCEPIECE_CLASSES:
        try:
            return StockTokenizer(classes.converted(path, settings.kind), model.name)
        except InputError as error:
            log.warning(
                "%s: these are the ids of its SentencePiece model alone, which its tokenizer "
                "class may number otherwise. To have the class's: %s",
                *(model.name, error),
            )
            return model
    document, config = settings.added_to(stock_document(model.proto), model.name), settings.config
    for entry in document["added_tokens"]:  # normalised, it would match only after a space
        entry["normalized"] = False
    roles = {role: model.tokens[i].raw for role, i in model.role_ids().items()} | settings.roles
    opening = roles.get("bos") if config.get("add_bos_token", True) else None
    closing = roles.get("eos") if config.get("add_eos_token") else None
    twin = _stock(classes.framed(document, opening, closing), settings, model.name)
    return SentencePieceTokenizer(model.content, model.name, twin)


def _from_vocabulary(file: Path, settings: Settings, name: str) -> Tokenizer:
    is_list = file.suffix == ".txt"
    if settings.kind in (classes.BERT_CLASSES if is_list else classes.GPT2_CLASSES):
        read = classes.from_word_list if is_list else classes.from_pair
        return _stock(read(file, settings, name), settings, name)
    try:
        return StockTokenizer(classes.converted(file.parent, settings.kind), name)
    except InputError as error:
        raise InputError(f"{name} has no tokenizer.json, and {error}") from error


def _resolved(
    file: Path, settings: Settings, name: str, analyser: Analyser, ours: bool
) -> Tokenizer:
    """`file` is the one that the user named, or else the first of the folder's."""
    found = _one_file(file, name, analyser)
    stock_file, model_file = file.with_name(folder.STOCK), file.with_name(folder.MODEL)
    if isinstance(found, StockTokenizer):
        found = _completed(found, settings)
        found.source_model = model_file.read_bytes() if model_file.is_file() else None
        return found
    if not isinstance(found, SentencePieceTokenizer):
        return found
    if not stock_file.is_file():
        has_settings = (settings.added or settings.config) and not ours
        return _with_twin(found, file.parent, settings) if has_settings else found
    twin = _resolved(stock_file, settings, name, analyser, ours)
    if not isinstance(twin, StockTokenizer) or not is_start_of(found.proto, twin):
        if ours:
            return twin
        log.warning(
            "%s numbers its tokens otherwise than the tokenizer.json beside it, which is what "
            "transformers runs. Name the folder to have that one.",
            file,
        )
        return found
    return SentencePieceTokenizer(found.content, name, twin)


def _model_config(path: Path) -> dict[str, Any]:
    """A `config.json` that is no model's may lie beside a tokenizer by chance."""
    try:
        config = load_json((path / folder.MODEL_CONFIG).read_bytes(), path)
    except (OSError, InputError):
        return {}
    return config if "model_type" in config or "tokenizer_class" in config else {}


def _main_file(path: Path, listed: Sequence[str], named: str) -> Path:
    # Our SentencePiece folders start from the model, so that they are described as that.
    order = [named, folder.MODEL if folder.MODEL in listed else "", *MAIN_FILES]
    for one in filter(None, (*order, *BESIDE, folder.RECORD, *listed)):
        guard.check_input(path / one)  # even one that is not there yet would change what it means
    for one in filter(None, order):
        if (path / one).is_file():
            return path / one
    raise InputError(f"{path} has none of {', '.join(STOCK_FILES)}. Name a tokenizer folder.")


def of_folder(path: Path, name: str, analyser: Analyser, named: str = "") -> Tokenizer:
    record = folder.read_record(path)
    file = _main_file(path, record.get("files", ()), named)
    listed = () if (path / folder.MODEL_CONFIG).is_file() else record.get("files", ())  # a model's
    kept = {*folder.COMPANIONS, *listed} - {file.name, folder.STOCK}
    beside = {one.name: one.read_bytes() for one in path.iterdir() if one.name in kept}
    companions = with_class(beside, _model_config(path), name)
    settings = Settings.of(companions, name)
    if file.name == classes.VOCAB or file.suffix == ".txt":
        if not settings.kind:
            config = classes.guessed_config(file)
            config |= {
                key: value for key, value in settings.config.items() if key != "tokenizer_class"
            }
            companions[folder.CONFIG] = dump_json(config)
        tokenizer = _from_vocabulary(file, Settings.of(companions, name), name)
    else:
        tokenizer = _resolved(file, settings, name, analyser, bool(record))
    tokenizer.record, tokenizer.companions = record, companions
    if isinstance(tokenizer, StockTokenizer):
        classes.check_syllables_survive(tokenizer.document, name)
    return tokenizer


def of_file(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    """A file with one of the usual names has the companions of its folder; another is alone."""
    if path.name == classes.MERGES:
        return of_folder(path.parent, name, analyser, classes.VOCAB)
    is_word_list = path.suffix == ".txt" and b"[UNK]" in path.read_bytes().splitlines()
    if path.name in MAIN_FILES or is_word_list:
        return of_folder(path.parent, name, analyser, path.name)
    return _one_file(path, name, analyser)
