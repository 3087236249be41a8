"""Makes clean Korean look as people type it, in a way that a seed repeats.

A noisy text is kept as a list with a string for each character of the clean one. That shows where
every character went, so the cuts in the two texts can be compared:

    clean              학   교   에   ␣   왔   다
    spaces left out    학   교   에        왔   다
    spaces added       학   교  ␣에   ␣   왔   다
    typos              학   교   에   ␣   왓   다
"""

import random
import re
from collections.abc import Callable
from typing import NamedTuple

from korean_tok.support import hangul

VERSION = 1  # in the signature; raise it when a seed would give other noise

_WORD = re.compile(r"\S+")
_SPACE_BETWEEN_SYLLABLES = re.compile("(?<=[가-힣]) (?=[가-힣])")

# A syllable's number is (initial × 21 + vowel) × 28 + final, with the letters in these orders.
_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_FINALS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
# Each letter, and what is often typed for it. The table is model-written.
_MISSPELLINGS = {
    # These sound alike, as 되 and 돼 do.
    **{"ㅐ": "ㅔ", "ㅔ": "ㅐ", "ㅒ": "ㅖ", "ㅖ": "ㅔ", "ㅙ": "ㅚ", "ㅚ": "ㅙ", "ㅞ": "ㅙ"},
    # The shift key is missed, so 했 becomes 햇.
    **{"ㅆ": "ㅅ", "ㄲ": "ㄱ", "ㄸ": "ㄷ", "ㅃ": "ㅂ", "ㅉ": "ㅈ"},
    # A silent final is left out, so 않 becomes 안.
    **{"ㄶ": "ㄴ", "ㅀ": "ㄹ", "ㅄ": "ㅂ", "ㄺ": "ㄱ"},
}
_KEYBOARD_ROWS = ("ㅂㅈㄷㄱㅅ", "ㅁㄴㅇㄹㅎ", "ㅋㅌㅊㅍ", "ㅛㅕㅑㅐㅔ", "ㅗㅓㅏㅣ", "ㅠㅜㅡ")


class NoiseSettings(NamedTuple):
    rate: float  # the chance that a word is changed, if it can be
    seed: int


def _list_misspellings(letter: str) -> str:
    return _MISSPELLINGS.get(letter, "")


def _list_neighbouring_keys(letter: str) -> str:
    """Return the letters to its left and right on the standard keyboard (dubeolsik)."""
    for row in _KEYBOARD_ROWS:
        if letter in row:
            index = row.index(letter)
            return row[max(index - 1, 0) : index + 2].replace(letter, "")
    return ""


def _list_typos(syllable: str, list_mistakes: Callable[[str], str]) -> list[str]:
    """Return the syllables that differ from this one by one mistaken letter."""
    letters = hangul.to_compatibility_jamo(syllable).ljust(3)  # a space stands for no final
    initial, vowel, final = list(letters)
    return [
        *(_build_syllable(mistake, vowel, final) for mistake in list_mistakes(initial)),
        *(_build_syllable(initial, mistake, final) for mistake in list_mistakes(vowel)),
        *(_build_syllable(initial, vowel, mistake) for mistake in list_mistakes(final)),
    ]


def _build_syllable(initial: str, vowel: str, final: str) -> str:
    number = _INITIALS.index(initial) * len(_VOWELS) + _VOWELS.index(vowel)
    return chr(hangul.FIRST_SYLLABLE + number * len(_FINALS) + _FINALS.index(final))


def _choose(items: list[tuple[int, str]], generator: random.Random) -> tuple[int, str]:
    """Pick one item. Unlike `choice`, `random` gives the same in every version of Python."""
    return items[int(generator.random() * len(items))]


def _leave_out_spaces(text: str, rate: float, generator: random.Random) -> list[str]:
    noisy = list(text)
    for space in _SPACE_BETWEEN_SYLLABLES.finditer(text):
        if generator.random() < rate:
            noisy[space.start()] = ""
    return noisy


def _add_spaces(text: str, rate: float, generator: random.Random) -> list[str]:
    noisy = list(text)
    for word in _WORD.finditer(text):
        changes = [
            (position, " " + text[position])
            for position in range(word.start() + 1, word.end())
            if hangul.is_syllable(text[position - 1]) and hangul.is_syllable(text[position])
        ]
        if changes and generator.random() < rate:
            position, spaced = _choose(changes, generator)
            noisy[position] = spaced
    return noisy


def _make_typos(text: str, rate: float, generator: random.Random) -> list[str]:
    """Half the typos are misspellings, where the word has one. The rest hit the next key."""
    noisy = list(text)
    for word in _WORD.finditer(text):
        if generator.random() >= rate:
            continue
        misspellings = []
        slips = []
        for position in range(word.start(), word.end()):
            if hangul.is_syllable(syllable := text[position]):
                misspellings += [(position, t) for t in _list_typos(syllable, _list_misspellings)]
                slips += [(position, t) for t in _list_typos(syllable, _list_neighbouring_keys)]
        changes = misspellings if generator.random() < 0.5 and misspellings else slips
        if changes:
            position, typo = _choose(changes, generator)
            noisy[position] = typo
    return noisy


def _decompose(text: str, rate: float, generator: random.Random) -> list[str]:
    """A text is in NFD as a whole or not at all, so the rate plays no part."""
    return [hangul.decompose(char) if hangul.is_syllable(char) else char for char in text]


NFD = "nfd"
_FUNCTIONS = {
    "spaces_left_out": _leave_out_spaces,
    "spaces_added": _add_spaces,
    "typos": _make_typos,
    NFD: _decompose,
}
KINDS = tuple(_FUNCTIONS)


def add_noise(text: str, kind: str, settings: NoiseSettings) -> list[str]:
    """Return what each character of the text becomes. It does not depend on any other text."""
    generator = random.Random(f"{settings.seed} {kind} {text}")
    return _FUNCTIONS[kind](text, settings.rate, generator)
