"""The search task: rank the passages by BM25 for each query, and see where the relevant ones come.

The scores are Lucene's BM25, from the bm25s library. The ranks are worked out here, because a
library breaks ties by the passages' order, which would make the figures depend on that order. Here
a passage that ties with a relevant one ranks above it.
"""

import time
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from korean_tok.analysis.analyser import clear_cached_pieces
from korean_tok.corpus.sampling import hash_texts
from korean_tok.evaluation import statistics
from korean_tok.evaluation.system import System
from korean_tok.evaluation.tasks import rows, terms
from korean_tok.evaluation.tasks.rows import Row
from korean_tok.evaluation.tasks.search_data import SearchSet
from korean_tok.evaluation.tasks.search_differences import RankedPassage, Ranking, find_differences
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.evaluation.tasks.terms import TermExtractor
from korean_tok.support.arrays import FloatArray, IntArray

VERSION = 1  # raised when a change would move a figure
_K1 = 1.5  # how soon the repeats of a term in a passage stop adding to its score
_B = 0.75  # how much a long passage is marked down
_TIE_RATIO = 1 - 1e-6  # scores are 32-bit sums, so equal ones may differ by this much
_FIGURES = ("ndcg_at_10", "recall_at_1", "recall_at_10")
_CUTOFF = 10


class _Index:
    """A BM25 index of the passages under one system."""

    def __init__(self, extractor: TermExtractor, passages: Sequence[str]) -> None:
        import bm25s

        clear_cached_pieces()
        started = time.perf_counter()
        # Terms are numbered at once, since a list of strings for each passage would fill memory.
        ids: dict[str, int] = {}
        passage_ids = [
            array("i", [ids.setdefault(term, len(ids)) for term in passage_terms])
            for passage_terms in extractor.extract_all(passages)
        ]
        if not ids:
            raise terms.make_no_terms_error(extractor)
        self._term_ids = ids
        self._bm25 = bm25s.BM25(k1=_K1, b=_B, method="lucene", csc_backend="scipy")
        self._bm25.index((passage_ids, ids), create_empty_token=False, show_progress=False)
        self._seconds = time.perf_counter() - started

    def score_passages(self, query_terms: Sequence[str]) -> FloatArray:
        known_ids = [self._term_ids[term] for term in query_terms if term in self._term_ids]
        scores: FloatArray = self._bm25.get_scores_from_ids(known_ids)
        return scores

    def describe(self) -> dict[str, Any]:
        """A posting is one distinct term of one passage. The bytes are theirs and the terms'."""
        postings = self._bm25.scores
        posting_bytes = sum(postings[part].nbytes for part in ("data", "indices", "indptr"))
        return {
            "terms": len(self._term_ids),
            "postings": len(postings["data"]),
            "bytes": posting_bytes + sum(len(term.encode()) for term in self._term_ids),
            "seconds": self._seconds,
        }


def _rank_relevant(scores: FloatArray, judgements: Mapping[int, float]) -> list[RankedPassage]:
    """Return each relevant passage with its rank, from the top."""
    other_scores = np.delete(scores, list(judgements))
    # Of two relevant passages that tie, the less relevant comes first.
    in_order = sorted(judgements, key=lambda passage: (-scores[passage], judgements[passage]))
    ranked = []
    for relevant_above, passage in enumerate(in_order):
        others_above = int(np.count_nonzero(other_scores >= _TIE_RATIO * scores[passage]))
        ranked.append(RankedPassage(passage, 1 + relevant_above + others_above))
    return ranked


def _compute_dcg(relevances: FloatArray, ranks: IntArray) -> float:
    """Return the discounted cumulative gain (Järvelin and Kekäläinen, 2002), as trec_eval does."""
    return float((relevances / np.log2(1 + ranks))[ranks <= _CUTOFF].sum())


def _score_query(ranked: Sequence[RankedPassage], judgements: Mapping[int, float]) -> list[float]:
    """Return one query's figures, in the order of `_FIGURES`."""
    relevances = np.array([judgements[passage] for passage, _ in ranked])
    ranks = np.array([rank for _, rank in ranked])
    ideal_dcg = _compute_dcg(np.sort(relevances)[::-1], np.arange(1, len(ranks) + 1))
    ndcg = _compute_dcg(relevances, ranks) / ideal_dcg
    return [ndcg, float(np.mean(ranks <= 1)), float(np.mean(ranks <= _CUTOFF))]


def _assign_clusters(data: SearchSet) -> list[int]:
    """Return the number of each query's cluster, which a resample draws whole.

    The queries that were written for one passage succeed and fail together, so they form a cluster.
    Otherwise the intervals would be too narrow. A query with several relevant passages joins the
    one whose text sorts first. Clusters are numbered in that order too, so that the file's order
    does not matter.
    """
    passages = list(data.passages)
    query_passages = [min(passages[n] for n in judgements) for judgements in data.queries.values()]
    cluster_by_passage = {text: number for number, text in enumerate(sorted(set(query_passages)))}
    return [cluster_by_passage[text] for text in query_passages]


def _estimate_means(figures: FloatArray, clusters: Sequence[int]) -> dict[str, statistics.Estimate]:
    """Return the mean of each figure over the queries."""
    # Each cluster has the sum of each figure, and then its number of queries.
    sums = np.zeros((max(clusters) + 1, len(_FIGURES) + 1))
    np.add.at(sums, clusters, np.column_stack([figures, np.ones(len(figures))]))

    def divide(totals: FloatArray) -> dict[str, FloatArray]:
        return {key: totals[:, column] / totals[:, -1] for column, key in enumerate(_FIGURES)}

    return statistics.estimate(statistics.group_rows(sums), divide)


def _search(
    extractor: TermExtractor, data: SearchSet, clusters: Sequence[int]
) -> tuple[Row, Ranking]:
    index = _Index(extractor, list(data.passages))
    figures = []
    ranked_by_query = []
    started = time.perf_counter()
    all_terms = extractor.extract_all(list(data.queries))
    for query_terms, judgements in zip(all_terms, data.queries.values(), strict=True):
        ranked = _rank_relevant(index.score_passages(query_terms), judgements)
        figures.append(_score_query(ranked, judgements))
        ranked_by_query.append(ranked)
    details = {"index": index.describe(), "query_seconds": time.perf_counter() - started}

    by_query = np.array(figures)
    row = Row(extractor, _estimate_means(by_query, clusters), details)
    return row, Ranking(extractor, by_query[:, 0], ranked_by_query)


def _make_signature(data: SearchSet) -> str:
    passages = list(data.passages)
    lines = (
        f"{query}\t{passages[number]}\t{relevance:g}"
        for query, judgements in data.queries.items()
        for number, relevance in judgements.items()
    )
    return f"search:{VERSION}|passages:{hash_texts(passages)}|queries:{hash_texts(lines)}"


def run_search(systems: Sequence[System], data: SearchSet, options: TaskOptions) -> dict[str, Any]:
    """Search under each system and baseline, and return what `probe --json` prints."""
    sample = list(data.passages)[: rows.SAMPLE_TEXTS]
    extractors = terms.make_extractors(systems, sample, options)
    clusters = _assign_clusters(data)
    runs = [_search(extractor, data, clusters) for extractor in [*extractors, *terms.BASELINES]]

    # The examples set the first system against the second, or a lone one against syllable pairs.
    first, *others = [ranking for _, ranking in runs]
    rival_name = systems[1].name if len(systems) > 1 else terms.SYLLABLE_PAIRS.name
    rival = next(ranking for ranking in others if ranking.extractor.name == rival_name)

    notes = rows.note_if_few(len(set(clusters)), "passages that have a query")
    if data.unanswered_count:
        notes.append(
            "Queries left out, as no passage is judged relevant to them: "
            f"{data.unanswered_count:,}. In a BEIR folder, they may belong to another split."
        )
    if len(data.passages) <= _CUTOFF:
        notes.append(f"With {len(data.passages)} passages, every one is among the first {_CUTOFF}.")
    return {
        "format": rows.FORMAT,
        "signature": _make_signature(data),
        "task": "search",
        "passages": len(data.passages),
        "queries": len(data.queries),
        **rows.describe_rows([row for row, _ in runs]),
        "differences": find_differences(first, rival, data),
        "notes": notes,
    }
