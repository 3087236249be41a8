"""Reading labelled texts, and parting them into those to train on and those to test on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.formats.record_shapes import USUAL_NAMES
from korean_tok.corpus.named_fields import Field, read_corpus_items
from korean_tok.evaluation.leaks import drop_leaked
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

_LABEL_NAMES = (
    *("label", "labels", "gold_label", "sentiment", "category", "class", "target"),
    *("라벨", "레이블", "분류"),
)
_HELD_OUT_ONE_IN = 5
_MAX_LABELS = 500  # the classifier keeps a weight for each label and term
_SEED = 0


class Example(NamedTuple):
    text: str
    label: str


@dataclass(frozen=True)
class LabelledSet:
    train: list[Example]  # every stretch of them has about the same mix of labels
    test: list[Example]
    is_held_out: bool  # whether the test texts were taken from --data
    leaked_count: int  # test texts that were left out, because they are also training texts


def _read_examples(corpus: Corpus, options: TaskOptions) -> list[Example]:
    """Read a corpus's records. The texts of several --field flags are joined."""
    reading = corpus.reading
    fields = [
        Field("text", USUAL_NAMES, "--field", given, may_guess=True)
        for given in reading.options.fields or [None]
    ]
    fields.append(Field("label", _LABEL_NAMES, "--label-field", options.label_field, is_text=False))

    examples = []
    for place, (*parts, labels) in read_corpus_items(corpus, fields):
        text = "\n".join(text for part in parts for text in part)
        if not text:  # as in a few of NSMC's rows
            reading.skipped["empty text"] += 1
        elif len(labels) != 1:
            reading.reject_record(place, f"it has {len(labels) or 'no'} labels", "Give it one")
        else:
            examples.append(Example(text, labels[0]))
    if not examples:
        raise InputError(f"{corpus.name} has no text with a label. Check it, and its fields.")
    return examples


def _list_labels(examples: Sequence[Example]) -> str:
    counts = Counter(example.label for example in examples)
    return ", ".join(repr(label[:30]) for label, _ in counts.most_common(5))


def _check_labels(examples: Sequence[Example], name: str) -> None:
    label_count = len({example.label for example in examples})
    if label_count == 1:
        raise InputError(
            f"{name} has a single label, {_list_labels(examples)}, so there is nothing to tell "
            "apart. Add texts with another, or check --label-field."
        )
    if label_count > min(_MAX_LABELS, max(len(examples) / 2, 2)):
        raise InputError(
            f"{name} has {label_count:,} labels for {len(examples):,} texts, such as "
            f"{_list_labels(examples)}. Use at most {_MAX_LABELS} labels, with several texts for "
            "each, or check --label-field."
        )


def _shuffle_by_label(examples: Sequence[Example]) -> list[list[Example]]:
    """Return each label's examples in a random order, which does not depend on the file's order."""
    by_label: dict[str, list[Example]] = {}
    in_order = sorted(examples)
    for number in np.random.default_rng(_SEED).permutation(len(in_order)).tolist():
        by_label.setdefault(in_order[number].label, []).append(in_order[number])
    return list(by_label.values())


def _interleave(groups: Sequence[Sequence[Example]]) -> list[Example]:
    """Spread each group evenly over one list."""
    placed = [
        ((number + 0.5) / len(group), example)
        for group in groups
        for number, example in enumerate(group)
    ]
    return [example for _, example in sorted(placed)]


def read_labelled_set(data: Corpus, test_data: Corpus, options: TaskOptions) -> LabelledSet:
    """Read --data and --test-data. With no --test-data, a fifth of each label is held out."""
    name = data.name
    examples = _read_examples(data, options)
    _check_labels(examples, name)
    groups = _shuffle_by_label(examples)

    candidates = []
    if test_data.is_given:
        candidates = sorted(_read_examples(test_data, options))
    else:
        for group in groups:
            for _ in range(len(group) // _HELD_OUT_ONE_IN):
                candidates.append(group.pop())
    train = _interleave(groups)

    if not candidates:
        raise InputError(
            f"{name} has too few texts to hold some out: no label has {_HELD_OUT_ONE_IN}. Add "
            "more, or name others to test on with --test-data."
        )
    train_labels = {example.label for example in train}
    unknown = [example for example in candidates if example.label not in train_labels]
    test_name = test_data.name if options.test_data else "the test data"
    if len(unknown) == len(candidates):
        raise InputError(
            f"{test_name} has the labels {_list_labels(candidates)}, but {name} has "
            f"{_list_labels(train)}. Give both the same labels."
        )
    if unknown:
        log.warning(
            "%s has labels that %s lacks, such as %s. Their %d texts all count as errors.",
            test_name,
            name,
            _list_labels(unknown),
            len(unknown),
        )
    test = drop_leaked(candidates, [example.text for example in train])
    if not test:
        raise InputError(
            f"every test text is also among the training texts of {name}. Give other texts to "
            "test on with --test-data."
        )

    data.reading.log_summary()
    if test_data.is_given:
        test_data.reading.log_summary()
    return LabelledSet(train, test, not test_data.is_given, len(candidates) - len(test))
