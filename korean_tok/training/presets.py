"""`--preset llm`: the options for a vocabulary of Korean, English and code that can ship."""

import shlex
from typing import Any

from korean_tok.support.errors import check_choice
from korean_tok.support.options import format_flags, get_own_options
from korean_tok.support.progress import log
from korean_tok.training.methods.catalogue import METHODS, MethodOptions
from korean_tok.training.train_options import CHATML_TOKENS, TEMPLATES, TrainOptions

_LLM: dict[str, Any] = {
    # Of the methods that run in transformers, tiktoken and llama.cpp, it needs the fewest tokens
    # among those that gave the better model.
    "method": "compact",
    "vocab_size": 32_000,
    "pattern": "llama3",
    "require_set": "whitespace,syllables,jamo",
    "exclude_kind": "personal,list",
    "dedupe": True,
    "document": "auto",
    "bos": "<|bos|>",
    "eos": "<|endoftext|>",
    "pad": "<|pad|>",
    "chat_template": "chatml-bos",
    "pad_to_multiple": 128,
}
_ROLES = ("bos", "eos", "pad")


def apply_preset(keywords: dict[str, Any]) -> dict[str, Any]:
    """Add the preset's values to the keyword arguments of `train`, and log them.

    What the user gave wins. For a role or the chat template, the value `none` drops it.
    """
    if not keywords.get("preset"):
        return keywords
    check_choice("--preset", keywords["preset"], ["llm"])
    given = {key: value for key, value in keywords.items() if value is not None and value != []}

    # The user may choose another method, which would refuse some of the preset's options.
    method = METHODS[check_choice("--method", given.get("method", _LLM["method"]), METHODS)]
    refused = set(get_own_options(MethodOptions)) - set(method.takes)
    if not method.exact_size:
        refused.add("vocab_size")
    added = {key: value for key, value in _LLM.items() if key not in refused and key not in given}

    if given.get("bos") == "none" and "chat_template" in added:
        added["chat_template"] = "chatml"  # the same, but it opens with no BOS
    for key in (*_ROLES, "chat_template"):
        if given.get(key) == "none":
            del given[key]

    if "special_tokens" not in given:
        combined = added | given
        specials = [combined[role] for role in _ROLES if role in combined]
        if combined.get("chat_template") in TEMPLATES:
            specials += CHATML_TOKENS
        added["special_tokens"] = list(dict.fromkeys(specials))

    log.info("--preset llm chose: %s", shlex.join(format_flags(TrainOptions, added)))
    return added | given
