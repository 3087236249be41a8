"""A corpus as portions, each with its share of the bytes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from korean_tok.corpus.reading import ReadOptions
from korean_tok.corpus.sources import check_overrides
from korean_tok.counting.counts import Counts
from korean_tok.counting.inputs import Corpus, Inputs
from korean_tok.support.errors import InputError
from korean_tok.support.files import Paths
from korean_tok.support.progress import log
from korean_tok.training.train_options import Shares


@dataclass(frozen=True)
class Portion:
    name: str
    inputs: Inputs
    share: float = 0  # of the bytes; 0 where nothing is mixed


def portions_of(
    corpus: Corpus | None,
    texts: Iterable[str] | None,
    options: ReadOptions,
    mix: Shares = (),
    beside: Paths | None = None,
) -> list[Portion]:
    """Each source in `mix` with its share; the rest of the corpus takes what is left."""
    rest = Inputs.find(corpus, texts, options)
    mixed = [Portion(path, Inputs.find(path, None, options), share) for path, share in mix]
    if options.read_as:
        every = [rest, Inputs.find(beside, None, options), *(one.inputs for one in mixed)]
        check_overrides(options, (file for inputs in every for file in inputs.files))
    if not mix:
        return [Portion("the corpus", rest)]
    rest, total = rest.without(one.inputs for one in mixed), sum(share for _, share in mix)
    if not rest.has_text and not rest.earlier:
        return [replace(one, share=one.share / total) for one in mixed]
    if total > 1 - 1e-9:
        raise InputError(
            f"the --mix shares add to {total:g}, which leaves nothing for the rest of the corpus. "
            "Make them add to less than 1."
        )
    return [Portion("the rest", rest, 1 - total), *mixed]


def scales(portions: Sequence[Portion], counted: Sequence[Counts]) -> list[float]:
    """What each portion's counts are multiplied by, to give it its share."""
    total = sum(counts.bytes for counts in counted)
    return [p.share * total / c.bytes or 1 for p, c in zip(portions, counted, strict=True)]


def shares_reached(
    portions: Sequence[Portion], counted: Sequence[Counts], weights: Sequence[float]
) -> list[dict[str, Any]]:
    """Say and record what the shares came to, once rare words were dropped."""
    shares = [weight / (sum(weights) or 1) for weight in weights]
    rows = list(zip(portions, counted, shares, scales(portions, counted), strict=True))
    said = (f"{one.name} {share:.1%} (weight {scale:.3g})" for one, _, share, scale in rows)
    log.info("Shares of the bytes reached: %s.", ", ".join(said))
    return [
        {"source": Path(one.name).name, "bytes": counts.bytes, "share": share}
        for one, counts, share, _ in rows
    ]
