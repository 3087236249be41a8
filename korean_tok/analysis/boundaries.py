"""The kinds of boundary between two morphemes, by their tags."""

from korean_tok.analysis.tags import ANY_SET, NOUNS, TagClass

KINDS = (
    "noun + particle",
    "stem + ending",
    "ending + ending",
    "inside a compound",
    "affix",
    "other",
)
# What --boundaries calls each of them.
NAMES = ("particle", "ending", "ending", "compound", "affix", "other")


def boundary_kind(left_tag: str, right_tag: str) -> int:
    left, right = ANY_SET.last(left_tag), ANY_SET.first(right_tag)
    if right in (TagClass.PARTICLE, TagClass.COPULA):
        is_noun = left in (*NOUNS, TagClass.NOUN_SUFFIX, TagClass.FOREIGN)
        name = "noun + particle" if is_noun else "other"
    elif right is TagClass.ENDING:
        name = "ending + ending" if left is TagClass.ENDING else "stem + ending"
    elif left is TagClass.PREFIX or right in (TagClass.NOUN_SUFFIX, TagClass.SUFFIX):
        name = "affix"
    else:
        name = "inside a compound" if left_tag and right in (*NOUNS, TagClass.VERB) else "other"
    return KINDS.index(name)
