"""Extending a SentencePiece BPE, such as Llama's.

Such a model merges whole characters. A syllable that it lacks falls back to bytes, which never
merge. So some of the new tokens are missing syllables, and the rest are merges learnt over them.
"""

import heapq
import re
from collections.abc import Sequence

import numpy as np

from korean_tok.adaptation import continued_bpe
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.llama_style import find_lowest_score
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import token_rules
from korean_tok.training.text_rows import TextRows

# The rarest missing syllables, up to this share of all characters, are left to byte fallback.
_UNCOVERED_SHARE = 1e-4


def _append_pieces(base: SentencePieceTokenizer, texts: Sequence[str]) -> SentencePieceTokenizer:
    """Return `base` with more pieces. Each scores below all before it, and so is merged later."""
    proto = sp.parse_model(base.content)
    floor = find_lowest_score(base.proto)
    for rank, text in enumerate(texts, 1):
        proto.pieces.add(piece=text.replace(" ", "▁"), score=floor - rank, type=sp.NORMAL)
    proto.trainer_spec.vocab_size = len(proto.pieces)

    twin = base.twin
    if twin is not None:
        ids = {piece.piece: index for index, piece in enumerate(proto.pieces)}
        new_merges = [
            [left, right]
            for left, right in sp.derive_merges(proto)
            if ids[left + right] >= base.vocab_size
        ]

        def get_rank(merge: list[str]) -> float:
            return float(-proto.pieces[ids["".join(merge)]].score)

        # The lists are interleaved and not sorted, so that the twin's own merges keep their
        # order whatever the scores say.
        merges = list(heapq.merge(twin.merge_list(), new_merges, key=get_rank))
        twin = twin.with_model(vocab=ids, merges=merges)
    return SentencePieceTokenizer(proto.SerializeToString(), base.name, twin)


def _find_missing_syllables(
    base: Tokenizer, chunks: TextRows, plan: ExtensionPlan
) -> tuple[list[str], int]:
    """Return the syllables that the base lacks, commonest first, and how many are not rare."""
    counts = chunks.count_characters()
    commonest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    known = {token.raw for token in base.tokens.values()}
    missing = [
        character
        for character in map(chr, commonest_first.tolist())
        if re.match(plan.korean_pattern, character)
        and character not in known
        and not plan.excluder.excludes(character.encode())
    ]
    totals_from_rarest = np.cumsum([counts[ord(syllable)] for syllable in reversed(missing)])
    common_count = int((totals_from_rarest > _UNCOVERED_SHARE * counts.sum()).sum())
    return missing, common_count


def _rank_characters(
    base: Tokenizer, chunks: TextRows, plan: ExtensionPlan
) -> tuple[list[str], int]:
    """Return the characters that could be added, best first, and how many to start with.

    Those of the required tokens come first. The common syllables follow, in up to half of the
    slots that are left.
    """
    missing, common_count = _find_missing_syllables(base, chunks, plan)
    known = {token.text for token in base.tokens.values() if token.kind == "text"}
    required_characters = dict.fromkeys("".join(plan.required_texts))
    needed = [character for character in required_characters if character not in known]
    if len(needed) > plan.token_count:
        raise token_rules.make_no_room_error()

    half_of_rest = (plan.token_count - len(needed) + 1) // 2
    common = missing[: min(common_count, half_of_rest)]
    return list(dict.fromkeys(needed + missing)), len({*needed, *common})


def _learn_pieces(base: SentencePieceTokenizer, chunks: TextRows, plan: ExtensionPlan) -> list[str]:
    """Return the texts of the new pieces: the merged ones in their order, and then the characters.

    A small corpus may run out of merges. More syllables then take up the slots, and since they
    allow more merges too, learning starts again.
    """
    candidates, character_count = _rank_characters(base, chunks, plan)
    while True:
        characters = candidates[:character_count]
        interim = _append_pieces(base, characters)
        slots = plan.token_count - len(characters)
        merges = continued_bpe.learn_merges(interim, chunks, interim.continuing_many, slots, plan)
        shortfall = slots - len(merges)
        if shortfall == 0:
            return [(left + right).decode() for left, right in merges] + characters
        if characters == candidates:
            raise continued_bpe.make_too_few_error(plan.token_count, plan.token_count - shortfall)
        character_count += (shortfall + 1) // 2


def extend_sentencepiece(
    base: SentencePieceTokenizer, words: TextRows, plan: ExtensionPlan
) -> Tokenizer:
    """Return `base` with more pieces, learnt from `words`, and a `tokenizer.json` if it can be."""
    chunks = continued_bpe.select_korean_chunks(words, [GPT2], plan)
    extended = _append_pieces(base, _learn_pieces(base, chunks, plan))
    twin = extended.as_stock()
    if twin is not None and base.find_first_difference():
        # No SentencePiece model can give the ids of the base's merges, so none is written.
        return twin
    return SentencePieceTokenizer(extended.content, "tokenizer", twin)
