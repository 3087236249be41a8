"""The three Python bindings of MeCab, behind one call."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from korean_tok.support.errors import InputError, check_choice

# The native modules. Their Python wrappers look for a dictionary package of their own choice,
# and fail when another one has overwritten it.
_MODULES = {
    "python-mecab-ko": "_mecab",
    "mecab-ko": "mecab_ko._MeCab",
    "mecab-python3": "MeCab._MeCab",
}
BINDINGS = tuple(_MODULES)
# Each family, with the binding that gives it. None is the default binding.
FAMILIES = {"mecab-ko": None, "mecab": "mecab-python3"}


def default_binding() -> str:
    return "python-mecab-ko" if importlib.util.find_spec("_mecab") else "mecab-ko"


def family(binding: str | None) -> str:
    """Bindings of one family give the same analysis. Stock MeCab has no left-space penalty."""
    return "mecab" if binding == "mecab-python3" else "mecab-ko"


def native_module(binding: str) -> Any:
    try:
        return importlib.import_module(_MODULES[check_choice("--binding", binding, BINDINGS)])
    except ImportError as error:
        advice = f"Run: pip install {binding}"
        if binding == "mecab-python3" and sys.platform != "linux":
            advice = (
                "Its MeCab/ folder and python-mecab-ko's mecab/ overwrite each other on macOS "
                "and Windows. Use Python 3.13 or later, or run: pip uninstall python-mecab-ko "
                "&& pip install mecab-ko mecab-python3"
            )
        raise InputError(f"the MeCab binding {binding} is not installed. {advice}") from error


def open_tagger(
    binding: str, dictionary: Path, user_dictionary: Path | None, node_format: str
) -> Callable[[str], str | None]:
    """A function from one line to MeCab's string output."""
    # MeCab mangles backslashes, and reads --userdic as a CSV row.
    arguments = ["-r", os.devnull, "-d", dictionary.as_posix(), "-O", "", "-E", "\\s"]
    arguments += ["-F", node_format, "-U", node_format]
    if user_dictionary:
        arguments += ["-u", '"' + user_dictionary.as_posix().replace('"', '""') + '"']
    module = native_module(binding)
    try:
        if binding == "python-mecab-ko":
            tagger = module.Tagger(arguments)
        else:
            tagger = module.Tagger([os.fsencode(word) for word in ["", "-C", *arguments]])
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"MeCab cannot open the dictionary in {dictionary}. --dictionary needs a compiled "
            "UTF-8 build of mecab-ko-dic."
        ) from error
    parse: Callable[[str], str | None] = tagger.parse
    return parse


def dict_index(binding: str, arguments: list[str]) -> int:
    """Run MeCab's dictionary compiler, which exits or crashes the process on a bad file."""
    module = native_module(binding)
    if binding == "python-mecab-ko":
        return int(module.cli.dict_index(arguments))
    import ctypes

    package = Path(module.__file__).parent
    bundled = [*package.glob("*mecab*.dll"), *package.parent.glob("mecab*.libs/*mecab*.dll")]
    library = ctypes.CDLL(str(bundled[0]) if bundled else module.__file__)
    argv = [os.fsencode(word) for word in ["mecab-dict-index", *arguments]]
    return int(library.mecab_dict_index(len(argv), (ctypes.c_char_p * len(argv))(*argv)))


if __name__ == "__main__":
    raise SystemExit(dict_index(sys.argv[1], sys.argv[2:]))
