"""Load a tokenizer folder with the ids, size and roles that transformers' `AutoTokenizer` gives it.

A folder often describes its tokenizer several times over, and the files may disagree. Every command
loads folders here, so that no two commands can read different files of the same folder.

The *main file* holds the vocabulary. The *companion files* beside it may add tokens, name their
roles, and name a transformers class that has rules of its own.

The reference is transformers 5, with five exceptions:

- A SentencePiece model with no other file beside it runs in the sentencepiece library, as Llama's
  own code runs it. Text that spells `</s>` stays text there.
- A Llama folder that does not say whether to add BOS adds it, as transformers 4 does.
- A SentencePiece Unigram keeps text that spells a byte piece, such as `<0x41>`, which its
  `tokenizer.json` would turn into `A`.
- Where the class does not fit the files, the files are followed. `model_config` explains that.
- A `vocab.txt` that lists SentencePiece's pieces, as KoBERT's does, is run by the SentencePiece
  model beside it, and is refused without one.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder, load_checks, model_config
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import transformers_classes as classes
from korean_tok.tokenizer.formats.llama_style import has_same_piece_ids
from korean_tok.tokenizer.formats.sentencepiece_model import (
    SentencePieceTokenizer,
    convert_to_document,
)
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tekken_file import TEKKEN_FILE
from korean_tok.tokenizer.formats.unit_lookup import UNITS_FILE
from korean_tok.tokenizer.formats.with_mecab import WRAPPER_FILE
from korean_tok.tokenizer.settings import (
    NAMED_TEMPLATES,
    Settings,
    fill_config,
    read_companions,
    read_settings,
)
from korean_tok.tokenizer.single_file import load_single_file
from korean_tok.tokenizer.token import index_by_raw

# The main files that other libraries write. Where a folder has several, the first decides.
STOCK_FILES = (
    folder.TOKENIZER_JSON,
    folder.SENTENCEPIECE_MODEL,
    "sentencepiece.bpe.model",
    "spiece.model",
    classes.VOCAB_JSON,
    classes.VOCAB_TXT,
    TEKKEN_FILE,
)
MAIN_FILES = (WRAPPER_FILE, UNITS_FILE, *STOCK_FILES)
# The files that may be read along with a main file.
SIDE_FILES = (
    *folder.COMPANIONS,
    folder.MODEL_CONFIG,
    folder.SENTENCEPIECE_MODEL,
    classes.MERGES_TXT,
    f"{NAMED_TEMPLATES}/",  # every file in that folder
)
# How the names of SentencePiece models and tiktoken files usually end.
_MODEL_SUFFIXES = (".model", ".spiece", ".spm", ".tiktoken")


def _apply_settings(stock: StockTokenizer, settings: Settings) -> StockTokenizer:
    """Return the tokenizer with the companion files' added tokens and its class's rules."""
    document = settings.add_missing_tokens(stock.document, stock.name)
    document = classes.apply_class_rules(document, settings)
    if document == stock.document:
        return stock
    return StockTokenizer(document, stock.name)


def _convert_sentencepiece(
    model: SentencePieceTokenizer, path: Path, settings: Settings
) -> Tokenizer:
    """Return what transformers makes of a SentencePiece model that has no `tokenizer.json`."""
    if model.normalises or settings.tokenizer_class not in classes.SENTENCEPIECE_CLASSES:
        try:
            document = classes.convert_with_transformers(path, settings.tokenizer_class)
            return StockTokenizer(document, model.name)
        except InputError as error:
            log.warning(
                "%s: these are the ids of its SentencePiece model alone, which its tokenizer "
                "class may number otherwise. To have the class's: %s",
                model.name,
                error,
            )
            return model

    document = settings.add_missing_tokens(convert_to_document(model.proto), model.name)
    for entry in document["added_tokens"]:
        entry["normalized"] = False  # a normalised token would match only after a space
    roles = {role: model.tokens[index].raw for role, index in model.role_ids().items()}
    roles |= settings.roles
    opening = roles.get("bos") if settings.config.get("add_bos_token", True) else None
    closing = roles.get("eos") if settings.config.get("add_eos_token") else None
    document = classes.add_post_processor(document, opening, closing)
    twin = StockTokenizer(classes.apply_class_rules(document, settings), model.name)
    return SentencePieceTokenizer(model.content, model.name, twin)


def _load_bare_vocabulary(main_file: Path, settings: Settings, name: str) -> Tokenizer:
    """Load a `vocab.txt` or a `vocab.json`, to which the class must supply all the stages."""
    is_word_list = main_file.suffix == ".txt"
    if is_word_list and settings.tokenizer_class in classes.BERT_CLASSES:
        document = classes.read_bert_vocabulary(main_file, settings, name)
    elif not is_word_list and settings.tokenizer_class in classes.GPT2_CLASSES:
        document = classes.read_gpt2_vocabulary(main_file, settings, name)
    else:
        try:
            document = classes.convert_with_transformers(main_file.parent, settings.tokenizer_class)
            return StockTokenizer(document, name)
        except InputError as error:
            raise InputError(f"{name} has no tokenizer.json, and {error}") from error
    return StockTokenizer(classes.apply_class_rules(document, settings), name)


def _reconcile(
    tokenizer: Tokenizer,
    main_file: Path,
    settings: Settings,
    analyser: Analyser,
    *,
    is_our_folder: bool,
) -> Tokenizer:
    """Reconcile the tokenizer that any other main file gives with the files beside it."""
    name = tokenizer.name
    if isinstance(tokenizer, StockTokenizer):
        stock = _apply_settings(tokenizer, settings)
        model_file = main_file.with_name(folder.SENTENCEPIECE_MODEL)
        if model_file.is_file():
            stock.source_model = model_file.read_bytes()
        return stock
    if not isinstance(tokenizer, SentencePieceTokenizer):
        return tokenizer

    # transformers never runs a SentencePiece model itself. It runs the `tokenizer.json` beside
    # it, or else converts the model to one.
    json_file = main_file.with_name(folder.TOKENIZER_JSON)
    if not json_file.is_file():
        if not is_our_folder and (settings.added_tokens or settings.config):
            return _convert_sentencepiece(tokenizer, main_file.parent, settings)
        return tokenizer
    twin = load_single_file(json_file, name, analyser)
    twin = _reconcile(twin, json_file, settings, analyser, is_our_folder=is_our_folder)
    if isinstance(twin, StockTokenizer) and has_same_piece_ids(tokenizer.proto, twin):
        return SentencePieceTokenizer(tokenizer.content, name, twin)
    if is_our_folder:
        return twin
    log.warning(
        "%s numbers its tokens otherwise than the tokenizer.json beside it, which is what "
        "transformers runs. Name the folder to have that one.",
        main_file,
    )
    return tokenizer


def _list_model_files(path: Path) -> list[Path]:
    return sorted(
        file for file in path.iterdir() if file.suffix in _MODEL_SUFFIXES and file.is_file()
    )


def _lists_sentencepiece_pieces(ids: Mapping[str, int]) -> bool:
    """SentencePiece marks the tokens that open a word, and WordPiece those that do not."""
    opening_count = sum(token.startswith("▁") and len(token) > 1 for token in ids)
    return opening_count > sum(token.startswith("##") for token in ids)


def _load_model_of_pieces(word_list: Path, ids: Mapping[str, int], name: str) -> Tokenizer:
    """Load the SentencePiece model whose pieces a `vocab.txt` lists, as KoBERT's does."""
    for file in _list_model_files(word_list.parent):
        guard.check_input(file)
        try:
            model = SentencePieceTokenizer(file.read_bytes(), name)
        except InputError:  # a model of some other kind
            continue
        if index_by_raw(model.tokens).items() <= ids.items():
            log.warning(
                "%s: its %s lists SentencePiece's pieces, which transformers would misread as "
                "WordPiece. These are the ids of %s alone. Any steps of its own code, such as "
                "adding [CLS] and [SEP], are left out.",
                name,
                word_list.name,
                file.name,
            )
            return model
    raise InputError(
        f"{name}: its {word_list.name} lists SentencePiece's pieces, which WordPiece cannot run, "
        "and no model beside it gives them those ids. Name the SentencePiece model's own file."
    )


def _find_main_file(path: Path, recorded_files: Sequence[str], preferred_file: str) -> Path:
    candidates = []
    if preferred_file:
        candidates.append(preferred_file)
    if folder.SENTENCEPIECE_MODEL in recorded_files:
        # Our own SentencePiece folders start from the model, so that they are described as that.
        candidates.append(folder.SENTENCEPIECE_MODEL)
    candidates += MAIN_FILES

    # No output may take any of these names. Even a new file would change what the folder means.
    for file_name in (*candidates, *SIDE_FILES, folder.RECORD, *recorded_files):
        if file_name:
            guard.check_input(path / file_name)

    for file_name in candidates:
        if (path / file_name).is_file():
            return path / file_name
    model_files = _list_model_files(path)
    fix = (
        f"Name the file itself, as in {model_files[0]}"
        if model_files
        else "Name a tokenizer folder"
    )
    raise InputError(f"{path} has none of {', '.join(STOCK_FILES)}. {fix}.")


def _read_other_recorded_files(
    path: Path, main_file: Path, recorded_files: Sequence[str]
) -> dict[str, bytes]:
    """Return the further files that we once saved with the folder's tokenizer, by name."""
    if (path / folder.MODEL_CONFIG).is_file():  # a model's record lists its weights too
        return {}
    file_names = set(recorded_files) - {main_file.name, folder.TOKENIZER_JSON}
    return {
        file.name: file.read_bytes()
        for file in path.iterdir()
        if file.name in file_names and file.is_file()
    }


def _read_ids(tokenizer: Tokenizer) -> dict[str, int]:
    if isinstance(tokenizer, StockTokenizer):  # far quicker than decoding each token
        added_tokens = tokenizer.document.get("added_tokens") or ()
        return tokenizer.vocab | {entry["content"]: entry["id"] for entry in added_tokens}
    return index_by_raw(tokenizer.tokens)


def load_folder(path: Path, name: str, analyser: Analyser, preferred_file: str = "") -> Tokenizer:
    """Load the tokenizer in a folder.

    Args:
        path: The folder.
        name: What the tokenizer is called in messages and reports.
        analyser: What cuts the text, if the tokenizer needs MeCab.
        preferred_file: The name of the main file, if the user chose one.
    """
    record = folder.read_record(path)
    recorded_files = record.get("files", ())
    main_file = _find_main_file(path, recorded_files, preferred_file)
    companions = _read_other_recorded_files(path, main_file, recorded_files) | read_companions(path)
    config = model_config.read_model_config(path)

    tokenizer: Tokenizer
    if main_file.name == classes.VOCAB_JSON or main_file.suffix == ".txt":
        ids = classes.read_bare_ids(main_file)
        companions = model_config.complete_companions(companions, config, ids, None, name)
        settings = read_settings(companions, name)
        if main_file.suffix == ".txt" and _lists_sentencepiece_pieces(ids):
            tokenizer = _load_model_of_pieces(main_file, ids, name)
        else:
            if not settings.tokenizer_class:
                guessed = fill_config(settings.config, classes.guess_config(main_file))
                companions[folder.TOKENIZER_CONFIG] = dump_json(guessed)
            tokenizer = _load_bare_vocabulary(main_file, read_settings(companions, name), name)
    else:
        alone = load_single_file(main_file, name, analyser)
        companions = alone.companions | companions
        companions = model_config.complete_companions(
            companions, config, _read_ids(alone), alone, name
        )
        settings = read_settings(companions, name)
        tokenizer = _reconcile(alone, main_file, settings, analyser, is_our_folder=bool(record))

    tokenizer.record = record
    tokenizer.companions = companions
    load_checks.warn_if_ids_lack_rows(tokenizer, config)
    if not record:  # what we trained on a small corpus lacks much Korean, as its maker knows
        load_checks.warn_if_korean_is_lost(tokenizer)
    return tokenizer


def load_file(path: Path, name: str, analyser: Analyser) -> Tokenizer:
    """Load a tokenizer file.

    A file with one of the usual names, or a WordPiece word list, is loaded with the companions in
    its folder. Any other file stands alone.
    """
    if path.name == classes.MERGES_TXT:
        return load_folder(path.parent, name, analyser, classes.VOCAB_JSON)
    is_word_list = path.suffix == ".txt" and b"[UNK]" in path.read_bytes().splitlines()
    if path.name in MAIN_FILES or is_word_list:
        return load_folder(path.parent, name, analyser, path.name)
    tokenizer = load_single_file(path, name, analyser)
    load_checks.warn_if_korean_is_lost(tokenizer)
    return tokenizer
