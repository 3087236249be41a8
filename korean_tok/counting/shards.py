"""What workers do for `counter.py`: make shards of rows, and add them up.

A shard has a part for each of the 256 buckets of rows. One more part has the whole texts that may
end up in a sample. Which of them do is known only when the size of the whole corpus is.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus import column_bytes, columns, sampling
from korean_tok.corpus.columns import Column
from korean_tok.corpus.counts_file import CONTEXT_SAMPLE, GUESSED, IN_CONTEXT, PHRASE_SAMPLE
from korean_tok.counting import fast_analysis, rows, word_table
from korean_tok.counting.fast_analysis import Mode
from korean_tok.counting.plan import CountingSetup
from korean_tok.counting.recipe import compile_any_of
from korean_tok.counting.selection import Selection
from korean_tok.jobs.runner import Totals
from korean_tok.support.batching import batched
from korean_tok.support.errors import KoreanTokError

Shard = list[bytes]
SAMPLES_PART = rows.BUCKETS
MAX_PASSAGE = 1 << 16  # characters

_CHARACTERS_PER_BATCH = 500_000
_MAX_ROWS_IN_MEMORY = 1_000_000
_SEPARATOR = "\x1f"  # it is whitespace, so no text whose only whitespace is spaces holds it
_UP_TO_LAST_WORD_BREAK = re.compile(r".*\S(?= \S)", re.DOTALL)


# Passages. Nothing is learnt from a special token, and a very long text is awkward to hold. So a
# text is cut at its special tokens, and into passages of bounded length.


def split_into_passages(text: str, specials: re.Pattern[str]) -> Iterator[str]:
    for part in specials.split(text):
        start = 0
        while len(part) - start > MAX_PASSAGE:
            between_words = _UP_TO_LAST_WORD_BREAK.match(part, start, start + MAX_PASSAGE)
            end = between_words.end() if between_words else start + MAX_PASSAGE
            yield part[start:end]
            start = end
        if part:
            yield part[start:]


def _to_passages(texts: Column, specials: Sequence[str]) -> Column:
    """Few texts need cutting, so only those pass through Python."""
    needs_cut = rows.to_integers(pc.binary_length(texts)) > MAX_PASSAGE
    if specials:
        escaped = ["".join(f"\\x{byte:02x}" for byte in token.encode()) for token in specials]
        needs_cut |= column_bytes.find_matching(texts, "|".join(escaped).encode())
    if not needs_cut.any():
        return texts

    pattern = compile_any_of(specials)
    passages: list[str] = []
    for text in texts.filter(needs_cut).to_pylist():
        passages += split_into_passages(text, pattern)
    return pa.concat_arrays([texts.filter(~needs_cut), pa.array(passages, columns.TEXT)])


# Samples of whole texts.


def compute_sample_shares(setup: CountingSetup, total_bytes: int) -> dict[int, float]:
    """Return the share of the texts in each kind of sample that the counts have."""
    shares = {}
    if setup.recipe.unit == "phrase":
        shares[PHRASE_SAMPLE] = rows.compute_phrase_share(total_bytes)
    if setup.mode in (Mode.FAST, Mode.BOUNDED):
        shares[CONTEXT_SAMPLE] = fast_analysis.compute_context_share(setup.mode, total_bytes)
    return shares


def _shrink_samples(samples: pa.Table, shares: dict[int, float]) -> pa.Table:
    return rows.concatenate(
        rows.shrink_sample(rows.select_kind(samples, kind), share) for kind, share in shares.items()
    )


class _SampleCollector:
    """Keeps a work unit's texts that may end up in a sample.

    A sample's share only falls as the corpus grows. So the share for the bytes that are known so
    far keeps every text that the final share will.
    """

    def __init__(self, setup: CountingSetup, bytes_before: int, totals: Counter[str]) -> None:
        self._setup = setup
        self._bytes_before = bytes_before
        self._totals = totals  # of the work unit; they grow as it is read
        self._tables: list[pa.Table] = []

    def _compute_shares(self) -> dict[int, float]:
        return compute_sample_shares(self._setup, self._bytes_before + self._totals["bytes"])

    def add(self, texts: Column, analyses: pa.Array, counts: pa.Array) -> None:
        shares = self._compute_shares()
        if not shares:
            return
        draws = sampling.hash_to_fraction(texts)
        for kind, share in shares.items():
            picked = draws < share
            self._tables.append(
                rows.make_table(
                    texts.filter(picked), analyses.filter(picked), kind, counts.filter(picked)
                )
            )

    def watch(self, passages: Iterable[Column]) -> Iterator[Column]:
        """Pass columns on, and collect from them without analyses."""
        for column in passages:
            self.add(column, pa.repeat("", len(column)), pa.repeat(1, len(column)))
            yield column

    def pack(self) -> bytes:
        return rows.pack(_shrink_samples(rows.sum_rows(self._tables), self._compute_shares()))


# Exact analysis.


def _split_into_words(texts: Sequence[str]) -> pa.ListArray:
    """Do what `notation.split_words` does to each text. Arrow makes the strings faster."""
    if any(_SEPARATOR in text for text in texts):
        return pa.array(map(notation.split_words, texts), pa.list_(pa.string()))
    separated = []
    for text in texts:
        if notation.has_plain_spacing(text):
            separated.append(text.replace(" ", _SEPARATOR + " "))
        else:
            separated.append(_SEPARATOR.join(notation.split_words(text)))
    return pc.split_pattern(pa.array(separated, pa.string()), _SEPARATOR)


def _to_word_rows(texts: Sequence[str], text_analyses: pa.Array, text_counts: pa.Array) -> pa.Table:
    """Turn whole texts, with their analyses and counts, into the rows of their words."""
    words = _split_into_words(texts)
    analyses = pc.split_pattern(text_analyses, notation.WORD_BREAK)
    if not analyses.value_lengths().equals(words.value_lengths()):
        raise KoreanTokError("the analyser joined two words. Check the --dictionary build.")
    words_per_text = rows.to_integers(words.value_lengths())
    counts = np.repeat(rows.to_integers(text_counts), words_per_text)
    return rows.make_table(words.flatten(), analyses.flatten(), IN_CONTEXT, counts)


def _count_in_context(
    passages: Iterable[Column], analyser: Analyser, samples: _SampleCollector
) -> Iterator[pa.Table]:
    """Analyse every passage, and yield its words' rows: one table, unless that grows too large."""
    tables: list[pa.Table] = []  # the sum so far, and then the rows that are not yet added to it
    for column in passages:
        distinct, distinct_counts = pc.value_counts(column).flatten()  # a copy is analysed once
        start = 0
        for batch in batched(distinct.to_pylist(), _CHARACTERS_PER_BATCH):
            texts = distinct[start : start + len(batch)]
            counts = distinct_counts[start : start + len(batch)]
            start += len(batch)

            analyses = pa.array(map(analyser.analyse, batch), pa.string())
            samples.add(texts, analyses, counts)
            tables.append(_to_word_rows(batch, analyses, counts))

            if sum(len(table) for table in tables[1:]) > _MAX_ROWS_IN_MEMORY / 2:
                tables = [rows.sum_rows(tables)]
                if len(tables[0]) > _MAX_ROWS_IN_MEMORY:
                    yield tables.pop()
    yield rows.sum_rows(tables)


# The tasks, in the order in which `counter.py` runs them.


def repack_counts(blob: bytes, is_bounded: bool) -> Shard:
    """Make a shard of rows that come from a counts file."""
    table = rows.unpack(blob)
    words = rows.select_words(table)
    if is_bounded:
        words = fast_analysis.forget_analyses(words)
    return [*rows.pack_by_bucket(words), rows.pack(rows.select_samples(table))]


def count_work_unit(
    texts: Iterable[Column],
    setup: CountingSetup,
    selection: Selection,
    expected_bytes: int,
    bytes_before: int,
) -> tuple[Shard, Totals]:
    """Make a shard of a work unit's texts. At least `bytes_before` of text come before them."""
    totals = Counter(texts=0, bytes=0)
    samples = _SampleCollector(setup, bytes_before, totals)
    specials = setup.recipe.special_tokens
    passages = (_to_passages(column, specials) for column in selection.apply(texts, totals))

    if setup.mode is Mode.EXACT:
        tables = _count_in_context(passages, setup.analyser, samples)
    else:
        tables = word_table.count_words(samples.watch(passages), expected_bytes)

    packed_tables = [rows.pack_by_bucket(table) for table in tables]
    buckets = [b"".join(blobs) for blobs in zip(*packed_tables, strict=True)]
    return [*buckets, samples.pack()], totals


def finish_samples(setup: CountingSetup, blobs: Sequence[bytes], total_bytes: int) -> Shard:
    """Shrink the samples to their final shares, analyse them, and make a shard of the result."""
    candidates = rows.sum_rows(map(rows.unpack, blobs))
    samples = _shrink_samples(candidates, compute_sample_shares(setup, total_bytes))

    texts = samples["word"].to_pylist()
    known_analyses = zip(texts, samples["analysis"].to_pylist(), strict=True)
    analyses = {text: known for text, known in known_analyses if known}
    for text in texts:
        if text not in analyses:
            analyses[text] = setup.analyser.analyse(text) if text.strip() else ""
    column = pa.array([analyses[text] for text in texts], pa.string())
    samples = rows.replace_column(samples, "analysis", column)

    context = rows.select_kind(samples, CONTEXT_SAMPLE)
    word_rows = _to_word_rows(
        context["word"].to_pylist(), context["analysis"].combine_chunks(), context["count"]
    )
    context_words = rows.sum_rows([word_rows])
    if setup.mode is not Mode.BOUNDED:  # only bounded counts keep the context sample itself
        samples = rows.select_kind(samples, PHRASE_SAMPLE)
    finished = rows.concatenate([fast_analysis.move_to_context(context_words), samples])
    return [*rows.pack_by_bucket(finished), b""]


def sum_blobs(blobs: Sequence[bytes]) -> bytes:
    return rows.pack(rows.sum_rows(map(rows.unpack, blobs)))


def finish_buckets(setup: CountingSetup, blobs: Sequence[bytes], total_bytes: int) -> bytes:
    """Add up some buckets from all the shards, and return their rows as the file will have them."""
    total = rows.sum_rows(map(rows.unpack, blobs))
    is_guessed = pc.equal(total["kind"], GUESSED)
    others = total.filter(pc.invert(is_guessed))
    guessed = total.filter(is_guessed)
    # A count of 0 means that every occurrence of the word has moved to rows in context.
    guessed = guessed.filter(pc.greater(guessed["count"], 0))

    if len(guessed) and setup.mode is not Mode.NONE:
        in_context = rows.select_kind(others, IN_CONTEXT)
        guessed = fast_analysis.guess_analyses(
            guessed, in_context, setup.analyser, setup.mode, total_bytes
        )
    return rows.pack(rows.sort_rows(pa.concat_tables([others, guessed])))
