"""A user's function as an analyser."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser, Identity
from korean_tok.analysis.tags import ANY_SET
from korean_tok.errors import InputError

Segmenter = Callable[[str], Iterable[Any]]
UNTAGGED = "X"


@dataclass(frozen=True, eq=False)
class Function(Analyser):
    """It takes a text, and returns its pieces or `(piece, tag)` pairs."""

    tags = ANY_SET

    segmenter: Segmenter

    @property
    def name(self) -> str:
        return str(getattr(self.segmenter, "__name__", type(self.segmenter).__name__))

    def identity(self) -> Identity:
        return Identity(f"custom:{self.name}")

    def _tagged(self, text: str) -> list[tuple[str, str]]:
        """Its pairs, without the marks that subword tokenizers put on their pieces."""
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
        return [(re.sub("^##(?=.)", "", piece).replace("▁", " "), tag) for piece, tag in pairs]

    def pieces(self, text: str) -> Sequence[str]:
        """These may lose text. A comparison counts that, where training must refuse it."""
        return [piece for piece, _ in self._tagged(text)]

    def analyse(self, text: str) -> str:
        pairs = self._tagged(text)
        if not _spell(pairs, text):
            spelt = "".join(piece for piece, _ in pairs)
            raise InputError(
                f"the segmenter's pieces spell {spelt[:60]!r} for the text {text[:60]!r}. It must "
                "return slices of the text in order; only whitespace may be left out."
            )
        return notation.written(text, pairs)


def _spell(pairs: Iterable[tuple[str, str]], text: str) -> bool:
    return "".join("".join(piece for piece, _ in pairs).split()) == "".join(text.split())
