"""A comparison's main tables and its examples, and the rows of its CSV."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from korean_tok.evaluation import boundary_scores, morpheme_scores, text_scores
from korean_tok.evaluation.comparison import FIGURES
from korean_tok.report.comparison_cells import (
    HEADINGS_WITHOUT_GOLD,
    Data,
    KeyPath,
    Measurement,
    build_system_table,
    drop_empty,
    format_measurement,
    get_labels,
    get_measurement,
    list_references,
)
from korean_tok.report.tables import DASH, MARKS_NOTE, Table

_DISAGREEMENTS_SHOWN = 10
_UNKNOWN_TAGS_SHOWN = 3
_MIN_LOSS_SHOWN = 0.001
_CSV_HEADER = (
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


def _build_text_table(data: Data) -> Table:
    title = f"Text: {data['text']['lines']:,} lines, {data['text']['bytes']:,} bytes"
    note = MARKS_NOTE
    needing_mecab = [system["label"] for system in data["systems"] if system["needs_mecab"]]
    if needing_mecab:
        note += f" MeCab is needed to encode with: {', '.join(needing_mecab)}."
    losses = [
        f"{system['label']} {share:.1%}"
        for system in data["systems"]
        if (share := system["lost_share"]["text"] or 0) >= _MIN_LOSS_SHOWN
    ]
    if losses:
        note += f" Characters lost, which lowers the tokens: {', '.join(losses)}."

    columns = {
        figure.heading: ("text", figure.key) for figure in text_scores.FIGURES if figure.main
    }
    figures = build_system_table(data, title, columns)
    rows = []
    for system, (label, *cells) in zip(data["systems"], figures.rows, strict=True):
        vocab_size = DASH if system["vocab_size"] is None else f"{system['vocab_size']:,}"
        rows.append([label, vocab_size, *cells])
    return Table(title, ["system", "vocab", *columns], rows, note)


def _build_boundary_table(
    data: Data, gold_name: str, title: str, headings: Mapping[str, str], note: str
) -> Table:
    """Return the systems' rows, then the references' in brackets. `headings` is by figure key."""
    columns = {heading: ("gold", gold_name, key) for key, heading in headings.items()}
    table = build_system_table(data, title, columns, note)
    rows = list(table.rows)
    for reference in list_references(data, gold_name):
        row = [f"({reference.name})"]
        for key in headings:
            measurement = Measurement(reference.values[key], reference.intervals[key])
            row.append(format_measurement(FIGURES[key], measurement))
        rows.append(row)
    return replace(table, rows=rows)


def _build_agreement_tables(data: Data, gold_name: str) -> Iterator[Table]:
    """Yield the tables for a comparison with no gold, where MeCab's analysis stands in."""
    gold_set = data["gold_sets"][gold_name]
    title = f"Agreement with MeCab: {gold_set['sentences']:,} lines of the text"
    note = (
        "There is no gold set, so no cut is right or wrong, and this table favours the MeCab "
        "systems. Pass --gold to have the cuts scored."
    )
    yield _build_boundary_table(data, gold_name, title, HEADINGS_WITHOUT_GOLD, note)

    labels = get_labels(data)
    if len(labels) < 2:
        return
    rows = []
    for label, shares in zip(labels, gold_set["agreement"], strict=True):
        rows.append([label] + [f"{share:.3f}" for share in shares])
    note = "The share of two systems' cuts between syllables that both make."
    yield Table("Agreement with each other", ["system", *labels], rows, note)

    rows = [
        [entry["word"], f"{entry['count']:,}", *entry["cuts"]]
        for entry in gold_set["disagreements"][:_DISAGREEMENTS_SHOWN]
    ]
    yield Table("Where they most often disagree", ["word", "times", *labels], rows)


def _describe_tag_comparisons(data: Data, gold_name: str) -> str:
    """Return a note that says how each analyser's tags were compared with the gold's."""
    labels_by_manner = defaultdict(list)
    for system in data["systems"]:
        if system["gold"][gold_name]["morpheme_f1"] is None:
            continue
        how = system["tags_compared"][gold_name]
        unknown_tags = system["unknown_tags"][gold_name][:_UNKNOWN_TAGS_SHOWN]
        if how:
            manner = f"compared {how}"
        elif unknown_tags:
            manner = f"of an unknown set ({', '.join(unknown_tags)})"
        else:
            manner = "missing"
        labels_by_manner[manner].append(system["label"])
    return " ".join(
        f"Tags are {manner} for {', '.join(labels)}." for manner, labels in labels_by_manner.items()
    )


def _build_gold_tables(data: Data, gold_name: str) -> Iterator[Table]:
    gold_set = data["gold_sets"][gold_name]
    title = f"Boundaries against {gold_name}: {gold_set['sentences']:,} gold sentences"
    note = (
        f"{gold_set['hidden_boundary_share'] or 0:.1%} of the gold boundaries are hidden in "
        "contractions (했 = 하 + 았), and are not in F1."
    )
    if unaligned := gold_set["unaligned_sentences"]:
        note += f" Sentences left out as they cannot be aligned: {unaligned:,}."
    headings = {figure.key: figure.heading for figure in boundary_scores.FIGURES if figure.main}
    yield _build_boundary_table(data, gold_name, title, headings, note)

    columns = {
        figure.heading: ("gold", gold_name, figure.key) for figure in boundary_scores.HIDDEN_FIGURES
    }
    yield build_system_table(data, f"Cuts inside syllables against {gold_name}", columns)

    columns = {
        figure.heading: ("gold", gold_name, figure.key) for figure in morpheme_scores.FIGURES
    }
    note = _describe_tag_comparisons(data, gold_name)
    for system in data["systems"]:
        if missed := system["missed_sentences"][gold_name]:
            note += f" Sentences for which {system['label']} has no morphemes: {missed:,}."
    yield build_system_table(data, f"Restored morphemes against {gold_name}", columns, note)


def build_main_tables(data: Data) -> list[Table]:
    """Return the table for the text and those for each gold set, less any that has no figure."""
    tables = [_build_text_table(data)]
    for gold_name, gold_set in data["gold_sets"].items():
        if gold_set["by_mecab"]:
            tables += _build_agreement_tables(data, gold_name)
        else:
            tables += _build_gold_tables(data, gold_name)
    return [table for table in map(drop_empty, tables) if table.rows]


def build_example_tables(data: Data) -> Iterator[Table]:
    """Yield a table for each example sentence, with each system's tokens and their number."""
    for example in data["examples"]:
        rows = []
        for label, tokens in zip(get_labels(data), example["tokens"], strict=True):
            if tokens:
                rows.append([label, str(len(tokens)), " ".join(tokens)])
        yield Table(example["text"], ["", "", ""], rows, numeric=False)


def _list_figure_paths(system: Data) -> Iterator[KeyPath]:
    for key in system["text"]:
        yield "text", key
    for section in ("gold", "recall_by_kind", "by_file"):
        for set_name, figures in system[section].items():
            for key in figures:
                yield section, set_name, key


def build_csv_rows(data: Data) -> Iterator[Sequence[object]]:
    """Yield a header, and then every figure of every system on a row of its own, unrounded."""
    yield _CSV_HEADER
    for system in data["systems"]:
        for path in _list_figure_paths(system):
            section = path[0]
            set_name = "" if section == "text" else path[1]
            value, interval, p_value = get_measurement(system, path)
            low, high = interval or (None, None)
            yield (
                system["name"],
                section,
                set_name,
                path[-1],
                value,
                low,
                high,
                p_value,
                data["signature"],
                system["method"],
                system["vocab_size"],
            )
