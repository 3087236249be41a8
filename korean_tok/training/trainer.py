"""Runs methods on a corpus. Every option is checked before any text is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from korean_tok.corpus.sampling import TextFilter
from korean_tok.counting.counts import recipe_of
from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.support.options import get_given, own_options
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import token_rules
from korean_tok.training.gathering import gathered
from korean_tok.training.layout import Layout
from korean_tok.training.methods import catalogue
from korean_tok.training.methods.catalogue import METHODS, NATURAL, MethodOptions, Needs
from korean_tok.training.mixing import Portion
from korean_tok.training.train_options import TrainOptions
from korean_tok.training.training_data import TrainingData


@dataclass(frozen=True)
class _Plan:
    """One method, with options that it is known to accept."""

    name: str
    tuning: MethodOptions
    layout: Layout
    sizes: Sequence[int]

    def __post_init__(self) -> None:
        catalogue.check_accepted(self.name, self.tuning)
        if check := METHODS[self.name].check:
            catalogue.function_at(check)(self.tuning, self.layout, self.sizes)
        for size in set(self.sizes) - {NATURAL}:
            self.layout.room(size, 1)

    def run(self, data: TrainingData) -> list[Tokenizer]:
        """Tokenizers that carry their name and their record."""
        trainer = catalogue.function_at(METHODS[self.name].trainer)
        made: list[Tokenizer] = trainer(data, self.tuning, self.layout, self.sizes)
        keys = {name: one.keyword.rstrip("_") for name, one in own_options(MethodOptions).items()}
        for tokenizer in made:
            tokenizer.name = self.name + f"-{tokenizer.vocab_size}" * (len(made) > 1)
            used = (
                token_rules.recorded(get_given(self.tuning)) | tokenizer.record
            )  # a trainer records its own defaults
            tokenizer.record = {
                "method": self.name,
                "vocab_size": tokenizer.vocab_size,
                "options": {keys.get(name, name): value for name, value in used.items()},
                "corpus": dict(data.account),
            }
        return made


def _special_tokens(portions: Sequence[Portion], options: TrainOptions) -> tuple[str, ...]:
    """Those given, or else those that the first counts file was made with."""
    if options.counting.special_tokens is not None:
        return options.counting.special_tokens
    stored = (recipe_of(c).special_tokens for one in portions for c in one.inputs.earlier)
    return next(stored, POLYGLOT_SPECIALS)


def _needs(methods: Sequence[str], tuning: MethodOptions) -> Needs:
    each = [METHODS[method].needs for method in methods]
    return Needs(
        morphemes=tuning.morphemes or any(needs.morphemes for needs in each),
        units=tuple(unit for unit in each[0].units if all(unit in needs.units for needs in each)),
        passages=any(needs.passages for needs in each),
        tags=any(needs.tags for needs in each),
        contractions=any(needs.contractions for needs in each),
        lexicon=any(needs.lexicon for needs in each),
    )


def train(
    portions: Sequence[Portion],
    methods: Sequence[str],
    options: TrainOptions,
    keep: TextFilter = iter,
) -> list[Tokenizer]:
    """Each method at each size, from one pass over the corpus."""
    layout = Layout.of(options.tokens, _special_tokens(portions, options))
    tuning = options.tuning
    tuning = replace(tuning, require=tuning.require + tuning.require_file, require_file=())
    plans = [
        _Plan(method, tuning, layout, catalogue.sizes_for(method, options.vocab_size))
        for method in methods
    ]
    sizes = [size for plan in plans for size in plan.sizes]
    with gathered(
        portions,
        replace(options.counting, special_tokens=layout.specials),
        _needs(methods, tuning),
        methods[0],
        boundaries=layout.named,
        vocab_size=None if tuning.min_count or NATURAL in sizes else max(sizes),
        nfc=tuning.nfc,
        kinds=tuning.boundaries,
        lenient=bool(options.preset),
        keep=keep,
    ) as data:
        return [tokenizer for plan in plans for tokenizer in plan.run(data)]
