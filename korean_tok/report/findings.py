"""Says what a comparison shows, in plain sentences that are computed from its figures."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from korean_tok.evaluation.references import KOALPACA, POLYGLOT_KO
from korean_tok.report.comparison_cells import Data, KeyPath, get_at, get_labels

# The names of the systems that `reproduce` trains.
POLYGLOT = "polyglot"
WITH_MECAB = "mecab+polyglot"
MECAB_VOCAB = "mecab-vocab"

# A system that loses more of the text than this is not ranked, since the loss flatters its figures.
_MAX_LOST_SHARE = 0.001

_CAVEAT = "These figures describe how text is cut. They do not measure a model's quality."


def summarise_reproduction(data: Data) -> list[str]:
    """Return the findings of `reproduce`, which sets each of its systems against `polyglot`."""
    systems = {system["name"]: system for system in data["systems"]}
    gold_name = next(iter(data["gold_sets"]), "")
    against = gold_name
    if gold_name and data["gold_sets"][gold_name]["by_mecab"]:
        against = "MeCab's own cuts"

    def format_tokens(name: str) -> str:
        ratio = systems[name]["text"]["tokens"] / systems[POLYGLOT]["text"]["tokens"]
        if ratio >= 2:
            return f"{ratio:.1f} times as many tokens as {POLYGLOT}"
        direction = "more" if ratio >= 1 else "fewer"
        return f"{abs(ratio - 1):.1%} {direction} tokens than {POLYGLOT}"

    def format_rate(name: str, key: str) -> str:
        return f"{systems[name]['text'][key] or 0:.1%}"

    def format_f1(name: str) -> str:
        f1 = systems[name]["gold"].get(gold_name, {}).get("f1")
        return "undefined" if f1 is None else f"{f1:.3f}"

    sentences = [
        f"With MeCab as a pretokenizer in training only ({POLYGLOT}), a token holds "
        f"{systems[POLYGLOT]['text']['bytes_per_token']:.2f} bytes, and boundary F1 against "
        f"{against} is {format_f1(POLYGLOT)}. Running MeCab at encoding too gives F1 "
        f"{format_f1(WITH_MECAB)}, with {format_tokens(WITH_MECAB)}."
    ]
    sentences.append(
        f"MeCab's vocabulary as the vocabulary ({MECAB_VOCAB}) needs {format_tokens(MECAB_VOCAB)}. "
        f"{format_rate(MECAB_VOCAB, 'oov_rate')} of the characters are out of its vocabulary, "
        f"against {format_rate(POLYGLOT, 'oov_rate')}."
    )
    if KOALPACA in systems:
        sentences.append(
            f"KoAlpaca's Llama tokenizer needs {format_tokens(KOALPACA)}, and breaks "
            f"{format_rate(KOALPACA, 'broken_syllable_rate')} of the syllables into bytes."
        )
    if POLYGLOT_KO in systems:
        sentences.append(
            f"The released polyglot-ko, the same recipe on another corpus, needs "
            f"{format_tokens(POLYGLOT_KO)}, with F1 {format_f1(POLYGLOT_KO)}."
        )
    sentences.append(_CAVEAT)
    return sentences


class _Ranked(NamedTuple):
    value: float
    label: str


def _rank(systems: Sequence[Data], path: KeyPath) -> list[_Ranked]:
    """Return the systems to which a figure applies, from its lowest value to its highest."""
    ranking = []
    for system in systems:
        value = get_at(system, path)
        if value is not None:
            ranking.append(_Ranked(value, system["label"]))
    return sorted(ranking, key=lambda ranked: ranked.value)


def _get_lost_share(system: Data, gold_name: str | None = None) -> float:
    """Return the share that a system loses of a gold set or, with no name, of the text."""
    lost_share = system["lost_share"]
    return (lost_share["gold"][gold_name] if gold_name else lost_share["text"]) or 0


def _keep_whole(systems: Sequence[Data], gold_name: str | None = None) -> list[Data]:
    return [system for system in systems if _get_lost_share(system, gold_name) <= _MAX_LOST_SHARE]


def _describe_losses(systems: Sequence[Data], gold_name: str | None = None) -> Iterator[str]:
    for system in systems:
        share = _get_lost_share(system, gold_name)
        if share <= _MAX_LOST_SHARE:
            continue
        if gold_name is None:
            yield (
                f"{system['label']} loses {share:.1%} of the text's characters, which it drops or "
                "encodes as unknown. That flatters its figures, so it is not ranked."
            )
        elif share != _get_lost_share(system):  # otherwise the gold is the text, and it was said
            yield f"{system['label']} loses {share:.1%} of {gold_name}, so it is not ranked there."


def _describe_text(all_systems: Sequence[Data]) -> Iterator[str]:
    systems = _keep_whole(all_systems)
    # An analyser has no vocabulary to fit into, so it is ranked only if there is no tokenizer.
    tokenizers = [system for system in systems if system["vocab_size"]]
    ranking = _rank(tokenizers or systems, ("text", "bytes_per_token"))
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
    lossy = [system["label"] for system in all_systems if system["text"]["lossy_lines"]]
    if lossy:
        yield f"Some lines do not come back whole from {', '.join(lossy)}."
    yield from _describe_losses(all_systems)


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


def _describe_tags(systems: Sequence[Data], gold_name: str) -> Iterator[str]:
    ranking = _rank(systems, ("gold", gold_name, "tagged_f1"))
    if not ranking:
        return
    scores = f"{ranking[-1].value:.3f} for {ranking[-1].label}"
    if len(ranking) > 1:
        scores += f" and {ranking[0].value:.3f} for {ranking[0].label}"
    yield f"With restored forms and their tags, F1 on {gold_name} is {scores}."


def _describe_agreement(labels: Sequence[str], agreement: Sequence[Sequence[float]]) -> str:
    pairs = combinations(range(len(labels)), 2)
    first, second = min(pairs, key=lambda pair: agreement[pair[0]][pair[1]])
    return (
        f"With no gold, no cut is wrong. {labels[first]} and {labels[second]} agree least: on "
        f"{agreement[first][second]:.0%} of their cuts."
    )


def summarise(data: Data) -> list[str]:
    """Return the findings of any comparison: those that `reproduce` stored, or general ones."""
    if data.get("findings"):
        return list(data["findings"])
    systems = data["systems"]
    sentences = list(_describe_text(systems))
    for gold_name, gold_set in data["gold_sets"].items():
        if not gold_set["by_mecab"]:
            ranked = _keep_whole(systems, gold_name)
            sentences += _describe_cuts(ranked, gold_name)
            sentences += _describe_tags(ranked, gold_name)
            sentences += _describe_losses(systems, gold_name)
        elif len(systems) > 1:
            sentences.append(_describe_agreement(get_labels(data), gold_set["agreement"]))
    sentences.append(_CAVEAT)
    return sentences
