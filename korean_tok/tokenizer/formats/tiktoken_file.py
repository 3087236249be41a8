"""Load a tiktoken file, by converting it to the `tokenizer.json` that gives the same ids.

Each line of such a file is a token in base64 and its *rank*, which is both its id and the priority
of the merge that makes it. The file holds neither the split pattern nor the special tokens. Those
come from a JSON settings file beside it or, for a well-known vocabulary, from the table here.
"""

import base64
import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import check_format, load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import bytelevel, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2, LLAMA3, O200K, QWEN2
from korean_tok.tokenizer.tokenizer_json import Document

SETTINGS_FORMAT = 1


class _TiktokenSettings(NamedTuple):
    pattern: str
    special_tokens: dict[int, str]


_CL100K_SPECIALS = {
    100_257: "<|endoftext|>",
    100_258: "<|fim_prefix|>",
    100_259: "<|fim_middle|>",
    100_260: "<|fim_suffix|>",
    100_276: "<|endofprompt|>",
}
_LLAMA3_SPECIALS = [  # as in the Llama 3.1 to 3.3 checkpoints
    "<|begin_of_text|>",
    "<|end_of_text|>",
    "<|reserved_special_token_0|>",
    "<|reserved_special_token_1|>",
    "<|finetune_right_pad_id|>",
    "<|reserved_special_token_2|>",
    "<|start_header_id|>",
    "<|end_header_id|>",
    "<|eom_id|>",
    "<|eot_id|>",
    "<|python_tag|>",
    *(f"<|reserved_special_token_{number}|>" for number in range(3, 248)),
]
_QWEN_SIZE = 151_643
_QWEN_SPECIALS = {151_643: "<|endoftext|>", 151_644: "<|im_start|>", 151_645: "<|im_end|>"}
_O200K_SPECIALS = {199_999: "<|endoftext|>", 200_018: "<|endofprompt|>"}
# A well-known vocabulary is recognised by its number of tokens.
_SETTINGS_BY_SIZE = {
    50_256: _TiktokenSettings(GPT2, {50_256: "<|endoftext|>"}),
    100_256: _TiktokenSettings(LLAMA3, _CL100K_SPECIALS),
    128_000: _TiktokenSettings(LLAMA3, dict(enumerate(_LLAMA3_SPECIALS, 128_000))),
    _QWEN_SIZE: _TiktokenSettings(QWEN2, _QWEN_SPECIALS),
    199_998: _TiktokenSettings(O200K, _O200K_SPECIALS),
}


def get_settings_path(path: Path) -> Path:
    """Return `ko.tiktoken.json` for `ko.tiktoken`."""
    return path.with_name(f"{path.name}.json")


def _read_ranks(path: Path) -> dict[bytes, int]:
    ranks = {}
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    for line_number, line in enumerate(content.splitlines(), 1):
        if not line.strip():
            continue
        try:
            token, rank = line.split()
            ranks[base64.b64decode(token, validate=True)] = int(rank)
        except ValueError as error:
            raise InputError(
                f"{path}, line {line_number}: not a base64 token and its rank. Restore the file."
            ) from error
    return ranks


def _find_settings(path: Path, size: int) -> _TiktokenSettings:
    """Return the pattern and the special tokens for a tiktoken file of `size` tokens."""
    settings_path = get_settings_path(path)
    guard.check_input(settings_path)
    if settings_path.exists():
        stored = load_json(settings_path.read_bytes(), settings_path)
        # A file that the user wrote need not give its format.
        check_format({"format": SETTINGS_FORMAT} | stored, SETTINGS_FORMAT, settings_path)
        ids = stored.get("special_tokens", {})
        if not isinstance(ids, dict) or not all(isinstance(index, int) for index in ids.values()):
            raise InputError(
                f"{settings_path}: special_tokens must map each token to its id. Repair it."
            )
        pattern = stored.get("pat_str")
        if pattern and isinstance(pattern, str):
            return _TiktokenSettings(pattern, {index: text for text, index in ids.items()})
    elif size in _SETTINGS_BY_SIZE:
        if size == _QWEN_SIZE:
            log.info(
                "%s is taken for Qwen's. Qwen's own code applies NFC first, and this file cannot "
                "say so. For NFD text, give Qwen's tokenizer.json instead.",
                path,
            )
        return _SETTINGS_BY_SIZE[size]
    raise InputError(
        f'{path} does not hold its split pattern. Write {{"pat_str": "…"}} in '
        f"{settings_path.name} beside it."
    )


def _translate_pattern(pattern: str) -> str:
    """Rewrite the two parts of tiktoken's own patterns that `tokenizers` would read differently.

    There, `{1,3}+` repeats the whole group, and `$` matches at the end of every line.
    """
    return pattern.replace(r"\p{N}{1,3}+|", r"\p{N}{1,3}|").replace(r"\s++$|", r"\s++\z|")


def convert_ranks(
    ranks: Mapping[bytes, int], pattern: str, special_tokens: Mapping[int, str]
) -> Document:
    """Return the `tokenizer.json` that gives the ids which tiktoken would."""
    tokens_by_rank = sorted(ranks, key=ranks.__getitem__)
    raw_by_token = {token: bytelevel.encode_bytes(token) for token in tokens_by_rank}

    # tiktoken has no list of merges. It joins any two tokens that make a third, and the lowest
    # rank goes first. So every way of cutting a token into two tokens is a merge.
    merges = []
    for token in tokens_by_rank:
        for cut in range(1, len(token)):
            if token[:cut] in ranks and token[cut:] in ranks:
                merges.append((raw_by_token[token[:cut]], raw_by_token[token[cut:]]))

    vocab = {raw: ranks[token] for token, raw in raw_by_token.items()}
    vocab |= {text: index for index, text in special_tokens.items()}
    added_tokens = [
        tokenizer_json.make_added_token(index, text)
        for index, text in sorted(special_tokens.items())
    ]
    # With `ignore_merges`, a chunk that is itself a token is taken whole, as in tiktoken.
    model = tokenizer_json.make_bpe_model(vocab, merges, ignore_merges=True)
    stages = bytelevel.make_bpe_stages(_translate_pattern(pattern))
    return tokenizer_json.make_document(model, added_tokens, **stages)


def load_tiktoken_file(path: Path, name: str) -> StockTokenizer:
    ranks = _read_ranks(path)
    pattern, special_tokens = _find_settings(path, len(ranks))
    return StockTokenizer(convert_ranks(ranks, pattern, special_tokens), name)
