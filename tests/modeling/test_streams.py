"""Texts as one stream of ids."""

import numpy as np

import korean_tok as kt
from korean_tok.modeling.streams import Stream, find_lossy_texts


def test_a_tokenizer_with_no_eos_gets_the_next_id(counts):
    tokenizer = kt.train(counts, "bpe", 256, special_tokens=[])  # a token for each byte
    stream = Stream.encode(tokenizer, ["가", "a"])
    assert stream.ids.tolist() == [*tokenizer.encode("가"), 256, *tokenizer.encode("a"), 256]
    assert (stream.end_id, stream.vocab_size) == (256, 257)
    assert stream.offsets.tolist() == [0, 4, 6]
    assert stream.text_bytes.tolist() == [4, 2]


def test_selecting_texts_and_converting_between_bytes_and_tokens():
    stream = Stream(np.array([7, 8, 2, 9, 2]), np.array([0, 3, 5]), np.array([9, 4]), 2, 10)
    assert stream.get_text_ids(1) == [9]
    # A token is 3 bytes in the first text, and 2 in the second.
    assert stream.convert_bytes_to_tokens(np.array([3.0, 5.0, 9.0, 11.0])).tolist() == [1, 2, 3, 4]
    assert [stream.convert_tokens_to_bytes(count) for count in (1, 3, 4, 5)] == [3, 9, 11, 13]

    swapped = stream.select_texts(np.array([1, 0]))
    assert swapped.ids.tolist() == [9, 2, 7, 8, 2]
    assert swapped.offsets.tolist() == [0, 2, 5]
    assert swapped.text_bytes.tolist() == [4, 9]


def test_texts_with_an_unknown_token_are_lossy(counts):
    tokenizer = kt.train(counts, "wordpiece", 700)
    texts = ["사람", "사람 Ω"]
    assert find_lossy_texts(tokenizer, texts, Stream.encode(tokenizer, texts)) == ["사람 Ω"]
