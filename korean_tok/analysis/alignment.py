"""Aligns morphemes to a text that they need not spell.

Treebanks, and analysers such as Kiwi, give restored forms, which undo contractions: 했다 is
하 + 았 + 다. A tokenizer can only cut the text as it is written, so we need to know which of these
boundaries are *visible*. One is visible where the morphemes before it spell the start of the word,
or those after it spell the end. In 했다, only the boundary before 다 is.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from korean_tok.analysis.word_assignment import assign_forms
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul

_WORD_AND_SPACE = re.compile(r"(\S+)(\s*)")


def find_visible_boundaries(word: Word) -> list[tuple[int, int]]:
    """Find a word's visible boundaries, by matching its morphemes from either end.

    Returns `(index, offset)` pairs: the boundary after morpheme `index` is at `offset` in the
    surface. A boundary that matches from both ends is listed twice. The word's own end and start
    are listed too when the matching reaches them, the start with the index -1.
    """
    boundaries = []

    offset = 0
    for index, morpheme in enumerate(word.morphemes):
        if not morpheme or not word.surface.startswith(morpheme, offset):
            break
        offset += len(morpheme)
        boundaries.append((index, offset))

    offset = len(word.surface)
    for index in reversed(range(len(word.morphemes))):
        morpheme = word.morphemes[index]
        if not morpheme or not word.surface.endswith(morpheme, 0, offset):
            break
        offset -= len(morpheme)
        boundaries.append((index - 1, offset))

    return boundaries


def find_jamo_boundaries(word: Word) -> list[tuple[int, int]]:
    """Find the boundaries that are visible only inside a syllable, as in 간다 = 가 + ㄴ다.

    Returns, for each, the syllable's offset and how many of its jamo come before the boundary.
    For 간다, that is `[(0, 2)]`.
    """
    jamo_positions = []  # for each letter of the word, its character and its place in it
    for offset, char in enumerate(word.surface):
        jamo_count = len(hangul.decompose(char)) if hangul.is_syllable(char) else 1
        for jamo_before in range(jamo_count):
            jamo_positions.append((offset, jamo_before))

    already_visible = {
        index for index, offset in find_visible_boundaries(word) if 0 < offset < len(word.surface)
    }
    word_in_jamo = Word(
        surface=hangul.to_compatibility_jamo(word.surface),
        morphemes=[hangul.to_compatibility_jamo(morpheme) for morpheme in word.morphemes],
        tags=(),
    )
    boundaries = set()
    for index, jamo_offset in find_visible_boundaries(word_in_jamo):
        is_between_morphemes = 0 <= index < len(word.morphemes) - 1
        if not is_between_morphemes or index in already_visible:
            continue
        if jamo_offset < len(jamo_positions):
            offset, jamo_before = jamo_positions[jamo_offset]
            if jamo_before > 0:
                boundaries.add((offset, jamo_before))
    return sorted(boundaries)


def slice_word(word: Word) -> list[tuple[str, range]]:
    """Cut a word at its visible boundaries. Each slice comes with the indexes of its morphemes.

    했다 = 하 + 았 + 다 gives 했 with `range(0, 2)`, and 다 with `range(2, 3)`.
    """
    if word.is_one_piece:
        return [(word.surface, range(len(word.morphemes)))]
    morpheme_at = {0: 0, len(word.surface): len(word.morphemes)}  # the first one at each offset
    for index, offset in find_visible_boundaries(word):
        morpheme_at.setdefault(offset, index + 1)
    return [
        (word.surface[start:end], range(morpheme_at[start], morpheme_at[end]))
        for start, end in pairwise(sorted(morpheme_at))
    ]


def is_plausible(word: Word) -> bool:
    """Return whether a word's morphemes could be its own, and all of them.

    This catches labels that were read from the wrong column, or that list only the stem. Only
    syllables are compared, so a word that has none always passes.
    """
    surface = _keep_syllables(word.surface)
    restored = _keep_syllables("".join(word.morphemes))
    if surface == restored or not surface:
        return True

    # They differ, which only a contraction explains. It joins several morphemes, keeps the first
    # consonant and at least half of the jamo, and cannot shorten a word by very much.
    if len(word.morphemes) < 2:
        return False
    if hangul.get_initial_consonant(surface) != hangul.get_initial_consonant(restored):
        return False
    if len(restored) > 2 * len(surface) + 2:
        return False
    surface_jamo = hangul.decompose(surface)
    restored_jamo = hangul.decompose(restored)
    shared = sum(
        min(surface_jamo.count(jamo), restored_jamo.count(jamo)) for jamo in set(surface_jamo)
    )
    return 2 * shared >= len(surface_jamo)


def _keep_syllables(text: str) -> str:
    return "".join(hangul.SYLLABLE_RUN.findall(text))


def align_to_words(text: str, tagged_forms: Sequence[tuple[str, str]]) -> list[Word]:
    """Split a sentence into words, and give each the `(form, tag)` pairs that belong to it."""
    pairs = [(part, tag) for form, tag in tagged_forms for part in form.split()]
    surfaces = text.split()
    if "".join(form for form, _ in pairs) == "".join(surfaces):
        pairs = _cut_at_spaces(surfaces, pairs)
    return _build_words(text, pairs, assign_forms(surfaces, [form for form, _ in pairs]))


def place_in_words(text: str, placed_forms: Sequence[tuple[str, str, int]]) -> list[Word]:
    """Do what `align_to_words` does, for an analyser that says where each form starts in the text.

    A form that holds spaces, as a name may, goes on into the next words if the text has them too.
    """
    word_ends = [match.end() for match in _WORD_AND_SPACE.finditer(text)]
    pairs = []
    word_indexes = []
    for form, tag, start in placed_forms:
        # A form that the text leaves out may be placed at a space. It goes with the word before.
        first = bisect_right(word_ends, start)
        for index, part in enumerate(_split_form_as_written(form, text, start), first):
            pairs.append((part, tag))
            word_indexes.append(min(index, len(word_ends) - 1))
    return _build_words(text, pairs, word_indexes)


def _split_form_as_written(form: str, text: str, start: int) -> list[str]:
    """Split a form at its spaces, except those that the text lacks.

    Kiwi gives a name as its dictionary has it, so 아담샌들러 comes back as 아담 샌들러.
    """
    dictionary_parts = form.split()
    if len(dictionary_parts) < 2:  # nearly every form, and the search below is slow in a long text
        return dictionary_parts

    parts: list[str] = []
    end = start  # of the parts so far, in the text
    for part in dictionary_parts:
        if parts and text.startswith(part, end):
            parts[-1] += part
        else:
            parts.append(part)
        end = max(text.find(part, end), end) + len(part)
    return parts


def _cut_at_spaces(
    surfaces: Sequence[str], pairs: Sequence[tuple[str, str]]
) -> list[tuple[str, str]]:
    """Cut in two any form that runs over a space. The forms must spell the words."""
    unspaced = "".join(surfaces)
    form_ends = list(accumulate(len(form) for form, _ in pairs))
    cuts = sorted({0, *form_ends, *accumulate(map(len, surfaces))})
    return [
        (unspaced[start:end], pairs[bisect_right(form_ends, start)][1])
        for start, end in pairwise(cuts)
    ]


def _build_words(
    text: str, pairs: Sequence[tuple[str, str]], word_indexes: Sequence[int]
) -> list[Word]:
    """Return the text's words, given the index of the word that each pair belongs to."""
    pairs_by_word = defaultdict(list)
    for pair, index in zip(pairs, word_indexes, strict=False):
        pairs_by_word[index].append(pair)
    words = []
    for index, (surface, space) in enumerate(_WORD_AND_SPACE.findall(text)):
        own_pairs = pairs_by_word[index]
        forms = [form for form, _ in own_pairs]
        words.append(Word(surface, forms, [tag for _, tag in own_pairs], space))
    return words
