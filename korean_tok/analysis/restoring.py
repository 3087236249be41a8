"""The base of analysers that give restored forms, such as 하 + 았 + 다 for 했다.

Restored forms need not spell the text, so they are aligned to it just as gold's are. The result is
a list of *slices*: pieces of the text, cut wherever a boundary is visible. Kiwi, a user's function
and a file of analyses all come this way, so one analysis gets the same scores however it arrives.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from korean_tok.analysis import alignment, notation
from korean_tok.analysis.analyser import (
    Analyser,
    Morpheme,
    Part,
    Restoration,
    attach_parts,
    build_word,
    group_by_word,
    locate_morphemes,
)
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

UNTAGGED = "X"
# An analyser may leave out a vowel that only links two morphemes, and give 먹 + 면 for 먹으면.
_LINKING_VOWELS = ("으", "이")


class Slice(NamedTuple):
    """A piece of a text, with the restored forms that it stands for."""

    text: str  # with the whitespace before it
    tag: str  # a contraction has its tags joined by +
    parts: tuple[Part, ...] = ()
    has_morphemes: bool = True  # False for text that none of its word's morphemes stands for
    is_lost: bool = False  # whether such text was dropped, and is not only a linking vowel


class RestoringAnalyser(Analyser):
    """An analyser that works from slices. A subclass gives `tags`, `identity` and `_slice_text`."""

    @abstractmethod
    def _slice_text(self, text: str) -> list[Slice]:
        """Return the text's slices. Only a user's function may give some that do not spell it."""

    def _find_guessed_forms(self, text: str) -> set[str]:
        """Return the forms in the text's analysis that the dictionary lacks."""
        return set()

    def analyse(self, text: str) -> str:
        return _format_slices(text, self._slice_text(text))

    def split_into_pieces(self, text: str) -> Sequence[str]:
        """These may lose text. A comparison counts that, whereas training must refuse it."""
        return [piece.text for piece in self._slice_text(text)]

    def find_pieces(self, text: str) -> list[tuple[str, bool]]:
        return [(piece.text, piece.is_lost) for piece in self._slice_text(text)]

    def segment_with_parts(self, text: str) -> Iterator[Morpheme]:
        composed = hangul.compose(text)
        return self._build_morphemes(text, composed, self._slice_text(composed))

    def analyse_words(self, text: str) -> list[Word]:
        slices = self._slice_text(text)
        if not is_spelled_by(text, (piece.text for piece in slices)):
            # Pieces that lose text are still scored, so align them as well as they allow.
            tagged_forms = [(piece.text.removeprefix("##"), piece.tag) for piece in slices]
            return alignment.align_to_words(text, tagged_forms)

        composed = hangul.compose(text)
        if composed != text:
            slices = self._slice_text(composed)
        return self._build_words(text, composed, slices)

    def _build_words(self, text: str, composed: str, slices: Sequence[Slice]) -> list[Word]:
        """Return the words of `text`, each with only the morphemes that the analyser gave."""
        are_given = (piece.has_morphemes for piece in slices for _ in piece.text.split())
        words = []
        for morphemes in group_by_word(self._build_morphemes(text, composed, slices)):
            kept = [morpheme for morpheme in morphemes if next(are_given)]
            surface = "".join(morpheme.text for morpheme in morphemes)
            word = build_word(kept) if kept else Word(surface, (), ())
            words.append(word._replace(surface=surface))
        return words

    def _build_morphemes(
        self, text: str, composed: str, slices: Sequence[Slice]
    ) -> Iterator[Morpheme]:
        """Return the morphemes of `text` with their parts, from the slices of its composed form."""
        morphemes = locate_morphemes(text, composed, _format_slices(composed, slices))
        return attach_parts(morphemes, self._find_restorations(composed, slices))

    def _find_restorations(self, text: str, slices: Iterable[Slice]) -> Iterator[Restoration]:
        guessed_forms = self._find_guessed_forms(text)
        for piece in slices:
            is_guessed = any(part.form in guessed_forms for part in piece.parts)
            # A slice with whitespace inside becomes several morphemes, and a blank one none.
            for _ in piece.text.split():
                yield Restoration(piece.parts, is_guessed)


def is_spelled_by(text: str, pieces: Iterable[str]) -> bool:
    """Return whether the pieces join to the text, whitespace aside."""
    joined = "".join(pieces)
    return "".join(joined.split()) == "".join(text.split())


def get_leading_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def slice_sentence(text: str, words: Iterable[Word]) -> list[Slice]:
    """Cut a sentence at the visible boundaries of its words, which are aligned to it."""
    slices = []
    space = get_leading_space(text)  # the whitespace before the next slice
    for word in words:
        # Whitespace separates the items of an analysis, so a tag cannot hold any.
        tags = ["_".join(tag.split()) for tag in word.tags]
        if len(tags) != len(word.morphemes):  # there is no telling which tag is whose
            tags = [""] * len(word.morphemes)
        pieces = alignment.slice_word(word)
        for number, (piece, indexes) in enumerate(pieces):
            parts = tuple(Part(word.morphemes[index], tags[index] or UNTAGGED) for index in indexes)
            tag = "+".join(tags[index] for index in indexes).strip("+")
            is_link = piece in _LINKING_VOWELS and 0 < number < len(pieces) - 1
            is_lost = not parts and not is_link
            slices.append(Slice(space + piece, tag or UNTAGGED, parts, bool(parts), is_lost))
            space = ""
        space = word.after
    return slices


def _format_slices(text: str, slices: Sequence[Slice]) -> str:
    """Write slices as the text's analysis, or refuse them if they do not spell it."""
    pieces = [piece.text for piece in slices]
    if not is_spelled_by(text, pieces):
        joined = "".join(pieces)
        raise InputError(
            f"the segmenter's pieces spell {joined[:60]!r} for the text {text[:60]!r}. It must "
            "return the text's morphemes in order; only whitespace may be left out."
        )
    return notation.format_analysis(text, ((piece.text, piece.tag) for piece in slices))
