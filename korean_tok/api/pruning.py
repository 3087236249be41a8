"""A tokenizer without the tokens that a corpus does not need."""

from collections.abc import Iterable
from typing import Any

from korean_tok.adaptation import pruning
from korean_tok.adaptation.adapt_options import PruneOptions
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.corpus import CorpusLike, open_corpus
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, as_list, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import commands


@accepts(PruneOptions)
def prune(
    base: Tokenizer | PathLike,
    corpus: CorpusLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> Tokenizer:
    """Drop the tokens that a corpus does not need, or the least used down to `vocab_size`."""
    chosen = parse_options(PruneOptions, options)
    loaded = loader.load(base, AnalyserOptions().analyser(), offline=chosen.reading.offline)
    corpus = as_list(corpus)
    made = pruning.prune(loaded, open_corpus(corpus, chosen.reading, texts), chosen)
    commands.record_command(made, "prune", PruneOptions, options | {"texts": texts}, corpus, base)
    return made
