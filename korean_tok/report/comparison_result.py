"""`Comparison`, the public result of `compare` and `reproduce`."""

import copy
from collections.abc import Iterator
from typing import Any

from korean_tok.evaluation.results import Results, ScoredSentence
from korean_tok.report.breakdown_tables import build_breakdown_tables
from korean_tok.report.comparison_cells import get_labels
from korean_tok.report.comparison_plots import build_plots
from korean_tok.report.comparison_tables import (
    build_csv_rows,
    build_example_tables,
    build_main_tables,
)
from korean_tok.report.findings import summarise
from korean_tok.report.pages import render
from korean_tok.report.tables import (
    Table,
    format_csv,
    format_latex,
    format_markdown,
    format_text,
    make_paragraph,
)
from korean_tok.report.word_details import describe_words
from korean_tok.support.output_kinds import MARKDOWN_COMMENT, add_checksum


def _describe_sentence(sentence: ScoredSentence) -> dict[str, Any]:
    """Return a sentence in the form that the page's script, page.js, reads."""
    return {
        "set": sentence.gold_name,
        "number": sentence.number,
        "text": sentence.text,
        "absent": sentence.absent,
        "gold": sentence.boundaries,
        "cuts": sentence.cuts,
        "broken": sentence.broken,
    }


class Comparison:
    """The result of `compare` or `reproduce`: each system's figures on the same text and gold.

    It prints as tables, and shows as tables in a notebook. Its methods return it in other forms,
    and none of them writes a file.

    Example:
        comparison = korean_tok.compare(["polyglot-ko", "mecab"], gold="kaist")
        print(comparison)
        f1 = comparison.to_dict()["systems"][0]["gold"]["kaist"]["f1"]
    """

    def __init__(self, results: Results) -> None:
        self._results = results
        self._data = results.data

    def to_dict(self) -> dict[str, Any]:
        """Return every figure as plain data: a fresh copy of what `compare --json` prints.

        `systems` has an entry for each system, in order. Its figures are under `text`, `gold`,
        `recall_by_kind` and `by_file`. Its `intervals` and `p_values` have those four keys again,
        except that the first system is the baseline, whose `p_values` is None. A figure that does
        not apply is None.
        """
        return copy.deepcopy(self._data)

    def _build_tables(self, *, breakdown: bool) -> list[Table]:
        tables = [make_paragraph(finding) for finding in summarise(self._data)]
        tables += build_main_tables(self._data)
        if breakdown:
            tables += build_breakdown_tables(self._data)
        tables += build_example_tables(self._data)
        tables.append(make_paragraph(f"Signature: {self._data['signature']}"))
        return tables

    def to_text(self, *, breakdown: bool = False, width: int = 200) -> str:
        """Return what `compare` prints: the findings, the main tables and a few cut sentences.

        Args:
            breakdown: Whether to add the use of the vocabulary, the figures by file and by kind
                of boundary, and the commonest errors.
            width: The terminal's width in columns. A wider table goes on in a second block.
        """
        return format_text(self._build_tables(breakdown=breakdown), width)

    def to_markdown(self) -> str:
        """Return the findings and every table, with the breakdown, as Markdown."""
        markdown = format_markdown(self._build_tables(breakdown=True))
        return add_checksum(f"{MARKDOWN_COMMENT}\n\n{markdown}")

    def to_latex(self) -> str:
        """Return the main tables as LaTeX, which needs booktabs, and kotex for any Korean."""
        return add_checksum(format_latex(build_main_tables(self._data)))

    def to_csv(self) -> str:
        """Return CSV with a row for each figure of each system, unrounded.

        The columns are `system`, `section`, `set` (the gold set or file), `figure`, `value`,
        `low`, `high`, `p_value`, `signature`, `method` and `size`. The text starts with a byte
        order mark, so that Excel reads it as UTF-8.
        """
        return format_csv(build_csv_rows(self._data))

    def to_html(self) -> str:
        """Return one HTML page that needs no other file and no network.

        It has the findings, tables and plots, and every gold sentence as each system cuts it.
        """
        data = self._data
        has_gold = not any(gold_set["by_mecab"] for gold_set in data["gold_sets"].values())
        sentences = [_describe_sentence(sentence) for sentence in self._results.iter_sentences()]
        return render(
            "page.html",
            findings=summarise(data),
            main_tables=build_main_tables(data),
            plots=build_plots(data),
            breakdown_tables=list(build_breakdown_tables(data)),
            has_gold=has_gold,
            signature=data["signature"],
            script_data={"systems": get_labels(data), "sentences": sentences, "scored": has_gold},
        )

    def details(self) -> Iterator[dict[str, Any]]:
        """Yield a dictionary for each gold word: the lines that `compare --details` writes.

        Cuts are positions in the word's characters, so 학교|에 has the cut 2. The keys are:

        - `gold`, `sentence` and `start`: the gold set, the sentence's number in it from 1, and
          where the word starts in the sentence.
        - `word`, `morphemes`, `tags` and `gold_cuts`: the word, as the gold has it.
        - `systems`: for each, its `name`, `cuts` and `tokens`, and under `broken` the syllables
          that it cuts apart. `morphemes` and `tags` are None, except for an analyser on real gold.
        - `format`: the version of these keys.

        With no gold set, the words are those of MeCab's analysis of a sample of the text.
        """
        return describe_words(self._results)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return render("page.html", main_tables=build_main_tables(self._data), fragment=True)
