"""Reading queries and passages: from records that have both, or from a BEIR folder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.named_fields import Field, Item, read_items
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

_QUERY_NAMES = ("query", "question", "anchor", "질문", "질의")
_PASSAGE_NAMES = (
    *("passage", "context", "positive", "pos", "positive_passages.text", "지문"),
    *("document", "본문", "text"),
)

# The fields of a BEIR folder's three parts.
_ID = Field("id", ("_id", "id"), is_text=False)
_TEXT = Field("text", ("text",))
_TITLE = Field("title", ("title",), is_optional=True)
_JUDGEMENT_FIELDS = (
    Field("query's id", ("query-id", "query_id"), is_text=False),
    Field("passage's id", ("corpus-id", "corpus_id", "doc_id"), is_text=False),
    Field("relevance", ("score", "relevance"), is_text=False),
)


@dataclass
class SearchSet:
    """A collection of distinct passages, and distinct queries with their right passages."""

    passages: dict[str, int] = field(default_factory=dict)  # each one's number, by its text
    # For each query, the relevance of each of its right passages, by that passage's number.
    queries: dict[str, dict[int, float]] = field(default_factory=dict)

    def add_passage(self, text: str) -> int:
        """Return a passage's number, which is a new one unless the same text came before."""
        return self.passages.setdefault(text, len(self.passages))

    def add_answer(self, query: str, passage: int, relevance: float = 1) -> None:
        answers = self.queries.setdefault(query, {})
        answers[passage] = max(relevance, answers.get(passage, 0))


def _read_files(
    files: Sequence[Source], fields: Sequence[Field], reading: Reading
) -> Iterator[Item]:
    for file in files:
        yield from read_items(file, fields, reading)


def _read_pairs(files: Sequence[Source], options: TaskOptions, reading: Reading) -> SearchSet:
    """Read records that each have a passage and its queries, or a query and its passages."""
    fields = [
        Field("query", _QUERY_NAMES, "--query-field", options.query_field),
        Field("passage", _PASSAGE_NAMES, "--passage-field", options.passage_field),
    ]
    found = SearchSet()
    for place, (queries, passages) in _read_files(files, fields, reading):
        if queries and not passages:
            reading.reject_record(place, f"the query {queries[0][:40]!r} has no passage", "Add it")
        elif len(queries) > 1 and len(passages) > 1:
            problem = "it has several queries and several passages, which cannot be paired"
            reading.reject_record(place, problem, "Give each pair a record")
        elif not passages:
            reading.skipped["empty record"] += 1
        else:
            if not queries:  # its passage still stays in the collection, as a wrong answer
                reading.skipped["empty query field"] += 1
            for number in map(found.add_passage, passages):
                for query in queries:
                    found.add_answer(query, number)
    return found


def _find_part(files: Sequence[Source], part: str) -> list[Source]:
    """Return the files of one part of a BEIR folder, as `corpus.jsonl` or `corpus/0.parquet` is."""
    return [
        file
        for file in files
        if PurePath(file.name).name.startswith(part) or PurePath(file.name).parent.name == part
    ]


def _choose_split(judgement_files: Sequence[Source]) -> Sequence[Source]:
    for split in ("test", "dev"):
        if chosen := [file for file in judgement_files if split in PurePath(file.name).name]:
            return chosen
    return judgement_files


def _read_texts_by_id(
    files: Sequence[Source], fields: Sequence[Field], reading: Reading
) -> dict[str, str]:
    """Read BEIR's passages or queries. A passage's title goes before its text."""
    text_by_id: dict[str, str] = {}
    for place, (ids, *parts) in _read_files(files, [_ID, *fields], reading):
        if len(ids) != 1 or ids[0] in text_by_id:
            reading.reject_record(place, "it has no id of its own", "Give it one")
        else:
            text_by_id[ids[0]] = " ".join(text for part in parts for text in part)
    return text_by_id


def _parse_relevance(text: str) -> float | None:
    try:
        relevance = float(text)
    except ValueError:
        return None
    return relevance if math.isfinite(relevance) else None


def _read_beir(files: Sequence[Source], reading: Reading) -> SearchSet:
    judgement_files = _choose_split(_find_part(files, "qrels"))
    log.info("The right passages are those of %s.", ", ".join(f.name for f in judgement_files))
    passages = _read_texts_by_id(_find_part(files, "corpus"), [_TITLE, _TEXT], reading)
    queries = _read_texts_by_id(_find_part(files, "queries"), [_TEXT], reading)

    found = SearchSet()
    for text in filter(None, passages.values()):
        found.add_passage(text)
    answered_ids = set()
    for place, values in _read_files(judgement_files, _JUDGEMENT_FIELDS, reading):
        query_id, passage_id, score = (" ".join(cell) for cell in values)
        relevance = _parse_relevance(score)
        if relevance is None:
            reading.reject_record(place, f"its relevance, {score!r}, is no number", "Repair it")
        elif relevance <= 0:  # the passage was judged, and is wrong
            continue
        elif not queries.get(query_id):
            reading.reject_record(place, f"there is no query {query_id}", "Add it to the queries")
        elif not passages.get(passage_id):
            problem = f"the query {query_id} has no passage: the corpus has no text {passage_id}"
            reading.reject_record(place, problem, "Add it")
        else:
            found.add_answer(queries[query_id], found.add_passage(passages[passage_id]), relevance)
            answered_ids.add(query_id)

    # BEIR keeps the queries of all its splits in one file, so this is no error.
    if unanswered := len(queries) - len(answered_ids):
        reading.skipped["unjudged question"] += unanswered
    return found


def read_search_set(corpus: Corpus, options: TaskOptions) -> SearchSet:
    """Read --data, and refuse it if nothing could be ranked."""
    name = ", ".join(corpus.arguments)
    if _find_part(corpus.files, "corpus") and _find_part(corpus.files, "queries"):
        if not _find_part(corpus.files, "qrels"):
            raise InputError(
                f"{name} has a corpus and queries, but does not say which passages are right. Add "
                "qrels/test.tsv, with the columns query-id, corpus-id and score."
            )
        if options.query_field or options.passage_field:
            raise InputError(
                f"{name} is a BEIR folder, whose fields are fixed. Leave out --query-field and "
                "--passage-field."
            )
        found = _read_beir(corpus.files, corpus.reading)
    else:
        found = _read_pairs(corpus.files, options, corpus.reading)

    if not found.queries:
        raise InputError(f"{name} has no query with a passage. Check the file, and its fields.")
    if len(found.passages) < 2:
        raise InputError(f"{name} has only one passage, so there is nothing to rank. Add more.")
    corpus.reading.log_summary()
    return found
