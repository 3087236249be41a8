"""`Probe`, the public result of `probe`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from korean_tok.report.columns import Column
from korean_tok.report.pages import render
from korean_tok.report.plot import Plot
from korean_tok.report.probes import classify, language_model, search
from korean_tok.report.probes.contents import Report
from korean_tok.report.result import Result
from korean_tok.report.tables import Table, make_paragraph
from korean_tok.support.files import PathLike
from korean_tok.support.output_kinds import PROBE_REPORT

_CSV_HEADER = (
    "task",
    "system",
    "section",
    "at",
    "figure",
    "value",
    "low",
    "high",
    "p_value",
    "signature",
)
_REPORT_BUILDERS = {
    "lm": language_model.build_report,
    "search": search.build_report,
    "classify": classify.build_report,
}
_FIGURES_BY_TASK = {
    "lm": language_model.FIGURES,
    "search": search.FIGURES,
    "classify": classify.FIGURES,
}


def list_figure_names(task: str) -> list[str]:
    """Return what --sort and --columns may name in a probe of this task."""
    return [figure.name for figure in _FIGURES_BY_TASK[task]]


class Probe(Result):
    """The result of `probe`: how well each system does in a language model, search or a classifier.

    A probe prints as tables, and shows as one in a notebook. Each `to_…` method returns another
    form of it. Given a path, the method also writes that file, which replaces only an earlier one
    of its kind unless `overwrite` is true.

    Whatever the task, `to_dict()` has these keys:

    - `format` is the version of the keys, and `signature` names what the figures rest on.
    - `task` is `lm`, `search` or `classify`, and `confidence` is the level of the intervals.
    - `systems` has an entry for each system, with its `name`, its `vocab_size` and its figures.
    - `leaders` names the best system, and then those that a paired test cannot tell from it.
      Unlike the stars, those tests are not corrected for their number.
    - `notes` has the report's caveats, and `typed_labels` the names that you chose for rows.

    For `lm`, it also has the options `model`, `model_size`, `budget` and `seeds`, and whether
    `controls` were asked for. `train` and `test` give the `texts` and `bytes` of each. `test` also
    says whether it was `held_out` of the training corpus, and how many of its texts were `left_out`
    for being in the training text. `leaders` is empty if the tokenizers' token counts differ. A
    system's entry has these keys:

    - `bits_per_byte` is the mean over the seeds, and `interval` is its `[low, high]`. A tokenizer
      with any `lossy_texts` gets no model, so these are None.
    - `by_seed` has the figure for each seed, and `seed_spread` their range. `by_file` has it for
      each test file.
    - `change` and `p_value` are against the first system. A change of -0.03 is 3% fewer bits.
    - `train_tokens`, `train_bytes` and `test_tokens` say how much its model read, with the end of
      each text. `bytes_per_token` is measured on the test text, without those ends.
    - `parameters` and `embedding_parameters` count those of the transformer as it is trained. For
      the n-gram, `parameters` counts its distinct n-grams.
    - `curve` has the `tokens`, `bytes` and `bits_per_byte` at some points of the first seed's
      training.
    - `control` has the figures of a plain BPE that cuts the training text into as many tokens, or
      is None if there is none. Its `change`, `change_interval` and `p_value` are the system's
      against that BPE. `overfitted` is true if the BPE had too little text for those to be trusted.

    For `search`, it also has the numbers of `passages` and `queries`, and under `differences` the
    queries on which two of the rows differ most. An entry has `ndcg_at_10`, `recall_at_1` and
    `recall_at_10`. Its `index` gives the `terms`, `postings` and `bytes` of its index, and the
    `seconds` that it took to build. `query_seconds` is the time for all the queries.

    For `classify`, it also has the `labels`, the `texts` of `train` and of `test`, and the
    `majority_accuracy` that always giving the commonest label would reach. `test` has `held_out`
    and `left_out` as above, and counts the texts with `unknown_labels`, which no training text has.
    An entry has `accuracy`, `macro_f1`, and the number of distinct `terms` in the training texts.
    Its `curve` has the two figures for each number of `train_texts`, as the mean of so many `draws`
    of training sets, with their `intervals` and the accuracy's `p_value`.

    In those two tasks, an entry's `intervals` has `[low, high]` for each figure, and its `p_values`
    are against the first system. `p_value_against_pairs` tests its nDCG or its accuracy against
    syllable pairs. `baselines` has entries of the same form for words and for syllable pairs.

    The CSV's columns are `task`, `system`, `section`, `at`, `figure`, `value`, `low`, `high`,
    `p_value` and `signature`. `at` is a test file, a seed, or the amount of training text at a
    point of the curve.

    Example:
        probe = korean_tok.probe(["polyglot-ko", "my-tokenizer"], train="corpus/")
        print(probe)
        bits = probe.to_dict()["systems"][0]["bits_per_byte"]
    """

    _KINDS = PROBE_REPORT
    _LATEX_NAME = "probe"

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self._task = data.get("task", "lm")  # an earlier release's probes had only that task

    @cached_property
    def _report(self) -> Report:
        return _REPORT_BUILDERS[self._task](self._data)

    def _get_labels(self) -> list[str]:
        return list(self._report.labels)

    def _list_columns(self) -> list[Column]:
        return list(self._report.columns)

    def _build_default_tables(self) -> list[Table]:
        return list(self._report.tables)

    def _describe_inputs(self) -> str:
        return self._report.tables[0].title

    def _build_plots(self) -> Sequence[Plot]:
        return self._report.plots

    def _build_full_report(self) -> list[Table]:
        report = self._report
        return [
            *map(make_paragraph, report.findings),
            *self._build_main_tables(),
            *report.breakdowns,
            *report.examples,
            *map(make_paragraph, self._data["notes"]),
            make_paragraph(f"Signature: {self._data['signature']}"),
        ]

    def _build_csv_rows(self) -> Iterator[Sequence[object]]:
        yield _CSV_HEADER
        for row in self._report.csv_rows:
            low, high = row.interval or (None, None)
            cells = [row.system, row.section, row.at, row.figure, row.value]
            yield [self._task, *cells, low, high, row.p_value, self._data["signature"]]

    def to_text(
        self, path: PathLike | None = None, *, width: int = 200, overwrite: bool = False
    ) -> str:
        """Return what `probe` prints: the findings, the tables, notes on them, and the signature.

        Args:
            path: A file to write it to as well.
            width: The terminal's width in columns. A wider table goes on in a second block.
            overwrite: Replace the file, whatever it holds.
        """
        return self._save_text(self._build_full_report(), width, path, overwrite)

    def _render_page(self, *, fragment: bool = False) -> str:
        return render(
            "probe.html",
            report=self._report,
            tables=self._build_main_tables(),
            notes=self._data["notes"],
            signature=self._data["signature"],
            fragment=fragment,
        )

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._render_page(fragment=True)
