"""The training and test texts of a probe, which never overlap."""

from collections.abc import Iterator
from dataclasses import dataclass

from korean_tok.corpus.corpus import TextsByFile
from korean_tok.corpus.sampling import HoldOut, sample_to_size
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log


@dataclass(frozen=True)
class Split:
    train: list[str]
    test: list[str]
    files: list[str]  # of each test text
    held_out: bool
    overlapping: int  # test texts that were left out, as they are in the training text


def _key(text: str) -> str:
    """Neither the kind of whitespace nor how Hangul is stored makes a text a new one."""
    return " ".join(hangul.compose(text).split())


def split(train: TextsByFile, test: TextsByFile | None, size: int) -> Split:
    """Up to `size` bytes to train on. With no `test`, some texts are held out for it."""
    named = [(file, text) for file, texts in test or () for text in texts]
    held, origins = HoldOut(), dict[str, str]()

    def texts() -> Iterator[str]:
        for file, own in train:
            for text in own:
                yield text
                if text in held.texts:
                    origins[text] = min(file, origins.get(text, file))

    sample = sample_to_size(held.filter(texts()) if test is None else texts(), size)
    if not sample:
        raise InputError("there is no text to train on. Check --train, and --train-size.")
    named = named or sorted((origins[text], text) for text in held.texts)
    seen = {_key(text) for _, text in named}.intersection(map(_key, sample))
    kept = [(file, text) for file, text in named if _key(text) not in seen]
    if not kept:
        raise InputError(
            "every --text is also in the training text. Leave --text out, to have some held out."
            if named and test is not None
            else "there is no text to test on. Name some with --text, or give more --train texts."
        )
    if overlapping := len(named) - len(kept):
        log.warning("Test texts left out, as they are also in the training text: %d.", overlapping)
    return Split(sample, [t for _, t in kept], [f for f, _ in kept], test is None, overlapping)
