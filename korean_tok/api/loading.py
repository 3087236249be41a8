"""Tokenizers by name."""

from typing import Any

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, parse_options
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer


@accepts(AnalyserOptions)
def load(name: PathLike, *, offline: bool = False, **options: Any) -> Tokenizer:
    """A folder, a file, a hub id, `koalpaca` or `polyglot-ko`; `mecab+` before any runs MeCab."""
    return loader.load(name, parse_options(AnalyserOptions, options).analyser(), offline=offline)
