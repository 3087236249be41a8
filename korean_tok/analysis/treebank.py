"""Files of labelled sentences: checked as they are read, and as an analyser of those sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.restoring import Restoring, Slice, opening_space, sliced
from korean_tok.analysis.tags import ANY_SET
from korean_tok.corpus import decoding, texts
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.sources import Source
from korean_tok.corpus.unpacking import Member
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

GOLD = "gold"
_NOISE = 0.02  # of Korean words; gold made by people has fewer that their morphemes do not fit


def composed(word: Word) -> Word:
    morphemes = list(map(hangul.compose, word.morphemes))
    return word._replace(surface=hangul.compose(word.surface), morphemes=morphemes)


def in_words(words: list[Word]) -> list[Word]:
    """A row that holds a whole sentence, as its words."""
    words = list(map(composed, words))
    if (
        len(words) > 1
        or len(words[0].tags) != len(words[0].morphemes)
        or len(words[0].surface.split()) < 2
    ):
        return words
    return alignment.by_word(*words[0][:3])


def checked(path: object, sentences: list[list[Word]]) -> list[list[Word]]:
    """Words that are not really labelled lose their morphemes, and so are not scored."""
    korean = [word for words in sentences for word in words if hangul.count_korean(word.surface)]
    doubted = [word for word in korean if not alignment.is_plausible(word)]
    if len(doubted) <= _NOISE * len(korean):
        doubted = [word for word in korean if not word.morphemes]
    else:
        sentences = [
            [
                word if alignment.is_plausible(word) else word._replace(morphemes=[])
                for word in words
            ]
            for words in sentences
        ]
    if doubted:
        said = (
            f"{path}: {len(doubted):,} of {len(korean):,} Korean words have no morphemes, or ones "
            f"that are not their own, as {doubted[0].surface[:30]} has "
            f"{' + '.join(doubted[0].morphemes)[:60] or 'none'}"
        )
        if 2 * len(doubted) >= len(korean):
            raise InputError(f"{said}. Check its separators, and that it lists every morpheme.")
        log.warning("%s. They are not scored, so the figures are for the other words alone.", said)
    return sentences


@dataclass(frozen=True, eq=False)
class Labels(Restoring):
    """Gives each of some sentences the morphemes that a file has for it."""

    tags = ANY_SET
    sentences: Mapping[str, Sequence[Word]]

    def identity(self) -> Identity:
        return Identity(GOLD)

    def covers(self, texts: Sequence[str]) -> bool:
        return all(text in self.sentences for text in texts)

    def _slices(self, text: str) -> list[Slice]:
        if text not in self.sentences:
            raise InputError(
                f"the labels have no sentence {text[:60]!r}, which a special token or its length "
                "has cut out of a longer one. Remove that sentence."
            )
        return sliced(self.sentences[text], opening_space(text))


def labels_in(files: Iterable[Source], options: ReadOptions) -> Labels:
    """A sentence that is labelled twice gets the labels that sort first."""

    def sentences(member: Member, reading: Reading) -> Iterable[list[Word]]:
        blocks = decoding.decoded_blocks(member.stream, member.name, reading.options.encoding)
        lines = texts.sound_lines(blocks, member.name, reading)
        found = [
            in_words(words) for words in labelled.sentences(lines, member.name, reading) if words
        ]
        korean = [word for words in found for word in words if hangul.count_korean(word.surface)]
        if 20 * sum(len(word.morphemes) > 1 for word in korean) <= len(korean):
            raise InputError(
                f"{member.name} has no morpheme labels for --segmenter gold to learn from. Give "
                "CoNLL-U, KLUE, Sejong or Modu gold, or text with + at the boundaries."
            )
        return checked(member.name, found)

    reading = Reading(options, held=[])
    every = (
        words
        for file in files
        for words in texts.through_members(
            file, reading, lambda _: None, lambda *a: iter(sentences(*a))
        )
    )
    return Labels(
        {labelled.text_of(words): words for words in sorted(every, key=repr, reverse=True)}
    )
