"""Analysers that give restored forms, which are matched to the text as gold's are.

Kiwi, a user's function and a file of analyses all come this way, so that one analysis gets the
same figures however it arrives.
"""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from korean_tok.analysis import alignment, notation
from korean_tok.analysis.analyser import Analyser, Part, Restored
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support.errors import InputError

UNTAGGED = "X"


class Slice(NamedTuple):
    text: str  # with the whitespace before it
    tag: str
    parts: tuple[Part, ...] = ()


def spell(pieces: Iterable[str], text: str) -> bool:
    return "".join("".join(pieces).split()) == "".join(text.split())


def sliced(words: Iterable[Word], gap: str = "") -> list[Slice]:
    """A contraction has its tags joined by +."""
    found = []
    for word in words:
        tags = word.tags if len(word.tags) == len(word.morphemes) else [""] * len(word.morphemes)
        for piece, numbers in alignment.slices(word):
            parts = tuple(Part(word.morphemes[n], tags[n] or UNTAGGED) for n in numbers)
            found.append(
                Slice(gap + piece, "+".join(tags[n] for n in numbers).strip("+") or UNTAGGED, parts)
            )
            gap = ""
        gap = word.after
    return found


def aligned(pairs: Sequence[tuple[str, str]], text: str) -> list[Word]:
    return alignment.by_word(text, [form for form, _ in pairs], [tag for _, tag in pairs])


def opening_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


class Restoring(Analyser):
    @abstractmethod
    def _slices(self, text: str) -> list[Slice]: ...

    def _guessed(self, text: str) -> set[str]:
        return set()

    def pieces(self, text: str) -> Sequence[str]:
        """These may lose text. A comparison counts that, where training must refuse it."""
        return [one.text for one in self._slices(text)]

    def analyse(self, text: str) -> str:
        found = self._slices(text)
        if not spell((one.text for one in found), text):
            spelt = "".join(one.text for one in found)
            raise InputError(
                f"the segmenter's pieces spell {spelt[:60]!r} for the text {text[:60]!r}. It must "
                "return the text's morphemes in order; only whitespace may be left out."
            )
        return notation.written(text, (one[:2] for one in found))

    def restorations(self, text: str) -> Iterator[Restored]:
        guessed = self._guessed(text)
        for one in self._slices(text):
            for _ in one.text.split():
                yield Restored(one.parts, any(part.form in guessed for part in one.parts))

    def words(self, text: str) -> list[Word]:
        found = self._slices(text)
        if spell((one.text for one in found), text):
            return super().words(text)
        return aligned([(re.sub("^##", "", one.text), one.tag) for one in found], text)
