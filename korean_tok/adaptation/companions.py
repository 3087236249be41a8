"""The companions that a tokenizer passes on: the files that transformers keeps beside it."""

from pathlib import Path
from typing import Any

from korean_tok.support.files import dump_json, load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.settings import END_OF_TEXT, is_companion, is_named_template
from korean_tok.training.layout import Layout

# These settings of a `tokenizer_config.json` describe the model, whatever its vocabulary is.
_MODEL_SETTINGS = ("model_max_length", "padding_side", "truncation_side", "processor_class")
_PROCESSOR_TEMPLATE = "chat_template.json"


def _make_default_companions(tokenizer: Tokenizer) -> dict[str, bytes]:
    """Return a `tokenizer_config.json` for a tokenizer that came with none."""
    role_tokens = {
        f"{role}_token": tokenizer.tokens[index].raw for role, index in tokenizer.role_ids().items()
    }
    # A layout that has this token makes it EOS and the pad token, unless others have those roles.
    special_tokens = (END_OF_TEXT,) if END_OF_TEXT in tokenizer.matched_whole() else ()
    return Layout(special_tokens).build_config_files(**role_tokens)


def collect_companions(tokenizer: Tokenizer) -> dict[str, bytes]:
    """Return the files that whatever is made from this tokenizer starts with, by name.

    They always include a `tokenizer_config.json`. A file that describes only this very tokenizer,
    such as `new_tokens.json`, is left out.
    """
    companions = _make_default_companions(tokenizer)
    for name, content in tokenizer.companions.items():
        if is_companion(name):
            companions[name] = content
    return companions


def _pass_on_templates(
    old: Tokenizer, new: Tokenizer, companions: dict[str, bytes], config: dict[str, Any]
) -> None:
    """Add the old chat templates, unless they write a special token that `new` lacks."""
    files = {
        name: content
        for name, content in old.companions.items()
        if name == folder.CHAT_TEMPLATE or is_named_template(name)
    }
    in_config = old.settings().config.get("chat_template")
    text = str(in_config) + b"".join(files.values()).decode(errors="replace")
    lost_tokens = sorted(old.matched_whole().keys() - new.matched_whole().keys())
    if needed := [token for token in lost_tokens if token in text]:
        log.warning(
            "The chat template of %s is left out, as %s lacks its special tokens %s. To keep it, "
            "make the tokenizer with a --special-token for each.",
            old.name,
            new.name,
            ", ".join(needed),
        )
        return
    companions.update(files)
    if in_config:
        config["chat_template"] = in_config


def add_model_companions(old: Tokenizer, new: Tokenizer) -> dict[str, bytes]:
    """Return the companions of `new`, with what they lack of the model's own.

    A tokenizer that was trained from nothing knows nothing of the model's length limit or its chat
    template, which transformers keeps with the old tokenizer.
    """
    companions = collect_companions(new)
    config = load_json(companions[folder.TOKENIZER_CONFIG], new.name)
    old_config = old.settings().config
    for key in _MODEL_SETTINGS:
        if key in old_config:
            config.setdefault(key, old_config[key])
    if not new.settings().chat_template:
        _pass_on_templates(old, new, companions, config)
    companions[folder.TOKENIZER_CONFIG] = dump_json(config)
    return companions


def update_processor_template(model_folder: Path, old: Tokenizer, new: Tokenizer) -> None:
    """Make a processor's own copy of the chat template follow the tokenizer's, if that changed.

    `AutoProcessor` prefers that copy, so it would go on using the old template.
    """
    path = model_folder / _PROCESSOR_TEMPLATE
    template = new.settings().chat_template
    if not path.is_file() or template == old.settings().chat_template:
        return
    if template:
        path.write_bytes(dump_json({"chat_template": template}))
    else:
        path.unlink()
