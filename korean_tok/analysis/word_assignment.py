"""Decides which word each restored form belongs to, where the analyser does not say.

The forms keep their order, so the task is to cut their list into one run for each word. A run's
cost is the number of letters by which it differs from its word. In `이쁜 집입니다`:

    이쁘 ㄴ | 집 이 ㅂ니다      spells both words, letter for letter, and costs 0
    이쁘 ㄴ 집 | 이 ㅂ니다      has ㅈㅣㅂ in the wrong word, and costs 3 + 3

A beam search finds the cheapest cuts. Whole syllables would not do for the comparison, since
neither 이쁘 nor ㅂ니다 is in the text, while the copula 이 is there, but in the wrong place.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from korean_tok.corpus.formats.labelled_word import spell_out

_BEAM_WIDTH = 8
_MAX_LAG = 8  # a path that costs this much more than the best is dropped
# A run may have twice the letters of its word, and this many more.
_SPARE_LETTERS = 10
_OTHER_START_COST = 1  # a contraction keeps a word's first letter


class _Path(NamedTuple):
    """One way to give forms to the words so far."""

    cost: int
    forms_taken: int
    previous: "_Path | None"  # the path before the last word


def _score_runs(
    word: str, forms: Sequence[str], first: int, *, takes_all: bool
) -> Iterator[tuple[int, int]]:
    """Yield the end and the cost of each run that starts at `first`. All are spelled out.

    The cost counts the letters of both that are outside their longest common subsequence. That is
    found with a bit for each letter of the word, and the zero bits count it (Hyyrö, 2004).
    """
    places: dict[str, int] = defaultdict(int)
    for position, letter in enumerate(word):
        places[letter] |= 1 << position
    all_bits = (1 << len(word)) - 1
    unmatched = all_bits

    yield first, len(word) + _OTHER_START_COST
    start_cost = 0
    if first < len(forms) and forms[first][:1] != word[:1]:
        start_cost = _OTHER_START_COST
    run_length = 0
    for end in range(first + 1, len(forms) + 1):
        for letter in forms[end - 1]:
            matches = unmatched & places[letter]
            unmatched = ((unmatched + matches) | (unmatched - matches)) & all_bits
        run_length += len(forms[end - 1])
        common = len(word) - unmatched.bit_count()
        yield end, len(word) + run_length - 2 * common + start_cost
        if run_length > 2 * len(word) + _SPARE_LETTERS and not takes_all:
            return


def assign_forms(words: Sequence[str], forms: Sequence[str]) -> list[int]:
    """Return the index of each form's word. There are none if there is no word."""
    form_letters = [spell_out(form) for form in forms]
    beam = [_Path(cost=0, forms_taken=0, previous=None)]
    for index, word in enumerate(map(spell_out, words)):
        is_last = index == len(words) - 1
        best: dict[int, _Path] = {}  # by the number of forms taken
        # A form that shows in neither word, such as the 어 of 해 봤다, is likely an ending. So of
        # two paths that cost the same, the one that gave more to the earlier word is kept.
        for path in sorted(beam, key=lambda path: -path.forms_taken):
            for end, cost in _score_runs(word, form_letters, path.forms_taken, takes_all=is_last):
                if end not in best or path.cost + cost < best[end].cost:
                    best[end] = _Path(path.cost + cost, end, path)
        if is_last:
            beam = [best[len(forms)]]
        else:
            beam = sorted(best.values(), key=lambda path: path.cost)[:_BEAM_WIDTH]
            beam = [path for path in beam if path.cost <= beam[0].cost + _MAX_LAG]

    # Walk the path backwards, a word at a time.
    word_indexes: list[int] = []
    path = beam[0]
    word_index = len(words) - 1
    while path.previous is not None:
        word_indexes += [word_index] * (path.forms_taken - path.previous.forms_taken)
        path = path.previous
        word_index -= 1
    return word_indexes[::-1]
