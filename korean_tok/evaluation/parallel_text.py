"""Reads Korean texts with their English translations, and counts the tokens of both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.decoding import read_file_lines
from korean_tok.corpus.named_fields import Field, read_corpus_items
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.records import NoRecordsError
from korean_tok.corpus.texts import check_nfd
from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.figures import LOWER, Figure, estimate_figures, mark_not_applicable
from korean_tok.evaluation.statistics import CountArray, Estimate, group_rows
from korean_tok.evaluation.system import System
from korean_tok.support import hangul
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

_KOREAN_NAMES = ("ko", "kor", "korean", "kor_Hang", "sentence_kor_Hang", "한국어")
_ENGLISH_NAMES = ("en", "eng", "english", "eng_Latn", "sentence_eng_Latn", "영어")
_BATCH_CHARACTERS = 100_000
_MAX_KOREAN_IN_ENGLISH = 0.1  # of its characters; an English text may quote a name
_MAX_MISPLACED_SHARE = 0.2  # of the pairs; a few are only a number or a name


class Pair(NamedTuple):
    korean: str
    english: str


class PairCounts(NamedTuple):
    korean_tokens: CountArray
    english_tokens: CountArray


class PairScore(NamedTuple):
    figures: dict[str, Estimate]
    lost_share: float | None  # of the characters, in the language that loses the most


FIGURES: tuple[Figure[PairCounts], ...] = (
    Figure(
        "korean_tokens", "Korean tokens", lambda total: total.korean_tokens, places=0, better=LOWER
    ),
    Figure(
        "english_tokens",
        "English tokens",
        lambda total: total.english_tokens,
        places=0,
        better=LOWER,
    ),
    # No value is the best, since a tokenizer can lower it by being poor at English.
    Figure(
        "korean_per_english",
        "Korean over English",
        lambda total: total.korean_tokens / total.english_tokens,
        places=2,
    ),
)


def _read_aligned_files(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Read two text files whose lines match. The one that has more Korean is the Korean."""
    sides = []
    for file in corpus.files:
        if not file.path:
            raise InputError(f"{file.name} is not a local file. Save it, and give its path.")
        numbered_lines = read_file_lines(Path(file.path), corpus.reading.options.encoding)
        lines = [line for _, line in numbered_lines]
        while lines and not lines[-1].strip():
            lines.pop()
        sides.append(list(check_nfd(lines, file.name, corpus.reading)))
    if len(sides[0]) != len(sides[1]):
        first, second = corpus.files
        raise InputError(
            f"{first.name} has {len(sides[0]):,} lines and {second.name} has {len(sides[1]):,}. "
            "Give --parallel two files whose lines match, or one table."
        )
    sides.sort(key=lambda lines: sum(map(hangul.count_korean, lines)), reverse=True)
    return zip(sides[0], sides[1], strict=True)


def _is_pair(record: object) -> bool:
    return isinstance(record, tuple | list) and len(record) == 2


def _read_records(
    corpus: Corpus, korean_field: str | None, english_field: str | None
) -> Iterator[tuple[str, str]]:
    fields = [
        Field("Korean", _KOREAN_NAMES, "--korean-field", korean_field),
        Field("English", _ENGLISH_NAMES, "--english-field", english_field),
    ]
    records = [
        {"ko": record[0], "en": record[1]} if _is_pair(record) else record
        for record in corpus.records or ()
    ]
    for _, (korean, english) in read_corpus_items(corpus.add_records(records), fields):
        yield " ".join(korean), " ".join(english)


def _is_misplaced(pair: Pair) -> bool:
    """Return whether the Korean side has no Korean, or the English side has much."""
    if not hangul.count_korean(pair.korean):
        return True
    return hangul.count_korean(pair.english) > _MAX_KOREAN_IN_ENGLISH * len(pair.english)


def _holds_records(corpus: Corpus) -> bool:
    """Return whether the first file is a table or records. If its fields are unknown, raise."""
    trial = replace(corpus, reading=Reading(corpus.reading.options, deferred_warnings=[]))
    try:
        next(_read_records(trial, None, None), None)
    except NoRecordsError:
        return corpus.records is not None
    return True


def read_pairs(corpus: Corpus, korean_field: str | None, english_field: str | None) -> list[Pair]:
    """Read any tables or records that have both languages, or two texts of one language each."""
    names_fields = korean_field or english_field
    if len(corpus.files) == 2 and not names_fields and not _holds_records(corpus):
        rows = list(_read_aligned_files(corpus))
    else:
        rows = list(_read_records(corpus, korean_field, english_field))
        corpus.reading.log_summary()
    pairs = [Pair(korean.strip(), english.strip()) for korean, english in rows]
    pairs = [pair for pair in pairs if pair.korean and pair.english]
    if not pairs:
        raise InputError(f"{corpus.name} has no Korean text with its English. Check the file.")
    if len(pairs) < len(rows):
        log.warning("%s: rows left out for an empty side: %d.", corpus.name, len(rows) - len(pairs))

    misplaced = [pair for pair in pairs if _is_misplaced(pair)]
    if len(misplaced) > _MAX_MISPLACED_SHARE * len(pairs):
        korean, english = misplaced[0]
        raise InputError(
            f"{corpus.name}: {len(misplaced):,} of its {len(pairs):,} pairs are not Korean with "
            f"English, such as {korean[:30]!r} with {english[:30]!r}. For a table, name its "
            "columns with --korean-field and --english-field."
        )
    return pairs


def _measure_language(system: System, texts: Sequence[str]) -> tuple[CountArray, float]:
    """Return each text's number of tokens, and the share of all their characters that is lost."""
    token_counts = []
    lost_characters = 0
    for some_texts in batched(texts, _BATCH_CHARACTERS):
        tokens = system.tokenize(Batch(some_texts))
        token_counts.append(tokens.token_counts)
        lost_characters += len(tokens.lost_bytes)
    return np.concatenate(token_counts), lost_characters / sum(map(len, texts))


def score_pairs(system: System, pairs: Sequence[Pair]) -> PairScore:
    """Return what the pairs cost a tokenizer in each language. An analyser has no figures."""
    if system.tokenizer is None:
        return PairScore(mark_not_applicable(FIGURES), lost_share=None)
    korean_tokens, korean_lost = _measure_language(system, [pair.korean for pair in pairs])
    english_tokens, english_lost = _measure_language(system, [pair.english for pair in pairs])
    counts = np.stack(PairCounts(korean_tokens, english_tokens), axis=1)
    figures = estimate_figures(group_rows(counts), PairCounts, FIGURES)
    return PairScore(figures, max(korean_lost, english_lost))
