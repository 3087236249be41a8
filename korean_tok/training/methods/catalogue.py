"""The methods, what each needs, and the options that only some of them take.

The command's help reads this, so it imports no trainer until one is asked for.
"""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.analysis.boundaries import NAMES as BOUNDARIES
from korean_tok.corpus.decoding import file_lines
from korean_tok.support import hangul
from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.options import get_given, option, own_options
from korean_tok.support.visible import SPACE

DEFAULT_SIZE = 30_003
MAX_SIZE = 2_000_000
NATURAL = 0  # in place of a size: whatever the units come to


@dataclass(frozen=True)
class ScoreOptions:
    HEADING = "Learning (a method refuses those that it would ignore)"

    alpha: float | None = option(
        None, "α", "The score for joining whole morphemes.", least=-1000, most=1000
    )
    penalty: float | None = option(
        None,
        "λ",
        "The penalty for joining part of one morpheme to another.",
        keyword="lambda_",
        flag="--lambda",
        least=-1000,
        most=1000,
    )


def _among(flag: str, *choices: str) -> Callable[[Sequence[str]], tuple[str, ...]]:
    """For a flag that takes several names, with commas between them."""

    def parse(given: Sequence[str]) -> tuple[str, ...]:
        names = (name.strip() for one in given for name in one.split(","))
        chosen = {check_choice(flag, name, (*choices, "none")) for name in names}
        return tuple(choice for choice in choices if choice in chosen)

    return parse


def _expressions(given: tuple[str, ...]) -> tuple[str, ...]:
    import regex

    for pattern in given:
        try:
            if regex.search(pattern, ""):
                raise regex.error("it matches every token")
        except regex.error as error:
            raise InputError(f"--exclude cannot be {pattern!r}: {error}. Fix it.") from error
    return given


def _excluded_lines(path: Path) -> tuple[str, ...]:
    lines = (
        hangul.compose(line).rstrip().replace(SPACE, " ") for _, line in file_lines(Path(path))
    )
    return tuple(line for line in lines if line.strip())


@dataclass(frozen=True)
class Exclusions:
    HEADING = "Tokens to keep out"
    exclude: tuple[str, ...] = option(
        (), "REGEX", "No token's text may match this. May repeat.", parse=_expressions
    )
    exclude_file: tuple[str, ...] = option(
        (), "FILE", "No token may hold a line of this file.", parse=_excluded_lines, given_as=Path
    )
    exclude_kind: tuple[str, ...] = option(
        (),
        "KIND,…",
        "personal or list: no token may look like that to inspect.",
        parse=_among("--exclude-kind", "personal", "list"),
    )


@dataclass(frozen=True)
class VocabularyOptions(Exclusions, ScoreOptions):
    """What `train` and `extend` may both be told of the tokens to learn."""

    HEADING = ScoreOptions.HEADING
    require: tuple[str, ...] = option((), "TOKEN", "A token that must be learnt. May repeat.")
    require_file: tuple[str, ...] = option(
        (),
        "FILE",
        "Such tokens, one a line; spaces count.",
        parse=lambda path: tuple(line for _, line in file_lines(Path(path))),
        given_as=Path,
    )
    require_set: tuple[str, ...] = option(
        (),
        "SET,…",
        "whitespace, syllables or jamo: each common one must be a token.",
        parse=_among("--require-set", "whitespace", "syllables", "jamo"),
    )


@dataclass(frozen=True)
class MethodOptions(VocabularyOptions):
    """None or empty means the method's own default."""

    pattern: str | None = option(
        None, "NAME|REGEX", "The split pattern: gpt2 (the default), llama3, qwen2 or your own."
    )
    digits: int | None = option(None, "N", "The most digits in a token.", least=1)
    max_token_length: int | None = option(None, "BYTES", "The longest token.", least=1)
    max_token_words: int | None = option(
        None, "N", "For phrase: the most words in a token.", least=1
    )
    min_count: int | None = option(None, "N", "Learn nothing that is seen fewer times.", least=1)
    wrong_cost: float | None = option(
        None, "W", "For fitted: what a wrong cut costs, in tokens.", least=0, most=100
    )
    missed_cost: float | None = option(
        None, "M", "For fitted: what a missed boundary costs, in tokens.", least=0, most=100
    )
    nfc: bool = option(False, None, "Normalise to NFC when encoding, which is lossy.")
    boundaries: tuple[str, ...] | None = option(
        None,
        "KIND,…",
        "Learn from only these: particle, ending, compound, affix, other or none. random moves "
        "each word's to places that --seed picks.",
        parse=_among("--boundaries", *dict.fromkeys(BOUNDARIES), "all", "random"),
    )
    morphemes: bool = option(False, None, "Train a classic algorithm inside morphemes.")


@dataclass(frozen=True)
class Needs:
    """What a learner needs from a corpus."""

    morphemes: bool = False  # an analysis, even without --morphemes
    units: tuple[str, ...] = ("word", "phrase")  # the counts that serve it, the cheapest first
    passages: bool = False  # the sample of whole texts
    tags: bool = False  # whether it tells nouns from other morphemes
    contractions: bool = False  # whether it must know which morphemes are several
    lexicon: bool = False  # the dictionary of the analyser that made the counts


@dataclass(frozen=True)
class Method:
    # Functions in this folder, as `module.function`. Both take the tuning, the layout and the
    # sizes. The trainer takes the material before them; the check runs before any is read.
    trainer: str
    check: str = ""
    takes: tuple[str, ...] = ()  # the fields of Tuning that it heeds
    needs: Needs = Needs()
    exact_size: bool = True  # whether --vocab-size may be a number
    natural_size: bool = False  # whether it may be `all`

    def heeded(self, morphemes: bool) -> tuple[str, ...]:
        """One that cuts by MeCab when it encodes has no choice of boundaries."""
        taught = self.needs.morphemes or (morphemes and "morphemes" in self.takes)
        return self.takes + ("boundaries",) * (taught and not self.needs.lexicon)


_EXCLUDING = ("exclude", "exclude_file", "exclude_kind")
_BYTE_LEVEL = (
    "pattern",
    "digits",
    "max_token_length",
    "min_count",
    "nfc",
    "require",
    "require_set",
    *_EXCLUDING,
)
_SCORED = (*_BYTE_LEVEL, "alpha", "penalty")
_SENTENCEPIECE = ("digits", "min_count", "morphemes")
_IN_CONTEXT = Needs(morphemes=True, tags=True)
_ANY_UNIT = ("word", "phrase", "morpheme")

METHODS = {
    "polyglot": Method("bpe.polyglot", "bpe.check", _BYTE_LEVEL, Needs(True, _ANY_UNIT)),
    "mecab-vocab": Method(
        "fixed_units.mecab_vocab",
        "fixed_units.check_room_for_bytes",
        _EXCLUDING,
        Needs(True, _ANY_UNIT, lexicon=True),
        natural_size=True,
    ),
    "aligned": Method("scored_bpe.aligned", "bpe.check", _SCORED, _IN_CONTEXT),
    "compact": Method("scored_bpe.compact", "bpe.check", _SCORED, _IN_CONTEXT),
    "phrase": Method(
        "scored_bpe.phrase",
        "scored_bpe.check_phrase",
        (*_SCORED, "max_token_words"),
        Needs(True, ("phrase",), passages=True, tags=True),
    ),
    "fitted": Method(
        "fitted.fitted", "fitted.check", (*_BYTE_LEVEL, "wrong_cost", "missed_cost"), _IN_CONTEXT
    ),
    "bpe": Method("bpe.bpe", "bpe.check", (*_BYTE_LEVEL, "morphemes")),
    "jamo-bpe": Method(
        "jamo_bpe.jamo_bpe",
        takes=("min_count", "morphemes"),
        needs=Needs(contractions=True),
    ),
    "wordpiece": Method(
        "wordpiece.wordpiece", takes=("max_token_length", "min_count", "morphemes")
    ),
    "unigram": Method(
        "sentencepiece_trainer.unigram", "sentencepiece_trainer.check", _SENTENCEPIECE
    ),
    "sentencepiece-bpe": Method(
        "sentencepiece_trainer.bpe", "sentencepiece_trainer.check", _SENTENCEPIECE
    ),
    "jamo": Method("fixed_units.jamo", exact_size=False, natural_size=True),
    "syllable": Method("fixed_units.syllable", exact_size=False, natural_size=True),
    "word": Method("fixed_units.word", takes=_EXCLUDING, natural_size=True),
}


def function_at(reference: str) -> Any:
    module, _, function = reference.partition(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)


def check_accepted(name: str, tuning: MethodOptions) -> None:
    """Refuse an option that the method would ignore."""
    for field in get_given(tuning):
        if field not in METHODS[name].heeded(tuning.morphemes):
            takers = [other for other, method in METHODS.items() if field in method.heeded(False)]
            takers += ["others with --morphemes"] * (field == "boundaries")
            flag = own_options(tuning)[field].flag
            raise InputError(f"{flag} does not apply to {name}. It is for: {', '.join(takers)}.")


def sizes_for(name: str, asked: Sequence[int | str]) -> list[int]:
    method = METHODS[name]
    if not method.exact_size:
        if set(asked) - {"all"}:
            raise InputError(f"{name} has a natural size. Leave out --vocab-size.")
        return [NATURAL]
    sizes = []
    for size in asked or [DEFAULT_SIZE]:
        digits = str(size).replace("_", "").replace(",", "")
        if size == "all" and method.natural_size:
            sizes.append(NATURAL)
        elif digits.isdecimal() and len(digits) < 10 and 0 < int(digits) <= MAX_SIZE:
            sizes.append(int(digits))
        else:
            both = [other for other, m in METHODS.items() if m.exact_size and m.natural_size]
            raise InputError(
                f"--vocab-size cannot be {size}. Use a whole number up to the limit of "
                f"{MAX_SIZE:,}; {' and '.join(both)} also take all."
            )
    return sizes
