"""A word with its morphemes, as every reader of a gold format yields it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Word(NamedTuple):
    """A word and its labels: `Word("학교에", ["학교", "에"], ["NNG", "JKB"])`."""

    surface: str  # a whole sentence, in a file that has one to a row
    morphemes: Sequence[str]  # they need not spell the surface: 했 is 하 + 았. Empty if unlabelled.
    tags: Sequence[str]
    after: str = " "  # the whitespace that follows


# Each sentence is a list of words, or None if its labels cannot be aligned with its text.
Sentences = Iterator[list[Word] | None]
