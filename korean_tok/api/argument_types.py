"""The types of the arguments that several public functions share."""

from collections.abc import Iterable

from korean_tok.corpus.counts_file import Counts
from korean_tok.support.files import PathLike

CorpusArgument = PathLike | Counts | Iterable[PathLike | Counts]
