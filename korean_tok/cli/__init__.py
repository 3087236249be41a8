"""The `korean-tok` command. Only this layer prints or exits.

Each subcommand is a small module with a function `command`, whose docstring is its help. It calls
the public function of the same name, and prints the result. The exceptions are `encode`, `decode`
and `segment`, which stream their input. Heavy modules are imported inside the functions, so that
`--help` starts quickly.
"""

import errno
import os
import sys
from typing import Annotated, NoReturn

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
    printing,
    probe,
    prune,
    reproduce,
    segment,
    terminal,
    train,
    view,
    vocab,
)
from korean_tok.corpus.decoding import is_damaged
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.keyword_values import KeywordError
from korean_tok.support.version import __version__

# The headings of `korean-tok --help`, each with its commands.
COMMANDS_BY_JOB = {
    "Start here": {"reproduce": reproduce.command, "view": view.command},
    "Build a vocabulary": {
        "train": train.command,
        "count": count.command,
        "inspect": inspect.command,
        "encode-corpus": encode_corpus.command,
        "export": export.command,
    },
    "Compare segmentation": {
        "compare": compare.command,
        "encode": encode.command,
        "decode": decode.command,
        "vocab": vocab.command,
    },
    "Study morpheme boundaries": {
        "probe": probe.command,
        "segment": segment.command,
        "discover": discover.command,
        "explain": explain.command,
    },
    "Change the vocabulary of an existing model": {
        "extend": extend.command,
        "prune": prune.command,
        "adapt": adapt.command,
    },
}
_EXIT_FAILURE = 1
_EXIT_BAD_INPUT = 2
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    cls=flags.GroupWithHeadings,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _job, _commands in COMMANDS_BY_JOB.items():
    for _name, _command in _commands.items():
        app.command(_name, cls=flags.CommandWithHeadings, rich_help_panel=_job)(_command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        printing.write(f"korean-tok {__version__}\n")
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
    """Run the command. A failure that a user can mend becomes one line, with no traceback."""
    try:
        with terminal.attach():
            try:
                app(arguments, prog_name="korean-tok", windows_expand_args=False)
            except SystemExit as stop:
                if not stop.code:
                    printing.flush()  # if Python did it on exit, it would print any failure raw
                raise
    except KeywordError as error:
        _fail(error.message, _EXIT_BAD_INPUT)  # without the name that the option has in Python
    except InputError as error:
        _fail(str(error), _EXIT_BAD_INPUT)
    except KoreanTokError as error:
        _fail(str(error), _EXIT_FAILURE)
    except BrokenPipeError:
        # The reader has gone, as under `| head`. Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail_on_file(error)
    except MemoryError:
        _fail("out of memory. Run it again with a lower --max-memory.", _EXIT_FAILURE)
    except (UnicodeError, TypeError, RuntimeError):
        # Each library refuses text that is not UTF-8 in its own way, so look for such an argument.
        _fail_if_not_utf8(sys.argv[1:] if arguments is None else arguments)
        raise


def _fail(message: str, status: int) -> NoReturn:
    terminal.print_notice(f"error: {message}")
    sys.exit(status)


def _fail_on_file(error: OSError) -> NoReturn:
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in _DISK_FULL:
        advice = "Free some space and run the same command again."
        _fail(f"{place}the disk is full. {advice}", _EXIT_FAILURE)
    _fail(f"{place}{error.strerror or error}. Check the path and its permissions.", _EXIT_BAD_INPUT)


def _fail_if_not_utf8(arguments: list[str]) -> None:
    for word in arguments:
        if is_damaged(word):
            _fail(f"the argument {word} is not UTF-8. Set the terminal to UTF-8.", _EXIT_BAD_INPUT)
