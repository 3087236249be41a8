"""Tokens that a team would not want to ship, each with its reason, worst first."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary import appearance
from korean_tok.vocabulary.usage import Usage

RARE = 5  # a token used fewer times than this is listed
KINDS = ("personal", "repeated", "list", "unreachable", "rare")  # the worst first
_COPIES = 8  # uses for each place, from which a token is taken to live on repeated text
_PHRASE = 5  # words; a longer token is a sentence that was learnt by heart


class _Sign(NamedTuple):
    kind: str
    weight: float  # among the signs of its kind
    reason: str


def _by_its_text(token: Token, analyser: Analyser) -> Iterator[_Sign]:
    text = token.surface.decode(errors="ignore")
    if what := appearance.personal(text, analyser):
        yield _Sign("personal", float("name" not in what), f"looks like {what}")
    if (words := len(text.split())) >= _PHRASE:
        yield _Sign("repeated", words, f"holds {words} words, as a template's text does")
    if appearance.is_list(text):
        yield _Sign("list", len(text), "joins the items of a list")


def _by_its_use(token: Token, usage: Usage, index: int, places: float) -> Iterator[_Sign]:
    uses, seen, places = int(usage.counts[index]), int(usage.in_texts[index]), max(places, 1)
    if seen >= _COPIES * places and token.surface.strip():
        where = "one place" if places < 1.5 else f"about {places:.0f} places"
        reason = f"comes from repeated text: its {seen:,} uses are copies of {where}"
        yield _Sign("repeated", seen / places, reason)
    if uses < RARE:
        times = {0: "never used", 1: "used once"}.get(uses, f"used {uses} times")
        yield _Sign("rare", -uses, f"too rare to be trained: {times} in this text")


def _severity(sign: _Sign, is_copied: bool) -> float:
    """A name that is in varied text is most likely a public figure's, and so a lesser fault."""
    if sign.kind == "personal" and not is_copied:
        return 0.5 if sign.weight else 1.5
    return KINDS.index(sign.kind)


def suspects(
    tokenizer: Tokenizer, analyser: Analyser, unreachable: Collection[int], usage: Usage | None
) -> list[dict[str, Any]]:
    places, found = usage.places() if usage else (), []
    for index, token in tokenizer.tokens.items():
        if token.kind != "text" or len(token.surface) < 2:  # a byte is needed however rare it is
            continue
        signs = list(_by_its_text(token, analyser))
        if index in unreachable:
            signs.append(_Sign("unreachable", 0, "unreachable: no text gives it"))
        elif usage:
            signs += _by_its_use(token, usage, index, places[index])
        if signs:
            signs.sort(key=lambda sign: (KINDS.index(sign.kind), -sign.weight))
            is_copied = any(sign.kind == "repeated" for sign in signs)
            rank = _severity(signs[0], is_copied), -signs[0].weight, index
            found.append((rank, token, signs))
    return [
        {
            "id": rank[-1],
            "token": token.shown,
            "reason": "; ".join(sign.reason for sign in signs),
            "kind": signs[0].kind,
        }
        for rank, token, signs in sorted(found, key=lambda one: one[0])
    ]
