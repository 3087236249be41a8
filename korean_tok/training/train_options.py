"""The options of `train` that every method takes. Those of some methods are in `catalogue`."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from korean_tok.counting.count_options import CountOptions
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.options import option
from korean_tok.training.chat_templates import load_chat_template
from korean_tok.training.methods.catalogue import DEFAULT_SIZE, MAX_SIZE, METHODS, MethodOptions

Shares = tuple[tuple[str, float], ...]  # each source of --mix, with its share
_NUMBER_WITH_COMMAS = re.compile(r"\d{1,3}(,\d{3})+")  # in groups of three, as in 30,003


def _parse_share_flags(flags: Iterable[str]) -> dict[str, float]:
    """Turn `code=0.2` or `code=20%` into `{"code": 0.2}`."""
    shares: dict[str, float] = {}
    for flag in flags:
        match = re.fullmatch(r"(.+)=(\d*\.?\d+)(%?)", flag, re.DOTALL)
        if not match or match[1] in shares:
            raise InputError(f"--mix cannot be {flag}. Name each source once, as in code=0.2.")
        path, number, percent = match.groups()
        shares[path] = float(number) / 100 if percent else float(number)
    return shares


def _parse_shares(mix: Mapping[PathLike, float] | Iterable[str]) -> Shares:
    """Check --mix. Python gives a mapping, and the command gives `PATH=SHARE`."""
    if isinstance(mix, Mapping):
        shares = {os.fspath(path): share for path, share in mix.items()}
    else:
        shares = _parse_share_flags(mix)
    if not all(0 < share < float("inf") for share in shares.values()):
        raise InputError("each --mix share must be above 0, as in --mix code=0.2.")
    return tuple(shares.items())


def _split_sizes(values: Iterable[int | str]) -> tuple[int | str, ...]:
    """Split lists at their commas. `30,003` is one size, and `8000,16000` is two."""
    sizes: list[int | str] = []
    for value in values:
        if isinstance(value, str) and not _NUMBER_WITH_COMMAS.fullmatch(value):
            sizes += [size.strip() for size in value.split(",")]
        else:
            sizes.append(value)
    return tuple(sizes)


def list_size_names(values: Iterable[str]) -> list[str]:
    """Return each distinct size that --vocab-size asks for, spelled as the name of its folder.

    `["400,1200", "1,000", "400"]` gives `["400", "1200", "1000"]`.
    """
    names = [str(size).replace(",", "") for size in _split_sizes(values)]
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class TokenOptions:
    """The tokens that a user names, their roles, and the slots that hold no text."""

    HEADING = "Tokens that are not learnt"

    added_tokens: tuple[str, ...] = option(
        (),
        "TOKEN",
        "Tokens that are always matched whole but are not special, such as <think>. May repeat.",
        flag="--added-token",
    )
    reserved: int = option(
        0,
        "N",
        "How many special tokens to reserve for later use. In train they count within the size, "
        "and in extend they come on top.",
        least=0,
        most=MAX_SIZE,
    )
    pad_to_multiple: int = option(
        1,
        "N",
        "Add unused tokens until the size is a multiple of this, such as 128.",
        least=1,
        most=MAX_SIZE,
    )
    bos: str | None = option(None, "TOKEN", "The special token that opens a text.")
    eos: str | None = option(None, "TOKEN", "The special token that ends a text.")
    pad: str | None = option(None, "TOKEN", "The special token that pads a batch.")
    chat_template: str | None = option(
        None,
        "chatml|chatml-bos|chatml-tools|FILE",
        "The template for transformers' apply_chat_template: chatml, chatml-bos (which opens with "
        "BOS), chatml-tools (which adds tool calls and reasoning), or the path of a Jinja file.",
        parse=load_chat_template,
        python_type=Literal["chatml", "chatml-bos", "chatml-tools"] | PathLike,
    )


@dataclass(frozen=True, kw_only=True)
class MixOptions:
    """The weights of a corpus's sources, for `train` and `extend`."""

    mix: Shares = option(
        (),
        "PATH=SHARE",
        "Weigh a source to this share of the bytes, as in code=0.2. CORPUS takes the rest. No text "
        "is dropped. May repeat.",
        parse=_parse_shares,
        python_type=Mapping[str, float] | Mapping[Path, float] | str | Iterable[str],
        python_help='More sources, each weighed to its share of the bytes, as in `{"code": 0.2}`. '
        "`corpus` and `texts` take the rest. No text is dropped.",
    )


@dataclass(frozen=True, kw_only=True)
class TrainOptions(MixOptions):
    """Every option of `train`."""

    HEADING = "What to train"

    preset: str | None = option(
        None,
        None,
        "llm2 sets the options for an LLM's vocabulary of Korean, English and code, and reports "
        "them. Any that you give yourself wins. llm is its forerunner, kept to repeat old runs.",
        choices=("llm", "llm2"),
    )
    method: str = option(
        "polyglot",
        "NAME",
        f"How the vocabulary is learnt: {', '.join(METHODS)}.",
        choices=METHODS,
        python_help='How the vocabulary is learnt. "polyglot" is byte-level BPE inside MeCab\'s '
        'morphemes. "grammar" is the one that we recommend for a new model. '
        "docs/reference/training.md describes them all.",
    )
    vocab_size: tuple[int | str, ...] = option(
        (),
        "N",
        f"The exact number of tokens; by default, {DEFAULT_SIZE}. mecab-vocab and word also take "
        "all. With several sizes, each is written to DIR/N. May repeat.",
        parse=_split_sizes,
        python_type=int | str | Iterable[int | str],
        python_help=f"The exact number of tokens; by default, {DEFAULT_SIZE:,}. A list of sizes "
        'gives a list of tokenizers from one run. The methods "mecab-vocab" and "word" also take '
        '"all".',
    )
    method_options: MethodOptions
    tokens: TokenOptions
    counting: CountOptions
