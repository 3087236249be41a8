"""Which of a model's other files come along: all but its old weights and its old tokenizer.

The choice is made from names alone, so that a hub model's unwanted files are never downloaded.
"""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

MODULES_FILE = "modules.json"  # sentence-transformers lists a model's layers here

_PICKLE = re.compile(r".*\.(bin|pt|pth|ckpt|pkl|pickle|joblib)", re.IGNORECASE)
_OTHER_WEIGHTS = re.compile(
    r".*\.(safetensors|index\.json|h5|keras|msgpack|npy|npz|ot|pb|tflite|mlmodel|gguf|ggml|nemo)"
    r"|.*\.onnx(.data)?",
    re.IGNORECASE,
)
_VOCABULARY = re.compile(
    r"(tokenizer|vocab|added_tokens|special_tokens_map|unigram|tekken)\.(json|txt)"
    r"|tokenizer_config\.json|merges\.txt|bpe\.codes|korean_tok\.json"
    r"|.*\.(model(\.v\w+)?|spm|spiece|tiktoken|vocab)"
    r"|chat_template\.jinja|additional_chat_templates/.*"  # these come with the tokenizer
)


def is_pickle(name: str) -> bool:
    return _PICKLE.fullmatch(name) is not None


def is_vocabulary(name: str) -> bool:
    return _VOCABULARY.fullmatch(name) is not None


def is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__pycache__")) for part in PurePosixPath(name).parts)


def _is_weights(name: str) -> bool:
    return is_pickle(name) or _OTHER_WEIGHTS.fullmatch(name) is not None


def get_top_name(name: str) -> str:
    """Return `onnx/` for a file at any depth in that folder, or else the file's own name."""
    top, slash, _ = name.partition("/")
    return top + slash


def select_other_files(names: Collection[str], module_folders: Collection[str]) -> list[str]:
    """Return those of a model's files that do not depend on its vocabulary.

    A folder with weights in it, such as `onnx/` or `checkpoint-500/`, is a copy of the old model,
    and stays behind whole. But a sentence-transformers module, such as `2_Dense/`, is a part of
    the model, so its safetensors come along.
    """
    old_copies = {get_top_name(name) for name in names if _is_weights(name)}
    selected = []
    for name in sorted(names):
        if is_hidden(name) or is_vocabulary(name):
            continue
        if get_top_name(name) in module_folders:
            if name.endswith(".safetensors") or not _is_weights(name):
                selected.append(name)
        elif get_top_name(name) not in old_copies:
            selected.append(name)
    return selected
