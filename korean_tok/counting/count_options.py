"""The options of every job that counts a corpus."""

from dataclasses import dataclass

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.analysis.function import Segmenter
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.counting import shard_parts
from korean_tok.counting.shard_parts import ShardPart
from korean_tok.jobs.work_options import WorkOptions
from korean_tok.support.errors import InputError
from korean_tok.support.options import option


def _check_tokens(tokens: tuple[str, ...]) -> tuple[str, ...]:
    if "" in tokens:
        raise InputError("--special-token cannot be empty. Give the token's text.")
    return tuple(dict.fromkeys(tokens))


def _check_share(share: float) -> float:
    if not 0 < share <= 1:
        raise InputError(f"--sample cannot be {share}. Use a share above 0 and up to 1.")
    return share


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """A setting that is left as None is taken from the counts files in the corpus, if any."""

    HEADING = "Counting"

    analysis: str | None = option(
        None,
        None,
        "fast reads a sample of the texts in context, and other words alone.",
        choices=("exact", "fast"),
    )
    segmenter: str | Segmenter | None = option(
        None,
        "mecab|kiwi|gold",
        "The analyser; gold takes the labels of a treebank. In Python, also a function.",
        given_as=str,
    )
    special_tokens: tuple[str, ...] | None = option(
        None,
        "TOKEN",
        "In place of polyglot-ko's seven, or added to a base's own. May repeat.",
        flag="--special-token",
        parse=_check_tokens,
    )
    dedupe: bool | None = option(
        None,
        None,
        "Count once the texts that are equal, or differ only in digits and spacing.",
        flag="--dedupe/--no-dedupe",
    )
    sample: float | None = option(
        None, "SHARE", "Use this share of the texts, picked by content.", parse=_check_share
    )
    seed: int = option(0, "N", "Which sample, or random boundaries, to pick.")
    shard: ShardPart | None = option(
        None,
        "I/N",
        "Count only part I of N, with I from 0.",
        parse=shard_parts.parse,
        given_as=str,
        python_only=True,  # a flag of `count` alone
    )
    reading: ReadOptions
    mecab: AnalyserOptions
    work: WorkOptions


@dataclass(frozen=True)
class UnitOption:
    HEADING = CountOptions.HEADING

    unit: str | None = option(
        None,
        None,
        "phrase also keeps a sample of whole texts, for --method phrase.",
        choices=("word", "phrase"),
    )
