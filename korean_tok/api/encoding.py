"""A corpus to the ids that a model is trained on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.corpus.corpus import open_corpus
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
        opened = open_corpus(corpus, chosen.reading, texts)
        return corpus_ids.write_ids(loaded, opened, Path(output), chosen)
