"""The broad class of a part-of-speech tag, such as noun or particle.

Other layers ask for a tag's class, so they work with any tag set.
"""

from collections.abc import Mapping
from enum import Enum, auto


class TagClass(Enum):
    COMMON_NOUN = auto()
    PROPER_NOUN = auto()
    OTHER_NOUN = auto()  # bound nouns, pronouns and numerals
    FOREIGN = auto()  # only KAIST's f; Sejong's SL is OTHER
    VERB = auto()  # adjectives too
    COPULA = auto()
    MODIFIER = auto()  # determiners and general adverbs
    PARTICLE = auto()
    ENDING = auto()
    PREFIX = auto()
    NOUN_SUFFIX = auto()
    SUFFIX = auto()
    OTHER = auto()


NOUNS = (TagClass.COMMON_NOUN, TagClass.PROPER_NOUN, TagClass.OTHER_NOUN)


class TagMap:
    """Classifies the tags of one tag set, by the longest listed prefix, whatever the case.

    With `V` listed for verbs and `VCP` for the copula, `VV` is a verb and `VCP` is not.

    A contraction has several tags joined by +, as 했 has `VV+EP`. So there are three questions to
    ask of a tag: the class of its first part, of its last part, and of the whole.
    """

    def __init__(self, class_by_prefix: Mapping[str, TagClass]) -> None:
        self._class_by_prefix = {
            prefix.lower(): tag_class for prefix, tag_class in class_by_prefix.items()
        }

    def __or__(self, other: "TagMap") -> "TagMap":
        return TagMap(self._class_by_prefix | other._class_by_prefix)

    def classify_first(self, tag: str) -> TagClass:
        """Return the class of the tag's first part: a verb, for `VV+EP`."""
        for length in range(len(tag), 0, -1):
            prefix = tag[:length].lower()
            if prefix in self._class_by_prefix:
                return self._class_by_prefix[prefix]
        return TagClass.OTHER

    def classify_last(self, tag: str) -> TagClass:
        """Return the class of the tag's last part: an ending, for `VV+EP`."""
        return self.classify_first(tag.rpartition("+")[2])

    def classify_whole(self, tag: str) -> TagClass:
        """Return the tag's class, or `OTHER` for a contraction, which is of no one class."""
        if "+" in tag:
            return TagClass.OTHER
        return self.classify_first(tag)


# The prefixes that mean the same in the Sejong and KAIST sets.
_SHARED_PREFIXES = {
    "N": TagClass.OTHER_NOUN,
    "MM": TagClass.MODIFIER,
    "MAG": TagClass.MODIFIER,
    "J": TagClass.PARTICLE,
    "E": TagClass.ENDING,
    "XP": TagClass.PREFIX,
    "XSN": TagClass.NOUN_SUFFIX,
    "XS": TagClass.SUFFIX,
}
_SEJONG_PREFIXES = {
    "NNG": TagClass.COMMON_NOUN,
    "NNP": TagClass.PROPER_NOUN,
    "V": TagClass.VERB,
    "VCP": TagClass.COPULA,
}
_KAIST_PREFIXES = {
    "nc": TagClass.COMMON_NOUN,
    "nq": TagClass.PROPER_NOUN,
    "f": TagClass.FOREIGN,
    "p": TagClass.VERB,
}

# mecab-ko-dic and Kiwi use variants of the Sejong set that agree in all of these prefixes.
SEJONG = TagMap(_SHARED_PREFIXES | _SEJONG_PREFIXES)
KAIST = TagMap(_SHARED_PREFIXES | _KAIST_PREFIXES)
# The two do not clash, so a file or a function need not say which it uses.
ANY_SET = SEJONG | KAIST
