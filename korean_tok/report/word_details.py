"""The records that `compare --details` writes: one for each gold word."""

from collections.abc import Iterator, Sequence
from typing import Any

from korean_tok.evaluation.results import Results, ScoredSentence, SentenceToken
from korean_tok.evaluation.system import System
from korean_tok.support.visible import format_token


def _select_in_word(positions: Sequence[int], word_span: range) -> list[int]:
    """Return the positions that lie in a word, counted from the start of that word."""
    return [position - word_span.start for position in positions if position in word_span]


def _format_word_tokens(
    system: System, text: str, word_span: range, tokens: Sequence[SentenceToken]
) -> list[str]:
    """Return those of a sentence's tokens that reach into a word, as they are shown."""
    first_byte = len(text[: word_span.start].encode())
    end_byte = len(text[: word_span.stop].encode())
    content = text.encode()
    shown = []
    for token_id, start, end in tokens:
        if start >= end_byte or end <= first_byte:
            continue
        if system.tokenizer:
            shown.append(system.tokenizer.tokens[token_id].shown)
        else:
            shown.append(format_token(content[start:end]))
    return shown


def _describe_system(
    system: System, sentence: ScoredSentence, system_index: int
) -> Iterator[dict[str, Any]]:
    """Yield what one system made of each word of a sentence."""
    tokens = sentence.list_tokens(system_index)
    analyses = sentence.get_analyses(system_index)
    for start, word in sentence.words:
        span = range(start, start + len(word.surface))
        description = {
            "name": system.name,
            "cuts": _select_in_word(sentence.cuts[system_index], span),
            "broken": _select_in_word(sentence.broken[system_index], span),
            "tokens": _format_word_tokens(system, sentence.text, span, tokens),
            "morphemes": None,
            "tags": None,
        }
        if analyses:
            # An analysis is of a whole run of text between spaces. That may hold several gold
            # words, since a treebank may give punctuation a row of its own.
            run_index = len(sentence.text[: start + 1].split()) - 1
            description["morphemes"] = list(analyses[run_index].morphemes)
            description["tags"] = list(analyses[run_index].tags)
        yield description


def describe_words(results: Results) -> Iterator[dict[str, Any]]:
    """Yield a record for each gold word. `Comparison.details` describes its keys."""
    for sentence in results.iter_sentences():
        by_system = [
            list(_describe_system(system, sentence, index))
            for index, system in enumerate(results.systems)
        ]
        for word_index, (start, word) in enumerate(sentence.words):
            span = range(start, start + len(word.surface))
            yield {
                "format": results.data["format"],
                "gold": sentence.gold_name,
                "sentence": sentence.number,
                "start": start,
                "word": word.surface,
                "morphemes": list(word.morphemes),
                "tags": list(word.tags),
                "gold_cuts": _select_in_word(sentence.boundaries, span),
                "systems": [descriptions[word_index] for descriptions in by_system],
            }
