"""The tables that `compare --breakdown` adds: figures by file and by kind, and common errors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from korean_tok.evaluation.comparison import FIGURES
from korean_tok.report.columns import KeyPath
from korean_tok.report.comparison_columns import Data, build_system_table, is_tokenizer, make_column
from korean_tok.report.tables import Table

_MAX_SIZE_RATIO = 1.01  # vocabularies within this count as one size, as 32,000 and 32,001 do
_FIGURES_BY_FILE = ("bytes_per_token", "broken_syllable_rate")
_CUTS_SHOWN = 10
_GOLD_TAGS_SHOWN = 12
_MISTAKES_SHOWN = 6  # for each gold tag


def _build_vocabulary_table(data: Data) -> Table:
    """Return how the vocabularies are used. Rényi efficiency is comparable only at one size."""
    columns = [make_column(data, ("text", "vocabulary_use"))]
    note = ""
    sizes = [system["vocab_size"] for system in data["systems"] if is_tokenizer(system)]
    if sizes and max(sizes) <= _MAX_SIZE_RATIO * min(sizes):
        columns.append(make_column(data, ("text", "renyi_efficiency")))
        note = f"Rényi efficiency is at α = {data['renyi_alpha']}."
    return build_system_table(data, "Use of the vocabulary", columns, note)


def _build_transposed_table(
    data: Data, title: str, heading: str, paths: Mapping[str, KeyPath]
) -> Table:
    """Return a table with a column for each system. `paths` maps each row's name to its figure."""
    columns = [make_column(data, path, name) for name, path in paths.items()]
    table = build_system_table(data, title, columns)
    (_, *labels), *rows = map(list, zip(table.header, *table.rows, strict=True))
    return replace(table, header=[heading, *labels], rows=rows)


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


def _build_all_tables(data: Data) -> Iterator[Table]:
    yield _build_vocabulary_table(data)
    file_names = list(data["systems"][0]["by_file"])
    if len(file_names) > 1:
        for key in _FIGURES_BY_FILE:
            paths = {name: ("by_file", name, key) for name in file_names}
            yield _build_transposed_table(data, f"By file: {FIGURES[key].heading}", "file", paths)
    for gold_name in data["gold_sets"]:
        yield from _build_gold_breakdown(data, gold_name)


def build_breakdown_tables(data: Data) -> list[Table]:
    """Return the tables on the vocabulary, on each file if there are several, and on each gold."""
    return [table for table in _build_all_tables(data) if table.rows]
