"""Complete a tokenizer's companion files from the `config.json` of the model beside them.

A folder may leave its tokenizer's class to the model's type, and its roles to that class. That goes
wrong where a model of one family was trained with a tokenizer of another. KoGPT2 is a GPT-2 whose
tokenizer is not byte-level and has no `<|endoftext|>`. transformers runs it as GPT-2's all the
same, which loses the Korean, and adds an EOS that the model has no row for. In such a case the
files are followed, with a warning.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json, load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.formats.transformers_classes import would_misread
from korean_tok.tokenizer.settings import (
    PLAIN_CONFIG,
    ROLES,
    Settings,
    fill_config,
    find_class_of_model,
    read_settings,
)

# How special tokens are spelt. A config often keeps the ids of the model that it was copied from,
# and those may be ordinary tokens here.
_SPECIAL_SPELLING = re.compile(r"<(?!0x).+>|\[.+\]")


def read_model_config(path: Path) -> dict[str, Any]:
    """Return the folder's `config.json` if it is a model's. Another may lie there by chance."""
    try:
        config = load_json((path / folder.MODEL_CONFIG).read_bytes(), path)
    except (OSError, InputError):
        return {}
    if "model_type" in config or "tokenizer_class" in config:
        return config
    return {}


def get_row_count(model_config: Mapping[str, Any]) -> int | None:
    """Return how many ids the model has embedding rows for, if its config says."""
    for config in (model_config.get("text_config"), model_config):
        if isinstance(config, Mapping) and isinstance(config.get("vocab_size"), int):
            return int(config["vocab_size"])
    return None


def _find_model_roles(model_config: Mapping[str, Any], ids: Mapping[str, int]) -> dict[str, str]:
    """Return the special tokens that keys such as `eos_token_id` give a role to."""
    roles = {}
    for role in ROLES:
        index = model_config.get(f"{role}_token_id")
        if isinstance(index, list) and index:  # generation may stop at several
            index = index[0]
        if index is None:
            continue
        token = next((text for text, token_id in ids.items() if token_id == index), "")
        if _SPECIAL_SPELLING.fullmatch(token):
            roles[role] = token
    return roles


def _with_config(companions: Mapping[str, bytes], config: Mapping[str, Any]) -> dict[str, bytes]:
    return {**companions, folder.TOKENIZER_CONFIG: dump_json(config)}


def _find_absent_defaults(
    companions: Mapping[str, bytes], settings: Settings, ids: Mapping[str, int], name: str
) -> dict[str, str]:
    """Return the roles for which the class would add a token that no file of the folder has."""
    without_class = _with_config(companions, fill_config(settings.config, PLAIN_CONFIG))
    named_tokens = {entry["content"] for entry in read_settings(without_class, name).added_tokens}
    return {
        role: token
        for role, token in settings.roles.items()
        if token not in ids and token not in named_tokens
    }


def _model_contradicts_roles(
    model_config: Mapping[str, Any], roles: Iterable[str], ids: Mapping[str, int]
) -> bool:
    """Whether the model has no row for a new token, or has an old one in one of these roles."""
    row_count = get_row_count(model_config)
    if row_count is not None and row_count <= max(ids.values(), default=0) + 1:
        return True
    return not _find_model_roles(model_config, ids).keys().isdisjoint(roles)


def complete_companions(
    companions: Mapping[str, bytes],
    model_config: Mapping[str, Any],
    ids: Mapping[str, int],
    main_file_tokenizer: Tokenizer | None,
    name: str,
) -> dict[str, bytes]:
    """Return companions that name the class and the roles, and so need no model beside them.

    Args:
        companions: Those of the folder.
        model_config: The model's, or an empty one.
        ids: The vocabulary of the folder's main file.
        main_file_tokenizer: What that file gives by itself, unless it is a bare vocabulary.
        name: The tokenizer's, for messages.
    """
    config = read_settings(companions, name).config
    if not config and not model_config:
        return dict(companions)

    # 1. Read the folder as transformers does.
    names_its_class = bool(config.get("tokenizer_class"))
    if not names_its_class:
        model_class = find_class_of_model(model_config)
        config = fill_config(
            config, {"tokenizer_class": model_class} if model_class else PLAIN_CONFIG
        )
    settings = read_settings(_with_config(companions, config), name)
    roles: dict[str, str | None] = dict(settings.roles)

    # 2. Undo whatever the class assumes and the files contradict.
    faults = []
    is_class_wrong = main_file_tokenizer is not None and would_misread(
        settings.tokenizer_class, main_file_tokenizer
    )
    if is_class_wrong:
        faults.append("is for another kind of tokenizer than its tokenizer.json")
        config = fill_config(config, PLAIN_CONFIG)
    absent = {}
    if not isinstance(
        main_file_tokenizer, SentencePieceTokenizer
    ):  # its class may bring tokens of its own
        absent = _find_absent_defaults(companions, settings, ids, name)
    if absent and (is_class_wrong or _model_contradicts_roles(model_config, absent, ids)):
        faults.append(f"adds {', '.join(sorted(set(absent.values())))}, which its files lack")
        roles.update(dict.fromkeys(absent))  # a null removes the class's default
        for role, token in _find_model_roles(model_config, ids).items():
            roles[role] = roles.get(role) or token

    if faults:
        log.warning(
            "%s: transformers may misread it, as the class %sTokenizer %s. korean-tok follows its "
            "files. To have transformers do so too, use the copy that korean_tok.load(…).save(…) "
            "writes.",
            name,
            settings.tokenizer_class,
            ", and ".join(faults),
        )
    elif names_its_class:
        return dict(companions)
    role_tokens = {f"{role}_token": token for role, token in roles.items()}
    return _with_config(companions, role_tokens | config)  # a role that the folder names is kept
