"""Which texts are counted, under --sample, --shard and --dedupe."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from korean_tok.corpus import hashing
from korean_tok.corpus.columns import Column
from korean_tok.counting import rows
from korean_tok.counting.shard_parts import ShardPart
from korean_tok.support.jit import Array

REASONS = OTHER_SHARD, REPEATED, UNSAMPLED = (
    "other --shard's text",
    "repeated text",
    "unsampled text",
)


class Choice(NamedTuple):
    """Which of a unit's texts are counted."""

    sample: float | None = None
    seed: int = 0
    part: ShardPart | None = None  # picked by content
    repeats: Array | None = None  # a bit for each text

    def applied(self, found: Iterable[Column], totals: Counter[str]) -> Iterator[Column]:
        bits = None if self.repeats is None else np.unpackbits(self.repeats).view(bool)
        for column in map(hashing.compose_hangul, found):
            repeats, bits = (None, None) if bits is None else np.split(bits, [len(column)])
            left_out = {REPEATED: repeats}
            if self.part:
                drawn = (hashing.draws(column, 1) * self.part.jobs).astype(int)
                left_out = {OTHER_SHARD: drawn != self.part.number, **left_out}
            if self.sample:
                left_out[UNSAMPLED] = hashing.draws(column, 2 * self.seed + 3) >= self.sample
            sizes, kept = rows.to_integers(pc.binary_length(column)), np.ones(len(column), bool)
            for reason, marks in left_out.items():
                if marks is not None:
                    totals[reason] += int((kept & marks).sum())
                    totals[f"{reason} bytes"] += int(sizes[kept & marks].sum())
                    kept &= ~marks
            totals.update(texts=int(kept.sum()), bytes=int(sizes[kept].sum()))
            yield column if kept.all() else column.filter(kept)
