"""The sets of tokens that `--require-set` names.

A preset must keep learning the same tokenizer, so no set may change, nor depend on the version of
Unicode that Python has. A different set needs a new name.
"""

from collections.abc import Callable

from korean_tok.support import hangul
from korean_tok.support.shipped import read_data_file

_LONGEST_RUNS = {" ": 32, "\t": 8, "\n": 4}
_LINE_ENDS = ("\r\n", "\r\n\r\n", " \n", ".\n", ".\n\n", ":\n")
# Characters that shape an emoji: one asks for its coloured form, and one joins two into a third.
_EMOJI_CONTROLS = ("\ufe0f", "\u200d")


def _list_range(first: str, last: str) -> list[str]:
    return [chr(code) for code in range(ord(first), ord(last) + 1)]


def _list_whitespace() -> list[str]:
    runs = []
    for blank, longest in _LONGEST_RUNS.items():
        runs += [blank * length for length in range(2, longest + 1)]
    return [*runs, *_LINE_ENDS]


def _list_digits() -> list[str]:
    """List 00 to 99, and 000 to 999. A single digit is a byte, and so is a token already."""
    return [f"{number:0{width}}" for width in (2, 3) for number in range(10**width)]


def _list_symbols() -> list[str]:
    money_and_units = "₩￦€¥£℃℉°‰㎜㎝㎞㎡㎥㎢㎎㎏㎖ℓ㏄㎾㈜"
    quotes_and_brackets = "‘’“”「」『』〈〉《》【】〔〕"
    punctuation = "·ㆍ・…―–—～∼※•"
    mathematics = "±×÷≠≤≥∞√²³½"
    shapes_and_arrows = "○●◎◇◆□■△▲▽▼▷▶◁◀☆★♡♥♪☎☞→←↑↓↔⇒"
    return [
        *money_and_units,
        *quotes_and_brackets,
        *punctuation,
        *mathematics,
        *shapes_and_arrows,
        *_list_range("①", "⑳"),
        *_list_range("㉠", "㉭"),
        *_list_range("㉮", "㉻"),
        *_list_range("Ⅰ", "Ⅹ"),
    ]


def _list_hanja() -> list[str]:
    return list(read_data_file("hanja.txt").replace("\n", ""))


def _list_emoji() -> list[str]:
    return [*read_data_file("emoji.txt").split(), *_EMOJI_CONTROLS]


SETS: dict[str, Callable[[], list[str]]] = {
    "whitespace": _list_whitespace,
    "syllables": hangul.list_common_syllables,
    "all-syllables": hangul.list_syllables,
    "jamo": hangul.list_lone_jamo,
    "digits": _list_digits,
    "symbols": _list_symbols,
    "hanja": _list_hanja,
    "emoji": _list_emoji,
}
