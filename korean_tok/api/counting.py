"""A corpus to counts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.corpus.sources import check_overrides
from korean_tok.counting import counter
from korean_tok.counting.count_options import CountOptions, UnitOption
from korean_tok.counting.counts import Counts
from korean_tok.counting.inputs import Corpus, Inputs
from korean_tok.support.files import PathLike
from korean_tok.support.options import accepts, parse_options


@accepts(UnitOption, CountOptions)
def count(
    corpus: Corpus | None = None,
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
    with counter.claimed(path):
        chosen = parse_options(CountOptions, options)
        inputs = Inputs.find(corpus, texts, chosen.reading)
        check_overrides(chosen.reading, inputs.files)
        job = counter.job_for(inputs, chosen, parse_options(UnitOption, options).unit)
        return counter.count_alone(inputs, job, chosen, path)
