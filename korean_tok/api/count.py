"""`count`: reduce a corpus to counts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.job_options import OutputOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.counts_file import Counts
from korean_tok.counting import counter
from korean_tok.counting.count_options import CountOptions, UnitOptions
from korean_tok.counting.plan import make_plan
from korean_tok.support import guard, output_kinds
from korean_tok.support.files import PathLike
from korean_tok.support.options import parse_options


@accepts(OutputOptions, UnitOptions, CountOptions)
def count(
    corpus: CorpusArgument | None = None,
    *,
    texts: Iterable[str] | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Counts:
    """Reduce a corpus to counts: each distinct word, its morphemes, and how often it occurs.

    Analysis is the slow step of training, so count once, and train from the counts many times.

    Args:
        corpus: Files, folders, globs or URLs of text. Any counts among them are added in.
        texts: Strings to count, beside or in place of `corpus`. They are read as a stream.
        output: A file to write the counts to directly.

    Returns:
        The `Counts`, which `train` takes as its corpus. They have the totals `texts` and `bytes`,
        and the methods `save` and `to_arrow`.

    Example:
        >>> import korean_tok as kt
        >>> counts = kt.count(texts=["학교에 간다", "책을 읽었다"])
        >>> counts.texts, counts.bytes
        (2, 32)
    """
    output_path = Path(output) if output else None
    with guard.lock_outputs((output_path, output_kinds.COUNTS), overwrite=overwrite):
        settings = parse_options(CountOptions, options)
        opened_corpus = open_corpus(corpus, settings.read_options, texts)
        plan = make_plan(opened_corpus, settings, parse_options(UnitOptions, options).unit)
        return counter.start_and_count(plan, settings.work, output_path)
