"""The tokens that a run must not learn, and those that it must."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import regex

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.visible import format_token
from korean_tok.training import splitting
from korean_tok.training.methods.catalogue import Exclusions, VocabularyOptions
from korean_tok.training.pieces import Pieces
from korean_tok.vocabulary import appearance

JAMO = [chr(code) for code in range(ord("ㄱ"), ord("ㅣ") + 1)]
_SETS: dict[str, Callable[[], list[str]]] = {
    "whitespace": lambda: [
        *(
            blank * n
            for blank, most in ((" ", 32), ("\t", 8), ("\n", 4))
            for n in range(2, most + 1)
        ),
        *("\r\n", "\r\n\r\n", " \n", ".\n", ".\n\n", ":\n"),
    ],
    "syllables": hangul.common_syllables,
    "jamo": lambda: JAMO,
}


class Excluded:
    """Tells whether a token is forbidden. A single byte never is: all text must be encodable."""

    def __init__(self, options: Exclusions) -> None:
        self._tests: list[Callable[[str], object]] = [
            regex.compile(hangul.compose(pattern)).search for pattern in options.exclude
        ]
        if options.exclude_file:
            self._tests.append(compile_any_of(options.exclude_file).search)
        if "list" in options.exclude_kind:
            self._tests.append(appearance.is_list)
        if "personal" in options.exclude_kind:
            analyser = AnalyserOptions().analyser()
            self._tests.append(lambda text: appearance.personal(text, analyser))

    def __bool__(self) -> bool:
        return bool(self._tests)

    def __call__(self, token: bytes) -> bool:
        if not self._tests or len(token) < 2:
            return False
        text = token.decode(errors="replace")
        return any(test(text) for test in self._tests)

    def check(self, tokens: Iterable[bytes]) -> None:
        """A required token is made by steps, which nothing else has looked at."""
        for token in filter(self, tokens):
            raise InputError(
                f"{format_token(token)} is excluded, but a required token is made from it. "
                "Pass that token as --added-token, or exclude less."
            )


def no_room() -> InputError:
    return InputError(
        "the required tokens do not fit. Ask for more tokens, or require fewer. The common "
        "syllables of --preset llm take about 2,600, which --require-set whitespace,jamo frees."
    )


def required_texts(options: VocabularyOptions, patterns: list[str]) -> list[str]:
    """A set gives only those of its tokens that the patterns and the exclusions allow."""
    excluded = Excluded(options)

    def cut(texts: list[str]) -> list[str]:
        pieces = Pieces.from_texts(texts, [0] * len(texts))
        for pattern in patterns:
            pieces = splitting.pre_tokenize(pieces, pattern)
        return pieces.texts()

    named = [text for text in (*options.require, *options.require_file) if text]
    for text in named:
        if len(parts := cut([text])) > 1:
            raise InputError(
                f"--require {text!r} can never be one token: the split pattern cuts it into "
                f"{parts}. Pass it as --added-token, which is matched before the pattern."
            )
        if excluded(text.encode()):
            raise InputError(f"{text!r} is both required and excluded. Leave out one of the two.")
    listed = [text for name in options.require_set for text in _SETS[name]()]
    whole = set(cut(listed)) if listed else set()
    allowed = [text for text in listed if text in whole and not excluded(text.encode())]
    return list(dict.fromkeys(named + allowed))


def recorded(given: dict[str, Any]) -> dict[str, Any]:
    """Options for a folder's record. That ships, so it must not list what was kept out."""
    lines = given.get("exclude_file")
    digest = hashlib.sha256("\n".join(lines or ()).encode()).hexdigest()[:16]
    return given | ({"exclude_file": {"lines": len(lines), "sha256": digest}} if lines else {})
