"""`prune`, on vocabularies of a few tokens, on small trained ones and on Llama's."""

import json
import re

import pytest
from support import AWKWARD, SAMPLE, learnt_texts, write

import korean_tok as kt
from korean_tok.support.shipped import read_sample_lines
from korean_tok.vocabulary.reachability import find_tokens_not_produced

PART = SAMPLE[:12]
UNSEEN = ["똠얌꿍 Ωmega 😀\n\t日本", *SAMPLE[30:34]]


def spell_tokens(tokenizer, texts):
    encoded = tokenizer.encode_batch(texts, add_special_tokens=True)
    return [[tokenizer.tokens[index].raw for index in ids] for ids in encoded]


def list_tokens(tokenizer):
    return " ".join(token.raw for token in tokenizer.tokens.values())


def test_a_dropped_tokens_uses_pass_to_its_parents(make_bpe, caplog):
    # The uses are 도서관 3, 도서 2 and 학교 4. 도서관 goes first, and 도서 then has 2 + 3 = 5. So
    # 학교 goes next, though the corpus had it more often than 도서 alone.
    caplog.set_level("INFO")
    base = make_bpe("도 서 관 학 교 도서 학교 도서관", ["도 서", "학 교", "도서 관"])
    texts = ["도서관"] * 3 + ["도서"] * 2 + ["학교"] * 4
    assert list_tokens(kt.prune(base, texts=texts, vocab_size=6)) == "도 서 관 학 교 도서"
    assert "77.78% of the corpus's" in caplog.text  # 3 + 4 of 9 tokens


def test_a_use_counts_once_in_the_share_that_is_cut_again(make_bpe, caplog):
    # 도서관's 3 uses pass to 도서, which is dropped too. They are still 3 of the 4 tokens.
    caplog.set_level("INFO")
    base = make_bpe("도 서 관 도서 도서관", ["도 서", "도서 관"])
    kt.prune(base, texts=["도서관"] * 3 + ["관"], vocab_size=3)
    assert "75.00% of the corpus's" in caplog.text


def test_of_equally_used_tokens_the_later_goes(make_bpe):
    base = make_bpe("가 나 가나 나가", ["가 나", "나 가"])
    assert list_tokens(kt.prune(base, texts=["가나", "나가"], vocab_size=3)) == "가 나 가나"


def test_only_the_merge_that_really_makes_a_token_keeps_its_parents(make_bpe):
    # Both of the last two merges spell 도서관. But 서 + 관 ranks first, so 도서 is never a step.
    base = make_bpe("도 서 관 서관 도서 도서관", ["서 관", "도 서", "도서 관", "도 서관"])
    assert list_tokens(kt.prune(base, texts=["도서관"])) == "도 서 관 서관 도서관"


def test_an_excluded_token_takes_those_made_from_it_along(make_bpe, caplog):
    caplog.set_level("INFO")
    base = make_bpe("도 서 관 장 도서 도서관 도서관장", ["도 서", "도서 관", "도서관 장"])
    pruned = kt.prune(base, texts=["도서관장", "도", "서", "관"], exclude="^도서$")
    assert list_tokens(pruned) == "도 서 관 장"
    assert "25.00% of the corpus's" in caplog.text


def test_without_byte_fallback_korean_and_ascii_stay_while_there_is_room(make_bpe):
    base = make_bpe("<x> Ω 가 나 a 힣 가나", ["가 나"])
    assert list_tokens(kt.prune(base, texts=["가나"])) == "<x> 가 나 a 힣 가나"
    assert list_tokens(kt.prune(base, texts=["가나"], vocab_size=4)) == "<x> 가 나 가나"


def test_an_unreachable_token_goes_before_any_other(make_bpe):
    # 가 + 나 always comes first, so no text gives 가 + 나다.
    base = make_bpe("가 나 다 가나 가나다 나다 다다", ["가 나", "나 다", "가 나다", "다 다"])
    assert list_tokens(kt.prune(base, texts=["가"], vocab_size=6)) == "가 나 다 가나 나다 다다"
    with pytest.raises(kt.InputError, match="at most 6"):
        kt.prune(base, texts=["가"], vocab_size=7)


def test_ids_beside_the_model_are_renumbered(make_bpe, tmp_path):
    make_bpe("Ω 가 <cls> <sep> <pad>").save(tmp_path / "base")
    document = json.loads((tmp_path / "base/tokenizer.json").read_bytes())
    document["post_processor"] = {
        "type": "BertProcessing",
        "cls": ["<cls>", 2],
        "sep": ["<sep>", 3],
    }
    document["padding"] = {"pad_id": 4, "pad_token": "<pad>"}
    write(tmp_path / "base/tokenizer.json", json.dumps(document))
    config = {"added_tokens_decoder": {"4": {"content": "<pad>", "special": True}}}
    write(tmp_path / "base/tokenizer_config.json", json.dumps(config))
    write(tmp_path / "base/added_tokens.json", '{"<pad>": 4}')

    pruned = kt.prune(tmp_path / "base", texts=["가"])  # Ω goes, so every id falls by one
    assert pruned.encode("가", add_special_tokens=True) == [1, 0, 2]
    assert [entry["id"] for entry in pruned.document["added_tokens"]] == [1, 2, 3]
    assert pruned.document["padding"]["pad_id"] == 3
    assert list(pruned.settings().config["added_tokens_decoder"]) == ["3"]
    assert json.loads(pruned.companions["added_tokens.json"]) == {"<pad>": 3}


@pytest.fixture(
    scope="module",
    params=[
        "bpe",
        "fitted",
        "unigram",
        "sentencepiece-bpe",
        "wordpiece",
        pytest.param("koalpaca", marks=pytest.mark.data),
    ],
)
def base(request, counts):
    if request.param == "koalpaca":
        request.getfixturevalue("data")
        return kt.load("koalpaca")
    return kt.train(counts, request.param, 800)


def test_the_corpus_is_cut_as_before_and_nothing_is_lost(base, tmp_path):
    kt.prune(base, texts=PART).save(tmp_path / "t")
    pruned = kt.load(tmp_path / "t")
    assert pruned.vocab_size < 0.9 * base.vocab_size
    assert spell_tokens(pruned, PART) == spell_tokens(base, PART)
    assert list(pruned.tokens) == list(range(pruned.vocab_size))
    assert set(pruned.matched_whole()) >= set(base.matched_whole())
    assert not find_tokens_not_produced(pruned)
    if base.algorithm != "WordPiece":  # it has no bytes to fall back to
        for text in UNSEEN + AWKWARD:
            if base.decode(base.encode(text)) == text:
                assert pruned.decode(pruned.encode(text)) == text


@pytest.mark.parametrize("size", [500, 700])
def test_an_exact_size_keeps_the_most_used(base, size):
    pruned = kt.prune(base, texts=[*PART, *["사람"] * 99], vocab_size=size, exclude="..다")
    assert pruned.vocab_size == size
    assert not find_tokens_not_produced(pruned)
    assert spell_tokens(pruned, ["사람"]) == spell_tokens(base, ["사람"])
    assert not any("다" in text[2:] for text in learnt_texts(pruned))


def test_pruning_then_extending_keeps_the_size(data, counts):
    pruned = kt.prune("koalpaca", texts=SAMPLE, vocab_size=31_700)
    traded = kt.extend(pruned, counts, add=300)
    assert traded.vocab_size == 32_000
    assert traded.decode(traded.encode(UNSEEN[0])) == UNSEEN[0]
    assert len(traded.encode(SAMPLE[0])) < len(pruned.encode(SAMPLE[0]))


def test_counts_serve_as_the_corpus(small, cli):
    small.save("t")
    kt.count(texts=PART, output="c")
    assert "cut exactly as before" in cli("prune", "t", "c", "-o", "p").err
    assert kt.load("p").files() == kt.prune(small, texts=PART).files()


def test_counts_of_indented_text_keep_its_tokens_and_claim_no_more(data, caplog):
    caplog.set_level("INFO")
    texts = ["    return x", "if x:", "\t\treturn  y"]
    base = kt.load("koalpaca")
    pruned = kt.prune(base, kt.count(texts=texts))
    assert spell_tokens(pruned, texts) == spell_tokens(base, texts)
    assert "exactly as before" not in caplog.text  # a text that opens with one space may differ
    assert "Every token that the counts use is kept" in caplog.text


def test_a_line_of_the_exclude_file_that_no_token_holds_is_named(make_bpe, tmp_path, caplog):
    base = make_bpe("도 서 도서", ["도 서"])
    words = write(tmp_path / "out.txt", '"도서"\n학교\n')
    assert list_tokens(kt.prune(base, texts=["도서"], exclude_file=words)) == "도 서"
    assert "1 of its 2 texts are in no token, and so exclude nothing" in caplog.text


def test_refusals(small, counts):
    with pytest.raises(kt.InputError, match="prune needs a corpus"):
        kt.prune(small)
    with pytest.raises(kt.InputError, match=r"at least 263\. Pass --vocab-size 263"):
        kt.prune(small, texts=PART, vocab_size=100)
    with pytest.raises(kt.InputError, match="more than the 900"):
        kt.prune(small, texts=PART, vocab_size=901)
    with pytest.raises(kt.InputError, match="cannot be pruned: it is jamo"):
        kt.prune(kt.train(counts, "jamo"), texts=PART)


@pytest.mark.parametrize(
    ("scripts", "kept"),
    [("latin", "ab é1 12"), ("hanja,Cyrillic", "12 да 學校"), (["hangul", "kana"], "12 학교 かナ")],
)
def test_a_kept_script_keeps_its_tokens_and_the_digits(make_bpe, scripts, kept):
    words = ["ab", "é1", "12", "да", "學校", "학교", "かナ", "a교"]
    characters = dict.fromkeys("".join(words))
    base = make_bpe(" ".join([*characters, *words]), [" ".join(word) for word in words])
    pruned = kt.prune(base, texts=["1"], keep_script=scripts)
    assert [text for text in list_tokens(pruned).split() if len(text) > 1] == kept.split()


@pytest.mark.parametrize("script", ["english", "latin}|.{", ""])
def test_an_unknown_script_is_refused(small, script):
    with pytest.raises(kt.InputError, match="--keep-script cannot be"):
        kt.prune(small, texts=PART, keep_script=script)


def test_held_out_text_is_reported_and_not_kept_for(make_bpe, tmp_path, caplog):
    base = make_bpe("도 서 학 교 도서 학교", ["도 서", "학 교"])
    held_out = write(tmp_path / "held.txt", "학교도서도서\n도서")
    pruned = kt.prune(base, texts=["도서"], held_out=held_out)
    expected = {"texts": 2, "texts_recut": 1, "before": 4, "after": 5, "dropped": 1, "unknown": 0}
    assert pruned.record["held_out"]["given"] == expected
    assert "--held-out had 25.0% of its tokens dropped" in caplog.text
    with pytest.raises(kt.InputError, match="--held-out holds no text"):
        kt.prune(base, texts=["도서"], held_out=write(held_out, "\n"))


def test_a_kept_symbol_keeps_the_letters_that_it_is_normalised_to(make_bpe):
    pruned = kt.prune(make_bpe("1 μ g β μg", ["μ g"]), texts=["1"], keep_script="latin")
    assert list_tokens(pruned).split() == ["1", "μ", "g"]


def test_text_that_becomes_unknown_is_warned_of_by_name(tmp_path, caplog):
    write(tmp_path / "bert/vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n학\n龍\n")
    write(tmp_path / "bert/tokenizer_config.json", '{"do_lower_case": false}')
    held_out = write(tmp_path / "held.txt", "학 " * 99 + "龍")
    kt.prune(tmp_path / "bert", texts=["학"], held_out=held_out)
    assert "Unknown tokens rise by 1, as for 龍." in caplog.text


def test_the_scripts_suggested_for_korean_keep_the_whole_sample(caplog):
    base = kt.train(texts=read_sample_lines() * 2, method="bpe", vocab_size=1900)
    kt.prune(base, texts=["1"])
    scripts = re.search(r"--keep-script (hangul[a-z,]*)", caplog.text)[1]
    pruned = kt.prune(base, texts=["1"], keep_script=scripts)
    assert pruned.record["held_out"]["korean"]["texts_recut"] == 0


def test_the_loss_of_english_is_warned_of_with_a_fix_that_works(english_bpe, caplog):
    kt.prune(english_bpe, texts=PART)
    assert "--keep-script latin" in caplog.text
    caplog.clear()
    pruned = kt.prune(english_bpe, texts=PART, keep_script="latin")
    assert pruned.record["held_out"]["english"]["texts_recut"] == 0
    assert not caplog.text
