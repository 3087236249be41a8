import pytest
from support import AWKWARD, SAMPLE, learnt_texts

import korean_tok as kt
from korean_tok.vocabulary.reach import unreachable

PART = SAMPLE[:12]
UNSEEN = ["똠얌꿍 Ωmega 😀\n\t日本", *SAMPLE[30:34]]


def pieces(tokenizer, texts):
    encoded = tokenizer.encode_batch(texts, add_special_tokens=True)
    return [[tokenizer.tokens[index].raw for index in ids] for ids in encoded]


@pytest.fixture(scope="module", params=["bpe", "fitted", "unigram", "wordpiece", "koalpaca"])
def base(request, dev_counts):
    if request.param == "koalpaca":
        return kt.load("koalpaca")
    return kt.train(dev_counts, request.param, 4000)


def test_the_corpus_is_cut_as_before_and_nothing_is_lost(base, tmp_path):
    kt.prune(base, texts=PART).save(tmp_path / "t")
    pruned = kt.load(tmp_path / "t")
    assert pruned.vocab_size < 0.8 * base.vocab_size and pieces(pruned, PART) == pieces(base, PART)
    assert set(pruned.matched_whole()) >= set(base.matched_whole()) and not unreachable(pruned)
    assert list(pruned.tokens) == list(range(pruned.vocab_size))
    for text in UNSEEN + AWKWARD:
        if base.decode(base.encode(text)) == text and base.algorithm != "WordPiece":
            assert pruned.decode(pruned.encode(text)) == text


@pytest.mark.parametrize("size", [900, 3500])
def test_an_exact_size_keeps_the_most_used(base, dev_lines, size):
    pruned = kt.prune(base, texts=[*SAMPLE, *["사람"] * 99], vocab_size=size, exclude="영화")
    assert pruned.vocab_size == size and not unreachable(pruned)
    assert pieces(pruned, ["사람"]) == pieces(base, ["사람"])
    assert not any("영화" in text for text in learnt_texts(pruned))


def test_pruning_then_extending_keeps_the_size(data, counts):
    pruned = kt.prune("koalpaca", texts=SAMPLE, vocab_size=31_700)
    traded = kt.extend(pruned, counts, add=300)
    assert traded.vocab_size == 32_000 and traded.decode(traded.encode(UNSEEN[0])) == UNSEEN[0]
    assert len(traded.encode(SAMPLE[0])) < len(pruned.encode(SAMPLE[0]))


def test_counts_serve_as_the_corpus(small, cli):
    small.save("t")
    kt.count(texts=PART, output="c")
    assert "cut exactly as before" in cli("prune", "t", "c", "-o", "p").err
    assert kt.load("p").files() == kt.prune(small, texts=PART).files()


def test_refusals(small, counts):
    for base, options, message in (
        (small, {"vocab_size": 100}, "at least 263. Pass --vocab-size 263"),
        (small, {"vocab_size": 901}, "more than the 900"),
        (kt.train(counts, "jamo"), {}, "cannot be pruned: it is jamo"),
    ):
        with pytest.raises(kt.InputError, match=message):
            kt.prune(base, texts=PART, **options)
