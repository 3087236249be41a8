"""Searches and filters a vocabulary, quickly enough to follow someone's typing."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary.listing import collect_searchable_forms
from korean_tok.vocabulary.scripts import HANGUL, classify_script
from korean_tok.vocabulary.suspects import find_suspects

ORDERS = ("hangul", "id", "longest")


class Entry(NamedTuple):
    """What a search needs to know of one token."""

    token_id: int
    script: str
    length: int  # in whole characters, not counting a space before them
    forms: str  # a line for each, since one string is several times faster to search than a list
    folded_text: str


@dataclass(frozen=True)
class Query:
    """What to look for. A field that is left out lets every token through."""

    search: str = ""  # a part of a token's text or of its spelling in the file, or its id
    script: str = ""
    min_length: int | None = None
    max_length: int | None = None
    only_suspects: bool = False
    order: str = "id"  # one of ORDERS; "hangul" puts the Hangul tokens first


class Matches(NamedTuple):
    entries: list[Entry]
    script_counts: dict[str, int]  # how many would match under each script, the most first


def measure_length(token: Token) -> int:
    """Count a token's whole characters. The space that opens a word is not one of them."""
    text = hangul.compose(token.surface.decode(errors="ignore"))
    if text.isspace():
        return len(text)
    return len(text.removeprefix(" "))


def _fold(text: str) -> str:
    """Remove the differences that someone who searches cannot be expected to know of.

    Those are case, SentencePiece's ▁ for a space, and what NFKC changes. A vocabulary that was
    learnt under NFKC holds ㅋ as another character than the one that a keyboard types.
    """
    return unicodedata.normalize("NFKC", text).casefold().replace("▁", " ")


def _make_entry(token_id: int, token: Token) -> Entry:
    forms = collect_searchable_forms(token)
    if token.text is None:
        forms.add(token.surface.hex(" ").upper())  # the page writes such a token as EB B0
    folded_text = _fold(token.text or "")
    return Entry(
        token_id, classify_script(token), measure_length(token), "\n".join(forms), folded_text
    )


class VocabularyIndex:
    """One tokenizer's vocabulary, prepared for searching."""

    def __init__(self, tokenizer: Tokenizer, analyser: Analyser) -> None:
        self._tokenizer = tokenizer
        self._analyser = analyser
        self._entries = [_make_entry(*item) for item in tokenizer.tokens.items()]

    @cached_property
    def suspect_kinds(self) -> dict[int, str]:
        """The worst finding against each suspect token, by its id.

        These are the suspects that a token's text shows, as `compare --vocabulary` counts them.
        Finding them takes seconds, since it reads the names in MeCab's dictionary.
        """
        suspects = find_suspects(self._tokenizer, self._analyser, unreachable_ids=(), usage=None)
        return {suspect["id"]: suspect["kind"] for suspect in suspects}

    def search(self, query: Query) -> Matches:
        entries = self._entries
        search = hangul.compose(query.search)
        if search:
            entries = _keep_matches(entries, search)
        if query.min_length is not None:
            entries = [entry for entry in entries if entry.length >= query.min_length]
        if query.max_length is not None:
            entries = [entry for entry in entries if entry.length <= query.max_length]
        if query.only_suspects:
            entries = [entry for entry in entries if entry.token_id in self.suspect_kinds]

        script_counts = Counter(entry.script for entry in entries)
        if query.script:
            entries = [entry for entry in entries if entry.script == query.script]

        if query.order == "hangul":
            entries = sorted(entries, key=lambda entry: entry.script != HANGUL)
        elif query.order == "longest":
            entries = sorted(entries, key=lambda entry: -entry.length)
        if search:
            entries = _put_exact_matches_first(entries, search)
        return Matches(entries, dict(script_counts.most_common()))


def _parse_id(search: str) -> int | None:
    """Return the id that a search may stand for, as `1234` and `1,234` do."""
    try:
        return int(search.replace(",", ""))
    except ValueError:
        return None


def _keep_matches(entries: list[Entry], search: str) -> list[Entry]:
    wanted_id = _parse_id(search)
    folded = _fold(search)
    return [
        entry
        for entry in entries
        if search in entry.forms or folded in entry.folded_text or entry.token_id == wanted_id
    ]


def _put_exact_matches_first(entries: list[Entry], search: str) -> list[Entry]:
    """Put the token of that id first, and then those that are just the searched text."""
    wanted_id = _parse_id(search)
    folded = _fold(search)

    def rank(entry: Entry) -> int:
        if entry.token_id == wanted_id:
            return 0
        if search in entry.forms.split("\n") or entry.folded_text.removeprefix(" ") == folded:
            return 1
        return 2

    return sorted(entries, key=rank)
