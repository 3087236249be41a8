"""The analysers that have names, and the options that set one up."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser, Morpheme
from korean_tok.analysis.function import Function, Segmenter
from korean_tok.analysis.kiwi import Kiwi
from korean_tok.analysis.mecab.bindings import BINDINGS
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.analysis.tags import TagMap
from korean_tok.analysis.treebank import GOLD, Labels
from korean_tok.analysis.word_lists import read_words
from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.options import option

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
        return ANALYSERS[check_choice("--segmenter", choice, ANALYSERS)](self)


def _tags(given: tuple[str, ...]) -> tuple[str, ...]:
    tags = tuple(tag.strip().upper() for one in given for tag in one.split(","))
    for tag in tags:
        if not tag or not any(known.startswith(tag) for known in tag_sets.MECAB | tag_sets.KIWI):
            raise InputError(f"--tags cannot hold {tag!r}. Give tags or their starts, as in NN,VV.")
    return tags


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    segmenter: str | Segmenter = option(DEFAULT, "mecab|kiwi", "The analyser.", given_as=str)
    tags: tuple[str, ...] = option(
        (), "TAG,…", "Keep only what has a tag that starts so, as in NN,VV.", parse=_tags
    )
    mecab: AnalyserOptions

    def analyser(self) -> Analyser:
        if self.segmenter == GOLD:
            raise InputError("--segmenter gold analyses no new text. Choose mecab or kiwi.")
        return segmenter_for(self.mecab, self.segmenter)

    def kept(self, morphemes: Iterable[Morpheme]) -> Iterator[Morpheme]:
        for morpheme in morphemes:
            if self.tags:
                morpheme.parts = tuple(p for p in morpheme.parts if p.tag.startswith(self.tags))
            if morpheme.parts or not self.tags:
                yield morpheme


ANALYSERS: dict[str, Callable[[AnalyserOptions], Analyser]] = {
    "mecab": lambda options: Mecab(options.binding, options.dictionary, options.user_words or ()),
    "kiwi": lambda options: Kiwi(),
}


def segmenter_for(options: AnalyserOptions, choice: str | Segmenter | None) -> Analyser:
    """The one analyser of a run. MeCab's options are refused beside another that has a name."""
    if isinstance(choice, str) and choice != DEFAULT and options != AnalyserOptions():
        raise InputError(
            f"--user-dict, --binding and --dictionary are for MeCab, not for --segmenter {choice}. "
            "Leave them out."
        )
    return Labels({}) if choice == GOLD else options.analyser(choice or DEFAULT)


def tags_of(recorded: str) -> TagMap:
    """The tags in counts, whose identity starts with the analyser's name or is a function's."""
    named = (make for name, make in ANALYSERS.items() if recorded.startswith(name))
    return next((make(AnalyserOptions()).tags for make in named), Function.tags)


def reopen_analyser(stored: Mapping[str, Any], name: str) -> Analyser:
    """The analyser of a stored identity, which was one of those that have names."""
    kind = next(kind for kind in ANALYSERS if stored["analyser"].startswith(kind))
    return AnalyserOptions().analyser(kind).restored(stored, name)
