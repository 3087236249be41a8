"""What one tokenizer is, and what its vocabulary holds."""

from collections.abc import Iterator
from typing import Any

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.reading import ReadOptions
from korean_tok.corpus.texts import by_file
from korean_tok.files import PathLike, Paths
from korean_tok.options import accepts, listed, parsed
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.vocabulary import inspection
from korean_tok.vocabulary.listing import listing


@accepts(ReadOptions, AnalyserOptions)
def inspect(
    tokenizer: Tokenizer | PathLike,
    *,
    text: Paths | None = None,
    offline: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """What a tokenizer is, and how morphemes shaped it: what `inspect --json` prints."""
    paths, analyser = listed(text), parsed(AnalyserOptions, options).analyser()
    files = by_file(paths, None, parsed(ReadOptions, options | {"offline": offline}), "Encoding")
    texts = (one for _, texts in files for one in texts) if paths else None
    return inspection.inspect(loader.load(tokenizer, analyser, offline=offline), analyser, texts)


@accepts(AnalyserOptions)
def vocab(
    tokenizer: Tokenizer | PathLike, *, search: str = "", offline: bool = False, **options: Any
) -> Iterator[list[str]]:
    """A row for each token that holds `search`."""
    analyser = parsed(AnalyserOptions, options).analyser()
    analyser.check()
    return listing(loader.load(tokenizer, analyser, offline=offline), analyser, search)
