"""`train`: learn a tokenizer from a corpus or from counts."""

from collections.abc import Iterable
from typing import Any

from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.keywords import accepts
from korean_tok.support.options import as_list, parse_options
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import commands, presets, trainer
from korean_tok.training.mixing import open_portions
from korean_tok.training.train_options import TrainOptions


# Editors see two overloads, for one size and for a list. scripts/write_signatures.py writes them.
@accepts(TrainOptions)
def train(
    corpus: CorpusArgument | None = None,
    method: str | None = None,
    vocab_size: int | str | Iterable[int | str] | None = None,
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> Tokenizer | list[Tokenizer]:
    """Learn a tokenizer of exactly `vocab_size` tokens.

    Every option is checked before any text is read.

    Args:
        corpus: Files, folders, globs or URLs of text, or the counts that `count` made of them.
        texts: Strings to learn from, beside or in place of `corpus`. They are read as a stream.

    Returns:
        The `Tokenizer`, or a list of them for a list of sizes. `save` writes one to a folder.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=texts, method="compact", vocab_size=280)
        >>> tokenizer.vocab_size
        280
        >>> tokenizer.decode(tokenizer.encode("학교에 간다"))
        '학교에 간다'
    """
    sources = as_list(corpus)
    keywords = options | {"method": method, "vocab_size": as_list(vocab_size)}
    settings = parse_options(TrainOptions, presets.apply_preset(keywords))
    portions = open_portions(sources, texts, settings.counting.read_options, settings.mix)
    tokenizers = trainer.train(portions, [settings.method], settings)

    # Each tokenizer records the command that makes it alone, with its own size.
    for tokenizer, size in zip(tokenizers, settings.vocab_size or [None], strict=True):
        recorded = keywords | {"method": settings.method, "vocab_size": size, "texts": texts}
        if settings.preset and len(tokenizers) > 1:  # the preset's sets depend on all the sizes
            recorded["require_set"] = settings.method_options.require_set or keywords.get(
                "require_set"
            )
        tokenizer.record |= presets.make_record(settings)
        commands.record_command(tokenizer, "train", TrainOptions, recorded, sources)

    is_list_of_sizes = isinstance(vocab_size, Iterable) and not isinstance(vocab_size, str)
    if is_list_of_sizes or len(tokenizers) > 1:  # one string may hold several: "8000,16000"
        return tokenizers
    return tokenizers[0]
