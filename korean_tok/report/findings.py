"""Says what a comparison shows, in plain sentences that are computed from its figures."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from korean_tok.evaluation import noise
from korean_tok.evaluation.comparison import FIGURES, MECAB_GOLD
from korean_tok.report.columns import KeyPath, get_at
from korean_tok.report.comparison_columns import (
    MAX_LOST_SHARE,
    NOISE_HEADINGS,
    RATIO_CAVEAT,
    SPEED,
    Data,
    get_labels,
    get_lost_share,
    has_tokenizers,
    is_ranked,
    is_tokenizer,
    list_real_golds,
)

CAVEAT = "These figures describe how text is cut. They do not measure a model's quality."
_SAMPLE_NOTE = "No text was given, so the figures from text are of a small model-written sample."
_ANALYSERS_CAVEAT = (
    "Analysers differ in what they take a morpheme to be, so these figures also measure how near "
    "each one's conventions are to the gold's."
)


class _Ranked(NamedTuple):
    value: float
    label: str


def _sort_by(systems: Sequence[Data], path: KeyPath) -> list[_Ranked]:
    """Return the systems to which a figure applies, from its lowest value to its highest."""
    ranking = []
    for system in systems:
        value = get_at(system, path)
        if value is not None:
            ranking.append(_Ranked(value, system["label"]))
    return sorted(ranking, key=lambda ranked: ranked.value)


def _rank(systems: Sequence[Data], path: KeyPath) -> list[_Ranked]:
    """Do the same, but for only the systems that may be called the best in that figure."""
    return _sort_by([system for system in systems if is_ranked(system, path)], path)


def _describe_losses(systems: Sequence[Data], gold_name: str | None = None) -> Iterator[str]:
    for system in systems:
        share = get_lost_share(system, gold_name)
        if share <= MAX_LOST_SHARE:
            continue
        if gold_name is None:
            yield (
                f"{system['label']} loses {share:.1%} of the text's characters, which it drops or "
                "encodes as unknown. That flatters its figures, so it is not ranked."
            )
        elif share != get_lost_share(system):  # otherwise the gold is the text, and it was said
            yield f"{system['label']} loses {share:.1%} of {gold_name}, so it is not ranked there."


def _describe_text(systems: Sequence[Data]) -> Iterator[str]:
    ranking = _rank(systems, ("text", "bytes_per_token"))
    if ranking:
        worst = ranking[0]
        best = ranking[-1]
        if best.value > worst.value:
            ratio = best.value / worst.value
            more = f"{ratio:.1f} times as many" if ratio >= 2 else f"{ratio - 1:.1%} more"
            yield (
                f"{best.label} needs the fewest tokens, at {best.value:.2f} bytes a token. "
                f"{worst.label} needs the most: {more}."
            )
        else:
            yield f"A token of {worst.label} holds {worst.value:.2f} bytes of this text."
    lossy = [system["label"] for system in systems if system["text"]["lossy_lines"]]
    if lossy:
        yield f"Some lines do not come back whole from {', '.join(lossy)}."
    yield from _describe_losses(systems)


def _describe_cuts(systems: Sequence[Data], gold_name: str) -> Iterator[str]:
    by_wrong_cuts = _rank(systems, ("gold", gold_name, "wrong_cuts_per_100_words"))
    by_f1 = _rank(systems, ("gold", gold_name, "f1"))
    if not by_wrong_cuts or not by_f1:
        return
    fewest = by_wrong_cuts[0]
    most = by_wrong_cuts[-1]
    if fewest.value != most.value:
        yield (
            f"On {gold_name}, {fewest.label} makes the fewest wrong cuts, {fewest.value:.1f} per "
            f"100 words, and {most.label} the most, {most.value:.1f}. The best boundary F1 is "
            f"{by_f1[-1].value:.3f}, by {by_f1[-1].label}."
        )
    else:
        best = by_f1[-1]
        yield (
            f"On {gold_name}, {best.label} makes {fewest.value:.1f} wrong cuts per 100 words, "
            f"and its boundary F1 is {best.value:.3f}."
        )


def _describe_morphemes(systems: Sequence[Data], gold_name: str) -> Iterator[str]:
    """An analyser that loses text is ranked too, since what it loses is scored as missed."""
    clauses = []
    for key in ("morpheme_f1", "tagged_f1"):
        ranking = _rank(systems, ("gold", gold_name, key))
        if ranking:
            best, worst = ranking[-1], ranking[0]
            clause = f"{FIGURES[key].heading} is {best.value:.3f} for {best.label}"
            if len(ranking) > 1 and best.value == worst.value:
                clause = f"{FIGURES[key].heading} is {best.value:.3f} for all that are scored"
            elif len(ranking) > 1:
                clause += f" at best, and {worst.value:.3f} for {worst.label} at worst"
            clauses.append(clause)
    if clauses:
        yield f"On {gold_name}, {'; '.join(clauses)}."


def _describe_speed(systems: Sequence[Data]) -> Iterator[str]:
    ranking = _rank(systems, SPEED)
    if len(ranking) > 1:
        fastest, slowest = ranking[-1], ranking[0]
        yield (
            f"{fastest.label} is the fastest analyser here, at {fastest.value:,.0f} KB a second, "
            f"and {slowest.label} the slowest, at {slowest.value:,.0f}."
        )


def _describe_failures(systems: Sequence[Data]) -> Iterator[str]:
    for system in systems:
        if failed := get_at(system, ("text", "failed_lines")):
            yield f"{system['label']} gives no result for {failed:,} of the text's lines."


def _describe_range(systems: Sequence[Data], path: KeyPath, number_format: str) -> str | None:
    """Return `between 3 (a) and 5 (b)`, or `3` if all agree, or None if none has the figure."""
    ranking = _sort_by(systems, path)
    if not ranking:
        return None
    low = format(ranking[0].value, number_format)
    high = format(ranking[-1].value, number_format)
    if low == high:
        return low
    return f"between {low} ({ranking[0].label}) and {high} ({ranking[-1].label})"


def _describe_optional_measures(systems: Sequence[Data]) -> Iterator[str]:
    tokenizers = list(filter(is_tokenizer, systems))
    if counts := _describe_range(tokenizers, ("vocabulary", "hangul_tokens"), ","):
        yield f"The number of Hangul tokens is {counts}."
    if ratios := _describe_range(tokenizers, ("parallel", "korean_per_english"), ".2f"):
        yield f"Korean takes {ratios} times the tokens of the same text in English. {RATIO_CAVEAT}"
    for kind in ("typos", noise.NFD):
        if extra := _describe_range(tokenizers, ("noise", "text", kind, "extra_tokens"), ",.1%"):
            yield f"With {NOISE_HEADINGS[kind]}, the tokens grow by {extra}."


def _describe_agreement(data: Data) -> Iterator[str]:
    labels = get_labels(data)
    agreement = get_at(data, ("gold_sets", MECAB_GOLD, "agreement"))
    if agreement is None or len(labels) < 2:
        return
    pairs = combinations(range(len(labels)), 2)
    first, second = min(pairs, key=lambda pair: agreement[pair[0]][pair[1]])
    agree = "agree least:" if len(labels) > 2 else "agree"
    yield (
        f"With no gold, no cut is wrong. {labels[first]} and {labels[second]} {agree} on "
        f"{agreement[first][second]:.0%} of their cuts."
    )


def _summarise_analysers(data: Data) -> Iterator[str]:
    systems = data["systems"]
    gold_names = list_real_golds(data)
    for gold_name in gold_names:
        yield from _describe_morphemes(systems, gold_name)
    yield from _describe_speed(systems)
    yield from _describe_failures(systems)
    if gold_names:
        yield _ANALYSERS_CAVEAT
    else:
        yield from _describe_losses(systems)
        yield from _describe_agreement(data)
        yield "To have their accuracy scored, pass a gold set, as in --gold klue."


def _summarise_tokenizers(data: Data) -> Iterator[str]:
    systems = data["systems"]
    if data.get("text_is_sample"):
        yield _SAMPLE_NOTE
    yield from _describe_text(systems)
    yield from _describe_failures(systems)
    for gold_name in list_real_golds(data):
        yield from _describe_cuts(systems, gold_name)
        yield from _describe_morphemes(systems, gold_name)
        yield from _describe_losses(systems, gold_name)
    yield from _describe_agreement(data)
    yield from _describe_optional_measures(systems)
    yield CAVEAT


def summarise(data: Data) -> list[str]:
    """Return the findings of any comparison: those that `reproduce` stored, or general ones."""
    if data.get("findings"):
        return list(data["findings"])
    if has_tokenizers(data):
        return list(_summarise_tokenizers(data))
    return list(_summarise_analysers(data))
