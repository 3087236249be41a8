"""`Comparison`, the public result of `compare` and `reproduce`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from korean_tok.evaluation.results import Results, ScoredSentence
from korean_tok.report.breakdown_tables import build_breakdown_tables
from korean_tok.report.columns import Column
from korean_tok.report.comparison_columns import get_labels, has_tokenizers, list_all_columns
from korean_tok.report.comparison_plots import build_plots
from korean_tok.report.comparison_tables import (
    build_csv_rows,
    build_example_tables,
    build_main_tables,
    describe_caveats,
    describe_inputs,
)
from korean_tok.report.findings import summarise
from korean_tok.report.pages import render
from korean_tok.report.plot import Plot
from korean_tok.report.result import Result
from korean_tok.report.tables import Table, make_paragraph
from korean_tok.report.word_details import describe_words
from korean_tok.support.files import PathLike
from korean_tok.support.output_kinds import COMPARISON_REPORT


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


class Comparison(Result):
    """The result of `compare` or `reproduce`: each system's figures on the same text and gold.

    It prints as tables, and shows as tables in a notebook. Each `to_…` method returns another form
    of it. Given a path, the method also writes that file, which replaces only an earlier one of its
    kind unless `overwrite` is true.

    In `to_dict()`, `systems` has an entry for each system, in order. A figure that does not apply
    is None. These keys of an entry say what the system is:

    - `name` is its full name, and `label` is the short one that tables show.
    - `vocab_size` is None for an analyser. `method` is the one that korean-tok made it by, if any.
    - `series` names the folder of several sizes that it is in, if any.
    - `needs_mecab` says whether it runs MeCab, and `has_coarse_tags` whether it is an analyser
      whose tags are too coarse for tagged F1.
    - `is_recorded` is true where `reproduce` could not download KoAlpaca's Llama tokenizer, and
      scored a stored record of the tokens that it gives to the sample in the package.

    These hold its figures:

    - `text` has the figures from text, and `by_file` has them for each file.
    - `gold` and `recall_by_kind` have the figures for each gold set, under the set's name. With no
      gold, MeCab's analysis of a sample of the text stands in, under the name `mecab`.
    - `speed` has an analyser's `kb_per_second`, which varies from run to run.
    - `parallel`, if it was asked for, has `korean_tokens`, `english_tokens` and their ratio,
      `korean_per_english`.
    - `noise`, if it was asked for, has `extra_tokens`, `recut_words` and `failed_lines` under
      `text`, by the kind of noise. Under `gold` it has `f1_fall` and `noisy_f1`, by the gold set
      and then by the kind. The kinds are `spaces_left_out`, `spaces_added`, `typos` and `nfd`.
    - `intervals` and `p_values` have the same shape as the keys above, without `speed`. Each
      figure there has its `[low, high]`, or its uncorrected p-value against the first system. The
      first system's own `p_values` is None.

    `vocabulary`, if it was asked for, describes a tokenizer's tokens:

    - `hangul_tokens` and `hangul_share` count those that hold a whole syllable,
      `partial_syllable_tokens` those that hold part of one, and `multi_word_tokens` those that
      span words. `suspect_tokens` counts those whose text alone makes them suspect.
    - `whole_syllables` counts the syllables that stay whole when each is encoded alone, of all
      11,172. `whole_common_syllables` does the same for the 2,350 common ones.
    - `nouns` counts the nouns of two or more syllables that have a token. `forms_per_noun` is the
      mean number of tokens for one, such as 학교, ␣학교 and ␣학교에.
    - `longest_token_syllables` is the length of the longest. `longest`, `most_forms` and
      `suspects` list the longest tokens, those of the noun with the most, and the worst suspects.
    - `shared_hangul_tokens` says how many of its Hangul tokens each system has too.

    The other keys of an entry say what the system gets wrong:

    - `lost_share` is the share of characters that it loses, under `text`, under `gold` for each
      set, and under `parallel` in the worse of the two languages.
    - `wrong_cuts` and `missed_cuts` list the twenty commonest on each gold set.
    - For each gold set, `tags_compared` says how an analyser's tags were compared with the gold's.
      `tag_confusions` lists each `gold` tag that it `found` as another, with the `count`.
      `unknown_tags` lists the tags that kept it from a tagged figure, and `missed_sentences`
      counts the sentences for which it has no morphemes.

    Beside `systems`, `to_dict()` has these keys:

    - `format` is the version of the keys, and `signature` names what the figures rest on.
    - `text` has the text's `lines` and `bytes`. `text_is_sample` is true if it was the sample in
      the package. `examples` has a few lines, each with every system's tokens.
    - `gold_sets` has each set's `sentences`, the `unaligned_sentences` that were left out, and its
      `hidden_boundary_share`. `references` and `reference_intervals` score MeCab itself, and
      cutting at every syllable. Where MeCab stands in for gold, `by_mecab` is true, `agreement`
      has the F1 of each system against each other, and `disagreements` lists the words that they
      most often cut differently.
    - `confidence` is the level of the intervals, and `renyi_alpha` the α of Rényi efficiency.
    - `parallel` has the number of `pairs`, and `noise` has its settings and an example, if they
      were asked for. `reproduce` adds its `findings` in words, and a `shortest_example`.

    The CSV's columns are `system`, `section`, `set` (the gold set, the file or the kind of noise),
    `figure`, `value`, `low`, `high`, `p_value`, `signature`, `method`, `size` and `label`.

    Example:
        comparison = korean_tok.compare(["polyglot-ko", "mecab"], gold="kaist")
        print(comparison)
        f1 = comparison.to_dict()["systems"][0]["gold"]["kaist"]["f1"]
        comparison.arrange(sort="f1", columns="bytes_per_token,f1").to_latex("table.tex")
    """

    _KINDS = COMPARISON_REPORT
    _LATEX_NAME = "comparison"

    def __init__(self, results: Results) -> None:
        super().__init__(results.data)
        self._results = results

    def _get_labels(self) -> list[str]:
        return get_labels(self._data)

    def _list_columns(self) -> list[Column]:
        return list_all_columns(self._data)

    def _build_default_tables(self) -> list[Table]:
        return build_main_tables(self._data)

    def _describe_inputs(self) -> str:
        return describe_inputs(self._data, self._choose_columns())

    def _describe_caveats(self) -> str:
        return describe_caveats(self._data, self._choose_columns())

    def _build_plots(self) -> Sequence[Plot]:
        return build_plots(self._data)

    def _build_csv_rows(self) -> Iterable[Sequence[object]]:
        return build_csv_rows(self._data)

    def _build_full_report(self, *, breakdown: bool = True) -> list[Table]:
        tables = [make_paragraph(finding) for finding in summarise(self._data)]
        tables += self._build_main_tables()
        if breakdown:
            tables += self._sort(build_breakdown_tables(self._data))
        tables += self._sort(build_example_tables(self._data))
        tables.append(make_paragraph(f"Signature: {self._data['signature']}"))
        return tables

    def to_text(
        self,
        path: PathLike | None = None,
        *,
        breakdown: bool = False,
        width: int = 200,
        overwrite: bool = False,
    ) -> str:
        """Return what `compare` prints: the findings, the main tables and a few cut sentences.

        Args:
            path: A file to write it to as well.
            breakdown: Whether to add the use of the vocabulary, the figures by file and by kind
                of boundary, and the commonest errors.
            width: The terminal's width in columns. A wider table goes on in a second block.
            overwrite: Replace the file, whatever it holds.
        """
        return self._save_text(self._build_full_report(breakdown=breakdown), width, path, overwrite)

    def _render_page(self) -> str:
        """The page also has every gold sentence, as each system cuts it."""
        data = self._data
        has_gold = not any(gold_set["by_mecab"] for gold_set in data["gold_sets"].values())
        sentences = [_describe_sentence(sentence) for sentence in self._results.iter_sentences()]
        return render(
            "page.html",
            heading="Tokenizer comparison" if has_tokenizers(data) else "Analyser comparison",
            findings=summarise(data),
            main_tables=self._build_main_tables(),
            plots=self._build_plots(),
            breakdown_tables=self._sort(build_breakdown_tables(data)),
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
        return render("page.html", main_tables=self._build_main_tables(), fragment=True)
