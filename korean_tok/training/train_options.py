"""The options of `train` that every method takes. Those of some methods are in `catalogue`."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from korean_tok.corpus.decoding import file_text
from korean_tok.counting.count_options import CountOptions
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.options import option
from korean_tok.training.methods.catalogue import MAX_SIZE, METHODS, MethodOptions

CHATML_TOKENS = ("<|im_start|>", "<|im_end|>")
# transformers marks what lies between the generation tags in its assistant masks.
CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' }}"
    "{% if message['role'] == 'assistant' %}"
    "{% generation %}{{ message['content'] + '<|im_end|>' }}{% endgeneration %}"
    "{% else %}{{ message['content'] + '<|im_end|>' }}{% endif %}"
    "{{ '\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
TEMPLATES = {"chatml": CHATML, "chatml-bos": "{{ bos_token }}" + CHATML}
Shares = tuple[tuple[str, float], ...]


def _chat_template(source: PathLike) -> str:
    if isinstance(source, str) and source in TEMPLATES:
        return TEMPLATES[source]
    import jinja2

    template = file_text(Path(source))
    # transformers adds a tag of its own, which plain Jinja would refuse.
    plain = template.replace("endgeneration", "endwith").replace(" generation ", " with ")
    try:
        jinja2.Environment(extensions=["jinja2.ext.loopcontrols"]).parse(plain)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"{source}, line {error.lineno}: {error.message} Fix the template."
        ) from error
    return template


def _shares(given: Mapping[PathLike, float] | Iterable[str]) -> Shares:
    """From a mapping, or from `PATH=SHARE` as the command gives it."""
    shares: dict[str, float] = {}
    if isinstance(given, Mapping):
        shares = {os.fspath(path): share for path, share in given.items()}
    for pair in () if isinstance(given, Mapping) else given:
        match = re.fullmatch(r"(.+)=(\d*\.?\d+)(%?)", pair, re.DOTALL)
        if not match or match[1] in shares:
            raise InputError(f"--mix cannot be {pair}. Name each source once, as in code=0.2.")
        shares[match[1]] = float(match[2]) / (100 if match[3] else 1)
    if not all(0 < share < float("inf") for share in shares.values()):
        raise InputError("each --mix share must be above 0, as in --mix code=0.2.")
    return tuple(shares.items())


def _sizes(given: Iterable[int | str]) -> tuple[int | str, ...]:
    """`30,003` is one size; `8000,16000` is two."""
    sizes: list[int | str] = []
    for size in given:
        if not isinstance(size, str) or re.fullmatch(r"\d{1,3}(,\d{3})+", size):
            sizes.append(size)
        else:
            sizes += map(str.strip, size.split(","))
    return tuple(sizes)


@dataclass(frozen=True)
class TokenOptions:
    HEADING = "Tokens that are not learnt"

    added_tokens: tuple[str, ...] = option(
        (), "TOKEN", "Matched whole, but not special, as <think>. May repeat.", flag="--added-token"
    )
    reserved: int = option(
        0, "N", "Special slots to keep for later, within the size.", least=0, most=MAX_SIZE
    )
    pad_to_multiple: int = option(
        1, "N", "Add unused tokens, up to a multiple of N.", least=1, most=MAX_SIZE
    )
    bos: str | None = option(None, "TOKEN", "The token that opens a text.")
    eos: str | None = option(None, "TOKEN", "The token that ends a text.")
    pad: str | None = option(None, "TOKEN", "The token that pads a batch.")
    chat_template: str | None = option(
        None,
        "chatml|chatml-bos|FILE",
        "A Jinja template for apply_chat_template.",
        parse=_chat_template,
    )


@dataclass(frozen=True, kw_only=True)
class MixOption:
    mix: Shares = option(
        (), "PATH=SHARE", "A source's share of the bytes. CORPUS takes the rest.", parse=_shares
    )


@dataclass(frozen=True, kw_only=True)
class TrainOptions(MixOption):
    HEADING = "What to train"

    preset: str | None = option(
        None,
        None,
        "llm sets the options for an LLM's vocabulary, and prints them.",
        choices=("llm",),
    )
    method: str = option("polyglot", "NAME", f"One of {', '.join(METHODS)}.", choices=METHODS)
    vocab_size: tuple[int | str, ...] = option(
        (), "N", "By default 30003. Several sizes are written to DIR/N.", parse=_sizes
    )
    tuning: MethodOptions
    tokens: TokenOptions
    counting: CountOptions
