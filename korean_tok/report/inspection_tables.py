"""The tables that `inspect` prints: what a tokenizer is made of, and what in it is suspect."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from korean_tok.report.tables import Table
from korean_tok.support.hangul import SYLLABLE_COUNT
from korean_tok.support.visible import make_printable

Data = Mapping[str, Any]  # what `inspect --json` prints, or a part of it

_SUSPECTS_SHOWN = 12  # of each kind
_RARE_SUSPECTS_SHOWN = 3
_MOST_MISSED = "\t\nㅋㅠ"  # the lost characters that a Korean reader would miss first


def _format_list(items: Sequence[str], limit: int = 8) -> str:
    """Return the first few items, and say how many more there are."""
    listing = " ".join(items[:limit])
    if len(items) > limit:
        listing += f" and {len(items) - limit:,} more"
    return listing


def _format_tokens(entries: Iterable[Data], limit: int = 8) -> str:
    return _format_list([entry["token"] for entry in entries], limit)


def _build_fact_table(title: str, facts: Mapping[str, str], note: str = "") -> Table:
    """Return a table with no header, whose rows are each a name and its value."""
    return Table(title, ["", ""], list(facts.items()), note, numeric=False)


def format_script_shares(scripts: Mapping[str, int]) -> str:
    """Return each script's number and share of tokens, as in `hangul 750 (75.0%), latin …`."""
    total = sum(scripts.values())
    return ", ".join(f"{name} {count:,} ({count / total:.1%})" for name, count in scripts.items())


def _format_character(char: str) -> str:
    code_point = f"U+{ord(char):04X}"
    return f"{char}({code_point})" if char.isprintable() else code_point


def _format_losses(data: Data) -> str:
    lost = sorted(data["lost_characters"], key=lambda char: char not in _MOST_MISSED)
    characters = f"{len(lost):,} of {data['characters_tried']:,} characters tried"
    if lost:
        characters += ": " + _format_list([_format_character(char) for char in lost], limit=6)
    return "; ".join([characters, *data["other_losses"]])


def _format_unreachable(data: Data) -> str:
    if data["unreachable_tokens"] is None:
        return "not checked for this kind"
    return f"{data['unreachable_tokens']:,} tokens {_format_tokens(data['unreachable'])}"


def _build_overview_table(data: Data) -> Table:
    composition = " + ".join(f"{count:,} {part}" for part, count in data["composition"].items())
    special_tokens = [f"{entry['id']}={entry['token']}" for entry in data["special_tokens"]]
    syllables = data["syllables"]
    partial_tokens = data["partial_character_tokens"]
    facts = {
        "algorithm": data["algorithm"],
        "size": f"{data['vocab_size']:,} = {composition}",
        "special tokens": _format_list(special_tokens, limit=12) or "none",
        "normalizer": "; ".join(data["normalizer"]) or "none",
        "pre-tokenizer": "; ".join(data["pre_tokenizer"]) or "none",
        "MeCab to encode": "needed" if data["needs_mecab"] else "not needed",
        "scripts": format_script_shares(data["scripts"]),
        "syllables": (
            f"of {SYLLABLE_COUNT:,}, {syllables['whole']:,} stay whole, "
            f"{syllables['in_parts']:,} are cut into parts and {syllables['lost']:,} are lost"
        ),
        "partial characters": f"{partial_tokens:,} tokens are not valid UTF-8 alone",
        "unreachable": _format_unreachable(data),
        "loses": _format_losses(data),
    }
    if not_found := data.get("not_found"):
        listing = _format_tokens(not_found)
        facts["not found"] = (
            f"{len(not_found):,} tokens came from no text that was tried: {listing}"
        )
    if record := data["record"]:
        method = record.get("method", "unknown")
        facts["its own record"] = f"method {method}, korean-tok {record.get('korean_tok')}"
    return _build_fact_table(data["name"], facts)


def _build_morpheme_use_table(data: Data) -> Table:
    """Return the verdict on whether morphemes shaped the vocabulary, with its evidence."""
    evidence = data["evidence"]
    facts = {"tokens of 2+ syllables": f"{evidence['multi_syllable_tokens']:,}"}
    if evidence["multi_syllable_tokens"]:
        examples = _format_list(evidence["noun_particle_examples"])
        not_in_dictionary = _format_list(evidence["not_in_dictionary_examples"])
        facts["read as noun + particle"] = f"{evidence['noun_particle_share']:.1%} {examples}"
        facts["in MeCab's dictionary"] = f"{evidence['dictionary_share']:.1%}"
        facts["not in it, for example"] = not_in_dictionary or "none"
        facts["byte and Latin fragments"] = f"{evidence['learnt_fragments']:,}"
    return _build_fact_table(f"Morpheme use: {data['morpheme_use']}", facts, evidence["reason"])


def _build_usage_table(usage: Data) -> Table:
    unused = usage["unused"]
    rare = usage["rare"]
    facts = {
        f"never used: {len(unused):,}": _format_tokens(unused, limit=60),
        f"used under {usage['rare_below']} times: {len(rare):,}": _format_tokens(rare, limit=60),
    }
    title = f"In the text, which comes to {usage['tokens']:,} tokens"
    note = "--json lists them all."
    if usage.get("too_small"):
        note = f"The text is too small to tell which tokens are rare. {note}"
    return _build_fact_table(title, facts, note)


def _build_suspect_table(data: Data) -> Table:
    """Return the worst suspects of each kind, which are the first in the list."""
    counts_by_kind: Counter[str] = Counter()
    rows = []
    for suspect in data["suspects"]:
        kind = suspect["kind"]
        counts_by_kind[kind] += 1
        limit = _RARE_SUSPECTS_SHOWN if kind == "rare" else _SUSPECTS_SHOWN
        if counts_by_kind[kind] <= limit:
            rows.append([str(suspect["id"]), suspect["token"], suspect["reason"]])

    totals = ", ".join(f"{count:,} {kind}" for kind, count in counts_by_kind.items()) or "none"
    note = ""
    if len(rows) < len(data["suspects"]):
        note += "--json lists them all. "
    if not data["usage"] or not data["usage"]["from_texts"]:
        note += "Pass --text with its training text to find those from repeated text."
    return Table(f"Suspects: {totals}", ["id", "token", "reason"], rows, note, numeric=False)


def build_inspection_tables(data: Data) -> Iterator[Table]:
    """Yield an inspection's tables. The one on usage is there only if a text was given."""
    yield _build_overview_table(data)
    yield _build_morpheme_use_table(data)
    if data["usage"]:
        yield _build_usage_table(data["usage"])
    yield _build_suspect_table(data)


def format_repeat_command(data: Data) -> str:
    """Return the command that made the tokenizer, on one line so that it can be copied.

    The result is empty if the tokenizer's record holds no command of ours.
    """
    record = data["record"] or {}
    words = record.get("command")
    if not isinstance(words, list) or words[:1] != ["korean-tok"]:
        return ""
    command = make_printable(shlex.join(map(str, words)))
    return f"\nTo repeat the run:\n{command} -o NEW_FOLDER\n"
