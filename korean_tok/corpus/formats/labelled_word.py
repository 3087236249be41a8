"""A word with its morphemes, as every reader of a gold format yields it.

Morphemes need not spell their word: 했다 is 하 + 았 + 다. So the functions here compare the two by
their letters, of which a contraction keeps most.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from korean_tok.support import hangul

# An initial ㅇ is silent, and a contraction drops it. It also joins two vowels: 오 + 아 is 와.
_SILENT_INITIAL = "\u110b"
_VOWEL_PARTS = "ㅘㅗㅏ ㅙㅗㅐ ㅚㅗㅣ ㅝㅜㅓ ㅞㅜㅔ ㅟㅜㅣ ㅢㅡㅣ ㅕㅣㅓ"
_DOUBLE_VOWELS = str.maketrans({vowels[0]: vowels[1:] for vowels in _VOWEL_PARTS.split()})
_LETTERS_COMPARED = 400  # the time that a comparison takes grows with the square of this
MIN_LIKENESS = 0.5  # of a text and its own morphemes; two unrelated sentences have about 0.3
# Restored forms have a few more letters than their text, as 하 + 였 + 다 has than 했다.
_MAX_GROWTH = 1.5
_SPARE_LETTERS = 10  # for a text of a word or two


class Word(NamedTuple):
    """A word and its labels: `Word("학교에", ["학교", "에"], ["NNG", "JKB"])`."""

    # This is a whole sentence in a file that has one to a row, and empty in one that has no text.
    surface: str
    morphemes: Sequence[str]  # they need not spell the surface: 했 is 하 + 았. Empty if unlabelled.
    tags: Sequence[str]
    after: str = " "  # the whitespace that follows
    is_one_piece: bool = False  # whether the analyser made no cut in it, whatever its morphemes


# Each sentence is a list of words, or None if its labels cannot be aligned with its text. An empty
# list is a place, such as a blank line, where an analyser may have failed on a sentence.
Sentences = Iterator[list[Word] | None]


def spell_out(text: str) -> str:
    """Return a text's letters, without whitespace or case: `왔다` gives `ㅗㅏㅆㄷㅏ`."""
    jamo = unicodedata.normalize("NFD", "".join(text.casefold().split()))
    return hangul.normalize_jamo(jamo.replace(_SILENT_INITIAL, "")).translate(_DOUBLE_VOWELS)


def measure_likeness(text: str, morphemes: Iterable[str]) -> float:
    """Return the share of their letters that a text and some morphemes have in common, in order."""
    letters = spell_out(text[:_LETTERS_COMPARED])[:_LETTERS_COMPARED]
    other_letters = spell_out("".join(morphemes)[:_LETTERS_COMPARED])[:_LETTERS_COMPARED]
    if letters == other_letters:
        return 1
    return SequenceMatcher(None, letters, other_letters, autojunk=False).ratio()


def are_too_long(text: str, morphemes: Iterable[str]) -> bool:
    """Whether morphemes have more letters than undoing the text's contractions could explain."""
    return len(spell_out("".join(morphemes))) > _MAX_GROWTH * len(spell_out(text)) + _SPARE_LETTERS


def have_same_start(surface: str, morpheme: str) -> bool:
    """Whether a morpheme could open a word. A contraction keeps the consonant: 했다 and 하."""
    return hangul.get_initial_consonant(surface) == hangul.get_initial_consonant(morpheme)


def merge_groups(text: str, groups: Iterable[Word]) -> Word:
    """Return one word that has this text, and the morphemes of all the groups.

    Where a group has no tag for each morpheme, the tags are empty.
    """
    morphemes: list[str] = []
    tags: list[str] = []
    for group in groups:
        morphemes += group.morphemes
        has_tags = len(group.tags) == len(group.morphemes)
        tags += group.tags if has_tags else [""] * len(group.morphemes)
    return Word(text, morphemes, tags)


def attach_text(text: str, groups: Sequence[Word]) -> list[Word]:
    """Return a text's words, given the groups of morphemes that spaces divide its analysis into.

    Where there is a group for each word, as in `책/NNG+을/JKO 사/VV+았/EP+다/EF`, the file has said
    which morphemes are whose. Otherwise the text is returned as one word, to be aligned later.
    """
    surfaces = text.split()
    if len(surfaces) != len(groups) or len(surfaces) < 2:
        return [merge_groups(text, groups)]
    words = []
    rest = text.lstrip()
    for surface, group in zip(surfaces, groups, strict=True):
        if not group.morphemes or not have_same_start(surface, group.morphemes[0]):
            return [merge_groups(text, groups)]
        spaced_rest = rest[len(surface) :]
        rest = spaced_rest.lstrip()
        after = spaced_rest.removesuffix(rest) or " "  # another row may follow the last word
        words.append(group._replace(surface=surface, after=after))
    return words
