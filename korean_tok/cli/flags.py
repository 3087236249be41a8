"""Declared options as flags, and the arguments that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from korean_tok.support.options import REQUIRED, Option, all_options, option

Command = Callable[..., None]


@dataclass(frozen=True)
class Offline:
    offline: bool = option(False, None, "Download nothing.")


@dataclass(frozen=True)
class TestSets:
    text: tuple[str, ...] = option((), "CORPUS", "The text to compare on. May repeat.")
    gold: tuple[str, ...] = option((), "FILE", "Gold morphemes: a file, kaist or klue. May repeat.")


@dataclass(frozen=True)
class UsedIn:
    text: tuple[str, ...] = option(
        (), "CORPUS", "Text or a counts file, to count each token's uses in. May repeat."
    )


TokenizerName = Annotated[
    str,
    typer.Argument(
        metavar="TOKENIZER",
        help="A folder, a file, a hub id, koalpaca or polyglot-ko; with mecab+, MeCab runs too.",
    ),
]
CORPUS_HELP = "Files, folders, globs, URLs, counts files, or - for standard input."
Corpus = Annotated[list[str], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
OptionalCorpus = Annotated[
    list[str] | None, typer.Argument(metavar="[CORPUS]...", help=CORPUS_HELP)
]
Text = Annotated[
    str | None, typer.Argument(metavar="[TEXT]", help="Without it, standard input is streamed.")
]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
]
OutputFile = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Standard input's encoding.")]


def _parameter(one: Option) -> inspect.Parameter:
    metavar = one.metavar or "|".join(one.choices) or None
    # A flag that is left out is None or False, so that one given its default can still be told.
    is_switch = one.default is False
    shown = not is_switch and one.default not in (None, (), REQUIRED)
    flag = typer.Option(
        one.flag,
        metavar=metavar,
        help=one.help + f"  [default: {one.default}]" * shown,
        rich_help_panel=one.heading,
    )
    is_plain = is_switch or one.default is REQUIRED
    return inspect.Parameter(
        one.keyword,
        inspect.Parameter.KEYWORD_ONLY,
        default=one.default if is_plain else None,
        annotation=Annotated[one.given_as if is_plain else one.given_as | None, flag],
    )


def taking(*groups: Any, also: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command these groups' options as flags. Those that are set arrive in `**options`.

    `also` names options that other commands leave to Python.
    """
    options = (one for group in groups for one in all_options(group))
    flags = {o.keyword: _parameter(o) for o in options if not o.python_only or o.keyword in also}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            command(
                **{k: v for k, v in given.items() if k not in flags or v is not flags[k].default}
            )

        *own, _ = inspect.signature(command).parameters.values()
        own += flags.values()
        run.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return run

    return decorate


class UnderHeadings(TyperCommand):
    """Typer groups flags only in its boxed help, which is slow to load and hard to copy from."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (p for p in self.get_params(ctx) if p.param_type_name == "argument")
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
                heading = getattr(parameter, "rich_help_panel", None) or plain
                name = parameter.metavar if plain == "Arguments" else None
                sections.setdefault(heading, []).append((name or record[0], record[1]))
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def resumable(output: Path, options: dict[str, Any]) -> dict[str, Any]:
    """Keep finished shards beside the output, so that the same command resumes."""
    return {"work_dir": f"{output.resolve()}.partial", **options}
