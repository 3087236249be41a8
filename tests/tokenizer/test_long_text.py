import pytest
from support import varied_lines

import korean_tok as kt
from korean_tok.tokenizer import long_text

TEXT = " ".join(varied_lines(60)) + " 하" * 901 + " <|endoftext|> " + "1234" * 400 + " 끝이다" * 200


@pytest.mark.parametrize("method", ["polyglot", "phrase", "unigram", "wordpiece", "koalpaca"])
def test_stretches_give_what_the_whole_text_gives(data, monkeypatch, method):
    monkeypatch.setattr(long_text, "STRETCH", 900)
    if method == "koalpaca":
        tokenizer = kt.load(method)
    else:
        tokenizer = kt.train(texts=[TEXT], method=method, vocab_size=720, bos="<s>")
    ids, spans = long_text.encoded(tokenizer, TEXT, add_special_tokens=True, with_offsets=True)
    whole = tokenizer.tokenize(TEXT, add_special_tokens=True)
    assert (list(ids), list(spans)) == (whole.ids, whole.offsets)
    assert len(list(long_text._stretches(tokenizer, TEXT))) > 4
