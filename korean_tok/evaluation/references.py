"""The released tokenizers and the gold set that the main job compares with, and its rows."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from korean_tok.analysis.analyser import Analyser
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.evaluation.recorded_llama import RecordedLlama
from korean_tok.evaluation.system import System
from korean_tok.support import downloads
from korean_tok.support.errors import NotDownloadedError
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import MorphemeTokenizer
from korean_tok.tokenizer.formats.with_mecab import WithMecab

# The names of the main job's rows.
POLYGLOT = "polyglot"
WITH_MECAB = "mecab+polyglot"
MECAB_VOCAB = "mecab-vocab"
KOALPACA = "koalpaca"
POLYGLOT_KO = "polyglot-ko"

MAIN_METHODS = (POLYGLOT, MECAB_VOCAB)  # those that the main job trains


_Downloaded = TypeVar("_Downloaded")


def _collect(
    futures: Sequence[Future[_Downloaded]], failures: list[NotDownloadedError]
) -> list[_Downloaded]:
    """Return what was downloaded, and add the errors of the rest to `failures`."""
    results = []
    for future in futures:
        try:
            results.append(future.result())
        except NotDownloadedError as error:
            failures.append(error)
    return results


def fetch_references(
    analyser: Analyser, *, with_gold: bool, offline: bool
) -> tuple[list[Tokenizer], list[GoldSet]]:
    """Return the released tokenizers and, if asked, the KAIST gold set.

    Whatever cannot be downloaded is left out, and one warning names it all.
    """
    # The downloads run together, so that a machine with no network waits for only one time-out.
    with ThreadPoolExecutor() as pool:
        tokenizer_downloads = [
            pool.submit(loader.load, name, analyser, offline=offline)
            for name in (KOALPACA, POLYGLOT_KO)
        ]
        gold_downloads = [pool.submit(read_gold, "kaist", offline=offline)] if with_gold else []

    failures: list[NotDownloadedError] = []
    tokenizers = _collect(tokenizer_downloads, failures)
    gold_sets = _collect(gold_downloads, failures)
    if failures:
        downloads.warn_of_failures(failures)
    return tokenizers, gold_sets


def add_recorded_llama(released: Sequence[Tokenizer]) -> list[Tokenizer]:
    """Put the record of Llama's tokens in its place, if Llama could not be downloaded."""
    if any(tokenizer.name == KOALPACA for tokenizer in released):
        return list(released)
    return [RecordedLlama(KOALPACA), *released]


def list_main_systems(
    polyglot: Tokenizer, mecab_vocab: MorphemeTokenizer, released: Sequence[Tokenizer]
) -> list[System]:
    """Return the main job's rows. `polyglot` has a second one, with MeCab run when it encodes."""
    tokenizers = [polyglot, WithMecab(polyglot, mecab_vocab.analyser), mecab_vocab, *released]
    return [System(tokenizer.name, tokenizer) for tokenizer in tokenizers]
