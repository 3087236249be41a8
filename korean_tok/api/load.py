"""`load`: open a tokenizer by its name."""

from typing import Any

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.read_options import OFFLINE
from korean_tok.support import file_versions
from korean_tok.support.options import parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer, remember_files
from korean_tok.tokenizer.loader import TokenizerArgument


@accepts(OFFLINE, AnalyserOptions)
def load(name: TokenizerArgument, *, offline: bool = False, **options: Any) -> Tokenizer:
    """Open a tokenizer, whether korean-tok made it or not.

    Args:
        name: A folder, a file, a hub id, "koalpaca", "polyglot-ko", or one of tiktoken's names,
            such as "gpt-4o". With "mecab+" before any of those, MeCab runs when encoding, so that
            no token crosses a morpheme boundary. It may also be a tokenizer that transformers,
            tokenizers, tiktoken or SentencePiece has loaded. One of ours is returned as it is.

    Returns:
        The `Tokenizer`, with `encode`, `encode_batch`, `decode`, `tokenize` and `save`.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> kt.train(texts=texts, vocab_size=290).save("my-tokenizer")
        >>> tokenizer = kt.load("my-tokenizer")
        >>> tokenizer.decode(tokenizer.encode("학교에 간다"))
        '학교에 간다'
    """
    analyser = parse_options(AnalyserOptions, options).build_analyser()
    with file_versions.watch_inputs() as paths:
        tokenizer = loader.load(name, analyser, offline=offline)
    if tokenizer is not name:
        remember_files(tokenizer, paths)
    return tokenizer
