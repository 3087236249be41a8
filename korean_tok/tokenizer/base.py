"""The interface that every kind of tokenizer has."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from korean_tok.corpus.decoding import is_damaged
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import folder, offsets
from korean_tok.tokenizer.settings import Settings
from korean_tok.tokenizer.token import Kind, Token


class Family(Enum):
    """How a tokenizer cuts text. The values are the model types of `tokenizer.json`."""

    BPE = "BPE"
    UNIGRAM = "Unigram"
    WORDPIECE = "WordPiece"
    LOOKUP = "WordLevel"


class Encoding(NamedTuple):
    """Ids, readable tokens, and each token's `(start, end)` in the text's characters."""

    ids: list[int]
    tokens: list[str]
    offsets: list[tuple[int, int]]


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(
            f"this takes one text, not a {type(text).__name__}. Use encode_batch for many."
        )
    if is_damaged(text):
        raise InputError("the text is not valid Unicode. Decode it with its right encoding.")
    return text


class Tokenizer(ABC):
    """A tokenizer of any format. Get one from `korean_tok.train` or `korean_tok.load`.

    Public: `name`, `vocab_size`, `needs_mecab`, `encode`, `encode_batch`, `decode`,
    `tokenize` and `save`.
    """

    name = "tokenizer"
    needs_mecab = False
    algorithm: str  # for people to read; code asks the attributes below
    family: Family
    byte_level = False  # whether its alphabet is the 256 bytes
    cuts_jamo = False  # whether a cut inside a syllable falls between two of its letters
    context_free = True  # whether a token's own text is enough to give that token

    def __init__(self) -> None:
        self.record: dict[str, Any] = {}  # how it was made
        self.companions: dict[str, bytes] = {}  # files that are saved beside it unchanged

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}: {self.vocab_size:,} tokens>"

    @abstractmethod
    def _tokens(self) -> dict[int, Token]: ...

    @abstractmethod
    def _encode(self, text: str, add_special_tokens: bool) -> list[int]: ...

    @abstractmethod
    def _decode(self, ids: list[int]) -> str: ...

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """The files that define it."""

    @abstractmethod
    def stages(self) -> tuple[list[str], list[str]]:
        """Its normalizer and its pre-tokenizer, in plain words."""

    def merges(self) -> dict[int, tuple[int, int]]:
        """The two parents of each token that a merge makes."""
        return {}

    def continuing(self, text: str) -> list[int]:
        """Encode text that goes on from other text, so that no space is put before it."""
        return self._encode(text, False)

    def encode_inside_word(self, text: str) -> list[int]:
        return self.continuing(text)

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._encode(text, False) for text in texts]

    def continuing_many(self, texts: Sequence[str]) -> list[list[int]]:
        return list(map(self.continuing, texts))

    def _encode_many_as_text(self, texts: Sequence[str]) -> list[list[int]]:
        """As its library encodes when told to leave special tokens unmatched, if it can be."""
        return self.encode_many(texts)

    @cached_property
    def _specials(self) -> tuple[re.Pattern[str], set[int]]:
        ids = self.ids_of_kind("special")
        return compile_any_of(self.tokens[index].raw for index in ids), set(ids)

    def _as_text(self, texts: Sequence[str]) -> list[list[int]]:
        """A special token that is matched all the same is cut after its first character."""
        (spelt, specials), encoded = self._specials, self._encode_many_as_text(texts)
        for number, text in enumerate(texts if spelt.search("\n".join(texts)) else ()):
            if spelt.search(text) and not specials.isdisjoint(encoded[number]):
                cuts = [0, *(match.start() + 1 for match in spelt.finditer(text)), len(text)]
                first, *others = (text[start:end] for start, end in pairwise(cuts))
                encoded[number] = list(chain(self.encode(first), *self.continuing_many(others)))
        return encoded

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
    ) -> list[list[int]]:
        """The ids of each text. With `split_special_tokens`, text that spells one stays text."""
        if isinstance(texts, str):
            raise InputError("encode_batch takes a list of texts. Use encode for one.")
        given = list(map(_checked, texts))
        encoded = self._as_text(given) if split_special_tokens else self.encode_many(given)
        if not add_special_tokens:
            return encoded
        before, after = self.frame()
        return [before + ids + after for ids in encoded]

    @cached_property
    def tokens(self) -> dict[int, Token]:
        return dict(sorted(self._tokens().items()))

    @property
    def vocab_size(self) -> int:
        return len(self.tokens)

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        """The ids of a text. Text that spells a special token gives that token, as in stock use."""
        return self._encode(_checked(text), add_special_tokens)

    def decode(self, ids: Iterable[int]) -> str:
        """The text of ids, special tokens included."""
        try:
            given = list(map(int, ids))
        except (TypeError, ValueError) as error:
            raise InputError("decode takes the ids of one text, as whole numbers.") from error
        for index in given:
            if index not in self.tokens:
                raise InputError(
                    f"{self.name} has no id {index}. Its ids end at {max(self.tokens)}."
                )
        return self._decode(given)

    def frame(self) -> tuple[list[int], list[int]]:
        """The ids that `add_special_tokens` puts before a text, and those after it."""
        bare, wrapped = self._encode("a", False), self._encode("a", True)
        extra = range(len(wrapped) - len(bare) + 1)
        start = max(at for at in extra if wrapped[at : at + len(bare)] == bare)
        return wrapped[:start], wrapped[start + len(bare) :]

    def place_many(self, texts: Sequence[str]) -> list[offsets.Placed]:
        """Where each token lies in its text, in bytes."""
        return [
            offsets.place(text, ids, list(map(self.tokens.__getitem__, ids)))
            for text, ids in zip(texts, self.encode_many(texts), strict=True)
        ]

    def tokenize(self, text: str, *, add_special_tokens: bool = False) -> Encoding:
        """Ids, readable tokens and offsets. A part of a character covers that character."""
        (placed,) = self.place_many([_checked(text)])
        ids, spans = list(placed.ids), offsets.in_characters(text, placed)
        if add_special_tokens:
            before, after = self.frame()
            ids = before + ids + after
            spans = [(0, 0)] * len(before) + spans + [(len(text), len(text))] * len(after)
        return Encoding(ids, [self.tokens[index].shown for index in ids], spans)

    def save(self, path: PathLike) -> None:
        """Write a tokenizer folder. A folder that korean-tok did not write is never replaced."""
        folder.write(Path(path), self.companions | self.files(), self.record, self.needs_mecab)

    def settings(self) -> Settings:
        return Settings.of(self.companions, self.name)

    def role_ids(self) -> dict[str, int]:
        """The ids of those of bos, eos, pad and the other roles that it has."""
        ids = {token.raw: index for index, token in self.tokens.items()}
        return {role: ids[text] for role, text in self.settings().roles.items() if text in ids}

    def matched_whole(self) -> dict[str, int]:
        """The special and added tokens, by their text."""
        return {self.tokens[index].raw: index for index in self.ids_of_kind("special", "added")}

    def ids_of_kind(self, *kinds: Kind) -> list[int]:
        return [index for index, token in self.tokens.items() if token.kind in kinds]
