"""What `Comparison` and `Probe` share: the forms in which a result can be had, and saved."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from korean_tok.report.columns import Column, build_table, choose_columns, rank_rows, sort_table
from korean_tok.report.latex import format_latex
from korean_tok.report.layout_options import LayoutOptions
from korean_tok.report.plot import Plot, check_pdf_path
from korean_tok.report.tables import Table, format_csv, format_markdown, format_text
from korean_tok.support import guard, output_kinds
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import PathLike, dump_json
from korean_tok.support.options import parse_options
from korean_tok.support.output_kinds import OutputKind, ReportKinds, add_checksum
from korean_tok.support.progress import log

_Self = TypeVar("_Self", bound="Result")
_Content = TypeVar("_Content", str, bytes)


def save(content: _Content, path: PathLike | None, kind: OutputKind, overwrite: bool) -> _Content:
    """Write the content to `path` if there is one, and return it."""
    if path is not None:
        guard.write_output(path, kind, content, overwrite=overwrite)
    elif overwrite:
        raise InputError("overwrite is for a path, and none was given. Leave it out.")
    return content


class Result(ABC):
    """Figures for several systems, which can be had in many forms."""

    _KINDS: ClassVar[ReportKinds]
    _LATEX_NAME: ClassVar[str]  # starts the labels, where no file's name does

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._layout = LayoutOptions()

    # What a subclass supplies.

    @abstractmethod
    def _get_labels(self) -> list[str]:
        """Return the name of each row."""

    @abstractmethod
    def _list_columns(self) -> list[Column]:
        """Return every figure that can be chosen or sorted by."""

    @abstractmethod
    def _build_default_tables(self) -> list[Table]:
        """Return the main tables, for a user who chose no columns."""

    @abstractmethod
    def _describe_inputs(self) -> str:
        """Return what the figures were measured on, as the title for a table of chosen ones."""

    def _describe_caveats(self) -> str:
        """Return what a reader must know about the chosen figures, as the note for their table."""
        return ""

    @abstractmethod
    def _build_full_report(self) -> list[Table]:
        """Return the findings, every table and the signature."""

    @abstractmethod
    def _build_plots(self) -> Sequence[Plot]: ...

    @abstractmethod
    def _build_csv_rows(self) -> Iterable[Sequence[object]]:
        """Return a header, and then a row for each figure of each system."""

    @abstractmethod
    def _render_page(self) -> str: ...

    # The user's choice of columns, and order of rows.

    def arrange(
        self: _Self, *, sort: str | None = None, columns: str | Iterable[str] | None = None
    ) -> _Self:
        """Return the same result with its tables laid out anew. Nothing is measured again.

        A setting that is left out stays as it was. `columns=[]` and `sort=""` restore the defaults.

        Args:
            sort: The figure to order the systems by, from the best value down, or from the highest
                if none is the best.
            columns: The figures to show in one table, in place of the main tables. A figure's name
                is its column's in `to_pandas()`, or the end of that: `f1` stands for `klue.f1`
                and `kaist.f1`.
        """
        wanted = {
            "sort": self._layout.sort if sort is None else sort,
            "columns": self._layout.columns if columns is None else columns,
        }
        arranged = copy.copy(self)
        arranged._layout = parse_options(LayoutOptions, wanted)
        all_columns = self._list_columns()
        arranged._layout.check_names([column.name for column in all_columns])
        chosen = list(arranged._layout.columns)
        if arranged._layout.sort:
            chosen.append(arranged._layout.sort)
        for name in dict.fromkeys(chosen):
            if all(column.is_empty for column in choose_columns([name], all_columns)):
                log.warning("%s applies to none of these systems, so it has no values.", name)
        return arranged

    def _choose_columns(self) -> list[Column]:
        return choose_columns(self._layout.columns, self._list_columns())

    def _order_rows(self) -> list[int]:
        if not self._layout.sort:
            return list(range(len(self._get_labels())))
        first, *_ = choose_columns([self._layout.sort], self._list_columns())
        return rank_rows(first)

    def _sort(self, tables: Iterable[Table]) -> list[Table]:
        if not self._layout.sort:
            return list(tables)
        labels = self._get_labels()
        labels_in_order = [labels[row] for row in self._order_rows()]
        return [sort_table(table, labels_in_order) for table in tables]

    def _build_main_tables(self) -> list[Table]:
        if not self._layout.columns:
            return self._sort(self._build_default_tables())
        table = build_table(
            self._describe_inputs(),
            self._get_labels(),
            self._choose_columns(),
            self._describe_caveats(),
            key="figures",
        )
        return self._sort([table])

    # The forms.

    def to_dict(self, path: PathLike | None = None, *, overwrite: bool = False) -> dict[str, Any]:
        """Return every figure as plain data: a fresh copy of what `--json` prints.

        The class's own help describes the keys. With a path, the data is also written as JSON.
        """
        save(dump_json(self._data), path, self._KINDS.json, overwrite)
        return copy.deepcopy(self._data)

    def to_pandas(self, *, long: bool = False) -> Any:
        """Return a DataFrame with a row for each system, and a column for each figure that applies.

        The values are unrounded, and a share is from 0 to 1. This needs the `pandas` extra.

        Args:
            long: Return the rows of `to_csv` instead, with their intervals and p-values.
        """
        pandas = require("pandas", "pandas")
        if long:
            header, *rows = self._build_csv_rows()
            return pandas.DataFrame(rows, columns=header)
        shown = self._choose_columns() or [c for c in self._list_columns() if not c.is_empty]
        values = {column.name: column.values for column in shown}
        index = pandas.Index(self._get_labels(), name="system")
        return pandas.DataFrame(values, index).iloc[self._order_rows()]

    def _save_text(
        self, tables: Sequence[Table], width: int, path: PathLike | None, overwrite: bool
    ) -> str:
        return save(format_text(tables, width), path, output_kinds.TEXT_REPORT, overwrite)

    def to_markdown(self, path: PathLike | None = None, *, overwrite: bool = False) -> str:
        """Return the findings and every table as Markdown."""
        markdown = f"{self._KINDS.markdown_comment}\n\n{format_markdown(self._build_full_report())}"
        return save(add_checksum(markdown), path, self._KINDS.markdown, overwrite)

    def to_latex(self, path: PathLike | None = None, *, overwrite: bool = False) -> str:
        """Return the main tables as LaTeX, each with a caption, a label and the signature.

        It compiles alone. In a paper, it needs booktabs, and kotex if a name is in Korean. The
        labels start with the file's name: `results.tex` has `tab:results-…`.
        """
        name = Path(path).stem if path else self._LATEX_NAME
        latex = format_latex(self._build_main_tables(), name, self._data["signature"])
        return save(
            add_checksum(self._KINDS.latex_opening + latex), path, self._KINDS.latex, overwrite
        )

    def to_csv(self, path: PathLike | None = None, *, overwrite: bool = False) -> str:
        """Return CSV with a row for each figure of each system, unrounded.

        The class's own help lists the columns. The text starts with a byte order mark, so that
        Excel reads it as UTF-8.
        """
        return save(format_csv(self._build_csv_rows()), path, self._KINDS.csv, overwrite)

    def to_html(self, path: PathLike | None = None, *, overwrite: bool = False) -> str:
        """Return one HTML page with the findings, tables and plots. It needs no other file."""
        return save(self._render_page(), path, self._KINDS.html, overwrite)

    def to_pdf(self, path: PathLike | None = None, *, overwrite: bool = False) -> bytes:
        r"""Return the page's plots as a PDF, one to a page, for `\includegraphics[page=2]{…}`."""
        from korean_tok.report.drawing import draw_pdf  # matplotlib is slow to import

        check_pdf_path(path)
        plots = self._build_plots()
        if not plots:
            raise InputError("this result has nothing to plot. Leave out --pdf.")
        return save(draw_pdf(plots), path, self._KINDS.pdf, overwrite)
