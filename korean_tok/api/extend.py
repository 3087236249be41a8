"""`extend`: add Korean tokens to another model's tokenizer."""

from collections.abc import Iterable
from typing import Any

from korean_tok.adaptation import extension
from korean_tok.adaptation.adapt_options import ExtendOptions
from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.keywords import accepts
from korean_tok.support.options import as_list, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.loader import TokenizerArgument
from korean_tok.training import commands
from korean_tok.training.mixing import open_portions


@accepts(ExtendOptions)
def extend(
    base: TokenizerArgument,
    corpus: CorpusArgument | None = None,
    *,
    add: int,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> Tokenizer:
    """Add Korean tokens to a tokenizer, by continuing its training on a corpus.

    Merges are scored as the "compact" method scores them. Old ids keep their meaning, but for
    a WordPiece's `[unused]` slots, which are filled first. Text with no Korean keeps its ids.

    Args:
        base: A BPE or WordPiece tokenizer, or anything else that `load` takes.
        corpus: Files, folders, globs or URLs of text, or counts.
        texts: Strings to learn from, beside or in place of `corpus`. They are read as a stream.

    Returns:
        The larger tokenizer. `adapt` gives it to the model.

    Example:
        >>> import korean_tok as kt
        >>> base = kt.train(texts=["a cat sat"], vocab_size=265)
        >>> kt.extend(base, texts=["학교에서 책을 읽었다"], add=10).vocab_size
        275
    """
    keywords = options | {"add": add}
    settings = parse_options(ExtendOptions, keywords)
    read_options = settings.counting.read_options
    base_tokenizer = loader.load(
        base, settings.counting.mecab.build_analyser(), offline=read_options.offline
    )

    sources = as_list(corpus)
    portions = open_portions(sources, texts, read_options, settings.mix)
    extended = extension.extend(base_tokenizer, portions, settings)
    keywords["texts"] = texts
    commands.record_command(extended, "extend", ExtendOptions, keywords, sources, base)
    return extended
