"""Bringing the token ids and the vocabulary's size in a model's configs up to date."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from korean_tok.adaptation.checkpoint import GENERATION_CONFIG, Checkpoint, is_vocab_size
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.transformers_model import CannotRunError, load_original_config
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.folder import MODEL_CONFIG

# The keys whose values are token ids, or lists or dicts of them.
_ID_KEY = re.compile(
    r".*_ids?"  # eos_token_id, image_patch_id, bad_words_ids, Whisper's lang_to_id
    r"|.*token_index"
    r"|(bos|eos|pad|unk|mask)_index"
    r"|(begin_)?suppress_tokens"
    r"|sequence_bias"
)
# The keys that end in _id, but number something else.
_OTHER_ID_KEY = re.compile(
    r".*(layer|block|head|hook|expert|speaker|prompt|lang|task|device|label|class|type)_ids?"
    r"|.*(label|class|speaker)s?_to_id"
    r"|(tag|subs)_pad_id"
)
# The keys of tables whose own keys are the user's names, such as a classifier's label tax_id.
_NAME_TABLE_KEY = re.compile(r".*(2|_to_)id|id(2|_to_).*")
# The id keys that name the token of a role. The group is the role.
_ROLE_KEY = re.compile(r"(?:forced_)?(bos|eos|pad|sep|cls|unk|mask)_(?:token_id|index)")
_ROLES_TO_ADD = ("bos", "eos", "pad")  # a config that lacks one of these gains it if it changes
_MAX_LISTED_TOKENS = 5


def is_id_key(key: str) -> bool:
    return bool(_ID_KEY.fullmatch(key)) and not _OTHER_ID_KEY.fullmatch(key)


def is_nested_config(key: str, value: Any) -> bool:
    """Return whether a value holds further settings, as `text_config` does."""
    return isinstance(value, dict) and not is_id_key(key) and not _NAME_TABLE_KEY.fullmatch(key)


def find_role(key: str) -> str | None:
    """Return the role that a key names: `eos` for `eos_token_id`."""
    match = _ROLE_KEY.fullmatch(key)
    return match[1] if match else None


def list_ids(key: str, value: Any) -> list[int]:
    """Return the token ids in the value of an id key."""
    if key == "forced_decoder_ids" and value:
        value = [index for _, index in value]
    elif key == "sequence_bias" and value:
        value = [ids for ids, _ in value]
    elif isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [index for item in value for index in list_ids("", item)]
    return [value] if type(value) is int else []


def _is_intact(new_ids: Any, old_ids: Any) -> bool:
    """Return whether an id, or every id of a sequence, survived. Part of a sequence is useless."""
    if isinstance(new_ids, list):
        return len(new_ids) == len(old_ids)
    return new_ids is not None


class _ConfigUpdater:
    """Rewrites configs that were written for the tokenizer `old`, so that they fit `new`."""

    def __init__(
        self, id_map: IdMap, old: Tokenizer, new: Tokenizer, old_row_count: int, row_count: int
    ) -> None:
        self._old_to_new = id_map.old_to_new
        self._old_tokens = old.tokens
        self._old_row_count = old_row_count
        self._row_count = row_count
        self._lost_tokens: dict[str, dict[str, None]] = defaultdict(dict)  # in order, by key
        self._role_ids = new.role_ids()

        # The roles that `new` gives to another token than `old` did, or that `old` did not have.
        carried_over = {
            role: id_map.old_to_new.get(index) for role, index in old.role_ids().items()
        }
        self._changed_roles = {
            role: index for role, index in self._role_ids.items() if carried_over.get(role) != index
        }

    def list_new_roles(self) -> dict[str, int]:
        """Return the settings for the roles that changed, which a config may lack so far."""
        return {
            f"{role}_token_id": index
            for role, index in self._changed_roles.items()
            if role in _ROLES_TO_ADD
        }

    def update(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Return the new contents of a config, or of one nested in it."""
        return {key: self._update_setting(key, value) for key, value in config.items()}

    def warn_of_lost_tokens(self) -> None:
        for key, tokens in self._lost_tokens.items():
            listed = ", ".join(list(tokens)[:_MAX_LISTED_TOKENS])
            if len(tokens) > _MAX_LISTED_TOKENS:
                listed += f" and {len(tokens) - _MAX_LISTED_TOKENS} more"
            log.warning("The config's %s loses what the tokenizer no longer has: %s.", key, listed)

    def _update_setting(self, key: str, value: Any) -> Any:
        if is_nested_config(key, value):
            return self.update(value)
        if is_vocab_size(key, value) and value == self._old_row_count:
            return self._row_count
        if key == "forced_decoder_ids" and value:
            return [[position, self._map_ids(key, index)] for position, index in value]
        if key == "sequence_bias" and value:
            return self._update_sequence_bias(key, value)
        if not is_id_key(key):
            return value
        if role := find_role(key):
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
        if type(value) is int:  # and not a bool
            return self._map_id(key, value)
        if isinstance(value, dict):
            mapped = {name: self._map_ids(key, item) for name, item in value.items()}
            return {name: item for name, item in mapped.items() if item is not None}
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
        if find_role(key) not in self._role_ids:  # or else the role's new token takes its place
            self._lost_tokens[key][self._old_tokens[old_id].shown] = None
        return None


def _add_defaults(config: Mapping[str, Any], full_config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a config with the ids and sizes that it leaves to its class, which must change too."""
    completed = dict(config)
    for key, value in full_config.items():
        must_change = is_id_key(str(key)) or is_vocab_size(str(key), value)
        if isinstance(config.get(key), dict) and is_nested_config(str(key), value):
            completed[key] = _add_defaults(config[key], value)
        elif must_change and key not in config and value is not None:
            completed[key] = value
    return completed


def update_configs(
    model: Checkpoint, id_map: IdMap, old: Tokenizer, new: Tokenizer, row_count: int
) -> dict[str, dict[str, Any]]:
    """Return the adapted model's configs by file name. Its matrices will have `row_count` rows."""
    configs = dict(model.configs)
    with contextlib.suppress(CannotRunError):  # `verify` tells the user of that
        configs[MODEL_CONFIG] = _add_defaults(model.config, load_original_config(model).to_dict())

    updater = _ConfigUpdater(id_map, old, new, model.row_count, row_count)
    updated = {name: updater.update(config) for name, config in configs.items()}
    for name in updated.keys() & {MODEL_CONFIG, GENERATION_CONFIG}:
        updated[name] = updater.list_new_roles() | updated[name]
    updater.warn_of_lost_tokens()
    return updated
