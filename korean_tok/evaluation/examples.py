"""Picks a few sentences of the text, to show how each system cuts them."""

from collections.abc import Sequence
from typing import Any

from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.system import System
from korean_tok.support import hangul
from korean_tok.support.visible import format_token

_EXAMPLE_COUNT = 3
_GOOD_LENGTHS = range(15, 41)  # in characters
_MIN_KOREAN_SHARE = 0.65
_MIN_SENTENCE_WORDS = 3
_MAX_LENGTH = 60  # where no line has a good length, a longer one is cut short


def _is_korean(line: str) -> bool:
    syllables = sum(len(run) for run in hangul.SYLLABLE_RUN.findall(line))
    return syllables > _MIN_KOREAN_SHARE * len(line)


def _rank_line(line: str) -> tuple[bool, bool]:
    """Return a sort key that puts short Korean lines first, and of those the whole sentences."""
    is_short_korean = len(line) in _GOOD_LENGTHS and _is_korean(line)
    is_sentence = line.endswith("다.")
    return not is_short_korean, not is_sentence


def _format_tokens(system: System, text: str) -> list[str]:
    if not system.can_tokenize([text]):
        return []
    if system.tokenizer:
        return system.tokenizer.tokenize(text).tokens
    batch = Batch([text])
    tokens = system.start_pass().tokenize(batch)
    spans = zip(tokens.starts, tokens.ends, strict=True)
    return [format_token(batch.content[start:end]) for start, end in spans]


def choose_example_lines(lines: Sequence[str]) -> list[str]:
    """Return the few lines that are easiest to read."""
    return [line[:_MAX_LENGTH] for line in sorted(lines, key=_rank_line)[:_EXAMPLE_COUNT]]


def _make_example(text: str, systems: Sequence[System]) -> dict[str, Any]:
    return {"text": text, "tokens": [_format_tokens(system, text) for system in systems]}


def make_examples(lines: Sequence[str], systems: Sequence[System]) -> list[dict[str, Any]]:
    """Return a few of the lines, each with every system's tokens."""
    return [_make_example(text, systems) for text in choose_example_lines(lines)]


def make_shortest_example(lines: Sequence[str], systems: Sequence[System]) -> dict[str, Any] | None:
    """Return the shortest Korean sentence, or else any example, with every system's tokens."""
    if not lines:
        return None
    sentences = [
        line
        for line in lines
        if _is_korean(line) and line.endswith("다.") and len(line.split()) >= _MIN_SENTENCE_WORDS
    ]
    shortest = min(sentences or choose_example_lines(lines), key=len)
    return _make_example(shortest[:_MAX_LENGTH], systems)
