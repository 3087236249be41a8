"""The released tokenizers and the gold set that `reproduce` fetches, where it can."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from korean_tok.analysis.analyser import Analyser
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.support.errors import UnavailableError
from korean_tok.support.progress import log
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer

LLAMA, RELEASED = "koalpaca", "polyglot-ko"
_Result = TypeVar("_Result")


def _if_available(fetch: Callable[[], _Result]) -> list[_Result]:
    try:
        return [fetch()]
    except UnavailableError as error:
        log.warning("%s", error)
        return []


def fetch(
    golds: list[GoldSet], analyser: Analyser, *, offline: bool
) -> tuple[list[Tokenizer], list[GoldSet]]:
    """The tokenizers, and `golds` or else Kaist. What cannot be had is left out, with a warning."""
    with ThreadPoolExecutor() as pool:  # together, so that no network costs one time-out
        jobs = [pool.submit(loader.load, n, analyser, offline=offline) for n in (LLAMA, RELEASED)]
        golds = golds or _if_available(lambda: read_gold("kaist", offline=offline))
        return [tokenizer for job in jobs for tokenizer in _if_available(job.result)], golds
