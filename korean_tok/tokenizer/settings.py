"""Read what the companion files say about a tokenizer: its class, roles and added tokens.

A *role* is a job that a special token has, such as `bos` or `pad`. The rules here are those of
transformers, so that an id means in korean-tok what it will mean in a model.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.tokenizer_json import Document

# transformers 4 and 5 both load this config, and then run the tokenizer.json as it is.
PLAIN_CONFIG = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "model_input_names": ["input_ids", "attention_mask"],
    "clean_up_tokenization_spaces": False,
}
_PLAIN_CLASSES = ("PreTrained", "TokenizersBackend")  # those with no rules of their own
# The folder for a tokenizer's other chat templates, such as `tool_use.jinja`.
NAMED_TEMPLATES = "additional_chat_templates"

ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
BERT_ROLES = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
END_OF_TEXT = "<|endoftext|>"
_GPT2_ROLES = {"bos": END_OF_TEXT, "eos": END_OF_TEXT, "unk": END_OF_TEXT}
_LLAMA_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
_ROBERTA_ROLES = _LLAMA_ROLES | {"sep": "</s>", "pad": "<pad>", "cls": "<s>", "mask": "<mask>"}
# The roles that each tokenizer class has where no file names them.
_DEFAULT_ROLES = {
    "Llama": _LLAMA_ROLES,
    "Gemma": {"bos": "<bos>", "eos": "<eos>", "unk": "<unk>", "pad": "<pad>"},
    "GPT2": _GPT2_ROLES,
    "GPTNeoX": _GPT2_ROLES,
    "Qwen2": {"eos": END_OF_TEXT, "unk": END_OF_TEXT, "pad": END_OF_TEXT},
    "Bert": BERT_ROLES,
    "DistilBert": BERT_ROLES,
    "Electra": BERT_ROLES,
    "Roberta": _ROBERTA_ROLES,
    "Bart": _ROBERTA_ROLES,
    "XLMRoberta": _ROBERTA_ROLES,
    "T5": {"eos": "</s>", "unk": "<unk>", "pad": "<pad>"},
}

_ADDED_TOKEN_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
_NO_ID = -1  # for an added token that no file numbers, and that takes the next free id


@dataclass(frozen=True)
class Settings:
    """What a tokenizer's companion files say, taken together.

    Attributes:
        config: The parsed `tokenizer_config.json`.
        tokenizer_class: The transformers class in short, as in `Llama`. It is empty for a class
            with no rules of its own.
        roles: The text of the token that has each role.
        added_tokens: The special and added tokens, as entries of a `tokenizer.json`.
        chat_template: The default Jinja chat template, if there is one.
    """

    config: dict[str, Any]
    tokenizer_class: str
    roles: dict[str, str]
    added_tokens: list[dict[str, Any]]
    chat_template: str | None

    def add_missing_tokens(self, document: Document, name: str) -> Document:
        """Return the document with the added tokens that only the companion files list.

        As in transformers, a new token takes the next free id, whatever id its file gives it.
        Where that makes a difference, there is a warning about the tokenizer `name`.
        """
        entries = {entry["content"]: entry for entry in document.get("added_tokens") or ()}
        added_ids = {text: entry["id"] for text, entry in entries.items()}
        ids = tokenizer_json.get_vocab(document) | added_ids
        next_id = max(ids.values(), default=-1) + 1
        renumbered = []
        for entry in self.added_tokens:
            text = entry["content"]
            if text not in ids:
                ids[text] = next_id
                next_id += 1
            if text not in entries:
                entries[text] = entry | {"id": ids[text]}
            if entry["id"] not in (_NO_ID, ids[text]):
                renumbered.append(entry)
        if renumbered:
            example = renumbered[0]
            log.warning(
                "%s: its files disagree. One lists %s as id %d, but transformers gives it %d, and "
                "so does korean-tok. Check that the model was trained with that id.",
                name,
                example["content"],
                example["id"],
                ids[example["content"]],
            )
        return document | {"added_tokens": list(entries.values())}


def _shorten_class_name(name: object) -> str:
    """Return `Llama` for both the class `LLaMATokenizerFast` and the model type `llama`."""
    if not isinstance(name, str):
        return ""
    short_name = re.sub(r"Tokenizer(Fast)?$|[-_]", "", name)
    if short_name in _PLAIN_CLASSES:
        return ""
    for known_name in _DEFAULT_ROLES:
        if known_name.lower() == short_name.lower():
            return known_name
    return short_name


def _get_token_text(token: Any) -> str:
    """A config writes a token as its text, as an object with `content` and flags, or as null."""
    text = token["content"] if isinstance(token, dict) else (token or "")
    if not isinstance(text, str):
        raise TypeError(text)
    return text


def _find_role_tokens(config: Mapping[str, Any], tokenizer_class: str) -> dict[str, Any]:
    """Return the token of each role as the config writes it. A null there removes a default."""
    tokens = dict(_DEFAULT_ROLES.get(tokenizer_class, {}))
    for role in ROLES:
        if f"{role}_token" in config:
            tokens[role] = config[f"{role}_token"]
    return {role: token for role, token in tokens.items() if _get_token_text(token)}


def _find_special_tokens(
    config: Mapping[str, Any], role_tokens: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """Return the flags of each special token, by its text. Those with a role come first."""
    tokens = [role_tokens[role] for role in ROLES if role in role_tokens]
    others = config.get("extra_special_tokens") or config.get("additional_special_tokens") or ()
    tokens.extend(others.values() if isinstance(others, dict) else others)
    return {_get_token_text(token): token if isinstance(token, dict) else {} for token in tokens}


def _list_added_tokens(
    tokens_by_id: Mapping[Any, Any], special_tokens: Mapping[str, dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return `added_tokens` entries for the numbered tokens, and then the other special ones."""
    candidates = [(int(index), tokens_by_id[index]) for index in sorted(tokens_by_id, key=int)]
    for text, flags in special_tokens.items():
        candidates.append((_NO_ID, flags | {"content": text}))
    entries: dict[str, dict[str, Any]] = {}
    for index, token in candidates:
        text = _get_token_text(token)
        entry = tokenizer_json.make_added_token(index, text, special=False)
        for flag in _ADDED_TOKEN_FLAGS:
            if flag in token:
                entry[flag] = bool(token[flag])
        if text in special_tokens:
            entry["special"] = True
        entries.setdefault(text, entry)
    return list(entries.values())


def _parse_settings(
    config: dict[str, Any],
    special_tokens_map: dict[str, Any],
    added_token_ids: dict[str, Any],
    template: str,
) -> Settings:
    tokenizer_class = _shorten_class_name(config.get("tokenizer_class"))
    # A config with `added_tokens_decoder` replaces the two older files, which are then ignored.
    tokens_by_id = config.get("added_tokens_decoder")
    token_config = config | special_tokens_map if tokens_by_id is None else config
    role_tokens = _find_role_tokens(token_config, tokenizer_class)
    special_tokens = _find_special_tokens(token_config, role_tokens)
    if tokens_by_id is None:
        tokens_by_id = {
            index: {"content": text, "normalized": text not in special_tokens}
            for text, index in added_token_ids.items()
        }
    chat_template = template or config.get("chat_template")
    if isinstance(chat_template, list):  # several, each with its name
        templates = {entry.get("name"): entry.get("template") for entry in chat_template}
        chat_template = templates.get("default")
    return Settings(
        config=config,
        tokenizer_class=tokenizer_class,
        roles={role: _get_token_text(token) for role, token in role_tokens.items()},
        added_tokens=_list_added_tokens(tokens_by_id, special_tokens),
        chat_template=chat_template if isinstance(chat_template, str) else None,
    )


def read_settings(companions: Mapping[str, bytes], name: str) -> Settings:
    """Return the settings in some companion files. `name` is the tokenizer's, for messages."""

    def read_json(file_name: str) -> dict[str, Any]:
        return load_json(companions.get(file_name, b"{}"), f"{name}: {file_name}")

    config = read_json(folder.TOKENIZER_CONFIG)
    special_tokens_map = read_json(folder.SPECIAL_TOKENS_MAP)
    added_token_ids = read_json(folder.ADDED_TOKENS)
    try:
        template = companions.get(folder.CHAT_TEMPLATE, b"").decode()
        return _parse_settings(config, special_tokens_map, added_token_ids, template)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{name}: its tokenizer_config.json, or a file beside that, has a token that is "
            f"not written as transformers writes one ({error}). Restore the file."
        ) from error


def fill_config(config: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Return a config that has the class of `defaults`, and their other settings where it lacks."""
    filled = {**defaults, **config}
    filled["tokenizer_class"] = defaults["tokenizer_class"]
    return filled


def find_class_of_model(model_config: Mapping[str, Any]) -> str:
    """Return the tokenizer class that a model's `config.json` implies, if it is a known one."""
    if model_config.get("tokenizer_class"):
        return str(model_config["tokenizer_class"])
    model_type = _shorten_class_name(model_config.get("model_type"))
    return f"{model_type}Tokenizer" if model_type in _DEFAULT_ROLES else ""


def is_companion(file_name: str) -> bool:
    """Whether transformers keeps a file of this name, or relative path, beside a tokenizer."""
    return file_name in folder.COMPANIONS or is_named_template(file_name)


def is_named_template(file_name: str) -> bool:
    return file_name.startswith(f"{NAMED_TEMPLATES}/") and file_name.endswith(".jinja")


def read_companions(path: Path, prefix: str = "") -> dict[str, bytes]:
    """Return the companions in a folder, by name. On disk, each name has `prefix` before it."""
    files = [path / f"{prefix}{name}" for name in folder.COMPANIONS]
    files += sorted(path.glob(f"{prefix}{NAMED_TEMPLATES}/*.jinja"))
    companions = {}
    for file in files:
        if file.is_file():
            guard.check_input(file)
            companions[file.relative_to(path).as_posix().removeprefix(prefix)] = file.read_bytes()
    return companions
