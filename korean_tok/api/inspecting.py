"""What one tokenizer is, and what its vocabulary holds."""

from collections.abc import Iterator
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.corpus import CorpusLike, open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.vocabulary import inspection
from korean_tok.vocabulary.listing import list_tokens
from korean_tok.vocabulary.usage import Usage, measure_usage


def _opened(
    name: Tokenizer | PathLike, text: CorpusLike | None, options: dict[str, Any]
) -> tuple[Tokenizer, Analyser, Usage | None]:
    analyser, reading = (
        parse_options(AnalyserOptions, options).analyser(),
        parse_options(ReadOptions, options),
    )
    analyser.check()
    tokenizer = loader.load(name, analyser, offline=reading.offline)
    usage = measure_usage(tokenizer, open_corpus(text, reading)) if text else None
    return tokenizer, analyser, usage


@accepts(ReadOptions, AnalyserOptions)
def inspect(
    tokenizer: Tokenizer | PathLike,
    *,
    text: CorpusLike | None = None,
    offline: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """What a tokenizer is, and which tokens are suspect: what `inspect --json` prints."""
    return inspection.inspect(*_opened(tokenizer, text, options | {"offline": offline}))


@accepts(ReadOptions, AnalyserOptions)
def vocab(
    tokenizer: Tokenizer | PathLike,
    *,
    search: str = "",
    text: CorpusLike | None = None,
    **options: Any,
) -> Iterator[list[str]]:
    """A row for each token that holds `search`, with its count in `text`."""
    loaded, analyser, usage = _opened(tokenizer, text, options)
    return list_tokens(loaded, analyser, search, usage)
