"""The command that repeats a run, for its folder's record."""

import os
from collections.abc import Mapping
from typing import Any

from korean_tok.counting.counts import Counts, is_kept, name_of
from korean_tok.support.options import as_list, format_flags
from korean_tok.tokenizer.base import Tokenizer

_NO_EFFECT = ("workers", "executor", "ray_address", "work_dir", "offline")


def _word(item: Any) -> str | None:
    """None for what only Python held."""
    if isinstance(item, Counts):
        return name_of(item) if is_kept(item) else None
    return None if isinstance(item, Tokenizer) else os.fspath(item)


def record_command(
    made: Tokenizer, job: str, group: Any, given: Mapping[str, Any], corpus: Any, base: Any = None
) -> None:
    """Paths are as they were given. A run on texts or a function from Python gets None."""
    inputs = [*map(_word, as_list(base)), *sorted(map(_word, as_list(corpus)), key=str)]
    kept = {key: value for key, value in given.items() if key not in _NO_EFFECT}
    if None in inputs or given.get("texts") is not None or callable(given.get("segmenter")):
        made.record["command"] = None
    else:
        words = (f"./{word}" if word[1:] and word[0] == "-" else word for word in map(str, inputs))
        made.record["command"] = ["korean-tok", job, *words, *format_flags(group, kept)]
