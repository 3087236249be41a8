"""Classifies the boundary between two morphemes, by their tags."""

from korean_tok.analysis.tags import ANY_SET, NOUNS, TagClass

# The kinds of boundary, as reports name them. Other code refers to a kind by its index here.
KINDS = (
    "noun + particle",  # 학교|에서
    "stem + ending",  # 먹|었다
    "ending + ending",  # 먹었|다
    "inside a compound",  # 영화|관람
    "affix",  # 학생|들
    "other",
)
_NOUN_PARTICLE, _STEM_ENDING, _ENDING_ENDING, _COMPOUND, _AFFIX, _OTHER = range(len(KINDS))

# What --boundaries calls each kind, in the same order.
FLAG_NAMES = ("particle", "ending", "ending", "compound", "affix", "other")


def classify_boundary(left_tag: str, right_tag: str) -> int:
    """Return the index in `KINDS` of the boundary between two morphemes with these tags.

    A particle after a word in another script, as in API를, is of the kind "other". The exception is
    KAIST's tag for a foreign word, which counts as a noun here.
    """
    left = ANY_SET.classify_last(left_tag)
    right = ANY_SET.classify_first(right_tag)
    if right in (TagClass.PARTICLE, TagClass.COPULA):
        is_after_noun = left in (*NOUNS, TagClass.NOUN_SUFFIX, TagClass.FOREIGN)
        return _NOUN_PARTICLE if is_after_noun else _OTHER
    if right is TagClass.ENDING:
        return _ENDING_ENDING if left is TagClass.ENDING else _STEM_ENDING
    if left is TagClass.PREFIX or right in (TagClass.NOUN_SUFFIX, TagClass.SUFFIX):
        return _AFFIX
    if left_tag and right in (*NOUNS, TagClass.VERB):
        return _COMPOUND
    return _OTHER
