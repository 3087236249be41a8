"""Reading queries and passages: from records that have both, or from a BEIR folder."""

import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import PurePath

from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.named_fields import Field, Item, read_corpus_items, read_items
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import DAMAGE_ERRORS
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

_QUERY_NAMES = ("query", "question", "anchor", "질문", "질의")
_PASSAGE_NAMES = (
    *("passage", "context", "paragraph", "positive", "pos", "positive_passages.text", "지문"),
    *("document", "본문", "text"),
)

_NEGATIVE_NAMES = ("negative", "negatives", "neg", "negative_passages.text", "hard_negatives")
_RELEVANCE_NAMES = ("score", "relevance", "label")
_TRUTH_VALUES = {"true": 1, "false": 0}

_SPLITS = ("test", "dev", "validation")  # of a BEIR folder; the first that it has is used
# The fields of a BEIR folder's three parts.
_ID = Field("id", ("_id", "id"), is_text=False)
_TEXT = Field("text", ("text",))
_TITLE = Field("title", ("title",), is_optional=True)
_JUDGEMENT_FIELDS = (
    Field("query's id", ("query-id", "query_id"), is_text=False),
    Field("passage's id", ("corpus-id", "corpus_id", "doc_id"), is_text=False),
    Field("relevance", _RELEVANCE_NAMES, is_text=False),
)


@dataclass
class SearchSet:
    """A collection of distinct passages, and distinct queries with their relevant passages."""

    passages: dict[str, int] = field(default_factory=dict)  # each one's number, by its text
    # For each query, the relevance of each of its relevant passages, by that passage's number.
    queries: dict[str, dict[int, float]] = field(default_factory=dict)
    unanswered_count: int = 0  # the queries that were left out for want of a relevant passage

    def add_passage(self, text: str) -> None:
        self.passages.setdefault(text, len(self.passages))

    def add_judgement(self, query: str, passage: str, relevance: float) -> None:
        """Add a query and one of the passages. At zero or less, the passage is not relevant."""
        judgements = self.queries.setdefault(query, {})
        number = self.passages[passage]
        if relevance > judgements.get(number, 0):
            judgements[number] = relevance


def _read_files(
    files: Sequence[Source], fields: Sequence[Field], reading: Reading
) -> Iterator[Item]:
    for file in files:
        yield from read_items(file, fields, reading)


def _parse_relevance(values: Sequence[str], place: str, reading: Reading) -> float | None:
    """Return a relevance, or None if the record is bad. Zero or less means not relevant."""
    text = " ".join(values)
    try:
        relevance = _TRUTH_VALUES[text.lower()] if text.lower() in _TRUTH_VALUES else float(text)
    except ValueError:
        relevance = math.nan
    if not math.isfinite(relevance):
        reading.reject_record(place, f"its relevance, {text[:40]!r}, is no number", "Repair it")
        return None
    return relevance


def _list_pair_fields(options: TaskOptions) -> list[Field]:
    return [
        Field("query", _QUERY_NAMES, "--query-field", options.query_field),
        Field("passage", _PASSAGE_NAMES, "--passage-field", options.passage_field),
        Field(
            "negative passage",
            _NEGATIVE_NAMES,
            "--negative-field",
            options.negative_field,
            if_unread="its texts are not in the collection",
        ),
        Field(
            "relevance",
            _RELEVANCE_NAMES,
            "--label-field",
            options.label_field,
            is_text=False,
            if_unread="every passage counts as relevant to its query",
        ),
    ]


def _read_pairs(corpus: Corpus, options: TaskOptions) -> SearchSet:
    """Read records that each have a passage and its queries, or a query and its passages."""
    found = SearchSet()
    reading = corpus.reading
    for place, values in read_corpus_items(corpus, _list_pair_fields(options)):
        queries, passages, negatives, labels = values
        relevance = _parse_relevance(labels, place, reading) if options.label_field else 1
        if relevance is None:
            continue
        if queries and not passages:
            reading.reject_record(place, f"the query {queries[0][:40]!r} has no passage", "Add it")
            continue
        if len(queries) > 1 and len(passages) > 1:
            problem = "it has several queries and several passages, which cannot be paired"
            reading.reject_record(place, problem, "Give each pair a record")
            continue

        # A passage joins the collection even if it is relevant to no query.
        for text in passages + negatives:
            found.add_passage(text)
        if not queries:
            reading.skipped["empty query field"] += 1
        for query, passage in product(queries, passages):
            found.add_judgement(query, passage, relevance)
    return found


def _find_files_starting_with(files: Sequence[Source], name: str) -> list[Source]:
    """Return the files whose name opens with this word, as in `test.tsv` or `test-00.parquet`."""
    return [file for file in files if re.match(rf"{name}(?![a-z])", PurePath(file.name).name)]


def _find_part(files: Sequence[Source], part: str) -> list[Source]:
    """Return one part of a BEIR folder: a file such as `corpus.jsonl`, or else a folder's files."""
    if named_files := _find_files_starting_with(files, part):
        return named_files
    return [file for file in files if PurePath(file.name).parent.name == part]


def _is_beir(files: Sequence[Source]) -> bool:
    passage_files = _find_part(files, "corpus")
    query_files = _find_part(files, "queries")
    return bool(passage_files and query_files) and not set(query_files) <= set(passage_files)


def _refuse_zipped_beir(file: Source) -> None:
    """BEIR's sets are published as zips, but we tell their parts apart only in a folder."""
    if not file.path:
        return
    # A file that is no zip, or a damaged one, is left to its reader.
    with suppress(*DAMAGE_ERRORS), zipfile.ZipFile(file.path) as archive:
        if any(PurePath(name).parent.name == "qrels" for name in archive.namelist()):
            raise InputError(f"{file.name} holds a BEIR folder. Unzip it, and give the folder.")


def _choose_split(judgement_files: Sequence[Source]) -> Sequence[Source]:
    for split in _SPLITS:
        if chosen := _find_files_starting_with(judgement_files, split):
            return chosen
    if len(judgement_files) > 1:
        raise InputError(
            f"{PurePath(judgement_files[0].name).parent} has several files of judgements. Name the "
            "one to use test.tsv."
        )
    return judgement_files


def _read_texts_by_id(
    files: Sequence[Source], fields: Sequence[Field], reading: Reading
) -> dict[str, str]:
    """Read BEIR's passages or queries. A passage's title goes before its text."""
    text_by_id: dict[str, str] = {}
    for place, (ids, *parts) in _read_files(files, [_ID, *fields], reading):
        if len(ids) != 1:
            reading.reject_record(place, "it has no id of its own", "Give it one")
        elif ids[0] in text_by_id:
            problem = f"its id, {ids[0][:40]}, is also an earlier record's"
            reading.reject_record(place, problem, "Give it another")
        else:
            text_by_id[ids[0]] = " ".join(text for part in parts for text in part)
    return text_by_id


def _read_beir(files: Sequence[Source], reading: Reading) -> SearchSet:
    judgement_files = _choose_split(_find_part(files, "qrels"))
    log.info("The relevant passages are those of %s.", ", ".join(f.name for f in judgement_files))
    passages = _read_texts_by_id(_find_part(files, "corpus"), [_TITLE, _TEXT], reading)
    queries = _read_texts_by_id(_find_part(files, "queries"), [_TEXT], reading)

    found = SearchSet()
    for text in filter(None, passages.values()):
        found.add_passage(text)
    for text in filter(None, queries.values()):
        found.queries[text] = {}
    for place, (query_ids, passage_ids, scores) in _read_files(
        judgement_files, _JUDGEMENT_FIELDS, reading
    ):
        query_id = " ".join(query_ids)
        passage_id = " ".join(passage_ids)
        relevance = _parse_relevance(scores, place, reading)
        if relevance is None or relevance <= 0:
            continue
        if not queries.get(query_id):
            reading.reject_record(place, f"there is no query {query_id}", "Add it to the queries")
        elif not passages.get(passage_id):
            problem = f"the query {query_id} has no passage: the corpus has no text {passage_id}"
            reading.reject_record(place, problem, "Add it")
        else:
            found.add_judgement(queries[query_id], passages[passage_id], relevance)
    return found


def read_search_set(corpus: Corpus, options: TaskOptions) -> SearchSet:
    """Read --data, and refuse it if nothing could be ranked."""
    name = corpus.name
    if _is_beir(corpus.files):
        if not _find_part(corpus.files, "qrels"):
            raise InputError(
                f"{name} has a corpus and queries, but does not say which passages are relevant. "
                "Add qrels/test.tsv, with the columns query-id, corpus-id and score."
            )
        if any(wanted.given for wanted in _list_pair_fields(options)):
            raise InputError(
                f"{name} is a BEIR folder, whose fields are fixed. Leave out the flags that name "
                "fields."
            )
        if corpus.records:
            raise InputError(
                f"{name} is a BEIR folder, which takes no records. Give one or the other."
            )
        found = _read_beir(corpus.files, corpus.reading)
    else:
        for file in corpus.files:
            _refuse_zipped_beir(file)
        found = _read_pairs(corpus, options)

    # A query may have been judged only against passages that are not relevant. And BEIR keeps the
    # queries of all its splits in one file. So these are no error.
    unanswered = [query for query, judgements in found.queries.items() if not judgements]
    for query in unanswered:
        del found.queries[query]
    found.unanswered_count = len(unanswered)
    if not found.queries:
        raise InputError(f"{name} has no query with a passage. Check the file, and its fields.")
    if len(found.passages) < 2:
        raise InputError(f"{name} has only one passage, so there is nothing to rank. Add more.")
    if unanswered:
        log.warning("Queries left out, as no passage is relevant to them: %d.", len(unanswered))
    corpus.reading.log_summary()
    return found
