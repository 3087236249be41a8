"""Options that are declared once, and reach Python as keywords and the command as flags.

A group of options is a frozen dataclass whose fields are made with `option`. A field whose type
is another group takes in all of that group's options.
"""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from korean_tok.support.errors import InputError, check_choice

REQUIRED = inspect.Parameter.empty  # in place of a default
Group = TypeVar("Group")
Job = TypeVar("Job", bound=Callable[..., Any])


def as_list(value: object) -> list[Any]:
    """One item or many, as a list."""
    if value is None:
        return []
    if isinstance(value, str | os.PathLike) or not isinstance(value, Iterable):
        return [value]
    return list(value)


@dataclasses.dataclass(frozen=True)
class Option:
    default: Any
    metavar: str | None
    help: str
    keyword: str = ""  # by default, the field's name
    flag: str = ""  # by default, the keyword with hyphens
    choices: Collection[str] = ()
    least: float | None = None
    most: float | None = None
    parse: Callable[[Any], Any] | None = None  # from what was given to what is kept; it may refuse
    given_as: Any = None  # the flag's type, where that is not the field's
    python_only: bool = False
    heading: str = ""  # in the help; it is the group's HEADING

    def checked(self, value: Any) -> Any:
        if value is None or (self.choices and value == ""):
            return self.default
        if self.choices:
            check_choice(self.flag, value, self.choices)
        if self.least is not None and not self.least <= value <= (self.most or float("inf")):
            bounds = f"a number from {self.least:,} to {self.most:,}" if self.most else ""
            fix = bounds or f"{self.least} or more"
            raise InputError(f"{self.flag} cannot be {value}. Use {fix}.")
        if self.given_as == list[str] and not isinstance(value, Mapping):
            value = tuple(as_list(value))
            value = value if self.parse else tuple(dict.fromkeys(value))
        return self.parse(value) if self.parse else value


def option(default: Any, metavar: str | None, help: str, **more: Any) -> Any:
    """A field of a group. `more` are the other fields of `Option`."""
    return dataclasses.field(
        default=default, metadata={Option: Option(default, metavar, help, **more)}
    )


def _completed(group: Any, field: "dataclasses.Field[Any]") -> Option:
    found: Option = field.metadata[Option]
    keyword = found.keyword or field.name
    kind = get_args(field.type)[0] if isinstance(field.type, UnionType) else field.type
    return dataclasses.replace(
        found,
        keyword=keyword,
        flag=found.flag or "--" + keyword.replace("_", "-"),
        given_as=found.given_as or (list[str] if get_origin(kind) is tuple else kind),
        heading=getattr(group, "HEADING", "Options"),
    )


def own_options(group: Any) -> dict[str, Option]:
    """A group's options by field name, without those of the groups inside it."""
    return {f.name: _completed(group, f) for f in dataclasses.fields(group) if f.metadata}


def all_options(group: Any) -> Iterator[Option]:
    for field in dataclasses.fields(group):
        yield from [_completed(group, field)] if field.metadata else all_options(field.type)


def parse_options(group: type[Group], given: Mapping[str, Any]) -> Group:
    """A group's checked values, from keyword arguments."""
    values = {name: one.checked(given.get(one.keyword)) for name, one in own_options(group).items()}
    for field in dataclasses.fields(cast(Any, group)):
        if not field.metadata:
            values[field.name] = parse_options(cast(Any, field.type), given)
    return group(**values)


def get_given(group: Any) -> dict[str, Any]:
    """A group's own options that are set, by field name."""
    options = own_options(group).items()
    return {name: value for name, one in options if (value := getattr(group, name)) != one.default}


def format_flags(group: Any, given: Mapping[str, Any]) -> list[str]:
    """The words of a command that gives these keyword arguments."""
    words = []
    for one in {one.keyword: one for one in all_options(group)}.values():
        value, flags = given.get(one.keyword), one.flag.split("/")
        if isinstance(value, bool):
            words += flags[:1] if value else flags[1:]
            continue
        for item in _spelt(value) if isinstance(value, Mapping) else map(str, as_list(value)):
            words += [f"{one.flag}={item}"] if item.startswith("-") else [one.flag, item]
    return words


def _spelt(pairs: Mapping[Any, Any], before: str = "") -> Iterator[str]:
    """A mapping as `KEY=VALUE`, and one inside it as `KEY:INNER=VALUE`."""
    for key, value in pairs.items():
        if isinstance(value, Mapping):
            yield from _spelt(value, f"{key}:")
        elif value is not False:
            yield from (f"{before}{key}" + f"={one}" * (one is not True) for one in as_list(value))


def accepts(*groups: Any) -> Callable[[Job], Job]:
    """Limit a function's `**options` to these groups, and list them in its signature."""

    def decorate(job: Job) -> Job:
        signature = inspect.signature(job)
        *named, rest = signature.parameters.values()
        keywords = {parameter.name: parameter for parameter in named}
        for one in (one for group in groups for one in all_options(group)):
            keyword = inspect.Parameter(one.keyword, rest.KEYWORD_ONLY, default=one.default)
            keywords.setdefault(one.keyword, keyword)

        @functools.wraps(job)
        def run(*arguments: Any, **given: Any) -> Any:
            for name in given.keys() - keywords.keys():
                raise TypeError(f"{job.__name__}() got an unexpected keyword argument {name!r}")
            return job(*arguments, **given)

        run.__signature__ = signature.replace(parameters=[*keywords.values(), rest])  # type: ignore[attr-defined]
        return cast(Job, run)

    return decorate
