"""The one pass over the text of a comparison, which may be far larger than memory."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from korean_tok.corpus import sampling
from korean_tok.corpus.corpus import TextsByFile
from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.system import System
from korean_tok.evaluation.text_scores import TextScorer
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError

_BATCH_CHARACTERS = 200_000
_SAMPLE_TEXTS = 10_000
_SAMPLE_CHARACTERS = 1_200_000
_LONGEST_SAMPLED = 100_000  # characters that the sample takes from one text


def _read_batches(files: TextsByFile) -> Iterator[tuple[Batch, list[str]]]:
    """Yield batches of one size, however small the files are, with the file name of each text."""
    named_texts = ((name, text) for name, texts in files for text in texts)
    for pairs in batched(named_texts, _BATCH_CHARACTERS, lambda pair: len(pair[1])):
        texts = [text for _, text in pairs]
        file_names = [name for name, _ in pairs]
        yield Batch(texts), file_names


class TextPass:
    """Scores every system on the text as it streams by, and keeps a bounded sample of it.

    The sample supplies the examples, and the sentences that MeCab analyses if there is no gold.
    It is the texts with the lowest hashes, so it does not depend on their order.
    """

    def __init__(self, systems: Sequence[System]) -> None:
        self.scorers = [TextScorer(system) for system in systems]
        self.file_names: list[str] = []
        self.line_count = 0
        self.byte_count = 0
        self.text_hash = "0"
        self.sample: list[str] = []
        self._candidates: list[tuple[int, str]] = []  # for the sample, each after its hash

    def read(self, files: TextsByFile) -> None:
        """Score and sample all the text. There must be some."""
        seen_files: dict[str, None] = {}  # a set that keeps its order
        for batch, file_names in _read_batches(files):
            for scorer in self.scorers:
                scorer.add(batch, file_names)
            seen_files |= dict.fromkeys(file_names)
            self.line_count += len(batch.texts)
            self.byte_count += len(batch.content)
            self.text_hash = sampling.hash_texts(batch.texts, self.text_hash)
            self._update_sample(batch.texts)
        if self.line_count == 0:
            raise InputError("there is no text to compare on. Check the --text files.")
        self.file_names = list(seen_files)

    def _update_sample(self, texts: Sequence[str]) -> None:
        for text in texts:
            head = text[:_LONGEST_SAMPLED]
            if head.strip():
                self._candidates.append((zlib.crc32(head.encode()), head))
        self._candidates.sort()
        running_size = np.cumsum([len(text) for _, text in self._candidates[:_SAMPLE_TEXTS]])
        fitting = int(np.searchsorted(running_size, _SAMPLE_CHARACTERS, side="right"))
        self.sample = [text for _, text in self._candidates[:fitting]]
        # The first text that does not fit stays a candidate. Otherwise a shorter text with a
        # higher hash could take its place, but only by coming later.
        del self._candidates[fitting + 1 :]
