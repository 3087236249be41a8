"""A vocabulary in readable Korean."""

import io
from collections.abc import Iterator

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.notation import parse
from korean_tok.support import hangul
from korean_tok.support.visible import make_printable
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.vocabulary.scripts import script_of
from korean_tok.vocabulary.usage import Usage

COLUMNS = ("id", "token", "bytes", "script", "left", "right", "mecab", "spelling")


def _reading(analyser: Analyser, text: str) -> str:
    words = hangul.compose(text).split()
    read = io.BytesIO("".join(words).encode()).read
    morphemes = parse("".join(analyser.analyse_alone(words)))
    return "+".join(f"{read(size).decode()}/{tag}" for size, tag in morphemes)


def listing(
    tokenizer: Tokenizer, analyser: Analyser, search: str = "", usage: Usage | None = None
) -> Iterator[list[str]]:
    """A row of `COLUMNS` for each token that holds `search`, as text, as shown or as spelt.

    With `usage`, each row ends in the token's count.
    """
    parents, search = tokenizer.merges(), hangul.compose(search)
    for index, token in tokenizer.tokens.items():
        if (
            search.encode() not in token.surface
            and search not in token.raw
            and search not in token.shown
        ):
            continue
        script = script_of(token)
        yield [
            str(index),
            token.shown,
            token.surface.hex(" ").upper() if token.text is None else "",
            script,
            *([tokenizer.tokens[parent].shown for parent in parents.get(index, ())] or ["", ""]),
            make_printable(_reading(analyser, token.text or "")) if script == "hangul" else "",
            make_printable(token.raw),
            *([str(usage.counts[index])] if usage else []),
        ]
