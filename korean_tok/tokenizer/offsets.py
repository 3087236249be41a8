"""Where tokens lie in the original text.

`tokenizers` 1.x gives no offsets, and no library gives them inside a character, so they are
worked out from the tokens' own text, in the same way for every format.
"""

import codecs
import functools
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from korean_tok.tokenizer.token import Token

_LOOK_AHEAD = 32  # folded characters that a normalizer may have dropped


class Placed(NamedTuple):
    """Tokens with their spans in the text's UTF-8 bytes."""

    ids: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    fallback: Sequence[bool]  # unknown, or a stand-in for a token that the vocabulary lacks


def end_to_end(ids: Sequence[int], ends: Sequence[int], fallback: Sequence[bool]) -> Placed:
    return Placed(ids, [0, *ends[:-1]] if ends else [], ends, fallback)


def byte_starts(text: str) -> list[int]:
    """The byte offset of each character, and of the end."""
    return list(accumulate((len(char.encode()) for char in text), initial=0))


def in_characters(text: str, placed: Placed) -> list[tuple[int, int]]:
    starts = byte_starts(text)
    return [
        (
            bisect_right(starts, start) - 1 if end > start else bisect_left(starts, end),
            bisect_left(starts, end),
        )
        for start, end in zip(placed.starts, placed.ends, strict=True)
    ]


@functools.lru_cache(maxsize=1 << 16)
def _fold(char: str) -> str:
    """What is left of a character under any usual normalizer."""
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
    dropped = ("Mn", "Cc", "Cf", "Zs", "Zl", "Zp")
    return "".join(
        c for c in parts if unicodedata.category(c) not in dropped and c not in "▁\ufffd"
    )


def _trailing(text: str) -> str:
    """The whitespace and marks at the end of a text, with marks taken off their letters."""
    parts = unicodedata.normalize("NFD", text)
    return "".join(takewhile(lambda char: not _fold(char), reversed(parts)))[::-1]


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] == "P" or (char.isascii() and not char.isalnum())


def starts_word(before: str, char: str) -> bool:
    """Whether BERT's pre-tokenizer cuts between two characters."""
    return any(
        c.isspace() or _is_punctuation(c) or "\u3400" <= c <= "\u9fff" for c in (before, char)
    )


class _Aligner:
    """Follows tokens through a text that a normalizer changed, by comparing both folded."""

    def __init__(self, text: str) -> None:
        self._text, self._bytes = text, byte_starts(text)
        folds = list(map(_fold, text))
        self._folded = "".join(folds)
        self._firsts = list(accumulate(map(len, folds), initial=0))
        self._at = self._end = 0  # in the folded text; in bytes

    def _char(self, at: int) -> int:
        return bisect_right(self._firsts, at) - 1

    def _claim(self, start: int, stop: int, spaced: bool) -> tuple[int, int]:
        first, last = self._char(start), self._char(stop - 1)
        begin = self._bytes[first]
        if spaced and first and self._text[first - 1].isspace():
            begin = self._bytes[first - 1]
        end = self._bytes[last + 1]
        if stop < self._firsts[last + 1]:  # it ends inside the character
            end = min(end - 1, self._bytes[last] + stop - self._firsts[last])
        begin = max(begin, self._end)
        self._at, self._end = stop, max(begin, end)
        return begin, self._end

    def _blank(self, piece: str) -> tuple[int, int]:
        """A token of whitespace or marks covers those that come next in the text, if any do."""
        start, char = self._end, bisect_left(self._bytes, self._end)
        for wanted in piece:
            found = self._text[char : char + 1]
            if found and not _fold(found) and found.isspace() == wanted.isspace():
                char += 1
                self._end = self._bytes[char]
        return start, self._end

    def known(self, piece: str) -> tuple[int, int]:
        folded = "".join(map(_fold, piece))
        if not folded:
            return self._blank(piece)
        start = self._folded.find(folded, self._at, self._at + len(folded) + _LOOK_AHEAD)
        if start < 0:
            return self._end, self._end
        begin, _ = self._claim(start, start + len(folded), piece[0].isspace())
        # The marks after its last letter, less those that the text has inside that letter.
        letter = self._text[self._char(self._at - 1)]
        return begin, self._blank(_trailing(piece)[len(_trailing(letter)) :])[1]

    def unknown(self, following: str | None, whole_word: bool) -> tuple[int, int]:
        """It reaches to the end of its word, or to where the next known token is found."""
        if self._at >= len(self._folded):
            return self._end, self._end
        char, text = self._char(self._at) + 1, self._text
        wanted = "".join(map(_fold, following or ""))
        while char < len(text) and not text[char].isspace():
            if whole_word:
                if starts_word(text[char - 1], text[char]):
                    break
            elif following is None or (
                wanted
                and not following[0].isspace()
                and self._folded.startswith(wanted, self._firsts[char])
                and self._firsts[self._char(self._firsts[char] + len(wanted))]
                == self._firsts[char] + len(wanted)
            ):
                break
            char += 1
        return self._claim(self._at, self._firsts[char], False)


def _aligned(text: str, tokens: Sequence[Token]) -> list[tuple[int, int]]:
    aligner = _Aligner(text)
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    spans: list[tuple[int, int]] = []
    waiting: list[int] = []  # the sizes of tokens that have not yet made whole characters
    piece = ""
    for index, token in enumerate(tokens):
        if token.kind == "unknown":
            after = tokens[index + 1] if index + 1 < len(tokens) else Token("", b"")
            following = None if after.kind == "unknown" else after.text or ""
            spans.append(aligner.unknown(following, whole_word=token.raw == "[UNK]"))
            continue
        piece += decoder.decode(token.surface)
        waiting.append(len(token.surface))
        if not decoder.getstate()[0] or index + 1 == len(tokens):
            start, end = aligner.known(piece)
            ends = [max(start, end - sum(waiting[i + 1 :])) for i in range(len(waiting))]
            spans += zip([start, *ends], ends, strict=False)
            waiting, piece = [], ""
    return spans


def place(text: str, ids: Sequence[int], tokens: Sequence[Token]) -> Placed:
    fallback = [token.kind in ("byte", "unknown") for token in tokens]
    surfaces = [token.surface for token in tokens]
    spelt, content = b"".join(surfaces), text.encode()
    if spelt in (content, b" " + content):  # the usual case: at most a space was put in front
        ends = list(accumulate(map(len, surfaces), initial=len(content) - len(spelt)))
        return end_to_end(ids, ends[1:], fallback)
    spans = _aligned(text, tokens)
    return Placed(ids, [start for start, _ in spans], [end for _, end in spans], fallback)
