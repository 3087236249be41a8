"""`korean-tok explain`: its steps must be those of the real trainers."""

import json
import math

import pytest
from support import learnt_texts

import korean_tok as kt
from korean_tok.tokenizer import tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.training import explaining

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
LOWS = {"low": 5, "lower": 2, "newest": 6, "widest": 3}


def to_arguments(words):
    return [f"{word}:{count}" for word, count in words.items()]


def to_lines(words):
    return [word for word, count in words.items() for _ in range(count)]


def explain_as_json(cli, algorithm, words, *flags):
    return json.loads(cli("explain", algorithm, *to_arguments(words), *flags, "--json").out)


def test_bpe(cli):
    printed = cli("explain", "bpe", *to_arguments(LOWS)).out
    assert "Step 1: merge (e, s) at 9, into es (tied with (s, t); the lowest ids win)" in printed
    assert "Step 2: merge (es, t) at 9" in printed

    steps = explain_as_json(cli, "bpe", LOWS, "--steps", 9)["steps"]
    real = kt.train(texts=to_lines(LOWS), method="bpe", vocab_size=272)
    assert [step["pairs"][0]["pair"] for step in steps] == real.merge_list()


def test_wordpiece(cli):
    printed = cli("explain", "wordpiece", *to_arguments(HUGS)).out
    assert "Step 1: merge (##g, ##s) at 1/20" in printed

    steps = explain_as_json(cli, "wordpiece", HUGS)["steps"]
    real = kt.train(texts=to_lines(HUGS), method="wordpiece", vocab_size=17, min_count=1)
    after_special_tokens = [token.raw for token in real.tokens.values()][5:]
    assert after_special_tokens == steps[-1]["vocabulary"]


def test_a_step_shows_its_pairs_and_the_words_after_it():
    # 학 occurs 7 times, ##교 5 and ##생 2. Both pairs score 1/7, and ##교 has the lower id.
    assert explaining.explain_merges({"학교": 5, "학생": 2}, 1, likelihood=True) == {
        "alphabet": ["##교", "##생", "학"],
        "words": {"학교": ["학", "##교"], "학생": ["학", "##생"]},
        "steps": [
            {
                "pairs": [
                    {"pair": ["학", "##교"], "count": 5, "counts": [7, 5], "score": "1/7"},
                    {"pair": ["학", "##생"], "count": 2, "counts": [7, 2], "score": "1/7"},
                ],
                "token": "학교",
                "vocabulary": ["##교", "##생", "학", "학교"],
                "words": {"학교": ["학교"], "학생": ["학", "##생"]},
            }
        ],
    }


def test_unigram(cli):
    printed = cli("explain", "unigram", *to_arguments(HUGS), "--word", "pug").out
    assert "15 substrings, whose counts add to 210" in printed
    lines = {line.split()[0]: line for line in printed.splitlines() if "·" in line}
    assert "0.001322" in lines["p·u·g"]
    assert "0.007710" in lines["pu·g"]
    assert "0.007710" in lines["p·ug"]


def test_the_unigram_loss_and_what_removing_a_piece_adds():
    # The counts add to 14. 학교 is best whole, at 3/14, and 학교에 as 학교·에, at 3/14 × 2/14.
    # Without 학교 they are 학·교, at 3/14 × 3/14, and 학·교에, which is as likely as before.
    explanation = explaining.explain_unigram({"학교에": 2, "학교": 1, "집": 1}, None)
    assert explanation["word"] == "학교에"
    assert explanation["substrings"] == {"학": 3, "학교": 3, "교": 3, "교에": 2, "에": 2, "집": 1}
    loss = 2 * math.log(14 / 3 * 14 / 2) + math.log(14 / 3) + math.log(14)
    assert explanation["loss"] == pytest.approx(loss)
    assert explanation["loss_rise"] == pytest.approx({"학교": math.log(14 / 3), "교에": 0})


def test_the_best_split_is_a_real_unigram_models(cli):
    explanation = explain_as_json(cli, "unigram", HUGS, "--word", "bunhug")
    counts = explanation["substrings"]
    vocab = [[piece, math.log(count / explanation["total"])] for piece, count in counts.items()]
    document = tokenizer_json.make_document({"type": "Unigram", "vocab": vocab}, [])
    real = StockTokenizer(document, "unigram")
    probability = {tuple(split["pieces"]): split["probability"] for split in explanation["splits"]}
    assert probability[tuple(real.tokenize("bunhug").tokens)] == max(probability.values())
    assert learnt_texts(real) == set(counts)


@pytest.mark.parametrize(
    "arguments",
    [
        ["bpe", "가:0"],
        ["bpe", "가:x"],
        ["lzw", "가:1"],
        ["unigram", "가:1", "--word", "나"],
        ["unigram", "가" * 15],
    ],
)
def test_bad_input(cli, arguments):
    assert cli("explain", *arguments, status=2).err.startswith("error: ")
