"""What the files beside a tokenizer say: its class, its roles and the tokens added to it.

The rules are those of transformers, so that an id means here what it will mean in a model.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json, load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.tokenizer_json import Document

ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
PLAIN_CONFIG = {  # transformers 4 and 5 both load this, and run the tokenizer.json as it is
    "tokenizer_class": "PreTrainedTokenizerFast",
    "model_input_names": ["input_ids", "attention_mask"],
    "clean_up_tokenization_spaces": False,
}
_END = "<|endoftext|>"
_LLAMA = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
_GPT2 = dict.fromkeys(("bos", "eos", "unk"), _END)
BERT_ROLES = {role.lower(): f"[{role}]" for role in ("PAD", "UNK", "CLS", "SEP", "MASK")}
_ROBERTA = _LLAMA | {"sep": "</s>", "pad": "<pad>", "cls": "<s>", "mask": "<mask>"}
# The roles that each tokenizer class has where no file names them.
_CLASSES = {
    "Llama": _LLAMA,
    "Gemma": {role: f"<{role}>" for role in ("bos", "eos", "unk", "pad")},
    "GPT2": _GPT2,
    "GPTNeoX": _GPT2,
    "Qwen2": dict.fromkeys(("eos", "unk", "pad"), _END),
    "Bert": BERT_ROLES,
    "DistilBert": BERT_ROLES,
    "Electra": BERT_ROLES,
    "Roberta": _ROBERTA,
    "Bart": _ROBERTA,
    "XLMRoberta": _ROBERTA,
    "T5": {"eos": "</s>", "unk": "<unk>", "pad": "<pad>"},
}
_PLAIN_CLASSES = ("PreTrained", "TokenizersBackend")
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")


def _class_of(name: object) -> str:
    """`LLaMATokenizerFast`, and the model type `llama`, are both `Llama`."""
    bare = re.sub(r"Tokenizer(Fast)?$|[-_]", "", name) if isinstance(name, str) else ""
    bare = next((known for known in _CLASSES if known.lower() == bare.lower()), bare)
    return "" if bare in _PLAIN_CLASSES else bare


def _content(token: Any) -> str:
    content = token["content"] if isinstance(token, dict) else token or ""
    if not isinstance(content, str):
        raise TypeError(content)
    return content


@dataclass(frozen=True)
class Settings:
    config: dict[str, Any]
    kind: str  # the tokenizer class, as in `Llama`; empty for one with no rules of its own
    roles: dict[str, str]
    added: list[dict[str, Any]]  # entries of `added_tokens`; one with no id takes the next free
    chat_template: str | None

    @classmethod
    def of(cls, companions: Mapping[str, bytes], name: str) -> "Settings":
        def read(file: str) -> dict[str, Any]:
            return load_json(companions.get(file, b"{}"), f"{name}: {file}")

        config, older = read(folder.CONFIG), (read(folder.ROLE_MAP), read(folder.ADDED))
        try:
            return cls._parsed(config, *older, companions.get(folder.TEMPLATE, b"").decode())
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(
                f"{name}: its tokenizer_config.json, or a file beside that, has a token that is "
                f"not written as transformers writes one ({error}). Restore the file."
            ) from error

    @classmethod
    def _parsed(
        cls, config: dict[str, Any], role_map: dict[str, Any], ids: dict[str, Any], template: str
    ) -> "Settings":
        listed = config.get("added_tokens_decoder")
        said = config | role_map if listed is None else config  # the list replaces the older files
        kind = _class_of(config.get("tokenizer_class"))
        given = {role: said[f"{role}_token"] for role in ROLES if f"{role}_token" in said}
        named = {r: t for r, t in (_CLASSES.get(kind, {}) | given).items() if _content(t)}
        more = said.get("extra_special_tokens") or said.get("additional_special_tokens") or ()
        special = {
            _content(token): token if isinstance(token, dict) else {}
            for token in (
                *(named[role] for role in ROLES if role in named),
                *(more.values() if isinstance(more, dict) else more),
            )
        }
        if listed is None:
            listed = {i: {"content": t, "normalized": t not in special} for t, i in ids.items()}
        entries = [(int(index), listed[index]) for index in sorted(listed, key=int)]
        added: dict[str, dict[str, Any]] = {}
        for index, entry in [*entries, *((-1, e | {"content": t}) for t, e in special.items())]:
            text = _content(entry)
            flags = {flag: bool(entry[flag]) for flag in _FLAGS if flag in entry}
            whole = tokenizer_json.added_token(index, text, special=False) | flags
            added.setdefault(text, whole | {"special": whole["special"] or text in special})
        stored = config.get("chat_template")
        return cls(
            config,
            kind,
            {role: _content(token) for role, token in named.items()},
            list(added.values()),
            template or (stored if isinstance(stored, str) else None),
        )

    def added_to(self, document: Document, name: str) -> Document:
        """The document with the tokens that only the other files list."""
        present = {entry["content"]: entry for entry in document.get("added_tokens") or ()}
        ids = tokenizer_json.vocab_of(document) | {text: e["id"] for text, e in present.items()}
        following, moved = max(ids.values(), default=-1) + 1, []
        for entry in self.added:
            text = entry["content"]
            if text not in ids:
                ids[text], following = following, following + 1
            present.setdefault(text, entry | {"id": ids[text]})
            moved += [entry] * (entry["id"] not in (-1, ids[text]))
        if moved:
            log.warning(
                "%s: its files disagree. One lists %s as id %d, but transformers gives it %d, and "
                "so does korean-tok. Check that the model was trained with that id.",
                *(name, moved[0]["content"], moved[0]["id"], ids[moved[0]["content"]]),
            )
        return document | {"added_tokens": list(present.values())}


def with_class(
    companions: Mapping[str, bytes], model: Mapping[str, Any], name: str
) -> dict[str, bytes]:
    """Companions that name their class and roles, which a hub folder may leave to `config.json`.

    A folder made from them then means the same without that file.
    """
    config = Settings.of(companions, name).config
    if config.get("tokenizer_class") or not (config or model):
        return dict(companions)
    kind = _class_of(model.get("model_type"))
    named = model.get("tokenizer_class") or (kind in _CLASSES and f"{kind}Tokenizer")
    config = ({"tokenizer_class": named} if named else PLAIN_CONFIG) | {
        key: value for key, value in config.items() if key != "tokenizer_class"
    }
    roles = Settings.of({**companions, folder.CONFIG: dump_json(config)}, name).roles
    config = {f"{role}_token": token for role, token in roles.items()} | config
    return {**companions, folder.CONFIG: dump_json(config)}
