"""A vocabulary in readable Korean."""

from collections.abc import Iterator

from korean_tok import hangul
from korean_tok.mecab.analysis import Analyser, segment
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.visible import printable
from korean_tok.vocabulary.scripts import script_of

COLUMNS = ("id", "token", "bytes", "script", "left", "right", "mecab", "spelling")


def listing(tokenizer: Tokenizer, analyser: Analyser, search: str = "") -> Iterator[list[str]]:
    """A row of `COLUMNS` for each token that holds `search`, as text, as shown or as spelt."""
    parents, search = tokenizer.merges(), hangul.compose(search)
    for index, token in tokenizer.tokens.items():
        if (
            search.encode() not in token.surface
            and search not in token.raw
            and search not in token.shown
        ):
            continue
        script = script_of(token)
        morphemes = segment(analyser, (token.text or "").strip()) if script == "hangul" else []
        yield [
            str(index),
            token.shown,
            token.surface.hex(" ").upper() if token.text is None else "",
            script,
            *([tokenizer.tokens[parent].shown for parent in parents.get(index, ())] or ["", ""]),
            printable("+".join(f"{m.text}/{m.tag}" for m in morphemes if not m.text.isspace())),
            printable(token.raw),
        ]
