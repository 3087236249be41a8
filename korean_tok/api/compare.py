"""`compare`: score several systems on the same text and gold."""

from collections.abc import Iterable
from typing import Any

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import NOISE_RATE, CompareOptions, MeasureOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import Corpus, open_corpora
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation import comparison
from korean_tok.evaluation.gold_files import read_gold_sets
from korean_tok.evaluation.noise import NoiseSettings
from korean_tok.evaluation.optional_measures import OptionalMeasures
from korean_tok.evaluation.parallel_text import read_pairs
from korean_tok.evaluation.system_loading import Comparables, load_systems
from korean_tok.report.comparison_columns import get_column_name, list_paths
from korean_tok.report.comparison_result import Comparison
from korean_tok.report.layout_options import LayoutOptions
from korean_tok.support.errors import InputError
from korean_tok.support.files import Paths
from korean_tok.support.options import parse_options


def _prepare_measures(options: MeasureOptions, parallel: Corpus) -> OptionalMeasures:
    """Read any parallel text, and refuse an option that would do nothing."""
    pairs = []
    if parallel.is_given:
        pairs = read_pairs(parallel, options.korean_field, options.english_field)
    elif options.korean_field or options.english_field:
        raise InputError("--korean-field and --english-field are for --parallel. Give it a file.")

    noise = None
    if options.noise:
        noise = NoiseSettings(options.noise_rate or NOISE_RATE, options.noise_seed or 0)
    elif options.noise_rate is not None or options.noise_seed is not None:
        raise InputError("--noise-rate and --noise-seed are for --noise. Add that flag.")
    return OptionalMeasures(options.vocabulary, pairs, noise)


@accepts(CompareOptions, MeasureOptions, LayoutOptions, ReadOptions, AnalyserOptions)
def compare(
    tokenizers: Comparables,
    text: Paths | None = None,
    gold: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    parallel_records: Iterable[Any] | None = None,
    **options: Any,
) -> Comparison:
    """Score tokenizers and analysers on the same text, each with a paired test against the first.

    With no text, the gold sentences are the text. With neither, a small sample in the package is.

    Args:
        tokenizers: The systems to compare. Each is anything that `load` takes; an analyser's name,
            which is "mecab", "kiwi", "okt", "komoran", "kkma" or "hannanum"; a file of an
            analyser's output; or a function from a text to its pieces. The keys of a dict name
            them, and so does the label in "label=system".
        texts: Strings to compare on, beside or in place of the files of `text`.
        parallel_records: Pairs such as ("안녕", "Hello"), dictionaries or a DataFrame, beside or in
            place of the files of `parallel`.

    Returns:
        A `Comparison`, which shows as a table in a notebook. `to_dict()` and `to_pandas()` have
        the figures, and methods such as `to_latex()` and `to_html()` render and save them.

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

    measure_options = parse_options(MeasureOptions, options)
    corpus, parallel = open_corpora([text, measure_options.parallel], read_options, texts)
    measures = _prepare_measures(measure_options, parallel.add_records(parallel_records))

    layout = parse_options(LayoutOptions, options)
    figure_paths = list_paths(
        [gold_set.name for gold_set in gold_sets],
        has_vocabulary=measures.vocabulary,
        has_parallel=bool(measures.pairs),
        has_noise=bool(measures.noise),
    )
    layout.check_names([get_column_name(path) for path in figure_paths])

    if corpus.is_given:
        texts_by_file = corpus.read_by_file("Scoring the text")
    elif gold_sets:
        texts_by_file = comparison.use_gold_as_text(gold_sets)
    else:
        texts_by_file = comparison.load_sample_text()

    systems = load_systems(tokenizers, mecab, read_options, gold_sets)
    if (measures.vocabulary or measures.pairs) and not any(system.tokenizer for system in systems):
        raise InputError(
            "--vocabulary and --parallel need a tokenizer. Add one, or leave them out."
        )
    results = comparison.compare(
        systems, texts_by_file, gold_sets, mecab.build_analyser(), measures
    )
    results.data["text_is_sample"] = not corpus.is_given and not gold_sets
    return Comparison(results).arrange(sort=layout.sort, columns=layout.columns)
