"""tiktoken files, read into the `tokenizer.json` that gives the same ids."""

import base64
import binascii
from pathlib import Path

from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import check_format, load_json
from korean_tok.tokenizer import bytelevel, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2, LLAMA3, O200K, QWEN2

SETTINGS_FORMAT = 1
_LLAMA3_SPECIALS = [  # as in the Llama 3.1 to 3.3 checkpoints
    f"<|{name}|>"
    for name in (
        *("begin_of_text", "end_of_text", "reserved_special_token_0", "reserved_special_token_1"),
        *("finetune_right_pad_id", "reserved_special_token_2", "start_header_id", "end_header_id"),
        *("eom_id", "eot_id", "python_tag"),
        *(f"reserved_special_token_{number}" for number in range(3, 248)),
    )
]
_CL100K_SPECIALS = [
    f"<|{name}|>" for name in ("endoftext", "fim_prefix", "fim_middle", "fim_suffix")
]
_PROMPT_END = "<|endofprompt|>"
# The file holds neither pattern nor special tokens. Well-known ones are told by their size.
_KNOWN: dict[int, tuple[str, dict[int, str]]] = {
    50_256: (GPT2, {50_256: "<|endoftext|>"}),
    100_256: (LLAMA3, dict(enumerate(_CL100K_SPECIALS, 100_257)) | {100_276: _PROMPT_END}),
    128_000: (LLAMA3, dict(enumerate(_LLAMA3_SPECIALS, 128_000))),
    151_643: (QWEN2, {151_643: "<|endoftext|>", 151_644: "<|im_start|>", 151_645: "<|im_end|>"}),
    199_998: (O200K, {199_999: "<|endoftext|>", 200_018: _PROMPT_END}),
}


def settings_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _ranks(path: Path) -> dict[bytes, int]:
    ranks = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line:
                token, rank = line.split()
                ranks[base64.b64decode(token, validate=True)] = int(rank)
        except (ValueError, binascii.Error) as error:
            raise InputError(
                f"{path}, line {number}: not a base64 token and its rank. Restore the file."
            ) from error
    return ranks


def load_ranks(path: Path, name: str) -> StockTokenizer:
    ranks, beside = _ranks(path), settings_path(path)
    guard.check_input(beside)
    if beside.exists():
        settings = load_json(beside.read_bytes(), beside)
        check_format({"format": SETTINGS_FORMAT} | settings, SETTINGS_FORMAT, beside)
        pattern = settings.get("pat_str")
        listed = settings.get("special_tokens", {})
        if not isinstance(listed, dict) or not all(isinstance(i, int) for i in listed.values()):
            raise InputError(f"{beside}: special_tokens must map each token to its id. Repair it.")
        specials = {index: text for text, index in listed.items()}
    else:
        pattern, specials = _KNOWN.get(len(ranks), (None, {}))
    if not pattern or not isinstance(pattern, str):
        raise InputError(
            f'{path} does not hold its split pattern. Write {{"pat_str": "…"}} in {beside.name} '
            "beside it."
        )
    spelt = {token: bytelevel.spell(token) for token in sorted(ranks, key=ranks.__getitem__)}
    merges = [  # tiktoken joins any two tokens that spell a third, the lowest rank first
        (spelt[token[:cut]], spelt[token[cut:]])
        for token in spelt
        for cut in range(1, len(token))
        if token[:cut] in ranks and token[cut:] in ranks
    ]
    vocab = {spelt[token]: ranks[token] for token in spelt}
    vocab |= {text: index for index, text in specials.items()}
    added = [tokenizer_json.added_token(index, text) for index, text in sorted(specials.items())]
    model = tokenizer_json.bpe_model(vocab, merges, ignore_merges=True)
    return StockTokenizer(
        tokenizer_json.document(model, added, **bytelevel.byte_stages(pattern)), name
    )
