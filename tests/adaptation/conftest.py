import json

import pytest
from support import write

import korean_tok as kt
from korean_tok.tokenizer import tokenizer_json


@pytest.fixture(scope="session")
def english_bpe():
    """A byte-level BPE of 290 tokens that knows no Korean. Its EOS and pad token is id 2."""
    texts = ["the quick brown fox jumps over the lazy dog and then sleeps"] * 3
    return kt.train(texts=texts, method="bpe", vocab_size=290, chat_template="chatml")


@pytest.fixture(scope="session")
def extended_bpe(english_bpe, counts):
    """The same with 120 Korean tokens and a pad token, which makes 411, and with another EOS."""
    return kt.extend(english_bpe, counts, add=120, pad="<pad>", eos="<|im_end|>")


@pytest.fixture
def make_bpe(tmp_path_factory):
    """Load a BPE over characters that has exactly these tokens, numbered in order.

    `tokens` has spaces between them, and those in angle brackets are special. A merge is written
    as "a b". Each keyword gives a role, as in `eos="</s>"`.
    """

    def make(tokens, merges=(), **roles):
        vocab = {text: index for index, text in enumerate(tokens.split())}
        specials = [
            tokenizer_json.make_added_token(i, t) for t, i in vocab.items() if t.startswith("<")
        ]
        model = tokenizer_json.make_bpe_model(vocab, [merge.split() for merge in merges])
        document = tokenizer_json.make_document(model, specials, decoder={"type": "Fuse"})
        config = {f"{role}_token": text for role, text in roles.items()}
        folder = tmp_path_factory.mktemp("bpe")
        write(folder / "tokenizer.json", json.dumps(document))
        write(folder / "tokenizer_config.json", json.dumps(config))
        return kt.load(folder)

    return make
