"""Sentences that a file labels with morphemes: checking the labels, and using them as an analyser.

`corpus/formats/labelled.py` parses the files. They serve as gold to score against, as the saved
output of another analyser, and as a corpus to train on under `--segmenter gold`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.restoring import RestoringAnalyser, Slice, slice_sentence
from korean_tok.analysis.tags import ANY_SET
from korean_tok.corpus import decoding, texts
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.formats.labelled_word import merge_groups
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import Member
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

GOLD = "gold"

# In correct gold, less than this share of the Korean words have morphemes that look implausible.
_MAX_IMPLAUSIBLE_SHARE = 0.02
# A file counts as labelled if more than one Korean word in this many has several morphemes.
_WORDS_PER_SPLIT_WORD = 20


@dataclass(frozen=True, eq=False)
class TreebankAnalyser(RestoringAnalyser):
    """An analyser that knows only some sentences, and looks up the morphemes of each."""

    tags = ANY_SET

    sentences: Mapping[str, Sequence[Word]]  # the words of each sentence, by its text

    def identity(self) -> Identity:
        return Identity(GOLD)

    def covers(self, texts: Sequence[str]) -> bool:
        return all(text in self.sentences for text in texts)

    def _slice_text(self, text: str) -> list[Slice]:
        if text not in self.sentences:
            raise InputError(
                f"the labels have no sentence {text[:60]!r}, which a special token or its length "
                "has cut out of a longer one. Remove that sentence."
            )
        return slice_sentence(text, self.sentences[text])


def compose_word(word: Word) -> Word:
    """Compose the Hangul of a word's surface and morphemes."""
    morphemes = [hangul.compose(morpheme) for morpheme in word.morphemes]
    return word._replace(surface=hangul.compose(word.surface), morphemes=morphemes)


def normalize_sentence(rows: list[Word]) -> list[Word]:
    """Return a sentence as words with composed Hangul, from the rows that a file has for it.

    Most formats have a row for each word. A row that holds a whole sentence is split.
    """
    words = []
    for row in map(compose_word, rows):
        if len(row.surface.split()) < 2 or (len(rows) > 1 and len(row.morphemes) < 2):
            words.append(row)
            continue
        pairs = list(zip(row.morphemes, merge_groups("", [row]).tags, strict=True))
        words += alignment.align_to_words(row.surface.rstrip(), pairs)
        if len(rows) > 1:
            words[-1] = words[-1]._replace(after=row.after)
    return words


def check_labels(path: object, sentences: list[list[Word]]) -> list[list[Word]]:
    """Check that a file's words are really labelled, and return the sentences to use.

    A few implausible labels are normal, and are kept. If there are more, those words lose their
    morphemes, and so are not scored. That gives a warning, or an error if it is half of the words
    that have morphemes. A treebank may leave most words without any, as UD's PUD does.
    """
    korean_words = _list_korean_words(sentences)
    implausible = [word for word in korean_words if not alignment.is_plausible(word)]
    if len(implausible) <= _MAX_IMPLAUSIBLE_SHARE * len(korean_words):
        unscored = [word for word in korean_words if not word.morphemes]
    else:
        unscored = implausible
        sentences = [[_drop_implausible_labels(word) for word in words] for words in sentences]
    if not unscored:
        return sentences

    example = unscored[0]
    example_morphemes = " + ".join(example.morphemes)[:60] or "none"
    problem = (
        f"{path}: {len(unscored):,} of {len(korean_words):,} Korean words have no morphemes, or "
        f"ones that are not their own, as {example.surface[:30]} has {example_morphemes}"
    )
    labelled_count = sum(1 for word in korean_words if word.morphemes)
    misread = [word for word in implausible if word.morphemes]
    if 2 * len(misread) >= labelled_count:
        raise InputError(
            f"{problem}. Expected morphemes that spell their word, as 학교 + 에 do 학교에. "
            "Check its separators, and that it lists every morpheme."
        )
    log.warning("%s. They are not scored, so the figures are for the other words alone.", problem)
    return sentences


def _list_korean_words(sentences: Iterable[list[Word]]) -> list[Word]:
    return [word for words in sentences for word in words if hangul.count_korean(word.surface)]


def _drop_implausible_labels(word: Word) -> Word:
    if alignment.is_plausible(word):
        return word
    return word._replace(morphemes=[])


def load_treebank(files: Iterable[Source], options: ReadOptions) -> TreebankAnalyser:
    """Read labelled files into an analyser of their sentences, for `--segmenter gold`.

    A sentence that is labelled twice gets the labels that sort first, so that the order of the
    files changes nothing.
    """
    reading = Reading(options, deferred_warnings=[])
    sentences: list[list[Word]] = []
    for file in files:
        sentences.extend(texts.read_each_member(file, reading, lambda _: None, _read_sentences))
    sentences.sort(key=repr, reverse=True)  # in the dict, the last one wins
    return TreebankAnalyser({labelled.join_words(words): words for words in sentences})


def _read_sentences(member: Member, reading: Reading) -> Iterator[list[Word]]:
    """Read and check the sentences of one plain file, which may be inside an archive."""
    blocks = decoding.decode_blocks(member.stream, member.name, reading.options.encoding)
    lines = texts.read_valid_lines(blocks, member.name, reading)
    sentences = [
        normalize_sentence(rows)
        for rows in labelled.read_sentences(lines, member.name, reading)
        if rows
    ]

    korean_words = _list_korean_words(sentences)
    split_word_count = sum(1 for word in korean_words if len(word.morphemes) > 1)
    if _WORDS_PER_SPLIT_WORD * split_word_count <= len(korean_words):
        raise InputError(
            f"{member.name} has no morpheme labels for --segmenter gold to learn from. Give "
            "CoNLL-U, KLUE, Sejong or Modu gold, or text with + at the boundaries."
        )
    return iter(check_labels(member.name, sentences))
