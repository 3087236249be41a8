"""What every check is given, and how one fails."""

from pathlib import Path
from typing import NamedTuple

from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer


class Subject(NamedTuple):
    original: Checkpoint
    folder: Path  # of the adapted model
    old: Tokenizer
    new: StockTokenizer
    id_map: IdMap


class CheckFailedError(Exception):
    """The adapted model is wrong. The message says how, and then what the user can do."""
