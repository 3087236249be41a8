"""Reads an analyser's saved output, so that the file can be compared as a system.

The user runs any analyser on the gold's sentences, and saves its output in any gold format.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.restoring import get_leading_space
from korean_tok.analysis.treebank import TreebankAnalyser, normalize_sentence
from korean_tok.corpus import decoding
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.reading import Reading
from korean_tok.evaluation.gold import GoldSet
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_HEAD_CHARACTERS = 1 << 16  # how much of a file is looked at to tell what it is
_JSON_START = re.compile(r'[\s\[]*\{\s*"')  # an object and its first key, perhaps inside lists
_MODU_KEY = re.compile(r'"word_id"', re.IGNORECASE)  # Modu's is the only gold format in JSON
_WORDS_QUOTED = 3  # in an error


class _Mismatch(NamedTuple):
    """Why a file does not have the sentences of some gold."""

    matching_sentences: int  # before the first that differs
    message: str


def is_analysis_file(path: Path) -> bool:
    """Say whether a file, which is known to be no tokenizer, could be Korean in a gold format."""
    try:
        with path.open("rb") as stream:
            first_block = next(decoding.decode_blocks(stream, str(path), None))
    except (InputError, OSError):
        return False
    head = first_block[:_HEAD_CHARACTERS]
    if _JSON_START.match(head):
        return bool(_MODU_KEY.search(head))
    return "\0" not in head and hangul.count_korean(head) > 0


def _copy_spacing(words: Sequence[Word], text: str) -> list[Word] | None:
    """Return the words with the whitespace that `text` has after each, or None if it differs."""
    spaced_words = []
    position = len(get_leading_space(text))
    for word in words:
        if not text.startswith(word.surface, position):
            return None
        position += len(word.surface)
        space = get_leading_space(text[position:])
        position += len(space)
        spaced_words.append(word._replace(after=space))
    return spaced_words if position == len(text) else None


def _find_first_difference(text: str, gold_text: str) -> tuple[int, str, str]:
    """Return the index of the first word that differs, and a few words of each text from there."""
    words = text.split()
    gold_words = gold_text.split()
    index = 0
    while index < min(len(words), len(gold_words)) and words[index] == gold_words[index]:
        index += 1
    quoted = slice(index, index + _WORDS_QUOTED)
    return index, " ".join(words[quoted]), " ".join(gold_words[quoted])


def _match_sentences(
    path: Path, analyses: Sequence[list[Word]], golds: Sequence[GoldSet]
) -> TreebankAnalyser | _Mismatch:
    """Pair the file's sentences with those of the gold sets, taken one set after another."""
    expected = []
    for gold in golds:
        for gold_number, sentence in enumerate(gold.sentences, 1):
            expected.append((sentence.text, f"sentence {gold_number} of {gold.name}"))

    words_by_text = {}
    for index, (words, (gold_text, gold_place)) in enumerate(zip(analyses, expected, strict=False)):
        spaced_words = _copy_spacing(words, gold_text)
        if spaced_words is None:
            word_index, actual, wanted = _find_first_difference(
                labelled.join_words(words), gold_text
            )
            return _Mismatch(
                index,
                f"{path}, sentence {index + 1}, word {word_index + 1}: it has {actual!r} where "
                f"{gold_place} has {wanted!r}",
            )
        words_by_text[gold_text] = spaced_words

    if len(analyses) != len(expected):
        matching = min(len(analyses), len(expected))
        return _Mismatch(
            matching,
            f"{path}, sentence {matching + 1}: it has {len(analyses):,} sentences, and the gold "
            f"has {len(expected):,}",
        )
    return TreebankAnalyser(words_by_text)


def read_analyses(path: Path, golds: Sequence[GoldSet], encoding: str | None) -> TreebankAnalyser:
    """Return the file as an analyser, which looks each gold sentence up.

    The file must have the sentences of one gold set, or of all of them in turn.
    """
    if not golds:
        raise InputError(
            f"{path} is no tokenizer. If it is an analyser's output, give compare the --gold whose "
            "sentences it has."
        )
    lines = decoding.read_file_lines(path, encoding)
    parsed = labelled.read_sentences(lines, str(path), Reading(strict=True))
    analyses = [normalize_sentence(words) for words in parsed if words]

    each_alone = [[gold] for gold in golds]
    mismatches = []
    for candidates in [*each_alone, golds]:
        result = _match_sentences(path, analyses, candidates)
        if isinstance(result, TreebankAnalyser):
            return result
        mismatches.append(result)
    # The gold that matched furthest is most likely the one that the user meant.
    closest = max(mismatches, key=lambda mismatch: mismatch.matching_sentences)
    raise InputError(f"{closest.message}. Analyse the gold's own sentences, in their order.")
