"""A finished comparison, in every format."""

import copy
from collections.abc import Iterator
from typing import Any

from korean_tok.evaluation.comparison import Results
from korean_tok.report import comparison_tables as arranged
from korean_tok.report.pages import render
from korean_tok.report.plot import scatter
from korean_tok.report.tables import Table, as_csv, as_markdown, as_text


class Comparison:
    """What `compare` found. It prints as a table, and shows as one in a notebook."""

    def __init__(self, results: Results) -> None:
        self._results, self._data = results, results.data

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return copy.deepcopy(self._data)

    def _tables(self, breakdown: bool) -> Iterator[Table]:
        yield from arranged.main_tables(self._data)
        yield from arranged.breakdown_tables(self._data) if breakdown else ()
        yield from arranged.example_tables(self._data)
        for note in (f"Signature: {self._data['signature']}", *self._data.get("findings", ())):
            yield Table("", [], [], note)

    def to_text(self, *, breakdown: bool = False, width: int = 200) -> str:
        return as_text(self._tables(breakdown), width)

    def to_markdown(self) -> str:
        return as_markdown(self._tables(True))

    def to_csv(self) -> str:
        return as_csv(arranged.long_rows(self._data))

    def _page(self, **values: Any) -> str:
        return render("page.html", main=arranged.main_tables(self._data), **values)

    def to_html(self) -> str:
        """One self-contained page."""
        data = self._data
        sentences = [
            {key: value for key, value in sentence.items() if key != "words"}
            for sentence in self._results.sentences()
        ]
        return self._page(
            findings=data.get("findings", ()),
            plots=[plot for name in data["gold_sets"] if (plot := scatter(data, name))],
            breakdowns=list(arranged.breakdown_tables(data)),
            signature=data["signature"],
            payload={"systems": [s["name"] for s in data["systems"]], "sentences": sentences},
        )

    def details(self) -> Iterator[dict[str, Any]]:
        """For each gold word: its morphemes and tags, and the gold and system cuts in it."""
        names = [system["name"] for system in self._data["systems"]]
        for sentence in self._results.sentences():
            for start, word in sentence["words"]:
                span = range(start, start + len(word.surface))
                gold, *found = (
                    [at - start for at in places if at in span]
                    for places in (sentence["gold"], *sentence["cuts"], *sentence["broken"])
                )
                yield {
                    "format": self._data["format"],
                    "gold": sentence["set"],
                    "sentence": sentence["number"],
                    "start": start,
                    "word": word.surface,
                    "morphemes": list(word.morphemes),
                    "tags": list(word.tags),
                    "gold_cuts": gold,
                    "systems": [
                        {"name": name, "cuts": found[i], "broken": found[len(names) + i]}
                        for i, name in enumerate(names)
                    ],
                }

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._page(fragment=True)
