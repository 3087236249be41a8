"""Finds the nouns in a corpus that the dictionary lacks.

A noun gives itself away by its particles. It takes many different ones, each in the form that its
last sound calls for, and little else follows it: 챗지피티가, 챗지피티를, 챗지피티의. Such a noun is
new if the dictionary lacks it, and if it is not just common words put together.

So each *stem*, the start of a word that several particles follow, is a candidate. Its score only
orders the candidates, and the weights in it are heuristic.
"""

import math
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from korean_tok.analysis.analyser import Analyser, Morpheme
from korean_tok.analysis.tags import TagClass, TagMap
from korean_tok.corpus.counts_file import Counts
from korean_tok.support import hangul
from korean_tok.vocabulary.hangul_runs import RunIndex

# Particles and forms of the copula. Some have one form after a consonant and one after a vowel.
_PARTICLE_PAIRS = (
    ("이", "가"),
    ("은", "는"),
    ("을", "를"),
    ("과", "와"),
    ("으로", "로"),
    ("이라는", "라는"),
)
_FIXED_PARTICLES = (
    "의",
    "에",
    "에서",
    "에게",
    "도",
    "만",
    "처럼",
    "보다",
    "까지",
    "부터",
    "입니다",
)
_ALL_PARTICLES = (*(form for pair in _PARTICLE_PAIRS for form in pair), *_FIXED_PARTICLES)
# The best evidence of a noun. The others also end many verbs, as 는 does in 가는.
_NOUN_ONLY_PARTICLES = {"이", "을", "를", "과", "와", "으로", "의", "에", "에서", "에게"}
_FINAL_RIEUL = 8  # the final ㄹ, which takes 로 as a vowel does

# Single syllables that freely come before a noun, as 이 does in 이영화.
_LEADING_SYLLABLES = set("이그저요한두세네첫내제전본현타각새옛온몇큰할될볼비불무재초총신구고")
_LEFT_CONTEXT = "바로 "  # a stem is analysed after this, as it would be inside a sentence

# What a candidate must have.
_MIN_SYLLABLES = 2
_MAX_SYLLABLES = 12
_MIN_PARTICLES = 3  # different ones, in their right forms
_MIN_RIGHT_PER_WRONG = 4  # uses with the right form of a particle, for each with the wrong form

# The weights of the score.
_NOUN_SHARE_BOOST = 1.4  # full marks if 1/1.4 of the words that start so are noun uses
_NOUN_ONLY_BOOST = 8  # full marks if 1/8 of those uses have a particle that only nouns take
_ENOUGH_PARTICLES = 6  # full marks for this many different ones
_FREQUENCY_OFFSET = 6  # added to log10 of the uses, so that frequency counts for little
_INFLECTED_WEIGHT = 0.1  # the analyser reads it as an inflected word
_SENSIBLE_CUT_WEIGHT = 0.7  # the analyser reads it as a derived noun or a compound
_COMMON_WORDS_WEIGHT = 0.4  # the corpus shows it to be common words put together


class NewWord(NamedTuple):
    """A noun that a corpus uses and the dictionary lacks, as `discover` returns it.

    Attributes:
        word: The noun, with no particle.
        tag: The tag to give it as a user word: `NNP` if it looks like a name, or else `NNG`.
        frequency: How many words of the corpus start with it.
        cut: How the analyser reads it now, as `form/tag` pairs joined by `+`. A `?` follows a
            morpheme that the analyser guessed.
        example: A place where the corpus uses it, or else its commonest form.
        score: Higher for a likelier noun. It orders the words, and has no other meaning.
    """

    word: str
    tag: str
    frequency: int
    cut: str
    example: str
    score: float


def find_new_words(
    all_counts: Iterable[Counts], analyser: Analyser, min_count: int
) -> list[NewWord]:
    """Return the new nouns that are used at least `min_count` times, the likeliest first.

    Each one's example is its commonest form, since counts hold no sentences.
    """
    runs = RunIndex(all_counts)
    lexicon = analyser.load_lexicon()
    words = []
    for stem, particle_counts in runs.find_stems(_ALL_PARTICLES, _MIN_PARTICLES).items():
        if stem in lexicon or not _MIN_SYLLABLES <= len(stem) <= _MAX_SYLLABLES:
            continue

        # Keep a stem that takes several particles, and nearly always in their right forms.
        right_forms = _choose_particle_forms(stem)
        right_counts = {
            particle: count
            for particle, count in particle_counts.items()
            if particle in right_forms
        }
        right_uses = sum(right_counts.values())
        wrong_uses = sum(particle_counts.values()) - right_uses
        if len(right_counts) < _MIN_PARTICLES or _MIN_RIGHT_PER_WRONG * wrong_uses > right_uses:
            continue
        noun_uses = right_uses + runs.count_exact(stem)
        if noun_uses < min_count:
            continue

        # Score it by how much it behaves like a noun, and how badly it is read at present.
        frequency = runs.count_prefix(stem)
        morphemes = _analyse_in_context(stem, analyser)
        score = _score_as_noun(right_counts, noun_uses, frequency)
        score *= _score_oddness(morphemes, analyser.tags)
        score *= _FREQUENCY_OFFSET + math.log10(noun_uses)
        if _is_made_of_common_words(stem, lexicon, runs):
            score *= _COMMON_WORDS_WEIGHT

        if score > 0:
            tag = _choose_tag(morphemes, analyser.tags)
            example = runs.find_commonest_extension(stem)
            words.append(NewWord(stem, tag, frequency, _format_cut(morphemes), example, score))
    return sorted(words, key=lambda new_word: (-new_word.score, new_word.word))


def _choose_particle_forms(stem: str) -> set[str]:
    """Return each particle in the form that may follow this stem: 학교가, but 학생이."""
    final = hangul.get_final_index(stem[-1])
    forms = set(_FIXED_PARTICLES)
    for after_consonant, after_vowel in _PARTICLE_PAIRS:
        if final == 0 or (final == _FINAL_RIEUL and after_vowel == "로"):
            forms.add(after_vowel)
        else:
            forms.add(after_consonant)
    return forms


def _analyse_in_context(stem: str, analyser: Analyser) -> list[Morpheme]:
    """Return the stem's morphemes as they are read inside a sentence, before a particle."""
    particle = "을" if hangul.has_final(stem[-1]) else "를"
    morphemes = analyser.segment_with_parts(_LEFT_CONTEXT + stem + particle)
    start = len(_LEFT_CONTEXT)
    return [morpheme for morpheme in morphemes if start <= morpheme.start < start + len(stem)]


def _score_as_noun(particle_counts: Mapping[str, int], noun_uses: int, frequency: int) -> float:
    """Score from 0 to 1 how much a stem behaves like a noun.

    `noun_uses` counts the stem alone or before a particle, and `frequency` counts it before
    anything at all.
    """
    noun_only_uses = sum(particle_counts.get(particle, 0) for particle in _NOUN_ONLY_PARTICLES)
    noun_share = min(1, _NOUN_SHARE_BOOST * noun_uses / frequency)
    noun_only_share = min(1, _NOUN_ONLY_BOOST * (noun_only_uses / noun_uses))
    variety = min(len(particle_counts), _ENOUGH_PARTICLES)
    return noun_share * noun_only_share * variety / _ENOUGH_PARTICLES


def _score_oddness(morphemes: list[Morpheme], tags: TagMap) -> float:
    """Score the analyser's reading: near 0 for an inflected word, and 1 if it makes no sense."""
    first_class = tags.classify_first(morphemes[0].tag)
    last_class = tags.classify_last(morphemes[-1].tag)
    if "ETN" in morphemes[-1].tag:  # a verb that an ending has made a noun, such as 만들기
        return _INFLECTED_WEIGHT
    if first_class in (TagClass.VERB, TagClass.OTHER_NOUN) and last_class is TagClass.ENDING:
        return _INFLECTED_WEIGHT

    if tags.classify_whole(morphemes[-1].tag) in (TagClass.NOUN_SUFFIX, TagClass.OTHER_NOUN):
        return _SENSIBLE_CUT_WEIGHT
    is_compound = len(morphemes) > 1 and all(
        tags.classify_whole(morpheme.tag) is TagClass.COMMON_NOUN and len(morpheme.text) > 1
        for morpheme in morphemes
    )
    return _SENSIBLE_CUT_WEIGHT if is_compound else 1


def _is_made_of_common_words(stem: str, lexicon: Container[str], runs: RunIndex) -> bool:
    """Return whether the stem is a compound, a derived word, or words that lost their space.

    That is, whether it is words that are each common elsewhere in the corpus, with perhaps one
    syllable before them or after them. A word is common if it has over half the stem's frequency.
    """
    frequency = runs.count_prefix(stem)

    def is_common_word(start: int, end: int) -> bool:
        word = stem[start:end]
        if not 1 < len(word) < len(stem):
            return False
        if word not in lexicon:
            uses = _count_noun_uses(word, runs)
        elif start == 0:
            uses = runs.count_prefix(word) - frequency  # the stem's own uses start with it too
        else:
            uses = runs.count_prefix(word)
        return uses > frequency / 2

    # From left to right, find each offset that a chain of common words can reach.
    chain_starts = {0, 1} if stem[0] in _LEADING_SYLLABLES else {0}
    chain_ends: set[int] = set()
    for end in range(2, len(stem) + 1):
        if any(is_common_word(start, end) for start in chain_starts | chain_ends):
            chain_ends.add(end)
    return len(stem) in chain_ends or len(stem) - 1 in chain_ends


def _count_noun_uses(word: str, runs: RunIndex) -> int:
    """Count the word where it stands alone, or before a particle that only nouns take."""
    with_particles = sum(runs.count_exact(word + particle) for particle in _NOUN_ONLY_PARTICLES)
    return runs.count_exact(word) + with_particles


def _choose_tag(morphemes: list[Morpheme], tags: TagMap) -> str:
    """A stem is taken for a name if any of it is a name, or is unknown to the dictionary."""
    for morpheme in morphemes:
        if morpheme.guessed or tags.classify_first(morpheme.tag) is TagClass.PROPER_NOUN:
            return "NNP"
    return "NNG"


def _format_cut(morphemes: list[Morpheme]) -> str:
    items = []
    for morpheme in morphemes:
        mark = "?" if morpheme.guessed else ""
        items.append(f"{morpheme.text}/{morpheme.tag}{mark}")
    return "+".join(items)
