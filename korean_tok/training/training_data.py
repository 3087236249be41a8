"""Counts as training material: weighed, and cut down to what fits in memory."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import tags_of
from korean_tok.counting import rows
from korean_tok.counting.counts import Counts, read_batches, recipe_of
from korean_tok.support.progress import log
from korean_tok.training import splitting
from korean_tok.training.learner.merging import MAX_SYMBOLS
from korean_tok.training.marking import Marking
from korean_tok.training.pieces import Pieces
from korean_tok.training.rare_words import RareWords, word_batches

# Learning needs about this much memory for each byte of distinct words, beside a fixed part.
_MEMORY_PER_BYTE, _FIXED_MEMORY = 56, 400_000_000


@dataclass(frozen=True)
class TrainingData:
    words: Pieces
    passages: Pieces  # a sample of whole texts, weighted to stand for all of them
    workers: int
    dropped_share: float
    source_bytes: list[float]  # what each source weighs
    analyser: Analyser | None = None  # the one that made the counts, if its lexicon is needed
    account: dict[str, Any] = field(default_factory=dict)  # of the corpus, for the folder's record


def _commonest(counts: Counts, limit: int, rare: RareWords | None) -> tuple[Any, int]:
    """The commonest rows that fit in `limit` bytes, and how many bytes of text the rest held."""
    by_count: Counter[int] = Counter()
    thinned = rare and rare.thinned(counts)
    for batch in thinned or word_batches(counts):
        values, where = np.unique(rows.to_integers(batch["count"]), return_inverse=True)
        sizes = np.bincount(where, rows.to_integers(pc.binary_length(batch["word"])))
        by_count.update(dict(zip(values.tolist(), map(int, sizes), strict=True)))
    floor, left = 0, limit
    for count in sorted(by_count, reverse=True):
        if by_count[count] > left:
            floor = count
            break
        left -= by_count[count]
    kept, dropped = [], 0
    for batch in thinned or word_batches(counts):
        times, sizes = (
            rows.to_integers(batch["count"]),
            rows.to_integers(pc.binary_length(batch["word"])),
        )
        # Rows are in the order of a hash, so the first at the floor are a fair sample of them.
        taken = np.cumsum(sizes * (times == floor))
        keep = (times > floor) | ((times == floor) & (taken <= left))
        left -= int(taken[-1]) if len(taken) else 0
        dropped += int((times * sizes)[~keep].sum())
        kept.append(batch.filter(keep))
    table = pa.concat_tables([rows.SCHEMA.empty_table(), *kept])
    return rare.analysed(table, counts) if rare else table, dropped


def _normalized_row(word: str, analysed: str) -> tuple[str, str]:
    content = word.encode()
    morphemes: list[list[str]] = []  # the whitespace before each, its text and its tag
    for size, tag in notation.parse(analysed):
        rest = content.decode().lstrip().encode()
        gap, text = content[: len(content) - len(rest)].decode(), rest[:size].decode()
        if morphemes and not gap and unicodedata.category(text[0]).startswith("M"):
            morphemes[-1][1] += text  # MeCab cuts before a mark, which NFC may join
        else:
            morphemes.append([gap, text, tag])
        content = rest[size:]
    normal = [(gap, unicodedata.normalize("NFC", text), tag) for gap, text, tag in morphemes]
    spelt = "".join(gap + text for gap, text, _ in normal)
    items = "".join(f"{len(text.encode())}/{tag} " for _, text, tag in normal)
    return spelt + unicodedata.normalize("NFC", content.decode()), items


def _normalized(table: Any) -> Any:
    normal = np.array(
        [unicodedata.is_normalized("NFC", w) for w in table["word"].to_pylist()], bool
    )
    changed = table.filter(~normal).to_pylist()
    for row in changed:
        row["word"], row["analysis"] = _normalized_row(row["word"], row["analysis"])
    return pa.concat_tables([table.filter(normal), pa.Table.from_pylist(changed, rows.SCHEMA)])


def _passages(counts: Counts, share: float) -> Any:
    found = [rows.select_kind(batch, rows.PASSAGE) for batch in read_batches(counts)]
    return rows.thinned(pa.concat_tables([rows.SCHEMA.empty_table(), *found]), share)


def prepare(
    sources: Sequence[tuple[Counts, float]],
    *,
    boundaries: Sequence[str],
    memory: int,
    workers: int,
    nfc: bool = False,
    phrases: bool = False,
    marking: Marking | None = None,
    rare: RareWords | None = None,
) -> TrainingData:
    """Load counts, each scaled by its factor. `boundaries` are tokens to cut out of them.

    `rare` is for a learner that needs morphemes.
    """
    room = min(MAX_SYMBOLS, max(memory - _FIXED_MEMORY, 0) // _MEMORY_PER_BYTE + 1) // len(sources)
    words: list[Pieces] = []
    passages: list[Pieces] = []
    dropped = total = 0.0
    for counts, scale in sources:
        tags = tags_of(recipe_of(counts).analyser)
        uncut = [token for token in boundaries if token not in recipe_of(counts).special_tokens]
        # The sample is learnt from twice: as whole texts, and as their words.
        share = min(rows.phrase_share(counts.bytes), room / 3 / max(counts.bytes, 1)) * phrases
        table, lost = _commonest(counts, room - int(share * counts.bytes * 1.5), rare)
        sample = _passages(counts, share) if phrases else rows.SCHEMA.empty_table()
        for found, part, factor in (
            (words, table, scale),
            (passages, sample, scale / (share or 1)),
        ):
            pieces = Pieces.from_rows(_normalized(part) if nfc else part, factor, tags, marking)
            found.append(splitting.cut_out(pieces, uncut))
        dropped, total = dropped + lost * scale, total + counts.bytes * scale
    if dropped:
        log.warning(
            "The counts are too many to learn from in this memory, so the rarest words were "
            "dropped: %.2f%% of the text. A higher --max-memory keeps more.",
            100 * dropped / total,
        )
    weights = [float(np.diff(part.offsets) @ part.counts) for part in words]
    joined = Pieces.joined(words), Pieces.joined(passages)
    return TrainingData(*joined, workers, dropped / (total or 1), weights)
