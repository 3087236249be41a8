"""The tables that `compare --breakdown` adds: figures by file and by kind, and common errors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from korean_tok.evaluation import boundary_scores, text_scores
from korean_tok.evaluation.comparison import FIGURES
from korean_tok.report.comparison_cells import (
    Data,
    KeyPath,
    build_system_table,
    drop_empty,
    format_cell,
    get_labels,
)
from korean_tok.report.tables import Table

_FIGURES_BY_FILE = ("bytes_per_token", "oov_rate")
_CUTS_SHOWN = 10
_GOLD_TAGS_SHOWN = 12
_MISTAKES_SHOWN = 6  # for each gold tag


def _build_vocabulary_table(data: Data) -> Table:
    """Return the table of the figures that the main tables leave out."""
    columns: dict[str, KeyPath] = {
        figure.heading: ("text", figure.key) for figure in text_scores.FIGURES if not figure.main
    }
    for gold_name in data["gold_sets"]:
        for figure in boundary_scores.FIGURES:
            if not figure.main:
                columns[f"{figure.heading}: {gold_name}"] = ("gold", gold_name, figure.key)
    note = f"Rényi efficiency is at α = {data['renyi_alpha']}, relative to each vocabulary's size."
    return drop_empty(build_system_table(data, "Use of the vocabulary", columns, note))


def _build_transposed_table(
    data: Data, title: str, heading: str, paths: Mapping[str, KeyPath]
) -> Table:
    """Return a table with a column for each system. `paths` maps each row's name to its figure."""
    rows = []
    for name, path in paths.items():
        cells = [format_cell(system, path) for system in data["systems"]]
        rows.append([name, *cells])
    return drop_empty(Table(title, [heading, *get_labels(data)], rows))


def _build_error_table(data: Data, gold_name: str, error: str) -> Table:
    """Return each system's commonest errors. `error` is "wrong" or "missed"."""
    rows = []
    for system in data["systems"]:
        commonest = system[f"{error}_cuts"][gold_name][:_CUTS_SHOWN]
        listing = ", ".join(f"{entry['cut']} {entry['count']}" for entry in commonest)
        rows.append([system["label"], listing])
    header = ["system", "| marks the place, [ ] a syllable cut into bytes"]
    return Table(f"Most frequent {error} cuts: {gold_name}", header, rows, numeric=False)


def _build_confusion_table(system: Data, gold_name: str) -> Table:
    """Return the gold tags that an analyser most often mistakes, and what it takes each for."""
    totals: Counter[str] = Counter()
    mistakes: dict[str, list[str]] = defaultdict(list)
    for entry in system["tag_confusions"][gold_name]:
        totals[entry["gold"]] += entry["count"]
        mistakes[entry["gold"]].append(f"{entry['found']} {entry['count']:,}")
    rows = [
        [tag, f"{total:,}", ", ".join(mistakes[tag][:_MISTAKES_SHOWN])]
        for tag, total in totals.most_common(_GOLD_TAGS_SHOWN)
    ]
    title = f"Tags that {system['label']} confuses: {gold_name}"
    return Table(title, ["gold tag", "mistaken", "for"], rows, numeric=False)


def _build_gold_breakdown(data: Data, gold_name: str) -> Iterator[Table]:
    kinds = data["systems"][0]["recall_by_kind"][gold_name]
    paths = {kind: ("recall_by_kind", gold_name, kind) for kind in kinds}
    if data["gold_sets"][gold_name]["by_mecab"]:  # with no gold, there are no errors to list
        title = "The share of MeCab's cuts made, by kind"
        yield _build_transposed_table(data, title, "kind", paths)
        return
    yield _build_transposed_table(data, f"Recall by kind of boundary: {gold_name}", "kind", paths)
    yield _build_error_table(data, gold_name, "wrong")
    yield _build_error_table(data, gold_name, "missed")
    for system in data["systems"]:
        if system["tag_confusions"][gold_name]:
            yield _build_confusion_table(system, gold_name)


def build_breakdown_tables(data: Data) -> Iterator[Table]:
    """Yield the tables on the vocabulary, on each file if there are several, and on each gold."""
    yield _build_vocabulary_table(data)
    file_names = list(data["systems"][0]["by_file"])
    if len(file_names) > 1:
        for key in _FIGURES_BY_FILE:
            paths = {name: ("by_file", name, key) for name in file_names}
            yield _build_transposed_table(data, f"By file: {FIGURES[key].heading}", "file", paths)
    for gold_name in data["gold_sets"]:
        yield from _build_gold_breakdown(data, gold_name)
