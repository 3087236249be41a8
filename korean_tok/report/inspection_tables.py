"""An inspection, in plain words."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from korean_tok.report.tables import Table
from korean_tok.support.hangul import SYLLABLE_COUNT
from korean_tok.support.visible import make_printable


def _some(items: Sequence[str], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return " ".join(items[:most]) + more


def _shown(entries: Iterable[Mapping[str, Any]]) -> list[str]:
    return [entry["token"] for entry in entries]


def script_shares(scripts: Mapping[str, int]) -> str:
    total = sum(scripts.values())
    return ", ".join(f"{name} {count:,} ({count / total:.1%})" for name, count in scripts.items())


def _losses(data: Mapping[str, Any]) -> str:
    lost = data["lost_characters"]
    # What a Korean reader would miss first comes first.
    ordered = sorted(lost, key=lambda char: char not in "\t\nㅋㅠ")
    names = [
        f"{char}(U+{ord(char):04X})" if char.isprintable() else f"U+{ord(char):04X}"
        for char in ordered
    ]
    said = f"{len(lost):,} of {data['characters_tried']:,} characters tried"
    return "; ".join([f"{said}: {_some(names, 6)}" if lost else said, *data["other_losses"]])


def _facts(data: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    parts = " + ".join(f"{count:,} {part}" for part, count in data["composition"].items())
    specials = [f"{entry['id']}={entry['token']}" for entry in data["special_tokens"]]
    syllables, unreachable = data["syllables"], data["unreachable_tokens"]
    yield "algorithm", data["algorithm"]
    yield "size", f"{data['vocab_size']:,} = {parts}"
    yield "special tokens", _some(specials, 12) or "none"
    yield "normalizer", "; ".join(data["normalizer"]) or "none"
    yield "pre-tokenizer", "; ".join(data["pre_tokenizer"]) or "none"
    yield "MeCab to encode", "needed" if data["needs_mecab"] else "not needed"
    yield "scripts", script_shares(data["scripts"])
    yield (
        "syllables",
        f"of {SYLLABLE_COUNT:,}, {syllables['whole']:,} stay whole, {syllables['in_parts']:,} are "
        f"cut into parts and {syllables['lost']:,} are lost",
    )
    yield (
        "partial characters",
        f"{data['partial_character_tokens']:,} tokens are not valid UTF-8 alone",
    )
    listed = f"{unreachable or 0:,} tokens {_some(_shown(data['unreachable']))}"
    yield "unreachable", "not checked for this kind" if unreachable is None else listed
    yield "loses", _losses(data)
    if record := data["record"]:
        yield (
            "its own record",
            f"method {record.get('method', 'unknown')}, korean-tok {record.get('korean_tok')}",
        )


def _evidence(evidence: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "tokens of 2+ syllables", f"{evidence['multi_syllable_tokens']:,}"
    if evidence["multi_syllable_tokens"]:
        examples, outside = (
            evidence["noun_particle_examples"],
            evidence["not_in_dictionary_examples"],
        )
        yield "read as noun + particle", f"{evidence['noun_particle_share']:.1%} {_some(examples)}"
        yield "in MeCab's dictionary", f"{evidence['dictionary_share']:.1%}"
        yield "not in it, for example", _some(outside) or "none"
        yield "byte and Latin fragments", f"{evidence['learnt_fragments']:,}"


def _suspects(data: Mapping[str, Any]) -> Table:
    """The worst of each kind."""
    kinds: Counter[str] = Counter()
    rows = []
    for entry in data["suspects"]:
        kinds[entry["kind"]] += 1
        if kinds[entry["kind"]] <= (3 if entry["kind"] == "rare" else 12):
            rows.append((str(entry["id"]), entry["token"], entry["reason"]))
    title = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items()) or "none"
    note = "--json lists them all. " * (len(rows) < kinds.total())
    note += "Pass --text with its training text to find those from repeated text." * (
        not (data["usage"] or {}).get("from_texts")
    )
    return Table(f"Suspects: {title}", ["id", "token", "reason"], rows, note, numeric=False)


def inspection_tables(data: Mapping[str, Any]) -> Iterator[Table]:
    yield Table(data["name"], ["", ""], list(_facts(data)), numeric=False)
    title, evidence = f"Morpheme use: {data['morpheme_use']}", data["evidence"]
    yield Table(title, ["", ""], list(_evidence(evidence)), evidence["reason"], numeric=False)
    if usage := data["usage"]:
        rows = [
            (f"{label}: {len(usage[key]):,}", _some(_shown(usage[key]), 60))
            for key, label in (
                ("unused", "never used"),
                ("rare", f"used under {usage['rare_below']} times"),
            )
        ]
        title = f"In the text, which comes to {usage['tokens']:,} tokens"
        yield Table(title, ["", ""], rows, "--json lists them all.", numeric=False)
    yield _suspects(data)


def repeating(data: Mapping[str, Any]) -> str:
    """The command of a folder's record, on one line so that it can be copied."""
    words = (data["record"] or {}).get("command")
    if not isinstance(words, list) or words[:1] != ["korean-tok"]:
        return ""
    return f"\nTo repeat the run:\n{make_printable(shlex.join(map(str, words)))} -o NEW_FOLDER\n"
