"""`extend` on bases that build tokens from whole characters: WordPiece, and a BPE like KoGPT2's."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.tokenizer import tokenizer_json
from korean_tok.vocabulary.reachability import find_tokens_not_produced

BERT_TOKENS = "[PAD] [unused0] [unused1] [UNK] [CLS] [SEP] [MASK] a ##a . 학 ##교 ##에"


@pytest.fixture
def make_bert(tmp_path):
    def make(tokens=BERT_TOKENS, *, is_uncased=False):
        config = {"tokenizer_class": "BertTokenizer", "do_lower_case": is_uncased}
        write(tmp_path / "bert/vocab.txt", "\n".join(tokens.split()))
        write(tmp_path / "bert/tokenizer_config.json", json.dumps(config))
        return kt.load(tmp_path / "bert")

    return make


@pytest.fixture
def kogpt2(tmp_path):
    tokens = ["<s>", "</s>", "<pad>", "<unk>", "▁", "a", ".", "학", "교", "학교"]
    vocab = {token: index for index, token in enumerate(tokens)}
    model = tokenizer_json.make_bpe_model(vocab, [["학", "교"]], unk_token="<unk>")
    specials = [tokenizer_json.make_added_token(index, tokens[index]) for index in range(4)]
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    document = tokenizer_json.make_document(
        model, specials, normalizer={"type": "NFKC"}, pre_tokenizer=metaspace, decoder=metaspace
    )
    return kt.load(write(tmp_path / "kogpt2/tokenizer.json", json.dumps(document)))


def test_a_wordpiece_fills_its_unused_slots_first(make_bert, caplog):
    # 책 is missing in both its forms. The one merge that is left goes to the commonest pair.
    caplog.set_level("INFO")
    extended = kt.extend(make_bert(), texts=["학교 책 학교 학책."], add=3)
    assert [extended.tokens[index].raw for index in (1, 2, 13)] == ["학교", "##책", "책"]
    assert extended.vocab_size == 14
    assert extended.tokenize("학교에 학책.").tokens == ["학교", "##에", "학", "##책", "."]
    assert "were 50.00% of the corpus, and are now 0.00%" in caplog.text

    described = json.loads(extended.companions["new_tokens.json"])["tokens"]
    assert [entry["id"] for entry in described] == [1, 2, 13]
    assert described[0]["old_ids"] == [10, 11]


def test_a_required_word_is_one_token_of_a_wordpiece(make_bert):
    extended = kt.extend(make_bert(), texts=["학교에"], add=6, require=["똠얌꿍"])
    assert extended.tokenize("a 똠얌꿍").tokens == ["a", "똠얌꿍"]


def test_an_uncased_bert_gets_tokens_in_jamo_and_loses_no_syllable(make_bert):
    base = make_bert("[PAD] [UNK] [CLS] [SEP] [MASK] a", is_uncased=True)
    extended = kt.extend(base, texts=["학교 학교"], add=86 + 3)  # every jamo, in its forms
    assert len(extended.encode("학교")) == 1
    assert "[UNK]" not in extended.tokenize("뷁 똠얌꿍 학굔").tokens
    with pytest.raises(kt.InputError, match="Pass --add 86 or more"):
        kt.extend(base, texts=["학교 학교"], add=85)


@pytest.mark.parametrize("is_uncased", [False, True])
def test_a_wordpiece_learns_lone_letters_and_obeys_exclusions(make_bert, is_uncased):
    base = make_bert(is_uncased=is_uncased)
    options = {"jamo": True, "exclude": ["책방"], "add": 94 if is_uncased else 8}
    extended = kt.extend(base, texts=["ㅋㅋㅋ 책방 학교에 학교에 ㅋㅋㅋ 책방"], **options)
    assert [len(extended.encode(word)) for word in ("ㅋㅋㅋ", "책방", "학교에")] == [1, 2, 1]


def test_a_bpe_like_kogpt2s_gains_syllables_and_merges(kogpt2):
    extended = kt.extend(kogpt2, texts=["a 학교에 학교에 학교에"], add=3)
    assert extended.tokenize("학교에 학교에").tokens == ["␣학교에", "␣학교에"]
    assert extended.encode("a.a") == kogpt2.encode("a.a")


@pytest.mark.parametrize("name", ["bert", "kogpt2"])
def test_old_ids_hold_and_every_new_token_is_reachable(make_bert, kogpt2, tmp_path, name):
    base = make_bert() if name == "bert" else kogpt2
    kt.extend(base, texts=SAMPLE * 2, add=700, pad="<new-pad>").save(tmp_path / "t")
    extended = kt.load(tmp_path / "t")
    changed = [index for index, token in base.tokens.items() if extended.tokens[index] != token]
    assert changed == ([1, 2] if name == "bert" else [])
    assert extended.vocab_size == base.vocab_size + 701 - len(changed)
    assert find_tokens_not_produced(extended) == []
    assert not set(extended.ids_of_kind("unknown")) & set(extended.encode(SAMPLE[0]))
