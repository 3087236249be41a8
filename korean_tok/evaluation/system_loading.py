"""Loads the systems to compare from what the user gave: names, paths, objects and functions."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.analysers import ANALYSERS, AnalyserOptions
from korean_tok.analysis.function import FunctionAnalyser, Segmenter
from korean_tok.analysis.konlpy import tagger as konlpy
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation import analysis_files
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.system import System as System
from korean_tok.support.errors import InputError
from korean_tok.support.files import RECORD, PathLike
from korean_tok.support.options import as_list
from korean_tok.tokenizer import auto_tokenizer, live_objects, loader
from korean_tok.tokenizer.formats.with_mecab import MECAB_PREFIX
from korean_tok.tokenizer.loader import TokenizerArgument

# What a user may give for one system, and for several.
Comparable = TokenizerArgument | Segmenter
Comparables = Comparable | Iterable[Comparable] | Mapping[str, Comparable]


class _Request(NamedTuple):
    """One system that the user asked for, before it is loaded."""

    source: Comparable
    name: str | None  # from the key of a mapping, or from LABEL=SYSTEM
    series: str | None


def _expand_home(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib refuses an unknown ~user


def _find_size_folders(source: Comparable) -> list[Path]:
    """Return the folders that one run of `train` wrote for several sizes, the smallest first."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        return []
    parent = _expand_home(source)
    if not os.path.isdir(parent):  # noqa: PTH112 - pathlib refuses a name that is too long
        return []
    if any((parent / name).exists() for name in auto_tokenizer.MAIN_FILES):
        return []  # the folder is a tokenizer itself
    folders = []
    for record in parent.glob(f"*/{RECORD}"):
        size = record.parent.name
        if size == "all" or size.replace("_", "").isdecimal():
            folders.append(record.parent)
    # Of two numbers, the one with fewer digits is the smaller.
    return sorted(folders, key=lambda path: (path.name == "all", len(path.name), path.name))


def _exists(path: str) -> bool:
    return os.path.exists(_expand_home(path))  # noqa: PTH110 - pathlib refuses too long a name


def _split_label(source: Comparable) -> tuple[str | None, Comparable]:
    """Split `LABEL=SYSTEM`. The path of something that exists is left whole, such as `lr=3/tok`."""
    if not isinstance(source, str) or _exists(source.removeprefix(MECAB_PREFIX)) or _exists(source):
        return None, source
    label, _, system = source.partition("=")
    if label.strip() and system:
        return label.strip(), system
    return None, source


def _list_requests(sources: Comparables) -> Iterator[_Request]:
    """Yield a request for each system. A folder of several sizes gives one for each size."""
    named_sources: Iterable[tuple[str | None, Comparable]]
    if isinstance(sources, Mapping):
        named_sources = sources.items()
    else:
        named_sources = map(_split_label, as_list(sources))

    for name, source in named_sources:
        folders = _find_size_folders(source)
        if not folders:
            yield _Request(source, name, series=None)
        for folder in folders:
            if name:
                yield _Request(folder, f"{name}/{folder.name}", series=name)
            else:
                yield _Request(folder, name, series=str(folder.parent))


def _names_analyser(source: Comparable) -> bool:
    if not isinstance(source, str) or source not in ANALYSERS:
        return False
    # KoNLPy's names came later, when a file of Okt's output could already be called okt.
    return source not in konlpy.NAMES or not _exists(source)


def _load_system(
    source: Comparable,
    options: AnalyserOptions,
    read_options: ReadOptions,
    golds: Sequence[GoldSet],
) -> System:
    if (owner := live_objects.find_owner(source)) is not None:
        if tokenizer := live_objects.convert(owner, options.build_analyser()):
            return System(tokenizer.name, tokenizer)
        return System(type(owner).__name__, FunctionAnalyser(owner.tokenize))
    if callable(source):
        function = FunctionAnalyser(source)
        return System(function.name, function)
    if not isinstance(source, str | os.PathLike):
        raise live_objects.make_unknown_object_error(source)
    if _names_analyser(source):
        analyser = options.build_analyser(str(source))
        analyser.check()
        return System(str(source), analyser)
    try:
        tokenizer = loader.load(source, options.build_analyser(), offline=read_options.offline)
    except InputError:
        # What is no tokenizer may be an analyser's output. If not, the loader's error stands.
        path = _expand_home(source)
        if path.name in auto_tokenizer.MAIN_FILES or not analysis_files.is_analysis_file(path):
            raise
        return System(str(path), analysis_files.read_analyses(path, golds, read_options.encoding))
    return System(tokenizer.name, tokenizer)


def _check_labels(systems: Sequence[System]) -> None:
    name_counts = Counter(system.name for system in systems)
    for system in systems:
        if system.is_labelled and name_counts[system.name] > 1:
            raise InputError(f"two rows would be called {system.name}. Give each its own label.")


def _tell_apart(systems: Sequence[System]) -> None:
    """Rename the systems that share a name, by their sizes or else by their order."""
    for name, count in Counter(system.name for system in systems).items():
        if count == 1:
            continue
        namesakes = [system for system in systems if system.name == name]
        sizes = [system.tokenizer.vocab_size for system in namesakes if system.tokenizer]
        for index, system in enumerate(namesakes):
            if len(set(sizes)) == count:
                system.name = f"{name}-{sizes[index]}"
            else:
                system.name = f"{name} ({index + 1})"


def load_systems(
    sources: Comparables,
    options: AnalyserOptions,
    read_options: ReadOptions,
    golds: Sequence[GoldSet] = (),
) -> list[System]:
    """Load the systems that the user named, and return them in order.

    Args:
        sources: One system or several. A mapping's keys replace the systems' own names, and so does
            the label in `LABEL=SYSTEM`.
        options: For the analysers, and for tokenizers that run MeCab.
        read_options: Says whether downloads are allowed, and how a file of analyses is encoded.
        golds: The gold sets, whose sentences a file of analyses must have.
    """
    systems = []
    self_named = []  # objects and functions, whose names the user did not choose
    for request in _list_requests(sources):
        system = _load_system(request.source, options, read_options, golds)
        if request.name is not None:
            system.name = request.name
        elif not isinstance(request.source, str | os.PathLike):
            self_named.append(system)
        system.series = request.series
        system.is_labelled = request.name is not None
        systems.append(system)
    if not systems:
        raise InputError("there is nothing to compare. Name at least one tokenizer.")
    _tell_apart(self_named)
    if not isinstance(sources, Mapping):
        _check_labels(systems)
    return systems


def list_system_names(sources: Comparables) -> list[str]:
    """Return a name for each system's model folder, without loading any system."""
    names = []
    for request in _list_requests(sources):
        source_name = getattr(request.source, "name", None)
        source_name = source_name or getattr(request.source, "name_or_path", None)  # transformers'
        names.append(request.name or source_name or str(request.source))
    return names
