"""The table of methods: what each needs from a corpus, and which options it accepts.

The options that only some methods accept are declared here too. The command's help reads this
module, so it stays light, and imports no trainer until one is asked for.
"""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.analysis.boundaries import FLAG_NAMES as BOUNDARIES
from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.options import get_given_values, get_own_options, option, split_at_commas
from korean_tok.training.token_files import read_excluded_texts, read_required_tokens
from korean_tok.training.token_sets import SETS

DEFAULT_SIZE = 30_003
MAX_SIZE = 2_000_000
NATURAL = 0  # in place of a size, for `--vocab-size all`: however many tokens the method has
_MAX_SIZE_DIGITS = 9  # a longer number is refused without being parsed


@dataclass(frozen=True)
class ScoreOptions:
    """The two settings of boundary-scored BPE that a user may change."""

    HEADING = "Learning (a method refuses those that it would ignore)"

    alpha: float | None = option(
        None,
        "α",
        "In boundary-scored BPE, the score of a merge that joins whole morphemes; one inside a "
        "morpheme scores 1. By default, -1 in aligned, 0.125 in compact and 0.25 in phrase.",
        least=-1000,
        most=1000,
    )
    penalty: float | None = option(
        None,
        "λ",
        "In boundary-scored BPE, the penalty for a merge that joins part of one morpheme to "
        "another. By default, 1.5 in compact, and 1 in aligned and phrase.",
        keyword="lambda_",
        flag="--lambda",
        least=-1000,
        most=1000,
    )


def _make_names_parser(flag: str, *choices: str) -> Callable[[Sequence[str]], tuple[str, ...]]:
    """Return the parser for a flag that takes several names, with commas between them.

    It returns the names in the order of `choices`. The name `none` is accepted, and adds nothing.
    """

    def parse(values: Sequence[str]) -> tuple[str, ...]:
        names = {check_choice(flag, name, (*choices, "none")) for name in split_at_commas(values)}
        return tuple(choice for choice in choices if choice in names)

    return parse


def _check_exclude_patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    import regex

    for pattern in patterns:
        try:
            if regex.search(pattern, ""):
                raise regex.error("it matches every token")
        except regex.error as error:
            raise InputError(f"--exclude cannot be {pattern!r}: {error}. Fix it.") from error
    return patterns


@dataclass(frozen=True)
class Exclusions:
    """The tokens to keep out of a vocabulary, for `train`, `extend` and `prune`."""

    HEADING = "Tokens to keep out"

    exclude: tuple[str, ...] = option(
        (),
        "REGEX",
        "A regular expression that no token's text may match anywhere. May repeat.",
        parse=_check_exclude_patterns,
    )
    exclude_file: tuple[str, ...] = option(
        (),
        "FILE",
        "A file of texts, one a line, that no token may hold. In it, ␣ stands for a space.",
        parse=read_excluded_texts,
        flag_type=Path,
    )
    exclude_kind: tuple[str, ...] = option(
        (),
        "KIND,…",
        "Keep out tokens of these kinds: personal (names, phone numbers and the like), "
        "contact (the same, but for names), list (the items of a list, "
        "joined), spam or abuse.",
        parse=_make_names_parser("--exclude-kind", "personal", "contact", "list", "spam", "abuse"),
    )


@dataclass(frozen=True)
class VocabularyOptions(Exclusions, ScoreOptions):
    """The options about which tokens to learn that `train` and `extend` share."""

    HEADING = ScoreOptions.HEADING

    require: tuple[str, ...] = option((), "TOKEN", "A token that must be learnt. May repeat.")
    require_file: tuple[str, ...] = option(
        (),
        "FILE",
        "A file of tokens that must be learnt, one a line. Spaces are part of a token.",
        parse=read_required_tokens,
        flag_type=Path,
    )
    require_set: tuple[str, ...] = option(
        (),
        "SET,…",
        "Sets of tokens that must be learnt: whitespace (runs of it), syllables (the 2,350 common "
        "ones), all-syllables (all 11,172), jamo (lone letters), digits (every two and three), "
        "symbols (such as ₩ and ℃), hanja (the 1,800 basic ones) or emoji.",
        parse=_make_names_parser("--require-set", *SETS),
    )


@dataclass(frozen=True)
class MethodOptions(VocabularyOptions):
    """The options of `train` that only some methods accept. Unset means the method's default."""

    pattern: str | None = option(
        None,
        "NAME|REGEX",
        "The pre-tokenizer's split pattern, which no token crosses: gpt2 (the default), llama3, "
        "qwen2 or your own regular expression.",
    )
    digits: int | None = option(None, "N", "The most digits in a token.", least=1)
    max_token_length: int | None = option(
        None,
        "BYTES",
        "The longest token, in UTF-8 bytes. A syllable is three. Required tokens may be longer.",
        least=1,
    )
    max_token_words: int | None = option(
        None,
        "N",
        "For grammar and phrase: the most words in a token; by default, 4 in grammar.",
        least=1,
    )
    min_count: int | None = option(
        None, "N", "Learn only tokens that are seen at least this often.", least=1
    )
    wrong_cost: float | None = option(
        None,
        "W",
        "What a wrong cut costs, in tokens; by default, 2.25 in grammar and 4.5 in fitted.",
        least=0,
        most=100,
    )
    missed_cost: float | None = option(
        None,
        "M",
        "For the fitted method: what a missed boundary costs, in tokens; by default, 0.",
        least=0,
        most=100,
    )
    nfc: bool = option(False, None, "Normalise to NFC when encoding, which is lossy.")
    boundaries: tuple[str, ...] | None = option(
        None,
        "KIND,…",
        "Learn from only these kinds of morpheme boundary: particle, ending, compound, affix, "
        "other or none. random moves "
        "each word's boundaries to places that --seed picks.",
        parse=_make_names_parser("--boundaries", *dict.fromkeys(BOUNDARIES), "all", "random"),
    )
    morphemes: bool = option(
        False,
        None,
        "Cut the text into morphemes before a classic method, such as bpe, learns from it.",
    )


@dataclass(frozen=True)
class Needs:
    """What a method needs from a corpus, which decides how the corpus is counted and loaded."""

    morphemes: bool = False  # a morpheme analysis, even without --morphemes
    units: tuple[str, ...] = ("word", "phrase")  # the units of counts that serve, cheapest first
    passages: bool = False  # the sample of whole texts
    accepts_small_sample: bool = False  # whether the one that bounded fast counts keep will do
    tags: bool = False  # tags that tell nouns from other morphemes
    contractions: bool = False  # marks on the morphemes that are several in one, such as 했
    grammar: bool = False  # marks on particles, endings, verbs and bound nouns
    lexicon: bool = False  # the dictionary of the analyser that made the counts


@dataclass(frozen=True)
class Method:
    """A row of the table of methods. It names functions of this folder as `module.function`.

    Attributes:
        trainer: It takes the training data, the options, the layout and the sizes, and returns a
            tokenizer for each size.
        check: If given, it takes the last three of those, and refuses bad ones before any text
            is read.
        takes: The fields of `MethodOptions` that the method accepts, apart from `boundaries`.
        needs: What it needs from a corpus.
        exact_size: Whether `--vocab-size` may be a number.
        natural_size: Whether it may be `all`.
    """

    trainer: str
    check: str = ""
    takes: tuple[str, ...] = ()
    needs: Needs = Needs()
    exact_size: bool = True
    natural_size: bool = False

    @property
    def morpheme_use(self) -> str:
        """How it uses morphemes by default, as a verdict of `inspect`."""
        if self.needs.lexicon:
            return "vocabulary"
        return "pretokenizer" if self.needs.morphemes else "none"

    def accepts(self, field: str, *, morphemes: bool) -> bool:
        """Whether the method would heed an option, given whether `--morphemes` is set."""
        if field != "boundaries":
            return field in self.takes
        if self.needs.lexicon:  # it cuts by MeCab when it encodes, so it has no choice of them
            return False
        return self.needs.morphemes or (morphemes and "morphemes" in self.takes)


_EXCLUDE_OPTIONS = ("exclude", "exclude_file", "exclude_kind")
_BYTE_LEVEL_OPTIONS = (
    "pattern",
    "digits",
    "max_token_length",
    "min_count",
    "nfc",
    "require",
    "require_set",
    *_EXCLUDE_OPTIONS,
)
_SCORED_OPTIONS = (*_BYTE_LEVEL_OPTIONS, "alpha", "penalty")
_SENTENCEPIECE_OPTIONS = ("digits", "min_count", "morphemes")
_TAGGED_WORDS = Needs(morphemes=True, tags=True)
_ANY_UNIT = ("word", "phrase", "morpheme")

METHODS = {
    "polyglot": Method(
        trainer="polyglot.train_polyglot",
        check="bpe.check_options",
        takes=_BYTE_LEVEL_OPTIONS,
        needs=Needs(morphemes=True, units=_ANY_UNIT),
    ),
    "mecab-vocab": Method(
        trainer="mecab_vocab.train_mecab_vocab",
        check="mecab_vocab.check_options",
        takes=_EXCLUDE_OPTIONS,
        needs=Needs(morphemes=True, units=_ANY_UNIT, lexicon=True),
        natural_size=True,
    ),
    "aligned": Method(
        trainer="scored_bpe.train_aligned",
        check="bpe.check_options",
        takes=_SCORED_OPTIONS,
        needs=_TAGGED_WORDS,
    ),
    "compact": Method(
        trainer="scored_bpe.train_compact",
        check="bpe.check_options",
        takes=_SCORED_OPTIONS,
        needs=_TAGGED_WORDS,
    ),
    "phrase": Method(
        trainer="scored_bpe.train_phrase",
        check="scored_bpe.check_phrase_options",
        takes=(*_SCORED_OPTIONS, "max_token_words"),
        needs=Needs(morphemes=True, passages=True, tags=True),
    ),
    "grammar": Method(
        trainer="grammar.train_grammar",
        check="grammar.check_options",
        takes=(*_BYTE_LEVEL_OPTIONS, "max_token_words", "wrong_cost"),
        needs=Needs(
            morphemes=True, passages=True, accepts_small_sample=True, tags=True, grammar=True
        ),
    ),
    "fitted": Method(
        trainer="fitted.train_fitted",
        check="fitted.check_options",
        takes=(*_BYTE_LEVEL_OPTIONS, "wrong_cost", "missed_cost"),
        needs=_TAGGED_WORDS,
    ),
    "bpe": Method(
        trainer="bpe.train_bpe",
        check="bpe.check_options",
        takes=(*_BYTE_LEVEL_OPTIONS, "morphemes"),
    ),
    "jamo-bpe": Method(
        trainer="jamo_bpe.train_jamo_bpe",
        takes=("min_count", "morphemes"),
        needs=Needs(contractions=True),
    ),
    "wordpiece": Method(
        trainer="wordpiece.train_wordpiece",
        takes=("max_token_length", "min_count", "morphemes"),
    ),
    "unigram": Method(
        trainer="sentencepiece_trainer.train_unigram",
        check="sentencepiece_trainer.check_options",
        takes=_SENTENCEPIECE_OPTIONS,
    ),
    "sentencepiece-bpe": Method(
        trainer="sentencepiece_trainer.train_bpe",
        check="sentencepiece_trainer.check_options",
        takes=_SENTENCEPIECE_OPTIONS,
    ),
    "jamo": Method(trainer="baselines.train_jamo", exact_size=False, natural_size=True),
    "syllable": Method(trainer="baselines.train_syllable", exact_size=False, natural_size=True),
    "word": Method(trainer="baselines.train_word", takes=_EXCLUDE_OPTIONS, natural_size=True),
}


def load_function(reference: str) -> Callable[..., Any]:
    """Import and return the function that a `Method` names as `module.function`."""
    module_name, _, function_name = reference.partition(".")
    module = importlib.import_module(f"{__package__}.{module_name}")
    function: Callable[..., Any] = getattr(module, function_name)
    return function


def check_accepted(name: str, options: MethodOptions) -> None:
    """Refuse an option that the method would ignore, and name the methods that accept it."""
    for field in get_given_values(options):
        if METHODS[name].accepts(field, morphemes=options.morphemes):
            continue
        others = [other for other in METHODS if METHODS[other].accepts(field, morphemes=False)]
        if field == "boundaries":
            others.append("others with --morphemes")
        flag = get_own_options(options)[field].flag
        raise InputError(f"{flag} does not apply to {name}. It is for: {', '.join(others)}.")


def parse_sizes(name: str, values: Sequence[int | str]) -> list[int]:
    """Return the sizes that values of `--vocab-size` ask of a method, with NATURAL for `all`."""
    method = METHODS[name]
    if not method.exact_size:
        if any(value != "all" for value in values):
            raise InputError(f"{name} has a natural size. Leave out --vocab-size.")
        return [NATURAL]
    if not values:
        return [DEFAULT_SIZE]
    return [_parse_size(value, method) for value in values]


def _parse_size(value: int | str, method: Method) -> int:
    if value == "all" and method.natural_size:
        return NATURAL
    digits = str(value).replace("_", "").replace(",", "")
    if digits.isdecimal() and len(digits) <= _MAX_SIZE_DIGITS and 0 < int(digits) <= MAX_SIZE:
        return int(digits)
    take_both = [name for name, other in METHODS.items() if other.exact_size and other.natural_size]
    raise InputError(
        f"--vocab-size cannot be {value}. Use a whole number up to the limit of "
        f"{MAX_SIZE:,}; {' and '.join(take_both)} also take all."
    )
