"""Folders whose files disagree, so that transformers would misread them."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.tokenizer import bytelevel, tokenizer_json

BERT_SPECIALS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]"]
CASED_BERT = {"tokenizer_class": "BertTokenizer", "do_lower_case": False}


def write_json(folder, **files):
    for name, content in files.items():
        write(folder / f"{name}.json", json.dumps(content))
    return folder


def make_metaspace_bpe():
    """A BPE of KoGPT2's kind: 0 <s>, 1 </s>, 2 <pad>, 3 <unk>, and 8 ▁학교."""
    tokens = ["<s>", "</s>", "<pad>", "<unk>", "▁", "학", "교", "학교", "▁학교"]
    vocab = {token: index for index, token in enumerate(tokens)}
    model = tokenizer_json.make_bpe_model(vocab, [["학", "교"], ["▁", "학교"]], unk_token="<unk>")
    specials = [tokenizer_json.make_added_token(index, tokens[index]) for index in range(4)]
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    return tokenizer_json.make_document(model, specials, pre_tokenizer=metaspace, decoder=metaspace)


@pytest.fixture
def kogpt2(tmp_path):
    config = {"model_type": "gpt2", "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 2}
    return write_json(tmp_path / "kogpt2", tokenizer=make_metaspace_bpe(), config=config)


def test_a_gpt2_with_another_kind_of_tokenizer_keeps_its_size_and_roles(kogpt2, tmp_path, caplog):
    kt.load(kogpt2).save(tmp_path / "saved")
    assert "transformers may misread it, as the class GPT2Tokenizer" in caplog.text
    caplog.clear()
    saved = kt.load(tmp_path / "saved")
    assert caplog.text == ""
    for tokenizer in (saved, kt.load(kogpt2)):
        assert tokenizer.vocab_size == 9
        assert tokenizer.role_ids() == {"bos": 0, "eos": 1, "pad": 2}
        assert tokenizer.encode("학교</s>") == [8, 1]


@pytest.mark.torch
def test_transformers_reads_the_saved_copy_rightly(kogpt2, tmp_path):
    import transformers

    kt.load(kogpt2).save(tmp_path / "saved")
    write(tmp_path / "saved/config.json", (kogpt2 / "config.json").read_bytes())
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert (theirs.encode("학교"), len(theirs), theirs.eos_token_id) == ([8], 9, 1)


@pytest.mark.parametrize(
    ("config", "roles"),
    [
        ({"vocab_size": 257, "eos_token_id": 256}, {"eos": 256}),
        ({"eos_token_id": [256, 0]}, {"eos": 256}),
        ({"vocab_size": 257, "eos_token_id": 97}, {}),  # copied from another model: 97 is `a`
        ({"vocab_size": 258, "eos_token_id": 257}, {"bos": 257, "eos": 257, "unk": 257}),
    ],
)
def test_a_class_adds_no_token_that_the_model_model_contradicts_roles(
    tmp_path, caplog, config, roles
):
    tokens = [*bytelevel.encode_bytes(bytes(range(256))), "</s>"]
    vocab = {token: index for index, token in enumerate(tokens)}
    write_json(tmp_path, vocab=vocab, config={"model_type": "gpt2"} | config)
    write(tmp_path / "merges.txt", "")
    tokenizer = kt.load(tmp_path)
    assert tokenizer.role_ids() == roles
    is_added = "unk" in roles
    assert tokenizer.vocab_size == (258 if is_added else 257)
    assert ("adds <|endoftext|>" in caplog.text) != is_added


@pytest.mark.parametrize("config", [{"vocab_size": 8}, {"text_config": {"vocab_size": 8}}])
def test_ids_that_the_model_has_no_row_for_are_named(tmp_path, caplog, config):
    write_json(tmp_path, tokenizer=make_metaspace_bpe(), config={"model_type": "other"} | config)
    assert kt.load(tmp_path).vocab_size == 9
    assert "no row for 1 of the tokenizer's ids, from 8 (␣학교) on" in caplog.text


@pytest.mark.parametrize("tokenizer_class", [None, "BertTokenizer", "KoBertTokenizer"])
def test_a_vocab_txt_of_pieces_is_run_by_its_sentencepiece_model(
    llama, tmp_path, caplog, tokenizer_class
):
    config = {"tokenizer_class": tokenizer_class}
    folder = write_json(tmp_path / "kobert", config={"model_type": "bert"}, tokenizer_config=config)
    write(folder / "vocab.txt", "\n".join(token.raw for token in llama.tokens.values()))
    write(folder / "another.model", "not SentencePiece's")
    with pytest.raises(kt.InputError, match="lists SentencePiece's pieces"):
        kt.load(folder)

    write(folder / "tokenizer_78b3.model", llama.content)
    kt.load(folder).save(tmp_path / "saved")
    assert "These are the ids of tokenizer_78b3.model alone" in caplog.text
    for path in (folder, tmp_path / "saved"):
        assert kt.load(path).encode("학교에") == [261, 265]


@pytest.mark.parametrize(("prefixes", "is_lost"), [([""], True), (["", "##"], False)])
def test_a_tokenizer_that_makes_ordinary_words_unknown_is_named(
    tmp_path, caplog, prefixes, is_lost
):
    # With no ## tokens it is a vocabulary of syllables, which needs code of its own to cut words.
    characters = sorted(set("".join(SAMPLE)) - {" "})
    tokens = [prefix + character for prefix in prefixes for character in characters]
    write(tmp_path / "vocab.txt", "\n".join(BERT_SPECIALS + tokens))
    kt.load(write_json(tmp_path, tokenizer_config=CASED_BERT))
    assert ("of ordinary Korean words" in caplog.text) == is_lost


def test_a_tokenizer_that_drops_korean_with_no_unknown_token_is_named(small, tmp_path, caplog):
    english = {f"w{number}": 897 + number for number in range(200)}
    model = small.model | {"vocab": small.vocab | english}
    document = small.document | {"model": model, "pre_tokenizer": None, "added_tokens": []}
    kt.load(write(tmp_path / "no-pre-tokenizer.json", json.dumps(document)))
    assert "drops 100% of ordinary Korean words" in caplog.text
