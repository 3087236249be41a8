"""Several systems on the same text and gold."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from korean_tok.api.loading import SAMPLE, loaded
from korean_tok.api.options import Paths, TextOptions, check_keywords, listed, reading_for
from korean_tok.api.reading import read_all, report
from korean_tok.api.segmenting import setup_for
from korean_tok.corpus import sources
from korean_tok.corpus.texts import given_texts
from korean_tok.errors import InputError
from korean_tok.evaluation import comparison
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.evaluation.systems import System, kiwi_system, mecab_system
from korean_tok.files import PathLike
from korean_tok.mecab.analyser import MecabSetup
from korean_tok.mecab.custom import callable_name
from korean_tok.progress import log
from korean_tok.report.comparison import Comparison
from korean_tok.tokenizer.base import Tokenizer

if TYPE_CHECKING:
    from typing_extensions import Unpack

Comparable = Tokenizer | PathLike | Callable[[str], Iterable[Any]]
Files = Iterator[tuple[str, Iterable[str]]]


def _system(item: Comparable, setup: MecabSetup, offline: bool) -> System:
    if item == "mecab":
        return mecab_system(setup)
    if item == "kiwi":
        return kiwi_system()
    if callable(item):
        return System(callable_name(item), item)
    tokenizer = loaded(item, setup, offline)
    return System(tokenizer.name, tokenizer)


def gold_sets(gold: Paths | None, options: TextOptions, offline: bool) -> list[GoldSet]:
    sets: dict[str, GoldSet] = {}
    for name in map(os.fspath, listed(gold)):
        if Path(name).stem in sets:
            raise InputError(
                f"{name}: two gold sets would have the key {Path(name).stem}. Rename one, or give "
                "it once."
            )
        sets[Path(name).stem] = read_gold(name, offline=offline, encoding=options.get("encoding"))
    return list(sets.values())


def text_files(text: Paths | None, texts: Iterable[str] | None, options: TextOptions) -> Files:
    """Each file's name and texts. The files are found at once, and read only when asked for."""
    reading = reading_for(options)
    found = sources.find(listed(text), reading)
    names = [Path(source.name).name for source in found]

    def files() -> Files:
        for name, source in zip(names, found, strict=True):
            unique = name if names.count(name) == 1 else source.name
            yield unique, read_all([source], reading, f"Scoring {name}")
        if texts is not None:
            yield "texts", given_texts(texts, reading)
        report(reading)

    return files()


def sample_text() -> Files:
    log.info("Comparing on the model-written sample. Pass --text to use your own.")
    return iter([(SAMPLE.name, SAMPLE.read_text(encoding="utf-8").splitlines())])


def compare(
    tokenizers: Sequence[Comparable] | Mapping[str, Comparable] | Comparable,
    text: Paths | None = None,
    gold: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    offline: bool = False,
    **options: "Unpack[TextOptions]",
) -> Comparison:
    """Score systems on the same text, each with a paired test against the first.

    A system is a tokenizer, anything that `load` takes, `mecab`, `kiwi`, or a function from a
    text to its pieces; a mapping names them. With no text, the gold sentences are the text.
    """
    check_keywords("compare", options, TextOptions)
    golds = gold_sets(gold, options, offline)
    files: Files
    if listed(text) or texts is not None:
        files = text_files(text, texts, options)
    elif golds:
        files = ((one.name, [sentence.text for sentence in one.sentences]) for one in golds)
    else:
        files = sample_text()
    named = tokenizers if isinstance(tokenizers, Mapping) else {}
    items: list[Any] = list(named.values()) if named else listed(tokenizers)
    setup = setup_for(options)
    systems = [_system(item, setup, offline) for item in items]
    if not systems:
        raise InputError("there is nothing to compare. Name at least one tokenizer.")
    for name, system in zip(named, systems, strict=False):
        system.name = name
    return Comparison(comparison.compare(systems, files, golds, setup))
