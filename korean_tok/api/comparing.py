"""Several systems on the same text and gold."""

from collections.abc import Iterable
from typing import Any

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation import comparison
from korean_tok.evaluation.gold_files import read_gold_sets
from korean_tok.evaluation.systems import Comparables, load_systems
from korean_tok.report.comparison_result import Comparison
from korean_tok.support.files import Paths
from korean_tok.support.options import accepts, as_list, parse_options


@accepts(ReadOptions, AnalyserOptions)
def compare(
    tokenizers: Comparables,
    text: Paths | None = None,
    gold: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    offline: bool = False,
    **options: Any,
) -> Comparison:
    """Score systems on the same text, each with a paired test against the first.

    A system is a tokenizer, anything that `load` takes, `mecab`, `kiwi`, an analyser's output
    file, or a function from a text to its pieces; a mapping names them.
    With no text, the gold sentences are the text.
    """
    reading, mecab = (
        parse_options(ReadOptions, options | {"offline": offline}),
        parse_options(AnalyserOptions, options),
    )
    golds = read_gold_sets(gold, offline=offline, encoding=reading.encoding)
    if (paths := as_list(text)) or texts is not None:
        files = open_corpus(paths, reading, texts).read_by_file("Scoring the text")
    else:
        files = comparison.use_gold_as_text(golds) if golds else comparison.load_sample_text()
    systems = load_systems(tokenizers, mecab, reading, golds)
    return Comparison(comparison.compare(systems, files, golds, mecab.analyser()))
