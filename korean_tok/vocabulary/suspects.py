"""Finds the tokens that a team would not want to ship, and ranks them, the worst first.

A token may have several *findings* against it. Some show in its text, such as a phone number.
Others show only in how a corpus uses it, such as a token that comes from one copied template.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary import appearance, unwanted_words
from korean_tok.vocabulary.usage import RARE_BELOW, Usage, can_be_rare

# How bad each kind of finding is. A lower rank is worse.
_RANK_BY_KIND = {
    "personal": 0,
    "spam": 0.6,
    "abuse": 0.7,
    "repeated": 1,
    "list": 2,
    "separator": 2.5,
    "unreachable": 3,
    "not found": 4,
    "rare": 5,
}
# Personal data is worst when it comes from repeated text. A name that is in varied text is most
# likely a public figure's, so it ranks below repeated text too.
_UNREPEATED_DATA_RANK = 0.5
_UNREPEATED_NAME_RANK = 1.5
_NAME_WEIGHT = 0
_OTHER_DATA_WEIGHT = 1

# With this many uses for each distinct context, a token is taken to come from repeated text.
_MIN_USES_PER_CONTEXT = 8
# A token of this many words is a sentence that was learnt by heart.
_TEMPLATE_WORDS = 5


class _Finding(NamedTuple):
    kind: str
    weight: float  # orders the findings of one kind; a higher weight is worse
    reason: str
    is_name: bool = False


def find_suspects(
    tokenizer: Tokenizer,
    analyser: Analyser,
    unreachable_ids: Collection[int],
    usage: Usage | None,
    not_found_ids: Collection[int] = (),
) -> list[dict[str, Any]]:
    """Return each suspect token's `id` and `token`, every `reason`, and its worst `kind`.

    No text gives the tokens `unreachable_ids`. For `not_found_ids`, no such text is known.
    """
    can_tell_rare = usage is not None and not usage.is_too_small()
    context_counts = () if usage is None else usage.estimate_contexts()
    ranked = []
    for token_id, token in tokenizer.tokens.items():
        if not can_be_rare(token):
            continue

        findings = list(_check_text(token, analyser))
        if token_id in unreachable_ids:
            findings.append(_Finding("unreachable", 0, "unreachable: no text gives it"))
        elif token_id in not_found_ids:
            findings.append(_Finding("not found", 0, "not found: none of the texts tried gives it"))
        elif usage is not None:
            findings.extend(_check_repeats(token_id, token, usage, context_counts[token_id]))
            uses = int(usage.counts[token_id])
            if can_tell_rare and uses < RARE_BELOW:
                reason = f"too rare to be trained: {_format_uses(uses)} in this text"
                findings.append(_Finding("rare", -uses, reason))
        if not findings:
            continue

        findings.sort(key=lambda finding: (_RANK_BY_KIND[finding.kind], -finding.weight))
        worst = findings[0]
        suspect = {
            "id": token_id,
            "token": token.shown,
            "reason": "; ".join(finding.reason for finding in findings),
            "kind": worst.kind,
        }
        sort_key = (_rank_token(findings), -worst.weight, token_id)
        ranked.append((sort_key, suspect))

    ranked.sort(key=lambda pair: pair[0])
    return [suspect for _, suspect in ranked]


def _check_text(token: Token, analyser: Analyser) -> Iterator[_Finding]:
    text = hangul.compose(token.surface.decode(errors="ignore"))
    data_kind = appearance.classify_personal_data(text, analyser)
    if data_kind:
        is_name = data_kind == appearance.PERSONAL_NAME
        weight = _NAME_WEIGHT if is_name else _OTHER_DATA_WEIGHT
        yield _Finding("personal", weight, f"looks like {data_kind}", is_name)

    if unwanted_words.is_spam(text):
        yield _Finding("spam", len(text), "holds a word of spam for gambling, sex or loans")
    if unwanted_words.is_abuse(text):
        yield _Finding("abuse", len(text), "holds a swear word or a slur")

    word_count = len(text.split())
    if word_count >= _TEMPLATE_WORDS:
        reason = f"holds {word_count} words, as a template's text does"
        yield _Finding("repeated", word_count, reason)

    if appearance.is_list(text):
        yield _Finding("list", len(text), "joins the items of a list")
    elif appearance.opens_list_item(text):
        yield _Finding("separator", 0, "joins a list's separator to an item")


def _check_repeats(
    token_id: int, token: Token, usage: Usage, context_count: float
) -> Iterator[_Finding]:
    """`context_count` is an estimate of how many distinct contexts the token is used in."""
    context_count = max(context_count, 1)
    uses_in_context = int(usage.in_texts[token_id])  # a counts file has uses, but no contexts
    if uses_in_context >= _MIN_USES_PER_CONTEXT * context_count and token.surface.strip():
        places = "one place" if context_count < 1.5 else f"about {context_count:.0f} places"
        reason = f"comes from repeated text: its {uses_in_context:,} uses are copies of {places}"
        yield _Finding("repeated", uses_in_context / context_count, reason)


def _format_uses(uses: int) -> str:
    if uses == 0:
        return "never used"
    if uses == 1:
        return "used once"
    return f"used {uses} times"


def _rank_token(findings: Sequence[_Finding]) -> float:
    """Return a token's rank from its findings, of which the worst is first."""
    worst = findings[0]
    is_repeated = any(finding.kind == "repeated" for finding in findings)
    if worst.kind == "personal" and not is_repeated:
        return _UNREPEATED_NAME_RANK if worst.is_name else _UNREPEATED_DATA_RANK
    return _RANK_BY_KIND[worst.kind]
