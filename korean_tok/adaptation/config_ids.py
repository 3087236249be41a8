"""Bringing the token ids and the vocabulary's size in a model's configs up to date."""

import re
from collections.abc import Mapping
from typing import Any

from korean_tok.adaptation.checkpoint import Checkpoint, is_vocab_size
from korean_tok.adaptation.id_map import IdMap
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log
from korean_tok.tokenizer import patterns
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.folder import MODEL_CONFIG
from korean_tok.tokenizer.formats.stock import StockTokenizer

# The keys whose values are token ids, or lists of them.
_ID_KEY = re.compile(
    r".*token_(ids?|index)"  # eos_token_id, image_token_index
    r"|(bos|eos|pad|unk|mask)_index"
    r"|(begin_)?suppress_tokens"
    r"|\w+_words_ids"  # bad_words_ids, whose items are sequences of ids
)
# Those of them that name the token of a role. The group is the role.
_ROLE_KEY = re.compile(r"(?:forced_)?(bos|eos|pad|sep|cls|unk|mask)_(?:token_id|index)")
_ROLES_TO_ADD = ("bos", "eos", "pad")  # a config that lacks one of these gains it if it changes
# These types of model number their positions from the pad token's id.
_POSITIONS_FROM_PAD = re.compile("roberta|camembert|mpnet|longformer|data2vec|xmod|esm|ibert|luke")


def _find_role(key: str) -> str | None:
    """Return the role that a key names: `eos` for `eos_token_id`."""
    match = _ROLE_KEY.fullmatch(key)
    return match[1] if match else None


def _is_intact(new_ids: Any, old_ids: Any) -> bool:
    """Return whether an id, or every id of a sequence, survived. Part of a sequence is useless."""
    if isinstance(new_ids, list):
        return len(new_ids) == len(old_ids)
    return new_ids is not None


class _ConfigUpdater:
    """Rewrites configs that were written for the tokenizer `old`, so that they fit `new`."""

    def __init__(self, id_map: IdMap, old: Tokenizer, new: Tokenizer, row_count: int) -> None:
        self._old_to_new = id_map.old_to_new
        self._old_tokens = old.tokens
        self._row_count = row_count
        self._role_ids = new.role_ids()

        # The roles that `new` gives to another token than `old` did, or that `old` did not have.
        carried_over = {
            role: id_map.old_to_new.get(index) for role, index in old.role_ids().items()
        }
        self._changed_roles = {
            role: index for role, index in self._role_ids.items() if carried_over.get(role) != index
        }

    def update(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Return the new contents of a config file."""
        added = {
            f"{role}_token_id": index
            for role, index in self._changed_roles.items()
            if role in _ROLES_TO_ADD
        }
        return added | self._update_settings(config)

    def _update_settings(self, config: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self._update_setting(key, value) for key, value in config.items()}

    def _update_setting(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return self._update_settings(value)
        if is_vocab_size(key, value):
            return self._row_count
        if key == "forced_decoder_ids" and value:
            return [[position, self._map_ids(key, index)] for position, index in value]
        if key == "sequence_bias" and value:
            return self._update_sequence_bias(key, value)
        if not _ID_KEY.fullmatch(key):
            return value
        if role := _find_role(key):
            return self._update_role(key, role, value)
        return self._map_ids(key, value)

    def _update_sequence_bias(self, key: str, pairs: list[Any]) -> list[Any]:
        """Each pair is a sequence of ids and a number to add to its logit."""
        new_pairs = []
        for old_ids, bias in pairs:
            new_ids = self._map_ids(key, old_ids)
            if _is_intact(new_ids, old_ids):
                new_pairs.append([new_ids, bias])
        return new_pairs

    def _update_role(self, key: str, role: str, value: Any) -> Any:
        """Return the value for a key such as `eos_token_id`, which may hold an id or a list."""
        if value is None and key.startswith("forced"):
            return None  # no token was forced, and a new role is no reason to start
        mapped = self._map_ids(key, value)
        if value is not None and mapped in (None, []):  # every token that it named is gone
            return self._role_ids.get(role)
        if role not in self._changed_roles:
            return mapped

        role_id = self._changed_roles[role]
        if isinstance(mapped, list):
            return list(dict.fromkeys([role_id, *mapped]))
        return role_id

    def _map_ids(self, key: str, value: Any) -> Any:
        """Renumber an id or nested lists of them. A lost id becomes None, or leaves its list."""
        if isinstance(value, int):
            return self._map_id(key, value)
        if not isinstance(value, list):
            return value
        new_items = []
        for old_item in value:
            new_item = self._map_ids(key, old_item)
            if _is_intact(new_item, old_item):
                new_items.append(new_item)
        return new_items

    def _map_id(self, key: str, old_id: int) -> int | None:
        if old_id in self._old_to_new:
            return self._old_to_new[old_id]
        if old_id not in self._old_tokens:  # such as -1, for no token
            return old_id
        if _find_role(key) not in self._role_ids:  # or else the role's new token takes its place
            shown = self._old_tokens[old_id].shown
            log.warning("The config's %s names %s, which is gone, and is left out.", key, shown)
        return None


def _check_architecture(model: Checkpoint, config: Mapping[str, Any], new: StockTokenizer) -> None:
    """Refuse a tokenizer that transformers would not run as it is written, in this model."""
    model_type = str(config.get("model_type"))
    old_pad_id = model.config.get("pad_token_id")
    new_pad_id = config.get("pad_token_id")
    if _POSITIONS_FROM_PAD.search(model_type) and new_pad_id != old_pad_id:
        raise InputError(
            f"{model.name} numbers its positions from its pad token's id, {old_pad_id}, and "
            f"{new.name} gives that token the id {new_pad_id}. Use a tokenizer with the pad "
            f"token at {old_pad_id}, as prune and extend make."
        )
    if model_type.startswith("qwen2") and new.split_patterns(strict=False) != [patterns.QWEN2]:
        raise InputError(
            f"transformers runs Qwen's own split pattern beside a model of the type {model_type}, "
            f"so {new.name} would give other ids there. Train it with --pattern qwen2."
        )


def update_configs(
    model: Checkpoint, id_map: IdMap, old: Tokenizer, new: StockTokenizer, row_count: int
) -> dict[str, dict[str, Any]]:
    """Return the adapted model's configs by file name. Its matrices will have `row_count` rows."""
    updater = _ConfigUpdater(id_map, old, new, row_count)
    configs = {name: updater.update(config) for name, config in model.configs.items()}
    _check_architecture(model, configs[MODEL_CONFIG], new)
    return configs
