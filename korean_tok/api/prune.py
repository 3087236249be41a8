"""`prune`: drop the tokens that a corpus does not need."""

from collections.abc import Iterable
from typing import Any

from korean_tok.adaptation import pruning
from korean_tok.adaptation.adapt_options import PruneOptions
from korean_tok.analysis.analysers import build_default_analyser
from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpora
from korean_tok.support.options import as_list, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.loader import TokenizerArgument
from korean_tok.training import commands


@accepts(PruneOptions)
def prune(
    base: TokenizerArgument,
    corpus: CorpusArgument | None = None,
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> Tokenizer:
    """Drop the tokens that a corpus does not need, or the least used down to `vocab_size`.

    Args:
        base: A BPE, Unigram or WordPiece tokenizer, or anything else that `load` takes.
        corpus: Files, folders, globs or URLs of text, or counts. Put in every language that the
            model must keep.
        texts: Strings, beside or in place of `corpus`. They are read as a stream.

    Returns:
        The smaller tokenizer. Its ids have changed, so it fits only the model that `adapt` writes
        for it. Its `record["held_out"]` says how text from outside the corpus is now cut.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=texts, vocab_size=290)
        >>> kt.prune(tokenizer, texts=["학교에서"], vocab_size=275).vocab_size
        275
    """
    settings = parse_options(PruneOptions, options)
    read_options = settings.read_options
    base_tokenizer = loader.load(base, build_default_analyser(), offline=read_options.offline)

    sources = as_list(corpus)
    used, held_out = open_corpora([sources, settings.held_out], read_options, texts)
    pruned = pruning.prune(base_tokenizer, used, held_out, settings)
    keywords = options | {"texts": texts}
    commands.record_command(pruned, "prune", PruneOptions, keywords, sources, base)
    return pruned
