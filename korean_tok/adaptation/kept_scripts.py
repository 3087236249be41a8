"""`prune --keep-script`: which tokens a text in some scripts (writing systems) could use."""

import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from korean_tok.support.errors import InputError
from korean_tok.support.options import split_at_commas

if TYPE_CHECKING:  # the command's help reads this module, so it imports nothing heavy
    import regex

    from korean_tok.tokenizer.base import Tokenizer

# The names that `inspect` uses, where Unicode has others.
_UNICODE_NAMES = {"hanja": ["Han"], "kana": ["Hiragana", "Katakana"], "jamo": ["Hangul"]}
# Digits, punctuation, symbols and spaces are Common, and so is the � that stands for a part of a
# character. Combining accents are Inherited.
_SHARED_BY_ALL = ["Common", "Inherited"]
_BASIC_PLANE_SIZE = 0x10000


def _compile_scripts(names: Iterable[str]) -> "regex.Pattern[str]":
    import regex

    scripts = [script for name in names for script in _UNICODE_NAMES.get(name, [name])]
    classes = "".join(rf"\p{{Script={script}}}" for script in scripts + _SHARED_BY_ALL)
    return regex.compile(f"[{classes}]*")


def _is_script(name: str) -> bool:
    import regex

    if not regex.fullmatch("[a-z_]+", name):
        return False
    try:
        _compile_scripts([name])
    except regex.error:
        return False
    return True


def parse_scripts(values: Iterable[str]) -> tuple[str, ...]:
    names = tuple(name.lower() for name in split_at_commas(values))
    for name in names:
        if not _is_script(name):
            raise InputError(
                f"--keep-script cannot be {name!r}. Use one of Unicode's scripts, such as latin, "
                "hangul, cyrillic or thai; or hanja or kana."
            )
    return names


def _list_normalised_characters(pattern: "regex.Pattern[str]") -> set[str]:
    """Return what a tokenizer may turn these characters into. NFKC makes ㎍ a Greek μ and a g."""
    characters = pattern.findall("".join(map(chr, range(_BASIC_PLANE_SIZE))))
    normalised = unicodedata.normalize("NFKC", " ".join(characters))
    return {*normalised, *normalised.lower()}


def find_tokens_of_scripts(tokenizer: "Tokenizer", names: tuple[str, ...]) -> set[int]:
    """Return the tokens that hold no letter of any other script. With no names, there are none.

    The single letters that a kept symbol may be normalised to are included, so that it is not lost.
    """
    if not names:
        return set()
    pattern = _compile_scripts(names)
    normalised = _list_normalised_characters(pattern)
    kept_ids = set()
    for index in tokenizer.ids_of_kind("text"):
        text = tokenizer.tokens[index].surface.decode(errors="replace")
        if pattern.fullmatch(text) or text.strip() in normalised:
            kept_ids.add(index)
    return kept_ids
