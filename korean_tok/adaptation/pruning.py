"""`prune`: choosing which of a tokenizer's tokens to keep for a corpus.

A BPE token is made by merging two others, its parents, and can be produced only while they exist.
So a BPE is pruned from its leaves inward: a token goes only when no kept token is made from it.
Its uses then pass to its parents, since wherever the corpus had 학교, it will now have 학 and 교.
In Unigram and WordPiece every token is a leaf.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from korean_tok.adaptation import renumbering
from korean_tok.adaptation.adapt_options import PruneOptions
from korean_tok.adaptation.held_out import report_held_out
from korean_tok.adaptation.kept_scripts import find_tokens_of_scripts
from korean_tok.corpus.corpus import Corpus
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.options import get_given_values
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.training import token_rules
from korean_tok.vocabulary.merge_tree import MergeTrees
from korean_tok.vocabulary.reachability import find_tokens_not_produced
from korean_tok.vocabulary.usage import measure_usage

_Prunable = StockTokenizer | sp.SentencePieceTokenizer
_Parents = Mapping[int, tuple[int, int]]

# The uses that a spare character is credited with. It then outlasts the tokens that the corpus
# never uses, and goes before any that it does.
_SPARE_CHARACTER_USES = 0.5


def _require_prunable(base: Tokenizer) -> _Prunable:
    if base.family is not Family.LOOKUP and isinstance(base, _Prunable):
        return base
    with_mecab = ", run with MeCab" if base.needs_mecab else ""
    raise InputError(
        f"{base.name} cannot be pruned: it is {base.algorithm}{with_mecab}. Give a BPE, a Unigram "
        "or a WordPiece."
    )


def _find_parents(base: _Prunable) -> _Parents:
    """Return the two tokens that each BPE token is really made from."""
    listed_parents = base.merges()
    if len(listed_parents) == len(base.list_merge_ids()):  # no token has a choice of merges
        return listed_parents
    trees = MergeTrees(base)
    parents = {}
    for index in base.ids_of_kind("text"):
        if pair := trees.find_parents(index):
            parents[index] = pair
    return parents


def _find_alphabet(base: Tokenizer, used_ids: Iterable[int]) -> tuple[set[int], set[int]]:
    """Return the tokens that must stay, and the spare characters, which stay while there is room.

    Special tokens must stay, and so must whatever keeps text from becoming unknown. With bytes to
    fall back to, the bytes do that. Without them a dropped character is lost, so the corpus's own
    must stay, and the other ASCII and Korean ones are the spares.
    """
    ordinary = {index: base.tokens[index] for index in base.ids_of_kind("text")}
    required = (base.tokens.keys() - ordinary.keys()) | set(base.role_ids().values())
    if base.byte_level:
        required.update(index for index, token in ordinary.items() if len(token.surface) == 1)
        return required, set()

    characters = {}
    for index, token in ordinary.items():
        text = token.text
        if text is not None and len(text) == 1:
            characters[index] = text
    has_byte_fallback = len(base.ids_of_kind("byte")) == 256
    if has_byte_fallback:
        required.update(index for index, character in characters.items() if character == " ")
        return required, set()

    corpus_characters = set("".join(base.tokens[index].text or "" for index in used_ids))
    spare = set()
    for index, character in characters.items():
        if character in corpus_characters or character == " ":
            required.add(index)
        elif character.isascii() or hangul.count_korean(character):
            spare.add(index)
    return required, spare


def _find_excluded(
    base: Tokenizer, excluder: token_rules.TokenExcluder, parents: _Parents
) -> set[int]:
    """Return the tokens that the user excludes, and every token that is made from one of those."""
    excluded = {
        index for index in base.ids_of_kind("text") if excluder.excludes(base.tokens[index].surface)
    }
    while True:
        children = {
            index
            for index, pair in parents.items()
            if index not in excluded and not excluded.isdisjoint(pair)
        }
        if not children:
            return excluded
        excluded |= children


def _find_unreachable(base: Tokenizer, unused_ids: Iterable[int], parents: _Parents) -> set[int]:
    """Return those tokens that no text was found for, and that serve no merge and no role."""
    parent_ids = {parent for pair in parents.values() for parent in pair}
    leaves = [index for index in unused_ids if index not in parent_ids]
    return set(find_tokens_not_produced(base, leaves) or ()) - set(base.role_ids().values())


def _drop_leaves(
    candidates: set[int],
    required: set[int],
    uses: dict[int, float],
    parents: _Parents,
    size: int | None,
) -> set[int]:
    """Drop the least used leaf until `size` tokens are left or, with no size, none is unused.

    Returns the tokens that are left. `uses` is updated.
    """
    kept = set(candidates)
    child_counts = Counter(parent for index in kept for parent in parents.get(index, ()))
    # Ids are negated in the heap, so that of two equally used tokens the later one goes first.
    leaves = [(uses[index], -index) for index in kept - required if child_counts[index] == 0]
    heapq.heapify(leaves)

    while leaves:
        leaf_uses, negated_id = heapq.heappop(leaves)
        is_done = leaf_uses > 0 if size is None else len(kept) <= size
        if is_done:
            break
        leaf = -negated_id
        kept.remove(leaf)
        for parent in parents.get(leaf, ()):
            uses[parent] += leaf_uses
            child_counts[parent] -= 1
            if child_counts[parent] == 0 and parent not in required:
                heapq.heappush(leaves, (uses[parent], -parent))
    return kept


def _check_size(base: Tokenizer, size: int | None, kept_count: int) -> None:
    if size is not None and kept_count != size:
        bound = "least" if kept_count > size else "most"
        raise InputError(
            f"{base.name} cannot be cut to {size:,} tokens: with its special tokens, what keeps "
            f"this text whole, any --keep-script, and no token that is excluded or unreachable, it "
            f"has at {bound} {kept_count}. Pass --vocab-size {kept_count}."
        )


def _log_outcome(base: Tokenizer, corpus: Corpus, recut_share: float) -> None:
    """Say how the corpus is now cut, and claim no more than the corpus can show."""
    if recut_share > 0:
        percent = 100 * recut_share
        log.info("Tokens that made up %.2f%% of the corpus's are now cut into parts.", percent)
    elif not corpus.counts:
        log.info("The corpus is cut exactly as before.")
    elif base.encode("a") == base.continuing("a"):
        log.info("The words of the counts are cut exactly as before.")
    else:
        # It puts a space in front of a text, and counts do not always show which word came first.
        log.info(
            "Every token that the counts use is kept. The start of a text may be cut otherwise; "
            "to rule that out, give the text itself."
        )


def prune(base: Tokenizer, corpus: Corpus, held_out: Corpus, options: PruneOptions) -> Tokenizer:
    """Return `base` without the tokens that the corpus does not need, or cut to an exact size."""
    base = _require_prunable(base)
    if not (corpus.arguments or corpus.has_text or corpus.counts):
        raise InputError(
            "prune needs a corpus, to see which tokens it uses. Give files of text or counts, or "
            "texts=[…] in Python."
        )
    size = options.vocab_size
    excluder = token_rules.TokenExcluder(options.exclusions)
    if size is not None and size > base.vocab_size:
        raise InputError(f"--vocab-size {size} is more than the {base.vocab_size} of {base.name}.")

    token_texts = [hangul.compose(token.text or "") for token in base.tokens.values()]
    token_rules.warn_of_unmatched(options.exclusions, [pa.array(token_texts)], "token")

    counts = measure_usage(base, corpus).counts
    uses = {index: float(counts[index]) for index in base.tokens}
    used_ids = {index for index in uses if uses[index] != 0}
    parents = _find_parents(base)
    required, spare = _find_alphabet(base, used_ids)
    of_scripts = find_tokens_of_scripts(base, options.keep_script)
    required |= of_scripts

    # Excluded and unreachable tokens go whatever the size is. Testing for reach is slow, so only
    # the unused tokens that might stay are tested. With no size, those are just the spares.
    excluded = _find_excluded(base, excluder, parents)
    might_stay = spare if size is None else set(base.tokens)
    unreachable_ids = _find_unreachable(base, might_stay - used_ids - of_scripts, parents)
    for index in spare - unreachable_ids:
        uses[index] = _SPARE_CHARACTER_USES

    candidates = set(base.tokens) - excluded - unreachable_ids
    kept = _drop_leaves(candidates, required, uses, parents, size)
    _check_size(base, size, len(kept))

    recut_uses = sum(int(counts[index]) for index in used_ids - kept)
    _log_outcome(base, corpus, recut_uses / counts.sum())

    pruned = renumbering.keep_only(base, kept)
    pruned.name = f"{base.name}-{len(kept)}"
    pruned.record = {
        "method": "prune",
        "vocab_size": pruned.vocab_size,
        "base": {"name": Path(base.name).name, "vocab_size": base.vocab_size},
        "options": token_rules.redact_options(get_given_values(options.exclusions)),
        "corpus": {"tokens": int(counts.sum())},
        "held_out": report_held_out(base, pruned, held_out),
    }
    if options.keep_script:
        pruned.record["options"]["keep_script"] = list(options.keep_script)
    return pruned
