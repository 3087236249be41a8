"""A corpus to the ids that a model is trained on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.corpus.sources import check_overrides
from korean_tok.counting.inputs import Inputs
from korean_tok.runtimes import corpus_ids
from korean_tok.runtimes.encode_options import EncodeOptions
from korean_tok.support.files import IDS_RECORD, PathLike, Paths
from korean_tok.support.options import accepts, parse_options
from korean_tok.tokenizer import folder, loader
from korean_tok.tokenizer.base import Tokenizer


@accepts(EncodeOptions)
def encode_corpus(
    tokenizer: Tokenizer | PathLike,
    corpus: Paths | None = None,
    output: PathLike = "ids",
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Write each text's ids, ending in EOS, into the folder `output`.

    Returns what was written, with the numbers of `texts` and `tokens`.
    """
    with folder.lock_folders(Path(output), mark=IDS_RECORD):
        chosen = parse_options(EncodeOptions, options)
        loaded = loader.load(tokenizer, chosen.mecab.analyser(), offline=chosen.reading.offline)
        inputs = Inputs.find(corpus, texts, chosen.reading)
        check_overrides(chosen.reading, inputs.files)
        return corpus_ids.write(loaded, inputs, Path(output), chosen)
