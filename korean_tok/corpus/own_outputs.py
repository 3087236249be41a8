"""Tell our own outputs from the text that they lie among.

A user may write counts, a word list or a report into the corpus's folder. The next run on that
folder must read the same text as the first did. A file that the user names outright is always read.
"""

import os
from pathlib import Path

from korean_tok.corpus.counts_file import Counts, get_metadata, open_counts
from korean_tok.corpus.format_detection import PARQUET_START
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.corpus.sources import OWN_OUTPUT
from korean_tok.support import guard, output_kinds
from korean_tok.support.progress import log

_STDOUT_AND_STDERR = (1, 2)


def _is_our_log(file: Source) -> bool:
    """Whether this process prints to it, as under `> corpus/log.txt`."""
    try:
        status = Path(file.path).stat()
        return any(os.path.samestat(status, os.fstat(number)) for number in _STDOUT_AND_STDERR)
    except OSError:
        return False


def _read_head(file: Source) -> bytes:
    is_pipe = file.size is None and not file.is_remote  # which could not be read again
    if is_pipe or file.size == 0:
        return b""
    return file.read_head(len(PARQUET_START) if file.is_named else output_kinds.HEAD_BYTES)


def _is_output_with_no_text(file: Source, head: bytes) -> bool:
    if not file.path:
        return output_kinds.identify_file(head, None) is not None
    if _is_our_log(file) or (file.size == 0 and guard.is_output(file.path)):
        return True
    return output_kinds.identify_file(head, Path(file.path)) is not None


class OutputFinder:
    """Looks once at the start of each file of a corpus.

    Attributes:
        counts: The counts files among them, by name.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.counts: dict[str, Counts] = {}

    def drop_outputs(self, files: list[Source]) -> list[Source]:
        """Return those of one argument's files that are text, or counts of other text."""
        kept = []
        for file in files:
            head = _read_head(file)
            if counts := open_counts(file, head):
                self.counts[file.name] = counts
            if counts or file.is_named or not _is_output_with_no_text(file, head):
                kept.append(file)

        has_text = any(file.name not in self.counts for file in kept)
        kept = [file for file in kept if not self._is_counted_here(file, has_text=has_text)]
        if len(kept) < len(files):
            self._reading.skipped[OWN_OUTPUT] += len(files) - len(kept)
        return kept

    def _is_counted_here(self, file: Source, *, has_text: bool) -> bool:
        """Whether it is the counts of the files around it, which would then count twice."""
        counts = self.counts.get(file.name)
        if file.is_named or counts is None or not get_metadata(counts).in_its_corpus:
            return False
        if file.path and guard.is_output(file.path):
            return True
        if has_text:
            log.info("%s was counted from the files around it, so it is left out.", file.name)
        return has_text
