"""Runs systems over the same text and gold, and gathers their figures as plain data.

`compare`, at the end, has the steps. docs/reference/formats.md describes the keys of the data.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.corpus import TextsByFile
from korean_tok.evaluation import (
    agreement,
    boundary_scores,
    morpheme_scores,
    noise_scores,
    parallel_text,
    speed,
    statistics,
    text_scores,
    vocabulary_figures,
)
from korean_tok.evaluation.boundary_scores import BoundaryScore, BoundaryScorer
from korean_tok.evaluation.examples import make_examples
from korean_tok.evaluation.figures import Figure
from korean_tok.evaluation.gold import GoldSet, build_sentence_from_analysis
from korean_tok.evaluation.labels import make_labels
from korean_tok.evaluation.morpheme_scores import MorphemeScore, score_morphemes
from korean_tok.evaluation.noise_scores import NoiseScorer
from korean_tok.evaluation.optional_measures import NO_MEASURES, OptionalMeasures
from korean_tok.evaluation.results import Results, ScoredGold
from korean_tok.evaluation.signature import make_signature
from korean_tok.evaluation.statistics import Estimate
from korean_tok.evaluation.system import System, list_typed_labels, make_syllable_system
from korean_tok.evaluation.text_pass import TextPass
from korean_tok.evaluation.text_scores import RENYI_ALPHA
from korean_tok.support import progress, shipped
from korean_tok.support.errors import InputError
from korean_tok.vocabulary.summary import summarise_vocabularies

FORMAT = 1  # of the JSON
MECAB_REFERENCE = "MeCab itself"  # the name of its row among the references
MECAB_GOLD = "mecab"  # the key of the gold set that MeCab's analysis stands in for
_ALL_FIGURES: list[Figure[Any]] = [
    *text_scores.FIGURES,
    *boundary_scores.FIGURES,
    *boundary_scores.HIDDEN_FIGURES,
    *morpheme_scores.FIGURES,
    speed.FIGURE,
    *vocabulary_figures.FIGURES,
    *parallel_text.FIGURES,
    *noise_scores.TEXT_FIGURES,
    *noise_scores.GOLD_FIGURES,
]
FIGURES = {figure.key: figure for figure in _ALL_FIGURES}
_WHOLE_NUMBERS = {figure.key for figure in _ALL_FIGURES if figure.places == 0}

# Nested dictionaries with an Estimate at each leaf, as in tree["gold"]["kaist"]["f1"]. The values,
# the intervals and the p-values in the JSON are three trees of that same shape.
EstimateTree = Mapping[str, "Estimate | EstimateTree"]


def use_gold_as_text(golds: Sequence[GoldSet]) -> TextsByFile:
    """Yield the gold's sentences as the text to compare on, with each set as one file."""
    for gold in golds:
        yield gold.name, [sentence.text for sentence in gold.sentences]


def load_sample_text() -> TextsByFile:
    """Return the sample in the package as the text to compare on, and tell the user so."""
    progress.log.info("Comparing on the model-written sample. Pass --text to use your own.")
    return iter([(shipped.SAMPLE.name, shipped.read_sample_lines())])


def _collect_values(tree: EstimateTree) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, node in tree.items():
        if not isinstance(node, Estimate):
            values[key] = _collect_values(node)
        elif not math.isfinite(node.value):
            values[key] = None
        elif key in _WHOLE_NUMBERS:
            values[key] = int(node.value)
        else:
            values[key] = node.value
    return values


def _collect_intervals(tree: EstimateTree) -> dict[str, Any]:
    intervals: dict[str, Any] = {}
    for key, node in tree.items():
        if isinstance(node, Estimate):
            intervals[key] = node.compute_interval()
        else:
            intervals[key] = _collect_intervals(node)
    return intervals


def _collect_p_values(tree: EstimateTree, baseline: Mapping[str, Any]) -> dict[str, Any]:
    """Test each figure against the one at the same place in the `baseline` tree."""
    p_values: dict[str, Any] = {}
    for key, node in tree.items():
        if isinstance(node, Estimate):
            p_values[key] = node.compute_p_value(baseline[key])
        else:
            p_values[key] = _collect_p_values(node, baseline[key])
    return p_values


def _score_gold_sets(golds: Sequence[GoldSet], systems: Sequence[System]) -> list[ScoredGold]:
    scored_golds = []
    with progress.track_stage("Scoring", len(golds) * len(systems)) as advance:
        for gold in golds:
            scorer = BoundaryScorer(gold)
            scores = []
            if gold.by_mecab:
                all_morphemes = [MorphemeScore() for _ in systems]
            else:
                all_morphemes = score_morphemes(gold, systems)
            for system, morphemes in zip(systems, all_morphemes, strict=True):
                scores.append(scorer.score(system, morphemes))
                advance(1)
            scored_golds.append(ScoredGold(scorer, scores))
    return scored_golds


def _describe_system(system: System, label: str) -> dict[str, Any]:
    tokenizer = system.tokenizer
    return {
        "name": system.name,
        "label": f"{label} (recorded)" if system.is_recorded else label,
        "is_recorded": system.is_recorded,
        "method": tokenizer.record.get("method") if tokenizer else None,
        "series": system.series,
        "vocab_size": tokenizer.vocab_size if tokenizer else None,
        "needs_mecab": system.needs_mecab,
        "has_coarse_tags": bool(system.analyser and system.analyser.has_coarse_tags),
    }


def _describe_errors(scores: Mapping[str, BoundaryScore]) -> dict[str, Any]:
    """Return what one system gets wrong. `scores` has its score on each gold set, by name."""
    return {
        "wrong_cuts": {name: score.wrong_cuts for name, score in scores.items()},
        "missed_cuts": {name: score.missed_cuts for name, score in scores.items()},
        "tags_compared": {name: score.morphemes.tags_compared for name, score in scores.items()},
        "tag_confusions": {name: score.morphemes.confusions for name, score in scores.items()},
        "unknown_tags": {
            name: list(score.morphemes.unknown_tags) for name, score in scores.items()
        },
        "missed_sentences": {
            name: score.morphemes.missed_sentences for name, score in scores.items()
        },
    }


def _add_figures_by_file(entries: Sequence[dict[str, Any]], text: TextPass) -> None:
    # A file at a time, since the resamples of many files would fill memory.
    for file_name in text.file_names:
        trees = [scorer.estimate_file(file_name) for scorer in text.scorers]
        for entry, tree in zip(entries, trees, strict=True):
            entry["by_file"][file_name] = _collect_values(tree)
            entry["intervals"]["by_file"][file_name] = _collect_intervals(tree)
            if entry["p_values"] is not None:
                entry["p_values"]["by_file"][file_name] = _collect_p_values(tree, trees[0])


def _build_system_entries(
    systems: Sequence[System], text: TextPass, scored_golds: Sequence[ScoredGold]
) -> list[dict[str, Any]]:
    """Return the JSON's `systems`. Each but the first has p-values against the first."""
    labels = make_labels([system.name for system in systems], list_typed_labels(systems))
    entries = []
    trees = []
    for index, system in enumerate(systems):
        scores = {scored.scorer.gold.name: scored.scores[index] for scored in scored_golds}
        tree: EstimateTree = {
            "text": text.scorers[index].estimate_overall(),
            "gold": {name: score.figures for name, score in scores.items()},
            "recall_by_kind": {name: score.recall_by_kind for name, score in scores.items()},
            "by_file": {},  # filled in below
        }
        trees.append(tree)
        entry = _describe_system(system, labels[index]) | _collect_values(tree)
        entry["intervals"] = _collect_intervals(tree)
        entry["p_values"] = _collect_p_values(tree, trees[0]) if index > 0 else None
        entry["lost_share"] = {
            "text": text.scorers[index].lost_share,
            "gold": {name: score.lost_share for name, score in scores.items()},
        }
        entries.append(entry | _describe_errors(scores))
    _add_figures_by_file(entries, text)
    return entries


def _add_section(
    entries: Sequence[dict[str, Any]], key: str, trees: Sequence[EstimateTree]
) -> None:
    """Give each system's entry one more tree of figures, with its intervals and p-values."""
    for entry, tree in zip(entries, trees, strict=True):
        entry[key] = _collect_values(tree)
        entry["intervals"][key] = _collect_intervals(tree)
        if entry["p_values"] is not None:
            entry["p_values"][key] = _collect_p_values(tree, trees[0])


def _describe_gold_set(scored: ScoredGold, mecab: Analyser) -> dict[str, Any]:
    """Return one of the JSON's `gold_sets`, with the reference rows that put its F1 in scale."""
    scorer, scores = scored
    gold = scorer.gold
    references = []
    if not gold.by_mecab:
        references.append(System(MECAB_REFERENCE, mecab))
    references.append(make_syllable_system())
    reference_figures = {system.name: scorer.score(system).figures for system in references}
    description: dict[str, Any] = {
        "sentences": len(gold.sentences),
        "unaligned_sentences": gold.unaligned,
        "by_mecab": gold.by_mecab,
        "hidden_boundary_share": scorer.hidden_share,
        "references": _collect_values(reference_figures),
        "reference_intervals": _collect_intervals(reference_figures),
    }
    if gold.by_mecab:
        description["agreement"] = agreement.measure_agreement(scores)
        description["disagreements"] = agreement.list_disagreements(scorer.batch, scores)
    return description


def compare(
    systems: Sequence[System],
    files: TextsByFile,
    golds: Sequence[GoldSet],
    mecab: Analyser,
    measures: OptionalMeasures = NO_MEASURES,
) -> Results:
    """Score every system on the text and on each gold set.

    Args:
        systems: The first is the baseline of every paired test.
        files: The text, which is read once.
        golds: With none, MeCab's analysis of a sample of the text stands in for one.
        mecab: The analyser for that, and for the reference row beside real gold.
        measures: What else to measure.
    """
    text = TextPass(systems)
    text.read(files)
    if not golds and text.sample:
        sentences = [build_sentence_from_analysis(mecab.segment(line)) for line in text.sample]
        golds = [GoldSet(MECAB_GOLD, sentences, by_mecab=True)]
    scored_golds = _score_gold_sets(golds, systems)
    data: dict[str, Any] = {
        "format": FORMAT,
        "signature": make_signature(text, scored_golds, mecab, systems, measures),
        "systems": _build_system_entries(systems, text, scored_golds),
        "text": {"lines": text.line_count, "bytes": text.byte_count},
        "gold_sets": {
            scored.scorer.gold.name: _describe_gold_set(scored, mecab) for scored in scored_golds
        },
        "renyi_alpha": RENYI_ALPHA,
        "confidence": statistics.CONFIDENCE_LEVEL,
        "examples": make_examples(text.sample, systems),
    }
    entries = data["systems"]
    for entry, rate in zip(entries, speed.measure_speeds(systems, text.sample), strict=True):
        entry["speed"] = {speed.FIGURE.key: rate}
    if measures.vocabulary:
        summaries = summarise_vocabularies([system.tokenizer for system in systems], mecab)
        for entry, summary in zip(entries, summaries, strict=True):
            entry["vocabulary"] = summary
    if measures.pairs:
        data["parallel"] = {"pairs": len(measures.pairs)}
        scores = [parallel_text.score_pairs(system, measures.pairs) for system in systems]
        _add_section(entries, "parallel", [score.figures for score in scores])
        for entry, score in zip(entries, scores, strict=True):
            entry["lost_share"]["parallel"] = score.lost_share
    if measures.noise:
        if not text.sample:
            raise InputError("the text is blank, so --noise has nothing to change. Check --text.")
        scorers = [scored.scorer for scored in scored_golds if not scored.scorer.gold.by_mecab]
        noise_scorer = NoiseScorer(text.sample, scorers, measures.noise)
        data["noise"] = noise_scorer.describe()
        _add_section(entries, "noise", noise_scorer.score_all(systems))
    return Results(data, scored_golds, systems, text.sample)
