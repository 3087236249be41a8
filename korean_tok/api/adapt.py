"""`adapt`: write a model with another vocabulary."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.adaptation import adaptation
from korean_tok.adaptation.adapt_options import AdaptOptions
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.analysis.analysers import build_default_analyser
from korean_tok.api.job_options import OutputOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpora
from korean_tok.support import guard, output_kinds
from korean_tok.support.files import PathLike
from korean_tok.support.options import parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import protect_files
from korean_tok.tokenizer.loader import TokenizerArgument


@accepts(OutputOptions, AdaptOptions)
def adapt(
    model: PathLike,
    tokenizer: TokenizerArgument,
    output: PathLike,
    *,
    texts: Iterable[str] | None = None,
    tune_texts: Iterable[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write a copy of a transformers model that uses another tokenizer.

    A token that the model knew keeps its embedding rows. A new token's rows start from those of
    the old tokens that spell it. Where transformers is installed, the result is opened and compared
    with the original first. If they differ, nothing is written, and `InputError` says why.

    Args:
        model: The model's folder, or its hub id.
        tokenizer: The new tokenizer, or anything else that `load` takes. It may be extended,
            pruned or trained from nothing.
        output: The folder to write.
        texts: Strings to measure on, beside or in place of the files of `text`.
        tune_texts: Strings to tune on, beside or in place of the files of `tune`.

    Returns:
        The record of the folder. It has the `rows` that were kept and that are new, the
        `parameters` before and after, the `checks`, and the figures on `text` if that was given.

    Example:
        It uses transformers only to make a small model.

        >>> import korean_tok as kt
        >>> import transformers
        >>> base = kt.train(texts=["a cat sat"], vocab_size=265)
        >>> base.save("model")
        >>> config = transformers.GPT2Config(vocab_size=265, n_layer=1, n_head=1, n_embd=8)
        >>> transformers.GPT2LMHeadModel(config).save_pretrained("model")
        >>> extended = kt.extend(base, texts=["학교에서 책을 읽었다"], add=10)
        >>> kt.adapt("model", extended, "model-ko")["rows"]
        {'total': 275, 'kept': 265, 'new': 10}
    """
    with guard.lock_outputs((Path(output), output_kinds.MODEL), overwrite=overwrite):
        protect_files(tokenizer)
        settings = parse_options(AdaptOptions, options)
        offline = settings.read_options.offline
        new_tokenizer = loader.load(tokenizer, build_default_analyser(), offline=offline)
        checkpoint = Checkpoint.open(os.fspath(model), offline=offline)
        test, tune = open_corpora([settings.text, settings.tune], settings.read_options, texts)
        corpora = adaptation.AdaptCorpora(test, tune.add_texts(tune_texts))
        return adaptation.adapt(checkpoint, new_tokenizer, Path(output), corpora, settings)
