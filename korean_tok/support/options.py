"""Options that are declared once, and reach the command as flags and Python as keywords.

A *group* of options is a frozen dataclass whose fields are made with `option`:

    @dataclass(frozen=True)
    class WorkOptions:
        HEADING = "Workers and memory"

        workers: int | None = option(None, "N", "How many processes to use.", least=1)

A field whose type is another group takes in all of that group's options. `cli/flags.py` turns a
group into flags, `api/keywords.py` turns it into keywords, and `parse_options` turns the values
that arrive by either route into an instance of the group.
"""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.files import PathLike, Paths
from korean_tok.support.keyword_values import KeywordError

REQUIRED = inspect.Parameter.empty  # stands in place of a default
GENERAL_HEADING = "Options"  # for a group that has no HEADING

_PATH_METAVARS = ("FILE", "DIR", "CORPUS")
_Group = TypeVar("_Group")


def as_list(value: object) -> list[Any]:
    """Return one item, several items or None as a list. A string or a path is one item."""
    if value is None:
        return []
    if isinstance(value, str | os.PathLike) or not isinstance(value, Iterable):
        return [value]
    return list(value)


def split_at_commas(values: Iterable[str]) -> tuple[str, ...]:
    """Return the items of a flag that may be repeated, or given a list: `a,b` and `c` are three."""
    return tuple(item.strip() for value in values for item in value.split(","))


@dataclasses.dataclass(frozen=True)
class Option:
    """One option's declaration. What is left empty is worked out from its field and its group."""

    default: Any
    # The value in --help, such as N. Some also set the keyword's type: FILE, DIR and CORPUS take a
    # path, CORPUS takes counts too, and SIZE takes a number or a string.
    metavar: str | None
    help: str
    keyword: str = ""  # by default, the field's name
    flag: str = ""  # by default, the keyword with hyphens
    heading: str = ""  # by default, the group's HEADING
    choices: Collection[str] = ()
    least: float | None = None
    most: float | None = None  # it is checked only together with `least`
    # Turns the user's value into the one that the field keeps. It may raise InputError.
    parse: Callable[[Any], Any] | None = None
    flag_type: Any = None  # the flag's type, where that is not the field's
    python_type: Any = None  # the keyword's type, where the flag's type and metavar do not tell it
    python_help: str = ""  # the keyword's explanation, where `help` would not read rightly

    @property
    def on_flag(self) -> str:
        """The flag without its opposite: `--dedupe`, for `--dedupe/--no-dedupe`."""
        return self.flag.partition("/")[0]

    @property
    def is_repeatable(self) -> bool:
        return bool(self.flag_type == list[str])

    def check(self, value: Any) -> Any:
        """Return what the field keeps for a user's value. None gives the default."""
        if value is None or (self.choices and value == ""):
            return self.default
        try:
            return self._check_given(value)
        except InputError as error:
            raise KeywordError(error.args[0], self.keyword) from error.__cause__

    def _check_given(self, value: Any) -> Any:
        if self.choices:
            check_choice(self.flag, value, self.choices)
        self._check_range(value)
        if self.is_repeatable and not isinstance(value, Mapping):
            value = tuple(as_list(value))
            if not self.parse:  # a parser decides for itself what a repeated value means
                value = tuple(dict.fromkeys(value))
        return self.parse(value) if self.parse else value

    def _check_range(self, value: Any) -> None:
        if self.least is None:
            return
        if self.most is None:
            is_in_range = self.least <= value
            allowed = f"{self.least} or more"
        else:
            is_in_range = self.least <= value <= self.most
            allowed = f"a number from {self.least:,} to {self.most:,}"
        if not is_in_range:
            raise InputError(f"{self.flag} cannot be {value}. Use {allowed}.")


def option(default: Any, metavar: str | None, help: str, **more: Any) -> Any:
    """Declare a field of a group. `more` are the other fields of `Option`."""
    declared = Option(default, metavar, help, **more)
    return dataclasses.field(default=default, metadata={Option: declared})


def _infer_flag_type(field_type: Any) -> Any:
    """`int | None` gives `int`, and a tuple gives `list[str]`, which is a flag that may repeat."""
    if isinstance(field_type, UnionType):
        field_type = get_args(field_type)[0]
    return list[str] if get_origin(field_type) is tuple else field_type


def _make_literal(names: Iterable[str]) -> Any:
    return Literal[tuple(names)]


def _infer_python_type(declared: Option, field_type: Any) -> Any:
    """Work out what Python may pass, which is often more than a command line can spell."""
    if declared.choices:
        return _make_literal(declared.choices)
    for member in get_args(field_type):
        if get_origin(member) is Callable:  # a function, or one of the names in the metavar
            return _make_literal(str(declared.metavar).split("|")) | member
    if declared.metavar in _PATH_METAVARS:
        return Paths if declared.is_repeatable else PathLike
    if declared.metavar == "SIZE":  # a number of bytes, or a text such as 2G
        return int | float | str
    if declared.is_repeatable:
        return str | Iterable[str]
    return declared.flag_type


def _complete_option(group: type, field: "dataclasses.Field[Any]") -> Option:
    """Fill in all that a declaration left empty."""
    declared: Option = field.metadata[Option]
    keyword = declared.keyword or field.name
    declared = dataclasses.replace(
        declared,
        keyword=keyword,
        flag=declared.flag or "--" + keyword.replace("_", "-"),
        heading=declared.heading or getattr(group, "HEADING", GENERAL_HEADING),
        flag_type=declared.flag_type or _infer_flag_type(field.type),
    )
    python_type = declared.python_type or _infer_python_type(declared, field.type)
    return dataclasses.replace(declared, python_type=python_type)


@functools.cache
def _find_own_options(group: type) -> dict[str, Option]:
    fields = dataclasses.fields(group)
    return {field.name: _complete_option(group, field) for field in fields if field.metadata}


def get_own_options(group: Any) -> Mapping[str, Option]:
    """Return a group's options by field name, without those of the groups inside it.

    `group` is the class or an instance of it.
    """
    return _find_own_options(group if isinstance(group, type) else type(group))


def collect_options(*declarations: type | Option) -> dict[str, Option]:
    """Return the options of some groups, and of the groups inside them, by keyword and in order.

    A single option may stand in place of a group.
    """
    options = {}
    for declaration in declarations:
        if isinstance(declaration, Option):
            options[declaration.keyword] = declaration
            continue
        for field in dataclasses.fields(declaration):
            options |= collect_options(
                get_own_options(declaration).get(field.name) or _as_group(field)
            )
    return options


def _as_group(field: "dataclasses.Field[Any]") -> type:
    return cast(type, field.type)


def parse_options(group: type[_Group], keywords: Mapping[str, Any]) -> _Group:
    """Check the keyword arguments that belong to a group, and return an instance of it."""
    options = get_own_options(group)
    values = {}
    for name, declared in options.items():
        values[name] = declared.check(keywords.get(declared.keyword))
    for field in dataclasses.fields(cast(Any, group)):
        if field.name not in options:
            values[field.name] = parse_options(_as_group(field), keywords)
    return group(**values)


def get_given_values(group: Any) -> dict[str, Any]:
    """Return the values of a group's own options that are not the default, by field name."""
    values = {}
    for name, declared in get_own_options(group).items():
        value = getattr(group, name)
        if value != declared.default:
            values[name] = value
    return values


def format_flags(group: type, keywords: Mapping[str, Any]) -> list[str]:
    """Return the words of a command line that means the same as these keyword arguments.

    `{"digits": 1, "require": ["학교", "-ㅁ"]}` gives `--require 학교 --require=-ㅁ --digits 1`.
    """
    words = []
    for keyword, declared in collect_options(group).items():
        words += _format_flag(declared.flag, keywords.get(keyword))
    return words


def _format_flag(flag: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        on_flag, _, off_flag = flag.partition("/")  # as in --dedupe/--no-dedupe
        if value:
            return [on_flag]
        return [off_flag] if off_flag else []

    items = _format_mapping(value) if isinstance(value, Mapping) else map(str, as_list(value))
    words = []
    for item in items:
        if item.startswith("-"):  # as a word of its own, it would look like another flag
            words.append(f"{flag}={item}")
        else:
            words += [flag, item]
    return words


def _format_mapping(mapping: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    """Spell a mapping as `KEY=VALUE`, and a mapping inside it as `KEY:INNER=VALUE`.

    A switch that is on is its key alone, and one that is off is left out.
    """
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _format_mapping(value, f"{key}:")
        elif value is True:
            yield f"{prefix}{key}"
        elif value is not False:
            for item in as_list(value):
                yield f"{prefix}{key}={item}"
