"""Extending a WordPiece, such as BERT's.

WordPiece has no merges: it takes the longest token that fits. So the new tokens are learnt as
merges of the base's tokens, and only their texts are kept. A text that starts with a space opens a
word, and any other continues one: ` 학교` becomes the token 학교, and `에서` becomes ##에서.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

from korean_tok.adaptation import continued_bpe, missing_characters
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.load_checks import takes_syllables_apart
from korean_tok.tokenizer.token import index_by_raw
from korean_tok.training.text_rows import TextRows

# A word to BERT, which cuts at spaces, and around each punctuation mark, ASCII symbol and hanja.
_WORD = r"[^\s\p{P}\p{Han}$+<=>^`|~]+"
_UNUSED_SLOT = re.compile(r"\[unused\d+\]")


def _spell(base: StockTokenizer, text: str) -> str:
    """Return a text as the vocabulary writes it."""
    if text.startswith(" "):
        return text[1:]
    return f"{base.model['continuing_subword_prefix']}{text}"


def _add_tokens(base: StockTokenizer, texts: Sequence[str]) -> StockTokenizer:
    """Return `base` with a token for each text: in its unused slots first, and then at its end."""
    unused_ids = [
        index
        for index in base.ids_of_kind("text")
        if _UNUSED_SLOT.fullmatch(base.tokens[index].raw)
    ]
    free_ids = chain(unused_ids, count(max(base.tokens) + 1))

    vocab = index_by_raw(base.tokens)
    for text, index in zip(texts, free_ids, strict=False):
        if index in base.tokens:
            del vocab[base.tokens[index].raw]
        vocab[_spell(base, text)] = index
    return base.with_model(vocab=vocab)


def _list_characters(word: str) -> list[str]:
    """Return a word's characters, the first with the space that marks it as the first."""
    return [f" {word[0]}", *word[1:]]


def _count_characters(chunks: TextRows) -> dict[str, float]:
    counts = Counter(missing_characters.count_characters(chunks))
    for word, word_count in zip(chunks.texts(), chunks.counts.tolist(), strict=True):
        counts[word[0]] -= word_count
        counts[f" {word[0]}"] += word_count
    return {character: total for character, total in counts.items() if total > 0}


def _learn_texts(
    base: StockTokenizer, words: TextRows, plan: ExtensionPlan, also_required: Sequence[str] = ()
) -> list[str]:
    """Return the texts of the new tokens: the merged ones, and then the characters."""
    plan = replace(plan, required_texts=list(dict.fromkeys(map(str.strip, plan.required_texts))))
    chunks = continued_bpe.select_korean_chunks(words, [_WORD], plan)
    characters, merges = missing_characters.learn_characters_and_merges(
        base,
        chunks,
        plan,
        lambda characters: _add_tokens(base, characters),
        counts=_count_characters(chunks),
        required=chain(also_required, *map(_list_characters, plan.required_texts)),
    )
    return [(left + right).decode() for left, right in merges] + characters


def extend_wordpiece(base: StockTokenizer, words: TextRows, plan: ExtensionPlan) -> StockTokenizer:
    """Return `base` with more tokens, learnt from `words`."""
    if not takes_syllables_apart(base):
        return _add_tokens(base, _learn_texts(base, words, plan))

    # An uncased BERT reads each syllable as its jamo. The tokens are learnt from whole syllables
    # all the same, and are then written in jamo. With every jamo as well, no syllable is unknown.
    normalizer = base.document["normalizer"] | {"strip_accents": False}
    composing_base = StockTokenizer(base.document | {"normalizer": normalizer}, base.name)
    initials = {hangul.decompose(syllable)[0] for syllable in hangul.list_syllables()}
    every_jamo = [*hangul.JAMO, *(f" {initial}" for initial in sorted(initials))]
    missing_count = sum(_spell(base, jamo) not in base.vocab for jamo in every_jamo)
    if missing_count > plan.token_count:
        raise InputError(
            f"{base.name} reads syllables as jamo, and first needs {missing_count} tokens for the "
            f"jamo that it lacks. Pass --add {missing_count} or more."
        )
    texts = _learn_texts(composing_base, words, plan, every_jamo)
    return _add_tokens(base, [hangul.decompose(text) for text in texts])
