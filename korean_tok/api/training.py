"""A corpus or counts to a tokenizer."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from korean_tok.api import material as gathering
from korean_tok.api.counting import Corpus, shard_folder
from korean_tok.api.options import CountOptions, check_keywords, listed
from korean_tok.corpus.decoding import file_text
from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.errors import InputError, one_of
from korean_tok.files import PathLike
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training.material import Material
from korean_tok.training.methods import METHODS, check_tuning, sizes_for
from korean_tok.training.plan import CHATML, Layout, Tuning

if TYPE_CHECKING:
    from typing_extensions import Unpack


class TrainOptions(CountOptions, total=False):
    texts: Iterable[str] | None
    mix: Mapping[PathLike, float] | None
    pattern: str | None
    digits: int | None
    max_token_length: int | None
    min_count: int | None
    require: Iterable[str] | None
    nfc: bool
    alpha: float | None
    lambda_: float | None
    morphemes: bool
    added_tokens: Iterable[str] | None
    reserved: int
    pad_to_multiple: int
    bos: str | None
    eos: str | None
    pad: str | None
    chat_template: PathLike | None


def _tuning(options: TrainOptions) -> Tuning:
    given: dict[str, Any] = {**options, "penalty": options.get("lambda_")}
    given["require"] = tuple(listed(options.get("require")))
    return Tuning(**{f.name: given[f.name] for f in dataclasses.fields(Tuning) if f.name in given})


def _chat_template(source: PathLike | None) -> str | None:
    if source is None or source == "chatml":
        return source and CHATML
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


def layout_for(options: TrainOptions, parts: Sequence[gathering.Part]) -> Layout:
    given, stored = options.get("special_tokens"), gathering.special_tokens_of(parts)
    specials = (
        listed(given) if given is not None else POLYGLOT_SPECIALS if stored is None else stored
    )
    roles = {"bos": options.get("bos"), "eos": options.get("eos"), "pad": options.get("pad")}
    return Layout(
        tuple(dict.fromkeys(specials)),
        tuple(dict.fromkeys(listed(options.get("added_tokens")))),
        options.get("reserved", 0),
        options.get("pad_to_multiple", 1),
        {role: token for role, token in roles.items() if token is not None},
        _chat_template(options.get("chat_template")),
    )


def learnt(
    method: str,
    sizes: Sequence[int],
    material: Material,
    account: Mapping[str, Any],
    layout: Layout,
    tuning: Tuning,
) -> list[Tokenizer]:
    """Tokenizers that carry their name and their record."""
    if method == "mecab-vocab":
        if str(account["analyser"]).startswith("custom:"):
            raise InputError("mecab-vocab needs MeCab's own analysis. Count without segmenter=.")
        material.setup.restored({**account, "user_word_rows": ()}, "the counts file")
    made = METHODS[method].train(material, tuning, layout, sizes)
    chosen = {k: v for k, v in dataclasses.asdict(tuning).items() if v != getattr(Tuning, k)}
    for tokenizer in made:
        tokenizer.name = method if len(made) == 1 else f"{method}-{tokenizer.vocab_size}"
        tokenizer.record = {
            "method": method,
            "vocab_size": tokenizer.vocab_size,
            "options": {
                k.replace("penalty", "lambda"): v for k, v in (chosen | tokenizer.record).items()
            },
            "corpus": dict(account),
        }
    return made


@overload
def train(
    corpus: Corpus | None = None,
    method: str = "polyglot",
    vocab_size: int | str | None = None,
    **options: "Unpack[TrainOptions]",
) -> Tokenizer: ...
@overload
def train(
    corpus: Corpus | None = None,
    method: str = "polyglot",
    *,
    vocab_size: list[int] | list[str] | tuple[int, ...],
    **options: "Unpack[TrainOptions]",
) -> list[Tokenizer]: ...
def train(
    corpus: Corpus | None = None,
    method: str = "polyglot",
    vocab_size: int | str | Iterable[int | str] | None = None,
    **options: "Unpack[TrainOptions]",
) -> Tokenizer | list[Tokenizer]:
    """Learn a tokenizer of exactly `vocab_size` tokens, by default 30,003.

    `corpus` is counts, or anything that `count` takes. A list of sizes gives a list of
    tokenizers from one run. Each keyword has the meaning of the flag of its name.
    """
    check_keywords("train", options, TrainOptions)
    chosen, tuning = METHODS[one_of("--method", method, METHODS)], _tuning(options)
    check_tuning(method, tuning)
    sizes = sizes_for(method, listed(vocab_size))
    parts = gathering.parts_of(corpus, options.get("texts"), options.get("mix"), options)
    layout = layout_for(options, parts)
    for size in filter(None, sizes):
        layout.room(size, 1)
    options["special_tokens"] = layout.specials
    analyse = chosen.morphemes or tuning.morphemes
    with shard_folder(options) as shards:
        counts = gathering.counted(
            parts, options, shards, job=method, units=chosen.units, analyse=analyse
        )
        material, account = gathering.material_of(
            parts, counts, options, layout.named, nfc=tuning.nfc, phrases=method == "phrase"
        )
        made = learnt(method, sizes, material, account, layout, tuning)
    return made if isinstance(vocab_size, Iterable) and not isinstance(vocab_size, str) else made[0]
