"""Runs systems over the same text and gold, and gathers the results as plain data."""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from korean_tok.analysis.analyser import NONE, Analyser
from korean_tok.analysis.kiwi import Kiwi
from korean_tok.analysis.treebank import GOLD
from korean_tok.corpus import sampling
from korean_tok.corpus.corpus import TextsByFile
from korean_tok.evaluation import agreement, boundary_scores, statistics, text_scores
from korean_tok.evaluation.boundary_scores import BoundaryScore, Scorer
from korean_tok.evaluation.gold import GoldSet, from_morphemes
from korean_tok.evaluation.statistics import Estimate
from korean_tok.evaluation.systems import Batch, System, short_names, syllable_system
from korean_tok.evaluation.text_scores import RENYI_ALPHA, TextScore
from korean_tok.support import hangul, progress, shipped
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.visible import format_token

FORMAT = 1
METRICS = 1  # raised when a definition changes
MECAB_GOLD = "mecab"
MECAB_GOLD_LINES, MECAB_GOLD_CHARACTERS = 10_000, 1_200_000
_LONGEST_SAMPLED = 100_000  # characters of one text
_BATCH_CHARACTERS = 200_000
_EXAMPLES = 3
_WHOLE_NUMBERS = {f.key for f in (*text_scores.FIGURES, *boundary_scores.FIGURES) if not f.places}
Tree = Mapping[str, Any]  # of estimates


def _tokens(batch: Batch, score: BoundaryScore, number: int) -> Iterator[tuple[int, int, int]]:
    """The id of each token of a sentence, and its span in the sentence's bytes."""
    if cutting := score.cutting:
        first, origin = cutting.counts[:number].sum(), batch.bounds[number]
        own = slice(first, first + cutting.counts[number])
        spans = (edges[own] - origin for edges in (cutting.starts, cutting.ends))
        yield from zip(*(one.tolist() for one in (cutting.ids[own], *spans)), strict=True)


@dataclass(frozen=True)
class Results:
    data: dict[str, Any]  # what comparison.json holds
    scored: Sequence[tuple[Scorer, Sequence[BoundaryScore]]]
    systems: Sequence[System]

    def sentences(self) -> Iterator[dict[str, Any]]:
        """Each gold sentence with its gold cuts and every system's, in characters."""
        for scorer, scores in self.scored:
            bounds = scorer.batch.char_bounds.tolist()
            for number, sentence in enumerate(scorer.gold.sentences):
                span = slice(bounds[number], bounds[number + 1])
                yield {
                    "set": scorer.gold.name,
                    "number": number + 1,
                    "text": sentence.text,
                    "words": sentence.words,
                    "tokens": [_tokens(scorer.batch, score, number) for score in scores],
                    "analyses": [s.morphemes.words and s.morphemes.words[number] for s in scores],
                    "absent": [score.cutting is None for score in scores],
                    "gold": np.flatnonzero(scorer.boundary[span]).tolist(),
                    "cuts": [np.flatnonzero(score.cut[span]).tolist() for score in scores],
                    "broken": [np.flatnonzero(score.inside[span]).tolist() for score in scores],
                }


def gold_text(golds: Sequence[GoldSet]) -> TextsByFile:
    return ((gold.name, [sentence.text for sentence in gold.sentences]) for gold in golds)


def sample_text() -> TextsByFile:
    progress.log.info("Comparing on the model-written sample. Pass --text to use your own.")
    return iter([(shipped.SAMPLE.name, shipped.sample_lines())])


def _batches(files: Iterable[tuple[str, Iterable[str]]]) -> Iterator[tuple[Batch, list[str]]]:
    """Texts in batches of one size, however small the files, with each text's file."""
    named = ((name, text) for name, texts in files for text in texts)
    for batch in batched(named, _BATCH_CHARACTERS, lambda pair: len(pair[1])):
        yield Batch([text for _, text in batch]), [name for name, _ in batch]


def _values(tree: Tree) -> dict[str, Any]:
    def value(name: str, found: Estimate) -> float | None:
        if not math.isfinite(found.value):
            return None
        return int(found.value) if name in _WHOLE_NUMBERS else found.value

    return {k: value(k, v) if isinstance(v, Estimate) else _values(v) for k, v in tree.items()}


def _intervals(tree: Tree) -> dict[str, Any]:
    return {k: v.interval() if isinstance(v, Estimate) else _intervals(v) for k, v in tree.items()}


def _p_values(tree: Tree, first: Tree) -> dict[str, Any]:
    return {
        k: v.p_value(first[k]) if isinstance(v, Estimate) else _p_values(v, first[k])
        for k, v in tree.items()
    }


def _gold_tree(scores: Mapping[str, BoundaryScore]) -> dict[str, Any]:
    return {
        "gold": {name: score.figures for name, score in scores.items()},
        "recall_by_kind": {name: score.recall_by_kind for name, score in scores.items()},
    }


def _example(text: str, systems: Sequence[System]) -> dict[str, Any]:
    cut = []
    for system in systems:
        if system.tokenizer:
            cut.append(system.tokenizer.tokenize(text).tokens)
        elif not system.covers([text]):
            cut.append([])
        else:
            cutting, _ = system.cut(Batch([text]))
            spans = zip(cutting.starts, cutting.ends, strict=True)
            cut.append([format_token(text.encode()[start:end]) for start, end in spans])
    return {"text": text, "tokens": cut}


def _examples(lines: Sequence[str], systems: Sequence[System]) -> list[dict[str, Any]]:
    def unsuitable(line: str) -> tuple[bool, bool]:
        korean = sum(map(len, hangul.SYLLABLES.findall(line)))
        return not (15 <= len(line) <= 40 and korean > 0.65 * len(line)), not line.endswith("다.")

    return [_example(line[:60], systems) for line in sorted(lines, key=unsuitable)[:_EXAMPLES]]


class _TextPass:
    """Scores the text as it streams by, and keeps a bounded sample of it, picked by hash."""

    def __init__(
        self, systems: Sequence[System], files: Iterable[tuple[str, Iterable[str]]]
    ) -> None:
        self.scores = [TextScore(system) for system in systems]
        self.lines, self.bytes, self.digest = 0, 0, "0"
        self.sample: list[str] = []
        self._ranked: list[tuple[int, str]] = []
        for batch, names in _batches(files):
            for score in self.scores:
                score.add(names, batch)
            self._note(batch)
        if not self.lines:
            raise InputError("there is no text to compare on. Check the --text files.")

    def _note(self, batch: Batch) -> None:
        self.lines += len(batch.texts)
        self.bytes += len(batch.content)
        self.digest = sampling.hash_texts(batch.texts, self.digest)
        starts = (text[:_LONGEST_SAMPLED] for text in batch.texts)
        self._ranked += ((zlib.crc32(text.encode()), text) for text in starts if text.strip())
        self._ranked.sort()
        sizes = np.cumsum([len(text) for _, text in self._ranked[:MECAB_GOLD_LINES]])
        # One more is kept than fits, so that what would come after it never gets in.
        fitting = int(np.searchsorted(sizes, MECAB_GOLD_CHARACTERS, side="right"))
        del self._ranked[fitting + 1 :]
        self.sample = [text for _, text in self._ranked[:fitting]]


def _segmenters(systems: Sequence[System]) -> Iterator[str]:
    """The analysers beside MeCab that are a system, or taught one."""
    for system in systems:
        taught = system.tokenizer.record.get("corpus") if system.tokenizer else None
        about = (
            system.analyser.identity()._asdict() if isinstance(system.analyser, Kiwi) else taught
        )
        if isinstance(about, dict) and about.get("analyser") in ("kiwi", GOLD):
            yield f"{about['analyser']}-{about.get('dictionary')}".removesuffix(f"-{NONE}")


def _signature(
    text: _TextPass, golds: Sequence[GoldSet], analyser: Analyser, systems: Sequence[System]
) -> str:
    parts = {
        "metrics": METRICS,
        "text": text.digest,
        "gold": "+".join(gold.digest() for gold in golds),
        **analyser.identity()._asdict(),
        "resamples": statistics.RESAMPLES,
        "renyi": RENYI_ALPHA,
    }
    if others := sorted(set(_segmenters(systems))):
        parts["segmenters"] = "+".join(others)
    return "|".join(f"{key}:{value}" for key, value in parts.items())


def _described(
    scorer: Scorer, scores: Sequence[BoundaryScore], analyser: Analyser
) -> dict[str, Any]:
    gold = scorer.gold
    references = [
        *([] if gold.by_mecab else [System("MeCab itself", analyser)]),
        syllable_system(),
    ]
    figures = {system.name: scorer.score(system, restored=False).figures for system in references}
    return {
        "sentences": len(gold.sentences),
        "unaligned_sentences": gold.unaligned,
        "by_mecab": gold.by_mecab,
        "hidden_boundary_share": scorer.hidden_share(),
        "references": _values(figures),
        "reference_intervals": _intervals(figures),
        **(agreement.between(scorer, scores) if gold.by_mecab else {}),
    }


def _add_by_file(entries: Sequence[dict[str, Any]], scores: Sequence[TextScore]) -> None:
    """A file at a time, since each figure's resamples would fill memory with many files."""
    for file in scores[0].files():
        found = [score.estimates(file) for score in scores]
        for entry, own in zip(entries, found, strict=True):
            entry["by_file"][file] = _values(own)
            entry["intervals"].setdefault("by_file", {})[file] = _intervals(own)
            if entry["p_values"]:
                entry["p_values"].setdefault("by_file", {})[file] = _p_values(own, found[0])


def compare(
    systems: Sequence[System],
    files: Iterable[tuple[str, Iterable[str]]],
    golds: Sequence[GoldSet],
    analyser: Analyser,
) -> Results:
    """With no gold set, MeCab's analysis of the text stands in for one."""
    text = _TextPass(systems, files)
    if not golds:
        analysed = [from_morphemes(analyser.segment(line)) for line in text.sample]
        golds = [GoldSet(MECAB_GOLD, analysed, by_mecab=True)] if analysed else []
    scored = []
    with progress.stage("Scoring", len(golds) * len(systems)) as advance:
        for scorer in map(Scorer, golds):
            scores = []
            for system in systems:
                scores.append(scorer.score(system))
                advance(1)
            scored.append((scorer, scores))
    entries, trees, labels = [], [], short_names([system.name for system in systems])
    for index, (system, score) in enumerate(zip(systems, text.scores, strict=True)):
        own = {scorer.gold.name: scores[index] for scorer, scores in scored}
        tree = {"text": score.estimates() | score.vocabulary_estimates(), **_gold_tree(own)}
        trees.append(tree)
        entries.append(
            {
                "name": system.name,
                "label": labels[index],
                "method": system.tokenizer.record.get("method") if system.tokenizer else None,
                "series": system.series,
                "vocab_size": system.tokenizer.vocab_size if system.tokenizer else None,
                "needs_mecab": system.needs_mecab,
                **_values(trees[-1]),
                "by_file": {},
                "intervals": _intervals(trees[-1]),
                "p_values": _p_values(trees[-1], trees[0]) if index else None,
                "wrong_cuts": {name: found.wrong for name, found in own.items()},
                "missed_cuts": {name: found.missed for name, found in own.items()},
                "tags_compared": {name: one.morphemes.tags_compared for name, one in own.items()},
                "tag_confusions": {name: one.morphemes.confusions for name, one in own.items()},
            }
        )
    _add_by_file(entries, text.scores)
    data = {
        "format": FORMAT,
        "signature": _signature(text, golds, analyser, systems),
        "systems": entries,
        "text": {"lines": text.lines, "bytes": text.bytes},
        "gold_sets": {
            scorer.gold.name: _described(scorer, own, analyser) for scorer, own in scored
        },
        "renyi_alpha": RENYI_ALPHA,
        "confidence": statistics.LEVEL,
        "examples": _examples(text.sample, systems),
    }
    return Results(data, scored, systems)
