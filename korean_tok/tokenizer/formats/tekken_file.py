"""Load Mistral's `tekken.json`, by converting it to the `tokenizer.json` that gives the same ids.

It is a tiktoken vocabulary in JSON, with two differences. The lowest ids are set aside for special
tokens, so a token's id is its rank plus their number. And it lists more tokens than the model has.
"""

import base64
from collections.abc import Mapping
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tiktoken_file import convert_ranks
from korean_tok.tokenizer.settings import PLAIN_CONFIG

TEKKEN_FILE = "tekken.json"

# The first files list no special tokens. Mistral's library gives them these, in this order.
_UNLISTED_SPECIALS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]"),
    *("[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),
    "[TOOL_CONTENT]",
)
_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>"}
_MAX_SPECIALS = 100_000  # Mistral's files have 1,000


def is_tekken(stored: Mapping[str, Any]) -> bool:
    return isinstance(stored.get("config"), dict) and isinstance(stored.get("vocab"), list)


def _read_special_tokens(stored: Mapping[str, Any], count: int) -> dict[int, str]:
    """Return a token for each id below `count`. An id that has no name is a spare slot."""
    if not 0 <= count <= _MAX_SPECIALS:
        raise ValueError(f"{count} special tokens")
    names = dict(enumerate(_UNLISTED_SPECIALS))
    if stored.get("special_tokens") is not None:
        names = {entry["rank"]: str(entry["token_str"]) for entry in stored["special_tokens"]}
    return {index: names.get(index, f"<SPECIAL_{index}>") for index in range(count)}


def load_tekken(stored: Mapping[str, Any], name: str) -> StockTokenizer:
    """Return the tokenizer of a parsed `tekken.json`. It has roles, and opens a text with BOS."""
    try:
        config = stored["config"]
        pattern = config["pattern"]
        special_tokens = _read_special_tokens(stored, config["default_num_special_tokens"])
        ids = {}
        for entry in stored["vocab"]:
            index = entry["rank"] + len(special_tokens)
            if index < config["default_vocab_size"]:
                ids[base64.b64decode(entry["token_bytes"], validate=True)] = index
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} looks like Mistral's {TEKKEN_FILE}, but lacks a part that such a file has "
            f"({error}). Give the model's tokenizer.json, or the file as it was published."
        ) from error

    document = convert_ranks(ids, pattern, special_tokens)
    special_ids = {text: index for index, text in special_tokens.items()}
    roles = {role: text for role, text in _ROLES.items() if text in special_ids}
    document["post_processor"] = tokenizer_json.make_template_stage(
        roles.get("bos"), None, special_ids
    )
    tokenizer = StockTokenizer(document, name)
    role_tokens = {f"{role}_token": text for role, text in roles.items()}
    tokenizer.companions = {folder.TOKENIZER_CONFIG: dump_json(PLAIN_CONFIG | role_tokens)}
    return tokenizer
