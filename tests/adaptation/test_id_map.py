"""Which old token each new one is."""

from support import SAMPLE

import korean_tok as kt
from korean_tok.adaptation.id_map import IdMap, encode_token_text


def test_tokens_are_matched_by_text_and_the_others_get_pieces(make_bpe):
    old = make_bpe("<x> 학 교 에 학교", ["학 교"])
    new = make_bpe("<y> 에 교 학 교에 학교에", ["교 에", "학 교에"])
    id_map = IdMap.build(old, new)
    assert id_map.kept == {1: 3, 2: 2, 3: 1}
    assert id_map.pieces == {0: [], 4: [2, 3], 5: [4, 3]}
    assert id_map.old_to_new == {3: 1, 2: 2, 1: 3}


def test_old_ids_that_the_model_has_no_row_for_are_not_used(make_bpe):
    old = make_bpe("학 교 에")
    new = make_bpe("학 교 에 교에", ["교 에"])
    id_map = IdMap.build(old, new, row_count=2)
    assert id_map.kept == {0: 0, 1: 1}
    assert id_map.pieces == {2: [], 3: [1]}


def test_a_row_of_several_roles_passes_only_to_the_new_eos(make_bpe):
    old = make_bpe("가 <end>", bos="<end>", eos="<end>")
    new = make_bpe("<s> </s> 가", bos="<s>", eos="</s>")
    id_map = IdMap.build(old, new)
    assert id_map.kept == {1: 1, 2: 0}
    assert id_map.pieces == {0: []}


def test_wordpiece_and_bpe_are_matched_by_their_text(counts, small):
    wordpiece = kt.train(counts, "wordpiece", 900)
    id_map = IdMap.build(small, wordpiece)
    old_ids = {new_id: [old_id] for new_id, old_id in id_map.kept.items()} | id_map.pieces
    for index in wordpiece.ids_of_kind("text"):
        token = wordpiece.tokens[index]
        expected = token.text if token.prefix else " " + token.text
        assert small.decode(old_ids[index]) == expected


def test_fallback_bytes_spell_part_of_a_character_and_yield_to_tokens(english_bpe):
    llama_style = kt.train(texts=[*SAMPLE, "a"], method="sentencepiece-bpe", vocab_size=800)
    ids = encode_token_text(llama_style, "학".encode() + b"\xea\xb5")
    assert [llama_style.tokens[index].raw for index in ids] == ["학", "<0xEA>", "<0xB5>"]

    # It has both the token "a" and the byte <0x61>. The token wins, in either direction.
    (token_id,) = llama_style.continuing("a")
    (byte_level_id,) = english_bpe.encode("a")
    assert llama_style.tokens[token_id].kind == "text"
    assert IdMap.build(llama_style, english_bpe).kept[byte_level_id] == token_id
    assert IdMap.build(english_bpe, llama_style).old_to_new[byte_level_id] == token_id


def test_a_token_that_starts_inside_a_character_is_spelt_once():
    llama_style = kt.train(texts=SAMPLE, method="sentencepiece-bpe", vocab_size=800)
    ids = encode_token_text(llama_style, b"\xb5\x90" + "학".encode() + b"\xea")
    assert [llama_style.tokens[index].raw for index in ids] == ["<0xB5>", "<0x90>", "학", "<0xEA>"]
