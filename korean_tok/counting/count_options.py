"""The options of every job that counts a corpus."""

from dataclasses import dataclass

from korean_tok.analysis.analysers import ANALYSER_CHOICES, AnalyserOptions
from korean_tok.analysis.function import Segmenter
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.counting import shard_flag
from korean_tok.counting.shard_flag import ShardPart
from korean_tok.jobs.work_options import WorkOptions
from korean_tok.support.errors import InputError
from korean_tok.support.options import option


def _check_special_tokens(tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Refuse an empty token, and drop repeats."""
    if "" in tokens:
        raise InputError("--special-token cannot be empty. Give the token's text.")
    return tuple(dict.fromkeys(tokens))


def _check_share(share: float) -> float:
    if not 0 < share <= 1:
        raise InputError(f"--sample cannot be {share}. Use a share above 0 and up to 1.")
    return share


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """Which texts are counted, and how they are analysed.

    A setting that is left as None is taken from the counts files in the corpus, if there are any.
    """

    HEADING = "Counting"

    analysis: str | None = option(
        None,
        None,
        "exact, the default, analyses every text. fast analyses a sample of the texts in context, "
        "and every other word alone.",
        choices=("exact", "fast"),
    )
    segmenter: str | Segmenter | None = option(
        None,
        f"{ANALYSER_CHOICES}|gold",
        "The analyser that finds the morphemes; by default, mecab. gold takes the labels of a "
        "treebank.",
        flag_type=str,
        python_help='The analyser that finds the morphemes; by default, "mecab". "gold" takes the '
        "labels of a treebank. A function takes a text, and returns its pieces or (piece, tag) "
        "pairs.",
    )
    special_tokens: tuple[str, ...] | None = option(
        None,
        "TOKEN",
        "Special tokens, in place of polyglot-ko's seven; extend adds them to the base's own. "
        "Nothing is learnt from their letters in the corpus. May repeat.",
        flag="--special-token",
        parse=_check_special_tokens,
    )
    dedupe: bool | None = option(
        None,
        None,
        "Whether texts that are equal, or differ only in digits and spacing, count just once. It "
        "is off unless a preset turns it on.",
        flag="--dedupe/--no-dedupe",
    )
    sample: float | None = option(
        None,
        "SHARE",
        "Use only this share of the texts, as in 0.1. They are picked by a hash of their content.",
        parse=_check_share,
    )
    seed: int = option(0, "N", "The seed that picks the sample, and any random boundaries.")
    shard: ShardPart | None = option(
        None,
        "I/N",
        "Count only part I of N, with I from 0, as in 0/8. The parts' counts add up to the whole.",
        parse=shard_flag.parse,
        flag_type=str,
        python_help='Count only one part of the corpus: "0/8" is the first of eight. The parts\' '
        "counts add up to the whole.",
    )
    read_options: ReadOptions
    mecab: AnalyserOptions
    work: WorkOptions


@dataclass(frozen=True)
class UnitOptions:
    """The unit of counts. Only `count` asks for it: other jobs take it from the method."""

    HEADING = CountOptions.HEADING

    unit: str | None = option(
        None,
        None,
        "word, the default, counts words. phrase also keeps a sample of whole texts, which the "
        "phrase method needs, and so does grammar unless the analysis is fast.",
        choices=("word", "phrase"),
    )
