"""Korean tokens added to another model's tokenizer."""

from collections.abc import Iterable
from typing import Any

from korean_tok.adaptation import extension
from korean_tok.adaptation.adapt_options import ExtendOptions
from korean_tok.corpus.corpus import CorpusLike
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, as_list, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import commands
from korean_tok.training.mixing import open_portions


@accepts(ExtendOptions)
def extend(
    base: Tokenizer | PathLike,
    corpus: CorpusLike | None = None,
    *,
    add: int,
    texts: Iterable[str] | None = None,
    offline: bool = False,
    **options: Any,
) -> Tokenizer:
    """Continue a BPE's training for `add` Korean tokens, scored as `compact` scores them.

    Old ids keep their meaning, and text with no Korean keeps its ids.
    """
    chosen = parse_options(ExtendOptions, options | {"add": add, "offline": offline})
    tokenizer = loader.load(
        base,
        chosen.counting.mecab.analyser(),
        offline=offline,
    )
    corpus = as_list(corpus)
    portions = open_portions(corpus, texts, chosen.counting.reading, chosen.mix)
    made = extension.extend(tokenizer, portions, chosen)
    commands.record_command(
        made, "extend", ExtendOptions, options | {"add": add, "texts": texts}, corpus, base
    )
    return made
