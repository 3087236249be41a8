"""Compute the morpheme table that `korean-tok reproduce` uses when it is given no corpus.

    python scripts/build_morpheme_table.py CORPUS...

korean_tok/data/README.md credits the corpus behind the shipped table.
"""

import dataclasses
import sys

import numpy as np

import korean_tok as kt
from korean_tok.corpus.counts_file import IN_CONTEXT, CountsMetadata, get_metadata, write_rows
from korean_tok.counting import rows
from korean_tok.support.shipped import MORPHEME_TABLE as TABLE
from korean_tok.training.text_rows import TextRows

MIN_COUNT = 3

if __name__ == "__main__":
    counts = kt.count(sys.argv[1:])
    morphemes = TextRows.from_table(rows.select_words(counts.to_arrow())).count_morphemes()
    morphemes = morphemes.take(np.flatnonzero(morphemes.counts >= MIN_COUNT))
    table = rows.make_table(morphemes.texts(), None, IN_CONTEXT, morphemes.counts.astype(int))
    recipe = dataclasses.replace(get_metadata(counts).recipe, unit="morpheme")
    metadata = CountsMetadata(recipe, user_words=(), texts=counts.texts, bytes=counts.bytes)
    write_rows([table.sort_by("word")], TABLE, metadata, compression_level=19)
    print(f"{len(table):,} morphemes, {TABLE.stat().st_size:,} bytes")
