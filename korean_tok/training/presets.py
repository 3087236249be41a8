"""`--preset llm`: the options for a vocabulary of Korean, English and code that can ship."""

import shlex
from typing import Any

from korean_tok.support.errors import check_choice
from korean_tok.support.options import format_flags, own_options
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
_TOKENS = ("bos", "eos", "pad")


def apply_preset(given: dict[str, Any]) -> dict[str, Any]:
    """Keyword arguments, with the preset's for those that are not given. `none` drops a part."""
    if not given.get("preset"):
        return given
    check_choice("--preset", given["preset"], ["llm"])
    own = {key: value for key, value in given.items() if value is not None and value != []}
    method = METHODS[check_choice("--method", own.get("method", _LLM["method"]), METHODS)]
    ignored = set(own_options(MethodOptions)) - set(method.takes)
    ignored |= set() if method.exact_size else {"vocab_size"}
    parts = {key: value for key, value in _LLM.items() if key not in ignored and key not in own}
    if own.get("bos") == "none" and "chat_template" in parts:
        parts["chat_template"] = "chatml"
    dropped = {key for key in (*_TOKENS, "chat_template") if own.get(key) == "none"}
    chosen = parts | {key: value for key, value in own.items() if key not in dropped}
    if "special_tokens" not in own:
        chat = CHATML_TOKENS if chosen.get("chat_template") in TEMPLATES else ()
        roles = [chosen[role] for role in _TOKENS if role in chosen]
        parts["special_tokens"] = list(dict.fromkeys([*roles, *chat]))
    log.info("--preset llm chose: %s", shlex.join(format_flags(TrainOptions, parts)))
    return parts | chosen
