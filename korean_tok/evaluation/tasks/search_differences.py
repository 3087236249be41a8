"""The queries on which two systems differ most, with the terms that show why."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from korean_tok.evaluation.tasks.search_data import SearchSet
from korean_tok.evaluation.tasks.terms import SYLLABLE_PAIRS, TermExtractor
from korean_tok.support.arrays import FloatArray

_EXAMPLES_EACH_WAY = 3
_EXCERPT_WORDS = 16


class RankedPassage(NamedTuple):
    """A relevant passage, and where a search put it."""

    passage: int  # its number
    rank: int  # from 1


class Ranking(NamedTuple):
    """How one system did on each query."""

    extractor: TermExtractor
    ndcgs: FloatArray
    relevant: Sequence[Sequence[RankedPassage]]  # each query's relevant passages, from the top


def _choose_excerpt(passage: str, query: str) -> str:
    """Return the stretch of a passage that has the most of the query's syllable pairs."""
    words = passage.split()
    starts = range(max(len(words) - _EXCERPT_WORDS, 0) + 1)
    excerpts = [" ".join(words[start : start + _EXCERPT_WORDS]) for start in starts]
    query_pairs, *excerpt_pairs = map(set, SYLLABLE_PAIRS.extract([query, *excerpts]))
    return excerpts[np.argmax([len(query_pairs & pairs) for pairs in excerpt_pairs])]


def _describe_query(
    number: int, passage_number: int, rankings: Sequence[Ranking], data: SearchSet
) -> dict[str, Any]:
    query = list(data.queries)[number]
    passage = list(data.passages)[passage_number]
    excerpt = _choose_excerpt(passage, query)
    systems = []
    for ranking in rankings:
        query_terms, passage_terms, excerpt_terms = ranking.extractor.extract(
            [query, passage, excerpt]
        )
        shared_terms = [term for term in dict.fromkeys(query_terms) if term in passage_terms]
        rank_by_passage = dict(ranking.relevant[number])
        systems.append(
            {
                "rank": rank_by_passage[passage_number],
                "query_terms": [term.strip() for term in query_terms],
                "excerpt_terms": [term.strip() for term in excerpt_terms],
                "shared_terms": [term.strip() for term in shared_terms],
            }
        )
    return {"query": query, "passage": passage, "excerpt": excerpt, "systems": systems}


def _list_wins(better: Ranking, worse: Ranking) -> list[int]:
    """Return the numbers of the queries on which one ranking is the better, widest gap first."""
    gaps = better.ndcgs - worse.ndcgs
    wins: list[int] = np.flatnonzero(gaps > 0).tolist()
    # nDCG is 0 at every rank past the tenth, so the rank itself settles a tie.
    return sorted(wins, key=lambda number: (-gaps[number], -worse.relevant[number][0].rank))


def _choose_passage(better: Ranking, worse: Ranking, number: int) -> int:
    """Return the highest of a query's relevant passages that `better` ranks above `worse`."""
    rank_in_worse = dict(worse.relevant[number])
    ranked = better.relevant[number]
    return next(passage for passage, rank in ranked if rank < rank_in_worse[passage])


def find_differences(first: Ranking, second: Ranking, data: SearchSet) -> dict[str, Any]:
    """Return on how many queries each ranking is the better, and the widest gaps each way."""
    win_counts = []
    queries = []
    for better, worse in [(first, second), (second, first)]:
        wins = _list_wins(better, worse)
        win_counts.append(len(wins))
        query_by_passage: dict[int, int] = {}  # a second query for a passage would say the same
        for number in wins:
            query_by_passage.setdefault(_choose_passage(better, worse, number), number)
        for passage, number in list(query_by_passage.items())[:_EXAMPLES_EACH_WAY]:
            queries.append(_describe_query(number, passage, [first, second], data))
    return {
        "names": [first.extractor.name, second.extractor.name],
        "wins": win_counts,
        "queries": queries,
    }
