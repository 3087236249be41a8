"""The tables that `explain` prints: each step of BPE, WordPiece or Unigram on a few words."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from korean_tok.report.tables import Table

Data = Mapping[str, Any]  # what `explain --json` prints, or a part of it

_PAIRS_SHOWN = 12
_TIES_SHOWN = 6
_SMALLEST_DECIMAL = 1e-5  # a smaller probability is shown with an exponent


def _format_pair(candidate: Data) -> str:
    return f"({', '.join(candidate['pair'])})"


def _build_state_table(
    title: str, vocabulary: Sequence[str], words: Mapping[str, Sequence[str]]
) -> Table:
    """Return the vocabulary so far, and how it cuts each word."""
    cut_words = ["·".join(tokens) for tokens in words.values()]
    rows = [["vocabulary", " ".join(vocabulary)], ["words", "  ".join(cut_words)]]
    return Table(title, ["", ""], rows, numeric=False)


def _format_step_title(number: int, step: Data) -> str:
    winner, *others = step["pairs"]
    title = (
        f"Step {number}: merge {_format_pair(winner)} at {winner['score']}, into {step['token']}"
    )
    ties = [_format_pair(other) for other in others if other["score"] == winner["score"]]
    if len(ties) > _TIES_SHOWN:
        ties = [*ties[:_TIES_SHOWN], "…"]
    if ties:
        title += f" (tied with {', '.join(ties)}; the lowest ids win)"
    return title


def _build_step_table(number: int, step: Data, *, with_scores: bool) -> Table:
    """Return the best pairs at one step. BPE's score is the count, so it needs no more columns."""
    header = ["pair", "count"]
    if with_scores:
        header += ["count(a) × count(b)", "score", ""]
    rows = []
    for candidate in step["pairs"][:_PAIRS_SHOWN]:
        row = [_format_pair(candidate), str(candidate["count"])]
        if with_scores:
            product = " × ".join(map(str, candidate["counts"]))
            decimal = float(Fraction(candidate["score"]))
            row += [product, candidate["score"], f"{decimal:.4f}"]
        rows.append(row)
    left_out = len(step["pairs"]) - len(rows)
    note = f"and {left_out} more pairs" if left_out else ""
    return Table(_format_step_title(number, step), header, rows, note)


def _build_merge_tables(data: Data) -> Iterator[Table]:
    is_wordpiece = data["algorithm"] == "wordpiece"
    rule = "count(ab) / (count(a) × count(b))" if is_wordpiece else "count"
    title = f"Start from characters. Each step merges the adjacent pair with the highest {rule}."
    yield _build_state_table(title, data["alphabet"], data["words"])
    for number, step in enumerate(data["steps"], 1):
        yield _build_step_table(number, step, with_scores=is_wordpiece)
        yield _build_state_table("", step["vocabulary"], step["words"])


def _build_substring_table(data: Data) -> Table:
    """Return Unigram's first vocabulary, and what removing each piece would cost."""
    total = data["total"]
    rows = []
    for piece, count in data["substrings"].items():
        loss_rise = data["loss_rise"].get(piece)  # a single character is never removed
        if_removed = "kept" if loss_rise is None else f"{loss_rise:.2f}"
        rows.append([piece, str(count), f"{count / total:.6f}", if_removed])
    return Table(
        f"{len(rows)} substrings, whose counts add to {total}",
        ["substring", "count", "probability", "loss rises by, without it"],
        rows,
        "A whole word counts only if it is also part of a longer one. The loss, the sum of each "
        f"word's count × -log(its best split's probability), is {data['loss']:.2f}. Training drops "
        "the pieces that raise it least, estimates the probabilities again, and repeats.",
    )


def _build_split_table(data: Data) -> Table:
    """Return every way to split one word, with the probability that Unigram gives it."""
    best = max(split["probability"] for split in data["splits"])
    rows = []
    for split in data["splits"]:
        probability = split["probability"]
        factors = [f"{data['substrings'][piece]}/{data['total']}" for piece in split["pieces"]]
        number_format = ".6f" if probability >= _SMALLEST_DECIMAL else ".2e"
        rows.append(
            [
                "·".join(split["pieces"]),
                " × ".join(factors),
                format(probability, number_format),
                "best" if probability == best else "",
            ]
        )
    return Table(f"Every split of {data['word']}", ["split", "product", "probability", ""], rows)


def build_explanation_tables(data: Data) -> Iterator[Table]:
    """Yield the tables for the algorithm that `data` explains."""
    if data["algorithm"] == "unigram":
        yield _build_substring_table(data)
        yield _build_split_table(data)
    else:
        yield from _build_merge_tables(data)
