"""Turning texts into terms, which are what a search index or a classifier counts.

A term is a token's text without the whitespace around it, so that ␣학교 and 학교 are one term. A
token that is only whitespace gives none.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.function import FunctionAnalyser
from korean_tok.analysis.restoring import UNTAGGED
from korean_tok.evaluation.system import System
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support import progress
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.tokenizer import long_text
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token

_BATCH_CHARACTERS = 100_000
# In the common tag set: nouns, numerals, pronouns, verbs, adjectives, determiners, adverbs, foreign
# words, and what could not be analysed. A root counts as a noun there.
_CONTENT_TAGS = {"NNG", "NNP", "NNB", "NR", "NP", "VV", "VA", "MM", "MAG", "SL", "NA"}

Extract = Callable[[Sequence[str]], Iterable[list[str]]]  # gives the terms of each text


class TermExtractor(NamedTuple):
    """One row of a task's results: a name, and a way to turn texts into terms."""

    name: str
    extract: Extract
    vocab_size: int | None = None  # a tokenizer's

    def extract_all(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Yield the terms of each text, in little memory and under a progress bar."""
        with progress.track_stage(f"Tokenizing with {self.name}", len(texts)) as advance:
            for batch in batched(texts, _BATCH_CHARACTERS):
                yield from self.extract(batch)
                advance(len(batch))


def _cut_into_words(texts: Sequence[str]) -> list[list[str]]:
    return [text.split() for text in texts]


def _cut_into_syllable_pairs(texts: Sequence[str]) -> Iterator[list[str]]:
    """Yield the character bigrams inside each word: `학교에 가` gives 학교, 교에 and 가."""
    for text in texts:
        yield [word[at : at + 2] for word in text.split() for at in range(max(len(word) - 1, 1))]


SYLLABLE_PAIRS = TermExtractor("syllable pairs", _cut_into_syllable_pairs)
BASELINES = (TermExtractor("words", _cut_into_words), SYLLABLE_PAIRS)


def _make_term(token: Token) -> str:
    if token.kind == "unknown" or token.text is None:
        # This token spells no whole characters, so its term must equal no text. The space before it
        # sees to that, since every other term is stripped.
        return f" {token.shown}"
    return token.text.strip()


def _extract_with_tokenizer(tokenizer: Tokenizer, prefix: str = "") -> Extract:
    term_by_id = {index: _make_term(token) for index, token in tokenizer.tokens.items()}

    def extract(texts: Sequence[str]) -> Iterator[list[str]]:
        for ids in long_text.encode_texts(tokenizer, [prefix + text for text in texts]):
            yield [term for index in ids if (term := term_by_id[index])]

    return extract


def _list_pieces(analyser: Analyser, text: str) -> Sequence[str]:
    # A function's pieces are taken as they come, so that it may stem, filter or overlap them.
    if isinstance(analyser, FunctionAnalyser):
        return [piece for piece, _ in analyser.list_tagged_pieces(text)]
    return analyser.split_into_pieces(text)


def _list_tagged_forms(analyser: Analyser, text: str) -> list[tuple[str, str]]:
    """Return the restored forms with their common tags, so that 갔다 and 가면 both have 가."""
    if isinstance(analyser, FunctionAnalyser):
        pairs = analyser.list_tagged_pieces(text)
    else:
        pairs = [part for morpheme in analyser.segment_with_parts(text) for part in morpheme.parts]
    return [(form, analyser.to_common_tag(tag)) for form, tag in pairs]


def _is_content(common_tag: str) -> bool:
    """A contraction, such as 했 with `VV+EP`, goes by its first part."""
    return common_tag.partition("+")[0] in _CONTENT_TAGS


def _extract_with_analyser(analyser: Analyser, *, content_only: bool) -> Extract:
    def extract(texts: Sequence[str]) -> Iterator[list[str]]:
        for text in texts:
            pieces: Sequence[str]
            if content_only:
                pieces = [
                    form for form, tag in _list_tagged_forms(analyser, text) if _is_content(tag)
                ]
            else:
                pieces = _list_pieces(analyser, text)
            yield [term for piece in pieces if (term := piece.strip())]

    return extract


def _has_tags(system: System, sample: Sequence[str]) -> bool:
    """Return whether a system tags these texts. Tags that we cannot interpret are an error."""
    if system.analyser is None:
        return False
    tags: Counter[str] = Counter()
    for text in sample:
        tags.update(tag.partition("+")[0] for _, tag in _list_tagged_forms(system.analyser, text))
    if set(tags) <= {UNTAGGED}:
        return False
    if unknown := tag_sets.list_unknown_tags(tags):
        raise InputError(
            f"--content-morphemes does not know the tags of {system.name}, such as "
            f"{', '.join(unknown[:3])}. Give Sejong or KAIST tags, or have the function return "
            "only the pieces to keep."
        )
    return True


def _make_tokenizer_extractors(
    name: str, tokenizer: Tokenizer, options: TaskOptions
) -> Iterator[TermExtractor]:
    yield TermExtractor(name, _extract_with_tokenizer(tokenizer), tokenizer.vocab_size)
    if options.prefix_space:
        extract = _extract_with_tokenizer(tokenizer, prefix=" ")
        yield TermExtractor(f"{name} (prefix space)", extract, tokenizer.vocab_size)


def make_extractors(
    systems: Sequence[System], sample: Sequence[str], options: TaskOptions
) -> list[TermExtractor]:
    """Return an extractor for each system, each followed by any that the options add for it.

    Each is tried on the texts of `sample`. That finds a fault early, and loads any dictionary
    before the clock runs.
    """
    if options.prefix_space and all(system.tokenizer is None for system in systems):
        raise InputError("--prefix-space applies only to tokenizers. Add one, or leave it out.")
    extractors: list[TermExtractor] = []
    has_content_row = False
    for system in systems:
        if system.tokenizer is not None:
            extractors += _make_tokenizer_extractors(system.name, system.tokenizer, options)
            continue
        assert system.analyser is not None
        extract = _extract_with_analyser(system.analyser, content_only=False)
        extractors.append(TermExtractor(system.name, extract))
        if options.content_morphemes and _has_tags(system, sample):
            extract = _extract_with_analyser(system.analyser, content_only=True)
            extractors.append(TermExtractor(f"{system.name} (content)", extract))
            has_content_row = True
    if options.content_morphemes and not has_content_row:
        raise InputError(
            "--content-morphemes needs a system that gives tags. Add an analyser such as mecab, or "
            "leave the flag out."
        )
    for extractor in extractors:
        list(extractor.extract(sample))
    return extractors


def make_no_terms_error(extractor: TermExtractor) -> InputError:
    return InputError(
        f"{extractor.name} gives no terms for any text. Check that it returns the pieces of a "
        "text, and that the right fields are read."
    )
