"""Training from start to finish: check the options, load the data, and run each method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from korean_tok.corpus.counts_file import get_metadata
from korean_tok.corpus.sampling import HoldOut
from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.support.jit import announce_compiling
from korean_tok.support.options import get_given_values, get_own_options
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.methods import catalogue
from korean_tok.training.methods.catalogue import METHODS, NATURAL, MethodOptions, Needs
from korean_tok.training.mixing import Portion
from korean_tok.training.train_options import TrainOptions
from korean_tok.training.training_data import DataRequest, TrainingData, load_training_data
from korean_tok.vocabulary import morpheme_use


def train(
    portions: Sequence[Portion],
    methods: Sequence[str],
    options: TrainOptions,
    hold_out: HoldOut | None = None,
) -> list[Tokenizer]:
    """Train each method at each size, from one pass over the corpus."""
    layout = Layout.from_options(options.tokens, _choose_special_tokens(portions, options))
    method_options = replace(
        options.method_options,
        require=options.method_options.require + options.method_options.require_file,
        require_file=(),
    )

    # 1. Check every option, since counting may take hours.
    runs = []
    for method in methods:
        run = _Run(
            method, method_options, layout, catalogue.parse_sizes(method, options.vocab_size)
        )
        run.check()
        runs.append(run)

    # 2. Say what the methods need of the corpus.
    sizes = [size for run in runs for size in run.sizes]
    needs_every_word = method_options.min_count or NATURAL in sizes
    request = DataRequest(
        learner=methods[0],
        needs=_combine_needs(methods, method_options),
        fixed_tokens=layout.named,
        vocab_size=None if needs_every_word else max(sizes),
        nfc=method_options.nfc,
        boundaries=method_options.boundaries,
        hold_out=hold_out,
        is_preset=bool(options.preset),
    )

    # 3. Load that, and learn.
    count_options = replace(options.counting, special_tokens=layout.specials)
    with announce_compiling(), load_training_data(portions, count_options, request) as data:
        corpus_texts = [data.words.column(), data.passages.column()]
        token_rules.warn_of_unmatched(method_options, corpus_texts, "word of the corpus")
        return [tokenizer for run in runs for tokenizer in run.learn(data)]


@dataclass(frozen=True)
class _Run:
    """One method, with all that it is to be given but the data."""

    method: str
    options: MethodOptions
    layout: Layout
    sizes: Sequence[int]

    def check(self) -> None:
        catalogue.check_accepted(self.method, self.options)
        if own_check := METHODS[self.method].check:
            catalogue.load_function(own_check)(self.options, self.layout, self.sizes)
        for size in set(self.sizes) - {NATURAL}:
            self.layout.check_size(size, 1)

    def learn(self, data: TrainingData) -> list[Tokenizer]:
        """Return a tokenizer of each size, with its name and its record."""
        learn = catalogue.load_function(METHODS[self.method].trainer)
        tokenizers: list[Tokenizer] = learn(data, self.options, self.layout, self.sizes)
        for tokenizer in tokenizers:
            tokenizer.name = self.method
            if len(tokenizers) > 1:
                tokenizer.name += f"-{tokenizer.vocab_size}"
            tokenizer.record = {
                "method": self.method,
                "vocab_size": tokenizer.vocab_size,
                morpheme_use.RECORD_KEY: METHODS[self.method].morpheme_use,
                "options": self._record_options(tokenizer.record),
                "corpus": dict(data.description),
            }
        return tokenizers

    def _record_options(self, defaults_used: dict[str, Any]) -> dict[str, Any]:
        """Return the options under their keywords. A method adds those that it filled in."""
        values = token_rules.redact_options(get_given_values(self.options)) | defaults_used
        keywords = {  # the keyword `lambda_` is recorded as `lambda`
            name: declared.keyword.rstrip("_")
            for name, declared in get_own_options(MethodOptions).items()
        }
        return {keywords.get(name, name): value for name, value in values.items()}


def _choose_special_tokens(portions: Sequence[Portion], options: TrainOptions) -> tuple[str, ...]:
    """Take those that were given, or else those of the first counts file, or else the default."""
    if options.counting.special_tokens is not None:
        return options.counting.special_tokens
    for portion in portions:
        if portion.corpus.counts:
            return get_metadata(portion.corpus.counts[0]).recipe.special_tokens
    return POLYGLOT_SPECIALS


def _combine_needs(methods: Sequence[str], options: MethodOptions) -> Needs:
    """Return what a corpus must give so that it serves all the methods."""
    each = [METHODS[method].needs for method in methods]
    # `grammar` needs no sample if no token may span words. `phrase` still learns from its own.
    if options.max_token_words == 1:
        each = [replace(needs, passages=False) if needs.grammar else needs for needs in each]
    return Needs(
        morphemes=options.morphemes or any(needs.morphemes for needs in each),
        units=tuple(unit for unit in each[0].units if all(unit in needs.units for needs in each)),
        passages=any(needs.passages for needs in each),
        accepts_small_sample=all(needs.accepts_small_sample for needs in each if needs.passages),
        tags=any(needs.tags for needs in each),
        contractions=any(needs.contractions for needs in each),
        grammar=any(needs.grammar for needs in each),
        lexicon=any(needs.lexicon for needs in each),
    )
