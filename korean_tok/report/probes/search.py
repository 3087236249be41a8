"""The report of `probe --task search`."""

from collections.abc import Iterator

from korean_tok.evaluation.figures import LOWER
from korean_tok.report.columns import build_table
from korean_tok.report.plot import Plot, Point
from korean_tok.report.probes import task_rows
from korean_tok.report.probes.contents import (
    CsvRow,
    Data,
    ProbeFigure,
    Report,
    list_labels,
    make_columns,
)
from korean_tok.report.tables import DASH, Table, make_paragraph
from korean_tok.support.visible import VISIBLE_SPACE

_SHOWN_CHARACTERS = 300  # of a query, a passage, or a list of terms

_SCORES = (
    task_rows.declare_score("ndcg_at_10", "nDCG@10"),
    task_rows.declare_score("recall_at_1", "recall@1"),
    task_rows.declare_score("recall_at_10", "recall@10"),
)
_COSTS = (
    ProbeFigure(("index", "terms"), "terms", ","),
    ProbeFigure(("index", "postings"), "postings", ",", LOWER),
    ProbeFigure(("index", "bytes"), "MB", ",.2f", LOWER, scale=1e-6),
    ProbeFigure(("index", "seconds"), "build (s)", ".2f", LOWER),
    ProbeFigure(("query_ms",), "query (ms)", ".2f", LOWER),
)
FIGURES = (*_SCORES, *_COSTS, ProbeFigure(("vocab_size",), "vocab", ","))


def _list_rows(data: Data) -> list[Data]:
    return [
        {**row, "query_ms": 1000 * row["query_seconds"] / data["queries"]}
        for row in task_rows.list_rows(data)
    ]


def _build_tables(data: Data) -> list[Table]:
    rows = _list_rows(data)
    labels = list_labels(rows)
    title = f"BM25 search, with {data['queries']:,} queries for {data['passages']:,} passages"
    note = "Higher is better. A resample draws the queries of a passage together."
    index_note = (
        "A posting is one distinct term of one passage. The size is uncompressed. The times "
        "include cutting the text, and vary from run to run."
    )
    return [
        build_table(title, labels, make_columns(rows, _SCORES), note, "search"),
        build_table("The indexes", labels, make_columns(rows, _COSTS), index_note, "indexes"),
    ]


def _shorten(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def _join_terms(terms: list[str]) -> str:
    # A token may span words, and its own spaces must not look like cuts.
    return _shorten(" ".join(term.replace(" ", VISIBLE_SPACE) for term in terms)) or DASH


def _build_examples(data: Data) -> Iterator[Table]:
    """Yield the queries on which the two systems of `differences` differ most."""
    differences = data["differences"]
    # In reverse, so that a system keeps its label if it has the name of a baseline.
    label_by_name = {row["name"]: row["label"] for row in reversed(task_rows.list_rows(data))}
    first, second = (label_by_name[name] for name in differences["names"])
    first_wins, second_wins = differences["wins"]
    if not differences["queries"]:
        yield make_paragraph(f"{first} and {second} do equally well on every query.")
        return
    yield make_paragraph(
        f"{first} does better than {second} on {first_wins:,} of the queries, and worse on "
        f"{second_wins:,}. These have the widest gaps each way. Each shows one relevant passage."
    )
    for example in differences["queries"]:
        cells = []
        for label, system in zip((first, second), example["systems"], strict=True):
            place = f"rank {system['rank']:,}" if system["shared_terms"] else "no match"
            cells += [
                [f"{label}, {place}", "query", _join_terms(system["query_terms"])],
                ["", "passage", _join_terms(system["excerpt_terms"])],
                ["", "in both", _join_terms(system["shared_terms"])],
            ]
        is_whole = example["excerpt"].split() == example["passage"].split()
        passage = example["excerpt"] if is_whole else f"… {example['excerpt']} …"
        yield Table(
            f"Query: {_shorten(example['query'])}",
            ["", "", ""],
            cells,
            note=f"Passage: {_shorten(passage)}",
            numeric=False,
        )


def _plot_quality_against_size(data: Data) -> Plot:
    series = []
    for row in task_rows.list_rows(data):
        interval = row["intervals"]["ndcg_at_10"]
        point = Point(row["index"]["bytes"] / 1e6, row["ndcg_at_10"], y_interval=interval)
        series.append((row["label"], [point]))
    return Plot(
        series,
        title="Ranking against the index's size",
        x_title="MB in the index",
        y_title="nDCG@10",
        caption="Higher is a better ranking, and further left a smaller index.",
    )


def _list_csv_rows(row: Data) -> Iterator[CsvRow]:
    yield from task_rows.list_figure_rows(row)
    for key, value in row["index"].items():
        yield CsvRow(row["name"], row["section"], None, f"index_{key}", value)
    yield CsvRow(row["name"], row["section"], None, "query_seconds", row["query_seconds"])


def build_report(data: Data) -> Report:
    return Report(
        title="Tokenizers in search",
        introduction=(
            "The passages were ranked by BM25 on each system's tokens. nDCG@10 is 1 if a "
            "relevant passage always comes first, and 0 if none is ever among the first ten. "
            "Recall is the share of relevant passages that come first, or among the first ten."
        ),
        findings=list(task_rows.list_findings(data, "ndcg_at_10", "nDCG@10")),
        labels=list_labels(_list_rows(data)),
        columns=make_columns(_list_rows(data), FIGURES),
        tables=_build_tables(data),
        plots=[_plot_quality_against_size(data)],
        csv_rows=[cells for row in task_rows.list_rows(data) for cells in _list_csv_rows(row)],
        examples=list(_build_examples(data)),
    )
