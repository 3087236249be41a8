"""Tokenizers that are small enough to work out their ids by hand."""

import pytest

from korean_tok.tokenizer import tokenizer_json
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer


@pytest.fixture(scope="session")
def llama_bytes():
    """A SentencePiece BPE laid out like Llama's.

    Its ids: 0 <unk>, 1 <s>, 2 </s>, 3 to 258 the bytes (so a byte's id is its value plus 3), and
    259 학교, 260 ▁학, 261 ▁학교, 262 ▁, 263 학, 264 교, 265 에, 266 a. Scores fall from -1 to -8.
    """
    proto = sp.parse_model(b"")
    proto.trainer_spec.model_type = sp.BPE
    proto.trainer_spec.byte_fallback = True
    proto.normalizer_spec.name = "identity"
    proto.normalizer_spec.remove_extra_whitespaces = False
    proto.pieces.add(piece="<unk>", type=sp.UNKNOWN)
    proto.pieces.add(piece="<s>", type=sp.CONTROL)
    proto.pieces.add(piece="</s>", type=sp.CONTROL)
    for byte in range(256):
        proto.pieces.add(piece=f"<0x{byte:02X}>", type=sp.BYTE)
    for rank, piece in enumerate(["학교", "▁학", "▁학교", "▁", "학", "교", "에", "a"], 1):
        proto.pieces.add(piece=piece, score=-rank)
    return proto.SerializeToString()


@pytest.fixture
def llama(llama_bytes):
    return sp.SentencePieceTokenizer(llama_bytes, "llama")


@pytest.fixture
def bert():
    """A WordPiece: 0 [UNK], 1 [CLS], 2 [SEP], 3 학교, 4 ##에, 5 에, 6 ##교, 7 학, 8 a, 9 `,`."""
    tokens = ["[UNK]", "[CLS]", "[SEP]", "학교", "##에", "에", "##교", "학", "a", ","]
    vocab = {token: index for index, token in enumerate(tokens)}
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": vocab,
    }
    document = tokenizer_json.make_document(
        model,
        [tokenizer_json.make_added_token(index, tokens[index]) for index in range(3)],
        pre_tokenizer={"type": "BertPreTokenizer"},
        post_processor=tokenizer_json.make_template_stage("[CLS]", "[SEP]", vocab),
        decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
    )
    return StockTokenizer(document, "bert")
