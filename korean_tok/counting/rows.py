"""Rows of counts as Arrow tables, and how they add up."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.sampling import is_picked

# The kinds of row: a word analysed in its sentence; a word whose analysis was borrowed or made
# without context; a whole text of the phrase sample, whose words are counted in the other rows.
IN_CONTEXT, GUESSED, PASSAGE = 0, 1, 2
SCHEMA = pa.schema(
    [("word", pa.string()), ("analysis", pa.string()), ("kind", pa.int8()), ("count", pa.int64())]
)
BUCKETS = 256
PHRASE_SAMPLE_BYTES = 32_000_000
_KEYS = ["word", "analysis", "kind"]
_SCRAMBLE = np.array([zlib.crc32(bytes([byte])) & 0xFF for byte in range(256)], np.uint8)


def flat(column: Any) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """A text column as its bytes end to end, and the offsets that part them."""
    array = column.cast(pa.large_binary())
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if not len(array):
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    offsets = np.frombuffer(array.buffers()[1], np.int64)[array.offset :][: len(array) + 1]
    data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    return data, offsets - offsets[0]


def integers(column: Any) -> NDArray[np.int64]:
    return np.asarray(column, dtype=np.int64)


def table(words: Any, analyses: Any, kind: int, counts: Any) -> Any:
    return pa.table([words, analyses, np.full(len(words), kind, np.int8), counts], schema=SCHEMA)


def added(tables: Iterable[Any]) -> Any:
    whole = pa.concat_tables([SCHEMA.empty_table(), *tables])
    summed = whole.group_by(_KEYS, use_threads=False).aggregate([("count", "sum")])
    return summed.select([*_KEYS, "count_sum"]).rename_columns(SCHEMA.names)


def of_kind(rows: Any, kind: int) -> Any:
    return rows.filter(pc.equal(rows["kind"], kind))


def buckets(rows: Any) -> NDArray[np.uint8]:
    """A hash of each row's word. Rows are summed a few buckets at a time, to bound memory."""
    data, offsets = flat(rows["word"])
    running = np.zeros(len(data) + 1, np.uint8)
    np.cumsum(_SCRAMBLE[data], dtype=np.uint8, out=running[1:])
    return np.diff(running[offsets])


def in_order(rows: Any) -> Any:
    """The one order of a counts file, however the work was divided."""
    keyed = rows.append_column("bucket", pa.array(buckets(rows)))
    return rows.take(pc.sort_indices(keyed, [(key, "ascending") for key in ["bucket", *_KEYS]]))


def phrase_share(total_bytes: int) -> float:
    """The share of texts in the phrase sample. It only falls as counts are added."""
    return min(1.0, PHRASE_SAMPLE_BYTES / max(total_bytes, 1))


def thinned(passages: Any, share: float) -> Any:
    texts = passages["word"].to_pylist()
    return passages.filter(pa.array([is_picked(text, share) for text in texts], pa.bool_()))


def resolved(guessed: Any, in_context: Any, analyser: Analyser) -> Any:
    """Give each word its commonest analysis in context; failing that, analyse it alone."""
    words = guessed.group_by("word", use_threads=False).aggregate(
        [("count", "sum"), ("analysis", "max")]
    )
    words = words.sort_by("word")  # neighbours then share MeCab's dictionary pages
    best = in_context.sort_by([("count", "descending"), ("analysis", "ascending")])
    borrowed = best["analysis"].take(pc.index_in(words["word"], best["word"].combine_chunks()))
    # A stored guess for a word never seen in context was made alone, so it still holds.
    analyses = pc.coalesce(borrowed, words["analysis_max"]).combine_chunks()
    missing = pc.equal(analyses, "")
    bare = [word.strip() for word in words["word"].filter(missing).to_pylist()]
    if any(bare):
        made = iter(analyser.analyse_alone(list(filter(None, bare))))
        found = pa.array([word and next(made) for word in bare], pa.string())
        analyses = pc.replace_with_mask(analyses, missing, found)
    return table(words["word"], analyses, GUESSED, words["count_sum"])
