"""The options of `discover`. The command's help reads them, so they import nothing heavy."""

from dataclasses import dataclass

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs.work_options import WorkOptions
from korean_tok.support.options import option


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions:
    top: int = option(1000, "N", "The most words to list.", least=1)
    min_count: int = option(5, "N", "List only words that are seen at least this often.", least=1)
    read_options: ReadOptions
    mecab: AnalyserOptions
    work: WorkOptions
