"""Lists a vocabulary in readable Korean, for the `vocab` command."""

from collections.abc import Iterator

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.notation import parse_analysis
from korean_tok.support import hangul
from korean_tok.support.visible import make_printable
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary.merge_tree import MergeTrees
from korean_tok.vocabulary.scripts import HANGUL, classify_script
from korean_tok.vocabulary.usage import Usage

COLUMNS = (
    "id",
    "token",  # readable, as in ␣바다
    "bytes",  # in hexadecimal, for a token that holds part of a character
    "script",
    "left",  # the two tokens that a merge made it from
    "right",
    "mecab",  # its morphemes, for a token that has Hangul
    "spelling",  # as the tokenizer's file has it, as in Ġë°Ķëĭ¤
)


def list_tokens(
    tokenizer: Tokenizer, analyser: Analyser, search: str = "", usage: Usage | None = None
) -> Iterator[list[str]]:
    """Yield a row of `COLUMNS` for each token that holds `search`.

    With `usage`, each row has one more cell, which is the token's count in that corpus.
    """
    merge_trees = MergeTrees(tokenizer)
    search = hangul.compose(search)
    for token_id, token in tokenizer.tokens.items():
        if not any(search in form for form in collect_searchable_forms(token)):
            continue

        hex_bytes = token.surface.hex(" ").upper() if token.text is None else ""
        script = classify_script(token)
        parents = ["", ""]
        if parent_ids := merge_trees.find_parents(token_id):
            parents = [tokenizer.tokens[parent_id].shown for parent_id in parent_ids]
        morphemes = _format_morphemes(token.text or "", analyser) if script == HANGUL else ""
        spelling = make_printable(token.raw)

        row = [str(token_id), token.shown, hex_bytes, script, *parents, morphemes, spelling]
        if usage is not None:
            row.append(str(usage.counts[token_id]))
        yield row


def collect_searchable_forms(token: Token) -> set[str]:
    """Return what a search finds a token by: its text, its spelling and its readable form."""
    forms = {token.surface.decode(errors="replace"), token.raw, token.shown}
    return forms | {hangul.compose(form) for form in forms}


def _format_morphemes(text: str, analyser: Analyser) -> str:
    """Analyse a token's words with no context: 학교에서 gives `학교/NNG+에서/JKB`."""
    words = hangul.compose(text).split()
    encoded = "".join(words).encode()
    analysis = "".join(analyser.analyse_alone(words))
    morphemes = []
    start = 0
    for size, tag in parse_analysis(analysis):
        morphemes.append(f"{encoded[start : start + size].decode()}/{tag}")
        start += size
    return make_printable("+".join(morphemes))
