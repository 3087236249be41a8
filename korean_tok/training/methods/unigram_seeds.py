"""The seed pieces that the training of `unigram` starts from.

SentencePiece would pick them by how many rows hold them, whatever the rows' counts. It would then
never consider many common words, and would need more tokens.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.training.text_rows import TextRows

_MAX_SEED_LENGTH = 16  # characters, as in SentencePiece
_MAX_ROWS = 1_000_000  # only the commonest rows are looked at
_MAX_ROW_LENGTH = 64  # and only so many characters of each


def format_seeds(rows: TextRows, seed_count: int) -> str:
    """Return the substrings that cover the most text, as `piece<TAB>score` lines, best first.

    A substring has two characters or more, and its score is its count times its length.
    """
    rows = rows.take(np.argsort(-rows.counts, kind="stable")[:_MAX_ROWS])
    texts = pc.utf8_slice_codeunits(rows.column(), 0, _MAX_ROW_LENGTH)
    texts = pc.replace_substring(texts, " ", "▁")
    counts = np.ceil(rows.counts).astype(np.int64)

    # Every substring is a prefix of a suffix.
    suffixes = _list_suffixes(pa.table({"text": texts, "count": counts}))
    scored = []
    for length in range(2, _MAX_SEED_LENGTH + 1):
        suffixes = _keep_at_least(suffixes, length)
        prefixes = _slice_texts(suffixes, 0, length)
        totals = prefixes.group_by("text").aggregate([("count", "sum")])
        scores = pc.multiply(totals["count_sum"], length)
        scored.append(pa.table({"text": totals["text"], "score": scores}))

    ranked = pa.concat_tables(scored).sort_by([("score", "descending"), ("text", "ascending")])
    return "".join(f"{row['text']}\t{row['score']}\n" for row in ranked[:seed_count].to_pylist())


def _list_suffixes(table: pa.Table) -> pa.Table:
    """Return a row for each suffix of two characters or more, with the count of its text."""
    suffixes = []
    while len(table):
        table = _keep_at_least(table, 2)
        suffixes.append(table)
        table = _slice_texts(table, 1)
    return pa.concat_tables(suffixes)


def _keep_at_least(table: pa.Table, length: int) -> pa.Table:
    return table.filter(pc.greater_equal(pc.utf8_length(table["text"]), length))


def _slice_texts(table: pa.Table, start: int, stop: int | None = None) -> pa.Table:
    return table.set_column(0, "text", pc.utf8_slice_codeunits(table["text"], start, stop))
