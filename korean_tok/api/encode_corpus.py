"""`encode_corpus`: turn a corpus into the ids that a model is trained on."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from korean_tok.api.job_options import OutputOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.runtimes import corpus_ids
from korean_tok.runtimes.encode_options import EncodeOptions
from korean_tok.support import guard, output_kinds, progress
from korean_tok.support.files import PathLike, Paths
from korean_tok.support.options import parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import protect_files
from korean_tok.tokenizer.loader import TokenizerArgument


@accepts(OutputOptions, EncodeOptions)
def encode_corpus(
    tokenizer: TokenizerArgument,
    corpus: Paths | None = None,
    output: PathLike = "ids",
    *,
    texts: Iterable[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write the ids of every text in a corpus, each text ending in EOS, to train a model on.

    A tokenizer of the preset "llm2" sets the default of `document` to what it was trained with.

    Args:
        tokenizer: A tokenizer, or anything else that `load` takes.
        corpus: Files, folders, globs or URLs of text.
        output: The folder to write.
        texts: Strings to encode, beside or in place of `corpus`. They are read as a stream.

    Returns:
        The record of the folder, with the numbers of `texts` and `tokens` that it holds.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=texts, vocab_size=290)
        >>> kt.encode_corpus(tokenizer, output="ids", texts=texts)["texts"]
        2
    """
    with guard.lock_outputs((Path(output), output_kinds.IDS), overwrite=overwrite):
        protect_files(tokenizer)
        settings = parse_options(EncodeOptions, options)
        read_options = settings.read_options
        tokenizer = loader.load(
            tokenizer, settings.mecab.build_analyser(), offline=read_options.offline
        )
        if not options.get("document") and (document := tokenizer.record.get("document")):
            progress.log.info("Reading with --document %s, as in training.", document)
            read_options = replace(read_options, document=document)
        opened_corpus = open_corpus(corpus, read_options, texts)
        return corpus_ids.write_ids(tokenizer, opened_corpus, Path(output), settings)
