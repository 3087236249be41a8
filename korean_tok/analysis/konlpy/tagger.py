"""Okt, Komoran, Kkma and Hannanum as analysers."""

import functools
import importlib.metadata
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from korean_tok.analysis import alignment, notation, tag_sets
from korean_tok.analysis.analyser import Identity, Morpheme
from korean_tok.analysis.konlpy.process import AnalysisFailedError, Tagging, get_process
from korean_tok.analysis.restoring import RestoringAnalyser, Slice, slice_sentence
from korean_tok.analysis.tags import SEJONG
from korean_tok.support.extras import make_missing_extra_error
from korean_tok.support.progress import log

NAMES = ("okt", "komoran", "kkma", "hannanum")

_FAILURES_NAMED = 3  # in warnings, for each analyser
_failure_counts: Counter[str] = Counter()


def _run_tagger(name: str, text: str) -> Tagging:
    # They take a tab for a morpheme, and Hannanum never returns from a blank text.
    plain_text = " ".join(text.split())
    if not plain_text:
        return Tagging([], seconds=0)
    tagging = get_process(name).tag(plain_text)
    if not tagging.morphemes:  # as from Hannanum, for a very long word
        raise AnalysisFailedError("it returned nothing")
    return tagging


def _warn_of_failure(name: str, text: str, reason: AnalysisFailedError) -> None:
    _failure_counts[name] += 1
    count = _failure_counts[name]
    if count <= _FAILURES_NAMED:
        log.warning("%s failed on %r (%s), so that text has no morphemes.", name, text[:40], reason)
    elif count.bit_count() == 1:  # at 4, 8, 16 and so on
        log.warning("%s has failed on %d texts so far.", name, count)


# A comparison asks for each gold sentence three times, and these analysers are slow.
@functools.lru_cache(maxsize=32_768)
def _tag_text(name: str, text: str) -> list[tuple[str, str]]:
    """Return the text's `(form, tag)` pairs. There are none if the analyser fails on it."""
    try:
        return _run_tagger(name, text).morphemes
    except AnalysisFailedError as reason:
        _warn_of_failure(name, text, reason)
        return []


@dataclass(frozen=True)
class Konlpy(RestoringAnalyser):
    """It gives what KoNLPy's `pos` does. `name` is one of `NAMES`."""

    tags = SEJONG  # see `analyse`

    name: str

    def identity(self) -> Identity:
        try:
            return Identity(self.name, importlib.metadata.version("konlpy"))
        except importlib.metadata.PackageNotFoundError as error:
            raise make_missing_extra_error("konlpy", "konlpy") from error

    def check(self) -> None:
        get_process(self.name).start()

    @property
    def has_coarse_tags(self) -> bool:
        return self.name in tag_sets.COARSE_SETS

    def to_common_tag(self, tag: str) -> str:
        return tag_sets.to_common_tag(tag, self.name)

    def _slice_text(self, text: str) -> list[Slice]:
        return slice_sentence(text, alignment.align_to_words(text, _tag_text(self.name, text)))

    def analyse(self, text: str) -> str:
        """Counts store this, so its tags are the common ones, which every method can read."""
        pieces = [(piece.text, self.to_common_tag(piece.tag)) for piece in self._slice_text(text)]
        return notation.format_analysis(text, pieces)

    def segment(self, text: str) -> Iterator[Morpheme]:
        """Unlike `analyse`, this keeps the analyser's own tags."""
        return self.segment_with_parts(text)

    def time_analysis(self, text: str) -> float:
        """The analyser's own process times it, since a user of KoNLPy needs no second process."""
        start = time.perf_counter()
        try:
            return _run_tagger(self.name, text).seconds
        except AnalysisFailedError:
            return time.perf_counter() - start  # its time counts all the same
