"""Rows of counts as Arrow tables, and how they add up."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.hashing import draws, flatten
from korean_tok.support.jit import Array, jit

# The kinds of row: a word analysed in its sentence; a word whose analysis was borrowed or made
# without context; a whole text of the phrase sample, whose words are counted in the other rows;
# a whole text of the sample that fast analysis reads in context, likewise.
IN_CONTEXT, GUESSED, PASSAGE, CONTEXT = range(4)
SCHEMA = pa.schema(
    [("word", pa.string()), ("analysis", pa.string()), ("kind", pa.int8()), ("count", pa.int64())]
)
BUCKETS = 256
PHRASE_SAMPLE_BYTES = 32_000_000
CONTEXT_SHARE, CONTEXT_BYTES = 0.1, 4_000_000  # of the texts, and the most, under fast analysis
ALL_ANALYSED_BYTES = 20_000_000  # in a larger corpus, fast analysis leaves rare words for later
_KEYS = ["word", "analysis", "kind"]
_SCRAMBLE = np.array([zlib.crc32(bytes([byte])) & 0xFF for byte in range(256)], np.uint8)


def to_integers(column: Any) -> NDArray[np.int64]:
    return np.asarray(column, dtype=np.int64)


def make_table(words: Any, analyses: Any, kind: int, counts: Any) -> Any:
    return pa.table([words, analyses, np.full(len(words), kind, np.int8), counts], schema=SCHEMA)


def sum_rows(tables: Iterable[Any]) -> Any:
    whole = pa.concat_tables([SCHEMA.empty_table(), *tables])
    summed = whole.group_by(_KEYS, use_threads=False).aggregate([("count", "sum")])
    return summed.select([*_KEYS, "count_sum"]).rename_columns(SCHEMA.names)


def select_kind(rows: Any, kind: int) -> Any:
    return rows.filter(pc.equal(rows["kind"], kind))


@jit
def _buckets(data: Array, offsets: Array, scramble: Array) -> Array:
    found = np.empty(len(offsets) - 1, np.uint8)
    for row in range(len(found)):
        total = 0
        for byte in data[offsets[row] : offsets[row + 1]]:
            total += scramble[byte]
        found[row] = total & 0xFF
    return found


def buckets(rows: Any) -> Array:
    """A hash of each row's word. Rows are summed a few buckets at a time, to bound memory."""
    return _buckets(*flatten(rows["word"]), _SCRAMBLE)


def select_words(rows: Any) -> Any:
    """Without the samples of whole texts."""
    return rows.filter(pc.less(rows["kind"], PASSAGE))


def in_order(rows: Any) -> Any:
    """The one order of a counts file, however the work was divided."""
    keyed = rows.append_column("bucket", pa.array(buckets(rows)))
    return rows.take(pc.sort_indices(keyed, [(key, "ascending") for key in ["bucket", *_KEYS]]))


def phrase_share(total_bytes: int) -> float:
    """The share of texts in the phrase sample. It only falls as counts are added."""
    return min(1.0, PHRASE_SAMPLE_BYTES / max(total_bytes, 1))


def context_share(total_bytes: int) -> float:
    return min(CONTEXT_SHARE, CONTEXT_BYTES / max(total_bytes, 1))


def thinned(passages: Any, share: float) -> Any:
    return passages.filter(draws(passages["word"]) < share)


def analysed_alone(words: Any, analyser: Analyser) -> Any:
    bare = [word.strip() for word in words.to_pylist()]
    made = iter(analyser.analyse_alone(list(filter(None, bare))) if any(bare) else ())
    return pa.array([word and next(made) for word in bare], pa.string())


def resolved(guessed: Any, in_context: Any, analyser: Analyser | None) -> Any:
    """Give each word its commonest analysis in context; failing that, analyse it alone.

    With no analyser, such a word is left with an empty analysis.
    """
    if pc.max(pc.binary_length(guessed["analysis"])).as_py():  # or else each word is there once
        totals = [("count", "sum"), ("analysis", "max")]
        guessed = guessed.group_by("word", use_threads=False).aggregate(totals)
        guessed = make_table(
            guessed["word"], guessed["analysis_max"], GUESSED, guessed["count_sum"]
        )
    if analyser:
        guessed = guessed.sort_by("word")  # neighbours then share MeCab's dictionary pages
    words = guessed["word"]
    best = in_context.sort_by([("count", "descending"), ("analysis", "ascending")])
    borrowed = best["analysis"].take(pc.index_in(words, best["word"].combine_chunks()))
    # A stored guess for a word never seen in context was made alone, so it still holds.
    analyses = pc.coalesce(borrowed, guessed["analysis"]).combine_chunks()
    if analyser:
        missing = pc.equal(analyses, "")
        found = analysed_alone(words.filter(missing), analyser)
        analyses = pc.replace_with_mask(analyses, missing, found)
    return make_table(words, analyses, GUESSED, guessed["count"])
