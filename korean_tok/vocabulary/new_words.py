"""Nouns that the dictionary lacks.

A noun gives itself away by its particles: it takes many different ones, each in the form that its
last sound calls for, and little else follows it. Such a noun is new if the dictionary lacks it,
and it is not just common words put together.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis.analyser import Analyser, Morpheme
from korean_tok.analysis.tags import TagClass
from korean_tok.corpus.counts_file import Counts, read_batches
from korean_tok.counting import rows
from korean_tok.support import hangul

# Particles and the copula, in families. Of a pair, the first follows a consonant.
_PAIRS = (
    ("이", "가"),
    ("은", "는"),
    ("을", "를"),
    ("과", "와"),
    ("으로", "로"),
    ("이라는", "라는"),
)
_PLAIN = ("의", "에", "에서", "에게", "도", "만", "처럼", "보다", "까지", "부터", "입니다")
_ONLY_OF_NOUNS = {"이", "을", "를", "과", "와", "으로", "의", "에", "에서", "에게"}
# Single syllables that freely come before a noun.
_LEADING = set("이그저요한두세네첫내제전본현타각새옛온몇큰할될볼비불무재초총신구고")
_BEFORE = "바로 "
_FEWEST_FAMILIES = 3
_LONGEST = 12  # syllables
_RIEUL = 8  # the final that takes 로, as a vowel does


class NewWord(NamedTuple):
    word: str
    tag: str
    frequency: int
    cut: str  # the analyser's, as it is now
    example: str
    score: float


class _Runs:
    """The syllables that open each word of a corpus, in order, with how often they do."""

    def __init__(self, every: Iterable[Counts]) -> None:
        tables = [
            pa.table({"run": pa.array([], pa.string()), "count_sum": pa.array([], pa.int64())})
        ]
        for table in (
            rows.select_words(batch) for counts in every for batch in read_batches(counts)
        ):
            run = pc.extract_regex(table["word"], r"^[^\pL\pN]*(?P<run>[가-힣]{2,})")
            found = pa.table({"run": pc.struct_field(run, "run"), "count_sum": table["count"]})
            tables.append(found.filter(run.is_valid()))
        summed = pa.concat_tables(tables).group_by("run").aggregate([("count_sum", "sum")])
        self.table = summed.sort_by("run").rename_columns({"count_sum_sum": "count"})
        self._texts: list[str] = self.table["run"].to_pylist()
        self._counts = rows.to_integers(self.table["count"])
        self._before = np.append(0, np.cumsum(self._counts))

    def _span(self, start: str) -> slice:
        return slice(bisect_left(self._texts, start), bisect_left(self._texts, start + "\uffff"))

    def starting(self, start: str) -> int:
        span = self._span(start)
        return int(self._before[span.stop] - self._before[span.start])

    def alone(self, text: str) -> int:
        at = bisect_left(self._texts, text)
        return int(self._counts[at]) if self._texts[at : at + 1] == [text] else 0

    def as_noun(self, text: str) -> int:
        return self.alone(text) + sum(self.alone(text + particle) for particle in _ONLY_OF_NOUNS)

    def commonest_form(self, start: str) -> str:
        span = self._span(start)
        longer = slice(span.start + (self.alone(start) > 0), span.stop)
        return self._texts[int(longer.start + self._counts[longer].argmax())]


def _suits(stem: str) -> set[str]:
    final = (ord(stem[-1]) - hangul.FIRST) % 28
    chosen = (pair[not final or (final == _RIEUL and pair[1] == "로")] for pair in _PAIRS)
    return {*chosen, *_PLAIN}


def _stems(runs: _Runs) -> Iterator[tuple[str, dict[str, int]]]:
    """Each start of a word that several particles follow, with how often each does."""
    parts: list[Any] = []
    for particle in (*(one for pair in _PAIRS for one in pair), *_PLAIN):
        own = runs.table.filter(pc.ends_with(runs.table["run"], particle))
        stem = pc.utf8_slice_codeunits(own["run"], 0, -len(particle))
        parts.append(
            pa.table({"stem": stem, "particle": pa.repeat(particle, len(own)), "n": own["count"]})
        )
    every = pa.concat_tables(parts)
    kinds = every.group_by("stem").aggregate([("n", "count")])
    several = kinds.filter(pc.greater_equal(kinds["n_count"], _FEWEST_FAMILIES))["stem"]
    found: dict[str, dict[str, int]] = defaultdict(dict)
    every = every.filter(pc.is_in(every["stem"], several.combine_chunks()))
    for stem, particle, count in zip(
        *(column.to_pylist() for column in every.columns), strict=True
    ):
        found[stem][particle] = count
    return ((stem, after) for stem, after in found.items() if 2 <= len(stem) <= _LONGEST)


def _cut(stem: str, analyser: Analyser) -> list[Morpheme]:
    """As it is read inside a sentence, before a particle."""
    read = analyser.in_full(f"{_BEFORE}{stem}{'을' if hangul.has_final(stem[-1]) else '를'}")
    return [one for one in read if len(_BEFORE) <= one.start < len(_BEFORE) + len(stem)]


def _is_made_of_known(stem: str, lexicon: Container[str], runs: _Runs) -> bool:
    """Whether it is words that are each common elsewhere, with perhaps one syllable before or
    after them: a compound, a derived word, or a lost space."""
    own = runs.starting(stem)

    def is_common(start: int, end: int) -> bool:
        part = stem[start:end]
        elsewhere = (
            runs.as_noun(part) if part not in lexicon else runs.starting(part) - own * (not start)
        )
        return elsewhere > own / 2

    reached = {0, 1} if stem[0] in _LEADING else {0}
    joined: set[int] = set()  # the ends of common words
    for end in range(2, len(stem) + 1):
        starts = (start for start in reached | joined if 1 < end - start < len(stem))
        joined |= {end} if any(is_common(start, end) for start in starts) else set()
    return bool(joined & {len(stem), len(stem) - 1})


def _oddness(cut: list[Morpheme], analyser: Analyser) -> float:
    """From 0, for an inflected word, to 1, for a cut that makes no sense."""
    first, last = analyser.tags.first(cut[0].tag), analyser.tags.last(cut[-1].tag)
    if "ETN" in cut[-1].tag or (
        first in (TagClass.VERB, TagClass.OTHER_NOUN) and last is TagClass.ENDING
    ):
        return 0.1
    whole = [analyser.tags.whole(morpheme.tag) for morpheme in cut]
    if whole[-1] in (TagClass.NOUN_SUFFIX, TagClass.OTHER_NOUN):
        return 0.7
    is_compound = set(whole) == {TagClass.COMMON_NOUN} and len(cut) > 1
    return 0.7 if is_compound and all(len(morpheme.text) > 1 for morpheme in cut) else 1


def new_words(every: Iterable[Counts], analyser: Analyser, least: int) -> list[NewWord]:
    """The likeliest first. Each example is the word's commonest form."""
    runs, lexicon, found = _Runs(every), analyser.lexicon(), []
    for stem, after in _stems(runs):
        suited = _suits(stem)
        right = [count for particle, count in after.items() if particle in suited]
        uses, wrong = sum(right) + runs.alone(stem), sum(after.values()) - sum(right)
        if (
            stem in lexicon
            or len(right) < _FEWEST_FAMILIES
            or uses < least
            or 4 * wrong > sum(right)
        ):
            continue
        cut = _cut(stem, analyser)
        as_noun = sum(after.get(particle, 0) for particle in _ONLY_OF_NOUNS & suited) / uses
        evidence = min(1, 1.4 * uses / runs.starting(stem)) * min(1, 8 * as_noun)
        score = evidence * min(len(right), 6) / 6 * _oddness(cut, analyser) * (6 + math.log10(uses))
        score *= 0.4 if _is_made_of_known(stem, lexicon, runs) else 1
        is_name = any(m.guessed or analyser.tags.first(m.tag) is TagClass.PROPER_NOUN for m in cut)
        shown = "+".join(f"{m.text}/{m.tag}{'?' * m.guessed}" for m in cut)
        tag, example = "NNP" if is_name else "NNG", runs.commonest_form(stem)
        found += [NewWord(stem, tag, runs.starting(stem), shown, example, score)] * (score > 0)
    return sorted(found, key=lambda new: (-new.score, new.word))
