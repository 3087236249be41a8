"""Gold sets by name or file, checked so that a misread one is never scored."""

import os
from pathlib import Path

from korean_tok.analysis.treebank import checked, in_words
from korean_tok.corpus.decoding import file_lines
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.reading import Reading
from korean_tok.evaluation.gold import GoldSet, Sentence, sentence_of
from korean_tok.support import downloads, hangul
from korean_tok.support.errors import InputError
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list
from korean_tok.support.progress import log

_GITHUB = "https://raw.githubusercontent.com"
NAMED = {
    "kaist": (
        "ko_kaist-ud-dev.conllu",
        "UniversalDependencies/UD_Korean-Kaist/ef244243b578e7cd0fb4fe45cd80b63de2a60e00",
        "a1ce2dceee65683c2df3b0cce96c83d01e5ff67756060b998fe01d8bc8ca4faa",
    ),
    "klue": (
        "klue-dp-v1.1_dev.tsv",
        "KLUE-benchmark/KLUE/3efd98708a40ff49251fddde35453f8fbb11f536/klue_benchmark/klue-dp-v1.1",
        "eb0d8532c0234934e058db0d31f2b01f093128715d6ae51f534a448434a48f01",
    ),
}
_FEWEST_BOUNDARIES = 0.05  # for each Korean word; real gold has about one


def _check_boundaries(path: Path, sentences: list[Sentence]) -> None:
    words = sum(bool(hangul.count_korean(word)) for one in sentences for word in one.text.split())
    found = sum(
        hangul.count_korean(one.text[at - 1 : at + 1]) == 2
        for one in sentences
        for at in one.boundaries
        if at
    )
    if found <= _FEWEST_BOUNDARIES * words:
        raise InputError(
            f"{path} holds no gold sentence that can be scored: its {words:,} Korean words have "
            f"{found:,} morpheme boundaries. Give CoNLL-U, KLUE, Sejong or Modu gold, or text "
            "with + at the boundaries."
        )


def read_gold(name: str, *, offline: bool = False, encoding: str | None = None) -> GoldSet:
    """A gold file, or the set of a well-known name."""
    path, key = Path(name), Path(name).stem
    if name in NAMED:
        file, folder, sha256 = NAMED[name]
        url = f"{_GITHUB}/{folder}/{file}"
        path, encoding = downloads.fetch(name, f"gold/{file}", url, sha256, offline=offline), None
    found = list(labelled.sentences(file_lines(path, encoding), str(path), Reading(strict=True)))
    sentences = list(map(sentence_of, checked(path, [in_words(words) for words in found if words])))
    _check_boundaries(path, sentences)
    if unaligned := len(found) - len(sentences):
        log.warning("%s: %d sentences cannot be aligned, and are left out.", path, unaligned)
    return GoldSet(key, sentences, unaligned)


def read_gold_sets(names: Paths | None, *, offline: bool, encoding: str | None) -> list[GoldSet]:
    sets: dict[str, GoldSet] = {}
    for name in map(os.fspath, as_list(names)):
        if Path(name).stem in sets:
            raise InputError(
                f"{name}: two gold sets would have the key {Path(name).stem}. Rename one, or give "
                "it once."
            )
        sets[Path(name).stem] = read_gold(name, offline=offline, encoding=encoding)
    return list(sets.values())
