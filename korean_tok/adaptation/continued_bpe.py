"""Continuing a BPE's training on Korean text, whichever format the tokenizer is in.

The corpus is first encoded with the base. The merge learner then starts from those tokens, where
training from nothing would start from bytes. So each new token is made from tokens that the old
merges really produce, and is reachable.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from korean_tok.adaptation.id_map import spell_token
from korean_tok.support import progress
from korean_tok.support.arrays import IntArray
from korean_tok.support.errors import InputError
from korean_tok.support.visible import format_token
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import index_by_raw
from korean_tok.training import splitting, token_rules
from korean_tok.training.flat_arrays import gather_rows, to_offsets
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.text_rows import TextRows

# UTF-8 that can only be, or begin, a Hangul syllable: from EA B0 80 (가) to ED 9E A3 (힣).
_SYLLABLE_BYTES = re.compile(rb"\xea[\xb0-\xbf]|[\xeb\xec]|\xed[\x80-\x9d]|\xed\x9e[\x80-\xa3]")
# UTF-8 that is, or begins, a lone letter. Those start at E3 84 B1 (ㄱ). A token may also stop at
# E3 84, which begins Bopomofo too, and nothing else.
_JAMO_BYTES = re.compile(rb"\xe3\x84([\xb1-\xbf]|\Z)|\xe3\x85")
# No UTF-8 has this byte. It stands for each token that is not ordinary text, such as a special
# token or a fallback byte, and no merge may hold it.
_UNMERGEABLE = b"\xff"
_ENCODING_BATCH = 1 << 15  # chunks

Encode = Callable[[Sequence[str]], Sequence[Sequence[int]]]


@dataclass(frozen=True)
class ExtensionPlan:
    """What to learn."""

    token_count: int
    scoring: scored_bpe.Scoring
    with_jamo: bool  # whether lone letters, as in ㅋㅋ, count as Korean
    excluder: token_rules.TokenExcluder
    required_texts: list[str]  # each must end up as one token

    @property
    def korean_pattern(self) -> str:
        """A regular expression for one character that counts as Korean."""
        return "[가-힣ㄱ-ㅣ]" if self.with_jamo else "[가-힣]"

    def is_allowed(self, token: bytes) -> bool:
        """Return whether a token may be learnt.

        It must hold Korean, so that other text keeps its ids. It may hold part of a character,
        as a step towards the whole, but not beside a whole Korean one.
        """
        text = token.decode(errors="replace")
        if "\ufffd" in text and re.search(self.korean_pattern, text):
            return False
        has_korean = _SYLLABLE_BYTES.search(token) or (self.with_jamo and _JAMO_BYTES.search(token))
        return bool(has_korean) and not self.excluder.excludes(token)


def list_split_patterns(base: Tokenizer) -> list[str]:
    """Return the patterns that the base's pre-tokenizer cuts text by, in turn."""
    if isinstance(base, StockTokenizer):
        return base.split_patterns(strict=False) or []
    return []


def append_to_bpe(
    base: StockTokenizer, merges: list[list[str]], characters: Sequence[str] = ()
) -> StockTokenizer:
    """Return `base` with more merges, a token for each, and then a token for each character.

    Both are given as the tokenizer's file writes them.
    """
    # `tokenizers` renumbers added tokens that the model lacks, so they join it to keep their ids.
    vocab = index_by_raw(base.tokens)
    texts = [left + right for left, right in merges] + list(characters)
    for index, text in enumerate(texts, max(base.tokens) + 1):
        vocab[text] = index
    return base.with_model(vocab=vocab, merges=base.merge_list() + merges)


def make_too_few_error(asked: int, possible: int) -> InputError:
    return InputError(
        f"cannot add {asked:,} tokens from this corpus: the most possible is {possible}. Lower "
        "--add, or add more Korean text."
    )


def select_korean_chunks(words: TextRows, patterns: Sequence[str], plan: ExtensionPlan) -> TextRows:
    """Pre-tokenize the words, and return the distinct chunks that hold Korean.

    The required texts follow them, with a count of 0, by which `learn_merges` knows them.
    """
    chunks = words
    for pattern in patterns:
        chunks = splitting.pre_tokenize(chunks, pattern)
    has_korean = np.asarray(pc.match_substring_regex(chunks.column(), plan.korean_pattern), bool)
    korean_chunks = chunks.take(np.flatnonzero(has_korean)).sum_duplicates()
    required = TextRows.from_texts(plan.required_texts, [0] * len(plan.required_texts))
    return TextRows.concatenate([korean_chunks, required])


def _encode_chunks(chunks: TextRows, encode: Encode) -> tuple[IntArray, IntArray]:
    """Return the chunks' ids end to end, and the offset at which each chunk's ids start."""
    texts = chunks.texts()
    id_batches = [np.zeros(0, np.int32)]
    lengths: list[int] = []
    with progress.track_stage("Encoding with the base", len(texts)) as advance:
        for start in range(0, len(texts), _ENCODING_BATCH):
            encoded = encode(texts[start : start + _ENCODING_BATCH])
            id_batches.append(np.fromiter(chain.from_iterable(encoded), np.int32))
            lengths.extend(map(len, encoded))
            advance(len(encoded))
    return np.concatenate(id_batches), to_offsets(lengths)


def _make_sequences(
    base: Tokenizer, chunks: TextRows, encode: Encode, scoring: scored_bpe.Scoring
) -> Sequences:
    """Return the chunks as the learner reads them: in the base's tokens, with their boundaries."""
    ids, offsets = _encode_chunks(chunks, encode)
    token_bytes = np.zeros(max(base.tokens) + 1, np.int64)
    for index, token in base.tokens.items():
        token_bytes[index] = len(token.surface)

    # If the base's normalizer or an unknown token changed a chunk's length, its tokens no longer
    # line up with its morpheme boundaries. Such a chunk is left out.
    encoded_bytes = np.diff(to_offsets(token_bytes[ids])[offsets])
    intact = np.flatnonzero(encoded_bytes == np.diff(chunks.offsets))
    ids = gather_rows(ids, offsets, intact)
    offsets = to_offsets(np.diff(offsets)[intact])

    # `scored_bpe` gives the kind of boundary before each byte. A token has that of its first byte.
    by_byte = scored_bpe.to_scored_sequences(chunks.take(intact), scoring)
    assert by_byte.edges is not None
    first_bytes = to_offsets(token_bytes[ids])[:-1]
    edges = by_byte.edges[first_bytes]
    return Sequences(ids, offsets, by_byte.counts, by_byte.weights, edges, by_byte.gains)


def learn_merges(
    base: Tokenizer, chunks: TextRows, encode: Encode, max_merges: int, plan: ExtensionPlan
) -> list[bpe.Merge]:
    """Return up to `max_merges` merges that follow the base's own.

    Args:
        chunks: What `select_korean_chunks` returned.
        encode: Gives the base's ids for each chunk as it stands, with no space put before it.
    """
    sequences = _make_sequences(base, chunks, encode, plan.scoring)
    token_texts = [b""] * (max(base.tokens) + 1)
    for index, token in base.tokens.items():
        token_texts[index] = spell_token(base, token) if token.kind == "text" else _UNMERGEABLE
    existing = {spell_token(base, token) for token in base.tokens.values()}

    def is_possible(token: bytes) -> bool:
        return _UNMERGEABLE not in token and token not in existing

    merges = bpe.learn_merges(
        sequences,
        token_texts,
        max_merges,
        rule=lambda token: is_possible(token) and plan.is_allowed(token),
        required=np.flatnonzero(sequences.counts == 0).tolist(),
    )

    # The merges that build a required token are forced, so the rule has not seen them.
    new_tokens = [left + right for left, right in merges]
    plan.excluder.check(new_tokens)
    impossible = [token for token in new_tokens if not is_possible(token)]
    if impossible:
        raise InputError(
            f"the merges of {base.name} cannot make a required token that holds "
            f"{format_token(impossible[0])}. Pass it as --added-token."
        )
    return merges
