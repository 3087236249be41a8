"""Leaving out the test texts that a model has been trained on."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from korean_tok.support import hangul
from korean_tok.support.progress import log


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


_Entry = TypeVar("_Entry", bound=_HasText)


def _normalise(text: str) -> str:
    """Return the form in which texts are compared for leaks.

    Neither its whitespace nor how its Hangul is stored (NFC or NFD) makes a text a new one.
    """
    return " ".join(hangul.compose(text).split())


def drop_leaked(test: Sequence[_Entry], train_texts: Iterable[str]) -> list[_Entry]:
    """Return the entries whose text is not a training text, and warn of the others.

    If none is left, there is no warning, since the caller then has an error to give.
    """
    # Only the test texts go into a set, since the training texts are far more.
    test_forms = {_normalise(entry.text) for entry in test}
    leaked_forms = test_forms.intersection(map(_normalise, train_texts))
    unseen = [entry for entry in test if _normalise(entry.text) not in leaked_forms]
    if unseen and len(unseen) < len(test):
        leaked_count = len(test) - len(unseen)
        log.warning("Test texts left out, as they are also in the training text: %d.", leaked_count)
    return unseen
