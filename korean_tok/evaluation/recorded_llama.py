"""How KoAlpaca's Llama tokenizer cuts the sample in the package, for a machine with no network.

The package cannot hold Meta's tokenizer. It holds only a record of the tokens that each line of
our own sample gets, with no ids, scores or merges. `scripts/record_llama_tokens.py` makes it.
"""

import json
from typing import NoReturn

from korean_tok.support import shipped
from korean_tok.support.errors import KoreanTokError
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.token import BYTE_PIECE, Token, make_byte_token


class RecordedLlama(Tokenizer):
    """Plays the record back as a tokenizer, so that the usual scorers compute its figures."""

    algorithm = "SentencePiece BPE"
    family = Family.BPE

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        recording = json.loads(shipped.LLAMA_TOKENS.read_bytes())
        self._vocab_size: int = recording["vocab_size"]

        # The scorers need ids, so each distinct token gets one. They are not Llama's ids.
        self._id_by_token: dict[str, int] = {}
        self._ids_by_text: dict[str, list[int]] = {}
        for text, spaced_tokens in recording["tokens"].items():
            tokens = spaced_tokens.split(" ")
            for token in tokens:
                self._id_by_token.setdefault(token, len(self._id_by_token))
            self._ids_by_text[text] = [self._id_by_token[token] for token in tokens]

    @property
    def vocab_size(self) -> int:
        return self._vocab_size

    def has_text(self, text: str) -> bool:
        return text in self._ids_by_text

    def _read_tokens(self) -> dict[int, Token]:
        tokens = {}
        for raw, index in self._id_by_token.items():
            if BYTE_PIECE.fullmatch(raw):
                tokens[index] = make_byte_token(raw)
            else:
                tokens[index] = Token(raw, raw.replace("▁", " ").encode())
        return tokens

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        return self._ids_by_text[text]

    def _decode(self, ids: list[int]) -> str:
        text = b"".join(self.tokens[index].surface for index in ids).decode()
        return text.removeprefix(" ")  # Llama puts a space before every text

    def files(self) -> NoReturn:
        raise KoreanTokError(f"{self.name} is only a record of some tokens, and has no files.")

    def stages(self) -> NoReturn:
        raise KoreanTokError(f"{self.name} is only a record of some tokens, and has no stages.")
