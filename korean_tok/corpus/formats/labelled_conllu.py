"""Read the words of a sentence in CoNLL-U, whose ten cells are shown here between bars.

    1 | 학교에 | 학교+에 | ADV | ncn+jca | _ | 2 | obl | _ | _

The treebanks keep a word's morphemes in different places: in LEMMA, in `OrigLemma=학교+에` or
`MSeg=학교-에` in the last cell, or on rows of their own under a range such as `1-2`.
"""

import re
from collections.abc import Sequence

from korean_tok.corpus.formats import labelled_cells
from korean_tok.corpus.formats.labelled_word import Word, have_same_start, merge_groups

Row = list[str]
WIDTH = 10

_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?")  # a word `1`, a range `1-2`, an empty node `1.1`
_RANGE = re.compile(r"\d{1,9}-(\d{1,9})")
_HEAD = re.compile(r"\d+|_")
_FULL_LEMMA = re.compile(r"OrigLemma=([^|]+)")
_SEGMENTS = re.compile(r"(?:^|\|)MSeg=([^|]+)")


def is_valid(row: Row) -> bool:
    return len(row) == WIDTH and _ID.fullmatch(row[0]) is not None


def is_conllu(rows: Sequence[Row]) -> bool:
    """Whether most rows have ten cells, with a number first and another as the head."""
    fitting = sum(is_valid(row) and _HEAD.fullmatch(row[6]) is not None for row in rows)
    return fitting > 0 and 2 * fitting >= len(rows)


def is_labelled(row: Row) -> bool:
    """Whether a row could hardly be of anything but a treebank, since it has a tag as UPOS."""
    return is_valid(row) and re.fullmatch(r"[A-Z_]+ (\d+|_)", f"{row[3]} {row[6]}") is not None


def _split_segments(surface: str, segments: str) -> list[str]:
    """Split `K-팝-을` at the hyphens that the word, `K-팝을`, does not have itself."""
    morphemes: list[str] = []
    position = 0  # in the surface
    for part in segments.split("-"):
        if morphemes and surface.startswith("-", position):
            morphemes[-1] += f"-{part}"
            position += 1
        else:
            morphemes.append(part)
        position += len(part)
    return [morpheme for morpheme in morphemes if morpheme]


def _parse_word(row: Row) -> Word:
    _, surface, lemma, _, tag_cell, *_, misc = row
    if full_lemma := _FULL_LEMMA.search(misc):  # the KAIST treebank shortens LEMMA
        lemma = full_lemma[1]
    tags = tag_cell.split("+")
    after = "" if "SpaceAfter=No" in misc else " "

    if "/" not in surface and (groups := labelled_cells.parse_tagged(lemma)):
        return merge_groups(surface, groups)._replace(after=after)
    if "+" not in lemma and (segments := _SEGMENTS.search(misc)):
        morphemes = _split_segments(surface, segments[1])
    elif labelled_cells.is_unlabelled(surface, lemma):
        morphemes = []
    elif " " in lemma and " " not in surface:
        morphemes = list(merge_groups("", labelled_cells.parse_untagged(surface, lemma)).morphemes)
    elif "+" in surface and lemma == surface:  # the word is a plus, or C++
        morphemes = [lemma]
    else:
        morphemes = _split_at_pluses(lemma)
    return Word(surface, morphemes, tags, after)


def _split_at_pluses(lemma: str) -> list[str]:
    """Split `1+++1` into 1, + and 1. A plus that follows another, or opens the lemma, is text."""
    return re.findall(r"(\++?(?=\+[^+]|$)|[^+]+)\+?", lemma)


def _pop_range(word: Word, last_id: int, stack: list[Row]) -> Word:
    """Take the rows up to `last_id` off the stack, and return `word` with them as its morphemes."""
    morphemes: list[str] = []
    tags: list[str] = []
    after = word.after
    while stack:
        row_id = stack[-1][0]
        if not row_id.isdecimal() or int(row_id) > last_id:
            break
        part = _parse_word(stack.pop())
        if len(part.morphemes) > 1:
            morphemes += part.morphemes
        else:
            morphemes.append(part.surface)
        tags += part.tags
        after = word.after and part.after  # some files have SpaceAfter=No on the last morpheme
    return Word(word.surface, morphemes, tags, after)


def parse_sentence(rows: list[Row]) -> list[Word]:
    """Return the words of a sentence.

    A range such as `1-2 학교에서` is one word, and the next rows, 학교 and 에서, are its morphemes.
    If they do not start as it does, the range is dropped and they are words themselves.
    """
    stack = [row for row in reversed(rows) if "." not in row[0]]  # empty nodes are not in the text
    words = []
    while stack:
        row = stack.pop()
        word = _parse_word(row)
        id_range = _RANGE.fullmatch(row[0])
        if not id_range:
            words.append(word)
        elif stack and have_same_start(word.surface, stack[-1][1]):
            words.append(_pop_range(word, int(id_range[1]), stack))
    return words


def starts_sentence(row: Row, previous_row: Row) -> bool:
    """Whether a row is numbered 1, and so starts a sentence even if the blank lines were lost."""
    follows_its_range = "-" in previous_row[0]
    return row[0].partition("-")[0] == "1" and not follows_its_range
