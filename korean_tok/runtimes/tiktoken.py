"""Export for tiktoken: a file of ranks, and a JSON file with the pattern and the special tokens.

tiktoken has only one kind of token that is matched whole. So added tokens such as <think> are
written as special ones too, and its `encode` takes them only with `allowed_special`.
"""

import base64
from pathlib import Path

from korean_tok.runtimes.limits import USE_TOKENIZER_JSON, check_plain_byte_level_bpe, make_refusal
from korean_tok.support import guard, output_kinds
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import dump_json
from korean_tok.support.shipped import read_sample_lines
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tiktoken_file import SETTINGS_FORMAT, get_settings_path

# Text on which two regular expression engines are likeliest to split differently.
_AWKWARD_TEXT = (
    "  It's\t1234567개,  대박ㅋㅋ!!\r\n\n    def f():  \n가ೱ나 \u1100\u1161 e\u0301 😀 \uf914 \0 "
)
_QUOTED_CHARS = 60  # how much of a text an error shows


def list_files(path: Path) -> list[tuple[Path, output_kinds.FileKind]]:
    return [
        (path, output_kinds.TIKTOKEN_RANKS),
        (get_settings_path(path), output_kinds.TIKTOKEN_SETTINGS),
    ]


def _make_refusal(tokenizer: Tokenizer, reason: str) -> InputError:
    return make_refusal(tokenizer, "tiktoken", reason, USE_TOKENIZER_JSON)


def _check_ids_are_ranks(stock: StockTokenizer, ranks: dict[bytes, int]) -> None:
    """tiktoken starts from single bytes, and takes a token's id as the priority of its merge."""
    merged_ids = [merge.result for merge in stock.list_merge_ids()]
    has_every_byte = all(bytes([byte]) in ranks for byte in range(256))
    if merged_ids != sorted(merged_ids) or not has_every_byte:
        reason = "its ids do not follow the order of its merges, or it lacks a byte"
        raise _make_refusal(stock, reason)


def _list_test_texts(stock: StockTokenizer) -> list[str]:
    """Return some prose, some awkward text, the special tokens, and each token's own text."""
    texts = [*read_sample_lines(), _AWKWARD_TEXT, "".join(stock.matched_whole())]
    for index in stock.ids_of_kind("text"):
        if text := stock.tokens[index].text:
            texts.append(text)
    return texts


def export(tokenizer: Tokenizer, path: Path) -> None:
    """Write the two files, once tiktoken itself has given the same ids on the test texts."""
    stock, pattern = check_plain_byte_level_bpe(tokenizer, "tiktoken")
    tiktoken = require("tiktoken", "tiktoken")
    ranks = {stock.tokens[index].surface: index for index in stock.ids_of_kind("text")}
    special_tokens = stock.matched_whole()
    _check_ids_are_ranks(stock, ranks)

    try:
        encoding = tiktoken.Encoding(
            path.stem, pat_str=pattern, mergeable_ranks=ranks, special_tokens=special_tokens
        )
    except ValueError as error:
        raise _make_refusal(stock, f"it rejects the pattern ({error})") from error
    texts = _list_test_texts(stock)
    for text, ids in zip(texts, stock.encode_many(texts), strict=True):
        if encoding.encode(text, allowed_special="all") != ids:
            raise _make_refusal(stock, f"they differ on {text[:_QUOTED_CHARS]!r}")

    lines = [b"%b %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items()]
    settings = {"format": SETTINGS_FORMAT, "pat_str": pattern, "special_tokens": special_tokens}
    # The ranks are known as ours by the settings beside them, so they are replaced first.
    with (
        guard.replace_file(
            get_settings_path(path), output_kinds.TIKTOKEN_SETTINGS
        ) as settings_file,
        guard.replace_file(path, output_kinds.TIKTOKEN_RANKS) as ranks_file,
    ):
        ranks_file.write_bytes(b"".join(lines))
        settings_file.write_bytes(dump_json(settings))
