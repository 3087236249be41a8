"""Searches and filters a vocabulary, quickly enough to follow someone's typing."""

import threading
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import hangul
from korean_tok.support.visible import VISIBLE_SPACE
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary.listing import list_searchable_forms
from korean_tok.vocabulary.scripts import HANGUL, classify_script
from korean_tok.vocabulary.suspects import find_suspects

ORDERS = ("hangul", "id", "longest")
# A token's forms are kept as one string, which is several times faster to search than a list. A
# lone surrogate stands between them, since no valid text holds one.
_BETWEEN_FORMS = "\ud800"


class Entry(NamedTuple):
    """What a search needs to know of one token."""

    token_id: int
    script: str
    length: int  # in whole characters, not counting a space before them
    forms: str  # each between two separators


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


def _make_entry(token_id: int, token: Token) -> Entry:
    forms = _BETWEEN_FORMS.join(["", *list_searchable_forms(token), ""])
    return Entry(token_id, classify_script(token), measure_length(token), forms)


class VocabularyIndex:
    """One tokenizer's vocabulary, prepared for searching. Several threads may search at once."""

    def __init__(self, tokenizer: Tokenizer, analyser: Analyser) -> None:
        self._tokenizer = tokenizer
        self._analyser = analyser
        self._entries = [_make_entry(*item) for item in tokenizer.tokens.items()]
        self._suspect_kinds: dict[int, str] | None = None
        self._suspects_lock = threading.Lock()

    def find_suspect_kinds(self) -> dict[int, str]:
        """Return the worst finding against each suspect token, by its id.

        These are the suspects that a token's text shows, as `compare --vocabulary` counts them. The
        first call reads the names in MeCab's dictionary, and so takes seconds.
        """
        with self._suspects_lock:
            if self._suspect_kinds is None:
                suspects = find_suspects(
                    self._tokenizer, self._analyser, unreachable_ids=(), usage=None
                )
                self._suspect_kinds = {suspect["id"]: suspect["kind"] for suspect in suspects}
            return self._suspect_kinds

    def search(self, query: Query) -> Matches:
        entries = self._entries
        search = hangul.compose(query.search)
        wanted_id = _parse_id(search)
        if search:
            entries = [
                entry for entry in entries if search in entry.forms or entry.token_id == wanted_id
            ]
        if query.min_length is not None:
            entries = [entry for entry in entries if entry.length >= query.min_length]
        if query.max_length is not None:
            entries = [entry for entry in entries if entry.length <= query.max_length]
        if query.only_suspects:
            suspect_kinds = self.find_suspect_kinds()
            entries = [entry for entry in entries if entry.token_id in suspect_kinds]

        script_counts = Counter(entry.script for entry in entries)
        if query.script:
            entries = [entry for entry in entries if entry.script == query.script]

        if query.order == "hangul":
            entries = sorted(entries, key=lambda entry: entry.script != HANGUL)
        elif query.order == "longest":
            entries = sorted(entries, key=lambda entry: -entry.length)
        if search:
            entries = _put_exact_matches_first(entries, search, wanted_id)
        return Matches(entries, dict(script_counts.most_common()))


def _parse_id(search: str) -> int | None:
    """Return the id that a search may stand for, as `1234` and `1,234` do."""
    try:
        return int(search.replace(",", ""))
    except ValueError:
        return None


def _put_exact_matches_first(
    entries: list[Entry], search: str, wanted_id: int | None
) -> list[Entry]:
    """Put the token of that id first, and then those that are just the searched text."""
    alone = f"{_BETWEEN_FORMS}{search}{_BETWEEN_FORMS}"
    after_space = f"{_BETWEEN_FORMS}{VISIBLE_SPACE}{search}{_BETWEEN_FORMS}"

    def rank(entry: Entry) -> int:
        if entry.token_id == wanted_id:
            return 0
        if alone in entry.forms or after_space in entry.forms:
            return 1
        return 2

    return sorted(entries, key=rank)
