"""The options of `train` that every method takes. Those of some methods are in `catalogue`."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from korean_tok.corpus.decoding import read_file_text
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
Shares = tuple[tuple[str, float], ...]  # each source of --mix, with its share


def _load_chat_template(source: PathLike) -> str:
    """Return a template by its name, or from a file whose syntax is then checked."""
    if isinstance(source, str) and source in TEMPLATES:
        return TEMPLATES[source]
    import jinja2

    template = read_file_text(Path(source))
    # transformers adds a `generation` tag, which plain Jinja would refuse. `with` parses alike.
    plain = template.replace("endgeneration", "endwith").replace(" generation ", " with ")
    try:
        jinja2.Environment(extensions=["jinja2.ext.loopcontrols"]).parse(plain)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"{source}, line {error.lineno}: {error.message} Fix the template."
        ) from error
    return template


def _parse_shares(given: Mapping[PathLike, float] | Iterable[str]) -> Shares:
    """Check --mix. Python gives a mapping, and the command gives `code=0.2` or `code=20%`."""
    shares: dict[str, float] = {}
    if isinstance(given, Mapping):
        shares = {os.fspath(path): share for path, share in given.items()}
    else:
        for flag in given:
            match = re.fullmatch(r"(.+)=(\d*\.?\d+)(%?)", flag, re.DOTALL)
            if not match or match[1] in shares:
                raise InputError(f"--mix cannot be {flag}. Name each source once, as in code=0.2.")
            path, number, percent = match.groups()
            shares[path] = float(number) / 100 if percent else float(number)
    if not all(0 < share < float("inf") for share in shares.values()):
        raise InputError("each --mix share must be above 0, as in --mix code=0.2.")
    return tuple(shares.items())


def _split_sizes(given: Iterable[int | str]) -> tuple[int | str, ...]:
    """Split lists at their commas. `30,003` is one size, and `8000,16000` is two."""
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
        parse=_load_chat_template,
    )


@dataclass(frozen=True, kw_only=True)
class MixOption:
    mix: Shares = option(
        (),
        "PATH=SHARE",
        "A source's share of the bytes. CORPUS takes the rest.",
        parse=_parse_shares,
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
        (), "N", "By default 30003. Several sizes are written to DIR/N.", parse=_split_sizes
    )
    method_options: MethodOptions
    tokens: TokenOptions
    counting: CountOptions
