"""Looks a comparison's figures up in its data, and makes columns of them.

A figure is found by a *path* of keys, such as `("gold", "kaist", "f1")`. The same path gives its
value in a system's entry, its interval under `intervals`, and its p-value under `p_values`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from korean_tok.evaluation import (
    boundary_scores,
    morpheme_scores,
    noise,
    noise_scores,
    parallel_text,
    speed,
    text_scores,
    vocabulary_figures,
)
from korean_tok.evaluation.comparison import FIGURES, MECAB_GOLD, MECAB_REFERENCE
from korean_tok.evaluation.figures import Figure
from korean_tok.report.columns import Column, KeyPath, build_table, drop_empty_rows, get_at
from korean_tok.report.tables import DASH, Table, format_number

Data = Mapping[str, Any]  # what `compare --json` prints, or a part of it

VOCAB_SIZE: KeyPath = ("vocab_size",)
SPEED: KeyPath = ("speed", speed.FIGURE.key)
NOISE_HEADINGS = {
    kind: "NFD" if kind == noise.NFD else kind.replace("_", " ") for kind in noise.KINDS
}
# The figures shown when MeCab stands in for gold. Their headings call no cut wrong.
HEADINGS_WITHOUT_GOLD = {
    "tokens_per_word": "tokens per word",
    "f1": "agreement (F1)",
    "wrong_cuts_per_100_words": "other cuts per 100 words",
}
RATIO_CAVEAT = "A tokenizer that is poor at English has a low ratio too."
# A system that loses more of the text than this is not ranked by the figures that a loss flatters.
MAX_LOST_SHARE = 0.001

_VOCAB_SIZE_FIGURE: Figure[None] = Figure("vocab_size", "vocab", places=0)
_LENGTH_KEYS = ("tokens", "bytes_per_token", "tokens_per_word", "korean_tokens", "english_tokens")
# No value of these is called the best. A system that cuts at every syllable would change the least
# under noise, and a count of faults is usually zero.
_UNRANKED_KEYS = ("extra_tokens", "recut_words", "f1_fall", "lossy_lines", "failed_lines")
_FLATTERED_BY_LOSS = (
    *_LENGTH_KEYS,
    "broken_syllable_rate",
    "precision",
    "wrong_cuts_per_100_words",
)


class Measurement(NamedTuple):
    """One figure of one system."""

    value: float | None
    interval: Sequence[float] | None = None
    p_value: float | None = None


class Reference(NamedTuple):
    """A row that puts a gold set's scores in scale, such as cutting at every syllable."""

    name: str
    values: Data
    intervals: Data


def get_measurement(system: Data, path: KeyPath) -> Measurement:
    trees = (system, system["intervals"], system["p_values"])
    return Measurement(*(get_at(tree, path) for tree in trees))


def get_figure(path: KeyPath) -> Figure[Any]:
    if path == VOCAB_SIZE:
        return _VOCAB_SIZE_FIGURE
    # Under `recall_by_kind`, the last key is a kind of boundary.
    return FIGURES["recall" if path[0] == "recall_by_kind" else path[-1]]


def get_labels(data: Data) -> list[str]:
    return [system["label"] for system in data["systems"]]


def is_tokenizer(system: Data) -> bool:
    return system["vocab_size"] is not None


def is_mecab(system: Data) -> bool:
    """Return whether a system is MeCab itself, whatever its row is called."""
    return bool(system["needs_mecab"]) and not is_tokenizer(system)


def has_tokenizers(data: Data) -> bool:
    return any(map(is_tokenizer, data["systems"]))


def list_real_golds(data: Data) -> list[str]:
    """Return the names of the gold sets, unless MeCab's analysis stands in for them."""
    return [name for name, gold_set in data["gold_sets"].items() if not gold_set["by_mecab"]]


def get_lost_share(system: Data, gold_name: str | None = None) -> float:
    """Return the share that a system loses of a gold set or, with no name, of the text."""
    lost_share = system["lost_share"]
    return (lost_share["gold"][gold_name] if gold_name else lost_share["text"]) or 0


def list_references(data: Data, gold_name: str) -> Iterator[Reference]:
    """Yield a gold set's reference rows, without MeCab's if MeCab is one of the systems."""
    gold_set = data["gold_sets"][gold_name]
    has_mecab = any(map(is_mecab, data["systems"]))
    for name, values in gold_set["references"].items():
        if not (has_mecab and name == MECAB_REFERENCE):
            yield Reference(name, values, gold_set["reference_intervals"][name])


def list_paths(
    gold_names: Sequence[str], *, has_vocabulary: bool, has_parallel: bool, has_noise: bool
) -> list[KeyPath]:
    """Return the path of each figure that a run will have, but for the breakdowns."""
    paths = [VOCAB_SIZE, *(("text", figure.key) for figure in text_scores.FIGURES), SPEED]
    gold_figures: tuple[Figure[Any], ...] = (
        *boundary_scores.FIGURES,
        *boundary_scores.HIDDEN_FIGURES,
        *morpheme_scores.FIGURES,
    )
    for gold_name in gold_names or [MECAB_GOLD]:
        paths += [("gold", gold_name, figure.key) for figure in gold_figures]
    if has_vocabulary:
        paths += [("vocabulary", figure.key) for figure in vocabulary_figures.FIGURES]
    if has_parallel:
        paths += [("parallel", figure.key) for figure in parallel_text.FIGURES]
    if has_noise:
        for figure in noise_scores.TEXT_FIGURES:
            paths += [("noise", "text", kind, figure.key) for kind in noise.KINDS]
        for gold_name, kind in product(gold_names, noise.KINDS):
            paths += [("noise", "gold", gold_name, kind, f.key) for f in noise_scores.GOLD_FIGURES]
    return paths


def list_paths_in(data: Data) -> list[KeyPath]:
    return list_paths(
        list_real_golds(data),
        has_vocabulary="vocabulary" in data["systems"][0],
        has_parallel="parallel" in data,
        has_noise="noise" in data,
    )


def get_qualifiers(path: KeyPath) -> KeyPath:
    """Return the gold set, the file or the kind of noise that a figure is of."""
    return path[2:-1] if path[0] == "noise" else path[1:-1]


def get_gold_name(path: KeyPath) -> str | None:
    """Return the gold set that a figure is scored against, with or without noise, if any."""
    if path[0] == "gold" or path[:2] == ("noise", "gold"):
        return get_qualifiers(path)[0]
    return None


def get_column_name(path: KeyPath) -> str:
    return ".".join([*get_qualifiers(path), path[-1]])


def format_measurement(figure: Figure[Any], measurement: Measurement) -> str:
    """Return a figure's cell, in its own scale. A total is shown with no interval."""
    value, interval, _ = measurement
    if value is None:
        return DASH
    scale = 100 if figure.percent else 1
    scaled_interval = [scale * end for end in interval] if interval and figure.places > 0 else None
    return format_number(value * scale, f",.{figure.places}f", scaled_interval)


def is_ranked(system: Data, path: KeyPath) -> bool:
    """Return whether a system may be called the best in a figure."""
    key = get_figure(path).key
    if key in _UNRANKED_KEYS:
        return False
    if key == "recall" and is_tokenizer(system):
        return False  # one that breaks every syllable into bytes would have it all
    if key in _LENGTH_KEYS and not is_tokenizer(system):
        return False  # an analyser has no vocabulary to fit into, and does not aim at few tokens
    if path[0] == "parallel":
        return (system["lost_share"]["parallel"] or 0) <= MAX_LOST_SHARE
    gold_name = get_gold_name(path)
    if get_lost_share(system, gold_name) <= MAX_LOST_SHARE:
        return True
    if gold_name and is_tokenizer(system):
        return False  # an unknown token makes no wrong cut, which raises even F1
    return key not in _FLATTERED_BY_LOSS


def make_column(data: Data, path: KeyPath, heading: str | None = None) -> Column:
    """Return one figure's column. By default, its heading is the figure's own."""
    figure = get_figure(path)
    systems = data["systems"]
    measurements = [get_measurement(system, path) for system in systems]
    is_total = figure.places == 0  # its test would only repeat that of a rate beside it
    is_against_mecab = path[0] == "gold" and path[1] not in list_real_golds(data)
    own_heading = figure.heading
    if is_against_mecab:
        own_heading = HEADINGS_WITHOUT_GOLD.get(figure.key, own_heading)
    return Column(
        name=get_column_name(path),
        heading=heading or own_heading,
        values=[measurement.value for measurement in measurements],
        cells=[format_measurement(figure, measurement) for measurement in measurements],
        better=figure.better,
        p_values=() if is_total else [measurement.p_value for measurement in measurements],
        unranked=[
            row
            for row, system in enumerate(systems)
            if is_against_mecab or not is_ranked(system, path)
        ],
    )


def list_all_columns(data: Data) -> list[Column]:
    """Return a column for each figure, whose heading also says what set or noise it is of."""
    columns = []
    for path in list_paths_in(data):
        column = make_column(data, path)
        qualifiers = [NOISE_HEADINGS.get(name, name) for name in get_qualifiers(path)]
        if qualifiers:
            column = replace(column, heading=f"{column.heading} ({', '.join(qualifiers)})")
        columns.append(column)
    return columns


def build_system_table(
    data: Data, title: str, columns: Sequence[Column], note: str = "", key: str = ""
) -> Table:
    """Return a table with a row for each system, less the rows and columns that have no figure."""
    columns = [column for column in columns if not column.is_empty]
    return drop_empty_rows(build_table(title, get_labels(data), columns, note, key))
