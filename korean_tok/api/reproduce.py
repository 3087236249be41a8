"""`reproduce`, the main job: train polyglot-ko's recipe, and compare it with the released one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.job_options import CompareOptions, OutputOptions, ReproduceOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import TextsByFile, open_corpora
from korean_tok.corpus.sampling import HoldOut
from korean_tok.counting.count_options import CountOptions
from korean_tok.evaluation import comparison, references
from korean_tok.evaluation.examples import make_shortest_example
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.gold_files import read_gold_sets
from korean_tok.evaluation.results import Results
from korean_tok.report import main_job
from korean_tok.report.comparison_result import Comparison
from korean_tok.support import files, guard, output_kinds, shipped
from korean_tok.support.errors import InputError
from korean_tok.support.options import as_list, parse_options
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import MorphemeTokenizer
from korean_tok.training import commands, trainer
from korean_tok.training.methods.catalogue import DEFAULT_SIZE
from korean_tok.training.mixing import Portion
from korean_tok.training.train_options import TrainOptions


@dataclass(frozen=True)
class _RecordedOptions:
    """The options of the command in a tokenizer's record.

    --text is among them, because without it some lines of the corpus are held out of training.
    """

    comparing: CompareOptions
    training: TrainOptions


@accepts(ReproduceOptions, OutputOptions, CountOptions)
def reproduce(
    corpus: CorpusArgument | None = None,
    output: files.PathLike = "out",
    *,
    text: files.Paths | None = None,
    gold: files.Paths | None = None,
    corpus_texts: Iterable[str] | None = None,
    test_texts: Iterable[str] | None = None,
    vocab_size: int | str = DEFAULT_SIZE,
    overwrite: bool = False,
    **options: Any,
) -> Comparison:
    """Train polyglot-ko's recipe and MeCab's vocabulary, and compare them with the released ones.

    The released tokenizers are KoAlpaca's and polyglot-ko's. They and the KAIST gold set, which is
    the default `gold`, are downloaded, and left out with a warning if they cannot be.

    With no `text`, some lines of the corpus are held out to compare on. Counts have no lines, so
    the sample in the package is used. For that sample, a record of KoAlpaca's tokens stands in if
    its download fails, and its entry has `is_recorded` set.

    Args:
        corpus: Files, folders, globs or URLs of text, or counts. By default it is the morpheme
            table that ships with the package.
        output: The folder to write. It gets the tokenizers `polyglot` and `mecab-vocab`, and the
            files `comparison.json` and `comparison.html`.
        corpus_texts: Strings to train on, beside or in place of `corpus`.
        test_texts: Strings to compare on, beside or in place of the files of `text`.

    Returns:
        The `Comparison`, as from `compare`. Its `to_dict()` also has the `findings` in words, and
        the `shortest_example`, which is the sentence that the command prints.

    Example:
        >>> import korean_tok as kt
        >>> counts = kt.count(texts=["아버지가 방에 들어가신다", "학교에서 책을 읽었다"])
        >>> result = kt.reproduce(counts, "out", vocab_size=290, offline=True)
        >>> [system["name"] for system in result.to_dict()["systems"]][:3]
        ['polyglot', 'mecab+polyglot', 'mecab-vocab']
    """
    output = Path(output)
    files.check_writable(output, folder=True)
    folders = [(output / method, output_kinds.TOKENIZER) for method in references.MAIN_METHODS]
    json_report = (output / main_job.JSON_FILE, output_kinds.COMPARISON_JSON)
    page = (output / main_job.HTML_FILE, output_kinds.COMPARISON_PAGE)
    with guard.lock_outputs(*folders, json_report, page, overwrite=overwrite):
        keywords = options | {"vocab_size": vocab_size, "text": as_list(text)}
        result = _train_and_compare(
            as_list(corpus), corpus_texts, test_texts, output, gold, keywords
        )
        guard.write_output(*json_report, files.dump_json(result.to_dict()))
        guard.write_output(*page, result.to_html())
    return result


def _train_and_compare(
    sources: list[Any],
    corpus_texts: Iterable[str] | None,
    test_texts: Iterable[str] | None,
    output: Path,
    gold: files.Paths | None,
    keywords: Mapping[str, Any],
) -> Comparison:
    settings = parse_options(TrainOptions, keywords)
    if len(settings.vocab_size) > 1:
        raise InputError(f"vocab_size cannot be {keywords['vocab_size']!r}. Give one size.")
    read_options = settings.counting.read_options

    # Find everything first, so that a wrong path is reported before the training.
    has_corpus = bool(sources) or corpus_texts is not None
    if not has_corpus:
        log.info("No corpus was given, so the morpheme table in the package is the corpus.")
    corpus, test_corpus = open_corpora(
        [sources if has_corpus else shipped.MORPHEME_TABLE, keywords["text"]],
        read_options,
        corpus_texts,
    )
    test_corpus = test_corpus.add_texts(test_texts)
    gold_sets = read_gold_sets(gold, offline=read_options.offline, encoding=read_options.encoding)
    analyser = settings.counting.mecab.build_analyser()
    released, default_gold = references.fetch_references(
        analyser, with_gold=not gold_sets, offline=read_options.offline
    )

    # Nothing is held out beside counts: a line held out of the text could still be in them.
    hold_out = None if test_corpus.is_given or corpus.counts else HoldOut()
    trained = trainer.train([Portion(corpus)], references.MAIN_METHODS, settings, hold_out)
    keywords = {**keywords, "texts": test_texts if corpus_texts is None else corpus_texts}
    for tokenizer in trained:
        commands.record_command(tokenizer, "reproduce", _RecordedOptions, keywords, sources)
        tokenizer.save(output / tokenizer.name)

    text_is_sample = False
    if test_corpus.is_given:
        texts = test_corpus.read_by_file("Scoring the text")
    elif hold_out and hold_out.texts:
        log.info("Comparing on %d lines held out of the corpus.", len(hold_out.texts))
        texts = iter([("held out", sorted(hold_out.texts))])
    else:
        text_is_sample = True
        texts = comparison.load_sample_text()
        released = references.add_recorded_llama(released)
    results = _compare(trained, released, texts, gold_sets or default_gold)
    results.data["text_is_sample"] = text_is_sample
    results.data["shortest_example"] = make_shortest_example(results.sample, results.systems)
    results.data["findings"] = main_job.list_findings(results.data)
    return Comparison(results)


def _compare(
    trained: Sequence[Tokenizer],
    released: Sequence[Tokenizer],
    texts: TextsByFile,
    gold_sets: list[GoldSet],
) -> Results:
    polyglot, mecab_vocab = trained
    assert isinstance(mecab_vocab, MorphemeTokenizer)
    systems = references.list_main_systems(polyglot, mecab_vocab, released)
    mecab = mecab_vocab.analyser  # it has the user words of the counts
    return comparison.compare(systems, texts, gold_sets, mecab)
