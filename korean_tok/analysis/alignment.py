"""Morphemes that need not spell their text, matched to it.

Gold, and analysers such as Kiwi, restore contractions: 했다 is 하 + 았 + 다. A boundary shows in
the text only where the morphemes before it spell the word's start, or those after it its end.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from itertools import accumulate, pairwise

from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul

_BEHIND = 24  # characters; a way of matching that falls so far behind the best is given up
_ENDINGS = tuple("아어았었으은을")  # so that one is not taken for a word that starts with ㅇ


def joints(word: Word) -> list[tuple[int, int]]:
    """`(i, position)` for each joint after morpheme i that shows, matching from either end."""
    found, left, right = [], 0, len(word.surface)
    for index, morpheme in enumerate(word.morphemes):
        if not morpheme or not word.surface.startswith(morpheme, left):
            break
        left += len(morpheme)
        found.append((index, left))
    for index, morpheme in reversed(list(enumerate(word.morphemes))):
        if not morpheme or not word.surface.endswith(morpheme, 0, right):
            break
        right -= len(morpheme)
        found.append((index - 1, right))
    return found


def is_plausible(word: Word) -> bool:
    """Whether a Korean word's morphemes could be its own, and all of them."""
    surface, spelt = (
        "".join(hangul.SYLLABLES.findall(t)) for t in (word.surface, "".join(word.morphemes))
    )
    if surface == spelt or not surface:
        return True
    if len(word.morphemes) < 2 or hangul.initial_consonant(surface) != hangul.initial_consonant(
        spelt
    ):
        return False
    ours, theirs = map(hangul.decompose, (surface, spelt))
    shared = sum(min(ours.count(jamo), theirs.count(jamo)) for jamo in set(ours))
    return 2 * shared >= len(ours) and len(spelt) <= 2 * len(surface) + 2


def _matches(solid: str, forms: Sequence[str]) -> list[int | None]:
    """Where each form stands in a text with no spaces, with the fewest left over on both sides."""
    goal, start = (len(forms), len(solid)), (0, 0)
    before: dict[tuple[int, int], tuple[int, int]] = {}
    queue, furthest = deque([(start, start)]), 0
    while goal not in before:  # breadth first, where a match costs nothing and a skip costs one
        state, source = queue.popleft()
        form, at = state
        if state in before or at + form < furthest - 2 * _BEHIND:
            continue
        before[state], furthest = source, max(furthest, at + form)
        if form < len(forms):
            if forms[form] and solid.startswith(forms[form], at):
                queue.appendleft(((form + 1, at + len(forms[form])), state))
            queue.append(((form + 1, at), state))
        if at < len(solid):
            queue.append(((form, at + 1), state))
    found: list[int | None] = [None] * len(forms)
    state = goal
    while state != start:
        form, at = before[state]
        if form < state[0] and at < state[1]:
            found[form] = at
        state = form, at
    return found


def by_word(text: str, forms: Sequence[str], tags: Sequence[str]) -> list[Word]:
    """A sentence's morphemes, dealt out to its words."""
    spaced = re.findall(r"(\S+)(\s*)", text)
    tagged = [(part, tag) for form, tag in zip(forms, tags, strict=True) for part in form.split()]
    solid = "".join(surface for surface, _ in spaced)
    starts = list(accumulate((len(surface) for surface, _ in spaced), initial=0))
    places = _matches(solid, [form for form, _ in tagged]) if spaced else []
    following = list(
        accumulate(places[::-1], lambda later, at: later if at is None else at, initial=len(solid))
    )
    own: list[list[tuple[str, str]]] = [[] for _ in spaced]
    word = done = 0
    for (form, tag), at, limit in zip(tagged, places, following[:0:-1], strict=False):
        if at is not None:
            word, done = bisect_right(starts, at) - 1, at + len(form)
        elif starts[word + 1] < (limit or 0):  # the text that nothing matched reaches the next word
            opens = hangul.initial_consonant(form) == hangul.initial_consonant(
                solid[starts[word + 1]]
            )
            word += done >= starts[word + 1] or (
                bool(own[word]) and opens and not form.startswith(_ENDINGS)
            )
        own[word].append((form, tag))
    return [
        Word(surface, [form for form, _ in pairs], [tag for _, tag in pairs], after)
        for (surface, after), pairs in zip(spaced, own, strict=True)
    ]


def slices(word: Word) -> list[tuple[str, range]]:
    """A word cut where its boundaries show. Each slice has the numbers of its morphemes."""
    first = {0: 0, len(word.surface): len(word.morphemes)}
    for index, position in joints(word):
        first.setdefault(position, index + 1)
    return [
        (word.surface[start:end], range(first[start], first[end]))
        for start, end in pairwise(sorted(first))
    ]


def jamo_joints(word: Word) -> list[tuple[int, int]]:
    """The joints that show only inside a syllable, as in 간다 = 가 + ㄴ다.

    Each is the syllable's position, and how many of its jamo come before the joint.
    """
    letters = [
        hangul.decompose(char) if hangul.is_syllable(char) else char for char in word.surface
    ]
    places = [(at, before) for at, own in enumerate(letters) for before in range(len(own))]
    spelt = Word(hangul.to_letters(word.surface), list(map(hangul.to_letters, word.morphemes)), ())
    shown = {index for index, position in joints(word) if 0 < position < len(word.surface)}
    inner = (at for i, at in joints(spelt) if i not in shown and 0 <= i < len(word.morphemes) - 1)
    return sorted({places[at] for at in inner if at < len(places) and places[at][1]})
