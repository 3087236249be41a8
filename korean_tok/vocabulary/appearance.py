"""Tokens that should not ship, as far as their text alone shows."""

import re

from korean_tok.analysis.analyser import Analyser

_SURNAMES = "김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류나진"
_NAME = re.compile(
    f"(?<![가-힣])([{_SURNAMES}][가-힣]{{2}})(씨|님)?[은는이가을를의과와도]?(?![가-힣])"
)
_NUMBERS = {
    "a phone number": r"(?<!\d)01[016789][-. ]?\d{3,}|\d{3,4}-\d{4}",
    "a date of birth": r"(?<!\d)(19|20)?\d\d[-./]?(0[1-9]|1[0-2])[-./]?(0[1-9]|[12]\d|3[01])(?!\d)",
    "an e-mail address": r"[\w.]{2}@[A-Za-z]{2}",
}
_PATTERNS = {what: re.compile(pattern) for what, pattern in _NUMBERS.items()}
# U+318D parts the items of a list in laws, but is a letter, so no split pattern cuts at it.
_LIST = re.compile(r"\wㆍ|(\w+[·,/] ?){2}\w")


def personal(text: str, analyser: Analyser) -> str | None:
    """What kind of personal data it looks like."""
    if what := next((what for what, pattern in _PATTERNS.items() if pattern.search(text)), None):
        return what
    if any(len(set(run.rstrip("0"))) > 3 for run in re.findall(r"\d{5,}", text)):
        return "an account or id number"
    names = (match[1] for match in _NAME.finditer(text))
    return "a person's name" if any(map(analyser.is_personal_name, names)) else None


def is_list(text: str) -> bool:
    return bool(_LIST.search(text))
