"""The options of `probe`, and the sizes of its transformer."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs.budget import parse_size
from korean_tok.support.errors import InputError
from korean_tok.support.options import get_own_options, option

_NGRAM_TRAIN_BYTES = 100_000_000  # unless --train-size is given
MAX_BATCH_TOKENS = 8192
_TRANSFORMER_ONLY = ("model_size", "device", "batch_tokens", "save_model", "work_dir")


class TransformerShape(NamedTuple):
    """One --model-size: the transformer's dimensions, and how it is trained."""

    layers: int
    width: int  # the hidden size
    head_width: int  # the size of one attention head
    context: int  # in tokens
    step_bytes: int  # the text in one training step
    negative_samples: int  # for the sampled softmax in training; 0 means the full softmax
    train_bytes: int  # the text to train on, unless --train-size is given


SHAPES = {
    "tiny": TransformerShape(
        layers=2,
        width=128,
        head_width=32,
        context=128,
        step_bytes=12_000,
        negative_samples=1024,
        train_bytes=16_000_000,
    ),
    "small": TransformerShape(
        layers=4,
        width=256,
        head_width=64,
        context=256,
        step_bytes=24_000,
        negative_samples=4096,
        train_bytes=100_000_000,
    ),
    "medium": TransformerShape(
        layers=8,
        width=512,
        head_width=64,
        context=512,
        step_bytes=64_000,
        negative_samples=0,
        train_bytes=100_000_000,
    ),
    "large": TransformerShape(
        layers=12,
        width=768,
        head_width=64,
        context=1024,
        step_bytes=128_000,
        negative_samples=0,
        train_bytes=1_000_000_000,
    ),
}


def _parse_train_size(size: str | int) -> int:
    return parse_size(size, "--train-size", kilo=1000)


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    """Which language model is trained under each tokenizer, and on how much text."""

    HEADING = "The language model"

    model: str = option(
        "ngram",
        None,
        "The language model: a Kneser-Ney 5-gram, or a transformer, which needs the torch extra.",
        choices=("ngram", "transformer"),
    )
    model_size: str | None = option(
        None,
        None,
        "The transformer's size: from tiny (the default; minutes on a laptop) to large (100M "
        "parameters; for a GPU).",
        choices=SHAPES,
    )
    train_size: int | None = option(
        None,
        "SIZE",
        "The most text to train on, in bytes or as in 16MB. By default 100MB for the n-gram, and "
        "16MB for the tiny transformer.",
        parse=_parse_train_size,
        flag_type=str,
    )
    budget: str = option(
        "text",
        None,
        "What every model reads the same amount of: text, or tokens.",
        choices=("text", "tokens"),
    )
    seeds: int = option(
        1, "N", "How many times to train each model, each with another seed.", least=1, most=100
    )
    control: bool | None = option(
        None,
        None,
        "Train each tokenizer's control too: a plain BPE with as many tokens in the training text. "
        "It doubles the time, and is on by default only for the n-gram.",
        flag="--control/--no-control",
    )
    device: str | None = option(
        None,
        "NAME",
        "Where the transformer runs: cpu, cuda, cuda:1 or mps. By default, a GPU if there is one.",
    )
    batch_tokens: int | None = option(
        None,
        "N",
        f"How many tokens the transformer reads at once; by default {MAX_BATCH_TOKENS}. Fewer take "
        "less memory, and give the same result.",
        least=SHAPES["tiny"].context,
        most=MAX_BATCH_TOKENS,
    )
    save_model: Path | None = option(
        None,
        "DIR",
        "A folder to write the first seed's transformer to, for transformers to load. With several "
        "tokenizers, each gets a folder inside it.",
        parse=Path,
    )
    work_dir: Path | None = option(
        None,
        "DIR",
        "Where the transformer's checkpoints are kept until the end, so that a stopped run "
        "resumes; by default, in the cache.",
        parse=Path,
    )
    read_options: ReadOptions
    mecab: AnalyserOptions

    def __post_init__(self) -> None:
        if shape := self.shape:
            if self.batch_tokens and self.batch_tokens < shape.context:
                raise InputError(
                    f"--batch-tokens cannot be less than this model's context. Use {shape.context} "
                    "or more."
                )
            return
        for name in _TRANSFORMER_ONLY:
            if getattr(self, name):
                flag = get_own_options(self)[name].flag
                raise InputError(f"{flag} does not apply to the n-gram. Add --model transformer.")

    @property
    def shape(self) -> TransformerShape | None:
        """The transformer's shape, or None for the n-gram."""
        if self.model != "transformer":
            return None
        return SHAPES[self.model_size or "tiny"]

    @property
    def wants_controls(self) -> bool:
        if self.control is None:
            return self.shape is None
        return self.control

    @property
    def text_limit(self) -> int:
        """The most bytes of text to train on."""
        if self.train_size is not None:
            return self.train_size
        return self.shape.train_bytes if self.shape else _NGRAM_TRAIN_BYTES
