"""A comparison's figures, arranged as tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from korean_tok.evaluation import boundary_scores, morpheme_scores, text_scores
from korean_tok.report.tables import Table

Data = Mapping[str, Any]
SIGNIFICANT = 0.05
_AGAINST_GOLD = (*boundary_scores.FIGURES, *boundary_scores.HIDDEN_FIGURES)
FIGURES = {
    figure.key: figure
    for figure in (*text_scores.FIGURES, *_AGAINST_GOLD, *morpheme_scores.FIGURES)
}
_TEXT = [figure.key for figure in text_scores.FIGURES if figure.main]
_GOLD = [figure.key for figure in boundary_scores.FIGURES if figure.main]
_HIDDEN = [figure.key for figure in boundary_scores.HIDDEN_FIGURES]
_RESTORED = [figure.key for figure in morpheme_scores.FIGURES]
_DASH = "–"
# With no gold, no cut is called wrong.
BESIDE_MECAB = {
    "tokens_per_word": "tokens per word",
    "f1": "agreement (F1)",
    "wrong_cuts_per_100_words": "other cuts per 100 words",
}


def _at(tree: Any, path: Sequence[str]) -> Any:
    return reduce(lambda node, key: node and node[key], path, tree)


def _formatted(figure: str, value: Any, interval: Any, p_value: Any = None) -> str:
    if value is None:
        return _DASH
    declared = FIGURES.get(figure, FIGURES["recall"])  # or else it is a kind of boundary
    scale, places = 100 if declared.percent else 1, declared.places
    cell = f"{value * scale:,.{places}f}"
    if places and interval and interval[0] != interval[1]:
        spread = f"{(interval[1] - interval[0]) / 2 * scale:,.{places}f}"
        cell += f" ±{spread.removeprefix('0')}"
    return cell + "*" * (p_value is not None and p_value < SIGNIFICANT)


def _cell(system: Data, *path: str) -> str:
    found = (_at(tree, path) for tree in (system, system["intervals"], system["p_values"]))
    return _formatted(path[-1], *found)


def _grid(data: Data, title: str, columns: Mapping[str, Sequence[str]], note: str = "") -> Table:
    rows = [[s["label"], *(_cell(s, *path) for path in columns.values())] for s in data["systems"]]
    return Table(title, ["system", *columns], rows, note)


def _trimmed(table: Table) -> Table:
    """Without the rows and columns that have no figure."""
    rows = [row for row in table.rows if set(row[1:]) != {_DASH}]
    kept = [0, *(i for i in range(1, len(table.header)) if any(row[i] != _DASH for row in rows))]
    header, *left = ([row[i] for i in kept] for row in (table.header, *rows))
    return replace(table, header=header, rows=left)


def _columns(figures: Sequence[str], *prefix: str) -> dict[str, Sequence[str]]:
    return {FIGURES[figure].heading: [*prefix, figure] for figure in figures}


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
    if needing := [system["label"] for system in data["systems"] if system["needs_mecab"]]:
        note += f" MeCab is needed to encode with: {', '.join(needing)}."
    return Table(title, ["system", "vocab", *grid.header[1:]], rows, note)


def references(data: Data, name: str) -> Iterator[tuple[str, Data, Data]]:
    """Each row that gives scale, with its figures and intervals. MeCab is not shown twice."""
    about, has_mecab = data["gold_sets"][name], any(s["name"] == "mecab" for s in data["systems"])
    for who, values in about["references"].items():
        if not (has_mecab and who.startswith("MeCab")):
            yield who, values, about["reference_intervals"][who]


def _boundary_table(
    data: Data, name: str, title: str, headings: Mapping[str, str], note: str
) -> Table:
    grid = _grid(data, title, {heading: ["gold", name, key] for key, heading in headings.items()})
    more = [
        [f"({who})", *(_formatted(key, values[key], intervals[key]) for key in headings)]
        for who, values, intervals in references(data, name)
    ]
    return Table(title, grid.header, [*grid.rows, *more], note)


def _agreement_tables(data: Data, name: str) -> Iterator[Table]:
    about, labels = data["gold_sets"][name], [system["label"] for system in data["systems"]]
    title = f"Agreement with MeCab: {about['sentences']:,} lines of the text"
    note = (
        "There is no gold set, so no cut is right or wrong, and this table favours the MeCab "
        "systems. Pass --gold to have the cuts scored."
    )
    yield _boundary_table(data, name, title, BESIDE_MECAB, note)
    if labels[1:]:
        pairs = zip(labels, about["agreement"], strict=True)
        rows = [[label, *(f"{share:.3f}" for share in shares)] for label, shares in pairs]
        note = "The share of two systems' cuts between syllables that both make."
        yield Table("Agreement with each other", ["system", *labels], rows, note)
        rows = [[e["word"], f"{e['count']:,}", *e["cuts"]] for e in about["disagreements"][:10]]
        yield Table("Where they most often disagree", ["word", "times", *labels], rows)


def _gold_tables(data: Data, name: str) -> Iterator[Table]:
    about = data["gold_sets"][name]
    title = f"Boundaries against {name}: {about['sentences']:,} gold sentences"
    note = (
        f"{about['hidden_boundary_share'] or 0:.1%} of the gold boundaries are hidden in "
        "contractions (했 = 하 + 았), and are not in F1."
    )
    if about["unaligned_sentences"]:
        note += f" Sentences left out as they cannot be aligned: {about['unaligned_sentences']:,}."
    yield _boundary_table(data, name, title, {key: FIGURES[key].heading for key in _GOLD}, note)
    yield _grid(data, f"Cuts inside syllables against {name}", _columns(_HIDDEN, "gold", name))
    ways = defaultdict(list)
    for system in (s for s in data["systems"] if s["gold"][name]["morpheme_f1"] is not None):
        how = system["tags_compared"][name]
        ways[f"compared {how}" if how else "missing, or of an unknown set"].append(system["label"])
    note = " ".join(f"Tags are {how} for {', '.join(who)}." for how, who in ways.items())
    yield _grid(data, f"Restored morphemes against {name}", _columns(_RESTORED, "gold", name), note)


def main_tables(data: Data) -> list[Table]:
    tables = [_text_table(data)]
    for name, about in data["gold_sets"].items():
        tables += (_agreement_tables if about["by_mecab"] else _gold_tables)(data, name)
    return [table for table in map(_trimmed, tables) if table.rows]


def _by_system(data: Data, title: str, heading: str, rows: Mapping[str, Sequence[str]]) -> Table:
    cells = [[label, *(_cell(s, *path) for s in data["systems"])] for label, path in rows.items()]
    return _trimmed(
        Table(title, [heading, *(system["label"] for system in data["systems"])], cells)
    )


def _commonest(data: Data, name: str, kind: str) -> Table:
    rows = [
        [s["label"], ", ".join(f"{c['cut']} {c['count']}" for c in s[f"{kind}_cuts"][name][:10])]
        for s in data["systems"]
    ]
    header = ["system", "| marks the place, [ ] a syllable cut into bytes"]
    return Table(f"Most frequent {kind} cuts: {name}", header, rows, numeric=False)


def _confusions(system: Data, name: str) -> Table:
    """For the gold tags that are most often mistaken."""
    totals, taken = Counter[str](), defaultdict[str, list[str]](list)
    for entry in system["tag_confusions"][name]:
        totals[entry["gold"]] += entry["count"]
        taken[entry["gold"]].append(f"{entry['found']} {entry['count']:,}")
    rows = [[tag, f"{n:,}", ", ".join(taken[tag][:6])] for tag, n in totals.most_common(12)]
    title = f"Tags that {system['label']} confuses: {name}"
    return Table(title, ["gold tag", "mistaken", "for"], rows, numeric=False)


def breakdown_tables(data: Data) -> Iterator[Table]:
    first = data["systems"][0]
    columns = _columns([figure.key for figure in text_scores.FIGURES if not figure.main], "text")
    for name in data["gold_sets"]:
        for declared in (figure for figure in boundary_scores.FIGURES if not figure.main):
            columns[f"{declared.heading}: {name}"] = ["gold", name, declared.key]
    note = f"Rényi efficiency is at α = {data['renyi_alpha']}, relative to each vocabulary's size."
    yield _trimmed(_grid(data, "Use of the vocabulary", columns, note))
    for figure in ("bytes_per_token", "oov_rate") if len(first["by_file"]) > 1 else ():
        rows = {file: ["by_file", file, figure] for file in first["by_file"]}
        yield _by_system(data, f"By file: {FIGURES[figure].heading}", "file", rows)
    for name, kinds in first["recall_by_kind"].items():
        present = {k: ["recall_by_kind", name, k] for k in kinds}
        if data["gold_sets"][name]["by_mecab"]:
            yield _by_system(data, "The share of MeCab's cuts made, by kind", "kind", present)
            continue
        yield _by_system(data, f"Recall by kind of boundary: {name}", "kind", present)
        yield from (_commonest(data, name, kind) for kind in ("wrong", "missed"))
        yield from (_confusions(s, name) for s in data["systems"] if s["tag_confusions"][name])


def example_tables(data: Data) -> Iterator[Table]:
    for example in data["examples"]:
        cut = zip(data["systems"], example["tokens"], strict=True)
        rows = [
            [system["label"], str(len(tokens)), " ".join(tokens)]
            for system, tokens in cut
            if tokens
        ]
        yield Table(example["text"], ["", "", ""], rows, numeric=False)


def long_rows(data: Data) -> Iterator[Sequence[object]]:
    """Every figure on a row of its own, unrounded."""
    yield (
        "system",
        "section",
        "set",
        "figure",
        "value",
        "low",
        "high",
        "p_value",
        "signature",
        "method",
        "size",
    )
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
                system["method"],
                system["vocab_size"],
            )
