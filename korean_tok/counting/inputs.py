"""What a CORPUS argument comes to: files of text, earlier counts, and texts from Python."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from korean_tok import hangul
from korean_tok.corpus import sources
from korean_tok.corpus.reading import Reading, ReadOptions
from korean_tok.corpus.sampling import is_picked
from korean_tok.corpus.texts import given_texts, read_all
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.counts import Counts, is_in_its_corpus, name_of, open_counts
from korean_tok.files import Paths
from korean_tok.options import listed
from korean_tok.progress import log

Corpus = Paths | Counts | Iterable[Counts]
_FILES_A_JOB = 4  # with so many, each --shard job reads only its own files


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
        items = listed(corpus)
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

    def _every_text(self, files: list[sources.Source]) -> Iterator[str]:
        if files:
            yield from read_all(files, self.reading, "Counting")
        yield from given_texts([] if self.texts is None else self.texts, self.reading)

    def chosen_texts(self, options: CountOptions) -> Iterator[str]:
        """The texts that --shard and --sample leave."""
        files, (index, jobs), share = self.files, options.shard or (0, 1), options.sample
        if self.texts is None and len(files) >= _FILES_A_JOB * jobs:
            files, index, jobs = sorted(files, key=lambda file: file.name)[index::jobs], 0, 1
        for number, text in enumerate(self._every_text(files)):
            if number % jobs != index:
                self.reading.skipped["other --shard's text"] += 1
            elif share and not is_picked(hangul.compose(text), share, 2 * options.seed + 3):
                self.reading.skipped["unsampled text"] += 1
            else:
                yield text
