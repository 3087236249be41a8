"""Reads gold sets by name or from files, and checks them so that a misread one is never scored."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.treebank import check_labels, normalize_sentence
from korean_tok.corpus.decoding import read_file_lines
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.reading import Reading
from korean_tok.evaluation.gold import GoldSet, Sentence, build_sentence
from korean_tok.support import downloads, hangul
from korean_tok.support.errors import InputError
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list
from korean_tok.support.progress import log


class _Download(NamedTuple):
    file: str
    folder: str  # on GitHub: the repository, a commit, and any path inside it
    sha256: str


_GITHUB = "https://raw.githubusercontent.com"
_PUBLIC_SETS = {
    "kaist": _Download(
        "ko_kaist-ud-dev.conllu",
        "UniversalDependencies/UD_Korean-Kaist/ef244243b578e7cd0fb4fe45cd80b63de2a60e00",
        "a1ce2dceee65683c2df3b0cce96c83d01e5ff67756060b998fe01d8bc8ca4faa",
    ),
    "klue": _Download(
        "klue-dp-v1.1_dev.tsv",
        "KLUE-benchmark/KLUE/3efd98708a40ff49251fddde35453f8fbb11f536/klue_benchmark/klue-dp-v1.1",
        "eb0d8532c0234934e058db0d31f2b01f093128715d6ae51f534a448434a48f01",
    ),
}
_MIN_BOUNDARIES_PER_WORD = 0.05  # real gold has about one for each Korean word


def _check_has_boundaries(path: Path, sentences: Sequence[Sentence]) -> None:
    """Refuse a file with next to no boundaries inside its words: it is plain text, or misread."""
    korean_words = 0
    boundaries = 0
    for sentence in sentences:
        for word in sentence.text.split():
            if hangul.count_korean(word):
                korean_words += 1
        for position in sentence.boundaries:
            neighbours = sentence.text[position - 1 : position + 1]
            if position > 0 and hangul.count_korean(neighbours) == 2:
                boundaries += 1
    if boundaries <= _MIN_BOUNDARIES_PER_WORD * korean_words:
        raise InputError(
            f"{path} holds no gold sentence that can be scored: its {korean_words:,} Korean words "
            f"have {boundaries:,} morpheme boundaries. Give CoNLL-U, KLUE, Sejong or Modu gold, or "
            "text with + at the boundaries."
        )


def _download_gold(name: str, *, offline: bool) -> Path:
    download = _PUBLIC_SETS[name]
    url = f"{_GITHUB}/{download.folder}/{download.file}"
    return downloads.fetch(name, f"gold/{download.file}", url, download.sha256, offline=offline)


def read_gold(name: str, *, offline: bool = False, encoding: str | None = None) -> GoldSet:
    """Read the gold file at the path `name`, or the public set `kaist` or `klue`."""
    if "://" in name:
        raise InputError(f"{name}: gold is not read from a URL. Download it, and give its path.")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib refuses an unknown ~user
    if name in _PUBLIC_SETS:
        path = _download_gold(name, offline=offline)
        encoding = None  # the user's --encoding is about the user's files
    lines = read_file_lines(path, encoding)
    # A sentence whose words are not in its text is read as None.
    parsed = list(labelled.read_sentences(lines, str(path), Reading(strict=True)))
    word_lists = check_labels(path, [normalize_sentence(words) for words in parsed if words])
    sentences = [build_sentence(words) for words in word_lists]
    _check_has_boundaries(path, sentences)
    unaligned = len(parsed) - len(sentences)
    if unaligned:
        log.warning("%s: %d sentences cannot be aligned, and are left out.", path, unaligned)
    return GoldSet(Path(name).stem, sentences, unaligned)


def read_gold_sets(names: Paths | None, *, offline: bool, encoding: str | None) -> list[GoldSet]:
    """Read each gold set. Its key in the results is its file's name without the ending."""
    golds: dict[str, GoldSet] = {}
    for name in map(os.fspath, as_list(names)):
        key = Path(name).stem
        if key in golds:
            raise InputError(
                f"{name}: two gold sets would have the key {key}. Rename one, or give it once."
            )
        golds[key] = read_gold(name, offline=offline, encoding=encoding)
    return list(golds.values())
