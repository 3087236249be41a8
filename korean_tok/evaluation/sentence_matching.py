"""Finds each gold sentence's analysis in a file of an analyser's output.

The file must follow the gold's order, but an analyser may have failed on some sentences. There is a
way for files that have the text, and one for those that have only morphemes.
"""

from collections.abc import Sequence
from typing import NamedTuple

from korean_tok.analysis.restoring import get_leading_space
from korean_tok.analysis.treebank import normalize_sentence
from korean_tok.corpus.formats.labelled import Word, join_words
from korean_tok.corpus.formats.labelled_word import (
    MIN_LIKENESS,
    attach_text,
    measure_likeness,
    merge_groups,
)

_WORDS_QUOTED = 3  # in an error
_MAX_TITLE_WORDS = 50  # in a row, that have no morphemes and are not in the gold
_LOOK_AHEAD = 10  # how many sentences in a row a file with no text may leave out


class Expected(NamedTuple):
    """A gold sentence."""

    text: str
    place: str  # for an error, as in "sentence 3 of kaist"


class Mismatch(NamedTuple):
    """Why a file does not have the sentences of some gold."""

    matching_sentences: int  # before the first that differs
    message: str


# The words of each gold sentence, or None for one that the file leaves out.
Matches = list[list[Word] | None]


def _remove_spaces(text: str) -> str:
    return "".join(text.split())


def _describe_count(analyses: Sequence[list[Word]], expected: Sequence[Expected]) -> Mismatch:
    matching = min(len(analyses), len(expected))
    return Mismatch(
        matching,
        f"sentence {matching + 1}: it has {len(analyses):,} sentences, and the gold has "
        f"{len(expected):,}",
    )


def _check_left_out(
    matches: Matches, analyses: Sequence[list[Word]], expected: Sequence[Expected], blanks: int
) -> Matches | Mismatch:
    """Accept the sentences that are left out if they look like failures, and not like another file.

    They do if the file has a blank for each, or else if they are few and it is not cut short.
    """
    left_out = matches.count(None)
    if left_out <= blanks and left_out < len(matches):
        return matches
    if matches[-1] is not None and 2 * left_out < len(matches):
        return matches
    return _describe_count(analyses, expected)


# Files that have the text.


def _space_as_gold(words: Sequence[Word], text: str) -> list[Word]:
    """Give the gold's whitespace to words that spell its text."""
    spaced_words = []
    position = len(get_leading_space(text))
    for word in words:
        if len(word.surface.split()) != 1 or not text.startswith(word.surface, position):
            # The word runs over one of the gold's spaces, so its morphemes are shared out anew.
            return normalize_sentence([merge_groups(text, words)])
        position += len(word.surface)
        space = get_leading_space(text[position:])
        position += len(space)
        spaced_words.append(word._replace(after=space))
    return spaced_words


def _find_sentence(words: Sequence[Word], first: int, text: str) -> slice | None:
    """Return the next words from `first` on if they spell a text, whitespace aside.

    Words with no morphemes may come before them, since a title or a header is read as that.
    """
    wanted = _remove_spaces(text)
    for start in range(first, min(first + _MAX_TITLE_WORDS, len(words))):
        spelled = ""
        end = start
        while end < len(words) and len(spelled) < len(wanted) and wanted.startswith(spelled):
            spelled += _remove_spaces(words[end].surface)
            end += 1
        if spelled == wanted:
            return slice(start, end)
        if words[start].morphemes:
            break
    return None


def _describe_difference(number: int, text: str, expected: Expected, index: int) -> Mismatch:
    """Quote a few words of both texts, from the first that differs."""
    words = text.split()
    gold_words = expected.text.split()
    same = 0
    while same < min(len(words), len(gold_words)) and words[same] == gold_words[same]:
        same += 1
    quoted = slice(same, same + _WORDS_QUOTED)
    return Mismatch(
        index,
        f"sentence {number}, word {same + 1}: it has {' '.join(words[quoted])!r} where "
        f"{expected.place} has {' '.join(gold_words[quoted])!r}",
    )


def match_by_text(
    analyses: Sequence[list[Word]], expected: Sequence[Expected], blanks: int
) -> Matches | Mismatch:
    """Match by the words alone, since an analyser may end its sentences elsewhere than the gold."""
    words = [word for sentence in analyses for word in sentence]
    sentence_indexes = [index for index, sentence in enumerate(analyses) for _ in sentence]
    matches: Matches = []
    position = 0  # in `words`
    next_expected = 0  # the first gold sentence after the last that was found
    for text, _ in expected:
        span = _find_sentence(words, position, text)
        matches.append(_space_as_gold(words[span], text) if span else None)
        if span:
            position = span.stop
            next_expected = len(matches)

    unused = [index for index in range(position, len(words)) if words[index].morphemes]
    if not unused:
        return _check_left_out(matches, analyses, expected, blanks)
    if next_expected == len(expected):
        return _describe_count(analyses, expected)
    index = sentence_indexes[unused[0]]
    text = join_words(analyses[index])
    return _describe_difference(index + 1, text, expected[next_expected], next_expected)


# Files that have only morphemes.


def match_by_morphemes(
    analyses: Sequence[list[Word]], expected: Sequence[Expected], blanks: int
) -> Matches | Mismatch:
    """Give each analysis to the next gold sentence or, if some are left out, to the most alike.

    An empty analysis stands for a sentence that has none.
    """
    if len(analyses) > len(expected):
        return _describe_count(analyses, expected)
    matches: Matches = [None] * len(expected)
    first = 0  # the first gold sentence that is still free
    for index, groups in enumerate(analyses):
        morphemes = merge_groups("", groups).morphemes
        spare = (len(expected) - first) - (len(analyses) - index)
        candidates = range(first, first + min(spare, _LOOK_AHEAD) + 1)
        likeness = {at: measure_likeness(expected[at].text, morphemes) for at in candidates}
        best = max(candidates, key=likeness.__getitem__)
        if groups and likeness[best] < MIN_LIKENESS:
            return Mismatch(
                first,
                f"sentence {index + 1}: it has the morphemes {' '.join(morphemes)[:40]!r} where "
                f"{expected[first].place} is {expected[first].text[:40]!r}",
            )
        if groups:
            matches[best] = normalize_sentence(attach_text(expected[best].text, groups))
        first = best + 1
    return _check_left_out(matches, analyses, expected, blanks)
