"""The one table of methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

from korean_tok.errors import InputError
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import bpe, scored, sentencepiece, units, wordpiece
from korean_tok.training.material import Material
from korean_tok.training.plan import DEFAULT_SIZE, MAX_SIZE, Layout, Tuning

Trainer = Callable[[Material, Tuning, Layout, Sequence[int]], list[Tokenizer]]
_BYTE_LEVEL = ("pattern", "digits", "max_token_length", "min_count", "require", "nfc")
_SCORED = (*_BYTE_LEVEL, "alpha", "penalty")
_SENTENCEPIECE = ("digits", "min_count", "morphemes")


@dataclass(frozen=True)
class Method:
    train: Trainer
    takes: tuple[str, ...] = ()  # the fields of Tuning that it heeds
    morphemes: bool = False  # whether it always needs MeCab's analysis
    units: tuple[str, ...] = ("word", "phrase")  # the counts that it can learn from
    natural_size: bool = False


METHODS = {
    "polyglot": Method(bpe.polyglot, _BYTE_LEVEL, True, ("word", "phrase", "morpheme")),
    "mecab-vocab": Method(units.mecab_vocab, (), True, ("word", "phrase", "morpheme")),
    "aligned": Method(scored.aligned, _SCORED, True),
    "compact": Method(scored.compact, _SCORED, True),
    "phrase": Method(scored.phrase, _SCORED, True, ("phrase",)),
    "bpe": Method(bpe.bpe, (*_BYTE_LEVEL, "morphemes")),
    "wordpiece": Method(wordpiece.wordpiece, ("max_token_length", "min_count", "morphemes")),
    "unigram": Method(sentencepiece.unigram, _SENTENCEPIECE),
    "sentencepiece-bpe": Method(sentencepiece.bpe, _SENTENCEPIECE),
    "jamo": Method(units.jamo, natural_size=True),
    "syllable": Method(units.syllable, natural_size=True),
    "word": Method(units.word),
}


def check_tuning(name: str, tuning: Tuning) -> None:
    """Refuse an option that the method would ignore."""
    for field in fields(tuning):
        value, flag = (
            getattr(tuning, field.name),
            field.name.replace("penalty", "lambda").replace("_", "-"),
        )
        if value != field.default and field.name not in METHODS[name].takes:
            takers = [other for other, method in METHODS.items() if field.name in method.takes]
            raise InputError(f"--{flag} does not apply to {name}. It is for: {', '.join(takers)}.")
        if field.name in ("max_token_length", "min_count") and value is not None and value < 1:
            raise InputError(f"--{flag} cannot be {value}. Use 1 or more.")
        if field.name in ("alpha", "penalty") and value is not None and not abs(value) <= 1000:
            raise InputError(f"--{flag} cannot be {value}. Use a number from -1000 to 1000.")
    if "pattern" in METHODS[name].takes:
        bpe.pattern_of(tuning)


def sizes_for(name: str, asked: Sequence[int | str]) -> list[int]:
    if METHODS[name].natural_size:
        if set(asked) - {"all"}:
            raise InputError(f"{name} has a natural size. Leave out --vocab-size.")
        return [units.NATURAL]
    sizes = []
    for size in asked or [DEFAULT_SIZE]:
        digits = str(size).replace("_", "").replace(",", "")
        if size == "all" and name in ("mecab-vocab", "word"):
            sizes.append(units.NATURAL)
        elif digits.isdecimal() and len(digits) < 10 and 0 < int(digits) <= MAX_SIZE:
            sizes.append(int(digits))
        else:
            raise InputError(
                f"--vocab-size cannot be {size}. Use a whole number up to the limit of "
                f"{MAX_SIZE:,}; mecab-vocab and word also take all."
            )
    return sizes
