"""The work that executors run: counting a unit of texts, and adding shards up."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus import columns, hashing
from korean_tok.corpus.columns import Column
from korean_tok.counting import rows, word_table
from korean_tok.counting.choosing import Choice
from korean_tok.counting.recipe import NO_ANALYSIS, Recipe, compile_any_of
from korean_tok.jobs.runner import Totals
from korean_tok.support.batching import batched
from korean_tok.support.errors import KoreanTokError

Packed = list[bytes]  # compressed rows: a part for each bucket, and then one of whole texts
SAMPLES = rows.BUCKETS
MAX_PASSAGE = 1 << 16  # characters
_ANALYSED_AT_ONCE = 500_000  # characters
_HELD_ROWS = 1_000_000
_SEAM = "\x1f"  # marks where words part; being whitespace, it is in no plain text
_LAST_WORD_BREAK = re.compile(r".*\S(?= \S)", re.DOTALL)
_ZSTD = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    analyser: Analyser
    # Whether fast analysis is bounded. That takes an analyser that a later run can open again.
    bounded: bool = False

    def shares(self, total_bytes: int) -> dict[int, float]:
        """The share of the texts in each kind of sample. None rises with more text."""
        shares = (
            {rows.PASSAGE: rows.phrase_share(total_bytes)} if self.recipe.unit == "phrase" else {}
        )
        if self.recipe.analysis == "fast":
            shares[rows.CONTEXT] = rows.context_share(total_bytes * self.bounded)
        return shares


def serialized(table: Any) -> bytes:
    if not len(table):
        return b""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.SCHEMA, options=_ZSTD) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpacked(blob: bytes) -> Any:
    """A blob may be several, end to end."""
    tables, source = [rows.SCHEMA.empty_table()], pa.BufferReader(blob)
    while source.tell() < len(blob):
        options = pa.ipc.IpcReadOptions(use_threads=False)
        tables.append(pa.ipc.open_stream(source, options=options).read_all())
    return pa.concat_tables(tables)


def _by_bucket(table: Any) -> Packed:
    buckets = rows.buckets(table)
    edges = [0, *np.cumsum(np.bincount(buckets, minlength=rows.BUCKETS)).tolist()]
    table = table.take(np.argsort(buckets, kind="stable"))
    return [serialized(table[edges[i] : edges[i + 1]]) for i in range(rows.BUCKETS)]


def pack_counts(blob: bytes, derived: bool) -> Packed:
    """A shard from rows that were counted earlier.

    `derived` analyses came from a sample that the sum may thin, so they are worked out again.
    """
    table = unpacked(blob)
    words, samples = (
        rows.select_words(table),
        table.filter(pc.greater_equal(table["kind"], rows.PASSAGE)),
    )
    if derived:
        words = rows.make_table(
            words["word"], pa.repeat("", len(words)), rows.GUESSED, words["count"]
        )
    return [*_by_bucket(words), serialized(samples)]


def passages(text: str, specials: re.Pattern[str]) -> Iterator[str]:
    """A text without its special tokens, in parts of bounded length cut between words."""
    for part in specials.split(text):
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


def _passages(column: Column, specials: Sequence[str]) -> Column:
    """Few texts need cutting, so only those pass through Python."""
    cut = rows.to_integers(pc.binary_length(column)) > MAX_PASSAGE
    if specials:
        spelt = ("".join(f"\\x{byte:02x}" for byte in token.encode()) for token in specials)
        cut |= hashing.find_matching(column, "|".join(spelt).encode())
    if not cut.any():
        return column
    pattern = compile_any_of(specials)
    parts = (part for text in column.filter(cut).to_pylist() for part in passages(text, pattern))
    return pa.concat_arrays([column.filter(~cut), pa.array(parts, columns.TEXT)])


def word_rows(analysed: Any) -> Any:
    """From rows of whole texts with their analyses, to the rows of their words."""
    lists = _words(analysed["word"].to_pylist())
    weights = np.repeat(
        rows.to_integers(analysed["count"]), rows.to_integers(lists.value_lengths())
    )
    analyses = pc.split_pattern(analysed["analysis"].combine_chunks(), notation.WORD_BREAK)
    if not analyses.value_lengths().equals(lists.value_lengths()):
        raise KoreanTokError("the analyser joined two words. Check the --dictionary build.")
    return rows.make_table(lists.flatten(), analyses.flatten(), rows.IN_CONTEXT, weights)


class _Samples:
    """Gathers the whole texts that may be in a sample, given how much text there is at least."""

    def __init__(self, job: Job, before: int, totals: Counter[str]) -> None:
        self._job, self._before, self._totals = job, before, totals
        self._tables = [rows.SCHEMA.empty_table()]

    def _shares(self) -> dict[int, float]:
        return self._job.shares(self._before + self._totals["bytes"])

    def add(self, texts: Column, analyses: Any = None, counts: Any = None) -> Column:
        if shares := self._shares():
            drawn = hashing.draws(texts)
            analyses = pa.repeat("", len(texts)) if analyses is None else analyses
            counts = pa.repeat(1, len(texts)) if counts is None else counts
            for kind, share in shares.items():
                text, analysis, count = (
                    one.filter(drawn < share) for one in (texts, analyses, counts)
                )
                self._tables.append(rows.make_table(text, analysis, kind, count))
        return texts

    def packed(self) -> bytes:
        return serialized(_thinned(rows.sum_rows(self._tables), self._shares()))


def _thinned(samples: Any, shares: dict[int, float]) -> Any:
    kept = (rows.thinned(rows.select_kind(samples, kind), share) for kind, share in shares.items())
    return pa.concat_tables([rows.SCHEMA.empty_table(), *kept])


def _in_context(found: Iterable[Column], analyser: Analyser, samples: _Samples) -> Iterator[Any]:
    held: list[Any] = []
    for column in found:
        distinct, counts = pc.value_counts(column).flatten()
        done = 0
        for texts in batched(distinct.to_pylist(), _ANALYSED_AT_ONCE):
            span, done = slice(done, done + len(texts)), done + len(texts)
            analyses = pa.array(map(analyser.analyse, texts), pa.string())
            samples.add(distinct[span], analyses, counts[span])
            held.append(
                word_rows(rows.make_table(distinct[span], analyses, rows.PASSAGE, counts[span]))
            )
            if sum(map(len, held[1:])) > _HELD_ROWS / 2:
                held = [rows.sum_rows(held)]
                if len(held[0]) > _HELD_ROWS:
                    yield held.pop()
    yield rows.sum_rows(held)


def count_unit(
    found: Iterable[Column], job: Job, choice: Choice, size: int, before: int
) -> tuple[Packed, Totals]:
    """`size` is about how many bytes it has, and `before` how many were counted before it."""
    totals = Counter(texts=0, bytes=0)
    samples = _Samples(job, before, totals)
    cut = (_passages(one, job.recipe.special_tokens) for one in choice.applied(found, totals))
    if job.recipe.analysis == "exact":
        tables = _in_context(cut, job.analyser, samples)
    else:
        tables = word_table.counted(map(samples.add, cut), size)
    packed = [b"".join(parts) for parts in zip(*map(_by_bucket, tables), strict=True)]
    return [*packed, samples.packed()], totals


def settle_samples(job: Job, blobs: Sequence[bytes], total_bytes: int) -> Packed:
    """Thin the samples, now that the total is known, and analyse what is left.

    The words of the context sample move from the guessed rows to rows of their own.
    """
    kept = _thinned(rows.sum_rows(map(unpacked, blobs)), job.shares(total_bytes))
    texts = kept["word"].to_pylist()
    known = {t: a for t, a in zip(texts, kept["analysis"].to_pylist(), strict=True) if a}
    known |= {text: job.analyser.analyse(text) for text in set(texts) - set(known) if text.strip()}
    kept = kept.set_column(1, "analysis", pa.array([known.get(t, "") for t in texts], pa.string()))
    read = rows.sum_rows([word_rows(rows.select_kind(kept, rows.CONTEXT))])
    moved = rows.make_table(
        read["word"], pa.repeat("", len(read)), rows.GUESSED, pc.negate(read["count"])
    )
    kept = kept if job.bounded else rows.select_kind(kept, rows.PASSAGE)
    return [*_by_bucket(pa.concat_tables([read, moved, kept])), b""]


def add_shards(blobs: Sequence[bytes]) -> bytes:
    return serialized(rows.sum_rows(map(unpacked, blobs)))


def finish_buckets(job: Job, blobs: Sequence[bytes], total_bytes: int) -> bytes:
    """The final rows of whole buckets: every row of a word is here, so it can be resolved."""
    total = rows.sum_rows(map(unpacked, blobs))
    is_guessed = pc.equal(total["kind"], rows.GUESSED)
    guessed, others = total.filter(is_guessed), total.filter(pc.invert(is_guessed))
    guessed = guessed.filter(pc.greater(guessed["count"], 0))
    if len(guessed) and job.recipe.analysis != NO_ANALYSIS:
        later = job.bounded and total_bytes > rows.ALL_ANALYSED_BYTES
        in_context = rows.select_kind(others, rows.IN_CONTEXT)
        guessed = rows.resolved(guessed, in_context, None if later else job.analyser)
    return serialized(rows.in_order(pa.concat_tables([others, guessed])))
