"""The types of the arguments that several public functions share."""

from collections.abc import Iterable, Mapping

from korean_tok.analysis.function import Segmenter
from korean_tok.corpus.counts_file import Counts
from korean_tok.support.files import PathLike
from korean_tok.tokenizer.loader import TokenizerArgument

CorpusArgument = PathLike | Counts | Iterable[PathLike | Counts]

_System = TokenizerArgument | Segmenter
SystemsArgument = _System | Iterable[_System] | Mapping[str, _System]
