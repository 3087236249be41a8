"""Aligns morphemes to a text that they need not spell.

Treebanks, and analysers such as Kiwi, give restored forms, which undo contractions: 했다 is
하 + 았 + 다. A tokenizer can only cut the text as it is written, so we need to know which of these
boundaries are *visible*. One is visible where the morphemes before it spell the start of the word,
or those after it spell the end. In 했다, only the boundary before 다 is.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from itertools import accumulate, pairwise

from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul

_WORD_AND_SPACE = re.compile(r"(\S+)(\s*)")
# The search drops a state that is this far behind the furthest one, in forms plus characters.
_MAX_LAG = 48
# How endings start. Without this list, one would be taken for the start of a word that opens in ㅇ.
_ENDING_STARTS = tuple("아어았었으은을")

_State = tuple[int, int]  # how many forms, and how many characters, the search has passed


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
    """Split a sentence into words, and give each the `(form, tag)` pairs that belong to it.

    A form that appears in the text belongs to the word where it appears. One that does not, such
    as the 하 of 했다, stays with the form before it unless there is reason to start the next word.
    """
    words_and_spaces = _WORD_AND_SPACE.findall(text)
    if not words_and_spaces:
        return []

    # All offsets from here on are in the text without its whitespace.
    surfaces = [surface for surface, _ in words_and_spaces]
    unspaced = "".join(surfaces)
    word_starts = list(accumulate(map(len, surfaces), initial=0))
    pairs = [(part, tag) for form, tag in tagged_forms for part in form.split()]
    offsets = _match_forms(unspaced, [form for form, _ in pairs])
    next_matches = _find_next_matches(offsets, len(unspaced))

    forms_by_word: list[list[str]] = [[] for _ in surfaces]
    tags_by_word: list[list[str]] = [[] for _ in surfaces]
    word_index = 0
    matched_until = 0
    for (form, tag), offset, next_match in zip(pairs, offsets, next_matches, strict=True):
        next_word_start = word_starts[word_index + 1]
        if offset is not None:
            word_index = bisect_right(word_starts, offset) - 1
            matched_until = offset + len(form)
        elif next_word_start < next_match:
            # The text that no form matched reaches into the next word, so this form may open it.
            is_word_finished = matched_until >= next_word_start
            if is_word_finished or (
                forms_by_word[word_index] and _could_open_word(form, unspaced[next_word_start])
            ):
                word_index += 1
        forms_by_word[word_index].append(form)
        tags_by_word[word_index].append(tag)

    return [
        Word(surface, forms_by_word[index], tags_by_word[index], space)
        for index, (surface, space) in enumerate(words_and_spaces)
    ]


def _could_open_word(form: str, first_char: str) -> bool:
    """A contraction keeps its first consonant, so 하 could open 했다."""
    if form.startswith(_ENDING_STARTS):
        return False
    return hangul.get_initial_consonant(form) == hangul.get_initial_consonant(first_char)


def _find_next_matches(offsets: Sequence[int | None], text_length: int) -> list[int]:
    """For each form, return the offset of the first matched form from it on, or the text's end."""
    next_matches = []
    next_match = text_length
    for offset in reversed(offsets):
        if offset is not None:
            next_match = offset
        next_matches.append(next_match)
    return next_matches[::-1]


def _match_forms(text: str, forms: Sequence[str]) -> list[int | None]:
    """Return the offset of each form in a text with no spaces, or None where it is not matched.

    Like a diff, this leaves the fewest forms and characters unmatched. It is a 0-1 breadth-first
    search: matching a form is free and goes to the front of the queue, while skipping a form or a
    character costs one and goes to the back.
    """
    start = (0, 0)
    goal = (len(forms), len(text))
    came_from: dict[_State, _State] = {}
    queue = deque([(start, start)])
    furthest = 0
    while goal not in came_from:
        state, previous = queue.popleft()
        index, offset = state
        if state in came_from or index + offset < furthest - _MAX_LAG:
            continue
        came_from[state] = previous
        furthest = max(furthest, index + offset)
        if index < len(forms):
            form = forms[index]
            if text.startswith(form, offset):
                queue.appendleft(((index + 1, offset + len(form)), state))
            queue.append(((index + 1, offset), state))
        if offset < len(text):
            queue.append(((index, offset + 1), state))

    # Walk the path backwards. A step that passed both a form and some text was a match.
    offsets: list[int | None] = [None] * len(forms)
    state = goal
    while state != start:
        index, offset = came_from[state]
        if index < state[0] and offset < state[1]:
            offsets[index] = offset
        state = (index, offset)
    return offsets
