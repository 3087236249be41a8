"""SentencePiece models, and the `tokenizer.json` that gives the same ids."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import BYTE_PIECE, Kind, Token, byte_token

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
UNIGRAM, BPE = 1, 2
_FAMILIES = {UNIGRAM: Family.UNIGRAM, BPE: Family.BPE}
TYPES: dict[Kind, int] = {
    "text": NORMAL,
    "unknown": UNKNOWN,
    "special": CONTROL,
    "added": USER_DEFINED,
    "byte": BYTE,
}
_KINDS = {number: kind for kind, number in TYPES.items()}


def parse_model(content: bytes) -> Any:
    from sentencepiece import sentencepiece_model_pb2

    return sentencepiece_model_pb2.ModelProto.FromString(content)


def _processor(content: bytes) -> Any:
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_proto=content)


def merges_of(proto: Any) -> list[tuple[str, str]]:
    """SentencePiece joins any two pieces that spell a third, the highest score first."""
    ids = {p.piece: index for index, p in enumerate(proto.pieces) if p.type == NORMAL}
    ranked = sorted(
        (-proto.pieces[index].score, index, ids[piece[:cut]], piece[:cut], piece[cut:])
        for piece, index in ids.items()
        for cut in range(1, len(piece))
        if piece[:cut] in ids and piece[cut:] in ids
    )
    return [(left, right) for *_, left, right in ranked]


def stock_document(proto: Any, specials: Sequence[str] = ()) -> dict[str, Any]:
    """For a model that does not normalise. `specials` are user-defined pieces to mark special."""
    pieces, prefixed = list(proto.pieces), proto.normalizer_spec.add_dummy_prefix
    unknown = next(index for index, piece in enumerate(pieces) if piece.type == UNKNOWN)
    fallback = proto.trainer_spec.byte_fallback
    if proto.trainer_spec.model_type == UNIGRAM:
        vocab = [[piece.piece, piece.score] for piece in pieces]
        model = {"type": "Unigram", "unk_id": unknown, "vocab": vocab, "byte_fallback": fallback}
    else:
        ids = {piece.piece: index for index, piece in enumerate(pieces)}
        model = tokenizer_json.bpe_model(
            ids,
            merges_of(proto),
            unk_token=pieces[unknown].piece,
            fuse_unk=True,
            byte_fallback=fallback,
        )
    added = [
        tokenizer_json.added_token(
            i, p.piece, special=p.type != USER_DEFINED or p.piece in specials
        )
        for i, p in enumerate(pieces)
        if p.type in (CONTROL, USER_DEFINED) or (p.type == UNKNOWN and prefixed)
    ]
    normalizers: list[Any] = [{"type": "Prepend", "prepend": "▁"}] * prefixed
    normalizers += [{"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]
    decoders: list[Any] = [{"type": "Replace", "pattern": {"String": "▁"}, "content": " "}]
    decoders += [{"type": "ByteFallback"}, {"type": "Fuse"}]
    decoders += [{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * prefixed
    return tokenizer_json.document(
        model,
        added,
        normalizer={"type": "Sequence", "normalizers": normalizers},
        decoder={"type": "Sequence", "decoders": decoders},
    )


class SentencePieceTokenizer(Tokenizer):
    """A model alone runs in the sentencepiece library.

    With a `twin`, the `tokenizer.json` that transformers would run in its place, it gives the
    twin's ids. They differ on added tokens, on text that spells a special one, and on BOS.
    """

    def __init__(self, content: bytes, name: str, twin: StockTokenizer | None = None) -> None:
        from google.protobuf.message import DecodeError

        super().__init__()
        self.name, self.content, self.twin = name, content, twin
        try:
            self.proto, self._backend = parse_model(content), _processor(content)
            if not self.proto.pieces:
                raise DecodeError("it is empty")
        except (DecodeError, RuntimeError, ValueError) as error:
            raise InputError(
                f"{name} is not a tokenizer.json, a SentencePiece model or a tiktoken file. "
                "Check that it is the right file, and whole."
            ) from error
        self._control = {i for i, piece in enumerate(self.proto.pieces) if piece.type == CONTROL}
        family = _FAMILIES.get(self.proto.trainer_spec.model_type)
        self.family = family or Family.LOOKUP
        self.algorithm = f"SentencePiece {family.value if family else 'words'}"

    @property
    def normalises(self) -> bool:
        spec = self.proto.normalizer_spec
        return bool(spec.precompiled_charsmap or spec.remove_extra_whitespaces)

    def role_ids(self) -> dict[str, int]:
        spec = self.proto.trainer_spec
        ids = {"bos": spec.bos_id, "eos": spec.eos_id, "unk": spec.unk_id}
        own = {role: index for role, index in ids.items() if 0 <= index < len(self.proto.pieces)}
        return own | super().role_ids()

    def as_stock(self) -> StockTokenizer | None:
        """Its twin, or a new one that adds BOS as the model does. None if it normalises."""
        if self.twin or self.normalises:
            return self.twin
        opening = {self.tokens[index].raw: index for index in self.frame()[0]}
        stage = tokenizer_json.template_stage(next(iter(opening), None), None, opening)
        return StockTokenizer(stock_document(self.proto) | {"post_processor": stage}, self.name)

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        if self.twin and all(map(self._twin_for, texts)):
            return self.twin.encode_many(texts)
        return super().encode_many(texts) if self.twin else list(self._backend.encode(list(texts)))

    def _encode_many_as_text(self, texts: Sequence[str]) -> list[list[int]]:
        if self.twin and all(map(self._twin_for, texts)):
            return self.twin.encode_batch(texts, split_special_tokens=True)
        return self.encode_many(texts)

    def _tokens(self) -> dict[int, Token]:
        tokens = {}
        for index, entry in enumerate(self.proto.pieces):
            raw = entry.piece
            if entry.type == BYTE:
                tokens[index] = byte_token(raw)
            else:
                surface = raw.replace("▁", " ").encode()
                tokens[index] = Token(raw, surface, _KINDS.get(entry.type, "text"))
        twin = self.twin.tokens if self.twin else {}
        return tokens | {
            i: t for i, t in twin.items() if i not in tokens or tokens[i].kind == "text"
        }

    def _twin_for(self, text: str) -> StockTokenizer | None:
        """A stock Unigram takes the text `<0x41>` for the byte A, and so loses it."""
        return None if self.family is Family.UNIGRAM and BYTE_PIECE.search(text) else self.twin

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        if twin := self._twin_for(text):
            return twin.encode(text, add_special_tokens=add_special_tokens)
        bos = (
            self.role_ids().get("bos", -1)
            if add_special_tokens and self.twin
            else self._backend.bos_id()
        )
        return [bos] * (add_special_tokens and bos >= 0) + list(self._backend.encode(text))

    def _decode(self, ids: list[int]) -> str:
        if self.twin:
            return self.twin.decode(ids)
        text, start = "", 0
        for end, index in enumerate(ids):
            if index in self._control:  # the library leaves these out
                text += self._backend.decode(ids[start:end]) + self.tokens[index].raw
                start = end + 1
        return text + str(self._backend.decode(ids[start:]))

    @cached_property
    def _unprefixed(self) -> Any:
        proto = parse_model(self.content)
        proto.normalizer_spec.add_dummy_prefix = False
        proto.normalizer_spec.remove_extra_whitespaces = False
        return _processor(proto.SerializeToString())

    def continuing(self, text: str) -> list[int]:
        return self.continuing_many([text])[0]

    def continuing_many(self, texts: Sequence[str]) -> list[list[int]]:
        if self.twin and all(map(self._twin_for, texts)):
            return self.twin.continuing_many(texts)
        return self._by_the_model(texts)

    def _by_the_model(self, texts: Sequence[str]) -> list[list[int]]:
        return list(map(self._unprefixed.encode, texts))

    def first_difference(self) -> str | None:
        """A token's text on which the model and its twin differ, if there is one."""
        texts = [
            t.text for t in self.tokens.values() if t.kind == "text" and t.text and t.text.strip()
        ]
        both = zip(texts, self._by_the_model(texts), self.continuing_many(texts), strict=True)
        return next((text for text, ours, theirs in both if ours != theirs), None)

    def merges(self) -> dict[int, tuple[int, int]]:
        if self.family is not Family.BPE:
            return {}
        ids = {token.raw: index for index, token in self.tokens.items()}
        by_age = sorted(merges_of(self.proto), key=lambda pair: -max(map(self._age, pair)))
        return {ids[left + right]: (ids[left], ids[right]) for left, right in by_age}

    def _age(self, piece: str) -> int:
        """When a piece was learnt; characters were there from the start."""
        return int(self._backend.piece_to_id(piece)) if len(piece) > 1 else 0

    def stages(self) -> tuple[list[str], list[str]]:
        spec = self.proto.normalizer_spec
        effects = {
            f"the rules {spec.name}": spec.precompiled_charsmap,
            "collapses runs of spaces": spec.remove_extra_whitespaces,
            "puts a space in front": spec.add_dummy_prefix,
            "writes each space as ▁": True,
        }
        return [words for words, applies in effects.items() if applies], []

    def files(self) -> dict[str, bytes]:
        return {folder.MODEL: self.content} | (self.twin.files() if self.twin else {})
