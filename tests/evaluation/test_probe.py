"""`probe` with the n-gram, which needs no torch: its texts, its figures and its refusals."""

import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLE, varied_lines, write

import korean_tok as kt
from korean_tok.corpus.sampling import sample_to_size
from korean_tok.evaluation.probes import experiment, ngram, saving
from korean_tok.evaluation.probes.probe_options import SHAPES
from korean_tok.evaluation.probes.split import split_texts

TRAIN = varied_lines(600)
END_ID = 2  # of the fixture `small`


def count_bytes(texts):
    return sum(len(text.encode()) + 1 for text in texts)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A training file, and a folder of test files that hold SAMPLE and one training text."""
    folder = tmp_path_factory.mktemp("probe")
    write(folder / "test/a.txt", "\n".join([*SAMPLE[:20], TRAIN[0]]))
    write(folder / "test/b.txt", "\n".join(SAMPLE[20:]))
    return write(folder / "train.txt", "\n".join(TRAIN)), folder / "test"


@pytest.mark.parametrize(
    "variant",
    [unicodedata.normalize("NFD", "학교에 간다"), " 학교에 \t 간다\n"],
    ids=["NFD", "other whitespace"],
)
@pytest.mark.parametrize("side", ["train", "test"])
def test_a_text_leaks_however_it_is_stored(variant, side, caplog):
    # Of the two test texts, the first is the training text in another form. The second lacks its
    # space, which makes it another text.
    forms = {"train": "학교에 간다", "test": "학교에 간다"} | {side: variant}
    train = [("train.txt", [forms["train"]])]
    test = [("a.txt", [forms["test"]]), ("b.txt", ["학교에간다"])]
    texts = split_texts(iter(train), iter(test), 1000)
    assert texts.train == [forms["train"]]
    assert (texts.test, texts.test_files, texts.leaked_count) == (["학교에간다"], ["b.txt"], 1)
    assert "also in the training text: 1." in caplog.text


def test_a_held_out_text_belongs_to_the_first_file_by_name():
    files = [("b.txt", TRAIN), ("a.txt", TRAIN), ("c.txt", TRAIN)]
    texts = split_texts(iter(files), None, 10**9)
    assert texts.is_held_out
    assert set(texts.test_files) == {"a.txt"}
    assert set(texts.train) == set(TRAIN) - set(texts.test)


def test_a_sample_is_bounded_and_does_not_depend_on_order():
    lines = varied_lines(500) * 2
    sample = sample_to_size(lines, 20_000)
    assert sample == sample_to_size(lines[::-1], 20_000)
    assert 19_700 < count_bytes(sample) <= 20_000


def make_ngrams(tokenizer, texts):
    ids = [index for text in texts for index in [*tokenizer.encode(text), END_ID]]
    return ngram.make_ngrams(np.array(ids), END_ID)


def test_the_figures_follow_their_definition(small, corpus):
    result = kt.probe([small, small], *corpus).to_dict()
    test_bytes = count_bytes(SAMPLE)
    train_bytes = count_bytes(TRAIN)
    assert result["test"] == {"texts": 60, "bytes": test_bytes, "held_out": False, "left_out": 1}
    assert result["train"] == {"texts": 600, "bytes": train_bytes}
    assert (result["model"], result["model_size"]) == ("ngram", None)
    assert [note[:17] for note in result["notes"]] == ["An n-gram favours"]

    by_hash = sample_to_size(TRAIN, 10**9)
    shuffled = [by_hash[number] for number in np.random.default_rng(0).permutation(600)]
    train = make_ngrams(small, shuffled)
    queries = make_ngrams(small, SAMPLE)
    probabilities, ngram_count = ngram.compute_probabilities(train, queries, 900)
    bits = -np.log2(probabilities)

    first, second = result["systems"]
    assert first["bits_per_byte"] == pytest.approx(bits.sum() / test_bytes)
    assert first["interval"][0] < first["bits_per_byte"] < first["interval"][1]
    first_file_bits = bits[: len(make_ngrams(small, SAMPLE[:20]))].sum()
    assert first["by_file"]["a.txt"] == pytest.approx(first_file_bits / count_bytes(SAMPLE[:20]))
    assert (first["train_tokens"], first["train_bytes"]) == (len(train), train_bytes)
    assert (first["test_tokens"], first["parameters"]) == (len(queries), ngram_count)
    assert first["bytes_per_token"] == (test_bytes - 60) / (len(queries) - 60)
    assert (first["seed_spread"], first["change"], first["p_value"]) == (None, None, None)
    assert (second["change"], second["p_value"]) == (0, 1)

    curve_bytes = [point["bytes"] for point in first["curve"]]
    assert curve_bytes == pytest.approx([train_bytes / part for part in (64, 16, 4, 1)], abs=5)
    assert first["curve"][-1]["bits_per_byte"] == pytest.approx(first["bits_per_byte"])


@pytest.mark.parametrize(
    ("budget", "equal", "unequal"),
    [("text", "train_bytes", "train_tokens"), ("tokens", "train_tokens", "train_bytes")],
)
def test_budgets_seeds_sizes_and_lossy_tokenizers(small, counts, corpus, budget, equal, unequal):
    systems = {
        "small": small,
        "jamo": kt.train(counts, "jamo"),
        "word": kt.train(counts, "word", 99),
    }
    result = kt.probe(systems, *corpus, budget=budget, seeds=2).to_dict()
    first, jamo, word = result["systems"]
    assert first[equal] == jamo[equal]
    assert first[unequal] != jamo[unequal]
    assert first["train_bytes"] == count_bytes(TRAIN)
    ending = f"|tokens:{first['train_tokens']}" if budget == "tokens" else ""
    assert result["signature"].endswith(f"|budget:{budget}|seeds:2{ending}")

    assert first["bits_per_byte"] == pytest.approx(np.mean(first["by_seed"]))
    assert first["seed_spread"] == max(first["by_seed"]) - min(first["by_seed"]) > 0
    assert jamo["change"] == pytest.approx(jamo["bits_per_byte"] / first["bits_per_byte"] - 1)
    assert jamo["p_value"] < 0.01
    assert "differ in size" in result["notes"][0]
    assert "favours a small one" in result["notes"][0]

    assert word["lossy_texts"] > 0
    assert (word["bits_per_byte"], word["change"], word["p_value"]) == (None, None, None)


def test_the_command_holds_text_out_and_takes_what_compare_takes(cli, small, corpus, tmp_path):
    small.save("<t>")
    output = cli("probe", "<t>", "mecab+<t>", "--train", corpus[0], "--json", "--html", "p.html")
    result = json.loads(output.out)
    assert result["test"]["held_out"]
    assert result["test"]["texts"] + result["train"]["texts"] == 600
    assert "held out of --train" in result["notes"][-1]
    assert all(list(system["by_file"]) == ["train.txt"] for system in result["systems"])

    page = (tmp_path / "p.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert "<t>" not in page
    assert "&lt;t&gt;" in page


@pytest.mark.slow
def test_the_ngram_never_imports_torch(cli, small, corpus, tmp_path):
    small.save("t")
    write(tmp_path / "blocked/torch.py", "raise SystemExit('torch was imported')")
    cli("probe", "t", "--train", corpus[0], stdin=b"", PYTHONPATH=str(tmp_path / "blocked"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t --train a.txt --text a.txt", "also in the training text"),
        ("t --train a.txt", "no text to test on"),
        ("t --train a.txt --train-size 3", "no text to train on"),
        ("mecab --train a.txt", "no vocabulary"),
        ("t --train a.txt --save-model m", "--model transformer"),
        ("t --train a.txt --device cpu", "--model transformer"),
        (
            "t --train a.txt --model transformer --model-size large --batch-tokens 999",
            "Use 1024 or more",
        ),
        ("t", "Name some with --train"),
        ("t --train a.txt --train-size lots", "--train-size"),
        ("t --train a.txt --html a.txt", "overwritten"),
        ("t --train a.txt --model transformer --save-model t", "overwritten"),
        ("mecab+t --train a.txt --model transformer --save-model m", "no tokenizer.json"),
    ],
)
def test_refusals(cli, small, tmp_path, arguments, message):
    small.save("t")
    write(tmp_path / "a.txt", "학교에 간다")
    assert message in cli("probe", *arguments.split(), status=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "t"]


@pytest.mark.parametrize(
    ("train_bytes", "steps"),
    [
        (6_000, 11),  # steps of under 600 bytes
        (600_000, 200),  # the tiny model's own steps of 12,000 bytes would be only 50
        (6_000_000, 500),
    ],
)
def test_a_transformer_takes_smaller_steps_on_a_small_text(train_bytes, steps):
    shares = experiment._choose_step_shares(SHAPES["tiny"], train_bytes)
    assert shares == pytest.approx(np.arange(1, steps + 1) / steps)


def test_each_saved_model_gets_a_safe_folder_of_its_own():
    root = Path("models")
    assert saving.choose_model_folders(["a/bpe"], root) == [root]
    folders = saving.choose_model_folders(["a/bpe", "b/bpe", "my <t>", ".."], root)
    assert folders == [root / name for name in ("bpe-1", "bpe-2", "my__t_", "model")]
