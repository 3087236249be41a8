"""What the reports of search and classification share: their rows, findings and notes."""

from collections.abc import Iterator
from itertools import compress

from korean_tok.evaluation.figures import HIGHER
from korean_tok.evaluation.statistics import judge_significance
from korean_tok.evaluation.tasks.terms import SYLLABLE_PAIRS
from korean_tok.report.probes.contents import CsvRow, Data, ProbeFigure, add_labels, join_names


def list_rows(data: Data) -> list[Data]:
    """Return the systems and then the baselines, each with a `label` and its CSV `section`."""
    rows: list[Data] = [{**system, "section": "system"} for system in add_labels(data)]
    for baseline in data["baselines"]:
        rows.append({**baseline, "label": f"{baseline['name']} (baseline)", "section": "baseline"})
    return rows


def list_systems(data: Data) -> list[Data]:
    """Return the rows without the baselines."""
    return [row for row in list_rows(data) if row["section"] == "system"]


def get_pairs(data: Data) -> Data:
    """Return the baseline of syllable pairs."""
    baselines: list[Data] = data["baselines"]
    return next(row for row in baselines if row["name"] == SYLLABLE_PAIRS.name)


def _get_p_value(row: Data, key: str) -> float | None:
    return row["p_values"][key] if row["p_values"] else None  # the first system has none


def declare_score(key: str, heading: str) -> ProbeFigure:
    """Return a figure from 0 to 1 that has an interval and a test, such as accuracy."""
    return ProbeFigure(
        (key,),
        heading,
        ".3f",
        HIGHER,
        interval_path=("intervals", key),
        p_value_path=("p_values", key),
    )


def list_findings(data: Data, key: str, figure_name: str) -> Iterator[str]:
    """Say which systems lead in the figure `key`, and how they stand against syllable pairs."""
    systems = list_systems(data)
    system_by_name = {system["name"]: system for system in systems}
    best, *level = [system_by_name[name] for name in data["leaders"]]
    if len(systems) > 1:
        finding = f"Of the systems, {best['label']} has the highest {figure_name}, {best[key]:.3f}"
        if level:
            names = join_names([system["label"] for system in level])
            finding += f", but even an uncorrected paired test cannot tell it from {names}"
        yield f"{finding}."
    yield compare_with_pairs(data, key)


def compare_with_pairs(data: Data, key: str) -> str:
    """Say how the systems stand against syllable pairs in the figure `key`."""
    systems = list_systems(data)
    pairs = get_pairs(data)
    are_significant = judge_significance([system["p_value_against_pairs"] for system in systems])
    different = list(compress(systems, are_significant))
    better = [system["label"] for system in different if system[key] > pairs[key]]
    if better:
        verdict = f"They are beaten by {join_names(better)}."
    elif len(different) == len(systems):
        verdict = "They beat every system."
    else:
        same = [system["label"] for system in systems if system not in different]
        verdict = f"No system is significantly better, and they tie with {join_names(same)}."
    return f"Syllable pairs, which need no vocabulary, reach {pairs[key]:.3f}. {verdict}"


def list_figure_rows(row: Data) -> Iterator[CsvRow]:
    """Yield the rows of CSV that both tasks have."""
    name = row["name"]
    section = row["section"]
    for key, interval in row["intervals"].items():
        yield CsvRow(name, section, None, key, row[key], interval, _get_p_value(row, key))
    for key in ("p_value_against_pairs", "vocab_size"):
        yield CsvRow(name, section, None, key, row[key])
