"""Reading a corpus with a progress bar, and saying what was read."""

from collections.abc import Iterator, Sequence

from korean_tok import progress
from korean_tok.corpus import sources
from korean_tok.corpus import texts as readers
from korean_tok.corpus.reading import Reading


def read_all(files: Sequence[sources.Source], reading: Reading, title: str) -> Iterator[str]:
    total = None if any(file.size is None for file in files) else sum(f.size or 0 for f in files)
    with progress.stage(title, total or None) as advance:
        for file in files:
            yield from readers.read(file, reading, advance)


def report(reading: Reading) -> None:
    (progress.log.warning if reading.first_bad else progress.log.info)("%s", reading.summary())
