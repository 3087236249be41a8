"""The analysers that have names, and the options that choose one and set it up."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser, Morpheme
from korean_tok.analysis.function import FunctionAnalyser, Segmenter
from korean_tok.analysis.kiwi import Kiwi
from korean_tok.analysis.konlpy import tagger as konlpy
from korean_tok.analysis.mecab.bindings import BINDINGS
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.analysis.tags import TagMap
from korean_tok.analysis.treebank import GOLD, TreebankAnalyser
from korean_tok.analysis.word_lists import read_user_words
from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.files import PathLike
from korean_tok.support.keyword_values import KeywordError
from korean_tok.support.options import option, split_at_commas

DEFAULT_ANALYSER = "mecab"
OTHER_ANALYSERS = ("kiwi", *konlpy.NAMES)
ANALYSER_CHOICES = "|".join([DEFAULT_ANALYSER, *OTHER_ANALYSERS])  # for --help


def _parse_user_dict(paths: Sequence[PathLike]) -> tuple[str, ...] | None:
    if not any(paths):
        return None
    return read_user_words(paths)


def _parse_dictionary(path: PathLike) -> str | None:
    if not path:
        return None
    return os.path.realpath(path)


def _parse_tags(values: tuple[str, ...]) -> tuple[str, ...]:
    """Split the values of --tags at commas. Tags are matched in upper case."""
    return tuple(tag.upper() for tag in split_at_commas(values))


@dataclass(frozen=True)
class AnalyserOptions:
    """MeCab's options, which every command that analyses text takes."""

    HEADING = "MeCab"

    user_words: tuple[str, ...] | None = option(
        None,
        "FILE",
        "Files of your own words, for MeCab to keep whole. Each line is a word, word<TAB>tag, or a "
        "row of MeCab CSV. May repeat.",
        keyword="user_dict",
        parse=_parse_user_dict,
    )
    binding: str | None = option(
        None,
        "NAME",
        f"The Python package that runs MeCab: {', '.join(BINDINGS)}.",
        choices=BINDINGS,
    )
    dictionary: str | None = option(
        None,
        "DIR",
        "The folder of another compiled build of mecab-ko-dic.",
        parse=_parse_dictionary,
    )

    def build_analyser(self, choice: str | Segmenter = DEFAULT_ANALYSER) -> Analyser:
        """Build the analyser of this name, or wrap a user's function as one."""
        if callable(choice):
            return FunctionAnalyser(choice)
        factory = ANALYSERS[check_choice("--segmenter", choice, ANALYSERS)]
        return factory(self)


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    """The options of `segment`."""

    segmenter: str | Segmenter = option(
        DEFAULT_ANALYSER,
        ANALYSER_CHOICES,
        "The analyser that finds the morphemes.",
        python_help="The analyser that finds the morphemes. A function takes a text, and returns "
        "its pieces or (piece, tag) pairs.",
        flag_type=str,
    )
    tags: tuple[str, ...] = option(
        (),
        "TAG,…",
        "Keep only the morphemes whose tags start with one of these, as in NN,VV.",
        parse=_parse_tags,
    )
    mecab: AnalyserOptions

    def __post_init__(self) -> None:
        known_tags = tag_sets.KONLPY_TAGS.get(str(self.segmenter))
        known_tags = known_tags or tag_sets.MECAB_TAGS | tag_sets.KIWI_TAGS
        for prefix in self.tags:
            if not prefix or not any(tag.upper().startswith(prefix) for tag in known_tags):
                raise KeywordError(
                    f"--tags cannot hold {prefix!r}. Give tags or their starts, from: "
                    f"{' '.join(sorted(known_tags))}.",
                    "tags",
                )

    def build_analyser(self) -> Analyser:
        if self.segmenter == GOLD:
            raise InputError(
                "--segmenter gold analyses no new text. Choose another, such as mecab."
            )
        return choose_analyser(self.mecab, self.segmenter)

    def filter_by_tags(self, morphemes: Iterable[Morpheme]) -> Iterator[Morpheme]:
        """Apply --tags: drop the parts that have other tags, and the morphemes left with none."""
        if not self.tags:
            yield from morphemes
            return
        for morpheme in morphemes:
            parts = tuple(part for part in morpheme.parts if part.tag.upper().startswith(self.tags))
            if parts:
                morpheme.parts = parts
                yield morpheme


def _build_konlpy(name: str, options: AnalyserOptions) -> Analyser:
    return konlpy.Konlpy(name)


# Each name, with a function that builds its analyser. An analyser's identity starts with its name.
ANALYSERS: dict[str, Callable[[AnalyserOptions], Analyser]] = {
    "mecab": lambda options: Mecab(options.binding, options.dictionary, options.user_words or ()),
    "kiwi": lambda options: Kiwi(),
    **{name: functools.partial(_build_konlpy, name) for name in konlpy.NAMES},
}


def build_default_analyser() -> Analyser:
    """Build MeCab with no options, for a job that takes none."""
    return AnalyserOptions().build_analyser()


def choose_analyser(options: AnalyserOptions, choice: str | Segmenter | None) -> Analyser:
    """Return the analyser that --segmenter chooses, for a run that has only one.

    MeCab's options are refused beside another analyser's name, since they would do nothing. For
    `gold` the analyser has no sentences yet: they come from the corpus, once that is read.
    """
    is_other_name = isinstance(choice, str) and choice != DEFAULT_ANALYSER
    if is_other_name and options != AnalyserOptions():
        raise InputError(
            f"--user-dict, --binding and --dictionary are for MeCab, not for --segmenter {choice}. "
            "Leave them out."
        )
    if choice == GOLD:
        return TreebankAnalyser({})
    return options.build_analyser(choice or DEFAULT_ANALYSER)


def _build_from_identity(recorded_name: str) -> Analyser | None:
    """Build the analyser that an identity names, such as `mecab-ko`, with its default options."""
    for name, factory in ANALYSERS.items():
        if recorded_name.startswith(name):
            return factory(AnalyserOptions())
    return None


def find_tag_map(recorded_name: str) -> TagMap:
    """Return the map that reads the tags in counts, from the analyser's name in their identity."""
    analyser = _build_from_identity(recorded_name)
    if analyser is None:  # a function or a labelled file, which may use any tag set
        return FunctionAnalyser.tags
    return analyser.tags


def reopen_analyser(record: Mapping[str, Any], name: str) -> Analyser:
    """Rebuild the analyser that a saved record describes. It must be one of `ANALYSERS`.

    `name` is the file that has the record, for error messages.
    """
    analyser = _build_from_identity(record["analyser"])
    assert analyser is not None
    return analyser.reopen(record, name)
