"""A comparison's main tables and its examples, and the rows of its CSV."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from korean_tok.evaluation import boundary_scores, morpheme_scores, parallel_text, text_scores
from korean_tok.evaluation.comparison import FIGURES
from korean_tok.report.columns import Column, KeyPath, get_at
from korean_tok.report.comparison_columns import (
    HEADINGS_WITHOUT_GOLD,
    MAX_LOST_SHARE,
    RATIO_CAVEAT,
    SPEED,
    VOCAB_SIZE,
    Data,
    Measurement,
    build_system_table,
    format_measurement,
    get_column_name,
    get_gold_name,
    get_labels,
    get_measurement,
    get_qualifiers,
    has_tokenizers,
    is_tokenizer,
    list_paths_in,
    list_real_golds,
    list_references,
    make_column,
)
from korean_tok.report.noise_tables import build_noise_examples, build_noise_tables
from korean_tok.report.tables import Table
from korean_tok.report.vocabulary_tables import build_vocabulary_tables

_DISAGREEMENTS_SHOWN = 10
_UNKNOWN_TAGS_SHOWN = 3
# With less than this out of the vocabulary in any other way than as bytes, OOV is not shown.
_MIN_WHOLE_OOV_RATE = 0.0005
_SPEED_NOTE = "Speed is for a line at a time, after loading. It varies from run to run."
_KEYS_THAT_NEED_TAGS = ("word_class_f1", "tagged_f1", "word_accuracy")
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
    "label",
)


def is_worth_showing(data: Data, key: str) -> bool:
    """Return whether a figure of the text tells something about these systems."""
    all_figures = [system["text"] for system in data["systems"]]
    if key == "oov_rate":  # for a tokenizer that falls back to bytes, it repeats broken syllables
        return any(
            (figures["whole_oov_rate"] or 0) >= _MIN_WHOLE_OOV_RATE for figures in all_figures
        )
    if key in ("lossy_lines", "failed_lines"):
        return any(figures[key] for figures in all_figures)
    return FIGURES[key].main


def describe_text(data: Data) -> str:
    lines = data["text"]["lines"]
    size = f"{lines:,} {'line' if lines == 1 else 'lines'}, {data['text']['bytes']:,} bytes"
    if data.get("text_is_sample"):
        return f"Text: korean-tok's model-written sample of {size}"
    return f"Text: {size}"


def _find_paths(data: Data, columns: Sequence[Column]) -> list[KeyPath]:
    names = {column.name for column in columns}
    return [path for path in list_paths_in(data) if get_column_name(path) in names]


def _describe_input(data: Data, path: KeyPath) -> str | None:
    """Say what one figure was measured on. A figure of the vocabulary has no input."""
    gold_name = get_gold_name(path)
    if gold_name in list_real_golds(data):
        return f"{gold_name}: {data['gold_sets'][gold_name]['sentences']:,} gold sentences"
    if path[0] == "parallel":
        return f"{data['parallel']['pairs']:,} pairs of Korean and English"
    if path[0] == "vocabulary" or path == VOCAB_SIZE:
        return None
    return describe_text(data)


def describe_inputs(data: Data, columns: Sequence[Column]) -> str:
    """Return a title for a table of chosen figures, which names all that they rest on."""
    paths = _find_paths(data, columns)
    inputs = [_describe_input(data, path) for path in paths]
    if any(path[0] == "noise" for path in paths):
        inputs.append(f"noise in {100 * data['noise']['rate']:g}% of words")
    return "; ".join(text for text in dict.fromkeys(inputs) if text) or "The vocabularies"


def _describe_losses(data: Data, section: str) -> str:
    """Name the systems that lose much of the `text` or of the `parallel` text, if any do."""
    losses = []
    for system in data["systems"]:
        share = system["lost_share"][section] or 0
        if share > MAX_LOST_SHARE:
            losses.append(f"{system['label']} {share:.1%}")
    return f"Characters lost, which lowers the tokens: {', '.join(losses)}." if losses else ""


def describe_caveats(data: Data, columns: Sequence[Column]) -> str:
    """Return the notes that the main tables would give about these figures."""
    notes = []
    for path in _find_paths(data, columns):
        if path[0] in ("text", "parallel"):
            notes.append(_describe_losses(data, path[0]))
        if path == SPEED:
            notes.append(_SPEED_NOTE)
        elif path[-1] == "korean_per_english":
            notes.append(RATIO_CAVEAT)
        elif path[-1] in _KEYS_THAT_NEED_TAGS:
            notes.append(_describe_tag_comparisons(data, path[1]))
    return " ".join(note for note in dict.fromkeys(notes) if note)


def _build_text_table(data: Data, *, with_speed: bool) -> Table:
    keys = [figure.key for figure in text_scores.FIGURES if is_worth_showing(data, figure.key)]
    columns = [make_column(data, path) for path in [VOCAB_SIZE, *(("text", key) for key in keys)]]

    notes = []
    speeds = make_column(data, SPEED)
    if with_speed and not speeds.is_empty:
        columns.insert(len(columns) if has_tokenizers(data) else 0, speeds)
        notes.append(_SPEED_NOTE)
    if needing := [s["label"] for s in data["systems"] if s["needs_mecab"] and is_tokenizer(s)]:
        notes.append(f"MeCab is needed to encode with: {', '.join(needing)}.")
    notes.append(_describe_losses(data, "text"))
    return build_system_table(data, describe_text(data), columns, " ".join(notes), "text")


def _make_gold_columns(data: Data, gold_name: str, keys: Sequence[str]) -> list[Column]:
    return [make_column(data, ("gold", gold_name, key)) for key in keys]


def _build_boundary_table(
    data: Data, gold_name: str, title: str, keys: Sequence[str], note: str
) -> Table:
    """Return the systems' rows, and then the references' in brackets."""
    columns = _make_gold_columns(data, gold_name, keys)
    keys = [key for key, column in zip(keys, columns, strict=True) if not column.is_empty]
    table = build_system_table(data, title, columns, note, f"boundaries-{gold_name}")
    rows = list(table.rows)
    for reference in list_references(data, gold_name):
        row = [f"({reference.name})"]
        for key in keys:
            measurement = Measurement(reference.values[key], reference.intervals[key])
            row.append(format_measurement(FIGURES[key], measurement))
        rows.append(row)
    return replace(table, rows=rows if keys else [])


def _build_agreement_tables(data: Data, gold_name: str) -> Iterator[Table]:
    """Yield the tables for a comparison with no gold, where MeCab's analysis stands in."""
    gold_set = data["gold_sets"][gold_name]
    title = f"Agreement with MeCab: {gold_set['sentences']:,} lines of the text"
    note = (
        "There is no gold set, so no cut is right or wrong, and this table favours the MeCab "
        "systems."
    )
    yield _build_boundary_table(data, gold_name, title, list(HEADINGS_WITHOUT_GOLD), note)

    labels = get_labels(data)
    if len(labels) < 2:
        return
    rows = []
    for label, shares in zip(labels, gold_set["agreement"], strict=True):
        rows.append([label] + [f"{share:.3f}" for share in shares])
    note = "The share of two systems' cuts between syllables that both make."
    yield Table("Agreement with each other", ["system", *labels], rows, note, key="agreement")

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
        elif system["has_coarse_tags"]:
            manner = "coarse, and compared only as word classes,"
        elif unknown_tags:
            manner = f"of an unknown set ({', '.join(unknown_tags)})"
        else:
            manner = "missing, from the gold or from the analysis,"
        labels_by_manner[manner].append(system["label"])
    return " ".join(
        f"Tags are {manner} for {', '.join(labels)}." for manner, labels in labels_by_manner.items()
    )


def _build_cut_tables(data: Data, gold_name: str, *, with_f1: bool = True) -> Iterator[Table]:
    gold_set = data["gold_sets"][gold_name]
    title = f"Boundaries against {gold_name}: {gold_set['sentences']:,} gold sentences"
    note = (
        f"{gold_set['hidden_boundary_share'] or 0:.1%} of the gold boundaries are hidden inside "
        "contracted syllables, and are not in F1."
    )
    if unaligned := gold_set["unaligned_sentences"]:
        note += f" Sentences left out as they cannot be aligned: {unaligned:,}."
    keys = [figure.key for figure in boundary_scores.FIGURES if figure.main]
    # Stars are corrected for each table, so a second copy of F1 could get a different star.
    if not with_f1:
        keys.remove("f1")
    yield _build_boundary_table(data, gold_name, title, keys, note)

    keys = [figure.key for figure in boundary_scores.HIDDEN_FIGURES]
    columns = _make_gold_columns(data, gold_name, keys)
    title = f"Cuts inside syllables against {gold_name}"
    yield build_system_table(data, title, columns, key=f"hidden-{gold_name}")


def _build_morpheme_table(data: Data, gold_name: str, *, leads: bool) -> Table:
    """Return the analysers' accuracy. If it leads the report, it has boundary F1 and speed too."""
    keys = [figure.key for figure in morpheme_scores.FIGURES]
    note = _describe_tag_comparisons(data, gold_name)
    if not any(system["has_coarse_tags"] for system in data["systems"]):
        keys.remove("word_class_f1")  # tagged F1 says more
    for system in data["systems"]:
        if missed := system["missed_sentences"][gold_name]:
            note += f" Sentences for which {system['label']} has no morphemes: {missed:,}."

    columns = _make_gold_columns(data, gold_name, keys)
    if leads:
        columns.insert(0, make_column(data, ("gold", gold_name, "f1"), "boundary F1"))
        columns.append(make_column(data, SPEED))
        if not columns[-1].is_empty:
            note += f" {_SPEED_NOTE}"
    sentence_count = data["gold_sets"][gold_name]["sentences"]
    title = f"Morphemes against {gold_name}: {sentence_count:,} gold sentences"
    return build_system_table(data, title, columns, note, f"morphemes-{gold_name}")


def _build_parallel_table(data: Data) -> Table:
    title = f"Korean against English: {data['parallel']['pairs']:,} pairs of texts"
    columns = [make_column(data, ("parallel", figure.key)) for figure in parallel_text.FIGURES]
    note = f"{RATIO_CAVEAT} {_describe_losses(data, 'parallel')}"
    return build_system_table(data, title, columns, note, "parallel")


def build_main_tables(data: Data) -> list[Table]:
    """Return the main tables. Tokenizers lead with the text, and analysers with their accuracy."""
    tables = []
    if list_real_golds(data) and not has_tokenizers(data):
        tables += [_build_morpheme_table(data, name, leads=True) for name in data["gold_sets"]]
        for gold_name in data["gold_sets"]:
            tables += _build_cut_tables(data, gold_name, with_f1=False)
        tables.append(_build_text_table(data, with_speed=False))
    else:
        tables.append(_build_text_table(data, with_speed=True))
        for gold_name, gold_set in data["gold_sets"].items():
            if gold_set["by_mecab"]:
                tables += _build_agreement_tables(data, gold_name)
            else:
                tables += _build_cut_tables(data, gold_name)
                tables.append(_build_morpheme_table(data, gold_name, leads=False))
    tables += build_vocabulary_tables(data)
    if "parallel" in data:
        tables.append(_build_parallel_table(data))
    tables += build_noise_tables(data)
    tables += build_noise_examples(data)
    return [table for table in tables if table.rows]


def build_example_tables(data: Data) -> Iterator[Table]:
    """Yield a table for each example sentence, with each system's tokens and their number."""
    for example in data["examples"]:
        rows = []
        for label, tokens in zip(get_labels(data), example["tokens"], strict=True):
            if tokens:
                rows.append([label, str(len(tokens)), " ".join(tokens)])
        yield Table(example["text"], ["", "", ""], rows, numeric=False)


def _list_figure_paths(data: Data, system: Data) -> Iterator[KeyPath]:
    for key in system["text"]:
        yield "text", key
    for section in ("gold", "recall_by_kind", "by_file"):
        for set_name, figures in system[section].items():
            for key in figures:
                yield section, set_name, key
    for path in list_paths_in(data):
        if path[0] in ("vocabulary", "parallel", "noise") or (
            path == SPEED and get_at(system, path)
        ):
            yield path


def build_csv_rows(data: Data) -> Iterator[Sequence[object]]:
    """Yield a header, and then every figure of every system on a row of its own, unrounded."""
    yield _CSV_HEADER
    for system in data["systems"]:
        for path in _list_figure_paths(data, system):
            value, interval, p_value = get_measurement(system, path)
            low, high = interval or (None, None)
            yield (
                system["name"],
                path[0],
                ".".join(get_qualifiers(path)),
                path[-1],
                value,
                low,
                high,
                p_value,
                data["signature"],
                system["method"],
                system["vocab_size"],
                system["label"],
            )
