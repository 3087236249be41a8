"""The exception types. Each message names the place and the fix."""

from collections.abc import Collection


class KoreanTokError(Exception):
    """A failure that the message explains in full. The command exits 1."""


class InputError(KoreanTokError, ValueError):
    """A file, a name or an option is wrong. The command exits 2."""


class UnavailableError(InputError):
    """A named tokenizer or gold set is not on this machine and could not be downloaded."""


class NotDownloadedError(UnavailableError):
    """One of the few files that korean-tok knows by name is unavailable. The user can supply it."""

    def __init__(self, name: str, reason: str, data_path: str) -> None:
        super().__init__(name, reason, data_path)  # so that pickle can make it again
        self.name = name
        self.reason = reason
        self.data_path = data_path

    def __str__(self) -> str:
        return (
            f"{self.name} is not available ({self.reason}). To supply it, set KOREAN_TOK_DATA to a "
            f"folder that holds {self.data_path}."
        )


class VocabSizeError(InputError):
    """The corpus cannot fill the vocabulary; `largest` is the size that it can fill."""

    def __init__(self, asked: int, largest: int, advice: str = "add more text") -> None:
        super().__init__(
            f"cannot make {asked:,} tokens from this corpus: the largest size possible is "
            f"{largest}. Pass --vocab-size {largest}, or {advice}."
        )
        self.largest = largest


def check_choice(flag: str, value: str, choices: Collection[str]) -> str:
    """Return `value`, or refuse it if it is not among `choices`."""
    if value not in choices:
        raise InputError(f"{flag} cannot be {value!r}. Choose from: {', '.join(choices)}.")
    return value
