"""The companions that a tokenizer passes on: the files that transformers keeps beside it."""

from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.settings import END_OF_TEXT, is_companion
from korean_tok.training.layout import Layout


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
