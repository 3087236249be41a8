"""Reproduce the stages that transformers' tokenizer classes put around a vocabulary.

An older folder has no `tokenizer.json`, only a vocabulary, and its class supplies the rest. Where
there is a `tokenizer.json`, a few of the class's settings still overrule it. The common classes are
reproduced here, so that they load without transformers. The others are left to transformers.
"""

import json
from pathlib import Path
from typing import Any

from korean_tok.corpus.decoding import read_file_lines
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import bytelevel, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2, QWEN2
from korean_tok.tokenizer.settings import BERT_ROLES, Settings
from korean_tok.tokenizer.tokenizer_json import Document, Stage

VOCAB_TXT = "vocab.txt"  # BERT's
VOCAB_JSON = "vocab.json"  # GPT-2's, which is read together with merges.txt
MERGES_TXT = "merges.txt"

# The classes that are reproduced here. The empty name is for a folder that names no class.
BERT_CLASSES = ("", "Bert", "DistilBert", "Electra")
GPT2_CLASSES = ("", "GPT2", "GPTNeoX", "Roberta", "Bart", "Qwen2")
SENTENCEPIECE_CLASSES = ("", "Llama", "Gemma")
_UNIGRAM_CLASSES = ("T5", "XLMRoberta")

# A vocabulary with fewer of the 256 byte tokens is not byte-level. One that is may lack a few.
_MIN_BYTE_TOKENS = 200
_MAX_UNMADE_SHARE = 0.1  # of the tokens, that no merge makes


def _make_bert_normalizer(config: dict[str, Any]) -> Stage:
    return {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": bool(config.get("tokenize_chinese_chars", True)),
        "strip_accents": config.get("strip_accents"),
        "lowercase": bool(config.get("do_lower_case", True)),
    }


def add_post_processor(document: Document, opening: str | None, closing: str | None) -> Document:
    """Return the document with a post-processor that puts two of its added tokens around a text."""
    ids = {entry["content"]: entry["id"] for entry in document["added_tokens"]}
    return document | {"post_processor": tokenizer_json.make_template_stage(opening, closing, ids)}


def read_bare_ids(path: Path) -> dict[str, int]:
    """Return each token's id in a `vocab.json`, or in a `vocab.txt`, which has a token a line."""
    if path.suffix == ".txt":
        lines = read_file_lines(path, "utf-8")
        return {line.rstrip(" \t") or line: line_number - 1 for line_number, line in lines}
    ids = load_json(path.read_bytes(), path)
    if not all(isinstance(index, int) for index in ids.values()):
        raise InputError(f"{path} does not map tokens to ids. Check that it is the right file.")
    return ids


def read_bert_vocabulary(path: Path, settings: Settings, name: str) -> Document:
    """Return the `tokenizer.json` for a `vocab.txt` of WordPiece tokens."""
    vocab = read_bare_ids(path)
    roles = settings.roles
    unknown_token = roles.get("unk", BERT_ROLES["unk"])
    if unknown_token not in vocab:
        raise InputError(
            f"{path} has no line {unknown_token}, so it is not a WordPiece vocabulary. Check that "
            "it is the right file."
        )
    model = {
        "type": "WordPiece",
        "unk_token": unknown_token,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": vocab,
    }
    document = tokenizer_json.make_document(
        model,
        [],
        normalizer=_make_bert_normalizer(settings.config),
        pre_tokenizer={"type": "BertPreTokenizer"},
        decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
    )
    document = settings.add_missing_tokens(document, name)
    return add_post_processor(document, roles.get("cls"), roles.get("sep"))


def _read_merges(vocab_path: Path, vocab: dict[str, int]) -> list[list[str]]:
    """Return the pairs in the `merges.txt` beside a `vocab.json`."""
    path = vocab_path.with_name(MERGES_TXT)
    merges = []
    for line_number, line in read_file_lines(path, "utf-8"):
        if not line.strip() or line.startswith("#version"):
            continue
        pair = line.rstrip(" \t").split(" ")
        tokens_needed = {*pair, "".join(pair)}
        if len(pair) != 2 or not tokens_needed <= vocab.keys():
            raise InputError(
                f"{path}, line {line_number}: not two tokens that make a third in "
                f"{vocab_path.name}. Check that the two files belong together."
            )
        merges.append(pair)

    # Special tokens have no merge either, but they are few, and none opens with a space (Ġ).
    words = {token for token in vocab if token.startswith("Ġ") and len(token) > 1}
    unmade_count = len(words - {"".join(pair) for pair in merges})
    if unmade_count > _MAX_UNMADE_SHARE * len(words):
        log.warning(
            "%s has no merge for %d tokens of %s, so they are never used. Check that it is whole.",
            path,
            unmade_count,
            vocab_path.name,
        )
    return merges


def read_gpt2_vocabulary(path: Path, settings: Settings, name: str) -> Document:
    """Return the `tokenizer.json` for a byte-level `vocab.json` and the `merges.txt` beside it."""
    vocab = read_bare_ids(path)
    merges = _read_merges(path, vocab)
    byte_alphabet = set(bytelevel.encode_bytes(bytes(range(256))))
    if len(byte_alphabet & vocab.keys()) < _MIN_BYTE_TOKENS:
        raise InputError(
            f"{path} is not a byte-level BPE, and does not say how its text is split. Give the "
            "tokenizer.json that was made with it."
        )

    if settings.tokenizer_class == "Qwen2":
        stages = bytelevel.make_bpe_stages(QWEN2) | {"normalizer": {"type": "NFC"}}
    else:
        stages = bytelevel.make_bpe_stages(GPT2)
    model = tokenizer_json.make_bpe_model(vocab, merges)
    document = tokenizer_json.make_document(model, [], **stages)
    document = settings.add_missing_tokens(document, name)

    opening = settings.roles.get("cls")
    if not opening and settings.config.get("add_bos_token"):
        opening = settings.roles.get("bos")
    return add_post_processor(document, opening, settings.roles.get("sep"))


def _is_cased(vocab_path: Path) -> bool:
    """Whether a `vocab.txt` was made without lower-casing."""
    for _, token in read_file_lines(vocab_path, "utf-8"):
        if token.startswith("["):  # such as [CLS]
            continue
        # BERT's lower-casing also takes syllables apart, so a whole syllable rules it out too.
        if token != token.lower() or hangul.SYLLABLE_RUN.search(token):
            return True
    return False


def guess_config(path: Path) -> dict[str, Any]:
    """Guess a `tokenizer_config.json` for a vocabulary whose class nothing names, and warn."""
    if path.suffix != ".txt":
        log.warning("%s has no tokenizer_config.json beside it, so it is run as GPT-2's is.", path)
        return {"tokenizer_class": "GPT2Tokenizer"}
    is_cased = _is_cased(path)
    log.warning(
        "%s has no tokenizer_config.json beside it, so it is run as BERT's is, %s lower-casing. "
        "To choose, write that file with tokenizer_class and do_lower_case.",
        path,
        "without" if is_cased else "with",
    )
    roles = {f"{role}_token": token for role, token in BERT_ROLES.items()}
    return {"tokenizer_class": "BertTokenizer", "do_lower_case": not is_cased, **roles}


def _apply_llama_rules(document: Document, config: dict[str, Any]) -> Document:
    """Llama's class decides for itself where a space is put in front of the text."""
    if config.get("add_prefix_space") is False:
        prepend_scheme = "never"
    elif config.get("legacy"):
        prepend_scheme = "always"  # after each special token too
    else:
        prepend_scheme = "first"
    pre_tokenizer = {
        "type": "Metaspace",
        "replacement": "▁",
        "prepend_scheme": prepend_scheme,
        "split": False,
    }
    old_decoders = tokenizer_json.flatten_steps(document.get("decoder"))
    decoders = [step for step in old_decoders if step["type"] != "Strip"]
    if prepend_scheme != "never":
        decoders.append(tokenizer_json.make_strip_space_step())
    decoder = {"type": "Sequence", "decoders": decoders}
    return document | {"normalizer": None, "pre_tokenizer": pre_tokenizer, "decoder": decoder}


def apply_class_rules(document: Document, settings: Settings) -> Document:
    """Return the document as the folder's tokenizer class runs it in transformers 5."""
    tokenizer_class = settings.tokenizer_class
    if not tokenizer_class:
        return document
    if document.get("version") != "1.0":  # transformers cannot read a later format
        return document
    pre_tokenizer = document.get("pre_tokenizer") or {}
    if tokenizer_class == "Llama" and document["model"].get("byte_fallback"):
        return _apply_llama_rules(document, settings.config)
    if tokenizer_class in BERT_CLASSES and pre_tokenizer.get("type") == "BertPreTokenizer":
        return document | {"normalizer": _make_bert_normalizer(settings.config)}
    if tokenizer_class in GPT2_CLASSES and pre_tokenizer.get("type") == "ByteLevel":
        add_prefix_space = bool(settings.config.get("add_prefix_space"))
        return document | {"pre_tokenizer": pre_tokenizer | {"add_prefix_space": add_prefix_space}}
    return document


def would_misread(tokenizer_class: str, tokenizer: Tokenizer) -> bool:
    """Whether a class would rebuild this `tokenizer.json` as another kind of tokenizer.

    In transformers 5 these classes keep only the file's vocabulary, and supply their own stages.
    """
    if not tokenizer_class or not isinstance(tokenizer, StockTokenizer):
        return False
    if tokenizer_class in GPT2_CLASSES:
        return tokenizer.family is not Family.BPE or not tokenizer.byte_level
    if tokenizer_class in BERT_CLASSES:
        return tokenizer.family is not Family.WORDPIECE
    return tokenizer_class in _UNIGRAM_CLASSES and tokenizer.family is not Family.UNIGRAM


def convert_with_transformers(path: Path, tokenizer_class: str) -> Document:
    """Return the document that transformers makes of a folder. None of the folder's code is run."""
    transformers = require("transformers", "transformers")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            path, trust_remote_code=False, local_files_only=True
        )
        document: Document = json.loads(tokenizer.backend_tokenizer.to_str())
    except Exception as error:  # each class fails in its own way
        reason = " ".join(str(error).split())
        raise InputError(
            f"transformers cannot convert its {tokenizer_class}Tokenizer ({reason})"
        ) from error
    return document
