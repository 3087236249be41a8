"""A model that has just been written, as checking, scoring and tuning are given it."""

from pathlib import Path
from typing import NamedTuple

from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer


class AdaptedModel(NamedTuple):
    folder: Path  # a temporary one, until every step has succeeded
    original: Checkpoint
    old: Tokenizer
    new: StockTokenizer
    id_map: IdMap
