import json
import math

import pytest
from support import learnt_texts

import korean_tok as kt
from korean_tok.tokenizer import tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
LOWS = {"low": 5, "lower": 2, "newest": 6, "widest": 3}


def arguments(words):
    return [f"{word}:{count}" for word, count in words.items()]


def lines(words):
    return [word for word, count in words.items() for _ in range(count)]


def test_bpe(cli):
    printed = cli("explain", "bpe", *arguments(LOWS)).out
    assert "Step 1: merge (e, s) at 9, into es (tied with (s, t); the lowest ids win)" in printed
    assert "Step 2: merge (es, t) at 9" in printed
    steps = json.loads(cli("explain", "bpe", *arguments(LOWS), "--steps", 9, "--json").out)["steps"]
    real = kt.train(texts=lines(LOWS), method="bpe", vocab_size=272)
    assert [step["pairs"][0]["pair"] for step in steps] == real.merge_list()


def test_wordpiece(cli):
    assert "Step 1: merge (##g, ##s) at 1/20" in cli("explain", "wordpiece", *arguments(HUGS)).out
    steps = json.loads(cli("explain", "wordpiece", *arguments(HUGS), "--json").out)["steps"]
    real = kt.train(texts=lines(HUGS), method="wordpiece", vocab_size=17, min_count=1)
    assert [token.raw for token in real.tokens.values()][5:] == steps[-1]["vocabulary"]


def test_unigram(cli):
    printed = cli("explain", "unigram", *arguments(HUGS), "--word", "pug").out
    assert "15 substrings, whose counts add to 210" in printed
    shown = {line.split()[0]: line for line in printed.splitlines() if "·" in line}
    assert (
        "0.001322" in shown["p·u·g"] and "0.007710" in shown["pu·g"] and "0.007710" in shown["p·ug"]
    )


def test_the_best_split_is_a_real_unigram_models(cli):
    found = json.loads(
        cli("explain", "unigram", *arguments(HUGS), "--word", "bunhug", "--json").out
    )
    vocab = [[piece, math.log(n / found["total"])] for piece, n in found["substrings"].items()]
    real = StockTokenizer(
        tokenizer_json.document({"type": "Unigram", "vocab": vocab}, []), "unigram"
    )
    probability = {tuple(split["pieces"]): split["probability"] for split in found["splits"]}
    assert probability[tuple(real.tokenize("bunhug").tokens)] == max(probability.values())
    assert learnt_texts(real) == set(found["substrings"])


@pytest.mark.parametrize(
    "words",
    [["bpe", "가:0"], ["bpe", "가:x"], ["lzw", "가:1"], ["unigram", "가:1", "--word", "나"]],
)
def test_bad_input(cli, words):
    assert cli("explain", *words, status=2).err.startswith("error: ")
