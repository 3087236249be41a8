"""Turning stored analyses into marks on the bytes where morphemes start.

A mark is the class of the morpheme that starts at its byte, or 0 where none starts. `--boundaries`
can hide some boundaries from a learner, or move them, to test what they contribute.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis import boundaries, notation
from korean_tok.analysis.tag_sets import to_common_tag
from korean_tok.analysis.tags import TagClass, TagMap
from korean_tok.corpus.compiled_steps import IS_SPACE, measure_space, mix_hash
from korean_tok.counting.rows import to_integers
from korean_tok.support.arrays import BoolArray, ByteArray, IntArray
from korean_tok.support.errors import InputError
from korean_tok.support.jit import jit
from korean_tok.training.flat_arrays import (
    SYLLABLE_BYTES,
    is_syllable_at,
    number_distinct,
    to_offsets,
)

# The classes of morpheme that the methods tell apart. A contraction is several morphemes with no
# boundary between syllables, as 했 is 하 + 았.
NOUN, PROPER_NOUN, MODIFIER, OTHER, CONTRACTION = range(1, 6)
# The `grammar` method tells these apart from OTHER too.
BOUND_NOUN = 6  # it cannot stand alone, as 수, 것 and 때문
VERB_STEM = 7  # of an adjective or an auxiliary too, as 있 and 않
INFLECTED_VERB = 8  # a stem and an ending in one, as 할 and 대한
PARTICLE_OR_ENDING = 9
_CLASSES = {
    TagClass.COMMON_NOUN: NOUN,
    TagClass.PROPER_NOUN: PROPER_NOUN,
    TagClass.MODIFIER: MODIFIER,
    TagClass.PREFIX: MODIFIER,
}
_HASH_MULTIPLIER = 0x9E3779B97F4A7C15  # 2**64 divided by the golden ratio
_SEED_RANGE = 1 << 62  # a seed is reduced to this, so that it fits a compiled loop's int64
_LAST_BLANK = ord(" ")  # a byte up to this one is a space or a control character


@dataclass(frozen=True)
class Marking:
    """Which morpheme boundaries a learner is shown.

    Attributes:
        kinds: The kinds of boundary to keep, as `--boundaries` names them, or None for all.
            `random` moves the kept ones to random places in their word. So `particle,random`
            keeps as many boundaries as there are particles, but not where the particles are.
        seed: It decides those random places.
        contractions: Whether contractions get a class of their own.
        grammar: Whether the morphemes of grammar get classes of their own.
    """

    kinds: Sequence[str] | None = None
    seed: int = 0
    contractions: bool = False
    grammar: bool = False

    @property
    def is_random(self) -> bool:
        return self.kinds is not None and "random" in self.kinds

    def classify(self, tag: str, tags: TagMap) -> int:
        """Return the mark for a morpheme with this tag."""
        if self.contractions and "+" in tag:
            return CONTRACTION
        mark = _CLASSES.get(tags.classify_whole(tag), OTHER)
        if self.grammar and mark == OTHER:
            return _classify_grammar(tag, tags)
        return mark

    def select_boundaries(self, tags: Sequence[str], morphemes: IntArray) -> BoolArray:
        """Return whether the boundary before each morpheme is kept.

        `morphemes` is a run of morphemes in the order of the text, each as an index into `tags`.
        """
        if self.kinds is None or "all" in self.kinds or list(self.kinds) == ["random"]:
            return np.ones(len(morphemes), bool)
        # The kind depends on the tags on both sides, so it is worked out once for each such pair.
        previous = np.roll(morphemes, 1)
        pairs, pair_numbers = np.unique(previous * len(tags) + morphemes, return_inverse=True)
        is_kept = []
        for pair in pairs.tolist():
            left, right = divmod(pair, len(tags))
            kind = boundaries.classify_boundary(tags[left], tags[right])
            is_kept.append(boundaries.FLAG_NAMES[kind] in self.kinds)
        return np.array(is_kept, bool)[pair_numbers]


def _classify_grammar(tag: str, tags: TagMap) -> int:
    if to_common_tag(tag).startswith("NNB"):
        return BOUND_NOUN
    is_closed = tags.classify_last(tag) in (TagClass.PARTICLE, TagClass.ENDING)
    if tags.classify_first(tag) is TagClass.VERB:
        return INFLECTED_VERB if is_closed else VERB_STEM
    return PARTICLE_OR_ENDING if is_closed else OTHER


def mark_morphemes(
    data: ByteArray, offsets: IntArray, analyses: pa.ChunkedArray, tags: TagMap, marking: Marking
) -> ByteArray:
    """Return a mark for each byte of some rows of text, given each row's analysis.

    An analysis has an item for each morpheme, with its length in bytes and its tag: that of
    학교에서 is `6/NNG 6/JKB `. Many rows share one, so only the distinct items are parsed.
    """
    row_analyses, distinct_analyses = number_distinct(
        analyses.cast(pa.large_string()).combine_chunks()
    )
    items, item_offsets = _split_analyses(distinct_analyses)
    item_numbers, distinct_items = number_distinct(items)
    try:
        parsed = [next(notation.parse_analysis(item)) for item in distinct_items.to_pylist()]
    except ValueError:
        raise _make_misfit_error() from None
    item_tags = [tag for _, tag in parsed]
    sizes = np.array([size for size, _ in parsed], np.int64)
    classes = np.array([marking.classify(tag, tags) for tag in item_tags], np.uint8)
    if (sizes < 1).any():
        raise _make_misfit_error()

    marks = np.zeros(len(data), np.uint8)
    does_fit = _write_marks(
        data,
        offsets,
        row_analyses,
        item_offsets,
        sizes[item_numbers],
        classes[item_numbers],
        marking.select_boundaries(item_tags, item_numbers),
        IS_SPACE,
        marks,
    )
    if not does_fit:
        raise _make_misfit_error()
    if marking.is_random:
        _shuffle_marks(data, offsets, marks, marking.seed % _SEED_RANGE)
    return marks


def _make_misfit_error() -> InputError:
    return InputError("the counts hold an analysis that does not fit its word. Count again.")


def _split_analyses(analyses: pa.Array) -> tuple[pa.Array, IntArray]:
    """Return the items of all analyses end to end, and the offsets of each analysis among them."""
    item_lists = pc.ascii_split_whitespace(pc.ascii_rtrim_whitespace(analyses))
    items = item_lists.flatten()
    is_present = to_integers(pc.not_equal(items, ""))  # an empty analysis splits into one ""
    offsets = to_offsets(is_present)[to_integers(item_lists.offsets)]
    return items.filter(is_present.astype(bool)), offsets


@jit
def _write_marks(
    data: ByteArray,
    offsets: IntArray,
    row_analyses: IntArray,
    item_offsets: IntArray,
    sizes: IntArray,
    classes: ByteArray,
    is_boundary_kept: BoolArray,
    is_space: BoolArray,
    marks: ByteArray,
) -> bool:
    """Walk each row by the sizes of its morphemes. Returns False if an analysis does not fit.

    Whitespace goes with the morpheme after it, so the mark of ␣학교 is on the space. A morpheme
    that opens a row or follows whitespace is marked whichever boundaries are kept.
    """
    for row in range(len(row_analyses)):
        at = offsets[row]
        end = offsets[row + 1]
        analysis = row_analyses[row]
        for item in range(item_offsets[analysis], item_offsets[analysis + 1]):
            if at >= end or data[at] & 0xC0 == 0x80:  # past the row, or inside a character
                return False
            start = at
            while at < end:
                width = measure_space(data, at, is_space)
                if width == 0:
                    break
                at += width
            follows_space = at > start
            if is_boundary_kept[item] or follows_space or start == offsets[row]:
                marks[start] = classes[item]
            at += sizes[item]
        if at < end:  # whitespace at the end, or a row with no analysis
            marks[at] = OTHER
    return True


@jit
def _shuffle_marks(data: ByteArray, offsets: IntArray, marks: ByteArray, seed: int) -> None:
    """Move the marks at random within each word. A row may hold several words."""
    for row in range(len(offsets) - 1):
        word_start = offsets[row]
        row_end = offsets[row + 1]
        for at in range(offsets[row], row_end + 1):
            if at == row_end or data[at] <= _LAST_BLANK:
                _shuffle_word(data, word_start, at, marks, seed)
                word_start = at + 1


@jit
def _shuffle_word(data: ByteArray, start: int, end: int, marks: ByteArray, seed: int) -> None:
    """Shuffle a word's marks among the places between two syllables, by Fisher and Yates's method.

    The random numbers are hashes of the seed and the word's own text. So a word is shuffled in
    the same way wherever it occurs, and whatever the order of the rows.
    """
    state = mix_hash(np.uint64(seed), np.uint64(1), _HASH_MULTIPLIER)
    places = np.empty(end - start, np.int64)
    place_count = 0
    for at in range(start, end):
        state = mix_hash(state, np.uint64(data[at]), _HASH_MULTIPLIER)
        previous = at - SYLLABLE_BYTES
        if previous >= start and is_syllable_at(data, at) and is_syllable_at(data, previous):
            places[place_count] = at
            place_count += 1
    for last in range(place_count - 1, 0, -1):
        state = mix_hash(state, np.uint64(last), _HASH_MULTIPLIER)
        here = places[last]
        there = places[np.int64(state >> np.uint64(16)) % (last + 1)]
        marks[here], marks[there] = marks[there], marks[here]
