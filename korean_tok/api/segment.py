"""`segment`: cut a text into morphemes."""

from typing import Any

from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.analysers import SegmentOptions
from korean_tok.api.keywords import accepts
from korean_tok.support.options import parse_options


@accepts(SegmentOptions)
def segment(text: str, **options: Any) -> list[Morpheme]:
    """Cut a text into morphemes, each with its part-of-speech tag.

    Args:
        text: The text itself, not the name of a file.

    Returns:
        The morphemes, with each run of whitespace between them under the tag "SP". Without `tags`,
        they join to exactly `text`. Each unpacks to `text`, `tag`, `start` and `end`. It also has
        `parts`, its restored forms, and `guessed`, which is true if the dictionary lacks it.

    Example:
        >>> import korean_tok as kt
        >>> [(morpheme.text, morpheme.tag) for morpheme in kt.segment("방에 간다")]
        [('방', 'NNG'), ('에', 'JKB'), (' ', 'SP'), ('간다', 'VV+EC')]
    """
    settings = parse_options(SegmentOptions, options)
    morphemes = settings.build_analyser().segment_with_parts(text)
    return list(settings.filter_by_tags(morphemes))
