"""Checks a keyword argument against its type, as the command checks the text of a flag.

The checks follow the annotation, so an option needs no code of its own for them. A value that
plainly means the right thing is converted: a numpy integer becomes an `int`, 1 becomes True, and a
generator becomes a list. Ranges and choices are left to `Option.check`, which flags go through too.
"""

import functools
import numbers
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Protocol, Union, get_args, get_origin

from korean_tok.support.errors import InputError

_TYPE_PHRASES = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Callable: "a function",
    Iterable: "a list of those",
}


class KeywordError(InputError):
    """An error in one option. Its message is worded for the flag, so Python adds the keyword."""

    def __init__(self, message: str, keyword: str) -> None:
        super().__init__(message, keyword)
        self.message = message
        self.keyword = keyword

    def __str__(self) -> str:
        if self.keyword in self.message:
            return self.message
        return f"{self.message} In Python, this is the keyword {self.keyword}."


class _WrongTypeError(Exception):
    """Its argument is the value that does not fit, which may be an item of what was passed."""


def split_union(annotation: Any) -> tuple[Any, ...]:
    """Return the alternatives of a type: `int | None` gives `(int, NoneType)`."""
    if get_origin(annotation) in (Union, UnionType):
        return get_args(annotation)
    return (annotation,)


@functools.cache
def _group_by_class(*annotations: Any) -> dict[Any, list[Any]]:
    """Group the alternatives of some types by their class: `Iterable[str]` is under `Iterable`."""
    groups: dict[Any, list[Any]] = {}
    for annotation in annotations:
        for member in split_union(annotation):
            # Where a type says Path, as the keys of a mapping must, any kind of path will do.
            kind = os.PathLike if member is Path else get_origin(member) or member
            groups.setdefault(kind, []).append(member)
    return groups


def convert_keyword(keyword: str, value: Any, annotation: Any, *hidden_types: Any) -> Any:
    """Return `value` as the type that `annotation` names, or raise InputError.

    A value of one of `hidden_types` passes too, but the error does not suggest them.
    """
    try:
        return _convert(value, annotation, *hidden_types)
    except _WrongTypeError as error:
        (culprit,) = error.args
        verb = "be" if culprit is value else "hold"
        raise InputError(
            f"{keyword} cannot {verb} {reprlib.repr(culprit)}. Give {_describe(annotation)}."
        ) from None


def _convert(value: Any, *annotations: Any) -> Any:
    kinds = _group_by_class(*annotations)
    if Any in kinds or any(_is_of_kind(value, kind) for kind in kinds):
        return value

    is_empty = isinstance(value, bool | str | list | tuple) and not value
    if is_empty and (Iterable not in kinds or value is False):
        return _convert_empty(value, kinds)
    if isinstance(value, Mapping) and Mapping in kinds:
        key_types, item_types = zip(*map(get_args, kinds[Mapping]), strict=True)
        return {_convert(k, *key_types): _convert(item, *item_types) for k, item in value.items()}
    if _is_collection(value):
        if Iterable not in kinds:
            raise _WrongTypeError(value)
        members = [get_args(member)[0] for member in kinds[Iterable]]
        return [_convert(item, *members) for item in value]
    return _convert_scalar(value, kinds)


def _is_of_kind(value: Any, kind: Any) -> bool:
    """Whether the value can be passed on as it is."""
    if kind in (Iterable, Mapping):
        return False  # their items must be checked
    if kind is Literal:
        return isinstance(value, str)
    # These two are exact, since a bool is an int, and a subclass may print as something else.
    if kind is int:
        return type(value) is int
    if kind is float:
        return type(value) in (int, float)
    return isinstance(value, kind)


def _is_collection(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return False
    return isinstance(value, Iterable) and getattr(value, "ndim", None) != 0


def _convert_empty(value: Any, kinds: Mapping[Any, Any]) -> Any:
    """Read False, "" or [] as False for a switch, None for a path, and "" for a string.

    Such values come from calls like `field=is_jsonl and "text"`.
    """
    if bool in kinds:
        return False
    is_optional = NoneType in kinds
    if is_optional and os.PathLike in kinds and Literal not in kinds:
        return None
    if is_optional and (str in kinds or Literal in kinds):
        return ""
    raise _WrongTypeError(value)


def _convert_scalar(value: Any, kinds: Mapping[Any, Any]) -> Any:
    if bool in kinds and (isinstance(value, numbers.Integral) or value in (0, 1)):
        return bool(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise _WrongTypeError(value)
    return _convert_number(value, kinds)


def _convert_number(number: Any, kinds: Mapping[Any, Any]) -> int | float:
    if isinstance(number, numbers.Integral) and (int in kinds or float in kinds):
        return int(number)
    if float in kinds:
        return float(number)
    # A whole number may be written as a float, as in `min_count=1e3`. The exception is a size that
    # may also be a string: it is read as its flag's text is, and the flag refuses 1000.0.
    if int in kinds and str not in kinds and float(number).is_integer():
        return int(number)
    raise _WrongTypeError(number)


def _describe(annotation: Any) -> str:
    """Say in words what a type takes: `str | Iterable[str]` is "a string, or a list of those"."""
    phrases = []
    for kind, members in _group_by_class(annotation).items():
        if kind is Literal:
            phrases.append("one of " + ", ".join(map(repr, get_args(members[0]))))
        elif kind is Mapping:
            key_type, item_type = get_args(members[0])
            to_items = "" if item_type is Any else f" to {_describe(item_type)}"
            if get_args(item_type) and set(get_args(item_type)) < set(get_args(annotation)):
                to_items = " to one of those"
            phrases.append(f"a dict from {_describe(key_type)}{to_items}")
        elif Protocol in getattr(kind, "__bases__", ()):  # users never see a protocol's name
            phrases.append("another library's tokenizer")
        elif kind is not NoneType:
            phrases.append(_TYPE_PHRASES.get(kind) or f"a {kind.__name__} object")
    return ", or ".join(dict.fromkeys(phrases))
