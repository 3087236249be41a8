"""A user's function as an analyser."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from korean_tok import hangul
from korean_tok.analysis import alignment, notation
from korean_tok.analysis.analyser import Analyser, Identity
from korean_tok.analysis.tags import ANY_SET
from korean_tok.errors import InputError

Segmenter = Callable[[str], Iterable[Any]]
UNTAGGED = "X"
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
    return not all(char in rest for char in spelt if hangul.amount(char))


def _aligned(pairs: Sequence[tuple[str, str]], text: str) -> list[tuple[str, str]]:
    """Slices of the text, unless the forms cannot be its morphemes."""
    words = alignment.by_word(text, *zip(*pairs, strict=True))
    if 2 * sum(map(alignment.is_plausible, words)) < len(words):
        return list(pairs)
    slices, gap = [], text[: len(text) - len(text.lstrip())]
    for word in words:
        for piece, tag in alignment.slices(word):
            slices.append((gap + piece, tag or UNTAGGED))
            gap = ""
        gap = word.after
    return slices


@dataclass(frozen=True, eq=False)
class Function(Analyser):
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

    def _tagged(self, text: str) -> list[tuple[str, str]]:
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
        if _spell(pairs, text):
            return pairs
        pairs = [(re.sub("^##(?=.)", "", piece).replace("▁", " "), tag) for piece, tag in pairs]
        return _aligned(pairs, text) if _restores([form for form, _ in pairs], text) else pairs

    def pieces(self, text: str) -> Sequence[str]:
        """These may lose text. A comparison counts that, where training must refuse it."""
        return [piece for piece, _ in self._tagged(text)]

    def analyse(self, text: str) -> str:
        pairs = self._tagged(text)
        if not _spell(pairs, text):
            spelt = "".join(piece for piece, _ in pairs)
            raise InputError(
                f"the segmenter's pieces spell {spelt[:60]!r} for the text {text[:60]!r}. It must "
                "return the text's morphemes in order; only whitespace may be left out."
            )
        return notation.written(text, pairs)


def _spell(pairs: Iterable[tuple[str, str]], text: str) -> bool:
    return "".join("".join(piece for piece, _ in pairs).split()) == "".join(text.split())
