"""`compare`: score several systems on the same text and gold."""

from collections.abc import Iterable
from typing import Any

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import CompareOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation import comparison
from korean_tok.evaluation.gold_files import read_gold_sets
from korean_tok.evaluation.system_loading import Comparables, load_systems
from korean_tok.report.comparison_result import Comparison
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list, parse_options


@accepts(CompareOptions, ReadOptions, AnalyserOptions)
def compare(
    tokenizers: Comparables,
    text: Paths | None = None,
    gold: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> Comparison:
    """Score tokenizers and analysers on the same text, each with a paired test against the first.

    With no text, the gold sentences are the text. With neither, a small sample in the package is.

    Args:
        tokenizers: The systems to compare. Each is a tokenizer, a name that `load` takes, "mecab",
            "kiwi", a file of an analyser's output, or a function from a text to its pieces. A
            tokenizer object of transformers, tokenizers, tiktoken or SentencePiece is taken too.
            The keys of a dict name them.
        texts: Strings to compare on, beside or in place of the files of `text`.

    Returns:
        A `Comparison`, which shows as a table in a notebook. `to_dict()` has every figure, and
        `to_text()`, `to_markdown()`, `to_latex()`, `to_csv()` and `to_html()` render them.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=texts, vocab_size=290)
        >>> result = kt.compare({"ours": tokenizer, "words": str.split}, texts=["방에 간다"])
        >>> [system["name"] for system in result.to_dict()["systems"]]
        ['ours', 'words']
    """
    read_options = parse_options(ReadOptions, options)
    mecab = parse_options(AnalyserOptions, options)
    gold_sets = read_gold_sets(gold, offline=read_options.offline, encoding=read_options.encoding)

    paths = as_list(text)
    if paths or texts is not None:
        texts_by_file = open_corpus(paths, read_options, texts).read_by_file("Scoring the text")
    elif gold_sets:
        texts_by_file = comparison.use_gold_as_text(gold_sets)
    else:
        texts_by_file = comparison.load_sample_text()

    systems = load_systems(tokenizers, mecab, read_options, gold_sets)
    return Comparison(comparison.compare(systems, texts_by_file, gold_sets, mecab.build_analyser()))
