"""The `korean-tok` command: one small module a command. Only this layer prints or exits."""

import errno
import os
import sys
from typing import Annotated

import typer

from korean_tok.cli import (
    adapt,
    compare,
    count,
    decode,
    discover,
    encode,
    encode_corpus,
    explain,
    export,
    extend,
    flags,
    inspect,
    probe,
    prune,
    reproduce,
    segment,
    terminal,
    train,
    vocab,
)
from korean_tok.corpus.decoding import is_damaged
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in (
    reproduce,
    count,
    train,
    compare,
    probe,
    segment,
    discover,
    encode,
    decode,
    encode_corpus,
    inspect,
    vocab,
    explain,
    extend,
    prune,
    adapt,
    export,
):
    _name = _module.__name__.rpartition(".")[2].replace("_", "-")
    app.command(_name, cls=flags.UnderHeadings)(_module.command)


def _show_version(asked: bool) -> None:
    if asked:
        terminal.write(f"korean-tok {__version__}\n")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Morpheme-aware tokenizers for Korean. Start with: korean-tok reproduce"""


def main(arguments: list[str] | None = None) -> None:
    try:
        with terminal.attached():
            app(
                arguments,
                prog_name="korean-tok",
                windows_expand_args=False,
            )
    except KoreanTokError as error:
        terminal.fail(str(error), 2 if isinstance(error, InputError) else 1)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            terminal.fail(
                f"{place}the disk is full. Free some space and run the same command again.", 1
            )
        terminal.fail(f"{place}{error.strerror or error}. Check the path and its permissions.", 2)
    except MemoryError:
        terminal.fail("out of memory. Run it again with a lower --max-memory.", 1)
    except (UnicodeError, TypeError, RuntimeError):  # each library refuses such text in its own way
        for word in filter(is_damaged, sys.argv[1:] if arguments is None else arguments):
            terminal.fail(f"the argument {word} is not UTF-8. Set the terminal to UTF-8.", 2)
        raise
