"""Sharing out the new slots between syllables and merges, for a base that is not byte-level.

Such a base builds its tokens from whole characters. A syllable that it lacks falls back to bytes,
which never merge, or becomes the unknown token. So some of the new tokens are missing syllables,
and the rest are merges learnt over them.

WordPiece has two tokens for a character: one that opens a word, and one that continues it. Here
the first is written with a space before it, and each counts as a character of its own.
"""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from korean_tok.adaptation import continued_bpe
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.adaptation.id_map import spell_token
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import token_rules
from korean_tok.training.methods.bpe import Merge
from korean_tok.training.text_rows import TextRows

# The rarest missing syllables, up to this share of all characters, are left out.
_UNCOVERED_SHARE = 1e-4
# With no bytes to fall back to, they are lost. No merge gets a slot until the loss is this low.
_MAX_LOST_SHARE = 1e-3


def count_characters(chunks: TextRows) -> dict[str, float]:
    counts = chunks.count_characters()
    return {chr(code): float(counts[code]) for code in np.flatnonzero(counts).tolist()}


def _rank_characters(
    base: Tokenizer, counts: Mapping[str, float], required: Iterable[str], plan: ExtensionPlan
) -> tuple[list[str], int]:
    """Return the characters that could be added, best first, and how many to start with.

    The required ones come first. The common syllables follow, in up to half of the slots that are
    left, or in more if text would otherwise be lost.
    """
    known = {
        spell_token(base, token).decode(errors="replace")
        for token in base.tokens.values()
        if token.kind != "byte"
    }
    needed = [character for character in dict.fromkeys(required) if character not in known]
    if len(needed) > plan.token_count:
        raise token_rules.make_no_room_error()
    missing = [
        character
        for character in sorted(counts, key=lambda character: -counts[character])
        if re.search(plan.korean_pattern, character)
        and character not in known
        and not plan.excluder.excludes(character.encode())
    ]

    # For each missing syllable, how many characters stay uncovered without it and all rarer ones.
    uncovered = np.cumsum([counts[syllable] for syllable in reversed(missing)])
    total = sum(counts.values())
    free_slots = plan.token_count - len(needed)
    count = min(int((uncovered > _UNCOVERED_SHARE * total).sum()), (free_slots + 1) // 2)
    if not base.ids_of_kind("byte"):
        count_against_loss = int((uncovered > _MAX_LOST_SHARE * total).sum())
        count = max(count, min(count_against_loss, free_slots))
    return list(dict.fromkeys(needed + missing)), len({*needed, *missing[:count]})


def learn_characters_and_merges(
    base: Tokenizer,
    chunks: TextRows,
    plan: ExtensionPlan,
    add_characters: Callable[[list[str]], Tokenizer],
    *,
    counts: Mapping[str, float] | None = None,
    required: Iterable[str] | None = None,
) -> tuple[list[str], list[Merge]]:
    """Return the characters to add and the merges over them, `plan.token_count` in all.

    A small corpus may run out of merges. More syllables then take up the slots, and since they
    allow more merges too, learning starts again.

    Args:
        add_characters: Returns the base with these characters as further tokens.
        counts: How often each character occurs. By default they are counted in `chunks`.
        required: The characters that the result must have, whatever their counts are. By default
            they are those of the plan's required texts.
    """
    if counts is None:
        counts = count_characters(chunks)
    if required is None:
        required = "".join(plan.required_texts)
    candidates, character_count = _rank_characters(base, counts, required, plan)
    while True:
        characters = candidates[:character_count]
        interim = add_characters(characters)
        slots = plan.token_count - len(characters)
        merges = continued_bpe.learn_merges(interim, chunks, interim.continuing_many, slots, plan)
        shortfall = slots - len(merges)
        if shortfall == 0:
            return characters, merges
        if characters == candidates:
            raise continued_bpe.make_too_few_error(plan.token_count, plan.token_count - shortfall)
        character_count += (shortfall + 1) // 2
