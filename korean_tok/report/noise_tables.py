"""The tables of `compare --noise`: one for each figure, with a column for each kind of noise."""

from collections.abc import Iterator
from dataclasses import replace

from korean_tok.evaluation import noise
from korean_tok.evaluation.figures import NEITHER
from korean_tok.report.columns import Column, KeyPath
from korean_tok.report.comparison_columns import (
    NOISE_HEADINGS,
    Data,
    build_system_table,
    is_tokenizer,
    list_real_golds,
    make_column,
)
from korean_tok.report.tables import Table, split_cell


def _make_columns(data: Data, section: KeyPath, key: str) -> list[Column]:
    return [
        make_column(data, ("noise", *section, kind, key), heading)
        for kind, heading in NOISE_HEADINGS.items()
    ]


def _make_clean_column(data: Data, path: KeyPath, heading: str) -> Column:
    """Return a figure of the clean text to read the changes beside. Another table has its marks."""
    column = make_column(data, path, heading)
    cells = [split_cell(cell)[0] for cell in column.cells]
    return replace(column, cells=cells, better=NEITHER, p_values=())


def _describe_gaps(data: Data) -> str:
    sentences = []
    for system in data["systems"]:
        by_kind = system["noise"]["text"].values()
        if failed := sum(figures["failed_lines"] or 0 for figures in by_kind):
            sentences.append(f"Noisy lines on which {system['label']} fails: {failed:,}.")
    if not all(map(is_tokenizer, data["systems"])):
        sentences.append("An analyser that cannot read NFD leaves words whole, so its tokens fall.")
    return " ".join(sentences)


def build_noise_tables(data: Data) -> Iterator[Table]:
    if "noise" not in data:
        return
    settings = data["noise"]
    percent = 100 * settings["rate"]
    how = (
        f"The first three kinds of noise change a word with a chance of {percent:g}%. "
        "NFD takes every syllable apart."
    )
    title = f"Extra tokens under noise, in percent: {settings['lines']:,} lines"
    columns = [
        _make_clean_column(data, ("text", "tokens_per_word"), "clean tokens per word"),
        *_make_columns(data, ("text",), "extra_tokens"),
    ]
    yield build_system_table(data, title, columns, f"{how} {_describe_gaps(data)}", "noise-tokens")

    title = "Untouched words that noise elsewhere makes a system cut differently, in percent"
    note = "It is zero for a system that cuts each word with no regard to its neighbours."
    columns = _make_columns(data, ("text",), "recut_words")
    yield build_system_table(data, title, columns, note, "noise-words")

    for gold_name in list_real_golds(data):
        title = f"Fall in boundary F1 under noise: {gold_name}"
        note = "A system whose F1 is low has little to lose. Below zero, its F1 rises."
        columns = [
            _make_clean_column(data, ("gold", gold_name, "f1"), "clean F1"),
            *_make_columns(data, ("gold", gold_name), "f1_fall"),
        ]
        yield build_system_table(data, title, columns, note, f"noise-{gold_name}")


def build_noise_examples(data: Data) -> Iterator[Table]:
    if "noise" in data:
        examples = data["noise"]["examples"]
        rows = [
            [NOISE_HEADINGS.get(kind, kind), examples[kind]]
            for kind in examples
            if kind != noise.NFD
        ]
        yield Table("The noise, here in every word", ["", ""], rows, numeric=False)
