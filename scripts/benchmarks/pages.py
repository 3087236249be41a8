"""Copy the benchmarks' figures from docs/figures.json into the pages that show them.

    python -m scripts.benchmarks.pages

A page marks its figures with HTML comments, which readers do not see.

- A figure in a sentence comes right before `<!--benchmark.row.column-->`. The row's name is written
  with a hyphen for each run of spaces and punctuation.
- A table comes right after `<!-- figures: benchmark.column benchmark.column -->`, which names each
  of its columns but the first. The first has the rows' names. A `-` skips a column of words.

A new value is written as the old one was: with as many decimals, and with any sign or `%`.
"""

import re

from scripts.benchmarks.figures import make_slug, read_figures
from scripts.scratch import ROOT

NOT_MEASURED = "–"
MINUS = "−"
_NUMBER = rf"[+{MINUS}]?\d[\d,]*(?:\.\d+)?%?"
_IN_SENTENCE = re.compile(rf"({_NUMBER})(<!--(\w+)\.([\w-]+)\.(\w+)-->)")
_TABLE = re.compile(r"(<!-- figures: (.*) -->\n\|.*\n\|.*\n)((?:\|.*\n)+)")


def list_pages():
    folders = ("dictionaries", "docs", "korean_tok")
    inner_pages = [page for folder in folders for page in (ROOT / folder).rglob("*.md")]
    return sorted([*ROOT.glob("*.md"), *inner_pages])


def format_like(old, value):
    """Return `value` in the format of `old`, which is a number such as `−1.9%` or `30,003`."""
    decimals = len(old.removesuffix("%").partition(".")[2])
    sign = "+" if old.startswith(("+", MINUS)) else ""
    kind = "%" if old.endswith("%") else "f"
    return format(value, f"{sign},.{decimals}{kind}").replace("-", MINUS)


class Refresher:
    """Rewrites the figures of a page, and keeps a list of those that it has met."""

    def __init__(self, figures):
        self._rows_by_benchmark = {
            benchmark: {make_slug(name): row for name, row in entry["rows"].items()}
            for benchmark, entry in figures.items()
        }
        self.shown = []

    def refresh(self, page_text):
        page_text = _TABLE.sub(self._refresh_table, page_text)
        return _IN_SENTENCE.sub(self._refresh_sentence, page_text)

    def _look_up(self, benchmark, row, column):
        self.shown.append((benchmark, row, column))
        return self._rows_by_benchmark[benchmark][row][column]

    def _refresh_sentence(self, match):
        old, comment, *key = match.groups()
        return format_like(old, self._look_up(*key)) + comment

    def _refresh_table(self, match):
        head, column_names, body = match.groups()
        lines = []
        for line in body.splitlines():
            name, *cells = line.removeprefix("| ").removesuffix(" |").split(" | ")
            new_cells = [
                self._refresh_cell(cell, make_slug(name), column_name)
                for cell, column_name in zip(cells, column_names.split(), strict=True)
            ]
            lines.append(f"| {' | '.join([name, *new_cells])} |\n")
        return head + "".join(lines)

    def _refresh_cell(self, cell, row, column_name):
        if column_name == "-":
            return cell
        benchmark, column = column_name.split(".")
        value = self._look_up(benchmark, row, column)
        if value is None:
            return NOT_MEASURED
        old = re.search(_NUMBER, cell)
        if old is None:
            raise ValueError(f"Write any number for {column_name} of {row}, to show its format.")
        return cell.replace(old[0], format_like(old[0], value))


def remove_figures(page_text):
    """Return a page without the figures that it marks."""
    return _IN_SENTENCE.sub("", _TABLE.sub("", page_text))


if __name__ == "__main__":
    for page in list_pages():
        page.write_text(Refresher(read_figures()).refresh(page.read_text("utf-8")), "utf-8")
