"""The analysers that have names, and the options that set one up."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.function import Function, Segmenter
from korean_tok.analysis.kiwi import Kiwi
from korean_tok.analysis.mecab.bindings import BINDINGS
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.analysis.tags import TagMap
from korean_tok.analysis.word_lists import read_words
from korean_tok.errors import one_of
from korean_tok.options import option

DEFAULT = "mecab"


@dataclass(frozen=True)
class AnalyserOptions:
    HEADING = "MeCab"

    user_words: tuple[str, ...] | None = option(
        None,
        "FILE",
        "Your own words: a list, word<TAB>tag, or MeCab CSV. May repeat.",
        keyword="user_dict",
        parse=lambda paths: read_words(paths) if any(paths) else None,
    )
    binding: str | None = option(None, "NAME", f"One of {', '.join(BINDINGS)}.", choices=BINDINGS)
    dictionary: str | None = option(
        None,
        "DIR",
        "Another compiled build of mecab-ko-dic.",
        parse=lambda path: os.path.realpath(path) if path else None,
    )

    def analyser(self, choice: str | Segmenter = DEFAULT) -> Analyser:
        """The analyser of this name, or the one that a function makes."""
        if callable(choice):
            return Function(choice)
        return ANALYSERS[one_of("segmenter", choice, ANALYSERS)](self)


ANALYSERS: dict[str, Callable[[AnalyserOptions], Analyser]] = {
    "mecab": lambda options: Mecab(options.binding, options.dictionary, options.user_words or ()),
    "kiwi": lambda options: Kiwi(),
}


def tags_of(recorded: str) -> TagMap:
    """The tags in counts, whose identity starts with the analyser's name or is a function's."""
    named = (make for name, make in ANALYSERS.items() if recorded.startswith(name))
    return next((make(AnalyserOptions()).tags for make in named), Function.tags)


def reopened(stored: Mapping[str, Any], name: str) -> Analyser:
    """The analyser of a stored identity, which was one of those that have names."""
    kind = next(kind for kind in ANALYSERS if stored["analyser"].startswith(kind))
    return AnalyserOptions().analyser(kind).restored(stored, name)
