"""`--preset`: the options for a vocabulary of Korean, English and code that can ship.

A preset must keep learning the same tokenizer, so a better one gets a new name.

A required set takes slots from tokens that the corpus would have used. So `llm2` takes only the
sets that make ordinary Korean under half a percent longer at its size. Its digit groups make all
numbers cut alike. It excludes `contact` and not `personal`, so that common names such as 이순신
stay whole. Its limit on a token's length saves the slots that would go to rules in comments and to
one project's class names.
"""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from korean_tok.support.errors import check_choice
from korean_tok.support.options import as_list, format_flags, get_own_options
from korean_tok.support.progress import log
from korean_tok.training.chat_templates import CHATML_TOKENS, TEMPLATES
from korean_tok.training.methods.catalogue import METHODS, MethodOptions
from korean_tok.training.train_options import TrainOptions, list_size_names

_LARGE_SIZE = 100_000


class _Preset(NamedTuple):
    options: dict[str, Any]  # keyword arguments of `train`
    more_special_tokens: tuple[str, ...] = ()  # these stay, whichever others the user names
    large_options: Mapping[str, Any] = {}  # they win where every size is `_LARGE_SIZE` or more
    records_document: bool = False  # whether `encode-corpus` is to read by the same --document


_LLM = _Preset(
    {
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
)
_LLM2 = _Preset(
    _LLM.options
    | {
        "method": "grammar",
        "require_set": "whitespace,syllables,jamo,digits,symbols",
        "exclude_kind": "contact,list,spam,abuse",
        "chat_template": "chatml-tools",
        "require": ["system", "user", "assistant"],  # one of these opens each turn of a chat
        "max_token_length": 32,
        "reserved": 64,
    },
    # For fill-in-the-middle. llama.cpp knows them by these names, which are Qwen's.
    ("<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>", "<|repo_name|>", "<|file_sep|>"),
    large_options={"require_set": "whitespace,syllables,jamo,digits,symbols,hanja,emoji"},
    records_document=True,
)
_PRESETS = {"llm": _LLM, "llm2": _LLM2}
_ROLES = ("bos", "eos", "pad")


def _is_large(sizes: object) -> bool:
    names = [name.replace("_", "") for name in list_size_names(as_list(sizes))]
    return bool(names) and all(name.isdecimal() and float(name) >= _LARGE_SIZE for name in names)


def make_record(options: TrainOptions) -> dict[str, Any]:
    """Return what the preset of a run adds to its tokenizer's record."""
    if options.preset and _PRESETS[options.preset].records_document:
        return {"document": options.counting.read_options.document}
    return {}


def apply_preset(keywords: dict[str, Any]) -> dict[str, Any]:
    """Add the preset's values to the keyword arguments of `train`, and log them.

    What the user gave wins. For a role or the chat template, the value `none` drops it.
    """
    name = keywords.get("preset")
    if not name:
        return keywords
    preset = _PRESETS[check_choice("--preset", name, _PRESETS)]
    given = {key: value for key, value in keywords.items() if value is not None and value != []}

    # The user may choose another method, which would refuse some of the preset's options.
    method_name = check_choice("--method", given.get("method", preset.options["method"]), METHODS)
    method = METHODS[method_name]
    left_out = set(get_own_options(MethodOptions)) - set(method.takes)
    if not method.exact_size:
        left_out.add("vocab_size")
    if method_name == "grammar":  # it has a pattern of its own
        left_out.add("pattern")
    left_out.update(given)
    options = dict(preset.options)
    if _is_large(given.get("vocab_size")):
        options |= preset.large_options
    added = {key: value for key, value in options.items() if key not in left_out}

    if given.get("bos") == "none" and added.get("chat_template") == "chatml-bos":
        added["chat_template"] = "chatml"  # the same, but it opens with no BOS
    for key in (*_ROLES, "chat_template"):
        if given.get(key) == "none":
            del given[key]

    if "special_tokens" not in given:
        combined = added | given
        specials = [combined[role] for role in _ROLES if role in combined]
        if combined.get("chat_template") in TEMPLATES:
            specials += CHATML_TOKENS
        added["special_tokens"] = list(dict.fromkeys([*specials, *preset.more_special_tokens]))
    elif preset.more_special_tokens:
        given["special_tokens"] = [*as_list(given["special_tokens"]), *preset.more_special_tokens]

    log.info("--preset %s chose: %s", name, shlex.join(format_flags(TrainOptions, added)))
    if preset is _LLM:
        log.info("For a new model we recommend --preset llm2, which needs fewer tokens.")
    return added | given
