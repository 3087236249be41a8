"""The pipelines that transformers' tokenizer classes put around a vocabulary.

A folder from before `tokenizer.json` has only the vocabulary, and its class supplies the rest.
Where there is a `tokenizer.json`, a few settings of the class still overrule it.
"""

import json
from pathlib import Path
from typing import Any

from korean_tok.corpus.decoding import file_lines
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import bytelevel, tokenizer_json
from korean_tok.tokenizer.patterns import GPT2, QWEN2
from korean_tok.tokenizer.settings import BERT_ROLES, Settings
from korean_tok.tokenizer.tokenizer_json import Document

WORD_LIST, VOCAB, MERGES = "vocab.txt", "vocab.json", "merges.txt"
BERT_CLASSES = ("", "Bert", "DistilBert", "Electra")
GPT2_CLASSES = ("", "GPT2", "GPTNeoX", "Roberta", "Bart", "Qwen2")
SENTENCEPIECE_CLASSES = ("", "Llama", "Gemma")


def _bert_normalizer(config: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": bool(config.get("tokenize_chinese_chars", True)),
        "strip_accents": config.get("strip_accents"),
        "lowercase": bool(config.get("do_lower_case", True)),
    }


def framed(document: Document, opening: str | None, closing: str | None) -> Document:
    ids = {entry["content"]: entry["id"] for entry in document["added_tokens"]}
    return document | {"post_processor": tokenizer_json.template_stage(opening, closing, ids)}


def from_word_list(path: Path, settings: Settings, name: str) -> Document:
    """BERT's `vocab.txt`: a token a line."""
    vocab = {token: number - 1 for number, token in file_lines(path, "utf-8")}
    roles, config = settings.roles, settings.config
    if roles["unk"] not in vocab:
        raise InputError(
            f"{path} has no line {roles['unk']}, so it is not a WordPiece vocabulary. Check that "
            "it is the right file."
        )
    model = {"type": "WordPiece", "unk_token": roles["unk"], "continuing_subword_prefix": "##"}
    document = tokenizer_json.document(
        model | {"max_input_chars_per_word": 100, "vocab": vocab},
        [],
        normalizer=_bert_normalizer(config),
        pre_tokenizer={"type": "BertPreTokenizer"},
        decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
    )
    return framed(settings.added_to(document, name), roles.get("cls"), roles.get("sep"))


def guessed_config(path: Path) -> dict[str, Any]:
    """For a vocabulary with nothing beside it that names a class."""
    if path.suffix != ".txt":
        log.warning("%s has no tokenizer_config.json beside it, so it is run as GPT-2's is.", path)
        return {"tokenizer_class": "GPT2Tokenizer"}
    # Lower-casing also takes syllables apart, so a vocabulary that has some was made without it.
    words = (word for _, word in file_lines(path, "utf-8") if word[:1] != "[")
    cased = any(word != word.lower() or hangul.SYLLABLES.search(word) for word in words)
    log.warning(
        "%s has no tokenizer_config.json beside it, so it is run as BERT's is, %s lower-casing. "
        "To choose, write that file with tokenizer_class and do_lower_case.",
        *(path, "without" if cased else "with"),
    )
    roles = {f"{role}_token": token for role, token in BERT_ROLES.items()}
    return {"tokenizer_class": "BertTokenizer", "do_lower_case": not cased, **roles}


def from_pair(path: Path, settings: Settings, name: str) -> Document:
    """GPT-2's `vocab.json`, with `merges.txt` beside it."""
    vocab, listing = load_json(path.read_bytes(), path), path.with_name(MERGES)
    if not all(isinstance(index, int) for index in vocab.values()):
        raise InputError(f"{path} does not map tokens to ids. Check that it is the right file.")
    merges = []
    for number, line in file_lines(listing, "utf-8"):
        if line and not line.startswith("#version"):
            merges.append(line.split(" "))
            if len(merges[-1]) != 2 or not {*merges[-1], "".join(merges[-1])} <= vocab.keys():
                raise InputError(
                    f"{listing}, line {number}: not two tokens that make a third in {path.name}. "
                    "Check that the two files belong together."
                )
    if sum(bytelevel.spell(bytes([byte])) in vocab for byte in range(256)) < 200:
        raise InputError(
            f"{path} is not a byte-level BPE, and does not say how its text is split. Give the "
            "tokenizer.json that was made with it."
        )
    qwen, roles = settings.kind == "Qwen2", settings.roles
    stages = bytelevel.byte_stages(QWEN2 if qwen else GPT2)
    document = tokenizer_json.document(
        tokenizer_json.bpe_model(vocab, merges),
        [],
        normalizer={"type": "NFC"} if qwen else None,
        **stages,
    )
    opening = roles.get("cls") or (
        roles.get("bos") if settings.config.get("add_bos_token") else None
    )
    return framed(settings.added_to(document, name), opening, roles.get("sep"))


def overruled(document: Document, settings: Settings) -> Document:
    """The document as the folder's class runs it, in transformers 5."""
    config, kind = settings.config, settings.kind
    if document.get("version") != "1.0":  # transformers cannot read a later format
        return document
    splitter = document.get("pre_tokenizer") or {}
    if kind == "Llama" and document["model"].get("byte_fallback"):
        scheme = "always" if config.get("legacy") else "first"
        scheme = "never" if config.get("add_prefix_space") is False else scheme
        spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": False}
        decoders = [
            s for s in tokenizer_json.steps(document.get("decoder")) if s["type"] != "Strip"
        ]
        decoders += [{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * (scheme != "never")
        decoder = {"type": "Sequence", "decoders": decoders}
        return document | {"normalizer": None, "pre_tokenizer": spaces, "decoder": decoder}
    if kind and kind in BERT_CLASSES and splitter.get("type") == "BertPreTokenizer":
        return document | {"normalizer": _bert_normalizer(config)}
    if kind and kind in GPT2_CLASSES and splitter.get("type") == "ByteLevel":
        spaced = bool(config.get("add_prefix_space"))
        return document | {"pre_tokenizer": splitter | {"add_prefix_space": spaced}}
    return document


def check_syllables_survive(document: Document, name: str) -> None:
    """BERT strips accents by way of NFD, and does so by default when it lower-cases."""
    step = document.get("normalizer") or {}
    strips = step.get("lowercase") if step.get("strip_accents") is None else step["strip_accents"]
    if strips and any(map(hangul.SYLLABLES.search, tokenizer_json.vocab_of(document))):
        log.warning(
            "%s lower-cases, which takes syllables apart, so none of its Korean tokens can be "
            'reached. Set "do_lower_case": false in its tokenizer_config.json.',
            name,
        )


def converted(path: Path, kind: str) -> Document:
    """The document that transformers makes of a folder. None of the folder's own code is run."""
    transformers = require("transformers", "transformers")
    try:
        loaded = transformers.AutoTokenizer.from_pretrained(
            path, trust_remote_code=False, local_files_only=True
        )
        document: Document = json.loads(loaded.backend_tokenizer.to_str())
    except Exception as error:  # each class fails in its own way
        raise InputError(f"transformers cannot convert its {kind}Tokenizer ({error})") from error
    return document
