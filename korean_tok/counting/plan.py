"""The plan for counting a corpus. All that can be refused before reading is refused here."""

from dataclasses import dataclass, replace

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import OTHER_ANALYSERS, AnalyserOptions, choose_analyser
from korean_tok.analysis.treebank import GOLD, load_treebank
from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.counts_file import Recipe, get_metadata, get_name
from korean_tok.corpus.sampling import HoldOut
from korean_tok.counting import fast_analysis
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.fast_analysis import Mode
from korean_tok.counting.recipe import DEFAULT_RECIPE, check_same_recipe
from korean_tok.counting.shard_flag import ShardPart
from korean_tok.support.errors import InputError


@dataclass(frozen=True)
class CountingSetup:
    """How a text becomes rows. This is the part of a plan that workers are sent."""

    recipe: Recipe
    analyser: Analyser
    mode: Mode


@dataclass(frozen=True)
class CountPlan:
    corpus: Corpus
    setup: CountingSetup

    # Which of the corpus's texts are counted. `selection.py` carries these out.
    shard: ShardPart | None
    dedupe: bool
    sample: float | None
    seed: int
    hold_out: HoldOut | None  # it collects the texts that are kept back to test on


def _check_options_fit(corpus: Corpus, options: CountOptions) -> None:
    """Refuse options that need text, where the corpus has counts."""
    if not corpus.has_text and not corpus.counts:
        raise InputError("there is no corpus. Name files, or pass texts=.")
    if corpus.counts and (options.sample or options.shard):
        raise InputError(f"{get_name(corpus.counts[0])} is counts: --sample and --shard need text.")
    if options.dedupe and not corpus.has_text:
        for counts in corpus.counts:
            if not get_metadata(counts).is_deduped:
                raise InputError(
                    f"{get_name(counts)} is counts, in which texts can no longer be told apart. "
                    "Count its text with --dedupe, or leave that out here."
                )


def _read_gold_labels(corpus: Corpus, options: CountOptions) -> Analyser:
    """Under --segmenter gold the corpus is a treebank, and its own labels are the analyser."""
    if corpus.texts is not None or not all(file.size for file in corpus.files):
        raise InputError("--segmenter gold reads its labels from files. Save the treebank as one.")
    if (
        options.analysis == "fast"
        or options.read_options.format
        or options.read_options.document == "file"
    ):
        raise InputError(
            "--segmenter gold reads each sentence with its labels, so --analysis fast, --format "
            "and --document file do not apply. Leave them out."
        )
    corpus.reading.options = replace(corpus.reading.options, format="gold")
    return load_treebank(corpus.files, options.read_options)


def _choose_analyser(corpus: Corpus, options: CountOptions) -> Analyser:
    segmenter = options.segmenter
    user_words = options.mecab.user_words
    if corpus.counts:
        earlier = get_metadata(corpus.counts[0])
        if not segmenter and earlier.recipe.analyser in (*OTHER_ANALYSERS, GOLD):
            segmenter = earlier.recipe.analyser
        if user_words is None:
            user_words = earlier.user_words

    analyser = choose_analyser(replace(options.mecab, user_words=user_words or None), segmenter)
    if segmenter == GOLD and corpus.has_text:
        return _read_gold_labels(corpus, options)
    return analyser


def _make_recipe(
    corpus: Corpus, options: CountOptions, analyser: Analyser, unit: str | None, *, analyse: bool
) -> Recipe:
    """Start from the first counts file's recipe, or the default, and apply the options."""
    recipe = get_metadata(corpus.counts[0]).recipe if corpus.counts else DEFAULT_RECIPE

    if corpus.has_text and recipe.unit == "morpheme":
        recipe = replace(recipe, unit="word")  # text is never counted as bare morphemes
    elif unit:
        recipe = replace(recipe, unit=unit)

    if not analyse and not corpus.counts:
        recipe = replace(recipe, analysis="none")
    elif options.analysis:
        recipe = replace(recipe, analysis=options.analysis)

    if options.special_tokens is not None:
        recipe = replace(recipe, special_tokens=options.special_tokens)

    is_analyser_named = options.mecab != AnalyserOptions() or isinstance(options.segmenter, str)
    if corpus.has_text or is_analyser_named:
        recipe = replace(recipe, **analyser.identity()._asdict())
    return recipe


def _check_counts_agree(corpus: Corpus, recipe: Recipe) -> None:
    first, *others = corpus.counts
    first_recipe = get_metadata(first).recipe
    for other in others:
        check_same_recipe(
            first_recipe, get_metadata(other).recipe, get_name(first), get_name(other)
        )
    check_same_recipe(recipe, first_recipe, "this run", get_name(first))


def make_plan(
    corpus: Corpus,
    options: CountOptions,
    unit: str | None,
    *,
    analyse: bool = True,
    hold_out: HoldOut | None = None,
) -> CountPlan:
    """Decide how a corpus will be counted. Without `analyse`, no analyser runs on its text."""
    _check_options_fit(corpus, options)
    corpus.reading.options = replace(corpus.reading.options, compose=True)  # MeCab cannot read NFD
    analyser = _choose_analyser(corpus, options)
    recipe = _make_recipe(corpus, options, analyser, unit, analyse=analyse)
    if corpus.has_text:
        analyser.check()
    if corpus.counts:
        _check_counts_agree(corpus, recipe)

    mode = fast_analysis.choose_mode(
        recipe.analysis, options, corpus.counts, has_text=corpus.has_text
    )
    if mode is Mode.BOUNDED and not corpus.has_text:
        analyser = fast_analysis.open_analyser(corpus.counts[0])

    return CountPlan(
        corpus=corpus,
        setup=CountingSetup(recipe, analyser, mode),
        shard=options.shard,
        dedupe=bool(options.dedupe),
        sample=options.sample,
        seed=options.seed,
        hold_out=hold_out,
    )
