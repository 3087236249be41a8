"""Tokenizers whose tokens are MeCab's morphemes, or jamo. They are stored in `units.json`.

No stock format can run these. Morphemes need MeCab at encoding time, and no stock decoder puts
jamo together into syllables again.
"""

import functools
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, islice
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import hangul
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import offsets, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import compile_document
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.tokenizer.token import Kind, Merge, Token, format_byte_piece, make_byte_token

UNITS_FILE = "units.json"

# The kinds of entry in that file, and the kind of token that each is.
_TOKEN_KINDS: dict[str, Kind] = {
    "text": "text",
    "syllable": "text",  # it is there only as a fallback
    "byte": "byte",
    "special": "special",
    "added": "added",
}
_JAMO_RUN = re.compile("([\u1100-\u11ff]+)")  # the group makes `split` keep the runs
# How the three UTF-8 bytes of a syllable are shared out among its two or three jamo, for offsets.
_BYTES_PER_JAMO = {2: (1, 2), 3: (1, 1, 1)}
_CACHED_MORPHEMES = 1 << 16

# One token of an encoded text: its id, how many bytes it covers, and whether it is a fallback.
# It is a plain tuple because one is made for every token.
_Match = tuple[int, int, bool]


class LookupTokenizer(Tokenizer):
    """A `Tokenizer` that cuts text by a fixed rule, and looks each part up in its vocabulary.

    A part that has no token falls back to its characters, and a character to its bytes.
    `entries` lists the vocabulary in id order, as `[kind, text]`.
    """

    family = Family.LOOKUP
    context_free = False

    def __init__(self, entries: Sequence[Sequence[str]], name: str) -> None:
        super().__init__()
        self.name = name
        self._entries = entries
        ids_by_kind: dict[str, dict[str, int]] = {kind: {} for kind in _TOKEN_KINDS}
        for index, (kind, text) in enumerate(entries):
            ids_by_kind[kind][text] = index
        self._main_ids = ids_by_kind["text"]
        self._text_ids = ids_by_kind["syllable"] | self._main_ids
        self._byte_ids = [ids_by_kind["byte"][format_byte_piece(byte)] for byte in range(256)]
        self._added_ids = ids_by_kind["special"] | ids_by_kind["added"]
        self._added_pattern = re.compile(f"({compile_any_of(self._added_ids).pattern})")

    def _read_tokens(self) -> dict[int, Token]:
        tokens = {}
        for index, (kind, text) in enumerate(self._entries):
            if kind == "byte":
                tokens[index] = make_byte_token(text)
            else:
                tokens[index] = Token(text, text.encode(), _TOKEN_KINDS[kind])
        return tokens

    def _match_bytes(self, char: str) -> list[_Match]:
        return [(self._byte_ids[byte], 1, True) for byte in char.encode()]

    def _match_char(self, char: str, *, is_fallback: bool) -> list[_Match]:
        if char in self._text_ids:
            return [(self._text_ids[char], len(char.encode()), is_fallback)]
        return self._match_bytes(char)

    @abstractmethod
    def _match_plain_text(self, text: str) -> Iterator[_Match]:
        """Yield the tokens of a text that holds no special or added token."""

    def _match_text(self, text: str) -> Iterator[_Match]:
        for position, part in enumerate(self._added_pattern.split(text)):
            if position % 2 == 1:  # `split` puts the added tokens at the odd positions
                yield self._added_ids[part], len(part.encode()), False
            elif part:
                yield from self._match_plain_text(part)

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        ids = [index for index, _, _ in self._match_text(text)]
        if add_special_tokens:
            bos = self.settings().roles.get("bos", "")
            if bos in self._added_ids:
                ids.insert(0, self._added_ids[bos])
        return ids

    def place_many(self, texts: Sequence[str]) -> list[offsets.TokenSpans]:
        return [self._locate_tokens(text) for text in texts]

    def _locate_tokens(self, text: str) -> offsets.TokenSpans:
        matches = list(self._match_text(text))
        ids = [index for index, _, _ in matches]
        ends = list(accumulate(size for _, size, _ in matches))
        fallback = [is_fallback for _, _, is_fallback in matches]
        return offsets.make_adjacent_spans(ids, ends, fallback)

    def _decode(self, ids: list[int]) -> str:
        return b"".join(self.tokens[index].surface for index in ids).decode(errors="replace")

    def _to_json(self) -> dict[str, Any]:
        return {"format": 1, "tokens": self._entries}

    def files(self) -> dict[str, bytes]:
        return {UNITS_FILE: dump_json(self._to_json())}


class MorphemeTokenizer(LookupTokenizer):
    """A `Tokenizer` whose tokens are the morphemes that MeCab finds."""

    algorithm = "morpheme lookup"
    needs_mecab = True

    def __init__(self, entries: Sequence[Sequence[str]], name: str, analyser: Analyser) -> None:
        super().__init__(entries, name)
        self.analyser = analyser
        self._match_morpheme_cached = functools.lru_cache(_CACHED_MORPHEMES)(self._match_morpheme)

    def _match_plain_text(self, text: str) -> Iterator[_Match]:
        return chain.from_iterable(
            map(self._match_morpheme_cached, self.analyser.split_into_pieces(text))
        )

    def _choose_first_token(self, morpheme: str, *, follows_space: bool) -> tuple[str, bool]:
        """Return the text of the token that opens a morpheme, and whether that is a fallback.

        For ` 학교` the choices are ` 학교`, then `학교`, then ` 학`. With none, the text is empty.
        """
        if follows_space and f" {morpheme}" in self._main_ids:
            return f" {morpheme}", False
        if morpheme and morpheme in self._main_ids:
            return morpheme, False
        if follows_space and f" {morpheme[:1]}" in self._text_ids:
            return f" {morpheme[:1]}", True
        return "", True

    def _match_morpheme(self, piece: str) -> tuple[_Match, ...]:
        """Return the tokens of `piece`, which is one morpheme with the whitespace before it."""
        morpheme = piece.lstrip()
        whitespace = piece[: len(piece) - len(morpheme)]
        first_token, is_fallback = self._choose_first_token(
            morpheme, follows_space=whitespace.endswith(" ")
        )
        if first_token.startswith(" "):
            whitespace = whitespace[:-1]  # that token takes the last space
        remainder = piece[len(whitespace) + len(first_token) :]

        matches = []
        for char in whitespace:
            matches += self._match_char(char, is_fallback=False)
        if first_token:
            matches.append((self._text_ids[first_token], len(first_token.encode()), is_fallback))
        for char in remainder:
            matches += self._match_char(char, is_fallback=True)
        return tuple(matches)

    def stages(self) -> tuple[list[str], list[str]]:
        return [], ["MeCab cuts the text into morphemes"]

    def _to_json(self) -> dict[str, Any]:
        return super()._to_json() | {"unit": "morpheme", "mecab": self.analyser.to_record()}


class JamoTokenizer(LookupTokenizer):
    """A `Tokenizer` whose tokens are jamo, the letters of a syllable: `한` is ㅎ, ㅏ and ㄴ.

    Decoding joins jamo tokens into syllables. So jamo that the text itself has, as NFD text does,
    are encoded as bytes, and come back as they were.
    """

    algorithm = "jamo lookup"
    cuts_jamo = True

    def _match_plain_text(self, text: str) -> Iterator[_Match]:
        for char in text:
            if hangul.is_syllable(char):
                letters = hangul.decompose(char)
                for jamo, size in zip(letters, _BYTES_PER_JAMO[len(letters)], strict=True):
                    yield self._text_ids[jamo], size, False
            elif _JAMO_RUN.match(char):
                yield from self._match_bytes(char)
            else:
                yield from self._match_char(char, is_fallback=False)

    def _decode(self, ids: list[int]) -> str:
        text = ""
        for is_text, run in groupby(ids, key=lambda index: self.tokens[index].kind == "text"):
            part = super()._decode(list(run))
            text += hangul.compose(part) if is_text else part
        return text

    def stages(self) -> tuple[list[str], list[str]]:
        return [], ["takes each syllable apart into jamo"]

    def _to_json(self) -> dict[str, Any]:
        return super()._to_json() | {"unit": "jamo"}


class JamoBpeTokenizer(JamoTokenizer):
    """A `Tokenizer` that runs BPE over jamo, so that a token may end inside a syllable."""

    algorithm = "BPE over jamo"

    def __init__(
        self, entries: Sequence[Sequence[str]], merges: Sequence[Sequence[str]], name: str
    ) -> None:
        super().__init__(entries, name)
        self._merges = merges
        byte_vocab = {format_byte_piece(byte): index for byte, index in enumerate(self._byte_ids)}
        vocab = self._main_ids | byte_vocab
        model = tokenizer_json.make_bpe_model(vocab, merges, byte_fallback=True)
        pre_tokenizer = tokenizer_json.make_split_stage(GPT2)
        document = tokenizer_json.make_document(model, [], pre_tokenizer=pre_tokenizer)
        self._backend = compile_document(document, name)

    def _encode_parts(self, text: str) -> Iterator[tuple[str, list[int]]]:
        """Cut a text around the jamo that it has itself, and yield each part with its ids."""
        for position, part in enumerate(_JAMO_RUN.split(text)):
            if position % 2 == 1:  # `split` puts the runs of jamo at the odd positions
                yield part, [self._byte_ids[byte] for byte in part.encode()]
            elif part:
                yield part, self._backend.encode(hangul.to_jamo(part), add_special_tokens=False).ids

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        if add_special_tokens or self._added_pattern.search(text):
            return super()._encode(text, add_special_tokens)
        # This gives the same ids faster, since it does not work out each token's size.
        ids = []
        for _, part_ids in self._encode_parts(text):
            ids += part_ids
        return ids

    def _match_plain_text(self, text: str) -> Iterator[_Match]:
        for part, ids in self._encode_parts(text):
            # A token's size is the sum of the sizes of the unmerged tokens that it is made of.
            unmerged = JamoTokenizer._match_plain_text(self, part)
            unmerged_sizes = (size for _, size, _ in unmerged)
            for index in ids:
                token = self.tokens[index]
                is_byte = token.kind == "byte"
                length = 1 if is_byte else len(token.raw)
                yield index, sum(islice(unmerged_sizes, length)), is_byte

    def list_merge_ids(self) -> list[Merge]:
        ids = self._text_ids
        return [Merge(ids[left], ids[right], ids[left + right]) for left, right in self._merges]

    def _to_json(self) -> dict[str, Any]:
        return super()._to_json() | {"format": 2, "merges": self._merges}
