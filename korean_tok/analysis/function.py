"""A user's function as an analyser."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.restoring import (
    UNTAGGED,
    Restoring,
    Slice,
    aligned,
    opening_space,
    sliced,
    spell,
)
from korean_tok.analysis.tags import ANY_SET
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

Segmenter = Callable[[str], Iterable[Any]]
CUSTOM = "custom:"  # before a function's name, in its identity
_PLAIN = (str, bytes, int, float, type(None), re.Pattern)


def _shape(value: object, depth: int = 4) -> str:
    """What tells two functions of one name apart: their code, and the constants bound to it."""
    parts: list[object] = []
    if isinstance(value, _PLAIN) or not depth:
        return repr(value) if isinstance(value, _PLAIN) else ""
    if isinstance(value, frozenset):
        return str(sorted(_shape(item, depth - 1) for item in value))
    if isinstance(value, tuple):
        parts = list(value)
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, FunctionType):
        parts = [value.__code__, value.__defaults__, *(value.__kwdefaults__ or {}).values()]
        with contextlib.suppress(ValueError):  # a variable that is not yet set
            parts += [cell.cell_contents for cell in value.__closure__ or ()]
    elif isinstance(value, functools.partial):
        parts = [value.func, value.args, tuple(sorted(value.keywords.items()))]
    elif hasattr(value, "__self__"):  # a method
        parts = [getattr(value, "__func__", None), value.__self__]
    return f"{type(value).__qualname__}({','.join(_shape(part, depth - 1) for part in parts)})"


def _restores(forms: Sequence[str], text: str) -> bool:
    """Whether they hold Korean that the text lacks. Pieces that only lose some do not."""
    spelt, rest = "".join(forms), iter(hangul.compose(text))
    if re.search("[\u1100-\u1112]", spelt):  # NFD, as a normalizer leaves it
        return False
    return not all(char in rest for char in spelt if hangul.count_korean(char))


@dataclass(frozen=True, eq=False)
class Function(Restoring):
    """It takes a text, and returns its pieces or `(piece, tag)` pairs."""

    tags = ANY_SET

    segmenter: Segmenter

    @property
    def name(self) -> str:
        return str(getattr(self.segmenter, "__name__", type(self.segmenter).__name__))

    def identity(self) -> Identity:
        return Identity(
            CUSTOM + self.name, hashlib.sha256(_shape(self.segmenter).encode()).hexdigest()[:16]
        )

    def _slices(self, text: str) -> list[Slice]:
        """Its pairs, with subword marks taken off, and restored forms aligned as gold's are."""
        pairs = []
        for item in self.segmenter(text):
            try:
                piece, tag = (item, UNTAGGED) if isinstance(item, str) else item[:2]
            except (TypeError, ValueError, KeyError):
                piece = None
            if not isinstance(piece, str):
                raise InputError(f"{self.name} must return the pieces of a text, as strings.")
            pairs.append((piece, re.sub(r"\s", "_", str(tag))))
        if not spell((piece for piece, _ in pairs), text):
            pairs = [(re.sub("^##(?=.)", "", piece).replace("▁", " "), tag) for piece, tag in pairs]
            if _restores([form for form, _ in pairs], text):
                words = aligned(pairs, text)
                if 2 * sum(map(alignment.is_plausible, words)) >= len(words):
                    return sliced(words, opening_space(text))
        elif any(tag != UNTAGGED for _, tag in pairs):
            return list(_with_their_spaces(pairs, text))
        return [Slice(*pair) for pair in pairs]


def _with_their_spaces(pairs: Iterable[tuple[str, str]], text: str) -> Iterator[Slice]:
    """Tagged morphemes that spell the text, cut as a file of analyses has them."""
    done = 0
    for piece, tag in pairs:
        for part in piece.split():
            end = done
            for char in part:  # one at a time, as a piece may join two words
                end = text.index(char, end) + 1
            yield Slice(text[done:end], tag)
            done = end
