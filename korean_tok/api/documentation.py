"""Writes what `help()` and an editor show of a public function: its signature and its docstring."""

import inspect
import json
import re
import textwrap
from collections.abc import Callable, Mapping
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from korean_tok.support.keyword_values import split_union
from korean_tok.support.options import GENERAL_HEADING, REQUIRED, Option

_WIDTH = 88
_INDENT = "    "
# The line `Args:`, and all the indented lines below it.
_ARGS_SECTION = re.compile(r"^Args:\n((?: +.*\n)+)\n", re.MULTILINE)
# One argument there: `name: text`, and any lines that are indented further.
_ARGS_ENTRY = re.compile(r"^ {4}(\w+): (.*\n(?: {8}.*\n)*)", re.MULTILINE)


def format_value(value: object) -> str:
    """Spell a default or a choice as source code, with double quotes around a string."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def format_type(annotation: Any) -> str:
    """Spell a type as a person would: `Iterable[str] | None`, with no names of modules."""
    members = split_union(annotation)
    if len(members) > 1:
        return " | ".join(map(format_type, members))
    if annotation is NoneType:
        return "None"
    if isinstance(annotation, list):  # the parameters of a Callable
        return f"[{', '.join(map(format_type, annotation))}]"

    origin = get_origin(annotation)
    if origin is None:
        return str(annotation.__name__)
    if origin is Literal:
        return f"Literal[{', '.join(map(format_value, get_args(annotation)))}]"
    return f"{origin.__name__}[{', '.join(map(format_type, get_args(annotation)))}]"


class ReadableSignature(inspect.Signature):
    """A signature that prints a parameter to a line. Python would put all fifty on one."""

    def __str__(self) -> str:
        lines = []
        for parameter in self.parameters.values():
            if parameter.kind is parameter.KEYWORD_ONLY and "*" not in lines:
                lines.append("*")
            line = f"{parameter.name}: {format_type(parameter.annotation)}"
            if parameter.default is not REQUIRED:
                line += f" = {format_value(parameter.default)}"
            lines.append(line)
        listed = "".join(f"{_INDENT}{line},\n" for line in lines)
        return f"(\n{listed}) -> {format_type(self.return_annotation)}"

    def format(self, **layout: Any) -> str:
        """From Python 3.13, `help()` calls this in place of `str`."""
        return str(self)


def parse_args_section(function: Callable[..., Any]) -> dict[str, str]:
    """Return the explanation of each argument in the docstring as it was written."""
    section = _ARGS_SECTION.search(inspect.getdoc(function) or "")
    if not section:
        return {}
    return {name: " ".join(text.split()) for name, text in _ARGS_ENTRY.findall(section[1])}


def build_docstring(
    function: Callable[..., Any], signature: inspect.Signature, options: Mapping[str, Option]
) -> str | None:
    """Return the function's docstring with every argument explained, under --help's headings."""
    written = inspect.getdoc(function)
    if not written:  # under `python -OO`
        return None

    explanations = parse_args_section(function)
    sections: dict[str, list[str]] = {GENERAL_HEADING: []}
    for name, parameter in signature.parameters.items():
        if name in explanations:
            heading = GENERAL_HEADING
            entry = _format_entry(parameter, parameter.default, explanations[name])
        else:
            declared = options[name]
            heading = declared.heading
            entry = _format_entry(parameter, declared.default, _explain(declared, options))
        sections.setdefault(heading, []).append(entry)

    blocks = []
    for heading, entries in sections.items():
        title = "Args" if heading == GENERAL_HEADING else heading
        blocks.append(f"{title}:\n{''.join(entries)}\n")
    return _ARGS_SECTION.sub(lambda _: "".join(blocks), written, count=1)


def _format_entry(parameter: inspect.Parameter, default: Any, explanation: str) -> str:
    """Return `seed (int, default 0):`, with the explanation on the lines below it."""
    type_text = format_type(parameter.annotation).removesuffix(" | None")
    if default in (None, ()):
        type_text += ", optional"
    elif default is not REQUIRED:
        type_text += f", default {format_value(default)}"
    opening = _wrap(f"{parameter.name} ({type_text}):", _INDENT, _INDENT * 3)
    return opening + _wrap(explanation, _INDENT * 2, _INDENT * 2)


def _wrap(text: str, first_indent: str, later_indent: str) -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, first_indent, later_indent, break_on_hyphens=False)
    return wrapper.fill(text) + "\n"


def _explain(declared: Option, options: Mapping[str, Option]) -> str:
    """Return an option's help as Python needs it: `--tune-size` reads as `tune_size`.

    That a flag may repeat is left out, since the keyword's type shows that it takes a list.
    """
    if declared.python_help:
        return declared.python_help
    keywords = {other.on_flag: other.keyword for other in options.values()}

    def name_keyword(flag: re.Match[str]) -> str:
        return f"`{keywords.get(flag[0]) or flag[1].replace('-', '_')}`"

    return re.sub(r"--([a-z][a-z-]*)", name_keyword, declared.help.removesuffix(" May repeat."))
