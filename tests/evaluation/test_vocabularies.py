"""`compare --vocabulary` and `--parallel`."""

import json

import pytest
from support import SAMPLE, make_byte_level, write

import korean_tok as kt
from korean_tok.report.comparison_columns import is_ranked

PAIRS = [("안하세요", "OK"), ("안녕", "OK OK")]  # 5 + 5 tokens of tiny_llama, against 1 + 2


def summarise(*systems):
    data = kt.compare(systems, texts=SAMPLE[:3], vocabulary=True).to_dict()
    return [system["vocabulary"] for system in data["systems"]]


def test_the_counts_worked_by_hand():
    forms = ["학교", " 학교", " 학교에서", " 학교를"]
    partial = ["요".encode() + b"\xed\x95", b"\x95" + "요".encode()]
    others = [" 정부", "가", "뷁", " 수 있", " ㅅㅂ", "漢".encode()[:2], " \xa0 \xa0", "ab"]
    (summary,) = summarise(make_byte_level(*forms, *partial, *others))
    assert summary["hangul_tokens"] == 10
    assert summary["hangul_share"] == 10 / 270
    assert (summary["whole_syllables"], summary["whole_common_syllables"]) == (2, 1)
    assert summary["partial_syllable_tokens"] == 2 + 4 + 64  # and the bytes that syllables have
    assert summary["multi_word_tokens"] == 1
    assert summary["most_forms"] == ["학교", "␣학교", "␣학교에서", "␣학교를"]
    assert (summary["nouns"], summary["forms_per_noun"]) == (2, 5 / 2)  # 학교 and 정부
    assert (summary["longest"][0], summary["longest_token_syllables"]) == ("␣학교에서", 4)
    assert [suspect["token"] for suspect in summary["suspects"]] == ["␣ㅅㅂ"]


def test_overlap_is_by_text_whatever_the_format(tiny_llama, tmp_path):
    wordpiece = write(tmp_path / "vocab.txt", "[UNK]\n학교\n##요\n##학교")
    write(tmp_path / "tokenizer_config.json", '{"do_lower_case": false}')
    summaries = summarise(make_byte_level(" 학교", "요", "안"), "mecab", tiny_llama, wordpiece)
    assert summaries[1] is None
    assert summaries[0]["shared_hangul_tokens"] == [3, None, 2, 2]
    assert summaries[3]["shared_hangul_tokens"] == [2, None, 1, 3]


def test_jamo_are_composed_before_they_are_counted(counts):
    (summary,) = summarise(kt.train(counts, "jamo-bpe", 700))
    assert summary["longest_token_syllables"] > 1 and summary["partial_syllable_tokens"] > 67


def test_the_tables_and_the_csv(tiny_llama):
    systems = {"a": make_byte_level("요", "안", "가"), "b": tiny_llama}
    result = kt.compare(systems, vocabulary=True, parallel_records=PAIRS)
    markdown = result.to_markdown()
    assert "| a | – | 66.7 |" in markdown and "| b | 50.0 | – |" in markdown
    assert "The number of Hangul tokens is between 3 (a) and 4 (b)." in markdown
    assert "b,vocabulary,,hangul_tokens,4," in result.to_csv()


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"p.csv": "EN,KO\nOK,안하세요\nOK OK,안녕\nalone,\n"}, []),
        (
            {"p.tsv": "원문\t번역\n안하세요\tOK\n안녕\tOK OK"},
            ["--korean-field=원문", "--english-field=번역"],
        ),
        (
            {
                "p.jsonl": "\n".join(
                    json.dumps({"translation": {"ko": k, "en": e}}) for k, e in PAIRS
                )
            },
            [],
        ),
        ({"a.csv": "ko,en\n안하세요,OK", "b.csv": "ko,en\n안녕,OK OK"}, []),
        ({"a.en": "OK\n\nOK OK\n\n", "a.ko": "안하세요\n혼자\n안녕"}, []),
    ],
)
def test_what_korean_costs_against_english(files, flags, tiny_llama, cli, tmp_path):
    tiny_llama.save("t")
    flags = flags + [f"--parallel={write(tmp_path / name, text)}" for name, text in files.items()]
    data = json.loads(cli("compare", "t", "--json", *flags).out)
    expected = {"korean_tokens": 10, "english_tokens": 3, "korean_per_english": 10 / 3}
    assert data["systems"][0]["parallel"] == expected
    in_memory = kt.compare(tiny_llama, parallel_records=PAIRS).to_dict()
    assert data["signature"] == in_memory["signature"] and "|parallel:" in data["signature"]


def test_a_tokenizer_that_loses_the_english_is_not_the_best_at_it(tmp_path):
    korean_only = write(tmp_path / "vocab.txt", "[UNK]\n[CLS]\n[SEP]\n학교\n")
    systems = {"lossy": korean_only, "a": make_byte_level("school"), "b": make_byte_level()}
    result = kt.compare(systems, texts=["학교"], parallel_records=[("학교", "school12")])
    lost_shares = [system["lost_share"]["parallel"] for system in result.to_dict()["systems"]]
    assert lost_shares == [1, 0, 0]
    assert "lowers the tokens: lossy 100.0%." in result.to_markdown()
    markdown = result.arrange(columns="english_tokens").to_markdown()
    assert "| lossy | 1 |" in markdown and "| a | **3** |" in markdown


def test_a_tokenizer_that_loses_gold_text_is_not_the_best_under_noise():
    system = {"vocab_size": 9, "lost_share": {"text": 0, "gold": {"lossy": 0.5, "whole": 0}}}
    assert not is_ranked(system, ("noise", "gold", "lossy", "typos", "noisy_f1"))
    assert is_ranked(system, ("noise", "gold", "whole", "typos", "noisy_f1"))


def test_a_bad_pair_that_is_skipped_is_counted(small, tmp_path, caplog):
    table = write(tmp_path / "p.csv", "ko,en\n안녕,Hello\n가,b,c\n학교,school")
    assert kt.compare(small, parallel=table, skip_bad=True).to_dict()["parallel"] == {"pairs": 2}
    assert "Skipped 1 bad record" in caplog.text


def test_two_tables_with_little_korean_are_not_taken_for_aligned_text(small, tmp_path):
    source = "a long note in English on where this row came from, and who checked it"
    rows = {"a.tsv": "학교에 간다\tI go to school", "b.tsv": "안녕\tHello"}
    tables = [
        write(tmp_path / name, "src\ttgt\tnote" + f"\n{row}\t{source}" * 9)
        for name, row in rows.items()
    ]
    with pytest.raises(kt.InputError, match="Name the Korean with --korean-field"):
        kt.compare(small, parallel=tables)


def test_aligned_text_may_hold_commas(small, tmp_path):
    korean = write(tmp_path / "ko.txt", "네, 학교에 갑니다.\n아니요, 집에 있습니다.")
    english = write(tmp_path / "en.txt", "Yes, I go to school.\nNo, I am at home.")
    assert kt.compare(small, parallel=[english, korean]).to_dict()["parallel"] == {"pairs": 2}
    assert kt.compare(small, parallel=[korean, english]).to_dict()["parallel"] == {"pairs": 2}


def test_a_text_that_is_not_parallel_is_refused(small, tmp_path):
    korean = write(tmp_path / "a", "가나\n다라")
    with pytest.raises(kt.InputError, match=r"a has 2 lines and .*b has 1"):
        kt.compare(small, parallel=[korean, write(tmp_path / "b", "x")])
    with pytest.raises(kt.InputError, match="are not Korean with English"):
        kt.compare(small, parallel=[korean, write(tmp_path / "b", "마바\n사 x")])
    with pytest.raises(kt.InputError, match="are not Korean with English"):
        kt.compare(small, parallel_records=[pair[::-1] for pair in PAIRS])
    long_table = write(tmp_path / "c.tsv", "src\ttgt" + "\n나는 학교에 간다\tI go to school" * 9)
    short_table = write(tmp_path / "d.tsv", "src\ttgt" + "\n안녕\tHello" * 9)
    with pytest.raises(kt.InputError, match="--korean-field"):
        kt.compare(small, parallel=[long_table, short_table])
    with pytest.raises(kt.InputError, match="no Korean text with its English"):
        kt.compare(small, parallel_records=[])
    with pytest.raises(kt.InputError, match=r"p\.csv has only one row"):
        kt.compare(small, parallel=write(tmp_path / "p.csv", "ko,en\n"))
    with pytest.raises(kt.InputError, match="are for --parallel"):
        kt.compare(small, korean_field="ko")
    with pytest.raises(kt.InputError, match="need a tokenizer"):
        kt.compare("mecab", vocabulary=True)
