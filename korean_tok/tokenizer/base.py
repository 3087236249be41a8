"""`Tokenizer`, the interface that a tokenizer of every format has."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from korean_tok.corpus.decoding import is_damaged
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import folder, long_text, offsets
from korean_tok.tokenizer.settings import Settings, read_settings
from korean_tok.tokenizer.token import Kind, Merge, Token, index_by_raw


class Family(Enum):
    """How a tokenizer cuts text. The values are the model types of `tokenizer.json`."""

    BPE = "BPE"
    UNIGRAM = "Unigram"
    WORDPIECE = "WordPiece"
    LOOKUP = "WordLevel"


class Encoding(NamedTuple):
    """The result of `Tokenizer.tokenize`. Each list has one item for each token.

    Attributes:
        ids: The token ids.
        tokens: The tokens for people to read, with `␣` for a space.
        offsets: Each token's `(start, end)` in the text's characters.
    """

    ids: list[int]
    tokens: list[str]
    offsets: list[tuple[int, int]]


def _check_text(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(
            f"this takes one text, not a {type(text).__name__}. Use encode_batch for many."
        )
    if is_damaged(text):
        raise InputError("the text is not valid Unicode. Decode it with its right encoding.")


class Tokenizer(ABC):
    """A tokenizer of any format. Get one from `korean_tok.train` or `korean_tok.load`.

    Most programs need only `encode`, `encode_batch`, `decode`, `tokenize` and `save`, and the
    attributes `name`, `vocab_size`, `tokens` and `needs_mecab`.

    The rest is mostly for korean-tok's own use, and does not check its input. That is `algorithm`,
    `byte_level`, `companions`, `context_free`, `continuing`, `continuing_many`, `cuts_jamo`,
    `encode_inside_word`, `encode_many`, `family`, `files`, `frame`, `ids_of_kind`,
    `list_merge_ids`, `matched_whole`, `merges`, `place_many`, `record`, `role_ids`, `settings`
    and `stages`, and whatever the subclass of a format adds.

    Attributes:
        name: What it is called in messages and reports, usually the name that it was loaded by.
        needs_mecab: Whether MeCab must run each time that it encodes.
        algorithm: Its algorithm for people to read, such as `byte-level BPE`. Code should ask
            `family` and the next three attributes.
        family: Which of the four kinds of model cuts the text.
        byte_level: Whether its alphabet is the 256 bytes.
        cuts_jamo: Whether a cut inside a syllable falls between two jamo, rather than two bytes.
        context_free: Whether a token's text is enough to give that token, with no context.
        record: How it was made, as `korean_tok.json` stores it. Empty if another tool made it.
        companions: Files that are saved beside it unchanged, such as `tokenizer_config.json`.

    Example:
        The methods' examples all use this tiny tokenizer.

        >>> import korean_tok as kt
        >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
        >>> tokenizer.tokenize("학교에 간다").tokens
        ['학교', '에', '␣간', '다']
    """

    name = "tokenizer"
    needs_mecab = False
    algorithm: str
    family: Family
    byte_level = False
    cuts_jamo = False
    context_free = True
    _loaded_from: Sequence[Path] = ()  # the files that `korean_tok.load` read it from

    def __init__(self) -> None:
        self.record: dict[str, Any] = {}
        self.companions: dict[str, bytes] = {}

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}: {self.vocab_size:,} tokens>"

    # For users.

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        """Return the token ids of a text.

        As in transformers, a special token that is written out in the text gives that token's id.

        Args:
            text: One text. For many, `encode_batch` is faster.
            add_special_tokens: Put the tokenizer's BOS, EOS, `[CLS]` or `[SEP]` around the text,
                if it adds any.

        Example:
            >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
            >>> tokenizer.encode("학교에 간다")
            [271, 270, 267, 269]
            >>> tokenizer.encode("학교<|endoftext|>")
            [271, 2]
        """
        _check_text(text)
        return self._encode(text, add_special_tokens)

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
    ) -> list[list[int]]:
        """Return the token ids of each text, with no padding.

        Args:
            texts: A list, or any other iterable, of texts.
            add_special_tokens: As in `encode`.
            split_special_tokens: Encode a special token that is written out in a text as ordinary
                text. Use this where `<|endoftext|>` inside a document must not end it.

        Example:
            >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
            >>> tokenizer.encode_batch(["학교", "학교에"])
            [[271], [271, 270]]
        """
        if isinstance(texts, str):
            raise InputError("encode_batch takes a list of texts. Use encode for one.")
        batch = []
        for text in texts:
            _check_text(text)
            batch.append(text)
        if split_special_tokens:
            batch_ids = self._encode_many_splitting_specials(batch)
        else:
            batch_ids = self.encode_many(batch)
        if not add_special_tokens:
            return batch_ids
        opening, closing = self.frame()
        return [opening + ids + closing for ids in batch_ids]

    def decode(self, ids: Iterable[int]) -> str:
        """Return the text of some token ids. Special tokens are kept.

        Args:
            ids: The ids of one text, in a list, a numpy array or any other iterable. An id that
                the vocabulary lacks raises `InputError`.

        Example:
            >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
            >>> tokenizer.decode([271, 270, 2])
            '학교에<|endoftext|>'
        """
        try:
            id_list = list(map(int, ids))
        except (TypeError, ValueError) as error:
            raise InputError("decode takes the ids of one text, as whole numbers.") from error
        for index in id_list:
            if index not in self.tokens:
                raise InputError(
                    f"{self.name} has no id {index}. Its ids end at {max(self.tokens)}."
                )
        return self._decode(id_list)

    def tokenize(self, text: str, *, add_special_tokens: bool = False) -> Encoding:
        """Return a text's token ids, its tokens in readable form, and their offsets.

        The offsets count the characters of `text` as it was given, before any normalizer. A token
        that holds part of a character covers that whole character.

        Args:
            text: One text.
            add_special_tokens: As in `encode`. The added tokens get empty offsets.

        Example:
            >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
            >>> tokenizer.tokenize("학교에")
            Encoding(ids=[271, 270], tokens=['학교', '에'], offsets=[(0, 2), (2, 3)])
        """
        _check_text(text)
        (spans,) = self.place_many([text])
        ids = list(spans.ids)
        char_spans = offsets.convert_to_char_spans(text, spans)
        if add_special_tokens:
            opening, closing = self.frame()
            ids = opening + ids + closing
            opening_spans = [(0, 0)] * len(opening)
            closing_spans = [(len(text), len(text))] * len(closing)
            char_spans = opening_spans + char_spans + closing_spans
        return Encoding(ids, [self.tokens[index].shown for index in ids], char_spans)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the tokenizer to a folder that `korean_tok.load` can read.

        Args:
            path: A new or empty folder, or a tokenizer as korean-tok wrote it, which is then
                replaced. Any other folder raises `InputError`, and is left as it is.
            overwrite: Replace the folder whatever it holds, even if that is the corpus.

        Example:
            >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
            >>> tokenizer.save("my-tokenizer")
            >>> kt.load("my-tokenizer")
            <Tokenizer my-tokenizer: 275 tokens>
        """
        contents = self.companions | self.files()
        folder.write(Path(path), contents, self.record, self.needs_mecab, overwrite=overwrite)

    @cached_property
    def tokens(self) -> dict[int, Token]:
        """The whole vocabulary: each `Token` by its id, in id order. Ids may have gaps.

        Example:
            >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
            >>> tokenizer.tokens[267].text
            ' 간'
            >>> tokenizer.tokens[2].kind
            'special'
        """
        return dict(sorted(self._read_tokens().items()))

    @property
    def vocab_size(self) -> int:
        """The number of tokens, with the special and added ones.

        Example:
            >>> kt.train(texts=["학교에 간다"], vocab_size=275).vocab_size
            275
        """
        return len(self.tokens)

    # What each format must supply.

    @abstractmethod
    def _read_tokens(self) -> dict[int, Token]:
        """Return every token by its id, in any order."""

    @abstractmethod
    def _encode(self, text: str, add_special_tokens: bool) -> list[int]: ...

    @abstractmethod
    def _decode(self, ids: list[int]) -> str: ...

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """Return the content of the files that define it, by name, without the companions."""

    @abstractmethod
    def stages(self) -> tuple[list[str], list[str]]:
        """Return the steps of its normalizer and those of its pre-tokenizer, in plain words."""

    # For the rest of the package. A format overrides those that it can do better.

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the ids of each text, as `encode_batch` does, but with no checks or options."""
        return [self._encode(text, False) for text in texts]

    def continuing(self, text: str) -> list[int]:
        """Return the ids of text that continues other text, so that no space is put before it."""
        return self._encode(text, False)

    def continuing_many(self, texts: Sequence[str]) -> list[list[int]]:
        """Return what `continuing` gives for each text."""
        return [self.continuing(text) for text in texts]

    def encode_inside_word(self, text: str) -> list[int]:
        """Return the ids of text that starts in mid-word. WordPiece then uses only `##` tokens."""
        return self.continuing(text)

    def place_many(self, texts: Sequence[str]) -> list[offsets.TokenSpans]:
        """Encode each text, and return where its tokens lie in its UTF-8 bytes."""
        vocabulary = self.tokens
        may_be_wordpiece = self.family not in (Family.BPE, Family.UNIGRAM)
        all_spans = []
        for text, ids in zip(texts, long_text.encode_texts(self, texts), strict=True):
            tokens = [vocabulary[index] for index in ids]
            spans = offsets.locate_tokens(text, ids, tokens, may_be_wordpiece=may_be_wordpiece)
            all_spans.append(spans)
        return all_spans

    def frame(self) -> tuple[list[int], list[int]]:
        """Return the ids that `add_special_tokens` puts before a text, and those after it."""
        plain = self._encode("a", False)
        framed = self._encode("a", True)
        possible_starts = range(len(framed) - len(plain) + 1)
        start = max(at for at in possible_starts if framed[at : at + len(plain)] == plain)
        return framed[:start], framed[start + len(plain) :]

    def list_merge_ids(self) -> list[Merge]:
        """Return all the merges of a BPE in the order of their ranks. The lowest rank wins."""
        return []

    def merges(self) -> dict[int, tuple[int, int]]:
        """Return the ids of two parts for each token that a BPE merge makes, by its id.

        If several merges spell a token, these need not be the parts that encoding joins.
        `vocabulary.merge_tree` finds those.
        """
        # Reversed, so that the first of several merges that make one token is the one kept.
        return {result: (left, right) for left, right, result in reversed(self.list_merge_ids())}

    def settings(self) -> Settings:
        """Return what its companion files say, such as its roles and its chat template."""
        return read_settings(self.companions, self.name)

    def role_ids(self) -> dict[str, int]:
        """Return the id of each role that it has a token for, as in `{"eos": 2, "pad": 2}`."""
        ids = index_by_raw(self.tokens)
        return {role: ids[text] for role, text in self.settings().roles.items() if text in ids}

    def matched_whole(self) -> dict[str, int]:
        """Return the ids of the special and added tokens, by their text."""
        return {self.tokens[index].raw: index for index in self.ids_of_kind("special", "added")}

    def ids_of_kind(self, *kinds: Kind) -> list[int]:
        """Return, in order, the ids of the tokens whose `Token.kind` is one of `kinds`."""
        return [index for index, token in self.tokens.items() if token.kind in kinds]

    # How `split_special_tokens` works.

    @cached_property
    def _special_ids(self) -> set[int]:
        return set(self.ids_of_kind("special"))

    @cached_property
    def _special_pattern(self) -> re.Pattern[str]:
        return compile_any_of(self.tokens[index].raw for index in self.ids_of_kind("special"))

    def _encode_many_ignoring_specials(self, texts: Sequence[str]) -> list[list[int]]:
        """Encode with the library told not to match special tokens, if it has such a setting."""
        return self.encode_many(texts)

    def _encode_many_splitting_specials(self, texts: Sequence[str]) -> list[list[int]]:
        batch_ids = self._encode_many_ignoring_specials(texts)
        if not self._special_pattern.search("\n".join(texts)):
            return batch_ids
        # The library may have no such setting, or its model may hold the special token too.
        for number, text in enumerate(texts):
            if self._special_pattern.search(text) and self._has_special_id(batch_ids[number]):
                batch_ids[number] = self._encode_cutting_specials(text)
        return batch_ids

    def _has_special_id(self, ids: list[int]) -> bool:
        return not self._special_ids.isdisjoint(ids)

    def _encode_cutting_specials(self, text: str) -> list[int]:
        """Cut each special token after its first character, and encode the parts separately."""
        cuts = [match.start() + 1 for match in self._special_pattern.finditer(text)]
        parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
        ids = self.encode(parts[0])
        for part_ids in self.continuing_many(parts[1:]):
            ids.extend(part_ids)
        return ids


# `Tokenizer` is public, so what only this package needs of it is in the functions below.


def remember_files(tokenizer: Tokenizer, paths: Sequence[Path]) -> None:
    """Note the files that a tokenizer was loaded from."""
    tokenizer._loaded_from = paths


def protect_files(given: object) -> None:
    """If a job was given a loaded tokenizer, refuse to write over the files that it came from."""
    if isinstance(given, Tokenizer):
        for path in given._loaded_from:
            guard.check_input(path)
