"""A comparison's figures, arranged as tables."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from korean_tok.evaluation import boundary_scores, text_scores
from korean_tok.report.tables import Table

Data = Mapping[str, Any]
SIGNIFICANT = 0.05
_FIGURES = {figure.key: figure for figure in (*text_scores.FIGURES, *boundary_scores.FIGURES)}
_TEXT = [figure.key for figure in text_scores.FIGURES if figure.main]
_GOLD = [figure.key for figure in boundary_scores.FIGURES if figure.main]


def _at(tree: Any, path: Sequence[str]) -> Any:
    return reduce(lambda node, key: node and node[key], path, tree)


def _formatted(figure: str, value: Any, interval: Any, p_value: Any = None) -> str:
    if value is None:
        return "–"
    declared = _FIGURES.get(figure, _FIGURES["recall"])  # or else it is a kind of boundary
    scale, places = 100 if declared.percent else 1, declared.places
    cell = f"{value * scale:,.{places}f}"
    if interval and interval[0] != interval[1]:
        spread = f"{(interval[1] - interval[0]) / 2 * scale:,.{places}f}"
        cell += f" ±{spread.removeprefix('0') if places else spread}"
    return cell + "*" * (p_value is not None and p_value < SIGNIFICANT)


def _cell(system: Data, *path: str) -> str:
    found = (_at(tree, path) for tree in (system, system["intervals"], system["p_values"]))
    return _formatted(path[-1], *found)


def _grid(data: Data, title: str, columns: Mapping[str, Sequence[str]], note: str = "") -> Table:
    rows = [[s["name"], *(_cell(s, *path) for path in columns.values())] for s in data["systems"]]
    return Table(title, ["system", *columns], rows, note)


def _columns(figures: Sequence[str], *prefix: str) -> dict[str, Sequence[str]]:
    return {_FIGURES[figure].heading: [*prefix, figure] for figure in figures}


def _text_table(data: Data) -> Table:
    text = data["text"]
    title = f"Text: {text['lines']:,} lines, {text['bytes']:,} bytes"
    grid = _grid(data, title, _columns(_TEXT, "text"))
    rows = [
        [row[0], _formatted("tokens", system["vocab_size"], None), *row[1:]]
        for row, system in zip(grid.rows, data["systems"], strict=True)
    ]
    note = (
        f"± is half the {data['confidence']:.0%} bootstrap interval. * differs from the first "
        f"system (paired bootstrap, p < {SIGNIFICANT})."
    )
    if needing := [system["name"] for system in data["systems"] if system["needs_mecab"]]:
        note += f" MeCab is needed to encode with: {', '.join(needing)}."
    return Table(title, ["system", "vocab", *grid.header[1:]], rows, note)


def _gold_table(data: Data, name: str) -> Table:
    about = data["gold_sets"][name]
    if about["by_mecab"]:
        title = f"Boundaries against MeCab: {about['sentences']:,} lines of the text"
        note = "There is no gold set, so MeCab stands in for one. This favours the MeCab systems."
    else:
        title = f"Boundaries against {name}: {about['sentences']:,} gold sentences"
        note = (
            f"{about['hidden_boundary_share'] or 0:.1%} of the gold boundaries are hidden in "
            "contractions (했 = 하 + 았), and are not scored."
        )
    if about["unaligned_sentences"]:
        note += f" Sentences left out as they cannot be aligned: {about['unaligned_sentences']:,}."
    grid = _grid(data, title, _columns(_GOLD, "gold", name))
    references = [
        [
            f"({who})",
            *(_formatted(f, values[f], about["reference_intervals"][who][f]) for f in _GOLD),
        ]
        for who, values in about["references"].items()
    ]
    return Table(title, grid.header, [*grid.rows, *references], note)


def main_tables(data: Data) -> list[Table]:
    return [_text_table(data), *(_gold_table(data, name) for name in data["gold_sets"])]


def _by_system(data: Data, title: str, heading: str, rows: Mapping[str, Sequence[str]]) -> Table:
    cells = [[label, *(_cell(s, *path) for s in data["systems"])] for label, path in rows.items()]
    return Table(title, [heading, *(system["name"] for system in data["systems"])], cells)


def _commonest(data: Data, name: str, kind: str) -> Table:
    rows = [
        [s["name"], ", ".join(f"{c['cut']} {c['count']}" for c in s[f"{kind}_cuts"][name][:10])]
        for s in data["systems"]
    ]
    header = ["system", "| marks the place, [ ] a syllable cut into bytes"]
    return Table(f"Most frequent {kind} cuts: {name}", header, rows, numeric=False)


def breakdown_tables(data: Data) -> Iterator[Table]:
    first = data["systems"][0]
    columns = _columns([figure.key for figure in text_scores.FIGURES if not figure.main], "text")
    for name in data["gold_sets"]:
        for declared in (figure for figure in boundary_scores.FIGURES if not figure.main):
            columns[f"{declared.heading}: {name}"] = ["gold", name, declared.key]
    note = f"Rényi efficiency is at α = {data['renyi_alpha']}, relative to each vocabulary's size."
    yield _grid(data, "Use of the vocabulary", columns, note)
    for figure in ("bytes_per_token", "oov_rate") if len(first["by_file"]) > 1 else ():
        rows = {file: ["by_file", file, figure] for file in first["by_file"]}
        yield _by_system(data, f"By file: {_FIGURES[figure].heading}", "file", rows)
    for name, kinds in first["recall_by_kind"].items():
        present = {
            k: ["recall_by_kind", name, k] for k, value in kinds.items() if value is not None
        }
        yield _by_system(data, f"Recall by kind of boundary: {name}", "kind", present)
        yield from (_commonest(data, name, kind) for kind in ("wrong", "missed"))


def example_tables(data: Data) -> Iterator[Table]:
    for example in data["examples"]:
        cut = zip(data["systems"], example["tokens"], strict=True)
        rows = [[system["name"], str(len(tokens)), " ".join(tokens)] for system, tokens in cut]
        yield Table(example["text"], ["", "", ""], rows, numeric=False)


def long_rows(data: Data) -> Iterator[Sequence[object]]:
    """Every figure on a row of its own, unrounded."""
    yield "system", "section", "set", "figure", "value", "low", "high", "p_value", "signature"
    for system in data["systems"]:
        paths: list[tuple[str, ...]] = [("text", figure) for figure in system["text"]]
        for section in ("gold", "recall_by_kind", "by_file"):
            paths += [
                (section, key, f) for key, figures in system[section].items() for f in figures
            ]
        for path in paths:
            interval = _at(system["intervals"], path) or (None, None)
            figures = _at(system, path), *interval, _at(system["p_values"], path)
            yield (
                system["name"],
                path[0],
                "".join(path[1:-1]),
                path[-1],
                *figures,
                data["signature"],
            )
