"""Choosing a probe's training and test texts, so that no test text leaks into training."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from korean_tok.corpus.corpus import TextsByFile
from korean_tok.corpus.sampling import HoldOut, sample_to_size
from korean_tok.evaluation.leaks import drop_leaked
from korean_tok.support.errors import InputError


@dataclass(frozen=True)
class Split:
    train: list[str]
    test: list[str]
    test_files: list[str]  # the file of each test text
    is_held_out: bool  # whether the test texts were taken from the training corpus
    leaked_count: int  # test texts that were left out, because they are also training texts


class _TestText(NamedTuple):
    file: str
    text: str


def _sample_with_hold_out(corpus: TextsByFile, max_bytes: int) -> tuple[list[str], list[_TestText]]:
    """Read the corpus once, and return a training sample and the texts held out of it."""
    hold_out = HoldOut()
    file_by_text: dict[str, str] = {}

    def read_texts() -> Iterator[str]:
        for file, texts in corpus:
            for text in texts:
                yield text
                # The filter has now seen the text. If several files have it, the first by name
                # counts, so that the order of the files does not matter.
                if text in hold_out.texts:
                    file_by_text[text] = min(file, file_by_text.get(text, file))

    sample = sample_to_size(hold_out.filter(read_texts()), max_bytes)
    return sample, sorted(_TestText(file_by_text[text], text) for text in hold_out.texts)


def split_texts(train: TextsByFile, test: TextsByFile | None, max_bytes: int) -> Split:
    """Return up to `max_bytes` of `train`, and the test texts that are not among them.

    With no `test`, some texts of `train` are held out to test on.
    """
    if test is None:
        sample, candidates = _sample_with_hold_out(train, max_bytes)
    else:
        candidates = [_TestText(file, text) for file, texts in test for text in texts]
        sample = sample_to_size((text for _, texts in train for text in texts), max_bytes)
    if not sample:
        raise InputError(
            "there is no text to train on, or each is longer than --train-size. Check --train, "
            "and that size."
        )

    unseen = drop_leaked(candidates, sample)
    if not unseen:
        if candidates and test is not None:
            raise InputError(
                "every --text is also in the training text. Leave --text out, to have some held "
                "out."
            )
        raise InputError(
            "there is no text to test on. Name some with --text, or give more --train texts."
        )

    return Split(
        train=sample,
        test=[entry.text for entry in unseen],
        test_files=[entry.file for entry in unseen],
        is_held_out=test is None,
        leaked_count=len(candidates) - len(unseen),
    )
