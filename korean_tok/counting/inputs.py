"""What a CORPUS argument comes to: files of text, earlier counts, and texts from Python."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from korean_tok.corpus import sources
from korean_tok.corpus.reading import Reading, ReadOptions
from korean_tok.counting.counts import Counts, is_in_its_corpus, name_of, open_counts
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list
from korean_tok.support.progress import log

Corpus = Paths | Counts | Iterable[Counts]


@dataclass(frozen=True)
class Inputs:
    files: list[sources.Source]
    earlier: list[Counts]
    texts: Iterable[str] | None
    reading: Reading
    named: list[str]  # the paths and globs, as they were given

    @classmethod
    def find(
        cls, corpus: Corpus | None, texts: Iterable[str] | None, options: ReadOptions
    ) -> "Inputs":
        items = as_list(corpus)
        named = [os.fspath(item) for item in items if not isinstance(item, Counts)]
        found = cls([], [i for i in items if isinstance(i, Counts)], texts, Reading(options), named)
        for source in sources.find(named, found.reading):
            if counts := open_counts(source):
                found.earlier.append(counts)
            else:
                found.files.append(source)
        stray = [name_of(c) for c in found.earlier if is_in_its_corpus(c)]
        stray = [name for name in stray if name not in map(os.path.normpath, named)]
        if stray and len(found.files) + len(found.earlier) > 1:
            log.warning(
                "%s was counted from the files around it, and is now added to them, so their "
                "text may count twice. Move it elsewhere, or name it alone.",
                stray[0],
            )
        return found

    def would_find(self, path: Path | None) -> bool:
        return path is not None and any(sources.would_find(name, path) for name in self.named)

    @property
    def has_text(self) -> bool:
        return bool(self.files) or self.texts is not None

    def without(self, others: Iterable["Inputs"]) -> "Inputs":
        taken = {
            os.path.realpath(name)
            for other in others
            for name in (*(file.name for file in other.files), *map(name_of, other.earlier))
        }
        return replace(
            self,
            files=[file for file in self.files if os.path.realpath(file.name) not in taken],
            earlier=[c for c in self.earlier if os.path.realpath(name_of(c)) not in taken],
        )

    def in_order(self) -> "Inputs":
        return replace(self, files=sorted(self.files, key=lambda file: file.name))
