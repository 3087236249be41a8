"""Fetches the released tokenizers and the gold set that `reproduce` compares with."""

from concurrent.futures import ThreadPoolExecutor

from korean_tok.analysis.analyser import Analyser
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.support.errors import UnavailableError
from korean_tok.support.progress import log
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer

KOALPACA = "koalpaca"
POLYGLOT_KO = "polyglot-ko"


def fetch_references(
    golds: list[GoldSet], analyser: Analyser, *, offline: bool
) -> tuple[list[Tokenizer], list[GoldSet]]:
    """Return the released tokenizers, and `golds` or, if there are none, the Kaist set.

    Whatever cannot be downloaded is left out, with a warning.
    """
    # The downloads run together, so that a machine with no network waits for only one time-out.
    with ThreadPoolExecutor() as pool:
        futures = [
            pool.submit(loader.load, name, analyser, offline=offline)
            for name in (KOALPACA, POLYGLOT_KO)
        ]
        if not golds:
            try:
                golds = [read_gold("kaist", offline=offline)]
            except UnavailableError as error:
                log.warning("%s", error)
        tokenizers = []
        for future in futures:
            try:
                tokenizers.append(future.result())
            except UnavailableError as error:
                log.warning("%s", error)
    return tokenizers, golds
