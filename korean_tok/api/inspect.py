"""`inspect`: say what one tokenizer is, and which of its tokens are suspect."""

from collections.abc import Mapping
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.files import PathLike
from korean_tok.support.options import as_list, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.vocabulary import inspection
from korean_tok.vocabulary.usage import Usage, measure_usage


@accepts(ReadOptions, AnalyserOptions)
def inspect(
    tokenizer: Tokenizer | PathLike, *, text: CorpusArgument | None = None, **options: Any
) -> dict[str, Any]:
    """Describe a tokenizer, and list the tokens that you may not want to ship.

    Args:
        tokenizer: A tokenizer, or a name that `load` takes.
        text: Files of text, or counts, to count each token's uses in. Give the training text, to
            find the tokens that are rare or that come from repeated text.

    Returns:
        What `korean-tok inspect --json` prints: the tokenizer's size, its tokens by script, and
        the suspect tokens with the reason for each.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=texts, vocab_size=290)
        >>> kt.inspect(tokenizer)["vocab_size"]
        290
    """
    tokenizer, analyser, usage = load_with_usage(tokenizer, text, options)
    return inspection.inspect(tokenizer, analyser, usage)


def load_with_usage(
    name: Tokenizer | PathLike, text: CorpusArgument | None, options: Mapping[str, Any]
) -> tuple[Tokenizer, Analyser, Usage | None]:
    """Return the tokenizer, MeCab as the options set it up, and each token's uses in any text."""
    analyser = parse_options(AnalyserOptions, options).build_analyser()
    read_options = parse_options(ReadOptions, options)
    analyser.check()
    tokenizer = loader.load(name, analyser, offline=read_options.offline)
    usage = measure_usage(tokenizer, open_corpus(as_list(text), read_options)) if text else None
    return tokenizer, analyser, usage
