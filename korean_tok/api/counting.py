"""A corpus to counts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.corpus.corpus import CorpusLike, open_corpus
from korean_tok.corpus.counts_file import Counts
from korean_tok.counting import counter
from korean_tok.counting.count_options import CountOptions, UnitOption
from korean_tok.counting.plan import make_plan
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, parse_options


@accepts(UnitOption, CountOptions)
def count(
    corpus: CorpusLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Counts:
    """Reduce files, folders, globs, URLs or `texts` to counts. Counts among them are added.

    `output` writes the counts file directly, and `work_dir` keeps finished shards until the
    call succeeds, so that calling again resumes.
    """
    path = Path(output) if output else None
    with counter.lock_output(path):
        chosen = parse_options(CountOptions, options)
        opened = open_corpus(corpus, chosen.reading, texts)
        plan = make_plan(opened, chosen, parse_options(UnitOption, options).unit)
        return counter.start_and_count(plan, chosen.work, path)
