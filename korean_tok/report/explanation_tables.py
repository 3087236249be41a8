"""An algorithm's steps, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from korean_tok.report.tables import Table

_PAIRS_SHOWN = 12


def _pair(entry: Mapping[str, Any]) -> str:
    return f"({', '.join(entry['pair'])})"


def _state(vocabulary: Sequence[str], words: Mapping[str, Sequence[str]]) -> list[list[str]]:
    return [
        ["vocabulary", " ".join(vocabulary)],
        ["words", "  ".join(map("·".join, words.values()))],
    ]


def _merge_tables(data: Mapping[str, Any]) -> Iterator[Table]:
    scored = data["algorithm"] == "wordpiece"
    rule = "count(ab) / (count(a) × count(b))" if scored else "count"
    title = f"Start from characters. Each step merges the adjacent pair with the highest {rule}."
    yield Table(title, ["", ""], _state(data["alphabet"], data["words"]), numeric=False)
    for number, step in enumerate(data["steps"], 1):
        winner, *others = pairs = step["pairs"]
        title = f"Step {number}: merge {_pair(winner)} at {winner['score']}, into {step['token']}"
        if tied := [_pair(entry) for entry in others if entry["score"] == winner["score"]]:
            title += (
                f" (tied with {', '.join(tied[:6])}{', …' * (len(tied) > 6)}; the lowest ids win)"
            )
        rows = [
            [_pair(entry), str(entry["count"])]
            + [
                " × ".join(map(str, entry["counts"])),
                entry["score"],
                f"{float(Fraction(entry['score'])):.4f}",
            ]
            * scored
            for entry in pairs[:_PAIRS_SHOWN]
        ]
        note = f"and {len(pairs) - len(rows)} more pairs" * (len(pairs) > len(rows))
        yield Table(
            title, ["pair", "count"] + ["count(a) × count(b)", "score", ""] * scored, rows, note
        )
        yield Table("", ["", ""], _state(step["vocabulary"], step["words"]), numeric=False)


def _unigram_tables(data: Mapping[str, Any]) -> Iterator[Table]:
    counts, total, rises = data["substrings"], data["total"], data["loss_rise"]
    yield Table(
        f"{len(counts)} substrings, whose counts add to {total}",
        ["substring", "count", "probability", "loss rises by, without it"],
        [
            [
                piece,
                str(count),
                f"{count / total:.6f}",
                f"{rises[piece]:.2f}" if piece in rises else "kept",
            ]
            for piece, count in counts.items()
        ],
        "A whole word counts only if it is also part of a longer one. The loss, the sum of each "
        f"word's count × -log(its best split's probability), is {data['loss']:.2f}. Training drops "
        "the pieces that raise it least, estimates the probabilities again, and repeats.",
    )
    best = max(split["probability"] for split in data["splits"])
    rows = [
        [
            "·".join(split["pieces"]),
            " × ".join(f"{counts[piece]}/{total}" for piece in split["pieces"]),
            f"{split['probability']:{'.6f' if split['probability'] >= 1e-5 else '.2e'}}",
            "best" * (split["probability"] == best),
        ]
        for split in data["splits"]
    ]
    yield Table(f"Every split of {data['word']}", ["split", "product", "probability", ""], rows)


def explanation_tables(data: Mapping[str, Any]) -> Iterator[Table]:
    return (_unigram_tables if data["algorithm"] == "unigram" else _merge_tables)(data)
