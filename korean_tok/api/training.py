"""A corpus or counts to a tokenizer."""

from collections.abc import Iterable
from typing import Any, overload

from korean_tok.corpus.corpus import CorpusLike
from korean_tok.support.options import accepts, as_list, parse_options
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import commands, presets, trainer
from korean_tok.training.mixing import open_portions
from korean_tok.training.train_options import TrainOptions


@overload
def train(
    corpus: CorpusLike | None = None,
    method: str | None = None,
    vocab_size: int | str | None = None,
    **options: Any,
) -> Tokenizer: ...
@overload
def train(
    corpus: CorpusLike | None = None,
    method: str | None = None,
    *,
    vocab_size: list[int] | list[str] | tuple[int, ...],
    **options: Any,
) -> list[Tokenizer]: ...
@accepts(TrainOptions)
def train(
    corpus: CorpusLike | None = None,
    method: str | None = None,
    vocab_size: int | str | Iterable[int | str] | None = None,
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> Tokenizer | list[Tokenizer]:
    """Learn a tokenizer of exactly `vocab_size` tokens: by default 30,003, by `polyglot`.

    `corpus` is counts, or anything that `count` takes. A list of sizes gives a list of
    tokenizers from one run. Each keyword has the meaning of the flag of its name.
    """
    is_list = isinstance(vocab_size, Iterable) and not isinstance(vocab_size, str)
    corpus, sizes = as_list(corpus), as_list(vocab_size)
    given = options | {"method": method, "vocab_size": sizes}
    chosen = parse_options(TrainOptions, presets.apply_preset(given))
    portions = open_portions(corpus, texts, chosen.counting.reading, chosen.mix)
    made = trainer.train(portions, [chosen.method], chosen)
    for tokenizer, size in zip(made, chosen.vocab_size or [None], strict=True):
        own = given | {"method": chosen.method, "vocab_size": size, "texts": texts}
        commands.record_command(tokenizer, "train", TrainOptions, own, corpus)
    return made if is_list or len(made) > 1 else made[0]
