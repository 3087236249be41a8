"""The options of `encode-corpus`."""

from dataclasses import dataclass

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs.work_options import WorkOptions
from korean_tok.support.options import option


@dataclass(frozen=True, kw_only=True)
class EncodeOptions:
    to: str = option("parquet", None, "The format of the ids.", choices=("parquet", "megatron"))
    eos: str | None = option(None, "TOKEN", "Ends each text, in place of the tokenizer's EOS.")
    add_special_tokens: bool = option(False, None, "Open each text with the tokenizer's BOS.")
    reading: ReadOptions
    mecab: AnalyserOptions
    work: WorkOptions
