"""Align tokens with a text that they do not join up to make again.

A normalizer may lower-case the text, strip its accents or drop its spaces, and an unknown token
hides what it stands for. We cannot undo that. But we can *fold* both the text and the tokens, by
doing to each everything that a usual normalizer might do, and then look for each folded token in
the folded text. `Café Ａ` and the tokens `cafe`, `▁A` both fold to `cafea`.

A *blank* is a character that folds to nothing: whitespace, a combining mark or a control character.
"""

import codecs
import functools
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from korean_tok.tokenizer.token import Token

Span = tuple[int, int]  # a start and an end in the text's UTF-8 bytes

_LOOK_AHEAD = 32  # how many folded characters a normalizer may have dropped before a token
# Combining marks, control and format characters, and the three kinds of separator.
_BLANK_CATEGORIES = ("Mn", "Cc", "Cf", "Zs", "Zl", "Zp")
_BLANK_CHARS = "▁\ufffd"  # SentencePiece's space, and what stands for an undecodable byte


def find_byte_offsets(text: str) -> list[int]:
    """Return the UTF-8 offset of each character, and then that of the text's end."""
    return list(accumulate(map(len, map(str.encode, text)), initial=0))


def _is_word_by_itself(char: str) -> bool:
    """Whether BERT's pre-tokenizer cuts on both sides of a character."""
    return (
        char.isspace()
        or unicodedata.category(char).startswith("P")
        or (char.isascii() and not char.isalnum())  # BERT counts `$` and `+` as punctuation
        or "\u3400" <= char <= "\u9fff"  # hanja
    )


def is_word_boundary(before: str, after: str) -> bool:
    """Whether BERT's pre-tokenizer cuts between two characters."""
    return _is_word_by_itself(before) or _is_word_by_itself(after)


@functools.lru_cache(maxsize=1 << 16)
def _fold_char(char: str) -> str:
    """Return what is left of a character under any usual normalizer. A syllable gives its jamo."""
    lower_case = unicodedata.normalize("NFKD", char).casefold()
    parts = unicodedata.normalize("NFKD", lower_case)
    return "".join(
        part
        for part in parts
        if unicodedata.category(part) not in _BLANK_CATEGORIES and part not in _BLANK_CHARS
    )


def _fold_text(text: str) -> str:
    return "".join(map(_fold_char, text))


def _find_trailing_blanks(text: str) -> str:
    """Return the blanks at the end of a text, counting the accent of a last `é` as one."""
    parts = unicodedata.normalize("NFD", text)
    start = len(parts)
    while start > 0 and not _fold_char(parts[start - 1]):
        start -= 1
    return parts[start:]


class _Aligner:
    """Walks through a text from left to right, and gives each token the next part of it.

    A place in the text is counted in three ways: a `char_index` counts the text's characters, a
    `folded` position counts those of the folded text, and a span counts UTF-8 bytes.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        folded_chars = list(map(_fold_char, text))
        self._folded_text = "".join(folded_chars)
        # Where each character starts, in bytes and in the folded text.
        self._byte_offsets = find_byte_offsets(text)
        self._folded_offsets = list(accumulate(map(len, folded_chars), initial=0))
        # How far the tokens so far have reached.
        self._byte_position = 0
        self._folded_position = 0

    def _find_char_index(self, folded_position: int) -> int:
        return bisect_right(self._folded_offsets, folded_position) - 1

    def _make_empty_span(self) -> Span:
        return self._byte_position, self._byte_position

    def _take_folded(self, folded_start: int, folded_end: int, *, with_space: bool) -> Span:
        """Move past a part of the folded text, and return its span.

        With `with_space`, the span also covers one whitespace character before that part.
        """
        first = self._find_char_index(folded_start)
        if with_space and first > 0 and self._text[first - 1].isspace():
            first -= 1
        start = max(self._byte_offsets[first], self._byte_position)

        last = self._find_char_index(folded_end - 1)
        end = self._byte_offsets[last + 1]
        if folded_end < self._folded_offsets[last + 1]:
            # It ends inside a character, say after two jamo of a syllable. It gets one of the
            # character's bytes for each, but never the last byte.
            parts_taken = folded_end - self._folded_offsets[last]
            end = min(end - 1, self._byte_offsets[last] + parts_taken)

        self._folded_position = folded_end
        self._byte_position = max(start, end)
        return start, self._byte_position

    def _take_blanks(self, blanks: str) -> Span:
        """Move past the blanks that come next in the text, as far as they match `blanks`."""
        start = self._byte_position
        char_index = bisect_left(self._byte_offsets, start)
        for blank in blanks:
            if char_index == len(self._text):
                break
            char = self._text[char_index]
            if not _fold_char(char) and char.isspace() == blank.isspace():
                char_index += 1
                self._byte_position = self._byte_offsets[char_index]
        return start, self._byte_position

    def take_text(self, token_text: str) -> Span:
        """Return the span of the next token, which is empty if its text is not found nearby."""
        folded_token = _fold_text(token_text)
        if not folded_token:
            return self._take_blanks(token_text)
        search_end = self._folded_position + len(folded_token) + _LOOK_AHEAD
        folded_start = self._folded_text.find(folded_token, self._folded_position, search_end)
        if folded_start < 0:
            return self._make_empty_span()
        folded_end = folded_start + len(folded_token)
        start, _ = self._take_folded(folded_start, folded_end, with_space=token_text[0].isspace())

        # The token also covers the blanks after its last letter. Marks that the text has inside
        # that letter, as in a precomposed `é`, are covered already.
        last_letter = self._text[self._find_char_index(folded_end - 1)]
        marks_covered = len(_find_trailing_blanks(last_letter))
        _, end = self._take_blanks(_find_trailing_blanks(token_text)[marks_covered:])
        return start, end

    def _is_match_at(self, char_index: int, folded_token: str) -> bool:
        """Whether a folded token starts at a character, and ends at the end of one."""
        folded_start = self._folded_offsets[char_index]
        if not self._folded_text.startswith(folded_token, folded_start):
            return False
        folded_end = folded_start + len(folded_token)
        return self._folded_offsets[self._find_char_index(folded_end)] == folded_end

    def take_unknown(self, next_token: Token | None, *, is_whole_word: bool) -> Span:
        """Return the span of an unknown token, which is at least one character and has no space.

        WordPiece's unknown token stands for a whole word. Any other reaches to where the next
        token is found, or is one character if that token is unknown too.
        """
        if self._folded_position >= len(self._folded_text):
            return self._make_empty_span()
        is_next_unknown = next_token is not None and next_token.kind == "unknown"
        folded_next = ""  # it stays empty where the next token cannot be in this word
        if next_token is not None and next_token.text and not next_token.text[0].isspace():
            folded_next = _fold_text(next_token.text)

        text = self._text
        end_index = self._find_char_index(self._folded_position) + 1
        while end_index < len(text) and not text[end_index].isspace():
            if is_whole_word:
                if is_word_boundary(text[end_index - 1], text[end_index]):
                    break
            elif is_next_unknown or (folded_next and self._is_match_at(end_index, folded_next)):
                break
            end_index += 1
        folded_end = self._folded_offsets[end_index]
        return self._take_folded(self._folded_position, folded_end, with_space=False)


def _divide_span(span: Span, sizes: Sequence[int]) -> list[Span]:
    """Divide a span among tokens of these sizes in bytes. The first takes up any difference."""
    start, end = span
    bytes_after = sum(sizes)
    spans = []
    for size in sizes:
        bytes_after -= size
        token_end = max(start, end - bytes_after)
        spans.append((start, token_end))
        start = token_end
    return spans


def align_tokens(text: str, tokens: Sequence[Token], *, may_be_wordpiece: bool) -> list[Span]:
    """Return each token's span in the UTF-8 bytes of `text`.

    `[UNK]` is how WordPiece spells its unknown token, which stands for a whole word. But some BPEs
    and Unigrams use that spelling for a few characters, so they pass `may_be_wordpiece=False`.
    """
    aligner = _Aligner(text)
    spans: list[Span] = []
    # A token may end inside a character. Such tokens wait until they make whole characters, and
    # are then aligned together.
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    pending_sizes: list[int] = []
    pending_text = ""
    for index, token in enumerate(tokens):
        is_last = index + 1 == len(tokens)
        if token.kind == "unknown":
            next_token = None if is_last else tokens[index + 1]
            is_whole_word = may_be_wordpiece and token.raw == "[UNK]"
            spans.append(aligner.take_unknown(next_token, is_whole_word=is_whole_word))
            continue
        pending_text += decoder.decode(token.surface)
        pending_sizes.append(len(token.surface))
        undecoded_bytes, _ = decoder.getstate()
        if is_last or not undecoded_bytes:
            spans += _divide_span(aligner.take_text(pending_text), pending_sizes)
            pending_sizes = []
            pending_text = ""
    return spans
