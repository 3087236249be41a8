"""The systems to compare, and how they are loaded from what the user named.

A *system* is one row of a comparison: a tokenizer, or an analyser. MeCab, Kiwi, a user's function
and a file of analyses are all analysers, and their morphemes stand in for tokens.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import ANALYSERS, AnalyserOptions
from korean_tok.analysis.function import FunctionAnalyser, Segmenter
from korean_tok.analysis.restoring import is_spelled_by
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation import analysis_files
from korean_tok.evaluation.batch import Batch, Tokenization
from korean_tok.evaluation.gold import GoldSet
from korean_tok.support.arrays import IntArray
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.files import RECORD, PathLike
from korean_tok.support.options import as_list
from korean_tok.tokenizer import auto_tokenizer, loader, offsets
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token

# What a user may give for one system, and for several.
Comparable = Tokenizer | PathLike | Segmenter
Comparables = Iterable[Comparable] | Mapping[str, Comparable] | Comparable

# Tokens take far more memory as Python lists than as arrays, so only so much text is cut at once.
_CHARACTERS_AT_ONCE = 100_000
# One character with the whitespace before it, or the whitespace that ends a text.
_ONE_CHARACTER = re.compile(r"\s*\S|\s+")


def _join_lists(lists: Iterable[Sequence[int]]) -> IntArray:
    return np.fromiter(chain.from_iterable(lists), np.int64)


class System:
    """A tokenizer or an analyser, with a name. One of `tokenizer` and `analyser` is None."""

    def __init__(self, name: str, source: Tokenizer | Analyser) -> None:
        self._source = source
        self.name = name
        self.needs_mecab = source.needs_mecab
        self.tokenizer = source if isinstance(source, Tokenizer) else None
        self.analyser = None if isinstance(source, Tokenizer) else source
        self.series: str | None = None  # the folder of several sizes that it is one of

    def can_tokenize(self, texts: Sequence[str]) -> bool:
        """This is False only for a file of analyses that lacks one of the texts."""
        return self.analyser is None or self.analyser.covers(texts)

    def _place_tokens(self, texts: Sequence[str]) -> tuple[list[offsets.TokenSpans], list[bool]]:
        """Return each text's tokens with their spans, and whether they lose any of that text."""
        source = self._source
        if isinstance(source, Tokenizer):
            all_spans = source.place_many(texts)
            is_lossy = [
                source.decode(spans.ids) != text
                for spans, text in zip(all_spans, texts, strict=True)
            ]
            return all_spans, is_lossy

        all_spans = []
        is_lossy = []
        for text in texts:
            pieces = source.split_into_pieces(text)
            tokens = [Token(piece, piece.encode()) for piece in pieces]
            all_spans.append(offsets.locate_tokens(text, [0] * len(tokens), tokens))
            is_lossy.append(not is_spelled_by(text, pieces))  # an analyser may drop whitespace
        return all_spans, is_lossy

    def _tokenize_texts(self, texts: Sequence[str]) -> Tokenization:
        """Return the tokens of a few texts. Each span counts from the start of its own text."""
        all_spans, is_lossy = self._place_tokens(texts)
        return Tokenization(
            ids=_join_lists(spans.ids for spans in all_spans),
            starts=_join_lists(spans.starts for spans in all_spans),
            ends=_join_lists(spans.ends for spans in all_spans),
            is_fallback=_join_lists(spans.fallback for spans in all_spans) > 0,
            token_counts=np.array([len(spans.ids) for spans in all_spans], np.int64),
            is_lossy=np.array(is_lossy),
        )

    def tokenize(self, batch: Batch) -> Tokenization:
        """Return the tokens of every text, with their spans in the batch's bytes."""
        parts = [self._tokenize_texts(texts) for texts in batched(batch.texts, _CHARACTERS_AT_ONCE)]
        token_counts = np.concatenate([part.token_counts for part in parts])
        text_starts = np.repeat(batch.byte_bounds[:-1], token_counts)  # one for each token
        return Tokenization(
            ids=np.concatenate([part.ids for part in parts]),
            starts=np.concatenate([part.starts for part in parts]) + text_starts,
            ends=np.concatenate([part.ends for part in parts]) + text_starts,
            is_fallback=np.concatenate([part.is_fallback for part in parts]),
            token_counts=token_counts,
            is_lossy=np.concatenate([part.is_lossy for part in parts]),
        )


def make_syllable_system() -> System:
    """Return the baseline that cuts after every character."""
    return System("every syllable", FunctionAnalyser(_ONE_CHARACTER.findall))


class _Request(NamedTuple):
    """One system that the user asked for, before it is loaded."""

    source: Comparable
    name: str | None  # from the key of a mapping
    series: str | None


def _find_size_folders(source: Comparable) -> list[Path]:
    """Return the folders that one run of `train` wrote for several sizes, the smallest first."""
    if not isinstance(source, str | os.PathLike) or not os.path.isdir(source):  # noqa: PTH112
        return []
    parent = Path(source)
    if any((parent / name).exists() for name in auto_tokenizer.MAIN_FILES):
        return []  # the folder is a tokenizer itself
    folders = []
    for record in parent.glob(f"*/{RECORD}"):
        size = record.parent.name
        if size == "all" or size.replace("_", "").isdecimal():
            folders.append(record.parent)
    # Of two numbers, the one with fewer digits is the smaller.
    return sorted(folders, key=lambda path: (path.name == "all", len(path.name), path.name))


def _list_requests(sources: Comparables) -> Iterator[_Request]:
    """Yield a request for each system. A folder of several sizes gives one for each size."""
    named_sources: Iterable[tuple[str | None, Comparable]]
    if isinstance(sources, Mapping):
        named_sources = sources.items()
    else:
        named_sources = [(None, source) for source in as_list(sources)]

    for name, source in named_sources:
        folders = _find_size_folders(source)
        if not folders:
            yield _Request(source, name, series=None)
        for folder in folders:
            if name:
                yield _Request(folder, f"{name}/{folder.name}", series=name)
            else:
                yield _Request(folder, name, series=str(folder.parent))


def _load_system(
    source: Comparable,
    options: AnalyserOptions,
    read_options: ReadOptions,
    golds: Sequence[GoldSet],
) -> System:
    if callable(source):
        function = FunctionAnalyser(source)
        return System(function.name, function)
    if isinstance(source, str) and source in ANALYSERS:
        analyser = options.build_analyser(source)
        analyser.check()
        return System(source, analyser)
    try:
        tokenizer = loader.load(source, options.build_analyser(), offline=read_options.offline)
    except InputError:
        # What is no tokenizer may be an analyser's output. If not, the loader's error stands.
        if isinstance(source, Tokenizer):
            raise
        path = Path(source)
        if path.name in auto_tokenizer.MAIN_FILES or not analysis_files.is_analysis_file(path):
            raise
        return System(str(path), analysis_files.read_analyses(path, golds, read_options.encoding))
    return System(tokenizer.name, tokenizer)


def load_systems(
    sources: Comparables,
    options: AnalyserOptions,
    read_options: ReadOptions,
    golds: Sequence[GoldSet] = (),
) -> list[System]:
    """Load the systems that the user named, and return them in order.

    Args:
        sources: One system or several. A mapping's keys replace the systems' own names.
        options: For the analysers, and for tokenizers that run MeCab.
        read_options: Says whether downloads are allowed, and how a file of analyses is encoded.
        golds: The gold sets, whose sentences a file of analyses must have.
    """
    systems = []
    for request in _list_requests(sources):
        system = _load_system(request.source, options, read_options, golds)
        if request.name is not None:
            system.name = request.name
        system.series = request.series
        systems.append(system)
    if not systems:
        raise InputError("there is nothing to compare. Name at least one tokenizer.")
    return systems


def list_system_names(sources: Comparables) -> list[str]:
    """Return a name for each system's model folder, without loading any system."""
    names = []
    for request in _list_requests(sources):
        source_name = getattr(request.source, "name", None)
        names.append(request.name or source_name or str(request.source))
    return names
