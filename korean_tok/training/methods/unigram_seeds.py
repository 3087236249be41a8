"""The pieces that Unigram training starts from.

SentencePiece would pick them by how many rows hold them, whatever the rows' counts. It then never
considers many common words, and needs more tokens.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.training.pieces import Pieces

_LONGEST = 16  # characters, as in SentencePiece
_ROWS, _ROW_LENGTH = 1_000_000, 64  # the commonest rows, and how much of each, are looked at


def seed_rows(units: Pieces, number: int) -> str:
    """The `number` substrings that cover the most text, as `piece<TAB>score` lines."""
    units = units.take(np.argsort(-units.counts, kind="stable")[:_ROWS])
    texts = pc.replace_substring(pc.utf8_slice_codeunits(units.column(), 0, _ROW_LENGTH), " ", "▁")
    rest, suffixes = pa.table({"text": texts, "count": np.ceil(units.counts).astype(np.int64)}), []
    while len(rest):
        suffixes.append(rest := rest.filter(pc.greater(pc.utf8_length(rest["text"]), 1)))
        rest = rest.set_column(0, "text", pc.utf8_slice_codeunits(rest["text"], 1))
    rest, found = pa.concat_tables(suffixes), []
    for length in range(2, _LONGEST + 1):
        rest = rest.filter(pc.greater_equal(pc.utf8_length(rest["text"]), length))
        heads = rest.set_column(0, "text", pc.utf8_slice_codeunits(rest["text"], 0, length))
        summed = heads.group_by("text").aggregate([("count", "sum")])
        found.append(pa.table({"text": summed["text"], "score": pc.multiply(summed[1], length)}))
    best = pa.concat_tables(found).sort_by([("score", "descending"), ("text", "ascending")])
    return "".join(f"{row['text']}\t{row['score']}\n" for row in best[:number].to_pylist())
