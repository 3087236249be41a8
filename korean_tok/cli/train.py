import re
from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.cli.flags import flag

_METHODS = (
    "polyglot, aligned, compact, phrase, mecab-vocab, bpe, wordpiece, unigram, sentencepiece-bpe, "
    "jamo, syllable or word."
)
_OWN = {
    "mix": flag(
        list[str], "--mix", "PATH=SHARE", "A source's share of the bytes. CORPUS takes the rest."
    ),
    "pattern": flag(
        str,
        "--pattern",
        "NAME|REGEX",
        "The split pattern: gpt2 (the default), llama3, qwen2 or your own.",
    ),
    "digits": flag(int, "--digits", "N", "The most digits in a token."),
    "max_token_length": flag(int, "--max-token-length", "BYTES", "The longest token."),
    "min_count": flag(int, "--min-count", "N", "Learn nothing that is seen fewer times."),
    "require": flag(list[str], "--require", "TOKEN", "A token that must be learnt. May repeat."),
    "require_file": flag(Path, "--require-file", "FILE", "Such tokens, one a line; spaces count."),
    "added_tokens": flag(
        list[str],
        "--added-token",
        "TOKEN",
        "Matched whole, but not special, as <think>. May repeat.",
    ),
    "reserved": flag(int, "--reserved", "N", "Special slots to keep for later, within the size."),
    "pad_to_multiple": flag(
        int, "--pad-to-multiple", "N", "Add unused tokens, up to a multiple of N."
    ),
    "nfc": flag(bool, "--nfc", None, "Normalise to NFC when encoding, which is lossy."),
    "morphemes": flag(bool, "--morphemes", None, "Train a classic algorithm inside morphemes."),
    **flags.SCORING,
    "bos": flag(str, "--bos", "TOKEN", "The token that opens a text."),
    "eos": flag(str, "--eos", "TOKEN", "The token that ends a text."),
    "pad": flag(str, "--pad", "TOKEN", "The token that pads a batch."),
    "chat_template": flag(
        str, "--chat-template", "chatml|FILE", "A Jinja template for apply_chat_template."
    ),
}


def _shares(pairs: list[str]) -> dict[str, float]:
    shares = {}
    for pair in pairs:
        match = re.fullmatch(r"(.+)=(\d*\.?\d+)(%?)", pair, re.DOTALL)
        if not match or match[1] in shares:
            raise kt.InputError(f"--mix cannot be {pair}. Name each source once, as in code=0.2.")
        shares[match[1]] = float(match[2]) / (100 if match[3] else 1)
    return shares


def _sizes(given: list[str]) -> list[str]:
    """`30,003` is one size; `8000,16000` is two."""
    parts = (
        [size] if re.fullmatch(r"\d{1,3}(,\d{3})+", size) else size.split(",") for size in given
    )
    return list(dict.fromkeys(size.strip().replace(",", "") for part in parts for size in part))


@flags.taking(_OWN, flags.COUNTING)
def command(
    output: flags.OutputFolder,
    corpus: flags.OptionalCorpus = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=_METHODS)] = "polyglot",
    vocab_size: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="By default 30003. Several sizes are written to DIR/N."),
    ] = None,
    **options: Any,
) -> None:
    """Train a tokenizer of an exact size."""
    from korean_tok.corpus.decoding import file_lines
    from korean_tok.report.inspection import script_shares
    from korean_tok.tokenizer.folder import check_replaceable
    from korean_tok.vocabulary.scripts import script_counts

    sizes = _sizes(vocab_size or [])
    folders = [output / size for size in sizes] if len(sizes) > 1 else [output]
    for folder in folders:
        check_replaceable(folder)
    options["mix"] = _shares(options.get("mix", []))
    if listed := options.pop("require_file", None):
        options["require"] = [
            *options.get("require", []),
            *(line for _, line in file_lines(listed)),
        ]
    made = kt.train(corpus, method, vocab_size=sizes, **flags.resumable(output, options))
    for tokenizer, folder in zip(made, folders, strict=True):
        tokenizer.save(folder)
        terminal.notice(f"Wrote {folder}: {method}, {tokenizer.vocab_size:,} tokens.")
        terminal.notice(f"Tokens per script: {script_shares(script_counts(tokenizer))}.")
