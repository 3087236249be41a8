"""Declared options as the flags of a command, and the help that lists them under headings."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from korean_tok.support.options import GENERAL_HEADING, REQUIRED, Option, collect_options

Command = Callable[..., None]


def make_flag(declared: Option, **more: Any) -> Any:
    """Return typer's description of an option's flag. `more` goes to `typer.Option`."""
    help_text = declared.help
    if declared.default is not False and declared.default not in (None, (), "", REQUIRED):
        help_text += f"  [default: {declared.default}]"
    return typer.Option(
        declared.flag,
        metavar=declared.metavar or "|".join(declared.choices) or None,
        help=help_text,
        show_default=False,
        rich_help_panel=declared.heading,
        **more,
    )


def _make_parameter(declared: Option) -> inspect.Parameter:
    """Return the parameter from which typer builds an option's flag.

    A flag that is left out arrives as None, or as False for a switch, and never as its default.
    So a user who types the default can still overrule a preset.
    """
    if declared.default is False or declared.default is REQUIRED:
        default = declared.default
        flag_type = declared.flag_type
    else:
        default = None
        flag_type = declared.flag_type | None
    return inspect.Parameter(
        declared.keyword,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[flag_type, make_flag(declared)],
    )


def add_flags(
    *declarations: type | Option, without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command these groups' options as flags. Those that are set arrive in `**options`.

    `without` names the keywords that this command has no flag for.
    """
    flags = {
        keyword: _make_parameter(declared)
        for keyword, declared in collect_options(*declarations).items()
        if keyword not in without
    }

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            for keyword, flag in flags.items():
                if values[keyword] is flag.default:
                    del values[keyword]
            command(**values)

        # Typer reads the signature, where the flags take the place of `**options`.
        *named, _ = inspect.signature(command).parameters.values()
        parameters = [*named, *flags.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _write_sections(sections: Mapping[str, list[tuple[str, str]]], formatter: Any) -> None:
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)


class CommandWithHeadings(TyperCommand):
    """A command whose plain help groups its flags under headings.

    Typer does that only in its boxed help, which is slow to load and hard to copy from.
    """

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = filter(_is_argument, self.get_params(ctx))
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], GENERAL_HEADING: []}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if not record:
                continue
            name, help_text = record
            if _is_argument(parameter):
                heading = "Arguments"
                name = parameter.metavar or name
            else:
                heading = getattr(parameter, "rich_help_panel", None) or GENERAL_HEADING
            sections.setdefault(heading, []).append((name, help_text))
        _write_sections(sections, formatter)


class GroupWithHeadings(TyperGroup):
    """The main command, whose plain help groups the subcommands under headings too."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        name_width = max(map(len, self.commands))
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            heading = str(getattr(command, "rich_help_panel", None))
            summary = inspect.cleandoc(command.help or "").partition("\n")[0]
            sections.setdefault(heading, []).append((name.ljust(name_width), summary))
        formatter.write_paragraph()
        formatter.write_heading("Commands")
        _write_sections(sections, formatter)
