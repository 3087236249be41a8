"""The classify task: logistic regression on the TF-IDF of each system's terms."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from korean_tok.corpus.sampling import hash_texts
from korean_tok.evaluation import statistics
from korean_tok.evaluation.statistics import Estimate
from korean_tok.evaluation.system import System
from korean_tok.evaluation.tasks import rows, terms
from korean_tok.evaluation.tasks.classify_data import Example, LabelledSet
from korean_tok.evaluation.tasks.rows import Row
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.evaluation.tasks.terms import TermExtractor
from korean_tok.support import progress
from korean_tok.support.arrays import FloatArray, IntArray

VERSION = 1  # raised when a change would move a figure
_C = 4  # the inverse of the strength of the L2 penalty
_MAX_ITERATIONS = 1000

_CURVE_SIZES = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
# A few examples may be lucky ones, so a point is the mean of up to so many disjoint training sets.
_MAX_DRAWS = 5
_ROWS_AT_ONCE = 1000  # of one-hot labels, which would fill memory if there were many labels

SparseMatrix = Any  # scipy's, with a row for each text and a column for each term


def _choose_curve_sizes(train_count: int, label_count: int) -> list[int]:
    """Return the training sizes of the learning curve. The last is the whole training set."""
    smallest = 2 * label_count
    if train_count >= 1000:
        smallest = max(smallest, 100)
    sizes = [size for size in _CURVE_SIZES if smallest <= size <= train_count / 2]
    return [*sizes, train_count]


def _count_terms(extractor: TermExtractor, texts: Sequence[str]) -> SparseMatrix:
    from sklearn.feature_extraction.text import CountVectorizer

    all_terms = extractor.extract_all(texts)
    try:
        return CountVectorizer(analyzer=list).fit_transform(all_terms)
    except ValueError as error:
        if "empty vocabulary" in str(error):
            raise terms.make_no_terms_error(extractor) from error
        raise


def _train_and_predict(train: SparseMatrix, labels: IntArray, test: SparseMatrix) -> IntArray:
    """Train a classifier on these counts of terms, and return its label for each test text."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from threadpoolctl import threadpool_limits

    # The classifier must not know of a term that only other texts have.
    seen_terms = np.flatnonzero(train.getnnz(axis=0))
    if len(seen_terms) == 0 or len(set(labels)) == 1:  # as may happen with very few examples
        return np.full(test.shape[0], np.bincount(labels).argmax())

    model = make_pipeline(
        TfidfTransformer(sublinear_tf=True), LogisticRegression(C=_C, max_iter=_MAX_ITERATIONS)
    )
    # The matrices are sparse, so more threads would only wait for each other.
    with threadpool_limits(1), warnings.catch_warnings():
        # Few examples of many labels look to scikit-learn like data for a regression.
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(train[:, seen_terms], labels)
    predictions: IntArray = model.predict(test[:, seen_terms])
    return predictions


def _compute_figures(sums: FloatArray) -> dict[str, FloatArray]:
    """`sums` has three columns for each label: its right answers, its texts and its predictions."""
    right, actual, predicted = np.split(sums, 3, axis=1)
    # A label that neither occurs nor is predicted has no F1, and is left out of the mean.
    f1_by_label = 2 * right / (actual + predicted)
    return {
        "accuracy": right.sum(axis=1) / actual.sum(axis=1),
        "macro_f1": np.nanmean(f1_by_label, axis=1),
    }


def _estimate_figures(
    labels: IntArray, predictions: IntArray, label_count: int
) -> dict[str, Estimate]:
    one_hot = np.eye(label_count)
    groups: FloatArray = np.zeros((0, 3 * label_count))
    for start in range(0, len(labels), _ROWS_AT_ONCE):
        actual = one_hot[labels[start : start + _ROWS_AT_ONCE]]
        predicted = one_hot[predictions[start : start + _ROWS_AT_ONCE]]
        counts = np.hstack([actual * predicted, actual, predicted])
        groups = statistics.add_to_groups(groups, start, counts)
    return statistics.estimate(groups, _compute_figures)


def _average(draws: Sequence[dict[str, Estimate]]) -> dict[str, Estimate]:
    """Return the mean of each figure over the training sets of one size.

    With few examples, which ones were drawn matters more than which texts are tested. So each
    resample of the test texts also picks its training sets anew. It picks one fewer than there are,
    which gives their mean the variance s²/n; picking all n would understate it. The seed is fixed,
    so that every system gets the same picks and the tests stay paired.
    """
    pick_count = max(len(draws) - 1, 1)
    generator = np.random.default_rng(0)
    picks = generator.integers(len(draws), size=(pick_count, statistics.RESAMPLES))

    means = {}
    for key in draws[0]:
        values = [draw[key].value for draw in draws]
        resampled = np.array([draw[key].resampled for draw in draws])  # a row for each set
        picked = np.take_along_axis(resampled, picks, axis=0)
        means[key] = Estimate(float(np.mean(values)), picked.mean(axis=0))
    return means


class _CurvePoint(NamedTuple):
    train_texts: int
    draws: int  # how many training sets of that size were tried
    estimates: dict[str, Estimate]


def _learn_curve(
    counts: SparseMatrix, labels: IntArray, train_count: int, label_count: int
) -> Iterator[_CurvePoint]:
    """Train at each size. The first `train_count` rows are for training, and the rest for tests."""
    test_counts = counts[train_count:]
    test_labels = labels[train_count:]
    for size in _choose_curve_sizes(train_count, label_count):
        draws = []
        for draw in range(min(_MAX_DRAWS, train_count // size)):
            chosen = slice(draw * size, (draw + 1) * size)
            predictions = _train_and_predict(counts[chosen], labels[chosen], test_counts)
            draws.append(_estimate_figures(test_labels, predictions, label_count))
        yield _CurvePoint(size, len(draws), _average(draws))


def _describe_point(point: _CurvePoint, first: _CurvePoint) -> dict[str, Any]:
    """Return a point as JSON has it. `first` is the first system's point at the same size."""
    p_value = point.estimates["accuracy"].compute_p_value(first.estimates["accuracy"])
    return {
        "train_texts": point.train_texts,
        "draws": point.draws,
        **{key: estimate.value for key, estimate in point.estimates.items()},
        "intervals": {
            key: estimate.compute_interval() for key, estimate in point.estimates.items()
        },
        "p_value": None if point is first else p_value,
    }


def _classify(
    extractors: Sequence[TermExtractor], data: LabelledSet, label_names: Sequence[str]
) -> Iterator[Row]:
    examples = data.train + data.test
    texts = [example.text for example in examples]
    number_by_label = {label: number for number, label in enumerate(label_names)}
    labels = np.array([number_by_label[example.label] for example in examples])
    train_count = len(data.train)

    first_curve: list[_CurvePoint] = []
    for extractor in extractors:
        counts = _count_terms(extractor, texts)
        with progress.track_stage(f"Training under {extractor.name}"):
            curve = list(_learn_curve(counts, labels, train_count, len(label_names)))
        first_curve = first_curve or curve
        details = {
            "terms": int(np.count_nonzero(counts[:train_count].getnnz(axis=0))),
            "curve": list(map(_describe_point, curve, first_curve)),
        }
        yield Row(extractor, curve[-1].estimates, details)


def _hash_examples(examples: Sequence[Example]) -> str:
    return hash_texts(f"{example.label}\t{example.text}" for example in examples)


def run_classify(
    systems: Sequence[System], data: LabelledSet, options: TaskOptions
) -> dict[str, Any]:
    """Train and test under each system and baseline, and return what `probe --json` prints."""
    sample = [example.text for example in data.train[: rows.SAMPLE_TEXTS]]
    extractors = terms.make_extractors(systems, sample, options)
    train_labels = Counter(example.label for example in data.train)
    test_labels = Counter(example.label for example in data.test)
    label_names = sorted(train_labels | test_labels)
    results = list(_classify([*extractors, *terms.BASELINES], data, label_names))

    notes = rows.note_if_few(len(data.test), "test texts")
    if untested := [label for label in label_names if label not in test_labels]:
        notes.append(f"No test text has some of the labels, such as {untested[0][:30]!r}.")
    commonest_label = max(label_names, key=train_labels.__getitem__)
    return {
        "format": rows.FORMAT,
        "signature": (
            f"classify:{VERSION}|train:{_hash_examples(data.train)}|test:{_hash_examples(data.test)}"
        ),
        "task": "classify",
        "labels": sorted(train_labels),
        "train": {"texts": len(data.train)},
        "test": {
            "texts": len(data.test),
            "held_out": data.is_held_out,
            "left_out": data.leaked_count,
            "unknown_labels": sum(example.label not in train_labels for example in data.test),
        },
        "majority_accuracy": test_labels[commonest_label] / len(data.test),
        **rows.describe_rows(results),
        "notes": notes,
    }
