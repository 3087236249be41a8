"""Short labels for tables and plots, made from the systems' names, which are often long paths."""

import re
from collections.abc import Sequence

from korean_tok.tokenizer import auto_tokenizer
from korean_tok.tokenizer.formats.with_mecab import MECAB_PREFIX

_MAX_DEPTH = 8  # names that still match after so many parts of their paths are shown whole


def _shorten_path(name: str, depth: int) -> str:
    """Return the last `depth` parts of a path, after its `mecab+` if it has one."""
    prefix = MECAB_PREFIX if name.startswith(MECAB_PREFIX) else ""
    parts = [part for part in re.split(r"[/\\]", name.removeprefix(prefix)) if part]
    if not parts:
        parts = [name]
    if len(parts) > 1 and parts[-1] in auto_tokenizer.MAIN_FILES:
        parts.pop()  # `tokenizer.json` says less than its folder does
    if parts[-1].isdecimal() or parts[-1] == "all":
        depth += 1  # a bare vocabulary size keeps its folder
    return prefix + "/".join(parts[-depth:])


def _make_label(name: str, other_names: set[str]) -> str:
    for depth in range(1, _MAX_DEPTH + 1):
        label = _shorten_path(name, depth)
        if all(_shorten_path(other, depth) != label for other in other_names):
            return label
    return name


def make_labels(names: Sequence[str], typed_labels: Sequence[str] = ()) -> list[str]:
    """Return the end of each path, with as few folders as tell it apart from the others.

    `/a/x/tok`, `/a/y/tok` and `org/gpt2` become `x/tok`, `y/tok` and `gpt2`. A name is kept whole
    if it is one of `typed_labels`, or one of those before a remark such as ` (content)`.
    """
    labels = []
    for name in names:
        if name in typed_labels or name.rpartition(" (")[0] in typed_labels:
            labels.append(name)
        else:
            labels.append(_make_label(name, set(names) - {name}))
    return labels
