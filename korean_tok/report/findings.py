"""What `reproduce` shows, in plain sentences computed from its figures."""

from collections.abc import Iterator, Mapping
from typing import Any

from korean_tok.evaluation.references import LLAMA, RELEASED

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
    yield "These figures describe how text is cut. They do not measure a model's quality."


def findings(data: Mapping[str, Any]) -> list[str]:
    return list(_sentences(data))
