"""The tables of `compare --vocabulary`."""

from collections.abc import Callable, Iterator

from korean_tok.evaluation import vocabulary_figures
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
        f"cut apart, of all {hangul.SYLLABLE_COUNT:,} and of the 2,350 common ones. A noun's forms "
        "are its tokens with and without a space or particles. The longest token is counted in "
        "syllables. A suspect looks like spam, abuse, personal data or a template."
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


def _build_token_table(data: Data, title: str, list_tokens: Callable[[Data], list[str]]) -> Table:
    """Return a few tokens of each vocabulary, which `list_tokens` takes from its summary."""
    rows = []
    for _, system in _list_summarised(data):
        if tokens := list_tokens(system["vocabulary"]):
            rows.append([system["label"], "  ".join(tokens)])
    return Table(title, ["", ""], rows, numeric=False)


def _list_longest(summary: Data) -> list[str]:
    return list(summary["longest"][:_TOKENS_SHOWN])


def _list_forms(summary: Data) -> list[str]:
    return list(summary["most_forms"][:_FORMS_SHOWN])


def _list_suspects(summary: Data) -> list[str]:
    return [f"{entry['token']} ({entry['kind']})" for entry in summary["suspects"][:_TOKENS_SHOWN]]


def build_vocabulary_tables(data: Data) -> Iterator[Table]:
    summarised = _list_summarised(data)
    if not summarised:
        return
    yield _build_counts_table(data)
    if len(summarised) > 1:
        yield _build_overlap_table(data)
    yield _build_token_table(data, "The longest Hangul tokens", _list_longest)
    yield _build_token_table(data, "The noun with the most forms", _list_forms)
    yield _build_token_table(data, "The worst suspects", _list_suspects)
