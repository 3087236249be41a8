"""`probe --task classify`: how the texts are parted, and the classifier's figures."""

import unicodedata
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from support import write

import korean_tok as kt
from korean_tok.corpus.corpus import open_corpora
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation.statistics import RESAMPLES, Estimate
from korean_tok.evaluation.tasks import classify
from korean_tok.evaluation.tasks.classify_data import read_labelled_set
from korean_tok.evaluation.tasks.task_options import TaskOptions


def draw_rows(count, seed):
    """Texts of three labels of unequal shares. Each label makes some words likelier."""
    generator = np.random.default_rng(seed)
    rows = []
    for _ in range(count):
        label = generator.choice(3, p=[0.6, 0.3, 0.1])
        numbers = generator.normal(20 * label, 25, 8).astype(int)
        rows.append((" ".join(f"말{number}" for number in numbers), "가나다"[label]))
    return rows


def save(path, rows):
    return write(path, "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows))


def read(path):
    return read_labelled_set(*open_corpora([path, None], ReadOptions()), TaskOptions())


def test_the_figures_equal_the_usual_scikit_learn_script(tmp_path, caplog):
    train, test = draw_rows(300, seed=0), draw_rows(1200, seed=1)
    test.append(("말1 말2", "unseen"))
    files = {"data": save(tmp_path / "a.tsv", train), "test_data": save(tmp_path / "b.tsv", test)}
    result = kt.probe(str.split, task="classify", **files).to_dict()

    (train_texts, train_labels), (test_texts, test_labels) = zip(*train), zip(*test)  # noqa: B905
    vectorizer = TfidfVectorizer(analyzer=str.split, sublinear_tf=True)
    model = LogisticRegression(C=4).fit(vectorizer.fit_transform(train_texts), train_labels)
    predictions = model.predict(vectorizer.transform(test_texts))

    (system,) = result["systems"]
    assert system["accuracy"] == pytest.approx(accuracy_score(test_labels, predictions))
    assert system["macro_f1"] == pytest.approx(f1_score(test_labels, predictions, average="macro"))
    assert system["terms"] == len(vectorizer.vocabulary_)
    low, high = system["intervals"]["accuracy"]
    assert low < system["accuracy"] < high
    assert result["majority_accuracy"] == test_labels.count("가") / 1201
    assert (result["labels"], result["test"]["unknown_labels"]) == (["가", "나", "다"], 1)
    assert "such as 'unseen'" in caplog.text

    curve = [(point["train_texts"], point["draws"]) for point in system["curve"]]
    assert curve == [(10, 5), (30, 5), (100, 3), (300, 1)]
    assert system["curve"][0]["accuracy"] < system["curve"][-1]["accuracy"] == system["accuracy"]


def test_a_fifth_of_each_label_is_held_out_whatever_the_order_of_the_file(tmp_path):
    rows = [(f"글 {number}", "가" if number < 400 else "나") for number in range(500)]
    data = read(save(tmp_path / "a.tsv", rows))
    assert data == read(save(tmp_path / "b.tsv", rows[::-1]))
    assert Counter(example.label for example in data.test) == {"가": 80, "나": 20}
    assert sorted(data.train + data.test) == sorted(rows)
    for start in range(0, 400, 10):  # each small training set of the curve has the same mix
        assert Counter(example.label for example in data.train[start : start + 10])["나"] == 2


def test_test_texts_that_are_also_training_texts_are_left_out_and_counted(tmp_path, caplog):
    train = draw_rows(30, seed=0)
    text, label = train[0]
    copies = [
        (text, label),
        (unicodedata.normalize("NFD", text), label),
        (text.replace(" ", "  "), "나"),
    ]
    test = save(tmp_path / "b.tsv", [*copies, *draw_rows(7, seed=1)])
    probe = kt.probe(list, task="classify", data=save(tmp_path / "a.tsv", train), test_data=test)
    tested = probe.to_dict()["test"]
    assert (tested["texts"], tested["held_out"], tested["left_out"]) == (7, False, 3)
    assert "also in the training text: 3." in caplog.text
    assert "in the training set: 3." in probe.to_text(width=999)

    held_out = read(save(tmp_path / "c.tsv", train + [("같은 글", "라")] * 10))
    assert held_out.leaked_count == 2
    assert "같은 글" not in [example.text for example in held_out.test]


def test_a_small_training_set_with_one_label_predicts_that_label(tmp_path):
    rows = [(f"글 {number}", "흔함" if number >= 5 else "드묾") for number in range(300)]
    probe = kt.probe(list, task="classify", data=save(tmp_path / "a.tsv", rows))
    assert probe.to_dict()["systems"][0]["curve"][0]["accuracy"] == pytest.approx(59 / 60)
    assert probe.to_text().startswith("No system is significantly more accurate than always")
    assert "few test texts (60)" in probe.to_text()


def test_a_gap_that_changes_sign_between_training_sets_is_not_significant():
    def average(accuracies):  # of a test set so large that resampling it changes nothing
        draws = [{"accuracy": Estimate(value, np.full(RESAMPLES, value))} for value in accuracies]
        return classify._average(draws)["accuracy"]

    first = average([0.5, 0.6, 0.7, 0.6, 0.5])
    assert average([0.53, 0.57, 0.72, 0.59, 0.52]).compute_p_value(first) > 0.3
    assert average([0.51, 0.61, 0.71, 0.61, 0.51]).compute_p_value(first) < 0.01
    standard_error = np.std([0.5, 0.6, 0.7, 0.6, 0.5], ddof=1) / np.sqrt(5)
    assert first.resampled.std() == pytest.approx(standard_error, rel=0.05)


def test_a_baseline_that_learns_does_not_hide_that_no_system_does(tmp_path):
    data = save(tmp_path / "a.tsv", draw_rows(1000, seed=0))
    text = kt.probe({"blind": lambda text: ["말"]}, task="classify", data=data).to_text(width=999)
    assert text.startswith("No system is significantly more accurate than always")
    assert "They beat every system." in text
    assert "The labels are 가, 나 and 다." in text


@pytest.mark.parametrize(
    ("texts", "labels", "sizes"),
    [(8, 2, [8]), (24_000, 2, [100, 300, 1000, 3000, 10_000, 24_000]), (900, 60, [300, 900])],
)
def test_the_sizes_of_the_curve(texts, labels, sizes):
    assert classify._choose_curve_sizes(texts, labels) == sizes


def test_the_figures_on_nsmc(data, tmp_path):
    header, *lines = (data / "tasks/nsmc-sentiment.tsv").read_text("utf-8").split("\n")[:30_001]
    train = write(tmp_path / "train.txt", "\n".join([header, *lines[:1000]]))
    test = write(tmp_path / "test.txt", "\n".join([header, *lines[-6000:]]))
    result = kt.probe("mecab", task="classify", data=train, test_data=test).to_dict()
    figures = [row["accuracy"] for row in result["systems"] + result["baselines"]]
    assert figures == pytest.approx([0.767, 0.632, 0.765], abs=0.002)
