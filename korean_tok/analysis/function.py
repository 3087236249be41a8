"""Wraps a user's Python function as an analyser."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.restoring import (
    UNTAGGED,
    RestoringAnalyser,
    Slice,
    is_spelled_by,
    slice_sentence,
)
from korean_tok.analysis.tags import ANY_SET
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.formats.labelled_word import are_too_long
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

# A function from a text to its pieces, or to `(piece, tag)` pairs.
Segmenter = Callable[[str], Iterable[Any]]
CUSTOM_PREFIX = "custom:"  # before a function's name, in its identity

_WHITESPACE = re.compile(r"\s")
_JOINING_MARK = re.compile("^##(?=.)|(?<=.)@@$")  # a piece that is only ## or @@ is text
_CONJOINING_INITIAL = re.compile("[\u1100-\u1112]")
_CONSTANT_TYPES = (str, bytes, int, float, type(None), re.Pattern)
_DESCRIPTION_DEPTH = 4  # enough for a closure's constants, and a limit where one refers to itself


@dataclass(frozen=True, eq=False)
class FunctionAnalyser(RestoringAnalyser):
    """An analyser that calls a user's function.

    The function may return the text's own pieces, the subword tokens of another library, or
    restored forms. Each may come with a tag.
    """

    tags = ANY_SET

    segmenter: Segmenter

    @property
    def name(self) -> str:
        return str(getattr(self.segmenter, "__name__", type(self.segmenter).__name__))

    def identity(self) -> Identity:
        # The name is not enough: every lambda has the same one.
        description = _describe(self.segmenter, _DESCRIPTION_DEPTH)
        return Identity(
            CUSTOM_PREFIX + self.name, hashlib.sha256(description.encode()).hexdigest()[:16]
        )

    def _run_bare(self, text: str) -> None:
        self._call_segmenter(text)

    def _slice_text(self, text: str) -> list[Slice]:
        items = self._call_segmenter(text)
        pairs = [self._parse_item(item) for item in items]
        if is_spelled_by(text, (piece for piece, _ in pairs)):
            if any(tag != UNTAGGED for _, tag in pairs):
                return list(_slice_at_morphemes(text, pairs))
            return [Slice(piece, tag) for piece, tag in pairs]

        # The pieces are subword tokens with their marks, or restored forms, or they lose text.
        pairs = [(remove_subword_marks(piece), tag) for piece, tag in pairs]
        if _has_restored_forms([piece for piece, _ in pairs], text):
            words = _give_to_words(text, pairs, [getattr(item, "start", None) for item in items])
            plausible_count = sum(1 for word in words if alignment.is_plausible(word))
            if 2 * plausible_count >= len(words):
                return slice_sentence(text, words)
        return [Slice(piece, tag) for piece, tag in pairs]

    def list_tagged_pieces(self, text: str) -> list[tuple[str, str]]:
        """Return the function's own pieces and their tags, which need not spell the text."""
        pairs = [self._parse_item(item) for item in self._call_segmenter(text)]
        if is_spelled_by(text, (piece for piece, _ in pairs)):
            return pairs
        return [(remove_subword_marks(piece), tag) for piece, tag in pairs]

    def _call_segmenter(self, text: str) -> list[Any]:
        result = self.segmenter(text)
        # A string or a dict can be iterated too, but its characters or its keys are not pieces.
        if isinstance(result, str | bytes | Mapping) or not isinstance(result, Iterable):
            raise InputError(
                f"{self.name} must return the pieces of a text, as a list of strings, but it "
                f"returned {result!r:.60}."
            )
        return list(result)

    def _parse_item(self, item: Any) -> tuple[str, str]:
        """Return one item of the function's result as a `(piece, tag)` pair."""
        try:
            piece, tag = (item, UNTAGGED) if isinstance(item, str) else (item[0], item[1])
        except (TypeError, LookupError):
            piece = None
        if not isinstance(piece, str):
            raise InputError(
                f"{self.name} must return the pieces of a text, as strings, but one is "
                f"{item!r:.60}."
            )
        # Whitespace separates the items of an analysis, so a tag cannot hold any.
        return piece, _WHITESPACE.sub("_", str(tag))


def _give_to_words(
    text: str, pairs: Sequence[tuple[str, str]], starts: Sequence[Any]
) -> list[Word]:
    """Give restored forms to their words: by where each starts, if it says so as Kiwi's do."""
    are_positions = all(isinstance(start, int) and 0 <= start <= len(text) for start in starts)
    if are_positions and list(starts) == sorted(starts):
        placed = [(form, tag, start) for (form, tag), start in zip(pairs, starts, strict=True)]
        return alignment.place_in_words(text, placed)
    return alignment.align_to_words(text, pairs)


def remove_subword_marks(piece: str) -> str:
    """Drop WordPiece's `##` and subword-nmt's `@@`, and make SentencePiece's `▁` a space again."""
    return _JOINING_MARK.sub("", piece).replace("▁", " ")


def _has_restored_forms(pieces: Sequence[str], text: str) -> bool:
    """Return whether the pieces hold Korean that the text lacks, as 하 + 았 do for 했.

    Pieces that only lose some of the text do not. Nor do pieces that a normalizer has put in NFD,
    or that come to far more than the text.
    """
    joined = "".join(pieces)
    if _CONJOINING_INITIAL.search(joined) or are_too_long(text, pieces):
        return False
    # `in` consumes the iterator up to the match, so the characters must also come in order.
    remaining_text = iter(hangul.compose(text))
    return any(char not in remaining_text for char in joined if hangul.count_korean(char))


def _slice_at_morphemes(text: str, pairs: Iterable[tuple[str, str]]) -> Iterator[Slice]:
    """Slice a text at tagged morphemes that spell it, as a file of analyses would be sliced.

    Each slice takes the whitespace before it from the text, wherever the function put it.
    """
    start = 0
    for piece, tag in pairs:
        for morpheme in piece.split():
            end = start
            for char in morpheme:  # one at a time, since a piece may join two words
                end = text.index(char, end) + 1
            yield Slice(text[start:end], tag)
            start = end


def _describe(value: object, depth: int) -> str:
    """Describe a function by its code and the constants bound to it, `depth` levels down.

    Counts files store a hash of this text. If it changed for a function, new counts would no longer
    add up with that function's earlier ones.
    """
    if isinstance(value, _CONSTANT_TYPES):
        return repr(value)
    if depth == 0:
        return ""
    if isinstance(value, frozenset):  # its order differs from one process to the next
        return str(sorted(_describe(item, depth - 1) for item in value))
    descriptions = [_describe(component, depth - 1) for component in _list_components(value)]
    return f"{type(value).__qualname__}({','.join(descriptions)})"


def _list_components(value: object) -> list[object]:
    """List what decides a value's behaviour. Any other object is known only by its type."""
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType):
        keyword_defaults = value.__kwdefaults__ or {}
        components = [value.__code__, value.__defaults__, *keyword_defaults.values()]
        with contextlib.suppress(ValueError):  # it closes over a variable that is not yet set
            components += [cell.cell_contents for cell in value.__closure__ or ()]
        return components
    if isinstance(value, functools.partial):
        return [value.func, value.args, tuple(sorted(value.keywords.items()))]
    if hasattr(value, "__self__"):  # a method
        return [getattr(value, "__func__", None), value.__self__]
    return []
