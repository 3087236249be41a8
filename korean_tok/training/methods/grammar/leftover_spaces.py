"""The third stage of `grammar`: a space that no word has taken joins the token before it.

Two kinds of word leave their space alone. One is a number, since llama.cpp cuts before digits. The
other is a rare stem, which has a token only without its space. So 1950년 6월 and 근처의 숙소 are

    1 950 년 ␣ 6 월      ␣근처 의 ␣ 숙소        and with these merges
    1 950 년␣ 6 월       ␣근처 의␣ 숙소

These merges come last of all, so they take no space that a word could have had.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain

import numpy as np

from korean_tok.support.arrays import BoolArray
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training.flat_arrays import sum_by_number, to_offsets
from korean_tok.training.methods.bpe import Merge, TokenRule
from korean_tok.training.text_rows import TextRows

_SAMPLE_BYTES = 4_000_000


def score_merges(
    tokenizer: Tokenizer, passages: TextRows, rule: TokenRule, min_sightings: int, min_count: float
) -> dict[Merge, float]:
    """Return the merges of a token and a lone space, best first, with their counts in the corpus.

    A merge must be seen `min_sightings` times in the passages that are read, and its count must
    be at least `min_count`. A token that holds a noun is left out, as in `constructions`.
    """
    step = max(round(len(passages.data) / _SAMPLE_BYTES), 1)
    sample = passages.take(np.arange(0, len(passages), step))
    encoded = tokenizer.encode_many(sample.texts())
    surfaces = [tokenizer.tokens[index].surface for index in range(tokenizer.vocab_size)]

    # These arrays have an entry for each token of the sample.
    ids = np.fromiter(chain.from_iterable(encoded), np.int64)
    weights = np.repeat(sample.counts, [len(text_ids) for text_ids in encoded])
    offsets = to_offsets(np.array([len(surface) for surface in surfaces])[ids])
    holds_noun = np.logical_or.reduceat(_find_noun_bytes(sample), offsets[:-1])
    is_before_space = np.roll(ids == surfaces.index(b" "), -1)

    is_counted = is_before_space & ~holds_noun
    sightings = np.bincount(ids[is_counted])
    counts = step * sum_by_number(ids[is_counted], weights[is_counted])
    scores = {}
    for token in np.argsort(-counts, kind="stable"):
        is_common = sightings[token] >= min_sightings and counts[token] >= min_count
        if is_common and not surfaces[token].isspace() and rule(surfaces[token] + b" "):
            scores[surfaces[token], b" "] = float(counts[token])
    return scores


def _find_noun_bytes(rows: TextRows) -> BoolArray:
    morphemes = rows.find_morphemes()
    return np.repeat(morphemes.is_noun, np.diff(morphemes.starts, append=len(rows.data)))


def make_room(
    merges: dict[Merge, float],
    space_merges: Mapping[Merge, float],
    merge_count: int,
    required: Collection[bytes],
) -> list[Merge]:
    """Return at most `merge_count` merges: `merges`, and then the space merges that earn a slot.

    Once the slots are full, each takes that of a merge with a lower score. Only a token that no
    other is made from can go, since that changes how no other is made.
    """
    uses = Counter(token for merge in merges for token in merge)
    uses.update(required)
    kept = dict(merges)
    # The latest merges score least, but for required ones. A token is learnt after its parts, so
    # one pass backward, which goes on where it stopped, meets each token after all that use it.
    latest_first = reversed(merges)
    dropped: set[bytes] = set()
    added: list[Merge] = []
    for space_merge, score in space_merges.items():
        left, _ = space_merge
        if left in dropped:
            continue
        uses[left] += 1
        if len(kept) + len(added) == merge_count:
            spare = next((merge for merge in latest_first if not uses[b"".join(merge)]), None)
            if spare is None or merges[spare] >= score:
                break
            del kept[spare]
            dropped.add(b"".join(spare))
            uses.subtract(spare)
        added.append(space_merge)
    return [*kept, *added]
