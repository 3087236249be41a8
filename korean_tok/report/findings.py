"""What a comparison shows, in plain sentences computed from its figures."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from operator import getitem
from typing import Any

from korean_tok.evaluation.references import LLAMA, RELEASED

_CAVEAT = "These figures describe how text is cut. They do not measure a model's quality."
POLYGLOT, WITH_MECAB, MECAB_VOCAB = "polyglot", "mecab+polyglot", "mecab-vocab"


def _sentences(data: Mapping[str, Any]) -> Iterator[str]:
    systems = {system["name"]: system for system in data["systems"]}
    ours = systems[POLYGLOT]
    gold = next(iter(data["gold_sets"]), "")
    against = "MeCab's own cuts" if gold and data["gold_sets"][gold]["by_mecab"] else gold

    def length(name: str) -> str:
        ratio = systems[name]["text"]["tokens"] / ours["text"]["tokens"]
        if ratio >= 2:
            return f"{ratio:.1f} times as many tokens as {POLYGLOT}"
        return f"{abs(ratio - 1):.1%} {'more' if ratio >= 1 else 'fewer'} tokens than {POLYGLOT}"

    def share(name: str, figure: str) -> str:
        return f"{systems[name]['text'][figure] or 0:.1%}"

    def f1(name: str) -> str:
        value = systems[name]["gold"].get(gold, {}).get("f1")
        return "undefined" if value is None else f"{value:.3f}"

    yield (
        f"With MeCab as a pretokenizer in training only ({POLYGLOT}), a token holds "
        f"{ours['text']['bytes_per_token']:.2f} bytes, and boundary F1 against {against} is "
        f"{f1(POLYGLOT)}. Running MeCab at encoding too gives F1 {f1(WITH_MECAB)}, with "
        f"{length(WITH_MECAB)}."
    )
    yield (
        f"MeCab's vocabulary as the vocabulary ({MECAB_VOCAB}) needs {length(MECAB_VOCAB)}. "
        f"{share(MECAB_VOCAB, 'oov_rate')} of the characters are out of its vocabulary, against "
        f"{share(POLYGLOT, 'oov_rate')}."
    )
    if LLAMA in systems:
        yield (
            f"KoAlpaca's Llama tokenizer needs {length(LLAMA)}, and breaks "
            f"{share(LLAMA, 'broken_syllable_rate')} of the syllables into bytes."
        )
    if RELEASED in systems:
        yield (
            f"The released polyglot-ko, the same recipe on another corpus, needs "
            f"{length(RELEASED)}, with F1 {f1(RELEASED)}."
        )
    yield _CAVEAT


def findings(data: Mapping[str, Any]) -> list[str]:
    """For the systems of `reproduce`."""
    return list(_sentences(data))


def _extremes(systems: Sequence[Mapping[str, Any]], *path: str) -> list[tuple[float, str]]:
    """The lowest and the highest value of a figure, each with its system, if any has one."""
    found: list[Any] = [(reduce(getitem, path, system), system["label"]) for system in systems]
    values = sorted((pair for pair in found if pair[0] is not None), key=lambda pair: pair[0])
    return values[:1] + values[1:][-1:]


def _on_gold(systems: Sequence[Mapping[str, Any]], name: str) -> Iterator[str]:
    wrong, f1 = (
        _extremes(systems, "gold", name, key) for key in ("wrong_cuts_per_100_words", "f1")
    )
    if wrong[1:] and f1 and wrong[0][0] != wrong[1][0]:
        yield (
            f"On {name}, {wrong[0][1]} makes the fewest wrong cuts, {wrong[0][0]:.1f} per 100 "
            f"words, and {wrong[1][1]} the most, {wrong[1][0]:.1f}. The best boundary F1 is "
            f"{f1[-1][0]:.3f}, by {f1[-1][1]}."
        )
    elif wrong and f1:
        yield (
            f"On {name}, {wrong[0][1]} makes {wrong[0][0]:.1f} wrong cuts per 100 words, and its "
            f"boundary F1 is {f1[0][0]:.3f}."
        )
    if tagged := _extremes(systems, "gold", name, "tagged_f1"):
        scores = " and ".join(f"{value:.3f} for {who}" for value, who in reversed(tagged))
        yield f"With restored forms and their tags, F1 on {name} is {scores}."


def _in_general(data: Mapping[str, Any]) -> Iterator[str]:
    systems = data["systems"]
    lengths = _extremes(
        [s for s in systems if s["vocab_size"]] or systems, "text", "bytes_per_token"
    )
    if lengths[1:] and (ratio := lengths[1][0] / lengths[0][0]) > 1:
        more = f"{ratio:.1f} times as many" if ratio >= 2 else f"{ratio - 1:.1%} more"
        yield (
            f"{lengths[1][1]} needs the fewest tokens, at {lengths[1][0]:.2f} bytes a token. "
            f"{lengths[0][1]} needs the most: {more}."
        )
    elif lengths:
        yield f"A token of {lengths[0][1]} holds {lengths[0][0]:.2f} bytes of this text."
    if lossy := [system["label"] for system in systems if system["text"]["lossy_lines"]]:
        yield f"Some lines do not come back whole from {', '.join(lossy)}."
    for name, about in data["gold_sets"].items():
        if not about["by_mecab"]:
            yield from _on_gold(systems, name)
        elif systems[1:]:
            pairs = combinations(range(len(systems)), 2)
            share, *pair = min((about["agreement"][a][b], a, b) for a, b in pairs)
            who = " and ".join(systems[index]["label"] for index in pair)
            yield f"With no gold, no cut is wrong. {who} agree least: on {share:.0%} of their cuts."
    yield _CAVEAT


def summary(data: Mapping[str, Any]) -> list[str]:
    """What any comparison shows."""
    return list(data.get("findings") or _in_general(data))
