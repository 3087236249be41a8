"""Keyword arguments that several jobs share. Each has the meaning of the flag of its name."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from korean_tok.corpus.reading import Reading, ReadOptions
from korean_tok.files import PathLike
from korean_tok.mecab.custom import Segmenter

Paths = PathLike | Iterable[PathLike]


class MecabOptions(TypedDict, total=False):
    binding: str | None
    dictionary: PathLike | None
    user_dict: Paths | None


class TextOptions(MecabOptions, total=False):
    field: str | Iterable[str] | None
    encoding: str | None
    document: str
    skip_bad: bool
    format: str | None


class CountOptions(TextOptions, total=False):
    analysis: str | None
    segmenter: Segmenter | None
    special_tokens: Iterable[str] | None
    sample: float | None
    seed: int
    shard: str | None
    workers: int | None
    executor: str
    ray_address: str | None
    max_memory: str | int | None
    work_dir: PathLike | None


def check_keywords(job: str, given: Mapping[str, Any], known: Any) -> None:
    for name in given.keys() - known.__optional_keys__:
        raise TypeError(f"{job}() got an unexpected keyword argument {name!r}")


def listed(value: object) -> list[Any]:
    """One item or many, as a list."""
    if value is None:
        return []
    if isinstance(value, str | os.PathLike) or not isinstance(value, Iterable):
        return [value]
    return list(value)


def reading_for(options: TextOptions) -> Reading:
    return Reading(
        ReadOptions(
            tuple(dict.fromkeys(listed(options.get("field")))),
            options.get("encoding"),
            options.get("document", "line"),
            options.get("skip_bad", False),
            options.get("format"),
        )
    )
