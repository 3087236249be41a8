"""Run a SentencePiece model, and convert one to the `tokenizer.json` that gives the same ids.

SentencePiece calls a token a *piece*, and writes a space as `▁`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from korean_tok.support.errors import InputError
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import BYTE_PIECE, Kind, Merge, Token, index_by_raw, make_byte_token
from korean_tok.tokenizer.tokenizer_json import Document, Stage

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

ModelProto: TypeAlias = Any  # a parsed model; protobuf makes its class at run time

# The types of piece, as `sentencepiece_model.proto` numbers them.
NORMAL = 1
UNKNOWN = 2
CONTROL = 3
USER_DEFINED = 4
UNUSED = 5
BYTE = 6
PIECE_TYPES: dict[Kind, int] = {
    "text": NORMAL,
    "unknown": UNKNOWN,
    "special": CONTROL,
    "added": USER_DEFINED,
    "byte": BYTE,
}
_KIND_BY_PIECE_TYPE = {piece_type: kind for kind, piece_type in PIECE_TYPES.items()}

# The types of model, likewise. The other two are plain look-ups of words or characters.
UNIGRAM = 1
BPE = 2
_FAMILY_BY_MODEL_TYPE = {UNIGRAM: Family.UNIGRAM, BPE: Family.BPE}


def parse_model(content: bytes) -> ModelProto:
    from sentencepiece import sentencepiece_model_pb2

    return sentencepiece_model_pb2.ModelProto.FromString(content)


def _load_processor(content: bytes) -> "SentencePieceProcessor":
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_proto=content)


def derive_merges(proto: ModelProto) -> list[tuple[str, str]]:
    """Return the merges, in order, with which an ordinary BPE acts like a SentencePiece BPE.

    SentencePiece has no list of merges. It joins any two pieces that make a third, and the highest
    score goes first. So every way of cutting a piece into two pieces is a merge.
    """
    ids = {entry.piece: index for index, entry in enumerate(proto.pieces) if entry.type == NORMAL}
    candidates = []
    for piece, index in ids.items():
        score = proto.pieces[index].score
        for cut in range(1, len(piece)):
            left = piece[:cut]
            right = piece[cut:]
            if left in ids and right in ids:
                candidates.append((-score, index, ids[left], left, right))  # ids break ties
    return [(left, right) for *_, left, right in sorted(candidates)]


def _convert_model(proto: ModelProto) -> dict[str, Any]:
    """Return the `model` part of the `tokenizer.json`."""
    pieces = list(proto.pieces)
    unknown_id = [entry.type for entry in pieces].index(UNKNOWN)
    byte_fallback = proto.trainer_spec.byte_fallback
    if proto.trainer_spec.model_type == UNIGRAM:
        return {
            "type": "Unigram",
            "unk_id": unknown_id,
            "vocab": [[entry.piece, entry.score] for entry in pieces],
            "byte_fallback": byte_fallback,
        }
    return tokenizer_json.make_bpe_model(
        {entry.piece: index for index, entry in enumerate(pieces)},
        derive_merges(proto),
        unk_token=pieces[unknown_id].piece,
        fuse_unk=True,
        byte_fallback=byte_fallback,
    )


def convert_to_document(proto: ModelProto, specials: Sequence[str] = ()) -> Document:
    """Return the `tokenizer.json` of a model that does not normalise its text.

    Args:
        proto: The model.
        specials: User-defined pieces that are to be special tokens, rather than added ones.
    """
    adds_space = proto.normalizer_spec.add_dummy_prefix
    added_tokens = []
    for index, entry in enumerate(proto.pieces):
        if entry.type in (CONTROL, USER_DEFINED) or (entry.type == UNKNOWN and adds_space):
            is_special = entry.type != USER_DEFINED or entry.piece in specials
            added_tokens.append(
                tokenizer_json.make_added_token(index, entry.piece, special=is_special)
            )

    normalizers: list[Stage] = [{"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]
    decoders: list[Stage] = [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
    ]
    if adds_space:
        normalizers.insert(0, {"type": "Prepend", "prepend": "▁"})
        decoders.append(tokenizer_json.make_strip_space_step())
    return tokenizer_json.make_document(
        _convert_model(proto),
        added_tokens,
        normalizer={"type": "Sequence", "normalizers": normalizers},
        decoder={"type": "Sequence", "decoders": decoders},
    )


class SentencePieceTokenizer(Tokenizer):
    """A `Tokenizer` that was read from a SentencePiece model.

    A model alone runs in the sentencepiece library. But it may have a *twin*: the `tokenizer.json`
    that transformers would run in its place. Then it gives the twin's ids. The two differ on added
    tokens, on special tokens that are written out in the text, and on BOS.

    Attributes:
        content: The bytes of the model file.
        proto: The parsed model.
        twin: The twin, or None.
    """

    def __init__(self, content: bytes, name: str, twin: StockTokenizer | None = None) -> None:
        from google.protobuf.message import DecodeError

        super().__init__()
        self.name = name
        self.content = content
        self.twin = twin
        try:
            self.proto = parse_model(content)
            self._backend = _load_processor(content)
            if not self.proto.pieces:
                raise DecodeError("it is empty")
        except (DecodeError, RuntimeError, ValueError) as error:
            # The loader tries this format last, so the file is none of the others either.
            raise InputError(
                f"{name} is not a tokenizer.json, a SentencePiece model or a tiktoken file. "
                "Check that it is the right file, and whole."
            ) from error
        self._control_ids = {
            index for index, entry in enumerate(self.proto.pieces) if entry.type == CONTROL
        }
        self.family = _FAMILY_BY_MODEL_TYPE.get(self.proto.trainer_spec.model_type, Family.LOOKUP)
        model_name = "words" if self.family is Family.LOOKUP else self.family.value
        self.algorithm = f"SentencePiece {model_name}"

    @property
    def normalises(self) -> bool:
        """Whether the model rewrites characters or collapses spaces before it encodes."""
        spec = self.proto.normalizer_spec
        return bool(spec.precompiled_charsmap or spec.remove_extra_whitespaces)

    def _read_tokens(self) -> dict[int, Token]:
        tokens = {}
        for index, entry in enumerate(self.proto.pieces):
            raw = entry.piece
            if entry.type == BYTE:
                tokens[index] = make_byte_token(raw)
            else:
                surface = raw.replace("▁", " ").encode()
                tokens[index] = Token(raw, surface, _KIND_BY_PIECE_TYPE.get(entry.type, "text"))
        if self.twin:  # it may add tokens, or make an ordinary piece special
            for index, token in self.twin.tokens.items():
                if index not in tokens or tokens[index].kind == "text":
                    tokens[index] = token
        return tokens

    def _choose_twin(self, texts: Sequence[str]) -> StockTokenizer | None:
        """Return the twin if it should encode these texts.

        A Unigram in `tokenizers` takes the text `<0x41>` for the byte A, and so would lose it.
        """
        if self.twin and self.family is Family.UNIGRAM and any(map(BYTE_PIECE.search, texts)):
            return None
        return self.twin

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        if twin := self._choose_twin([text]):
            return twin.encode(text, add_special_tokens=add_special_tokens)
        ids = list(self._backend.encode(text))
        if add_special_tokens:
            bos_id = self.role_ids().get("bos", -1) if self.twin else self._backend.bos_id()
            if bos_id >= 0:
                ids.insert(0, bos_id)
        return ids

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        if not self.twin:
            return list(self._backend.encode(list(texts)))
        if twin := self._choose_twin(texts):
            return twin.encode_many(texts)
        return super().encode_many(texts)  # one at a time, so that each text gets its own choice

    def _encode_many_ignoring_specials(self, texts: Sequence[str]) -> list[list[int]]:
        if twin := self._choose_twin(texts):
            return twin.encode_batch(texts, split_special_tokens=True)
        return self.encode_many(texts)

    @cached_property
    def _backend_without_prefix(self) -> "SentencePieceProcessor":
        proto = parse_model(self.content)
        proto.normalizer_spec.add_dummy_prefix = False
        proto.normalizer_spec.remove_extra_whitespaces = False
        return _load_processor(proto.SerializeToString())

    def _encode_without_prefix(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._backend_without_prefix.encode(text) for text in texts]

    def continuing(self, text: str) -> list[int]:
        return self.continuing_many([text])[0]

    def continuing_many(self, texts: Sequence[str]) -> list[list[int]]:
        if twin := self._choose_twin(texts):
            return twin.continuing_many(texts)
        return self._encode_without_prefix(texts)

    def _decode(self, ids: list[int]) -> str:
        if self.twin:
            return self.twin.decode(ids)
        # The library leaves out control pieces such as `<s>`, so decode the runs between them.
        text = ""
        run_start = 0
        for position, index in enumerate(ids):
            if index in self._control_ids:
                text += self._backend.decode(ids[run_start:position]) + self.tokens[index].raw
                run_start = position + 1
        return text + str(self._backend.decode(ids[run_start:]))

    def role_ids(self) -> dict[str, int]:
        spec = self.proto.trainer_spec
        model_ids = {"bos": spec.bos_id, "eos": spec.eos_id, "unk": spec.unk_id}
        size = len(self.proto.pieces)
        valid_ids = {role: index for role, index in model_ids.items() if 0 <= index < size}
        return valid_ids | super().role_ids()  # the companion files overrule the model

    def as_stock(self) -> StockTokenizer | None:
        """Return the twin, or a new one that adds BOS as the model does.

        A model that normalises cannot be converted, and gives None unless it has a twin.
        """
        if self.twin or self.normalises:
            return self.twin
        document = convert_to_document(self.proto)
        opening_ids, _ = self.frame()
        if opening_ids:
            bos_id = opening_ids[0]
            bos = self.tokens[bos_id].raw
            document["post_processor"] = tokenizer_json.make_template_stage(
                bos, None, {bos: bos_id}
            )
        return StockTokenizer(document, self.name)

    def find_first_difference(self) -> str | None:
        """Return the text of a token that the model and its twin encode differently, if any."""
        all_texts = [token.text for token in self.tokens.values() if token.kind == "text"]
        texts = [text for text in all_texts if text and not text.isspace()]
        by_model = self._encode_without_prefix(texts)
        by_twin = self.continuing_many(texts)
        for text, model_ids, twin_ids in zip(texts, by_model, by_twin, strict=True):
            if model_ids != twin_ids:
                return text
        return None

    def list_merge_ids(self) -> list[Merge]:
        if self.family is not Family.BPE:
            return []
        if self.twin:
            return self.twin.list_merge_ids()
        ids = index_by_raw(self.tokens)
        pairs = derive_merges(self.proto)
        return [Merge(ids[left], ids[right], ids[left + right]) for left, right in pairs]

    def merges(self) -> dict[int, tuple[int, int]]:
        if self.family is not Family.BPE:
            return {}
        ids = index_by_raw(self.tokens)
        # A piece can often be cut in several ways. Take the pair whose parts were both learnt
        # soonest: it is sorted last, and so overwrites the others.
        pairs = sorted(derive_merges(self.proto), key=self._find_newest_part, reverse=True)
        return {ids[left + right]: (ids[left], ids[right]) for left, right in pairs}

    def _find_newest_part(self, pair: tuple[str, str]) -> int:
        """Return when the newer of two pieces was learnt, which is in the order of their ids.

        Single characters have the last ids, but were there from the start.
        """
        ids = [self._backend.piece_to_id(piece) for piece in pair if len(piece) > 1]
        return int(max(ids, default=0))

    def stages(self) -> tuple[list[str], list[str]]:
        spec = self.proto.normalizer_spec
        normalizer = []
        if spec.precompiled_charsmap:
            normalizer.append(f"the rules {spec.name}")
        if spec.remove_extra_whitespaces:
            normalizer.append("collapses runs of spaces")
        if spec.add_dummy_prefix:
            normalizer.append("puts a space in front")
        normalizer.append("writes each space as ▁")
        return normalizer, []

    def files(self) -> dict[str, bytes]:
        files = {folder.SENTENCEPIECE_MODEL: self.content}
        if self.twin:
            files |= self.twin.files()
        return files
