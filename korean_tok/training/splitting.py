"""The pre-tokenizer: cutting text into chunks by a split pattern, before anything is learnt.

A split pattern is a regular expression. Its chunks are roughly words, numbers and runs of
punctuation, and no token crosses from one chunk to the next.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from korean_tok.corpus.column_bytes import unflatten
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import hangul
from korean_tok.support.arrays import BoolArray, ByteArray, IntArray
from korean_tok.support.errors import InputError
from korean_tok.support.jit import jit
from korean_tok.tokenizer.patterns import PRESETS
from korean_tok.training.flat_arrays import is_syllable_at, number_distinct
from korean_tok.training.text_rows import TextRows

# What a method may let follow a preset's run of letters, in the same chunk.
CLOSING_MARKS = r"[.,?!)]*"  # as in 했다.
MORE_WORDS = r"(?: [가-힣]\p{L}*)*" + CLOSING_MARKS  # Korean words first, as in 할 수 있다.

_LETTERS = r"\p{L}+"
# A preset's alternative for numbers, from one | to the next, such as `| ?\p{N}+|`.
_NUMBER_RULE = regex.compile(r"\|( \?)?\\p\{N\}[^|]*\|")
# Anything in a pattern that might match some syllables and not others.
_TELLS_SYLLABLES_APART = regex.compile(
    r"[\u1100-\u11ff가-\U0010ffff]"  # a literal that may be a syllable, or bound a range of them
    r"|\\[uUxN]"  # a character given by its code or name
    r"|\\[gk1-9]|\(\?P="  # a back-reference
    r"|\\[pP]\{[^}]{3}"  # a property that may be narrower than a category such as \p{L}
)
_TEXTS_PER_BATCH = 1 << 16  # how many are held as Python strings at once

# Takes a text, and gives the length in characters of each of its parts. The length of a part that
# is to be dropped is negative.
_MeasureParts = Callable[[str], Iterable[int]]


def resolve_pattern(name: str, max_digits: int | None, after_letters: str = "") -> str:
    """Return the regular expression that a value of `--pattern` stands for.

    Args:
        name: A preset's name, or else a regular expression, which is returned as it is.
        max_digits: The most digits in a chunk, in place of the preset's own rule.
        after_letters: What may follow the preset's run of letters, such as `CLOSING_MARKS`.
    """
    if name not in PRESETS:
        looks_like_name = regex.fullmatch(r"[\w-]*", name)
        if max_digits or looks_like_name:
            raise InputError(
                f"--pattern {name} is not one of {', '.join(PRESETS)}. A regular expression of "
                "your own must match text, and carry its own rule for --digits."
            )
        return name

    pattern = PRESETS[name]
    if max_digits:
        number_rule = r"\p{N}" if max_digits == 1 else rf"\p{{N}}{{1,{max_digits}}}"
        pattern = _NUMBER_RULE.sub(lambda _: f"|{number_rule}|", pattern)
    if after_letters:
        word_rule = _LETTERS + after_letters
        if name == "gpt2" and not max_digits:
            # Digits have no limit here, so a word may also keep its number, as in 2020년.
            word_rule = r"\p{N}*" + word_rule
        pattern = pattern.replace(_LETTERS, word_rule)
    return pattern


def pre_tokenize(rows: TextRows, pattern: str, *, drop_gaps: bool = False) -> TextRows:
    """Cut each row into chunks, as a `tokenizer.json` does. Each chunk keeps its row's count.

    Each match is a chunk. So is the text between two matches, unless `drop_gaps` is set.
    """
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"--pattern is not a regular expression: {error}. Fix it.") from error
    # The range of all syllables treats them alike, though it is written with two of them.
    tells_apart = _TELLS_SYLLABLES_APART.search(pattern.replace("가-힣", ""))
    return _split_rows(
        rows,
        lambda text: _measure_parts(compiled, text, drop_gaps=drop_gaps),
        syllables_alike=not tells_apart,
    )


def cut_out(rows: TextRows, tokens: Sequence[str]) -> TextRows:
    """Remove these tokens from the rows and cut there, so that nothing is learnt from them."""
    column = rows.column()
    if not any(pc.any(pc.match_substring(column, token)).as_py() for token in tokens):
        return rows
    pattern = compile_any_of(tokens)
    return _split_rows(
        rows,
        lambda text: _measure_parts(pattern, text, drop_matches=True),
        syllables_alike=not hangul.SYLLABLE_RUN.search("".join(tokens)),
    )


def _measure_parts(
    pattern: "regex.Pattern[str]", text: str, *, drop_matches: bool = False, drop_gaps: bool = False
) -> Iterator[int]:
    """Yield the lengths of the matches and of the gaps between them, negated for a dropped part."""
    done = 0
    for match in pattern.finditer(text):
        start, end = match.span()
        if start > done:
            yield -(start - done) if drop_gaps else start - done
        if end > start:
            yield -(end - start) if drop_matches else end - start
        done = end
    if done < len(text):
        yield -(len(text) - done) if drop_gaps else len(text) - done


def _split_rows(rows: TextRows, measure: _MeasureParts, *, syllables_alike: bool) -> TextRows:
    """Cut each row into the parts that `measure` finds.

    `measure` is slow, so it runs once for each distinct *shape* of row. If it treats all syllables
    alike, a row's shape is its text with every syllable written as 가. Then 학교에서 and 도서관에
    share one call, which is far faster. Otherwise the shape is just the text.
    """
    shape_data = rows.data
    if syllables_alike:
        shape_data = rows.data.copy()
        _blank_syllables(shape_data)
    row_shapes, shapes = number_distinct(unflatten(shape_data, rows.offsets))

    lengths: list[int] = []  # of the parts of all shapes, end to end
    ends = [0]
    for first in range(0, len(shapes), _TEXTS_PER_BATCH):
        batch = shapes[first : first + _TEXTS_PER_BATCH].view(pa.large_string())
        for text in batch.to_pylist():
            lengths += measure(text)
            ends.append(len(lengths))
    shape_offsets = np.array(ends, np.int64)

    part_count = np.diff(shape_offsets)[row_shapes].sum()
    starts = np.empty(part_count, np.int64)
    is_kept = np.empty(part_count, bool)
    part_lengths = np.array(lengths, np.int64)
    _locate_parts(rows.data, rows.offsets, row_shapes, shape_offsets, part_lengths, starts, is_kept)
    parts = rows.cut_at(starts)
    if is_kept.all():
        return parts
    return parts.take(np.flatnonzero(is_kept))


@jit
def _blank_syllables(data: ByteArray) -> None:
    """Overwrite every syllable with 가, which is EA B0 80 in UTF-8."""
    for at in range(len(data) - 2):
        if is_syllable_at(data, at):
            data[at] = 0xEA
            data[at + 1] = 0xB0
            data[at + 2] = 0x80


@jit
def _locate_parts(
    data: ByteArray,
    offsets: IntArray,
    row_shapes: IntArray,
    shape_offsets: IntArray,
    part_lengths: IntArray,
    starts: IntArray,
    is_kept: BoolArray,
) -> None:
    """Fill `starts` with the byte where each part of each row starts, and fill `is_kept`."""
    part = 0
    for row in range(len(row_shapes)):
        at = offsets[row]
        shape = row_shapes[row]
        for index in range(shape_offsets[shape], shape_offsets[shape + 1]):
            starts[part] = at
            is_kept[part] = part_lengths[index] > 0
            part += 1
            for _ in range(abs(part_lengths[index])):
                # A character's first byte tells its width. This hot loop adds instead of branching.
                at += 1 + (data[at] >= 0xC0) + (data[at] >= 0xE0) + (data[at] >= 0xF0)
