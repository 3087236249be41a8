"""A finished comparison, in every format."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from korean_tok.corpus.formats.labelled import Word
from korean_tok.evaluation.comparison import Results
from korean_tok.evaluation.systems import System
from korean_tok.report import comparison_plots
from korean_tok.report import comparison_tables as arranged
from korean_tok.report.findings import summary
from korean_tok.report.pages import render
from korean_tok.report.tables import Table, as_csv, as_latex, as_markdown, as_text
from korean_tok.support.visible import format_token


def _of_word(
    system: System,
    text: str,
    start: int,
    word: Word,
    tokens: Sequence[tuple[int, int, int]],
    analysed: Sequence[Word],
) -> dict[str, Any]:
    """The tokens that reach into a word, and the analysis of the run of text that it is in."""
    first, content = len(text[:start].encode()), text.encode()
    last = first + len(word.surface.encode())
    shown = [
        system.tokenizer.tokens[index].shown
        if system.tokenizer
        else format_token(content[begin:end])
        for index, begin, end in tokens
        if begin < last and end > first
    ]
    own = analysed[len(text[: start + 1].split()) - 1] if analysed else None
    return {
        "tokens": shown,
        "morphemes": own and list(own.morphemes),
        "tags": own and list(own.tags),
    }


class Comparison:
    """What `compare` found. It prints as a table, and shows as one in a notebook."""

    def __init__(self, results: Results) -> None:
        self._results, self._data = results, results.data

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return copy.deepcopy(self._data)

    def _tables(self, breakdown: bool) -> Iterator[Table]:
        yield from (Table("", [], [], finding) for finding in summary(self._data))
        yield from arranged.main_tables(self._data)
        yield from arranged.breakdown_tables(self._data) if breakdown else ()
        yield from arranged.example_tables(self._data)
        yield Table("", [], [], f"Signature: {self._data['signature']}")

    def to_text(self, *, breakdown: bool = False, width: int = 200) -> str:
        return as_text(self._tables(breakdown), width)

    def to_markdown(self) -> str:
        return as_markdown(self._tables(True))

    def to_latex(self) -> str:
        """The main tables, for booktabs."""
        return as_latex(arranged.main_tables(self._data))

    def to_csv(self) -> str:
        return as_csv(arranged.long_rows(self._data))

    def _page(self, **values: Any) -> str:
        return render("page.html", main=arranged.main_tables(self._data), **values)

    def to_html(self) -> str:
        """One self-contained page."""
        data = self._data
        sentences = [
            {
                key: value
                for key, value in sentence.items()
                if key not in ("words", "tokens", "analyses")
            }
            for sentence in self._results.sentences()
        ]
        labels = [system["label"] for system in data["systems"]]
        scored = not any(about["by_mecab"] for about in data["gold_sets"].values())
        return self._page(
            findings=summary(data),
            plots=list(comparison_plots.plots(data)),
            scored=scored,
            breakdowns=list(arranged.breakdown_tables(data)),
            signature=data["signature"],
            payload={"systems": labels, "sentences": sentences, "scored": scored},
        )

    def details(self) -> Iterator[dict[str, Any]]:
        """For each gold word: its morphemes, tags and cuts, and each system's."""
        names = [system["name"] for system in self._data["systems"]]
        for sentence in self._results.sentences():
            tokens = list(map(list, sentence["tokens"]))
            for start, word in sentence["words"]:
                own = [
                    _of_word(system, sentence["text"], start, word, placed, analysed)
                    for system, placed, analysed in zip(
                        self._results.systems, tokens, sentence["analyses"], strict=True
                    )
                ]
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
                        {"name": name, "cuts": found[i], "broken": found[len(names) + i], **own[i]}
                        for i, name in enumerate(names)
                    ],
                }

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._page(fragment=True)
