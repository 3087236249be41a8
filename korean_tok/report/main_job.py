"""What `reproduce` says: the findings that open its report, and the one screen that it prints.

Every sentence is computed from the comparison's figures, so another text may give another answer.
"""

import shlex
from pathlib import Path

from korean_tok.evaluation.references import (
    KOALPACA,
    MAIN_METHODS,
    MECAB_VOCAB,
    POLYGLOT,
    POLYGLOT_KO,
    WITH_MECAB,
)
from korean_tok.report.comparison_columns import Data, get_labels, list_real_golds
from korean_tok.report.comparison_tables import describe_text
from korean_tok.report.findings import CAVEAT
from korean_tok.report.tables import Table, format_number, make_paragraph

JSON_FILE = "comparison.json"
HTML_FILE = "comparison.html"

_USE_OF_MECAB = {
    POLYGLOT: "pre-tokenizer in training",
    WITH_MECAB: "pre-tokenizer always",
    MECAB_VOCAB: "vocabulary",
    KOALPACA: "none",
    POLYGLOT_KO: "pre-tokenizer in training",
}


def _index_by_name(data: Data) -> dict[str, Data]:
    return {system["name"]: system for system in data["systems"]}


def _compare_tokens(system: Data, polyglot: Data) -> str:
    """Return a phrase such as `20.0% more tokens than polyglot`."""
    ratio = system["text"]["tokens"] / polyglot["text"]["tokens"]
    if ratio >= 2:
        return f"{ratio:.1f} times as many tokens as {POLYGLOT}"
    direction = "more" if ratio >= 1 else "fewer"
    return f"{abs(ratio - 1):.1%} {direction} tokens than {POLYGLOT}"


def _get_rate(system: Data, key: str) -> float:
    return system["text"][key] or 0


def answer_main_question(data: Data) -> str:
    """Say which use of MeCab wins. The winner needs fewer tokens, and has no higher OOV rate."""
    systems = _index_by_name(data)
    polyglot = systems[POLYGLOT]
    mecab_vocab = systems[MECAB_VOCAB]
    extra_tokens = mecab_vocab["text"]["tokens"] - polyglot["text"]["tokens"]
    vocab_oov = _get_rate(mecab_vocab, "oov_rate")
    polyglot_oov = _get_rate(polyglot, "oov_rate")

    if extra_tokens > 0 and vocab_oov >= polyglot_oov:
        verdict = "On this text, as the pre-tokenizer."
    elif extra_tokens < 0 and vocab_oov <= polyglot_oov:
        verdict = "On this text, as the vocabulary."
    else:
        verdict = "On this text, neither wins."
    return (
        f"MeCab as the pre-tokenizer, or as the vocabulary? {verdict} {MECAB_VOCAB} needs "
        f"{_compare_tokens(mecab_vocab, polyglot)}, and {vocab_oov:.1%} of the characters are out "
        f"of its vocabulary (OOV), against {polyglot_oov:.1%}."
    )


def list_findings(data: Data) -> list[str]:
    """Return a sentence or two on each system, which set it against `polyglot`."""
    systems = _index_by_name(data)
    polyglot = systems[POLYGLOT]
    gold_name = next(iter(data["gold_sets"]), "")
    against = gold_name if list_real_golds(data) else "MeCab's own cuts"

    def format_f1(name: str) -> str:
        f1 = systems[name]["gold"].get(gold_name, {}).get("f1")
        return "undefined" if f1 is None else f"{f1:.3f}"

    sentences = [
        f"With MeCab as a pre-tokenizer in training only ({POLYGLOT}), a token holds "
        f"{polyglot['text']['bytes_per_token']:.2f} bytes, and boundary F1 against {against} is "
        f"{format_f1(POLYGLOT)}. Running MeCab at encoding too gives F1 {format_f1(WITH_MECAB)}, "
        f"with {_compare_tokens(systems[WITH_MECAB], polyglot)}.",
        answer_main_question(data),
    ]
    if llama := systems.get(KOALPACA):
        sentence = (
            f"KoAlpaca's Llama tokenizer needs {_compare_tokens(llama, polyglot)}, and breaks "
            f"{_get_rate(llama, 'broken_syllable_rate'):.1%} of the syllables into bytes."
        )
        if llama["is_recorded"]:
            sentence += " It could not be downloaded, so a record of its tokens was scored."
        sentences.append(sentence)
    if released := systems.get(POLYGLOT_KO):
        sentences.append(
            f"The released polyglot-ko, the same recipe on another corpus, needs "
            f"{_compare_tokens(released, polyglot)}, with F1 {format_f1(POLYGLOT_KO)}."
        )
    sentences.append(CAVEAT)
    return sentences


def _build_table(data: Data) -> Table:
    """Return the few figures that answer the question. F1 is shown only against real gold."""
    header = ["system", "use of MeCab", "vocab", "tokens", "OOV"]
    rows = [
        [
            system["label"],
            _USE_OF_MECAB[system["name"]],
            f"{system['vocab_size']:,}",
            f"{system['text']['tokens']:,}",
            format_number(system["text"]["oov_rate"], ".1%"),
        ]
        for system in data["systems"]
    ]
    if gold_names := list_real_golds(data):
        gold_name = gold_names[0]
        header.append(f"{gold_name} F1")
        for row, system in zip(rows, data["systems"], strict=True):
            row.append(format_number(system["gold"][gold_name]["f1"], ".3f"))

    note = f"{describe_text(data)}."
    if any(system["is_recorded"] for system in data["systems"]):
        note += " KoAlpaca's Llama was not downloaded, so its row is from a record of its tokens."
    return Table("", header, rows, note, numeric=False)


def _build_example(data: Data) -> Table:
    example = data["shortest_example"]
    rows = [
        [label, " ".join(tokens)]
        for label, tokens in zip(get_labels(data), example["tokens"], strict=True)
    ]
    return Table("One sentence, with ␣ for a space:", ["", ""], rows, numeric=False)


def _build_next_steps(output: Path, command: str) -> Table:
    folders = shlex.join(str(output / method) for method in MAIN_METHODS)
    rows = [
        ["Read the report", str(output / HTML_FILE)],
        ["Try any sentence", f"{command} view {folders}"],
        ["Train on your text", f"{command} train FOLDER -o mine --preset llm2"],
    ]
    return Table("What to try next:", ["", ""], rows, numeric=False)


def build_screen(data: Data, output: Path, command: str) -> list[Table]:
    """Return what the command prints. `command` is what the user typed to run korean-tok."""
    screen = [make_paragraph(answer_main_question(data)), _build_table(data)]
    if data["shortest_example"]:  # a text of blank lines has none
        screen.append(_build_example(data))
    screen.append(_build_next_steps(output, command))
    return screen
