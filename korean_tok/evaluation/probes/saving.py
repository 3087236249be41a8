"""A trained probe as a folder that stock transformers loads."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from korean_tok.evaluation.probes.streams import end_of_text
from korean_tok.support.extras import require
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.llama_style import for_transformers
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.settings import PLAIN_CONFIG

if TYPE_CHECKING:
    from korean_tok.evaluation.probes.network import Network


def folders_for(names: Sequence[str], root: Path) -> list[Path]:
    if len(names) == 1:
        return [root]
    short = [re.sub(r"[^\w.+-]", "_", Path(name).name).lstrip(".") or "model" for name in names]
    return [
        root / (name if short.count(name) == 1 else f"{name}-{n}")
        for n, name in enumerate(short, 1)
    ]


def stock_of(tokenizer: Tokenizer) -> StockTokenizer:
    fix = "Probe it in a run of its own, without --save-model"
    return for_transformers(tokenizer, "--save-model", fix)


def save(network: "Network", tokenizer: Tokenizer, path: Path, signature: str) -> None:
    """The model met every text after an end-of-text token, so that is its BOS too."""
    stock, end = stock_of(tokenizer), end_of_text(tokenizer)
    added, model = list(stock.document.get("added_tokens", ())), stock.model
    if end in tokenizer.tokens:
        text = tokenizer.tokens[end].raw
    else:
        taken = {token.raw for token in tokenizer.tokens.values()}
        text = next(name for n in range(99) if (name := f"<|endoftext{n or ''}|>") not in taken)
        added.append(tokenizer_json.added_token(end, text))
        if isinstance(model["vocab"], dict):  # or else a gap in the ids would renumber it
            model = model | {"vocab": {t.raw: i for i, t in stock.tokens.items()} | {text: end}}
    opening = tokenizer_json.template_stage(text, None, {text: end})
    document = stock.document | {"added_tokens": added, "model": model, "post_processor": opening}
    config, weights = network.as_gpt_neox()
    roles = ("bos", "eos", "pad")
    contents = {
        folder.STOCK: dump_json(document),
        folder.CONFIG: dump_json(PLAIN_CONFIG | {f"{role}_token": text for role in roles}),
        folder.MODEL_CONFIG: dump_json(config | {f"{role}_token_id": end for role in roles}),
        "model.safetensors": require("safetensors.torch", "torch").save(weights, {"format": "pt"}),
    }
    folder.write(path, contents, {"method": "probe", "signature": signature}, needs_mecab=False)
