"""Reads an analyser's saved output, so that the file can be compared as a system.

The user runs any analyser on the gold's sentences, and saves what it prints, or writes that in any
gold format.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.function import remove_subword_marks
from korean_tok.analysis.restoring import RestoringAnalyser, Slice, slice_sentence
from korean_tok.analysis.tags import ANY_SET
from korean_tok.analysis.treebank import GOLD, compose_word, normalize_sentence
from korean_tok.corpus import decoding
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.formats.labelled_cells import parse_printed_pairs
from korean_tok.corpus.formats.labelled_word import are_too_long, merge_groups
from korean_tok.corpus.reading import Reading
from korean_tok.evaluation import sentence_matching
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.sentence_matching import Expected, Matches, Mismatch
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_HEAD_CHARACTERS = 1 << 16  # how much of a file is looked at to tell what it is
_NESTED_LIST_START = re.compile(r'\s*\[\s*\[[\s\[]*"')  # no tokenizer's JSON starts so
_MORPHEME_KEY = re.compile(r'"(word_id|morp|tag|pos)"\s*:', re.IGNORECASE)  # Modu's, and others'
_MIN_MARKED_SHARE = 0.1  # of a file's pieces; fewer are taken for text, as in ##맛집

# The analyses of each text. Gold may have a sentence several times, with other morphemes each time.
_AnalysesByText = Mapping[str, Sequence[Sequence[Word]]]


@dataclass(frozen=True, eq=False)
class AnalysisFile(RestoringAnalyser):
    """An analyser that plays a file back. Each time that a text comes, it has its next analysis."""

    tags = ANY_SET

    analyses: _AnalysesByText
    analyses_by_gold: Mapping[str, _AnalysesByText] = field(default_factory=dict)
    _times_seen: Counter[str] = field(default_factory=Counter)

    def rewind(self, gold_name: str | None) -> "AnalysisFile":
        """Return a copy for one pass over a gold set or, with no name, over any other text."""
        if gold_name and gold_name in self.analyses_by_gold:
            return AnalysisFile(self.analyses_by_gold[gold_name])
        return AnalysisFile(self.analyses)

    def identity(self) -> Identity:
        return Identity(GOLD)

    def covers(self, texts: Sequence[str]) -> bool:
        return all(text in self.analyses for text in texts)

    def _slice_text(self, text: str) -> list[Slice]:
        versions = self.analyses[text]
        words = versions[self._times_seen[text] % len(versions)]
        self._times_seen[text] += 1
        return slice_sentence(text, words)


def is_analysis_file(path: Path) -> bool:
    """Say whether a file, which is known to be no tokenizer, could be Korean in a gold format."""
    try:
        with path.open("rb") as stream:
            first_block = next(decoding.decode_blocks(stream, str(path), None))
    except (InputError, OSError):
        return False
    head = first_block[:_HEAD_CHARACTERS]
    if parse_printed_pairs(head) or _NESTED_LIST_START.match(head):
        return True
    if labelled.JSON_START.match(head):
        return bool(_MORPHEME_KEY.search(head))
    return "\0" not in head and hangul.count_korean(head) > 0


def _is_bare(word: Word) -> bool:
    """Whether it is only a piece that stood between spaces."""
    return not word.tags and list(word.morphemes) == [word.surface]


def _remove_marks(parsed: list[list[Word] | None]) -> list[list[Word] | None]:
    """Return a file of subword tokens, such as `학교 ##에`, as plain pieces. Leave any other."""
    words = [word for sentence in parsed for word in sentence or ()]
    if not all(map(_is_bare, words)):
        return parsed
    marked = sum(remove_subword_marks(word.surface) != word.surface for word in words)
    if marked < _MIN_MARKED_SHARE * len(words):
        return parsed
    sentences: list[list[Word] | None] = []
    for sentence in parsed:
        text = " ".join(remove_subword_marks(word.surface) for word in sentence or ())
        sentences.append([Word(piece, [piece], []) for piece in text.split()])
    return sentences


def _match(parsed: Sequence[list[Word] | None], expected: Sequence[Expected]) -> Matches | Mismatch:
    """Find each gold sentence's words among what was read from the file."""
    analyses = [words for words in parsed if words]
    blanks = len(parsed) - len(analyses)
    words = [word for sentence in analyses for word in sentence]
    mismatch = None
    if any(word.surface for word in words):
        result = sentence_matching.match_by_text(
            [normalize_sentence(sentence) for sentence in analyses], expected, blanks
        )
        # Bare pieces between spaces, such as `가 ㄴ다`, may be restored forms and not the text.
        if not isinstance(result, Mismatch) or not all(map(_is_bare, words)):
            return result
        mismatch = result

    if len(parsed) == len(expected):  # each blank then stands where a sentence is missing
        analyses = [sentence or [] for sentence in parsed]
    composed = [[compose_word(word) for word in sentence] for sentence in analyses]
    result = sentence_matching.match_by_morphemes(composed, expected, blanks)
    if mismatch and isinstance(result, Mismatch):
        return mismatch
    return result


def _list_characters(text: str) -> set[str]:
    return set(unicodedata.normalize("NFKC", text).casefold())


def _holds_more_than_its_text(sentence: Word) -> bool:
    """Undoing a contraction adds a few Korean letters to a text, and never anything else."""
    added = _list_characters("".join(sentence.morphemes)) - _list_characters(sentence.surface)
    if any(not hangul.count_korean(char) for char in added):
        return True
    return are_too_long(sentence.surface, sentence.morphemes)


def _check_morphemes(path: Path, matches: Matches) -> None:
    """Refuse a file in a notation that we do not know, whose tags or marks were taken for text."""
    sentences = [merge_groups(labelled.join_words(words), words) for words in matches if words]
    misread = list(filter(_holds_more_than_its_text, sentences))
    if 2 * len(misread) > len(sentences):
        example = misread[0]
        raise InputError(
            f"{path}: expected the morphemes of {example.surface[:40]!r}, but saw more than that "
            f"text has, as in {' '.join(example.morphemes)[:40]!r}. Give each morpheme once, "
            "between spaces, with any tag after a slash: 학교/NNG 에/JKB"
        )


def _build_analyser(golds: Sequence[GoldSet], matches: Matches) -> AnalysisFile:
    """`matches` has an item for each sentence of each gold set, in turn."""
    remaining = iter(matches)
    analyses = defaultdict(list)
    analyses_by_gold = {}
    for gold in golds:
        own_analyses = defaultdict(list)
        for sentence in gold.sentences:
            words = next(remaining) or alignment.align_to_words(sentence.text, [])
            analyses[sentence.text].append(words)
            own_analyses[sentence.text].append(words)
        analyses_by_gold[gold.name] = dict(own_analyses)
    return AnalysisFile(dict(analyses), analyses_by_gold)


def read_analyses(path: Path, golds: Sequence[GoldSet], encoding: str | None) -> AnalysisFile:
    """Return the file as an analyser, which looks each gold sentence up.

    The file must have the sentences of one gold set, or of all of them in turn.
    """
    if not golds:
        raise InputError(
            f"{path} is no tokenizer. If it is an analyser's output, give compare the --gold whose "
            "sentences it has."
        )
    lines = decoding.read_file_lines(path, encoding)
    parsed = list(labelled.read_sentences(lines, str(path), Reading(strict=True), is_output=True))
    parsed = _remove_marks(parsed)

    choices: list[Sequence[GoldSet]] = [[gold] for gold in golds]
    if len(golds) > 1:
        choices.append(golds)
    found = []
    mismatches = []
    for chosen in choices:
        expected = [
            Expected(sentence.text, f"sentence {number} of {gold.name}")
            for gold in chosen
            for number, sentence in enumerate(gold.sentences, 1)
        ]
        result = _match(parsed, expected)
        if isinstance(result, Mismatch):
            mismatches.append(result)
        else:
            found.append((chosen, result))
    if found:
        chosen, matches = min(found, key=lambda choice: choice[1].count(None))
        _check_morphemes(path, matches)
        return _build_analyser(chosen, matches)
    # The gold that matched furthest is most likely the one that the user meant.
    closest = max(mismatches, key=lambda mismatch: mismatch.matching_sentences)
    raise InputError(
        f"{path}, {closest.message}. Analyse the gold's own sentences, in their order."
    )
