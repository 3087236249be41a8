"""What can be compared: a tokenizer, or anything else that cuts text into pieces."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import ANALYSERS, AnalyserOptions
from korean_tok.analysis.function import Function, Segmenter
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation import analysis_files
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.statistics import Array
from korean_tok.support import hangul
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.files import RECORD, PathLike
from korean_tok.support.options import as_list
from korean_tok.tokenizer import auto_tokenizer, loader, offsets
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.with_mecab import PREFIX
from korean_tok.tokenizer.token import Token

_CUT_AT_ONCE = 100_000  # characters; as Python lists, tokens take far more memory than as arrays
Comparable = Tokenizer | PathLike | Segmenter
Comparables = Sequence[Comparable] | Mapping[str, Comparable] | Comparable


class Batch:
    """Texts end to end, with what each byte is."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        joined = "".join(texts)
        self.content = joined.encode()
        self.bounds = np.cumsum([0, *(len(text.encode()) for text in texts)])
        data = np.frombuffer(self.content + b"\0", np.uint8)
        self.opens = data & 0xC0 != 0x80  # whether a character starts at each byte, or at the end
        self.char_of = np.cumsum(self.opens) - 1
        self.char_starts = np.flatnonzero(self.opens)
        self.char_bounds = self.char_of[self.bounds]
        codes = np.frombuffer((joined + " ").encode("utf-32-le"), "<u4")
        self.syllable = (codes >= hangul.FIRST) & (codes <= hangul.LAST)
        spaces = [ord(char) for char in set(joined + " ") if char.isspace()]
        self.solid = ~np.isin(codes, spaces)
        self.words = np.array([len(text.split()) for text in texts])

    def per_text(self, per_character: Array) -> Array:
        running: Array = np.concatenate([[0], np.cumsum(per_character)])[self.char_bounds]
        return running[1:] - running[:-1]


@dataclass(frozen=True)
class Cutting:
    """A system's tokens over a batch, with spans in the batch's bytes."""

    counts: Array  # tokens in each text
    ids: Array
    starts: Array
    ends: Array
    fallback: Array

    def cuts(self, batch: Batch) -> Array:
        """For each byte, whether a token ends before it. One that covers nothing cuts nothing."""
        cut = np.zeros(len(batch.opens), bool)
        cut[self.ends[self.ends > self.starts]] = True
        return cut


class System:
    def __init__(self, name: str, source: Tokenizer | Analyser) -> None:
        self.name, self._source, self.needs_mecab = name, source, source.needs_mecab
        self.tokenizer = source if isinstance(source, Tokenizer) else None
        self.analyser = None if isinstance(source, Tokenizer) else source
        self.series: str | None = None  # the folder of several sizes that it is one of

    def covers(self, texts: Sequence[str]) -> bool:
        return self.analyser is None or self.analyser.covers(texts)

    def _placed(self, texts: Sequence[str]) -> tuple[list[offsets.Placed], list[bool]]:
        source = self._source
        if isinstance(source, Tokenizer):
            placed = source.place_many(texts)
            return placed, [source.decode(p.ids) != t for p, t in zip(placed, texts, strict=True)]
        placed, lossy = [], []
        for text in texts:
            pieces = source.pieces(text)
            tokens = [Token(piece, piece.encode()) for piece in pieces]
            placed.append(offsets.place(text, [0] * len(tokens), tokens))
            lossy.append("".join("".join(pieces).split()) != "".join(text.split()))
        return placed, lossy

    def _arrays(self, texts: Sequence[str]) -> tuple[Array, ...]:
        placed, lossy = self._placed(texts)
        columns = (chain.from_iterable(one[column] for one in placed) for column in range(4))
        counts = np.array([len(one.ids) for one in placed], np.int64)
        return counts, *(np.fromiter(column, np.int64) for column in columns), np.array(lossy)

    def cut(self, batch: Batch) -> tuple[Cutting, Array]:
        """Its tokens, and for each text whether anything but a callable's whitespace was lost."""
        parts = [self._arrays(texts) for texts in batched(batch.texts, _CUT_AT_ONCE)]
        counts, ids, starts, ends, fallback, lossy = map(np.concatenate, zip(*parts, strict=True))
        shift = np.repeat(batch.bounds[:-1], counts)
        return Cutting(counts, ids, starts + shift, ends + shift, fallback > 0), lossy


def syllable_system() -> System:
    return System("every syllable", Function(re.compile(r"\s*\S|\s+").findall))


def _sizes_in(item: Comparable) -> list[Path]:
    """The folders that one run of `train` wrote for several sizes, the smallest first."""
    if not isinstance(item, str | os.PathLike) or not os.path.isdir(item):  # noqa: PTH112
        return []
    if any((Path(item) / name).exists() for name in auto_tokenizer.MAIN_FILES):
        return []
    found = [record.parent for record in Path(item).glob(f"*/{RECORD}")]
    found = [one for one in found if one.name == "all" or one.name.replace("_", "").isdecimal()]
    return sorted(found, key=lambda one: (one.name == "all", len(one.name), one.name))


def _system(
    item: Comparable, options: AnalyserOptions, reading: ReadOptions, golds: Sequence[GoldSet]
) -> System:
    if callable(item):
        return System(Function(item).name, Function(item))
    if isinstance(item, str) and item in ANALYSERS:
        analyser = options.analyser(item)
        analyser.check()
        return System(item, analyser)
    try:
        tokenizer = loader.load(item, options.analyser(), offline=reading.offline)
    except InputError:
        path = Path("" if isinstance(item, Tokenizer) else item)
        if path.name in auto_tokenizer.MAIN_FILES or not analysis_files.is_analysis(path):
            raise
        return System(str(path), analysis_files.read(path, golds, reading.encoding))
    return System(tokenizer.name, tokenizer)


def _expanded(given: Comparables) -> Iterator[tuple[Comparable, str | None, str | None]]:
    """Each system, the name that a mapping gives it, and its series."""
    pairs = given.items() if isinstance(given, Mapping) else ((None, one) for one in as_list(given))
    for name, item in pairs:
        if sizes := _sizes_in(item):
            yield from (
                (one, name and f"{name}/{one.name}", name or str(one.parent)) for one in sizes
            )
        else:
            yield item, name, None


def systems_of(
    given: Comparables,
    options: AnalyserOptions,
    reading: ReadOptions,
    golds: Sequence[GoldSet] = (),
) -> list[System]:
    """A mapping's keys replace the systems' own names."""
    systems = []
    for item, name, series in _expanded(given):
        systems.append(system := _system(item, options, reading, golds))
        system.name, system.series = system.name if name is None else name, series
    if not systems:
        raise InputError("there is nothing to compare. Name at least one tokenizer.")
    return systems


def names_of(given: Comparables) -> list[str]:
    """What the systems will be called, before any is loaded."""
    return [name or getattr(item, "name", None) or str(item) for item, name, _ in _expanded(given)]


def short_names(names: Sequence[str]) -> list[str]:
    """The ends of paths, with as few folders as tell them apart. A bare size keeps its folder."""

    def end(name: str, depth: int) -> str:
        mark = PREFIX * name.startswith(PREFIX)
        parts = [part for part in re.split(r"[/\\]", name.removeprefix(mark)) if part] or [name]
        parts = parts[:-1] if parts[1:] and parts[-1] in auto_tokenizer.MAIN_FILES else parts
        return mark + "/".join(parts[-depth - (parts[-1].isdecimal() or parts[-1] == "all") :])

    def shortest(name: str) -> str:
        others = set(names) - {name}
        ends = (end(name, n) for n in range(1, 9) if all(end(o, n) != end(name, n) for o in others))
        return next(ends, name)

    return list(map(shortest, names))
