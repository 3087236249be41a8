"""`explain`: show the steps of a classic algorithm on a few words."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from korean_tok.api.job_options import ExplainOptions
from korean_tok.api.keywords import accepts
from korean_tok.support import hangul
from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.keyword_values import KeywordError
from korean_tok.support.options import as_list, parse_options
from korean_tok.support.progress import log
from korean_tok.training import explaining

Algorithm = Literal["bpe", "wordpiece", "unigram"]
# WORD or WORD:COUNT. A word may hold colons if a count follows it. A count has up to 12 digits.
_WORD_AND_COUNT = re.compile(r"([^:]+|.+(?=:))(?::([1-9][0-9]{0,11}))?")


@accepts(ExplainOptions)
def explain(
    algorithm: Algorithm, words: Mapping[str, int] | str | Iterable[str], **options: Any
) -> dict[str, Any]:
    """Work through BPE, WordPiece or Unigram on a few words, step by step.

    Args:
        algorithm: The algorithm to show.
        words: Each word with its count, as in `{"학교에": 5}` or `["학교에:5"]`. A word with no
            count is seen once. One string is one word, even if it has spaces.

    Returns:
        What `korean-tok explain --json` prints. For BPE and WordPiece, each of the `steps` has the
        competing `pairs`, the new `token`, and the `words` as they are then cut. For Unigram, it
        has the `substrings`, the `splits` of one word, and each piece's `loss_rise` if removed.
        A pair's `score` is an exact fraction in a string, such as "1/7".

    Example:
        >>> import korean_tok as kt
        >>> result = kt.explain("bpe", {"학교에": 5, "학교는": 3}, steps=2)
        >>> [step["token"] for step in result["steps"]]
        ['학교', '학교에']
    """
    check_choice("the algorithm", algorithm, get_args(Algorithm))
    settings = parse_options(ExplainOptions, options)
    if settings.word and algorithm != "unigram":
        raise InputError("--word is for unigram. Leave it out.")
    if options.get("steps") is not None and algorithm == "unigram":
        log.warning("--steps is for bpe and wordpiece, and has no effect on unigram.")
    counts = _count_words(words)

    if algorithm == "unigram":
        word = hangul.compose(settings.word) if settings.word else None
        steps = explaining.explain_unigram(counts, word)
    else:
        steps = explaining.explain_merges(
            counts, settings.steps, likelihood=algorithm == "wordpiece"
        )
    return {"format": 1, "algorithm": algorithm, **steps}


def _count_words(words: Mapping[str, int] | str | Iterable[str]) -> dict[str, int]:
    """Return each word's count. The counts of a word that is given twice add up."""
    if isinstance(words, Mapping):
        items = [f"{word}:{count}" for word, count in words.items()]
    else:
        items = as_list(words)
    if not items:
        raise InputError('words cannot be empty. Give some, as in {"학교": 5}.')

    counts: dict[str, int] = {}
    for item in items:
        match = _WORD_AND_COUNT.fullmatch(hangul.compose(item))
        if not match or not item.isprintable():
            raise KeywordError(
                f"{item!r} is not WORD:COUNT with a count of 1 or more. Write it like 학교:5.",
                "words",
            )
        word, count = match.groups(default="1")
        counts[word] = counts.get(word, 0) + int(count)
    return counts
