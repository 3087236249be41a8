"""What a tokenizer is, as plain data."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.vocabulary import reach
from korean_tok.vocabulary.morpheme_use import morpheme_use
from korean_tok.vocabulary.scripts import PARTIAL, script_counts
from korean_tok.vocabulary.suspects import RARE, suspects
from korean_tok.vocabulary.usage import Usage

FORMAT = 1


def _composition(tokenizer: Tokenizer) -> dict[str, int]:
    merged, byte_level = tokenizer.merges(), tokenizer.byte_level
    parts: Counter[str] = Counter()
    for index, token in tokenizer.tokens.items():
        if token.kind in ("special", "unknown", "added"):
            parts["added" if token.kind == "added" else "special"] += 1
        elif token.kind == "byte" or (byte_level and len(token.surface) == 1):
            parts["bytes"] += 1
        elif index in merged:
            parts["merges"] += 1
        else:
            parts["characters" if len(token.text or "") == 1 else "pieces"] += 1
    order = ("special", "added", "bytes", "characters", "merges", "pieces")
    return {part: parts[part] for part in order if parts[part]}


def _listed(tokenizer: Tokenizer, ids: Iterable[int]) -> list[dict[str, Any]]:
    return [{"id": index, "token": tokenizer.tokens[index].shown} for index in ids]


def _usage(tokenizer: Tokenizer, usage: Usage) -> dict[str, Any]:
    uses = Counter(dict(enumerate(usage.counts.tolist())))
    rare = [index for index in tokenizer.ids_of_kind("text") if uses[index] < RARE]
    return {
        "tokens": uses.total(),
        "from_texts": bool(usage.in_texts.any()),
        "rare_below": RARE,
        "unused": _listed(tokenizer, (index for index in rare if not uses[index])),
        "rare": [
            entry | {"count": uses[entry["id"]]}
            for entry in _listed(tokenizer, sorted(filter(uses.get, rare), key=uses.__getitem__))
        ],
    }


def inspect(tokenizer: Tokenizer, analyser: Analyser, usage: Usage | None) -> dict[str, Any]:
    scripts, (normalizer, pre_tokenizer) = script_counts(tokenizer), tokenizer.stages()
    unreachable = reach.unreachable(tokenizer)
    lost, tried, other_losses = reach.lost_characters(tokenizer)
    verdict, evidence = morpheme_use(tokenizer, analyser)
    return {
        "format": FORMAT,
        "name": tokenizer.name,
        "algorithm": tokenizer.algorithm,
        "vocab_size": tokenizer.vocab_size,
        "needs_mecab": tokenizer.needs_mecab,
        "composition": _composition(tokenizer),
        "special_tokens": _listed(tokenizer, tokenizer.ids_of_kind("special", "unknown", "added")),
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "scripts": scripts,
        "syllables": reach.syllable_coverage(tokenizer),
        "partial_character_tokens": scripts.get(PARTIAL, 0),
        "unreachable_tokens": None if unreachable is None else len(unreachable),
        "unreachable": _listed(tokenizer, unreachable or ()),
        "characters_tried": tried,
        "lost_characters": lost,
        "other_losses": other_losses,
        "morpheme_use": verdict,
        "evidence": evidence,
        "usage": usage and _usage(tokenizer, usage),
        "suspects": suspects(tokenizer, analyser, set(unreachable or ()), usage),
        "record": tokenizer.record or None,
    }
