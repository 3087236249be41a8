"""Korean tokens added to another model's tokenizer."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from korean_tok.api import material as gathering
from korean_tok.api.counting import Corpus, shard_folder
from korean_tok.api.loading import loaded
from korean_tok.api.options import CountOptions, check_keywords
from korean_tok.api.segmenting import setup_for
from korean_tok.errors import InputError
from korean_tok.files import PathLike
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import extending, scored
from korean_tok.training.methods import check_tuning
from korean_tok.training.plan import MAX_SIZE, Tuning

if TYPE_CHECKING:
    from typing_extensions import Unpack


def extend(
    base: Tokenizer | PathLike,
    corpus: Corpus | None = None,
    *,
    add: int,
    texts: Iterable[str] | None = None,
    alpha: float | None = None,
    lambda_: float | None = None,
    offline: bool = False,
    **options: "Unpack[CountOptions]",
) -> Tokenizer:
    """Continue a BPE's training for `add` Korean tokens, scored as `compact` scores them.

    Old ids keep their meaning, and text with no Korean keeps its ids.
    """
    check_keywords("extend", options, CountOptions)
    if not 0 < add <= MAX_SIZE:
        raise InputError(
            f"--add cannot be {add}. Use a number from 1 to the limit of {MAX_SIZE:,}."
        )
    tuning = Tuning(alpha=alpha, penalty=lambda_)
    check_tuning("compact", tuning)
    tokenizer = loaded(base, setup_for(options), offline, first=folder.MODEL)
    extending.check_extensible(tokenizer)
    parts = gathering.parts_of(corpus, texts, None, options)
    fixed = list(tokenizer.matched_whole())
    with shard_folder(options) as shards:
        counts = gathering.counted(parts, options, shards, job="extend", units=("word", "phrase"))
        material, account = gathering.material_of(parts, counts, options, fixed)
        scoring = scored.COMPACT.tuned(tuning)
        extended = extending.extend(tokenizer, material, add, scoring)
    extended.name = f"{tokenizer.name}+{add}"
    extended.record = {
        "method": "extend",
        "vocab_size": extended.vocab_size,
        "base": {"name": Path(tokenizer.name).name, "vocab_size": tokenizer.vocab_size},
        "options": {"add": add, "alpha": scoring.alpha, "lambda": scoring.penalty},
        "corpus": account,
    }
    return extended
