"""Recognises tokens that should not ship, from their text alone: personal data, and lists."""

import re

from korean_tok.analysis.analyser import Analyser

PERSONAL_NAME = "a person's name"

_COMMON_SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류나진"
)
_POSSIBLE_NAME = re.compile(
    "(?<![가-힣])"  # at the start of a word,
    f"(?P<name>[{_COMMON_SURNAMES}][가-힣]{{2}})"  # a surname and a given name,
    "(씨|님)?[은는이가을를의과와도]?"  # perhaps a title and a particle,
    "(?![가-힣])"  # and nothing more
)
# A token holds only a fragment of such data, so each pattern asks for little.
_PATTERN_BY_KIND = {
    "a phone number": re.compile(
        r"(?<!\d)01[016789][-. ]?\d{3,}"  # the start of a mobile number
        r"|\d{3,4}-\d{4}"  # or the end of any number
    ),
    "a date of birth": re.compile(
        r"(?<!\d)(19|20)?\d\d"  # the year
        r"[-./]?(0[1-9]|1[0-2])"  # the month
        r"[-./]?(0[1-9]|[12]\d|3[01])(?!\d)"  # the day
    ),
    "an e-mail address": re.compile(r"[\w.]{2}@[A-Za-z]{2}"),
}
_DIGIT_OR_AT_SIGN = re.compile(r"[\d@]")
_LONG_NUMBER = re.compile(r"\d{5,}")
# A long number with more distinct digits than this, last zeros aside, is not a round sum.
_MAX_DISTINCT_DIGITS = 3
_LIST = re.compile(
    # U+318D parts the items of a list in laws. It is a letter, so no pre-tokenizer cuts at it.
    r"\wㆍ"
    r"|(\w+[·,/] ?){2}\w"  # or three items, with a dot, a comma or a slash between them
)


def classify_contact_data(text: str) -> str | None:
    """Say what kind of personal data other than a name the text looks like, if any."""
    if not _DIGIT_OR_AT_SIGN.search(text):  # this spares nearly every token the other searches
        return None
    for kind, pattern in _PATTERN_BY_KIND.items():
        if pattern.search(text):
            return kind
    for number in _LONG_NUMBER.findall(text):
        if len(set(number.rstrip("0"))) > _MAX_DISTINCT_DIGITS:
            return "an account or id number"
    return None


def classify_personal_data(text: str, analyser: Analyser) -> str | None:
    """Say what kind of personal data the text looks like, such as "a phone number", if any."""
    if kind := classify_contact_data(text):
        return kind
    for match in _POSSIBLE_NAME.finditer(text):
        if analyser.is_personal_name(match["name"]):
            return PERSONAL_NAME
    return None


def is_list(text: str) -> bool:
    """Return whether the text joins the items of a list, as `시ㆍ도` does."""
    return _LIST.search(text) is not None


def opens_list_item(text: str) -> bool:
    """Return whether the text is the rest of a list, as `ㆍ도지사` is."""
    return len(text) > 1 and text.startswith("ㆍ") and text[1].isalpha()
