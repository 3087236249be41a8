"""Works out the merges by which a BPE makes one of its tokens.

In SentencePiece and tiktoken, several merges may spell one token: 도서관 is both 도서 + 관 and
도 + 서관. Only running the merges shows which is used. The text around a token does not change the
merges inside it, so it is enough to run them on that token's own bytes or characters.
"""

from itertools import pairwise
from typing import NamedTuple

from korean_tok.tokenizer.base import Tokenizer


class Node(NamedTuple):
    """A token in a tree of merges. A leaf is a symbol of the alphabet, and has no parts."""

    token_id: int
    parts: tuple["Node", ...] = ()
    rank: int | None = None  # of the merge that joins the parts, counting from 0


class MergeTrees:
    """Builds the tree of any token of one tokenizer."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._merges = tokenizer.list_merge_ids()
        self.has_merges = bool(self._merges)
        self._merge_by_result = {merge.result: merge for merge in self._merges}
        # A pair that is listed twice keeps its later rank, as it does in `tokenizers`.
        self._rank_by_pair = {
            (merge.left, merge.right): rank for rank, merge in enumerate(self._merges)
        }

    def _split_into_symbols(self, token_id: int) -> list[int]:
        """Undo merges until none is left. Whichever are undone, the symbols are the same."""
        merge = self._merge_by_result.get(token_id)
        if merge is None:
            return [token_id]
        return self._split_into_symbols(merge.left) + self._split_into_symbols(merge.right)

    def build(self, token_id: int) -> list[Node]:
        """Merge the token's symbols as far as the BPE does, and return the trees that result.

        That is one tree, which is a lone leaf if no merge makes the token. If the merges take
        another way and never reach the token, there is a tree for each piece at which they stop.
        """
        nodes = [Node(symbol) for symbol in self._split_into_symbols(token_id)]
        while len(nodes) > 1:
            pairs = pairwise(node.token_id for node in nodes)
            candidates = [
                (self._rank_by_pair[pair], position)
                for position, pair in enumerate(pairs)
                if pair in self._rank_by_pair
            ]
            if not candidates:
                break
            rank, position = min(candidates)
            parts = (nodes[position], nodes[position + 1])
            nodes[position : position + 2] = [Node(self._merges[rank].result, parts, rank)]
        return nodes

    def find_parents(self, token_id: int) -> tuple[int, int] | None:
        """Return the two tokens whose merge makes this one, if the merges reach it."""
        trees = self.build(token_id)
        if len(trees) > 1 or not trees[0].parts:
            return None
        left, right = trees[0].parts
        return left.token_id, right.token_id
