import json
import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, varied_lines, write

import korean_tok as kt
from korean_tok.corpus.sampling import sample_to_size
from korean_tok.evaluation.probes import ngram
from korean_tok.support import hangul

streams = st.lists(st.integers(0, 3), min_size=1, max_size=120).map(np.array)


def after(train, context, size=5):
    asked = np.array([[*context, token] for token in range(size)])
    return ngram.probabilities(ngram.windows(train, 0), asked, size)[0]


@given(streams, st.lists(st.integers(0, 4), min_size=4, max_size=4))
def test_ngram_probabilities_sum_to_one(train, context):
    for found in (after(train, context), after(train, [0, 0, 0, 0, *train][-5:-1])):
        assert found.sum() == pytest.approx(1) and (found > 0).all()


def test_an_ngram_case_worked_by_hand():
    # The stream is 1 2 1 0, and every n-gram above the first order is seen once, so each
    # discount is 1/2, or 1 for a count of 2. Token 1 follows two tokens, and 0 and 2 one each:
    # of 4 counts, 2 are spared for the 3 tokens alike.
    unigram = np.array([0.5, 1, 0.5]) / 4 + 2 / 4 / 3
    bigram = np.array([0.5, 0, 0.5]) / 2 + unigram / 2  # after 1 came 2 and 0
    trigram = np.array([0.5, 0, 0]) + bigram / 2  # after 2 1 came 0
    train = np.array([1, 2, 1, 0])
    assert after(train, [1, 1, 1, 1], 3) == pytest.approx(bigram)
    assert after(train, [2, 2, 2, 1], 3) == pytest.approx(trigram)
    assert trigram[0] == pytest.approx(67 / 96)


def textbook(train, window, size):
    padded, counts = [0] * 4 + train, {}
    counts[5] = Counter(tuple(padded[i : i + 5]) for i in range(len(train)))
    for order in (4, 3, 2, 1):
        counts[order] = Counter(gram[1:] for gram in counts[order + 1])
    found = 1 / size
    for order in range(1, 6):
        n = Counter(counts[order].values())
        discount = defaultdict(float)
        for k in (1, 2, 3):
            discount[k] = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
        gram = tuple(window[-order:])
        if peers := [c for other, c in counts[order].items() if other[:-1] == gram[:-1]]:
            spared = sum(discount[min(c, 3)] for c in peers)
            own = counts[order][gram]
            found = (own - discount[min(own, 3)] + spared * found) / sum(peers)
    return found


def test_the_ngram_is_the_textbooks_however_it_is_divided(monkeypatch):
    monkeypatch.setattr(ngram, "_AT_ONCE", 700)
    ids = np.random.default_rng(0).zipf(1.5, 6040) % 900
    asked = ngram.windows(ids[6000:], 0)
    found, _ = ngram.probabilities(ngram.windows(ids[:6000], 0), asked, 900)
    assert found == pytest.approx([textbook(ids[:6000].tolist(), w.tolist(), 900) for w in asked])


def test_a_sample_is_bounded_and_does_not_depend_on_order():
    lines = varied_lines(500) * 2
    sample = sample_to_size(lines, 20_000)
    assert sample == sample_to_size(lines[::-1], 20_000)
    assert 19_700 < sum(len(line.encode()) + 1 for line in sample) <= 20_000


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    write(folder / "test/a.txt", "\n".join([*SAMPLE[:20], varied_lines(1)[0]]))
    write(folder / "test/b.txt", "\n".join(SAMPLE[20:]))
    return write(folder / "train.txt", "\n".join(varied_lines(600))), folder / "test"


def test_the_figures_follow_their_definition(small, corpus):
    found = kt.probe([small, small], *corpus).to_dict()
    first, same = found["systems"]
    assert found["test"] | {"bytes": 0} == {
        "texts": 60,
        "bytes": 0,
        "held_out": False,
        "left_out": 1,
    }
    train = sample_to_size(varied_lines(600), 10**9)
    train = [train[i] for i in np.random.default_rng(0).permutation(600)]
    seen, asked = (
        ngram.windows(np.array([i for t in texts for i in [*small.encode(t), 2]]), 2)
        for texts in (train, SAMPLE)
    )
    bits = -np.log2(ngram.probabilities(seen, asked, 900)[0])
    sizes = [len(text.encode()) + 1 for text in SAMPLE]
    assert first["bits_per_byte"] == pytest.approx(bits.sum() / sum(sizes))
    assert first["interval"][0] < first["bits_per_byte"] < first["interval"][1]
    tokens = sum(len(small.encode(text)) + 1 for text in SAMPLE[:20])
    assert first["by_file"]["a.txt"] == pytest.approx(bits[:tokens].sum() / sum(sizes[:20]))
    assert first["train_tokens"] == len(seen)
    assert first["bytes_per_token"] == (sum(sizes) - 60) / (len(asked) - 60)
    assert (same["p_value"], same["change"]) == (1, 0)


def test_budgets_seeds_sizes_and_lossy_tokenizers(small, counts, corpus):
    systems = {
        "small": small,
        "jamo": kt.train(counts, "jamo"),
        "word": kt.train(counts, "word", 99),
    }
    by_text, by_tokens = (
        kt.probe(systems, *corpus, budget=b, seeds=2).to_dict() for b in ("text", "tokens")
    )
    for found, equal, other in ((by_text, "bytes", "tokens"), (by_tokens, "tokens", "bytes")):
        ours, jamo, word = found["systems"]
        assert ours[f"train_{equal}"] == jamo[f"train_{equal}"]
        assert ours[f"train_{other}"] != jamo[f"train_{other}"]
        assert (
            ours["bits_per_byte"] == pytest.approx(np.mean(ours["by_seed"]))
            and ours["seed_spread"] > 0
        )
        assert jamo["change"] == pytest.approx(jamo["bits_per_byte"] / ours["bits_per_byte"] - 1)
        assert jamo["p_value"] < 0.01 and "differ in size" in found["notes"][0]
        assert (word["bits_per_byte"], word["p_value"], word["lossy_texts"] > 0) == (
            None,
            None,
            True,
        )
    assert by_text["signature"] != by_tokens["signature"]


def test_the_command_holds_text_out_and_takes_what_compare_takes(
    cli, small, data, corpus, tmp_path
):
    small.save("<t>")
    done = cli(
        "probe", "<t>", "mecab+<t>", "koalpaca", "--train", corpus[0], "--json", "--html", "p.html"
    )
    found = json.loads(done.out)
    assert found["test"]["held_out"] and found["test"]["texts"] + found["train"]["texts"] == 600
    assert all(list(system["by_file"]) == ["train.txt"] for system in found["systems"])
    page = (tmp_path / "p.html").read_text("utf-8")
    assert page.count("<polyline") == 3 and "<t>" not in page and "&lt;t&gt;" in page


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("t --train a.txt --text a.txt", "also in the training text"),
        ("t --train a.txt", "no text to test on"),
        ("mecab --train a.txt", "no vocabulary"),
        ("t --train a.txt --save-model m", "--model transformer"),
        ("t --train a.txt --train-size lots", "--train-size"),
        ("t --train a.txt --html a.txt", "overwritten"),
        ("t --train a.txt --model transformer --save-model t", "overwritten"),
        ("mecab+t --train a.txt --model transformer --save-model m", "no tokenizer.json"),
    ],
)
def test_refusals(cli, small, tmp_path, words, said):
    small.save("t"), write(tmp_path / "a.txt", "학교에 간다")
    assert said in cli("probe", *words.split(), status=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "t"]


@pytest.mark.parametrize("specials", [None, []], ids=["its own EOS", "no EOS"])
def test_the_transformers_score_is_the_stock_loss_of_the_saved_model(
    counts, corpus, tmp_path, specials
):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    ours = kt.train(counts, vocab_size=900, special_tokens=specials)
    options = {"model": "transformer", "save_model": tmp_path / "m"}
    (found,) = kt.probe(ours, *corpus, **options).to_dict()["systems"]
    model, tokenizer = (
        auto.from_pretrained(tmp_path / "m") for auto in (AutoModelForCausalLM, AutoTokenizer)
    )
    encoded = tokenizer(SAMPLE)["input_ids"]  # each opens with the end-of-text token
    stream = torch.tensor([[*(i for ids in encoded for i in ids), tokenizer.eos_token_id]])
    context, nats = model.config.max_position_embeddings, 0
    for start in range(0, stream.shape[1] - 1, context):
        window = stream[:, start : start + context + 1]
        nats += model(window, labels=window).loss.item() * (window.shape[1] - 1)
    size = sum(len(text.encode()) + 1 for text in SAMPLE)
    assert found["bits_per_byte"] == pytest.approx(nats / math.log(2) / size, rel=1e-4)
    assert found["bits_per_byte"] < found["curve"][0]["bits_per_byte"] / 2
    output = model.generate(**tokenizer(SAMPLE[3][:9], return_tensors="pt"), max_new_tokens=4)
    assert hangul.count_korean(tokenizer.decode(output[0, -4:])) > 1


def test_a_stopped_transformer_resumes_to_the_same_result(small, corpus, monkeypatch, caplog):
    from korean_tok.evaluation.probes import descent

    def probed():
        return kt.probe(small, *corpus, model="transformer", train_size="20KB").to_dict()

    def stopping(run):
        if run._done == 12:
            raise KeyboardInterrupt
        step(run)

    whole, step = probed(), descent.Run._step
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(descent, "CHECKPOINT_EVERY", 0)
        patch.setattr(descent.Run, "_step", stopping)
        probed()
    caplog.set_level("INFO")
    assert probed() == whole and "Resumed: 12 of" in caplog.text


@pytest.mark.parametrize("size", ["small", "medium"])
def test_the_larger_sizes_train(small, corpus, size):
    options = {"model": "transformer", "model_size": size, "train_size": 500}
    (found,) = kt.probe(small, corpus[0], corpus[1] / "a.txt", **options).to_dict()["systems"]
    body = found["parameters"] - found["embedding_parameters"]
    assert (
        math.isfinite(found["bits_per_byte"])
        and round(body / 1e6) == {"small": 3, "medium": 25}[size]
    )
