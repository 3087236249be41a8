"""Describes a tokenizer's vocabulary for the page: one token in full, or a search's results."""

import threading
from functools import cached_property
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.decoding import is_damaged
from korean_tok.support.errors import InputError
from korean_tok.support.visible import format_token, make_printable
from korean_tok.tokenizer import bytelevel
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary.merge_tree import MergeTrees, Node
from korean_tok.vocabulary.search import Query, VocabularyIndex

PAGE_SIZE = 50


def classify_token(token: Token) -> str:
    """Return the token's `kind`, but `byte` for any token that holds part of a character."""
    return "byte" if token.text is None else token.kind


class VocabularyBrowser:
    """Answers the page's questions about one tokenizer. What each needs is built on first use."""

    def __init__(self, tokenizer: Tokenizer, analyser: Analyser) -> None:
        self._tokenizer = tokenizer
        self._analyser = analyser
        # Searches take turns, or each key would start to build the index or find the suspects anew.
        self._searching = threading.Lock()

    @cached_property
    def _index(self) -> VocabularyIndex:
        return VocabularyIndex(self._tokenizer, self._analyser)

    @cached_property
    def _merge_trees(self) -> MergeTrees:
        return MergeTrees(self._tokenizer)

    def _summarise_token(self, token_id: int) -> dict[str, Any]:
        """Return what the page needs to draw a token."""
        token = self._tokenizer.tokens[token_id]
        return {"id": token_id, "token": token.shown, "kind": classify_token(token)}

    def _describe_node(self, node: Node) -> dict[str, Any]:
        parts = [self._describe_node(part) for part in node.parts]
        return self._summarise_token(node.token_id) | {"rank": node.rank, "parts": parts}

    def describe_token(self, token_id: int) -> dict[str, Any]:
        """Return a token's bytes, its spelling in the tokenizer's file, and its tree of merges."""
        token = self._tokenizer.tokens.get(token_id)
        if token is None:
            raise InputError(f"{self._tokenizer.name} has no id {token_id}.")
        is_spelt_by_byte = self._tokenizer.byte_level and token.kind == "text"

        characters = []
        # With this handler, each byte of a partial character is decoded to a character of its own.
        for character in token.surface.decode(errors="surrogateescape"):
            encoded = character.encode(errors="surrogateescape")
            is_whole_character = not is_damaged(character)
            characters.append(
                {
                    "text": format_token(encoded) if is_whole_character else None,
                    "bytes": encoded.hex(" ").upper().split(),
                    "spelling": bytelevel.encode_bytes(encoded) if is_spelt_by_byte else None,
                }
            )
        return self._summarise_token(token_id) | {
            "spelling": make_printable(token.raw),
            "characters": characters,
            "has_merges": self._merge_trees.has_merges,
            "trees": [self._describe_node(tree) for tree in self._merge_trees.build(token_id)],
        }

    def search(self, query: Query, page: int) -> dict[str, Any]:
        """Return one page of the tokens that match. Pages count from 0, and stop at the last."""
        with self._searching:
            matches = self._index.search(query)
            suspect_kinds = self._index.suspect_kinds if query.only_suspects else {}
        last_page = max(len(matches.entries) - 1, 0) // PAGE_SIZE
        page = min(max(page, 0), last_page)
        first = page * PAGE_SIZE

        tokens = []
        for entry in matches.entries[first : first + PAGE_SIZE]:
            tokens.append(
                {
                    **self._summarise_token(entry.token_id),
                    "spelling": make_printable(self._tokenizer.tokens[entry.token_id].raw),
                    "script": entry.script,
                    "length": entry.length,
                    "suspect": suspect_kinds.get(entry.token_id),
                }
            )
        return {
            "total": len(matches.entries),
            "scripts": matches.script_counts,
            "page": page,
            "last_page": last_page,
            "first": first,
            "tokens": tokens,
        }
