"""An analyser's output file, as a system to compare."""

import re
from collections.abc import Sequence
from pathlib import Path

from korean_tok.analysis.treebank import Labels, in_words
from korean_tok.corpus import decoding
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.reading import Reading
from korean_tok.evaluation.gold import GoldSet, Sentence
from korean_tok.support import hangul
from korean_tok.support.errors import InputError


def is_analysis(path: Path) -> bool:
    """For a file that is no tokenizer: whether it is Korean text in some gold format."""
    try:
        with path.open("rb") as stream:
            head = next(decoding.decoded_blocks(stream, str(path), None))[: 1 << 16]
    except (InputError, OSError):
        return False
    if re.match(r'[\s\[]*\{\s*"', head):
        return bool(re.search(r'"word_id"', head, re.IGNORECASE))
    return "\0" not in head and hangul.count_korean(head) > 0


def _respaced(words: Sequence[Word], sentence: Sentence) -> list[Word] | None:
    """The words with the gold's whitespace between them. None if they are another text."""
    found, at, text = [], len(sentence.text) - len(sentence.text.lstrip()), sentence.text
    for word in words:
        if not text.startswith(surface := word.surface, at):
            return None
        rest = text[at + len(surface) :]
        found.append(word._replace(after=rest[: len(rest) - len(rest.lstrip())]))
        at += len(surface) + len(found[-1].after)
    return found if at == len(text) else None


def _matched(
    path: Path, read: Sequence[list[Word]], golds: Sequence[GoldSet]
) -> Labels | tuple[int, str]:
    """The labels or, if they do not fit, how many sentences did and what is wrong."""
    expected = [(gold.name, n, one) for gold in golds for n, one in enumerate(gold.sentences, 1)]
    labels = {}
    for number, (words, (name, own, sentence)) in enumerate(zip(read, expected, strict=False), 1):
        if (spaced := _respaced(words, sentence)) is None:
            theirs, ours = labelled.text_of(words).split(), sentence.text.split()
            at = next(
                (i for i, (a, b) in enumerate(zip(theirs, ours, strict=False)) if a != b),
                min(len(theirs), len(ours)),
            )
            found, wanted = (" ".join(side[at : at + 3]) for side in (theirs, ours))
            return number - 1, (
                f"{path}, sentence {number}, word {at + 1}: it has {found!r} where sentence {own} "
                f"of {name} has {wanted!r}"
            )
        labels[sentence.text] = spaced
    if len(read) != len(expected):
        first = min(len(read), len(expected))
        return first, (
            f"{path}, sentence {first + 1}: it has {len(read):,} sentences, and the gold has "
            f"{len(expected):,}"
        )
    return Labels(labels)


def read(path: Path, golds: Sequence[GoldSet], encoding: str | None) -> Labels:
    """The file must have the sentences of one gold set, or of all in turn."""
    if not golds:
        raise InputError(
            f"{path} is no tokenizer. If it is an analyser's output, give compare the --gold whose "
            "sentences it has."
        )
    found = labelled.sentences(decoding.file_lines(path, encoding), str(path), Reading(strict=True))
    sentences, faults = [in_words(words) for words in found if words], []
    for candidates in (*([gold] for gold in golds), golds):
        result = _matched(path, sentences, candidates)
        if isinstance(result, Labels):
            return result
        faults.append(result)
    _, fault = max(faults, key=lambda pair: pair[0])
    raise InputError(f"{fault}. Analyse the gold's own sentences, in their order.")
