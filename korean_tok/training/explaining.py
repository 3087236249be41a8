"""The steps of BPE, WordPiece and Unigram on a few words, as data for `korean-tok explain`.

BPE and WordPiece run on the real merge learner. Unigram is worked out here, in plain Python.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.training.learner.merging import MergeLearner
from korean_tok.training.methods import wordpiece
from korean_tok.training.text_rows import TextRows

MAX_WORD_LENGTH = 14  # characters: a word has 2 ** (length - 1) splits, and all are shown


def explain_merges(words: Mapping[str, int], steps: int, *, likelihood: bool) -> dict[str, Any]:
    """Explain the first merges of BPE, or with `likelihood` those of WordPiece.

    The symbols are characters here, to be readable, where the byte-level methods start from bytes.
    Returns the `alphabet`, how the `words` start out, and the `steps`. Each step has the `pairs`
    that competed, best first, the new `token`, and the `vocabulary` and the `words` after it.
    """
    prefix = wordpiece.CONTINUATION if likelihood else ""
    rows = TextRows.from_texts(list(words), list(words.values()))
    sequences, tokens = wordpiece.to_character_sequences(rows, prefix)
    steps = min(steps, len(sequences.symbols))
    learner = MergeLearner(sequences, len(tokens), steps, likelihood=likelihood)

    def cut_words() -> dict[str, list[str]]:
        cuts = {}
        for number, word in enumerate(words):
            cuts[word] = [tokens[token] for token in learner.list_tokens(number)]
        return cuts

    explanation: dict[str, Any] = {"alphabet": list(tokens), "words": cut_words(), "steps": []}
    pairs = _describe_pairs(learner, tokens, likelihood)
    for _ in islice(wordpiece.generate_merges(learner, tokens, prefix), steps):
        explanation["steps"].append(
            {"pairs": pairs, "token": tokens[-1], "vocabulary": list(tokens), "words": cut_words()}
        )
        pairs = _describe_pairs(learner, tokens, likelihood)
    return explanation


def _describe_pairs(
    learner: MergeLearner, tokens: list[str], likelihood: bool
) -> list[dict[str, Any]]:
    """Return the pairs that could be merged next, best first, with scores as exact fractions."""
    descriptions = []
    for pair in learner.list_pairs():
        count = int(pair.occurrences)
        left_count = int(learner.token_counts[pair.left])
        right_count = int(learner.token_counts[pair.right])
        score = Fraction(count, left_count * right_count) if likelihood else count
        descriptions.append(
            {
                "pair": [tokens[pair.left], tokens[pair.right]],
                "count": count,
                "counts": [left_count, right_count],
                "score": str(score),
            }
        )
    return descriptions


def explain_unigram(words: Mapping[str, int], word: str | None) -> dict[str, Any]:
    """Explain the first round of Unigram training, and every split of `word` (or of the first).

    Each substring starts with a probability in proportion to its count. The `loss` is the negative
    log probability of the words' best splits. `loss_rise` is each piece's loss if removed, and
    training would drop the pieces for which that is lowest.
    """
    word = word or next(iter(words))
    for text in (*words, word):
        if len(text) > MAX_WORD_LENGTH:
            raise InputError(
                f"{text} has too many splits to show. Use up to {MAX_WORD_LENGTH} characters."
            )
    counts = _count_substrings(words)
    for character in word:
        if character not in counts:
            raise InputError(
                f"--word {word} holds {character}, which no word has. Add one that has it."
            )

    total = sum(counts.values())
    splits = []
    for pieces in _generate_splits(word, counts):
        probability = math.prod(counts[piece] for piece in pieces) / total ** len(pieces)
        splits.append({"pieces": pieces, "probability": probability})

    costs = {piece: math.log(total / count) for piece, count in counts.items()}
    loss = sum(count * _find_least_cost(text, costs) for text, count in words.items())
    removable = [piece for piece in counts if len(piece) > 1]
    return {
        "substrings": counts,
        "total": total,
        "word": word,
        "splits": splits,
        "loss": loss,
        "loss_rise": {piece: _measure_loss_if_removed(piece, words, costs) for piece in removable},
    }


def _count_substrings(words: Mapping[str, int]) -> dict[str, int]:
    """Count substrings. A whole word is one only if it is a character, or is in a longer word."""
    counts: Counter[str] = Counter()
    pieces = set()
    for word, count in words.items():
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                substring = word[start:end]
                counts[substring] += count
                if substring != word or len(word) == 1:
                    pieces.add(substring)
    return {substring: count for substring, count in counts.items() if substring in pieces}


def _generate_splits(word: str, pieces: Mapping[str, int]) -> Iterator[list[str]]:
    """Yield every way to cut a word into the pieces."""
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in pieces:
            for rest in _generate_splits(word[end:], pieces):
                yield [word[:end], *rest]


def _find_least_cost(word: str, costs: Mapping[str, float], without: str = "") -> float:
    """Return the cost of the word's Viterbi path, which may not use the piece `without`."""
    least_costs = [0.0]  # of each prefix of the word
    for end in range(1, len(word) + 1):
        totals = []
        for start in range(end):
            piece = word[start:end]
            if piece in costs and piece != without:
                totals.append(least_costs[start] + costs[piece])
        least_costs.append(min(totals))
    return least_costs[-1]


def _measure_loss_if_removed(
    piece: str, words: Mapping[str, int], costs: Mapping[str, float]
) -> float:
    rises = [
        count * (_find_least_cost(word, costs, without=piece) - _find_least_cost(word, costs))
        for word, count in words.items()
        if piece in word
    ]
    return max(sum(rises), 0.0)
