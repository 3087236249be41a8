"""Gathers all that `inspect` reports about a tokenizer, as data that can be written as JSON."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary import reachability
from korean_tok.vocabulary.morpheme_use import judge_morpheme_use
from korean_tok.vocabulary.scripts import PARTIAL_CHARACTER, count_scripts
from korean_tok.vocabulary.suspects import find_suspects
from korean_tok.vocabulary.usage import ENOUGH_USES_PER_TOKEN, RARE_BELOW, Usage

FORMAT = 1
_COMPOSITION_ORDER = ("special", "added", "bytes", "characters", "merges", "pieces")


def inspect(tokenizer: Tokenizer, analyser: Analyser, usage: Usage | None) -> dict[str, Any]:
    """Return the report that `inspect --json` prints.

    `analyser` reads the tokens as Korean. `usage` is how a corpus uses them, if one was given.
    """
    scripts = count_scripts(tokenizer)
    normalizer, pre_tokenizer = tokenizer.stages()
    unreachable_ids, not_found_ids = _find_unproduced(tokenizer, usage)
    syllable_groups = reachability.group_syllables_by_coverage(tokenizer)
    losses = reachability.find_losses(tokenizer)
    verdict, evidence = judge_morpheme_use(tokenizer, analyser)
    special_ids = tokenizer.ids_of_kind("special", "unknown", "added")
    return {
        "format": FORMAT,
        "name": tokenizer.name,
        "algorithm": tokenizer.algorithm,
        "vocab_size": tokenizer.vocab_size,
        "needs_mecab": tokenizer.needs_mecab,
        "composition": _count_composition(tokenizer),
        "special_tokens": _describe_tokens(tokenizer, special_ids),
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "scripts": scripts,
        "syllables": {name: len(group) for name, group in syllable_groups.items()},
        "partial_character_tokens": scripts.get(PARTIAL_CHARACTER, 0),
        "unreachable_tokens": None if unreachable_ids is None else len(unreachable_ids),
        "unreachable": _describe_tokens(tokenizer, unreachable_ids or ()),
        "not_found": _describe_tokens(tokenizer, not_found_ids),
        "characters_tried": losses.characters_tried,
        "lost_characters": losses.characters,
        "other_losses": losses.sequences,
        "morpheme_use": verdict,
        "evidence": evidence,
        "usage": None if usage is None else _summarise_usage(tokenizer, usage),
        "suspects": find_suspects(
            tokenizer, analyser, set(unreachable_ids or ()), usage, set(not_found_ids)
        ),
        "record": tokenizer.record or None,
    }


def _find_unproduced(
    tokenizer: Tokenizer, usage: Usage | None
) -> tuple[list[int] | None, list[int]]:
    """Return the tokens that no text can give, and the others that no text was found for.

    The first is None for a kind of tokenizer that cannot be checked.
    """
    ids = reachability.find_tokens_not_produced(tokenizer)
    if ids is None:
        return None, []
    if usage is not None:
        ids = [token_id for token_id in ids if usage.counts[token_id] == 0]
    proven_ids = reachability.prove_unreachable(tokenizer, ids)
    return proven_ids, sorted(set(ids) - set(proven_ids))


def _count_composition(tokenizer: Tokenizer) -> dict[str, int]:
    """Count the tokens of each origin, as in 30,003 = 7 special + 256 bytes + 29,740 merges."""
    merges = tokenizer.merges()
    counts = Counter(
        _classify_origin(token_id, token, merges, tokenizer.byte_level)
        for token_id, token in tokenizer.tokens.items()
    )
    return {origin: counts[origin] for origin in _COMPOSITION_ORDER if counts[origin]}


def _classify_origin(
    token_id: int, token: Token, merged_ids: Container[int], is_byte_level: bool
) -> str:
    if token.kind in ("special", "unknown"):
        return "special"
    if token.kind == "added":
        return "added"
    if token.kind == "byte" or (is_byte_level and len(token.surface) == 1):
        return "bytes"
    if token_id in merged_ids:
        return "merges"
    if len(token.text or "") == 1:
        return "characters"
    return "pieces"


def _describe_tokens(tokenizer: Tokenizer, ids: Iterable[int]) -> list[dict[str, Any]]:
    return [{"id": token_id, "token": tokenizer.tokens[token_id].shown} for token_id in ids]


def _summarise_usage(tokenizer: Tokenizer, usage: Usage) -> dict[str, Any]:
    """List the ordinary tokens that a corpus never uses, and those it seldom uses, rarest first."""
    counts = usage.counts.tolist()
    ordinary_ids = tokenizer.ids_of_kind("text")
    unused_ids = [token_id for token_id in ordinary_ids if counts[token_id] == 0]
    rare_ids = [token_id for token_id in ordinary_ids if 0 < counts[token_id] < RARE_BELOW]
    rare_ids.sort(key=lambda token_id: counts[token_id])
    rare_tokens = _describe_tokens(tokenizer, rare_ids)
    for entry in rare_tokens:
        entry["count"] = counts[entry["id"]]
    is_too_small = usage.is_too_small()
    if is_too_small:
        log.warning(
            "The text is too small to tell which tokens are rare, so none is a suspect for that. "
            "It has %s tokens. Give a text of about %s, if possible the tokenizer's training text.",
            f"{sum(counts):,}",
            f"{ENOUGH_USES_PER_TOKEN * len(ordinary_ids):,}",
        )
    return {
        "tokens": sum(counts),
        "too_small": is_too_small,
        "from_texts": bool(usage.in_texts.any()),
        "rare_below": RARE_BELOW,
        "unused": _describe_tokens(tokenizer, unused_ids),
        "rare": rare_tokens,
    }
