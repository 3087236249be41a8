"""Each step of an algorithm on a few words. BPE and WordPiece run on the real learner."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.training.learner.merging import Learner
from korean_tok.training.methods import wordpiece
from korean_tok.training.pieces import Pieces

MAX_WORD = 14  # characters: a word has 2 ** (length - 1) splits


def merge_steps(words: Mapping[str, int], steps: int, *, likelihood: bool) -> dict[str, Any]:
    """Symbols are characters here, where the byte-level trainers start from bytes."""
    pieces = Pieces.from_texts(list(words), list(words.values()))
    sequences, tokens = wordpiece.symbols_of(pieces, marked=likelihood)
    steps = min(steps, len(sequences.symbols))
    learner = Learner(sequences, len(tokens), steps, likelihood=likelihood)

    def cut() -> dict[str, list[str]]:
        return {word: [tokens[i] for i in learner.tokens_of(n)] for n, word in enumerate(words)}

    def pairs() -> list[dict[str, Any]]:
        found = []
        for left, right, _, occurrences in learner.candidates():
            alone = [int(learner.token_counts[left]), int(learner.token_counts[right])]
            score = Fraction(int(occurrences), math.prod(alone) if likelihood else 1)
            pair = [tokens[left], tokens[right]]
            found.append(
                {"pair": pair, "count": int(occurrences), "counts": alone, "score": str(score)}
            )
        return found

    explained: dict[str, Any] = {"alphabet": list(tokens), "words": cut(), "steps": []}
    standing = pairs()
    for _ in islice(wordpiece.steps(learner, tokens, mark=wordpiece.MARK * likelihood), steps):
        explained["steps"].append(
            {"pairs": standing, "token": tokens[-1], "vocabulary": list(tokens), "words": cut()}
        )
        standing = pairs()
    return explained


def _substring_counts(words: Mapping[str, int]) -> dict[str, int]:
    """A whole word counts only if it is a character, or also part of a longer word."""
    counts: Counter[str] = Counter()
    parts = set()
    for word, count in words.items():
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                counts[word[start:end]] += count
                if end - start < max(len(word), 2):
                    parts.add(word[start:end])
    return {piece: counts[piece] for piece in counts if piece in parts}


def _splits(word: str, known: Mapping[str, int]) -> Iterator[list[str]]:
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in known:
            yield from ([word[:end], *rest] for rest in _splits(word[end:], known))


def _best(word: str, costs: Mapping[str, float], without: str = "") -> float:
    """The cost of the likeliest split, by Viterbi's algorithm."""
    best = [0.0]
    for end in range(1, len(word) + 1):
        pieces = ((start, word[start:end]) for start in range(end))
        best.append(
            min(best[start] + costs[p] for start, p in pieces if p in costs and p != without)
        )
    return best[-1]


def unigram_steps(words: Mapping[str, int], word: str | None) -> dict[str, Any]:
    word = word or next(iter(words))
    if long := [text for text in (*words, word) if len(text) > MAX_WORD]:
        raise InputError(f"{long[0]} has too many splits to show. Use up to {MAX_WORD} characters.")
    counts = _substring_counts(words)
    if missing := [char for char in word if char not in counts]:
        raise InputError(
            f"--word {word} holds {missing[0]}, which no word has. Add one that has it."
        )
    total = sum(counts.values())
    costs = {piece: math.log(total / count) for piece, count in counts.items()}
    splits = [
        {
            "pieces": pieces,
            "probability": math.prod(counts[p] for p in pieces) / total ** len(pieces),
        }
        for pieces in _splits(word, counts)
    ]

    def rise(piece: str) -> float:
        held = ((text, count) for text, count in words.items() if piece in text)
        return sum(count * (_best(text, costs, piece) - _best(text, costs)) for text, count in held)

    return {
        "substrings": counts,
        "total": total,
        "word": word,
        "splits": splits,
        "loss": sum(count * _best(text, costs) for text, count in words.items()),
        "loss_rise": {piece: max(rise(piece), 0.0) for piece in counts if len(piece) > 1},
    }
