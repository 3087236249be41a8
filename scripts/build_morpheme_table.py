"""Compute the morpheme table that `korean-tok reproduce` uses when it is given no corpus.

    python scripts/build_morpheme_table.py CORPUS...

korean_tok/data/README.md credits the corpus behind the shipped table.
"""

import dataclasses
import sys

import numpy as np
import pyarrow as pa

import korean_tok as kt
from korean_tok.counting import rows
from korean_tok.counting.counts import recipe_of, write_counts
from korean_tok.support.shipped import MORPHEME_TABLE as TABLE
from korean_tok.training.pieces import Pieces

MIN_COUNT = 3

if __name__ == "__main__":
    counts = kt.count(sys.argv[1:])
    words = counts.to_arrow()
    morphemes = Pieces.from_rows(
        words.filter(np.asarray(words["kind"]) != rows.PASSAGE)
    ).morphemes()
    morphemes = morphemes.take(np.flatnonzero(morphemes.counts >= MIN_COUNT))
    table = rows.make_table(
        morphemes.texts(),
        pa.repeat("", len(morphemes)),
        rows.IN_CONTEXT,
        morphemes.counts.astype(int),
    )
    recipe = dataclasses.replace(recipe_of(counts), unit="morpheme")
    sizes = {"texts": counts.texts, "size": counts.bytes}
    write_counts([table.sort_by("word")], TABLE, recipe, (), **sizes, compression_level=19)
    print(f"{len(table):,} morphemes, {TABLE.stat().st_size:,} bytes")
