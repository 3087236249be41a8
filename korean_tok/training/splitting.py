"""The split patterns: where text is cut before any merge applies."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow.compute as pc
import regex

from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.tokenizer.patterns import PRESETS
from korean_tok.training.pieces import Pieces

# What a method may add to a preset's run of letters: closing marks, or more Korean words first.
CLOSING_MARKS = r"[.,?!)]*"
MORE_WORDS = r"(?: [가-힣]\p{L}*)*" + CLOSING_MARKS
_LETTERS = r"\p{L}+"
# A literal that may bound a syllable, a code point, a named property, or a back-reference.
_TELLS_SYLLABLES_APART = regex.compile(
    r"[\u1100-\u11ff가-\U0010ffff]|\\[uUxNgk1-9]|\(\?P=|\\[pP]\{[^}]{3}"
)


def pattern_for(name: str, digits: int | None, run_on: str = "") -> str:
    """A preset's regular expression, adjusted; any other name is one already."""
    if name not in PRESETS:
        if digits or regex.fullmatch(r"[\w-]*", name):
            raise InputError(
                f"--pattern {name} is not one of {', '.join(PRESETS)}. A regular expression of "
                "your own must match text, and carry its own rule for --digits."
            )
        return name
    pattern = PRESETS[name]
    if digits:
        rule = r"\p{N}" + (f"{{1,{digits}}}" if digits > 1 else "")
        pattern = regex.sub(r"\|( \?)?\\p\{N\}[^|]*\|", lambda _: f"|{rule}|", pattern)
    if not run_on:
        return pattern
    number = r"\p{N}*" * (name == "gpt2" and not digits)  # as in 2020년, unless digits have a rule
    return pattern.replace(_LETTERS, number + _LETTERS + run_on)


def _compiled(pattern: str) -> Any:
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"--pattern is not a regular expression: {error}. Fix it.") from error


def _lengths(pattern: Any, text: str, matched: int, between: int) -> Iterator[int]:
    """The lengths of the matches and of the gaps between them, each times its sign."""
    done = 0
    for match in pattern.finditer(text):
        start, end = match.span()
        if start > done:
            yield between * (start - done)
        if end > start:
            yield matched * (end - start)
        done = end
    if done < len(text):
        yield between * (len(text) - done)


def pre_tokenize(pieces: Pieces, pattern: str, *, drop_gaps: bool = False) -> Pieces:
    """Cut as a `tokenizer.json` does: each match is a chunk, and so is each gap."""
    compiled, between = _compiled(pattern), -1 if drop_gaps else 1
    alike = not _TELLS_SYLLABLES_APART.search(pattern.replace("가-힣", ""))
    return pieces.split(lambda text: _lengths(compiled, text, 1, between), by_shape=alike)


def cut_out(pieces: Pieces, tokens: Sequence[str]) -> Pieces:
    """Cut tokens out, so that nothing is learnt from their letters."""
    pattern, column = compile_any_of(tokens), pieces.column()
    if not any(pc.any(pc.match_substring(column, token)).as_py() for token in tokens):
        return pieces
    alike = not hangul.SYLLABLES.search("".join(tokens))
    return pieces.split(lambda text: _lengths(pattern, text, -1, 1), by_shape=alike)
