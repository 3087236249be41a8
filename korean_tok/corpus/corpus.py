"""The one way to open a corpus. Every job that reads text starts with `open_corpus`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from korean_tok.corpus import columns, sources, texts
from korean_tok.corpus.columns import Column
from korean_tok.corpus.counts_file import Counts, get_metadata, get_name, get_source
from korean_tok.corpus.own_outputs import OutputFinder
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.support import guard, progress
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.options import as_list

# What a user may give as a corpus: files, folders, globs, URLs or counts, one or several.
CorpusLike = PathLike | Counts | Iterable[PathLike | Counts]
TextsByFile = Iterator[tuple[str, Iterable[str]]]  # each file's short name, and its texts


@dataclass(frozen=True)
class Corpus:
    """What a CORPUS argument comes to. Its files are found once, and read only when asked for."""

    files: list[Source]  # the files of text
    texts: Iterable[str] | None  # texts that were passed from Python
    counts: list[Counts]  # text that was counted earlier
    arguments: list[str]  # the paths and globs, as the user wrote them
    reading: Reading  # the options, and the report of what has been read so far
    records: Sequence[Any] | None = None  # dictionaries that were passed from Python

    @property
    def name(self) -> str:
        """What to call it in a message."""
        return ", ".join(self.arguments) or "the data"

    @property
    def is_given(self) -> bool:
        """Whether the user gave anything for it. It may still turn out to be empty."""
        is_in_memory = self.texts is not None or self.records is not None
        return bool(self.arguments or self.counts) or is_in_memory

    @property
    def has_text(self) -> bool:
        return bool(self.files) or self.texts is not None

    @property
    def stored_bytes(self) -> int | None:
        """The size of the files on disk, for a progress bar. It is None if any size is unknown."""
        if self.texts is not None or any(file.size is None for file in self.files):
            return None
        return sum(file.size or 0 for file in self.files) or None

    @property
    def text_bytes(self) -> int:
        """A guess at how much text the files hold once they are unpacked."""
        return sum(file.text_bytes for file in self.files)

    def leave_out_counts(self) -> None:
        """For a job that needs text: skip the counts that a folder or a glob brought with it."""
        if self.has_text:
            named = [counts for counts in self.counts if get_source(counts).is_named]
            self.reading.skipped += Counter({sources.OWN_OUTPUT: len(self.counts) - len(named)})
            self.counts[:] = named

    def read_by_file(self, title: str) -> TextsByFile:
        """Yield each file's name and its texts, under a progress bar with this title."""
        self.leave_out_counts()
        if self.counts:
            raise InputError(f"{get_name(self.counts[0])} is a counts file. Give text here.")

        files_by_short_name = Counter(Path(file.name).name for file in self.files)
        total = sum(file.size or 0 for file in self.files) or None
        with progress.track_stage(title, total, in_bytes=True) as advance:
            for file in self.files:
                name = Path(file.name).name
                if files_by_short_name[name] > 1:
                    name = file.name
                yield name, texts.read(file, self.reading, advance)
        if self.texts is not None:
            yield "texts", texts.check_python_texts(self.texts, self.reading)
        self.reading.log_summary()

    def read_texts(self, title: str) -> Iterator[str]:
        """Yield every text, under a progress bar with this title."""
        for _, file_texts in self.read_by_file(title):
            yield from file_texts

    def read_columns(self, advance: progress.Advance) -> Iterator[Column]:
        """Yield every text in Arrow columns, which is far faster on large files."""
        for file in self.files:
            yield from columns.read_columns(file, self.reading, advance)
        if self.texts is not None:
            yield from columns.to_columns(texts.check_python_texts(self.texts, self.reading))

    def add_texts(self, texts: Iterable[str] | None) -> "Corpus":
        """Return the corpus with texts from Python, beside any files."""
        return replace(self, texts=texts)

    def add_records(self, records: Iterable[Any] | None) -> "Corpus":
        """Return the corpus with records from Python: dictionaries, or a pandas DataFrame."""
        if records is None:
            return self
        if hasattr(records, "iterrows"):
            records = cast(Any, records).to_dict("records")
        return replace(self, records=list(records))

    def sort_files(self) -> "Corpus":
        """Return the corpus with its files in order of name, whatever order they were given in."""
        return replace(self, files=sorted(self.files, key=lambda file: file.name))

    def subtract(self, others: Iterable["Corpus"]) -> "Corpus":
        """Return the corpus without the files that any of the others has."""
        taken: set[str] = set()
        for other in others:
            taken.update(os.path.realpath(file.name) for file in other.files)
            taken.update(os.path.realpath(get_name(counts)) for counts in other.counts)
        return replace(
            self,
            files=[file for file in self.files if os.path.realpath(file.name) not in taken],
            counts=[c for c in self.counts if os.path.realpath(get_name(c)) not in taken],
        )

    def would_include(self, path: Path) -> bool:
        """Whether the same arguments will find this file too, once it has been written."""
        return any(sources.would_find(argument, path) for argument in self.arguments)


def make_no_text_error() -> InputError:
    return InputError("the corpus holds no text. Check the files, and --field.")


def _warn_of_double_counting(corpus: Corpus) -> None:
    """Warn if a folder brings several counts files, of which one may be the sum of the others."""
    if len(corpus.files) + len(corpus.counts) < 2:
        return
    for counts in corpus.counts:
        if get_metadata(counts).in_its_corpus and not get_source(counts).is_named:
            progress.log.warning(
                "%s was counted from the files around it, and is now added to them, so their "
                "text may count twice. Move it elsewhere, or name it alone.",
                get_name(counts),
            )
            return


def _find(given: CorpusLike | None, options: ReadOptions) -> Corpus:
    items = as_list(given)
    corpus = Corpus(
        files=[],
        texts=None,
        counts=[item for item in items if isinstance(item, Counts)],
        arguments=[os.fspath(item) for item in items if not isinstance(item, Counts)],
        reading=Reading(options),
    )
    for counts in corpus.counts:
        if path := get_source(counts).path:
            guard.check_input(path)

    finder = OutputFinder(corpus.reading)
    for source in sources.find(corpus.arguments, corpus.reading, finder.drop_outputs):
        if source.name in finder.counts:
            corpus.counts.append(finder.counts[source.name])
        else:
            corpus.files.append(source)
    _warn_of_double_counting(corpus)
    return corpus


def open_corpora(
    given: Sequence[CorpusLike | None], options: ReadOptions, texts: Iterable[str] | None = None
) -> list[Corpus]:
    """Find the files of all the corpora of one run, such as its training and its test text.

    They are opened together because a path of --read-as may lie in any of them, and one that lies
    in none is refused. `texts` belong to the first corpus.
    """
    corpora = [_find(corpus, options) for corpus in given]
    sources.check_overrides(options, [file for corpus in corpora for file in corpus.files])
    corpora[0] = corpora[0].add_texts(texts)
    return corpora


def open_corpus(
    given: CorpusLike | None, options: ReadOptions, texts: Iterable[str] | None = None
) -> Corpus:
    """Find the files of a run's only corpus. `texts` are more texts, from Python."""
    return open_corpora([given], options, texts)[0]
