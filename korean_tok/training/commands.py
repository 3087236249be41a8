"""The command that repeats a run, for the record in its folder."""

import os
from collections.abc import Mapping
from typing import Any

from korean_tok.corpus.corpus import CorpusLike
from korean_tok.corpus.counts_file import Counts, get_name, is_temporary
from korean_tok.support.files import PathLike
from korean_tok.support.options import as_list, format_flags
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.loader import TokenizerArgument

_NO_EFFECT_ON_RESULT = ("workers", "executor", "ray_address", "work_dir", "offline")


def _exists_only_in_python(item: TokenizerArgument | Counts) -> bool:
    if isinstance(item, Counts):
        return is_temporary(item)
    return not isinstance(item, str | os.PathLike)


def _get_path(item: Counts | PathLike) -> str:
    return get_name(item) if isinstance(item, Counts) else os.fspath(item)


def record_command(
    tokenizer: Tokenizer,
    job: str,
    group: type,
    keywords: Mapping[str, Any],
    corpus: CorpusLike | None,
    base: TokenizerArgument | None = None,
) -> None:
    """Note in a tokenizer's record the command that makes it again, with paths as they were given.

    `keywords` are those of the run, for the option group `group`. The command is None where the
    run used texts, a function or an object that only Python held, or `shard`, for which only
    `count` has a flag.
    """
    if (
        any(_exists_only_in_python(item) for item in [*as_list(base), *as_list(corpus)])
        or keywords.get("texts") is not None
        or callable(keywords.get("segmenter"))
        or keywords.get("shard") is not None
    ):
        tokenizer.record["command"] = None
        return

    command = ["korean-tok", job]
    for path in [*map(_get_path, as_list(base)), *sorted(map(_get_path, as_list(corpus)))]:
        looks_like_flag = path.startswith("-") and path != "-"
        command.append(f"./{path}" if looks_like_flag else path)
    relevant = {key: value for key, value in keywords.items() if key not in _NO_EFFECT_ON_RESULT}
    tokenizer.record["command"] = command + format_flags(group, relevant)
