"""`--save-model`: writing a trained probe as a folder that stock transformers loads."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from korean_tok.modeling.streams import find_end_id
from korean_tok.support import output_kinds
from korean_tok.support.extras import require
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.llama_style import convert_for_transformers
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.settings import PLAIN_CONFIG
from korean_tok.tokenizer.token import index_by_raw

if TYPE_CHECKING:
    from korean_tok.evaluation.probes.network import Network

_UNSAFE_IN_FOLDER_NAME = re.compile(r"[^\w.+-]")
# The model met every text after an end-of-text token, so that token is its BOS too.
_END_TOKEN_ROLES = ("bos", "eos", "pad")


def _make_folder_name(system_name: str) -> str:
    name = _UNSAFE_IN_FOLDER_NAME.sub("_", Path(system_name).name)
    return name.lstrip(".") or "model"


def choose_model_folders(system_names: Sequence[str], root: Path) -> list[Path]:
    """Return the folder for each system's model: `root` for a lone one, or else one inside it.

    Systems whose folders would have the same name get their position after it, as in `bpe-2`.
    """
    if len(system_names) == 1:
        return [root]
    names = [_make_folder_name(name) for name in system_names]
    folders = []
    for position, name in enumerate(names, 1):
        if names.count(name) == 1:
            folders.append(root / name)
        else:
            folders.append(root / f"{name}-{position}")
    return folders


def require_stock_tokenizer(tokenizer: Tokenizer) -> StockTokenizer:
    """Return the tokenizer as a `tokenizer.json`, or refuse it if it has no such form."""
    fix = "Probe it in a run of its own, without --save-model"
    return convert_for_transformers(tokenizer, "--save-model", fix)


def _name_end_token(tokenizer: Tokenizer, end_id: int) -> str:
    """Return the end-of-text token's text. If the probe added that token, make up a free one."""
    if end_id in tokenizer.tokens:
        return tokenizer.tokens[end_id].raw
    taken = {token.raw for token in tokenizer.tokens.values()}
    name = "<|endoftext|>"
    number = 0
    while name in taken:
        number += 1
        name = f"<|endoftext{number}|>"
    return name


def _make_document(tokenizer: Tokenizer, end_id: int, end_token: str) -> tokenizer_json.Document:
    """Return a `tokenizer.json` that has the end-of-text token, and opens each text with it."""
    stock = require_stock_tokenizer(tokenizer)
    added_tokens = list(stock.document.get("added_tokens", ()))
    model = stock.model
    if end_id not in tokenizer.tokens:
        added_tokens.append(tokenizer_json.make_added_token(end_id, end_token))
        if isinstance(model["vocab"], dict):
            # The model must list every id, or else a gap in them would renumber the new token.
            vocab = index_by_raw(stock.tokens)
            vocab[end_token] = end_id
            model = model | {"vocab": vocab}
    return stock.document | {
        "added_tokens": added_tokens,
        "model": model,
        "post_processor": tokenizer_json.make_template_stage(end_token, None, {end_token: end_id}),
    }


def save_model(network: "Network", tokenizer: Tokenizer, path: Path, signature: str) -> None:
    """Write the network as a GPT-NeoX, with its tokenizer, into the folder `path`."""
    end_id = find_end_id(tokenizer)
    end_token = _name_end_token(tokenizer, end_id)
    tokenizer_config = dict(PLAIN_CONFIG)
    model_config = network.make_gpt_neox_config()
    for role in _END_TOKEN_ROLES:
        tokenizer_config[f"{role}_token"] = end_token
        model_config[f"{role}_token_id"] = end_id

    safetensors = require("safetensors.torch", "torch")
    contents = {
        folder.TOKENIZER_JSON: dump_json(_make_document(tokenizer, end_id, end_token)),
        folder.TOKENIZER_CONFIG: dump_json(tokenizer_config),
        folder.MODEL_CONFIG: dump_json(model_config),
        "model.safetensors": safetensors.save(network.make_gpt_neox_weights(), {"format": "pt"}),
    }
    record = {"method": "probe", "signature": signature}
    folder.write(path, contents, record, needs_mecab=False, kind=output_kinds.MODEL)
