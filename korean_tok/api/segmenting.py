"""Morphemes of a text."""

from typing import Any

from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.options import accepts, parsed


@accepts(AnalyserOptions)
def segment(text: str, **options: Any) -> list[Morpheme]:
    """MeCab's morphemes, with runs of whitespace between them. They join to exactly `text`."""
    return list(parsed(AnalyserOptions, options).analyser().segment(text))
