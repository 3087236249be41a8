"""A released method keeps learning the same tokenizer from the same text.

`tests/stored/golden.json` has a hash of each result, made by the release that first had the case.
If one of these tests fails, the change needs a new method name or a new flag.
"""

import hashlib
import json

import pytest
from support import SAMPLE

import korean_tok as kt

# Repeats give the words unequal counts, and the other lines bring digits, English and code.
TEXTS = [
    *SAMPLE,
    *SAMPLE[::3],
    *SAMPLE[::7],
    *["2024년 3월 15일에 1,250,000원을 냈다ㅋㅋㅋ (010-1234-5678)"] * 4,
    *["The tokenizer reads the text, and then the model reads the tokens."] * 4,
    *["def count(words):\n    return len(words)\n\n"] * 4,
]

TRAINED = {
    "polyglot": {"vocab_size": 1500},
    "polyglot, fast analysis": {"vocab_size": 1500, "analysis": "fast"},
    "polyglot, particles only": {"vocab_size": 1500, "boundaries": "particle"},
    "polyglot, random boundaries": {"vocab_size": 1500, "boundaries": "random", "seed": 3},
    "polyglot, sampled": {"vocab_size": 1000, "sample": 0.6, "seed": 1, "dedupe": True},
    "mecab-vocab": {"vocab_size": 1200},
    "aligned": {"vocab_size": 1500},
    "compact": {"vocab_size": 1500},
    "compact, with rules": {
        "vocab_size": 1200,
        "alpha": 0.5,
        "lambda_": 2,
        "digits": 2,
        "require": [" 쿠버네티스"],
        "exclude": ["습니"],
        "max_token_length": 16,
        "nfc": True,
    },
    "phrase": {"vocab_size": 1500},
    "phrase, two words": {"vocab_size": 1500, "max_token_words": 2, "pattern": "llama3"},
    "grammar": {"vocab_size": 1500},
    "grammar, one word": {"vocab_size": 1200, "max_token_words": 1, "wrong_cost": 4, "digits": 1},
    "fitted": {"vocab_size": 1500},
    "fitted, with costs": {"vocab_size": 900, "wrong_cost": 3, "missed_cost": 2, "min_count": 2},
    "bpe": {"vocab_size": 1500},
    "bpe, qwen2": {"vocab_size": 900, "pattern": "qwen2", "min_count": 2},
    "jamo-bpe": {"vocab_size": 1200},
    "jamo-bpe, morphemes": {"vocab_size": 1200, "morphemes": True},
    "wordpiece": {"vocab_size": 1500},
    "wordpiece, morphemes": {"vocab_size": 1200, "morphemes": True},
    "unigram": {"vocab_size": 1200},
    "sentencepiece-bpe": {"vocab_size": 1500},
    "jamo": {},
    "syllable": {},
    "word": {"vocab_size": 400},
}


def hash_of(tokenizer):
    """A hash of the file that holds the tokens, their ids and scores, the merges and the stages."""
    files = tokenizer.files()
    content = json.loads(files.get("tokenizer.json") or files["units.json"])
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@pytest.fixture
def check(pinned, request):
    def check_hash(case, tokenizer):
        with pinned("golden.json") as hashes:
            if request.config.getoption("--pin"):
                hashes.setdefault(case, hash_of(tokenizer))
            assert hash_of(tokenizer) == hashes[case]

    return check_hash


def test_every_method_has_a_case(cli):
    refusal = cli("train", "-o", "t", "--method", "?", status=2).err
    methods = refusal.partition("Choose from: ")[2].rstrip(".\n").split(", ")
    assert len(methods) >= 14 and set(methods) <= set(TRAINED)


@pytest.mark.parametrize("case", TRAINED)
def test_a_method_learns_what_it_did(check, case):
    method = case.partition(",")[0]
    check(case, kt.train(texts=TEXTS, method=method, **TRAINED[case]))


@pytest.mark.parametrize(("preset", "size"), [("llm", 4096), ("llm2", 5120)])
def test_a_preset_learns_what_it_did(check, preset, size):
    check(f"preset {preset}", kt.train(texts=TEXTS, preset=preset, vocab_size=size))


@pytest.mark.parametrize("method", ["bpe", "sentencepiece-bpe"])
def test_extend_adds_what_it_did(check, method):
    base = kt.train(texts=TEXTS[-15:], method=method, vocab_size=480)
    check(f"extend {method}", kt.extend(base, texts=TEXTS, add=700))


@pytest.mark.parametrize("method", ["bpe", "fitted", "wordpiece"])
@pytest.mark.parametrize("size", [None, 800])
def test_prune_keeps_what_it_did(check, method, size):
    base = kt.train(texts=TEXTS, method=method, vocab_size=1500)
    pruned = kt.prune(base, texts=SAMPLE[:20], vocab_size=size)
    check(f"prune {method} to {size or 'what is used'}", pruned)
