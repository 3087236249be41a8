"""The check that each id in the configs names the token that it named before.

The configs are read as transformers reads them, so this sees the ids that are left to a default.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from korean_tok.adaptation import config_ids, transformers_model
from korean_tok.adaptation.adapted_model import AdaptedModel
from korean_tok.adaptation.checkpoint import GENERATION_CONFIG
from korean_tok.adaptation.verify.failure import CheckFailedError
from korean_tok.support.files import load_json

# A setting that `config_ids` does not know may still be an id, if it has such a name and holds a
# special token's id. A small number would too often be that by chance.
_POSSIBLE_ID_KEY = re.compile(r"(?!(num|max|n)_).*(token|_idx|_index|_offset)")
_MIN_SUSPECT_ID = 100


def _flatten(config: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield each setting by its dotted path, as in `text_config.eos_token_id`."""
    for key, value in config.items():
        if config_ids.is_nested_config(str(key), value):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _read_settings(folder: Path) -> dict[str, Any]:
    settings = dict(_flatten(transformers_model.load_config(folder).to_dict(), ""))
    generation_file = folder / GENERATION_CONFIG
    if generation_file.is_file():
        generation = load_json(generation_file.read_bytes(), generation_file)
        settings.update(_flatten(generation, "generation_config."))
    return settings


def _check_ids(adapted: AdaptedModel, path: str, old_value: Any, new_value: Any) -> None:
    """Check a setting that is known to hold an id, or several."""
    old, new, old_to_new = adapted.old, adapted.new, adapted.id_map.old_to_new
    key = path.rpartition(".")[2]
    role = config_ids.find_role(key)
    old_ids = config_ids.list_ids(key, old_value)

    # A role may pass to another token, and a list may lose an item. A lone id must live on.
    is_lone_id = isinstance(old_value, int) and role is None
    if is_lone_id and old_value in old.tokens and old_value not in old_to_new:
        token = old.tokens[old_value].raw
        raise CheckFailedError(
            f"the model's {path} is {token}, which the tokenizer lacks. Make the tokenizer with "
            f"--special-token {token!r}."
        )
    allowed = {old_to_new.get(index) for index in old_ids} | {new.role_ids().get(role or "")}
    for index in config_ids.list_ids(key, new_value):
        if index in new.tokens and index not in allowed:
            raise CheckFailedError(
                f"the model's {path} would name {new.tokens[index].shown}, which it did not "
                "before. If the model does not use that setting, make it null in its config."
            )


def _check_not_an_id(adapted: AdaptedModel, path: str, value: Any) -> None:
    """Check a setting that was left as it was."""
    if not isinstance(value, int) or value < _MIN_SUSPECT_ID:
        return
    token = adapted.old.tokens.get(value)
    has_moved = adapted.id_map.old_to_new.get(value) != value
    if token and token.kind in ("special", "added") and has_moved:
        raise CheckFailedError(
            f"the model's {path} is {value}, the old id of {token.raw}, and may have to change "
            "with it. Use extend, which moves no id; or pass --no-check, and see to it yourself."
        )


def check_config_ids(adapted: AdaptedModel) -> str:
    old_settings = _read_settings(adapted.original.folder)
    try:
        new_settings = _read_settings(adapted.folder)
    except Exception as error:  # each architecture fails in its own way
        raise CheckFailedError(
            f"transformers cannot read its config ({transformers_model.describe_error(error)}). "
            "Extend or prune the model's own tokenizer."
        ) from error

    id_count = 0
    for path, new_value in new_settings.items():
        key = path.rpartition(".")[2]
        if config_ids.is_id_key(key):
            _check_ids(adapted, path, old_settings.get(path), new_value)
            id_count += len(config_ids.list_ids(key, new_value))
        elif _POSSIBLE_ID_KEY.fullmatch(key):
            _check_not_an_id(adapted, path, new_value)
    return f"the token ids in its configs are right ({id_count:,} checked)"
