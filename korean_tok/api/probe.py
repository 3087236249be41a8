"""`probe`: judge tokenizers by a language model, by search, or by a classifier."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from korean_tok.api.job_options import OutputOptions, ProbeTextOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpora
from korean_tok.evaluation.probes import experiment, saving
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.probes.split import split_texts
from korean_tok.evaluation.system import list_typed_labels
from korean_tok.evaluation.system_loading import (
    Comparables,
    System,
    list_system_names,
    load_systems,
)
from korean_tok.evaluation.tasks.classify import run_classify
from korean_tok.evaluation.tasks.classify_data import read_labelled_set
from korean_tok.evaluation.tasks.rows import note_reading
from korean_tok.evaluation.tasks.search import run_search
from korean_tok.evaluation.tasks.search_data import read_search_set
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.report.layout_options import LayoutOptions
from korean_tok.report.probe_result import Probe, list_figure_names
from korean_tok.support import guard, output_kinds
from korean_tok.support.errors import InputError
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list, collect_options, get_own_options, parse_options
from korean_tok.tokenizer.base import protect_files

_LM_KEYWORDS = [
    declared.keyword
    for group in (ProbeTextOptions, ProbeOptions)
    for declared in get_own_options(group).values()
]
_TERM_KEYWORDS = ["content_morphemes", "prefix_space"]
# The options that only some tasks take.
_KEYWORDS_BY_TASK = {
    "lm": [*_LM_KEYWORDS, "train_texts", "test_texts", "field", "document"],
    "search": [
        "data",
        "records",
        "query_field",
        "passage_field",
        "negative_field",
        "label_field",
        *_TERM_KEYWORDS,
    ],
    "classify": [
        "data",
        "test_data",
        "records",
        "test_records",
        "field",
        "label_field",
        *_TERM_KEYWORDS,
    ],
}


def _refuse_other_tasks_options(task: str, keywords: Mapping[str, Any]) -> None:
    options = collect_options(TaskOptions, ProbeTextOptions, ProbeOptions)
    for keyword, value in keywords.items():
        declared = options.get(keyword)  # data in memory has a keyword, but no flag
        tasks = [name for name, own in _KEYWORDS_BY_TASK.items() if keyword in own]
        is_switch_left_off = value is False and declared and declared.default is False
        is_given = value is not None and not is_switch_left_off
        if is_given and tasks and task not in tasks:
            raise InputError(
                f"{declared.on_flag if declared else keyword} does not apply to --task {task}. "
                f"Leave it out, or pass --task {' or --task '.join(tasks)}."
            )


def _load_systems(tokenizers: Comparables, settings: ProbeOptions) -> list[System]:
    for given in as_list(tokenizers.values() if isinstance(tokenizers, Mapping) else tokenizers):
        protect_files(given)
    return load_systems(tokenizers, settings.mecab, settings.read_options)


def _add_typed_labels(result: dict[str, Any], systems: Sequence[System]) -> dict[str, Any]:
    """The report shortens names that look like paths, so it must know which are labels."""
    return result | {"typed_labels": list_typed_labels(systems)}


def _probe_language_model(
    tokenizers: Comparables, inputs: Mapping[str, Any], settings: ProbeOptions, overwrite: bool
) -> dict[str, Any]:
    """`inputs` has the arguments that give the text, by name."""
    if not inputs["train"] and inputs["train_texts"] is None:
        raise InputError(
            "a language model needs text to train on. Name some with --train, or choose another "
            "--task."
        )
    model_folders = []
    if settings.save_model:
        model_folders = saving.choose_model_folders(
            list_system_names(tokenizers), settings.save_model
        )
    outputs = [(path, output_kinds.MODEL) for path in model_folders]
    with guard.lock_outputs(*outputs, overwrite=overwrite):
        systems = _load_systems(tokenizers, settings)
        experiment.check_systems(systems, settings)
        test, train = open_corpora([inputs["text"], inputs["train"]], settings.read_options)
        test = test.add_texts(inputs["test_texts"])
        train = train.add_texts(inputs["train_texts"])
        test_texts = test.read_by_file("Reading the test text") if test.is_given else None
        texts = split_texts(train.read_by_file("Reading"), test_texts, settings.text_limit)
        result = experiment.run_probe(systems, texts, settings, model_folders)
        return _add_typed_labels(result, systems)


def _probe_search_or_classify(
    tokenizers: Comparables,
    inputs: Mapping[str, Any],
    task: TaskOptions,
    settings: ProbeOptions,
    overwrite: bool,
) -> dict[str, Any]:
    if not task.data and inputs["records"] is None:
        raise InputError(f"--task {task.task} needs labelled data. Name a file with --data.")
    # With no outputs, this only refuses --overwrite and watches that no input changes.
    with guard.lock_outputs(overwrite=overwrite):
        systems = _load_systems(tokenizers, settings)
        data, test_data = open_corpora([task.data, task.test_data], settings.read_options)
        data = data.add_records(inputs["records"])
        test_data = test_data.add_records(inputs["test_records"])
        if task.task == "search":
            result = run_search(systems, read_search_set(data, task), task)
        else:
            result = run_classify(systems, read_labelled_set(data, test_data, task), task)
        result["notes"] += note_reading(data.reading) + note_reading(test_data.reading)
        return _add_typed_labels(result, systems)


@accepts(TaskOptions, ProbeTextOptions, OutputOptions, LayoutOptions, ProbeOptions)
def probe(
    tokenizers: Comparables,
    train: Paths | None = None,
    text: Paths | None = None,
    *,
    train_texts: Iterable[str] | None = None,
    test_texts: Iterable[str] | None = None,
    records: Iterable[Any] | None = None,
    test_records: Iterable[Any] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Probe:
    """Find which tokenizer does best in a language model, in search, or in a classifier.

    By default, the same small language model is trained under each, and scored in bits per byte on
    other text. `task="search"` ranks the passages of `data` by BM25 instead, and `task="classify"`
    trains a linear classifier on its labelled texts.

    Args:
        tokenizers: Anything that `load` takes. Each is tested against the first. The keys of a dict
            name them, and so does the label in "label=system". Search and classification also take
            an analyser's name, such as "mecab" or "okt", and a function from a text to its pieces.
        train_texts: Strings to train on, beside or in place of the files of `train`.
        test_texts: Strings to test on, beside or in place of the files of `text`.
        records: Dictionaries or a DataFrame, beside or in place of the files of `data`.
        test_records: The same, for `test_data`.

    Returns:
        A `Probe`, which shows as a table in a notebook. `to_dict()` and `to_pandas()` have the
        figures, and methods such as `to_latex()` and `to_html()` render and save them.

    Example:
        >>> import korean_tok as kt
        >>> from pathlib import Path
        >>> _ = Path("train.txt").write_text("아버지가 학교에서 책을 읽었다", "utf-8")
        >>> _ = Path("test.txt").write_text("학교에서 읽었다", "utf-8")
        >>> tokenizers = kt.train("train.txt", vocab_size=[270, 290])
        >>> result = kt.probe(tokenizers, train="train.txt", text="test.txt")
        >>> [(row["name"], row["bits_per_byte"] > 0) for row in result.to_dict()["systems"]]
        [('polyglot-270', True), ('polyglot-290', True)]
    """
    task = parse_options(TaskOptions, options)
    inputs = {
        "train": train,
        "text": text,
        "train_texts": train_texts,
        "test_texts": test_texts,
        "records": records,
        "test_records": test_records,
    }
    _refuse_other_tasks_options(task.task, options | inputs)
    settings = parse_options(ProbeOptions, options)
    layout = parse_options(LayoutOptions, options)
    layout.check_names(list_figure_names(task.task))
    if task.task == "lm":
        result = _probe_language_model(tokenizers, inputs, settings, overwrite)
    else:
        result = _probe_search_or_classify(tokenizers, inputs, task, settings, overwrite)
    return Probe(result).arrange(sort=layout.sort, columns=layout.columns)
