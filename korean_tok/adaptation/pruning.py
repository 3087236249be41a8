"""Pruning: which tokens to keep.

A BPE token is made from two others, so it is pruned from its leaves inward: a token goes only
when no kept token is made from it, and its uses then pass to its two parts. In Unigram and
WordPiece every token is a leaf.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from korean_tok.adaptation import renumbering
from korean_tok.adaptation.adapt_options import PruneOptions
from korean_tok.corpus.corpus import Corpus
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.options import get_given
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.training import token_rules
from korean_tok.vocabulary.reach import unreachable
from korean_tok.vocabulary.usage import measure_usage

Parents = Mapping[int, tuple[int, int]]


def _parents(base: StockTokenizer | sp.SentencePieceTokenizer) -> Parents:
    """The two tokens that each is really made from. Several merges may be able to spell it."""
    if base.family is not Family.BPE:
        return {}
    stock = base if isinstance(base, StockTokenizer) else base.twin
    merges = stock.merge_list() if stock else sp.merges_of(getattr(base, "proto", None))
    if stock and len(merges) == len(made := stock.merges()):
        return made
    ranks = {(left, right): rank for rank, (left, right) in reversed(list(enumerate(merges)))}
    ids, found = {base.tokens[index].raw: index for index in base.tokens}, {}
    for index in base.ids_of_kind("text"):
        parts = list(base.tokens[index].raw)
        while joints := [(ranks[p], at) for at, p in enumerate(pairwise(parts)) if p in ranks]:
            if len(parts) == 2:
                found[index] = ids[parts[0]], ids[parts[1]]
            at = min(joints)[1]
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return found


def _alphabet(base: Tokenizer, used: Iterable[int]) -> tuple[set[int], set[int]]:
    """The tokens that must stay, and those that are worth keeping though the corpus lacks them.

    With no bytes to fall back to, a character that is dropped becomes unknown.
    """
    ordinary = {index: base.tokens[index] for index in base.ids_of_kind("text")}
    fixed = set(base.tokens) - set(ordinary) | set(base.role_ids().values())
    if base.byte_level:
        return fixed | {i for i, token in ordinary.items() if len(token.surface) == 1}, set()
    singles = {i: text for i, token in ordinary.items() if len(text := token.text or "") == 1}
    if len(base.ids_of_kind("byte")) == 256:
        return fixed | {index for index, char in singles.items() if char == " "}, set()
    seen = set("".join(base.tokens[index].text or "" for index in used))
    needed = {index for index, char in singles.items() if char in seen or char == " "}
    likely = {
        index for index, char in singles.items() if char.isascii() or hangul.count_korean(char)
    }
    return fixed | needed, likely - needed


def _with_descendants(ids: set[int], parents: Parents) -> set[int]:
    while more := {i for i, pair in parents.items() if i not in ids and ids.intersection(pair)}:
        ids = ids | more
    return ids


def _kept(
    every: Iterable[int],
    uses: dict[int, float],
    parents: Parents,
    fixed: set[int],
    size: int | None,
) -> tuple[set[int], float]:
    """The tokens that are left, and how many uses the others had. Of equals, the later goes."""
    kept, moved = set(every), 0.0
    children = Counter(parent for index in kept for parent in parents.get(index, ()))
    leaves = [(uses[i], -i) for i in kept - fixed if not children[i]]
    heapq.heapify(leaves)
    while leaves and (len(kept) > size if size else leaves[0][0] <= 0):
        count, negated = heapq.heappop(leaves)
        kept.remove(-negated)
        moved += max(count, 0)
        for parent in parents.get(-negated, ()):
            uses[parent] += max(count, 0)
            children[parent] -= 1
            if not children[parent] and parent not in fixed:
                heapq.heappush(leaves, (uses[parent], -parent))
    return kept, moved


def prune(base: Tokenizer, corpus: Corpus, options: PruneOptions) -> Tokenizer:
    if base.family is Family.LOOKUP or not isinstance(
        base, StockTokenizer | sp.SentencePieceTokenizer
    ):
        raise InputError(
            f"{base.name} cannot be pruned: it is {base.algorithm}"
            f"{', run with MeCab' * base.needs_mecab}. Give a BPE, a Unigram or a WordPiece."
        )
    size, excluded = options.vocab_size, token_rules.Excluded(options.exclusions)
    if size and size > base.vocab_size:
        raise InputError(f"--vocab-size {size} is more than the {base.vocab_size} of {base.name}.")
    counts = measure_usage(base, corpus).counts
    uses = {index: float(counts[index]) for index in base.tokens}
    parents, (fixed, likely) = _parents(base), _alphabet(base, filter(uses.get, uses))
    barred = {i for i in base.ids_of_kind("text") if excluded(base.tokens[i].surface)}
    barred = _with_descendants(barred, parents)
    steps = {parent for pair in parents.values() for parent in pair}
    doubtful = (i for i in (uses if size else likely) if not uses[i] and i not in steps)
    lost = set(unreachable(base, doubtful) or ()) - set(base.role_ids().values())
    uses |= dict.fromkeys(likely - lost, 0.5)
    possible = set(base.tokens) - barred - lost
    kept, moved = _kept(possible, uses, parents, fixed, size)
    if size and len(kept) != size:
        limit = "least" if len(kept) > size else "most"
        raise InputError(
            f"{base.name} cannot be cut to {size:,} tokens: with its special tokens, what keeps "
            f"this text whole, and no token that is excluded or unreachable, it has at {limit} "
            f"{len(kept)}. Pass --vocab-size {len(kept)}."
        )
    if (moved := int(moved) + sum(int(counts[index]) for index in barred)) > 0:
        log.info(
            "Tokens that made up %.2f%% of the corpus's are now cut into parts.",
            100 * moved / counts.sum(),
        )
    else:
        log.info("The corpus is cut exactly as before.")
    pruned = renumbering.with_only(base, kept)
    pruned.name = f"{base.name}-{len(kept)}"
    pruned.record = {
        "method": "prune",
        "vocab_size": pruned.vocab_size,
        "base": {"name": Path(base.name).name, "vocab_size": base.vocab_size},
        "options": token_rules.recorded(get_given(options.exclusions)),
        "corpus": {"tokens": int(counts.sum())},
    }
    return pruned
