"""The gold formats: CoNLL-U, KLUE, Sejong, Modu's JSON, and text with + at the boundaries."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from korean_tok import downloads
from korean_tok.corpus.decoding import file_lines
from korean_tok.corpus.json_records import json_records
from korean_tok.corpus.reading import Reading
from korean_tok.errors import InputError
from korean_tok.evaluation.gold import GoldSet, Word, sentence_of
from korean_tok.files import Paths
from korean_tok.options import listed
from korean_tok.progress import log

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
Lines = list[tuple[int, str]]
Sentences = Iterator[list[Word] | None]  # None for one that cannot be aligned
_CLOSING = re.compile(r"</\w+>$")  # the Sejong corpus ends a sentence with a tag
_TAGGED = re.compile(r"\s*(.+?)/([A-Za-z_]+)\s*(?:\+|$)")


def _conllu_word(cells: list[str]) -> Word:
    _, surface, lemma, _, tags, *_, misc = cells
    original = re.search(r"OrigLemma=([^|]+)", misc)  # Kaist shortens LEMMA
    morphemes = (original[1] if original else lemma).split("+")
    return Word(surface, morphemes, tags.split("+"), " " * ("SpaceAfter=No" not in misc))


def _klue_word(cells: list[str]) -> Word:
    return Word(cells[1], cells[2].split(" "), cells[3].split("+"))


def _sejong_word(cells: list[str]) -> Word:
    *_, surface, analysis = cells  # the Sejong corpus puts an id first
    pairs = _TAGGED.findall(analysis)
    if not pairs or not surface.strip():
        raise ValueError
    morphemes = [re.sub(r"__\d+$", "", morpheme) for morpheme, _ in pairs]  # homograph numbers
    return Word(surface.strip(), morphemes, [tag for _, tag in pairs])


def _is_comment(line: str) -> bool:
    return line.startswith(("# ", "## ")) or (line[0] in "#<" and "\t" not in line)


def _format_of(cells: list[str], path: Path) -> tuple[Callable[[list[str]], Word], int, str]:
    """From a file's first row: its reader, its width, and its name."""
    if len(cells) == 10 or path.suffix == ".conllu":
        return _conllu_word, 10, "CoNLL-U's 10 columns"
    if len(cells) > 3:
        return _klue_word, len(cells), "KLUE's columns: index, word, morphemes, tags"
    return _sejong_word, len(cells), "word<TAB>morph/TAG+morph/TAG"


def _word_a_line(lines: Lines, path: Path) -> Sentences:
    form = None
    for gap, block in groupby(lines, lambda pair: not pair[1].strip() or _CLOSING.match(pair[1])):
        words = []
        for number, line in () if gap else block:
            cells = line.rstrip("\t").split("\t")
            if _is_comment(line) or (len(cells) == 10 and re.fullmatch(r"\d+[-.]\d+", cells[0])):
                continue
            read, width, expected = form = form or _format_of(cells, path)
            try:
                if len(cells) != width or (width > 3 and not cells[0].isdigit()):
                    raise ValueError
                words.append(read(cells))
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: expected {expected}. Repair the row."
                ) from error
        if words:
            yield words


def _plus_marked(lines: Lines) -> Sentences:
    for _, line in lines:
        parts = [re.split(r"(?<=[^+])\+(?=[^+])", word) for word in line.split()]
        if parts:
            yield [Word("".join(morphemes), morphemes, []) for morphemes in parts]


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lowered(child) for key, child in value.items()}
    return list(map(_lowered, value)) if isinstance(value, list) else value


def _modu_sentence(sentence: dict[str, Any]) -> list[Word] | None:
    text, listed = sentence["form"], sorted(sentence["word"], key=lambda word: int(word["begin"]))
    parts: dict[int, list[Any]] = {int(word["id"]): [] for word in listed}
    for morpheme in sentence.get("morpheme") or sentence.get("mp") or ():
        parts[int(morpheme["word_id"])].append(morpheme)
    words = []
    for word, following in zip(listed, [*listed[1:], {"begin": len(text)}], strict=False):
        begin, end = int(word["begin"]), int(word["end"])
        own = sorted(parts[int(word["id"])], key=lambda morpheme: int(morpheme["position"]))
        gap = text[end : int(following["begin"])]
        if text[begin:end] != word["form"] or not own or gap.strip():
            return None
        words.append(Word(word["form"], [m["form"] for m in own], [m["label"] for m in own], gap))
    return words or None


def _modu(lines: Lines, path: Path) -> Sentences:
    for place, record in json_records((f"{line}\n" for _, line in lines), str(path), Reading()):
        lowered = _lowered(record)
        try:
            sentences = [
                s for doc in lowered.get("document", [lowered]) for s in doc.get("sentence", ())
            ]
        except (AttributeError, TypeError) as error:
            raise InputError(
                f"{place}: expected Modu's document[].sentence[]. Check the file."
            ) from error
        for sentence in sentences:
            try:
                yield _modu_sentence(sentence)
            except (KeyError, TypeError, ValueError, AttributeError):
                yield None


def _sentences(path: Path, encoding: str | None) -> Iterable[list[Word] | None]:
    lines = list(file_lines(path, encoding))
    content = [line for _, line in lines if line.strip()]
    if path.suffix.lower() in (".json", ".jsonl"):
        return _modu(lines, path)
    if path.suffix == ".conllu" or any("\t" in line.strip() for line in content[:200]):
        return _word_a_line(lines, path)
    return _plus_marked(lines) if any("+" in line for line in content) else ()


def read_gold(name: str, *, offline: bool = False, encoding: str | None = None) -> GoldSet:
    """A gold file, or the set of a well-known name."""
    path, key = Path(name), Path(name).stem
    if name in NAMED:
        file, folder, sha256 = NAMED[name]
        url = f"{_GITHUB}/{folder}/{file}"
        path, encoding = downloads.fetch(name, f"gold/{file}", url, sha256, offline=offline), None
    found = list(_sentences(path, encoding))
    sentences = [sentence_of(words) for words in found if words]
    if not sentences:
        raise InputError(
            f"{path} holds no gold sentence that can be read. Give CoNLL-U, KLUE, Sejong or Modu "
            "gold, or text with + at the boundaries."
        )
    if unaligned := len(found) - len(sentences):
        log.warning("%s: %d sentences cannot be aligned, and are left out.", path, unaligned)
    return GoldSet(key, sentences, unaligned)


def read_gold_sets(names: Paths | None, *, offline: bool, encoding: str | None) -> list[GoldSet]:
    sets: dict[str, GoldSet] = {}
    for name in map(os.fspath, listed(names)):
        if Path(name).stem in sets:
            raise InputError(
                f"{name}: two gold sets would have the key {Path(name).stem}. Rename one, or give "
                "it once."
            )
        sets[Path(name).stem] = read_gold(name, offline=offline, encoding=encoding)
    return list(sets.values())
