"""A model's configs, with each token id and the vocabulary's size brought up to date."""

import re
from collections.abc import Mapping
from typing import Any

from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log
from korean_tok.tokenizer import patterns
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.folder import MODEL_CONFIG
from korean_tok.tokenizer.formats.stock import StockTokenizer

_IDS = re.compile(
    r".*token_(ids?|index)|(bos|eos|pad|unk|mask)_index|(begin_)?suppress_tokens|\w+_words_ids"
)
_ROLE = re.compile(r"(?:forced_)?(bos|eos|pad|sep|cls|unk|mask)_(?:token_id|index)")
# These number their positions from the pad token's id.
_POSITIONS_FROM_PAD = re.compile("roberta|camembert|mpnet|longformer|data2vec|xmod|esm|ibert|luke")


class _Renumbering:
    def __init__(self, ids: IdMap, old: Tokenizer, new: Tokenizer, rows: int) -> None:
        self._forward, self._old, self._rows = ids.forward, old, rows
        self._roles = new.role_ids()
        before = {role: self._forward.get(index) for role, index in old.role_ids().items()}
        self.changed = {role: i for role, i in self._roles.items() if before.get(role) != i}

    def _ids(self, key: str, value: Any) -> Any:
        if isinstance(value, list):
            found = [self._ids(key, one) for one in value]
            whole = (n for n, one in zip(found, value, strict=True) if _is_whole(n, one))
            return list(whole)
        if not isinstance(value, int) or value not in self._old.tokens or value in self._forward:
            return self._forward.get(value, value) if isinstance(value, int) else value
        if not (role := _ROLE.fullmatch(key)) or role[1] not in self._roles:
            shown = self._old.tokens[value].shown
            log.warning("The config's %s names %s, which is gone, and is left out.", key, shown)
        return None

    def _setting(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return self.applied(value)
        if re.search("(?<!type_)vocab_size", key) and value:
            return self._rows
        if key == "forced_decoder_ids" and value:  # pairs of a place and an id
            return [[place, self._ids(key, index)] for place, index in value]
        if key == "sequence_bias" and value:
            pairs = ((self._ids(key, ids), ids, bias) for ids, bias in value)
            return [[new, bias] for new, ids, bias in pairs if _is_whole(new, ids)]
        if not _IDS.fullmatch(key):
            return value
        found, role = self._ids(key, value), _ROLE.fullmatch(key)
        if not role or (value is None and key.startswith("forced")):
            return found
        if found in (None, []) and value is not None:
            return self._roles.get(role[1])
        if role[1] not in self.changed:
            return found
        own = self.changed[role[1]]
        return list(dict.fromkeys([own, *found])) if isinstance(found, list) else own

    def applied(self, config: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self._setting(key, value) for key, value in config.items()}


def _is_whole(new: Any, old: Any) -> bool:
    """A sequence of ids means nothing once one of them is gone."""
    return len(new) == len(old) if isinstance(new, list) else new is not None


def _check_runs_as_written(
    model: Checkpoint, config: Mapping[str, Any], new: StockTokenizer
) -> None:
    kind, pad = str(config.get("model_type")), model.config.get("pad_token_id")
    if _POSITIONS_FROM_PAD.search(kind) and config.get("pad_token_id") != pad:
        raise InputError(
            f"{model.name} numbers its positions from its pad token's id, {pad}, and {new.name} "
            f"gives that token the id {config.get('pad_token_id')}. Use a tokenizer with the pad "
            f"token at {pad}, as prune and extend make."
        )
    if kind.startswith("qwen2") and new.split_patterns(strict=False) != [patterns.QWEN2]:
        raise InputError(
            f"transformers runs Qwen's own split pattern beside a model of the type {kind}, so "
            f"{new.name} would give other ids there. Train it with --pattern qwen2."
        )


def renumbered(
    model: Checkpoint, ids: IdMap, old: Tokenizer, new: StockTokenizer, rows: int
) -> dict[str, dict[str, Any]]:
    """Each config by its file's name."""
    change = _Renumbering(ids, old, new, rows)
    gained = {f"{r}_token_id": i for r, i in change.changed.items() if r in ("bos", "eos", "pad")}
    configs = {name: gained | change.applied(config) for name, config in model.configs.items()}
    _check_runs_as_written(model, configs[MODEL_CONFIG], new)
    return configs
