"""Morphemes of a text."""

from typing import Any

from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.analysers import SegmentOptions
from korean_tok.support.options import accepts, parse_options


@accepts(SegmentOptions)
def segment(text: str, **options: Any) -> list[Morpheme]:
    """Morphemes, with runs of whitespace between them. Without `tags`, they join to `text`."""
    chosen = parse_options(SegmentOptions, options)
    return list(chosen.filter_by_tags(chosen.analyser().segment_with_parts(text)))
