"""The tokens that a run must not learn (`--exclude`), and those that it must (`--require`)."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import regex

from korean_tok.analysis.analysers import build_default_analyser
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log
from korean_tok.support.visible import format_token
from korean_tok.training import splitting
from korean_tok.training.methods.catalogue import Exclusions, VocabularyOptions
from korean_tok.training.text_rows import TextRows
from korean_tok.training.token_sets import SETS
from korean_tok.vocabulary import appearance, unwanted_words

_DIGEST_LENGTH = 16  # hexadecimal digits
_TEXTS_PER_PATTERN = 500


class TokenExcluder:
    """Tells whether the options forbid a token.

    A single byte is never forbidden, because all text must stay encodable.
    """

    def __init__(self, options: Exclusions) -> None:
        self._tests: list[Callable[[str], object]] = []
        for pattern in options.exclude:
            self._tests.append(regex.compile(hangul.compose(pattern)).search)
        if options.exclude_file:
            self._tests.append(compile_any_of(options.exclude_file).search)
        if "list" in options.exclude_kind:
            self._tests.append(appearance.is_list)
        if "contact" in options.exclude_kind:
            self._tests.append(appearance.classify_contact_data)
        if "spam" in options.exclude_kind:
            self._tests.append(unwanted_words.is_spam)
        if "abuse" in options.exclude_kind:
            self._tests.append(unwanted_words.is_abuse)
        if "personal" in options.exclude_kind:
            analyser = build_default_analyser()
            self._tests.append(lambda text: appearance.classify_personal_data(text, analyser))

    @property
    def has_rules(self) -> bool:
        return bool(self._tests)

    def excludes(self, token: bytes) -> bool:
        if not self._tests or len(token) < 2:
            return False
        text = hangul.compose(token.decode(errors="replace"))  # it may be of jamo
        return any(test(text) for test in self._tests)

    def check(self, tokens: Iterable[bytes]) -> None:
        """Refuse a vocabulary with a forbidden token.

        That can only be a step toward a required token, since such merges are made unchecked.
        """
        for token in tokens:
            if self.excludes(token):
                raise InputError(
                    f"{format_token(token)} is excluded, but a required token is made from it. "
                    "Pass that token as --added-token, or exclude less."
                )


def _find_unmatched(texts: Sequence[str], column: pa.Array) -> list[str]:
    """Return the texts that no entry of a column holds."""
    unmatched = []
    for start in range(0, len(texts), _TEXTS_PER_PATTERN):
        batch = texts[start : start + _TEXTS_PER_PATTERN]
        # Arrow picks out the few entries that Python then has to search.
        pattern = "|".join("".join(f"\\x{{{ord(char):x}}}" for char in text) for text in batch)
        entries = "\n".join(column.filter(pc.match_substring_regex(column, pattern)).to_pylist())
        unmatched += [text for text in batch if text not in entries]
    return unmatched


def warn_of_unmatched(options: Exclusions, columns: Iterable[pa.Array], noun: str) -> None:
    """Warn of the lines of `--exclude-file` that keep nothing out, as if they had been misread.

    `columns` hold all the text that tokens can come from, and `noun` names an entry of theirs.
    """
    texts = list(dict.fromkeys(options.exclude_file))
    unmatched = texts
    for column in columns:
        unmatched = _find_unmatched(unmatched, column)
    if unmatched:
        log.warning(
            "--exclude-file: %d of its %d texts are in no %s, and so exclude nothing. The first is "
            "%r. If that is not what you meant, write one text a line.",
            len(unmatched),
            len(texts),
            noun,
            unmatched[0][:40],
        )


def make_no_room_error() -> InputError:
    """Return the error for required tokens that do not fit in the vocabulary."""
    return InputError(
        "the required tokens do not fit. Ask for more tokens, or require fewer. The sets that a "
        "preset requires take thousands of slots, most of which --require-set whitespace,jamo "
        "frees."
    )


def list_required_texts(options: VocabularyOptions, patterns: list[str]) -> list[str]:
    """Return the distinct texts that must each become one token.

    A text cannot be a token if one of the split `patterns` cuts it, or if it is excluded. That is
    an error for a text that the user named. A text of a `--require-set` is just left out.
    """
    excluder = TokenExcluder(options)
    named = [text for text in (*options.require, *options.require_file) if text]
    for text in named:
        chunks = _pre_tokenize_texts([text], patterns)
        if len(chunks) > 1:
            raise InputError(
                f"--require {text!r} can never be one token: the split pattern cuts it into "
                f"{chunks}. Pass it as --added-token, which is matched before the pattern."
            )
        if excluder.excludes(text.encode()):
            raise InputError(f"{text!r} is both required and excluded. Leave out one of the two.")

    from_sets = []
    for name in options.require_set:
        from_sets += SETS[name]()
    if from_sets:
        uncut = set(_pre_tokenize_texts(from_sets, patterns))
        from_sets = [
            text for text in from_sets if text in uncut and not excluder.excludes(text.encode())
        ]
    return list(dict.fromkeys(named + from_sets))


def _pre_tokenize_texts(texts: list[str], patterns: list[str]) -> list[str]:
    chunks = TextRows.from_texts(texts, [0] * len(texts))
    for pattern in patterns:
        chunks = splitting.pre_tokenize(chunks, pattern)
    return chunks.texts()


def redact_options(options: dict[str, Any]) -> dict[str, Any]:
    """Return options as a folder's record may show them, with only a digest of `--exclude-file`.

    The record ships with the tokenizer, so it must not list what was kept out.
    """
    lines = options.get("exclude_file")
    if not lines:
        return dict(options)
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()[:_DIGEST_LENGTH]
    return options | {"exclude_file": {"lines": len(lines), "sha256": digest}}
