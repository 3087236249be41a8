"""The work that executors run: counting a batch of texts, and adding shards up."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok import hangul
from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.sampling import is_picked
from korean_tok.counting import rows
from korean_tok.counting.recipe import NO_ANALYSIS, Recipe, any_of
from korean_tok.errors import KoreanTokError

Packed = list[bytes]  # compressed rows, one item for each bucket
CONTEXT_SHARE = 0.1  # of the texts, under --analysis fast
MAX_PASSAGE = 1 << 16  # characters
_SEAM = "\x1f"  # marks where words part; being whitespace, it is in no plain text
_LAST_WORD_BREAK = re.compile(r".*\S(?= \S)", re.DOTALL)
_ZSTD = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    analyser: Analyser


def serialized(table: Any) -> bytes:
    if not len(table):
        return b""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.SCHEMA, options=_ZSTD) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpacked(blob: bytes) -> Any:
    if not blob:
        return rows.SCHEMA.empty_table()
    return pa.ipc.open_stream(blob, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def pack(table: Any) -> Packed:
    buckets = rows.buckets(table)
    order = np.argsort(buckets, kind="stable")
    table = table.take(order)
    edges = np.searchsorted(buckets[order], np.arange(rows.BUCKETS + 1)).tolist()
    return [serialized(table[edges[i] : edges[i + 1]]) for i in range(rows.BUCKETS)]


def pack_counts(blob: bytes) -> Packed:
    """A shard from rows that were counted earlier."""
    return pack(unpacked(blob))


def passages(text: str, specials: re.Pattern[str]) -> Iterator[str]:
    """A text without its special tokens, in parts of bounded length cut between words."""
    for part in specials.split(hangul.compose(text)):
        start = 0
        while len(part) - start > MAX_PASSAGE:
            cut = _LAST_WORD_BREAK.match(part, start, start + MAX_PASSAGE)
            end = cut.end() if cut else start + MAX_PASSAGE
            yield part[start:end]
            start = end
        if part:
            yield part[start:]


def _words(texts: Sequence[str]) -> Any:
    """Each text's words, as an Arrow list. Arrow splits what it can; it is far faster."""
    if any(_SEAM in text for text in texts):
        return pa.array(map(notation.words, texts), pa.list_(pa.string()))
    seamed = [
        text.replace(" ", _SEAM + " ")
        if notation.is_plain(text)
        else _SEAM.join(notation.words(text))
        for text in texts
    ]
    return pc.split_pattern(pa.array(seamed, pa.string()), _SEAM)


def word_rows(texts: Sequence[str], analyses: Sequence[str] | None, counts: Sequence[int]) -> Any:
    """The rows of texts that occur `counts` times; with no analyses, rows to resolve later."""
    lists = _words(texts)
    words = lists.flatten()
    weights = np.repeat(np.array(counts, np.int64), rows.integers(lists.value_lengths()))
    if analyses is None:
        return rows.table(words, pa.repeat("", len(words)), rows.GUESSED, weights)
    analysed = pc.split_pattern(pa.array(analyses, pa.string()), notation.WORD_BREAK)
    if not analysed.value_lengths().equals(lists.value_lengths()):
        raise KoreanTokError("the analyser joined two words. Check the --dictionary build.")
    return rows.table(words, analysed.flatten(), rows.IN_CONTEXT, weights)


def count_shard(job: Job, batch: Mapping[str, int], phrase_share: float) -> Packed:
    """Count a batch of distinct texts, each given with how often it occurs."""
    analyser, specials = job.analyser, any_of(job.recipe.special_tokens)
    exact, fast = job.recipe.analysis == "exact", job.recipe.analysis == "fast"
    read: tuple[list[str], list[str], list[int]] = [], [], []
    unread: tuple[list[str], list[int]] = [], []
    sample: tuple[list[str], list[str], list[int]] = [], [], []
    for text, count in batch.items():
        for passage in passages(text, specials):
            in_context = exact or (fast and is_picked(passage, CONTEXT_SHARE))
            sampled = phrase_share > 0 and is_picked(passage, phrase_share)
            analysed = analyser.analyse(passage) if in_context or sampled else ""
            for columns in [read] * in_context + [sample] * sampled:
                columns[0].append(passage)
                columns[1].append(analysed)
                columns[2].append(count)
            if not in_context:
                unread[0].append(passage)
                unread[1].append(count)
    tables = [
        word_rows(*read),
        word_rows(unread[0], None, unread[1]),
        rows.table(sample[0], sample[1], rows.PASSAGE, sample[2]),
    ]
    return pack(rows.added(tables))


def add_shards(blobs: Sequence[bytes]) -> bytes:
    return serialized(rows.added(map(unpacked, blobs)))


def finish_buckets(job: Job, blobs: Sequence[bytes], phrase_share: float) -> bytes:
    """The final rows of whole buckets: every row of a word is here, so it can be resolved."""
    total = rows.added(map(unpacked, blobs))
    in_context = rows.of_kind(total, rows.IN_CONTEXT)
    parts = [in_context, rows.thinned(rows.of_kind(total, rows.PASSAGE), phrase_share)]
    guessed = rows.of_kind(total, rows.GUESSED)
    resolve = len(guessed) and job.recipe.analysis != NO_ANALYSIS
    parts.append(rows.resolved(guessed, in_context, job.analyser) if resolve else guessed)
    return serialized(rows.in_order(pa.concat_tables(parts)))
