"""Refusing a tokenizer that an architecture is known not to work with.

`verify` finds most such faults by running the model. These rules need no transformers, and they
come before any weights are written. Whisper's fault shows only when it transcribes speech.
"""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from korean_tok.adaptation.checkpoint import GENERATION_CONFIG, Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.support.errors import InputError
from korean_tok.tokenizer import patterns
from korean_tok.tokenizer.base import Family
from korean_tok.tokenizer.formats.stock import StockTokenizer

# These types of model number their positions from the pad token's id.
_POSITIONS_FROM_PAD = re.compile("roberta|camembert|mpnet|longformer|data2vec|xmod|esm|ibert|luke")
_PATTERN_NAMES = {pattern: name for name, pattern in patterns.PRESETS.items()}


def advise_bpe_with_pattern(tokenizer: StockTokenizer, pattern: str) -> str:
    """Say how to get a tokenizer that survives being run as a byte-level BPE with this pattern."""
    flag = f"--pattern {_PATTERN_NAMES.get(pattern) or shlex.quote(pattern)}"
    if tokenizer.family is not Family.BPE:
        return f"It needs a byte-level BPE. Train one with --method compact {flag}"
    return f"Train it with --method compact {flag}"


def _check_pad_id(model: Checkpoint, new_config: Mapping[str, Any], new: StockTokenizer) -> None:
    old_pad_id = model.config.get("pad_token_id")
    new_pad_id = new_config.get("pad_token_id")
    if _POSITIONS_FROM_PAD.search(model.model_type) and new_pad_id != old_pad_id:
        raise InputError(
            f"{model.name} numbers its positions from its pad token's id, {old_pad_id}, and "
            f"{new.name} gives that token the id {new_pad_id}. Use a tokenizer with the pad "
            f"token at {old_pad_id}, as prune and extend make."
        )


def _check_qwen2(model: Checkpoint, new: StockTokenizer) -> None:
    if model.model_type != "qwen2":
        return
    if new.family is not Family.BPE or new.split_patterns(strict=False) != [patterns.QWEN2]:
        raise InputError(
            f"transformers runs Qwen's own kind of tokenizer beside {model.name}, so {new.name} "
            f"would give other ids there. {advise_bpe_with_pattern(new, patterns.QWEN2)}."
        )


def _check_timestamps(model: Checkpoint, id_map: IdMap, new: StockTokenizer) -> None:
    """Whisper reads every id after its <|notimestamps|> as a time, which it counts from there."""
    old_start = model.configs.get(GENERATION_CONFIG, {}).get("no_timestamps_token_id")
    if old_start not in id_map.old_to_new:
        return
    new_start = id_map.old_to_new[old_start]
    for index, token in new.tokens.items():
        if index > new_start and id_map.kept.get(index) != old_start + index - new_start:
            raise InputError(
                f"{model.name} reads every id after {new_start} as a timestamp, so it would lose "
                f"the token {token.shown} of {new.name}. Such a model can only be pruned."
            )


def check_known_limits(
    model: Checkpoint, new_config: Mapping[str, Any], id_map: IdMap, new: StockTokenizer
) -> None:
    _check_pad_id(model, new_config, new)
    _check_qwen2(model, new)
    _check_timestamps(model, id_map, new)
