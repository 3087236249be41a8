"""The tables of `compare --vocabulary` and `--parallel`."""

from collections.abc import Iterator

from korean_tok.evaluation import parallel_text, vocabulary_figures
from korean_tok.report.comparison_columns import VOCAB_SIZE, Data, build_system_table, make_column
from korean_tok.report.tables import DASH, Table
from korean_tok.support import hangul

_TOKENS_SHOWN = 5
_FORMS_SHOWN = 10


def _list_summarised(data: Data) -> list[tuple[int, Data]]:
    """Return the systems that have a vocabulary's summary, each after its index."""
    return [(i, system) for i, system in enumerate(data["systems"]) if system.get("vocabulary")]


def _build_counts_table(data: Data) -> Table:
    paths = [("vocabulary", figure.key) for figure in vocabulary_figures.FIGURES if figure.main]
    columns = [make_column(data, path) for path in [VOCAB_SIZE, *paths]]
    note = (
        "A Hangul token holds at least one whole syllable. Whole syllables are those that are not "
        f"cut apart, of all {hangul.SYLLABLE_COUNT:,} and of the 2,350 common ones. Partial "
        "syllables, spanning words and suspects are counts of tokens. A noun's forms are its "
        "tokens with and without a space or particles. The longest token is counted in syllables."
    )
    return build_system_table(data, "The vocabularies", columns, note, "vocabulary")


def _build_overlap_table(data: Data) -> Table:
    summarised = _list_summarised(data)
    rows = []
    for own_index, system in summarised:
        summary = system["vocabulary"]
        shared = summary["shared_hangul_tokens"]
        row = [system["label"]]
        for index, _ in summarised:
            has_figure = index != own_index and shared[own_index] > 0
            row.append(f"{100 * shared[index] / shared[own_index]:.1f}" if has_figure else DASH)
        rows.append(row)
    header = ["system", *(system["label"] for _, system in summarised)]
    note = "The percentage of the row's Hangul tokens that the column has too."
    return Table("Overlap of the vocabularies", header, rows, note, key="overlap")


def _build_token_table(data: Data, title: str, key: str, count: int) -> Table:
    rows = []
    for _, system in _list_summarised(data):
        entries = system["vocabulary"][key][:count]
        tokens = [f"{e['token']} ({e['kind']})" if key == "suspects" else e for e in entries]
        if tokens:
            rows.append([system["label"], "  ".join(tokens)])
    return Table(title, ["", ""], rows, numeric=False)


def build_vocabulary_tables(data: Data) -> Iterator[Table]:
    """Yield whichever of these tables the comparison has the figures for."""
    summarised = _list_summarised(data)
    if summarised:
        yield _build_counts_table(data)
        if len(summarised) > 1:
            yield _build_overlap_table(data)
        yield _build_token_table(data, "The longest Hangul tokens", "longest", _TOKENS_SHOWN)
        yield _build_token_table(data, "The noun with the most forms", "most_forms", _FORMS_SHOWN)
        yield _build_token_table(data, "The worst suspects", "suspects", _TOKENS_SHOWN)
    if "parallel" in data:
        title = f"Korean against English: {data['parallel']['pairs']:,} pairs of texts"
        columns = [make_column(data, ("parallel", figure.key)) for figure in parallel_text.FIGURES]
        note = (
            "A tokenizer that is poor at English has a low ratio too, so read it beside the tokens."
        )
        yield build_system_table(data, title, columns, note, "parallel")
