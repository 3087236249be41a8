"""The check that `AutoTokenizer` gives the new tokenizer's own ids.

Beside some architectures, transformers keeps only the vocabulary of a `tokenizer.json`, and runs it
with the algorithm and the split pattern of the model's first tokenizer.
"""

import json
from pathlib import Path
from typing import Any

from korean_tok.adaptation.adapted_model import AdaptedModel
from korean_tok.adaptation.known_limits import advise_bpe_with_pattern
from korean_tok.adaptation.transformers_model import (
    CannotRunError,
    describe_error,
    silence_transformers,
)
from korean_tok.adaptation.verify.failure import CheckFailedError
from korean_tok.support.shipped import read_english_lines, read_sample_lines
from korean_tok.tokenizer.base import Family
from korean_tok.tokenizer.formats.stock import StockTokenizer

_MAX_TOKENS_TRIED = 2000
_SHOWN_CHARACTERS = 40


def _load_auto_tokenizer(folder: Path) -> Any:
    with silence_transformers() as transformers:
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _list_texts(new: StockTokenizer) -> list[str]:
    """Return Korean, English, and the text of tokens from all over the vocabulary."""
    ids = new.ids_of_kind("text")
    stride = len(ids) // _MAX_TOKENS_TRIED + 1
    token_texts = [new.tokens[index].text or "" for index in ids[::stride]]
    words = [text.strip() for text in token_texts if text.isprintable() and text.strip()]
    return [*read_sample_lines(), *read_english_lines(), *words, *new.matched_whole()]


def _advise(auto_tokenizer: Any, new: StockTokenizer) -> str:
    """Say how to make a tokenizer of the kind that transformers insists on."""
    if hasattr(auto_tokenizer, "backend_tokenizer"):
        as_run = StockTokenizer(json.loads(auto_tokenizer.backend_tokenizer.to_str()), new.name)
        patterns = as_run.split_patterns(strict=False) or []
        is_as_asked = new.family is Family.BPE and patterns == new.split_patterns(strict=False)
        if as_run.byte_level and len(patterns) == 1 and not is_as_asked:
            return advise_bpe_with_pattern(new, patterns[0])
    return (
        "Extend or prune the model's own tokenizer. If you did, transformers misreads that one "
        "too: pass --no-check, and load the result with PreTrainedTokenizerFast"
    )


def check_tokenizer(adapted: AdaptedModel) -> str:
    new = adapted.new
    texts = _list_texts(new)
    try:
        auto_tokenizer = _load_auto_tokenizer(adapted.folder)
        with silence_transformers():
            all_their_ids = auto_tokenizer(texts, add_special_tokens=False)["input_ids"]
    except Exception as error:  # each class fails in its own way
        try:
            with silence_transformers():
                _load_auto_tokenizer(adapted.original.folder)(texts)
        except Exception:
            raise CannotRunError(
                f"AutoTokenizer cannot run the original either ({describe_error(error)})"
            ) from error
        raise CheckFailedError(
            f"AutoTokenizer cannot run it ({describe_error(error)}). Beside this model it needs a "
            f"{adapted.old.algorithm}. Extend or prune the model's own tokenizer."
        ) from error

    class_name = type(auto_tokenizer).__name__
    for text, their_ids, our_ids in zip(texts, all_their_ids, new.encode_many(texts), strict=True):
        if their_ids != our_ids:
            raise CheckFailedError(
                f"transformers runs it as a {class_name}, which gives other ids for "
                f"{text[:_SHOWN_CHARACTERS]!r}. {_advise(auto_tokenizer, new)}."
            )

    # A class may also add special tokens of its own, for which the model then has no rows.
    for role, text in auto_tokenizer.special_tokens_map.items():
        if isinstance(text, str) and auto_tokenizer.convert_tokens_to_ids(text) not in new.tokens:
            raise CheckFailedError(
                f"transformers runs it as a {class_name}, which adds the {role} {text}, and the "
                f"model has no row for that. Make the tokenizer with --special-token {text!r}."
            )
    return f"AutoTokenizer gives the same ids for {len(texts):,} texts"
