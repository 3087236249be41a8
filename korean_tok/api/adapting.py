"""A model with another vocabulary."""

import os
from pathlib import Path
from typing import Any

from korean_tok.adaptation import adaptation
from korean_tok.adaptation.adapt_options import AdaptOptions
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, parse_options
from korean_tok.tokenizer import folder, loader
from korean_tok.tokenizer.base import Tokenizer


@accepts(AdaptOptions)
def adapt(
    model: PathLike, tokenizer: Tokenizer | PathLike, output: PathLike, **options: Any
) -> dict[str, Any]:
    """Write `model`, a folder or a hub id, into the folder `output` with this tokenizer.

    Returns what was done: the `rows` kept and new, the `parameters`, and the figures on `text`.
    """
    with folder.lock_folders(Path(output)):
        chosen = parse_options(AdaptOptions, options)
        offline = chosen.reading.offline
        new = loader.load(tokenizer, AnalyserOptions().analyser(), offline=offline)
        checkpoint = Checkpoint.open(os.fspath(model), offline=offline)
        return adaptation.adapt(checkpoint, new, Path(output), chosen)
