"""`inspect`: say what one tokenizer is, and which of its tokens are suspect."""

from collections.abc import Iterable, Mapping
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.options import as_list, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.loader import TokenizerArgument
from korean_tok.vocabulary import inspection
from korean_tok.vocabulary.usage import Usage, measure_usage


@accepts(ReadOptions, AnalyserOptions)
def inspect(
    tokenizer: TokenizerArgument,
    *,
    text: CorpusArgument | None = None,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Describe a tokenizer, and list the tokens that you may not want to ship.

    Args:
        tokenizer: A tokenizer, or anything else that `load` takes.
        text: Files of text, or counts, to count each token's uses in. Give the training text, to
            find the tokens that are rare or that come from repeated text.
        texts: Strings to count them in, beside or in place of `text`.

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
    tokenizer, analyser, usage = load_with_usage(tokenizer, text, texts, options)
    return inspection.inspect(tokenizer, analyser, usage)


def load_with_usage(
    name: TokenizerArgument,
    text: CorpusArgument | None,
    texts: Iterable[str] | None,
    options: Mapping[str, Any],
) -> tuple[Tokenizer, Analyser, Usage | None]:
    """Return the tokenizer, MeCab as the options set it up, and each token's uses in any text."""
    analyser = parse_options(AnalyserOptions, options).build_analyser()
    read_options = parse_options(ReadOptions, options)
    analyser.check()
    tokenizer = loader.load(name, analyser, offline=read_options.offline)
    usage = None
    if text or texts is not None:
        usage = measure_usage(tokenizer, open_corpus(as_list(text), read_options, texts))
    return tokenizer, analyser, usage
