"""The released tokenizers and the gold set that the main job compares with, and its rows."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from korean_tok.analysis.analyser import Analyser
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.evaluation.system import System
from korean_tok.support.errors import UnavailableError
from korean_tok.support.progress import log
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import MorphemeTokenizer
from korean_tok.tokenizer.formats.with_mecab import WithMecab

KOALPACA = "koalpaca"
POLYGLOT_KO = "polyglot-ko"


def fetch_released_tokenizers(analyser: Analyser, *, offline: bool) -> list[Tokenizer]:
    """Return KoAlpaca's and polyglot-ko's. One that cannot be had is left out, with a warning."""
    # The downloads run together, so that a machine with no network waits for only one time-out.
    with ThreadPoolExecutor() as pool:
        futures = [
            pool.submit(loader.load, name, analyser, offline=offline)
            for name in (KOALPACA, POLYGLOT_KO)
        ]
    tokenizers = []
    for future in futures:
        try:
            tokenizers.append(future.result())
        except UnavailableError as error:
            log.warning("%s", error)
    return tokenizers


def fetch_references(
    golds: list[GoldSet], analyser: Analyser, *, offline: bool
) -> tuple[list[Tokenizer], list[GoldSet]]:
    """Return the released tokenizers, and `golds` or, if there are none, the Kaist set.

    They are all downloaded together. Whatever cannot be is left out, with a warning.
    """
    with ThreadPoolExecutor() as pool:
        tokenizers = pool.submit(fetch_released_tokenizers, analyser, offline=offline)
        if not golds:
            try:
                golds = [read_gold("kaist", offline=offline)]
            except UnavailableError as error:
                log.warning("%s", error)
        return tokenizers.result(), golds


def list_main_systems(
    polyglot: Tokenizer, mecab_vocab: MorphemeTokenizer, released: Sequence[Tokenizer]
) -> list[System]:
    """Return the main job's rows. `polyglot` has a second one, with MeCab run when it encodes."""
    tokenizers = [polyglot, WithMecab(polyglot, mecab_vocab.analyser), mecab_vocab, *released]
    return [System(tokenizer.name, tokenizer) for tokenizer in tokenizers]
