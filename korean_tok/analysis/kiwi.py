"""The Kiwi analyser, which needs the `kiwi` extra."""

import functools
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.restoring import RestoringAnalyser, Slice, slice_sentence
from korean_tok.analysis.tags import SEJONG
from korean_tok.support.extras import require

# The tags of symbols, numbers and other scripts start with S, and those of URLs and the like with
# W. No dictionary lists these, so they do not count as guessed words.
_NON_WORD_TAG_STARTS = ("S", "W")


@functools.cache
def load_kiwi() -> Any:
    """Load Kiwi's model, once in each process."""
    return require("kiwipiepy", "kiwi").Kiwi()


@functools.lru_cache(maxsize=4)
def _tokenize(text: str) -> Any:
    """Return Kiwi's tokens. The cache lets a text's slices and guessed forms share one call."""
    return load_kiwi().tokenize(text)


@dataclass(frozen=True)
class Kiwi(RestoringAnalyser):
    tags = SEJONG

    def identity(self) -> Identity:
        return Identity("kiwi", require("kiwipiepy", "kiwi").__version__)

    def check(self) -> None:
        require("kiwipiepy", "kiwi")

    def _run_bare(self, text: str) -> None:
        load_kiwi().tokenize(text)

    def _slice_text(self, text: str) -> list[Slice]:
        placed_forms = [(token.form, token.tag, token.start) for token in _tokenize(text)]
        return slice_sentence(text, alignment.place_in_words(text, placed_forms))

    def _find_guessed_forms(self, text: str) -> set[str]:
        return {
            token.form
            for token in _tokenize(text)
            if token.oov and not token.tag.startswith(_NON_WORD_TAG_STARTS)
        }
