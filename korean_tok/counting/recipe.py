"""The default recipe, and the check that two counts were made by the same one."""

import dataclasses
import re
import shlex
from collections.abc import Iterable

from korean_tok.analysis.analyser import NONE
from korean_tok.analysis.analysers import OTHER_ANALYSERS
from korean_tok.analysis.function import CUSTOM_PREFIX
from korean_tok.corpus.counts_file import Recipe
from korean_tok.support.errors import InputError

# polyglot-ko's special tokens. The first four take the lowest ids, and the rest the highest.
POLYGLOT_SPECIALS = tuple(
    f"<|{name}|>" for name in ("unused0", "unused1", "endoftext", "sep", "acc", "tel", "rrn")
)

# The analyser's three settings are filled in once it has been chosen.
DEFAULT_RECIPE = Recipe(
    unit="word",
    analysis="exact",
    analyser="",
    dictionary="",
    user_words="",
    special_tokens=POLYGLOT_SPECIALS,
)

_FLAGS_BY_SETTING = {
    "unit": "--unit",
    "analysis": "--analysis",
    "analyser": "--segmenter or --binding",
    "dictionary": "--dictionary",
    "user_words": "--user-dict",
    "special_tokens": "--special-token",
}


def _format_as_flags(recipe: Recipe) -> str:
    """Return the flags with which `count` makes counts of this recipe."""
    unit = "word" if recipe.unit == "morpheme" else recipe.unit
    flags = ["--analysis", recipe.analysis, "--unit", unit]
    if recipe.analyser == "mecab":  # stock MeCab; the default is mecab-ko
        flags += ["--binding", "mecab-python3"]
    if recipe.analyser in (*OTHER_ANALYSERS, "gold"):
        flags += ["--segmenter", recipe.analyser]
    if recipe.user_words != NONE:
        flags += ["--user-dict", "WORDS"]
    if recipe.special_tokens != POLYGLOT_SPECIALS:
        for token in recipe.special_tokens:
            flags += ["--special-token", token]
    return shlex.join(flags)


def check_same_recipe(recipe: Recipe, other: Recipe, name: str, other_name: str) -> None:
    """Refuse `other` unless it is the same as `recipe`. The error says how to count it again."""
    for field in dataclasses.fields(Recipe):
        setting = field.name
        wanted = getattr(recipe, setting)
        actual = getattr(other, setting)
        if wanted == actual or (setting == "special_tokens" and set(wanted) == set(actual)):
            continue

        if setting == "dictionary" and recipe.analyser.startswith(CUSTOM_PREFIX):
            # For a function this is a hash of its code. Counts of the first release have none.
            if NONE in (wanted, actual):
                continue
            raise InputError(
                f"{other_name} does not go with {name}: two different functions named "
                f"{recipe.analyser.removeprefix(CUSTOM_PREFIX)} were the segmenter. Count both "
                "with one function, under one version of Python."
            )
        raise InputError(
            f"{other_name} does not go with {name}: the setting {setting.replace('_', ' ')} "
            f"({_FLAGS_BY_SETTING[setting]}) differs, {actual} against {wanted}. "
            f"Count its text again: korean-tok count TEXT {_format_as_flags(recipe)} -o FILE"
        )


def compile_any_of(tokens: Iterable[str]) -> re.Pattern[str]:
    """Compile a pattern for any of the tokens. As in `tokenizers`, the longest match wins."""
    longest_first = sorted(tokens, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")  # (?!) never matches
