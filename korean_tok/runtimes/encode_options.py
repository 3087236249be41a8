"""The options of `encode-corpus`."""

from dataclasses import dataclass

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs.work_options import WorkOptions
from korean_tok.support.options import option


@dataclass(frozen=True, kw_only=True)
class EncodeOptions:
    """The format of the ids, and the tokens that go around each text."""

    to: str = option(
        "parquet",
        None,
        "The format of the ids: Parquet files with the column input_ids, or Megatron's ids.bin "
        "and ids.idx.",
        choices=("parquet", "megatron"),
    )
    eos: str | None = option(
        None, "TOKEN", "The token that ends each text; by default, the tokenizer's EOS."
    )
    add_special_tokens: bool = option(False, None, "Open each text with the tokenizer's BOS.")
    read_options: ReadOptions
    mecab: AnalyserOptions
    work: WorkOptions
