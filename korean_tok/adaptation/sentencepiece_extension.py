"""Extending a SentencePiece BPE, such as Llama's."""

import heapq
from collections.abc import Sequence

from korean_tok.adaptation import continued_bpe, missing_characters
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.llama_style import find_lowest_score
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training.text_rows import TextRows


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


def extend_sentencepiece(
    base: SentencePieceTokenizer, words: TextRows, plan: ExtensionPlan
) -> Tokenizer:
    """Return `base` with more pieces, learnt from `words`, and a `tokenizer.json` if it can be."""
    chunks = continued_bpe.select_korean_chunks(words, [GPT2], plan)
    characters, merges = missing_characters.learn_characters_and_merges(
        base, chunks, plan, lambda characters: _append_pieces(base, characters)
    )
    merged_texts = [(left + right).decode() for left, right in merges]
    extended = _append_pieces(base, merged_texts + characters)
    twin = extended.as_stock()
    if twin is not None and base.find_first_difference():
        # No SentencePiece model can give the ids of the base's merges, so none is written.
        return twin
    return SentencePieceTokenizer(extended.content, "tokenizer", twin)
