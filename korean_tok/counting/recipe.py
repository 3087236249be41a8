"""How texts were counted. Only counts of one recipe add up."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from korean_tok.analysis.analyser import NONE
from korean_tok.analysis.function import CUSTOM
from korean_tok.support.errors import InputError

# polyglot-ko's. The first four take the lowest ids, the rest the highest.
POLYGLOT_SPECIALS = tuple(
    f"<|{name}|>" for name in ("unused0", "unused1", "endoftext", "sep", "acc", "tel", "rrn")
)
ANALYSES = ("exact", "fast")
NO_ANALYSIS = "none"  # for methods that use no morphemes; such counts are never saved

_FLAGS = {
    "unit": "--unit",
    "analysis": "--analysis",
    "analyser": "--segmenter or --binding",
    "dictionary": "--dictionary",
    "user_words": "--user-dict",
    "special_tokens": "--special-token",
}


@dataclass(frozen=True)
class Recipe:
    unit: str  # word; phrase, which adds a sample of whole texts; or morpheme
    analysis: str
    analyser: str
    dictionary: str  # a hash
    user_words: str  # a hash
    special_tokens: tuple[str, ...]

    def check_same(self, other: "Recipe", name: str, other_name: str) -> None:
        for setting, flag in _FLAGS.items():
            mine, theirs = getattr(self, setting), getattr(other, setting)
            if setting == "dictionary" and self.analyser.startswith(CUSTOM):
                self._check_same_function(other, name, other_name)
            elif (set(mine) != set(theirs)) if isinstance(mine, tuple) else (mine != theirs):
                raise InputError(
                    f"{other_name} does not go with {name}: the setting "
                    f"{setting.replace('_', ' ')} ({flag}) differs, {theirs} against {mine}. "
                    f"Count its text again: korean-tok count TEXT {self._flags()} -o FILE"
                )

    def _check_same_function(self, other: "Recipe", name: str, other_name: str) -> None:
        """A function's code is hashed as its dictionary. Older counts know only its name."""
        if self.dictionary != other.dictionary and NONE not in (self.dictionary, other.dictionary):
            raise InputError(
                f"{other_name} does not go with {name}: two different functions named "
                f"{self.analyser.removeprefix(CUSTOM)} were the segmenter. Count both with one "
                "function, under one version of Python."
            )

    def _flags(self) -> str:
        flags = ["--analysis", self.analysis, "--unit", self.unit.replace("morpheme", "word")]
        flags += ["--binding", "mecab-python3"] * (self.analyser == "mecab")
        flags += ["--segmenter", self.analyser] * (self.analyser in ("kiwi", "gold"))
        flags += ["--user-dict", "WORDS"] * (self.user_words != "none")
        if self.special_tokens != POLYGLOT_SPECIALS:
            flags += [word for token in self.special_tokens for word in ("--special-token", token)]
        return shlex.join(flags)


def compile_any_of(tokens: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest of the tokens, as `tokenizers` does; with none, matches nowhere."""
    return re.compile("|".join(map(re.escape, sorted(tokens, key=len, reverse=True))) or "(?!)")
