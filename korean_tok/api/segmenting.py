"""Morphemes of a text."""

from typing import Any

from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.analysers import SegmentOptions
from korean_tok.options import accepts, parsed


@accepts(SegmentOptions)
def segment(text: str, **options: Any) -> list[Morpheme]:
    """Morphemes, with runs of whitespace between them. Without `tags`, they join to `text`."""
    chosen = parsed(SegmentOptions, options)
    return list(chosen.kept(chosen.analyser().in_full(text)))
