"""tiktoken: a file of ranks, and a JSON file beside it with the pattern and special tokens."""

import base64
from collections.abc import Sequence
from pathlib import Path

from korean_tok.runtimes.limits import plain_byte_level, refusal
from korean_tok.support.extras import require
from korean_tok.support.files import atomic_file, dump_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import ranks as stored


def export(tokenizer: Tokenizer, path: Path, probes: Sequence[str]) -> None:
    stock, pattern = plain_byte_level(tokenizer, "tiktoken")
    tiktoken = require("tiktoken", "tiktoken")
    tokens, fix = stock.tokens, "Use its tokenizer.json"
    ranks = {tokens[index].surface: index for index in stock.ids_of_kind("text")}
    specials = stock.matched_whole()
    made = [stock.vocab[left + right] for left, right in stock.merge_list()]
    if made != sorted(made) or any(bytes([byte]) not in ranks for byte in range(256)):
        reason = "its ids do not follow the order of its merges, or it lacks a byte"
        raise refusal(tokenizer, "tiktoken", reason, fix)
    try:
        encoding = tiktoken.Encoding(
            path.stem, pat_str=pattern, mergeable_ranks=ranks, special_tokens=specials
        )
    except ValueError as error:
        raise refusal(tokenizer, "tiktoken", f"it rejects the pattern ({error})", fix) from error
    texts = [*probes, "".join(specials), *filter(None, (tokens[i].text for i in ranks.values()))]
    for text, ids in zip(texts, stock.encode_many(texts), strict=True):
        if encoding.encode(text, allowed_special="all") != ids:
            raise refusal(tokenizer, "tiktoken", f"they differ on {text[:60]!r}", fix)
    settings = {"format": stored.SETTINGS_FORMAT, "pat_str": pattern, "special_tokens": specials}
    with atomic_file(path) as listing, atomic_file(stored.settings_path(path)) as beside:
        listing.write_bytes(
            b"".join(b"%b %d\n" % (base64.b64encode(t), i) for t, i in ranks.items())
        )
        beside.write_bytes(dump_json(settings))
