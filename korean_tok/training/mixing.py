"""`--mix`: a corpus as portions, each of which is scaled to its share of the bytes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from korean_tok.corpus.corpus import Corpus, CorpusLike, open_corpora
from korean_tok.corpus.counts_file import Counts
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log
from korean_tok.training.train_options import Shares


@dataclass(frozen=True)
class Portion:
    corpus: Corpus
    name: str = "the corpus"
    share: float = 0  # of the bytes; it is 0 where nothing is mixed


def open_portions(
    corpus: CorpusLike | None, texts: Iterable[str] | None, options: ReadOptions, mix: Shares
) -> list[Portion]:
    """Return a portion for each source of --mix. The rest of the corpus takes what is left."""
    rest, *sources = open_corpora([corpus, *(path for path, _ in mix)], options, texts)
    if not mix:
        return [Portion(rest)]

    portions = [
        Portion(source, path, share) for source, (path, share) in zip(sources, mix, strict=True)
    ]
    total_share = sum(portion.share for portion in portions)
    rest = rest.subtract(sources)
    if not rest.has_text and not rest.counts:
        return [replace(portion, share=portion.share / total_share) for portion in portions]
    if total_share > 1 - 1e-9:
        raise InputError(
            f"the --mix shares add to {total_share:g}, which leaves nothing for the rest of the "
            "corpus. Make them add to less than 1."
        )
    return [Portion(rest, "the rest", 1 - total_share), *portions]


def compute_scales(portions: Sequence[Portion], all_counts: Sequence[Counts]) -> list[float]:
    """Return what each portion's counts must be multiplied by, to give it its share."""
    total_bytes = sum(counts.bytes for counts in all_counts)
    return [
        portion.share * total_bytes / counts.bytes if portion.share else 1
        for portion, counts in zip(portions, all_counts, strict=True)
    ]


def report_shares(
    portions: Sequence[Portion], all_counts: Sequence[Counts], loaded_bytes: Sequence[float]
) -> list[dict[str, Any]]:
    """Log the shares that were reached once rare words were dropped, and return their record."""
    scales = compute_scales(portions, all_counts)
    phrases = []
    record = []
    for portion, counts, size, scale in zip(
        portions, all_counts, loaded_bytes, scales, strict=True
    ):
        share = size / (sum(loaded_bytes) or 1)
        phrases.append(f"{portion.name} {share:.1%} (weight {scale:.3g})")
        record.append({"source": Path(portion.name).name, "bytes": counts.bytes, "share": share})
    log.info("Shares of the bytes reached: %s.", ", ".join(phrases))
    return record
