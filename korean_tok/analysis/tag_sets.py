"""The part-of-speech tag sets of Korean analysers and treebanks, and how they correspond.

One table lists every tag. Three things follow from it: which tags each set has, the *common set* in
which two different sets are scored against each other, and the MeCab tag that a user word gets when
its list was written for another analyser.
"""

import functools
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple


class _Row(NamedTuple):
    """One of MeCab's tags, and the tags of each set that come nearest to it, between spaces."""

    tag: str
    common: str  # what all the row's tags become in the common set
    mecab: str = ""
    sejong: str = ""
    klue: str = ""  # Sejong, as revised for KLUE and Modu
    kiwi: str = ""
    khaiii: str = ""
    kaist: str = ""  # Hannanum uses it too
    kkma: str = ""
    okt: str = ""


# MeCab, Sejong, KLUE, Kiwi, khaiii and Kkma share most of their tags, so their columns leave out
# the row's own tag unless it is one of these. Komoran and ETRI use Sejong's.
_NOT_SHARED = {"NNBC", "MM", "SSO", "SSC", "SC", "SY"}
_NOT_IN_KKMA = {"MAJ", "JKB", "JKV", "ETM", "SL", "SH", "SN"}  # it has other names for them

_TABLE = (
    # Nouns: common, proper, bound, counting; numerals; pronouns.
    _Row(
        "NNG",
        "NNG",
        sejong="NF",
        klue="NF",
        khaiii="ZN",
        kaist="ncn ncpa ncps ncr",
        kkma="NNA",
        okt="Noun",
    ),
    _Row("NNP", "NNP", kaist="nq nqq nqpa nqpb nqpc", okt="ProperNoun"),
    _Row("NNB", "NNB", kaist="nbn nbs", kkma="NNM"),
    _Row("NNBC", "NNB", mecab="NNBC", kaist="nbu"),
    _Row("NR", "NR", kaist="nnc nno"),
    _Row("NP", "NP", kaist="npp npd"),
    # Verbs, adjectives, auxiliaries, and the copulas 이다 and 아니다.
    _Row(
        "VV",
        "VV",
        sejong="NV",
        klue="NV",
        kiwi="VV-R VV-I",
        khaiii="ZV",
        kaist="pvg pvd",
        okt="Verb",
    ),
    _Row("VA", "VA", kiwi="VA-R VA-I", kaist="paa pad", okt="Adjective"),
    _Row("VX", "VX", kiwi="VX-R VX-I", kaist="px", kkma="VXV VXA"),
    _Row("VCP", "VCP", kaist="jp"),
    _Row("VCN", "VA"),
    # Determiners, adverbs, conjunctive adverbs and interjections.
    _Row(
        "MM",
        "MM",
        mecab="MM",
        sejong="MM",
        klue="MMA MMD MMN",
        kiwi="MM",
        khaiii="MM",
        kaist="mma mmd mmc",
        kkma="MDT MDN MD",
        okt="Determiner",
    ),
    _Row("MAG", "MAG", kaist="mag mad", okt="Adverb"),
    _Row("MAJ", "MAJ", kaist="maj", kkma="MAC"),
    _Row("IC", "IC", kaist="ii", okt="Exclamation"),
    # Particles.
    _Row("JKS", "JKS", kaist="jcs"),
    _Row("JKC", "JKC", kaist="jcc"),
    _Row("JKG", "JKG", kaist="jcm"),
    _Row("JKO", "JKO", kaist="jco"),
    _Row("JKB", "JKB", kaist="jca jct", kkma="JKM"),
    _Row("JKV", "JKV", kaist="jcv", kkma="JKI"),
    _Row("JKQ", "JKQ", kaist="jcr"),
    _Row("JX", "JX", kaist="jxc jxt jxf"),
    _Row("JC", "JC", kaist="jcj"),
    # Endings.
    _Row("EP", "EP", kaist="ep", kkma="EPH EPT EPP"),
    _Row("EF", "EF", kaist="ef", kkma="EFN EFQ EFO EFA EFI EFR"),
    _Row("EC", "EC", kaist="ecc ecs ecx", kkma="ECE ECD ECS"),
    _Row("ETN", "ETN", kaist="etn"),
    _Row("ETM", "ETM", kaist="etm", kkma="ETD"),
    # Prefixes, suffixes and roots.
    _Row("XPN", "XPN", kaist="xp", kkma="XPV"),
    _Row("XSN", "XSN", kaist="xsn xsnu xsna xsnca xsncc xsns xsnp xsnx", kkma="XSO"),
    _Row("XSV", "XSV", kaist="xsv xsvv xsva xsvn"),
    _Row("XSA", "XSA", kiwi="XSM XSA-R XSA-I", kaist="xsm xsa xsms xsmn xsam xsas", kkma="XSM"),
    _Row("XR", "NNG"),
    # Punctuation and symbols.
    _Row("SF", "S", kaist="sf"),
    _Row("SE", "S", kaist="se"),
    _Row("SSO", "S", mecab="SSO", kiwi="SSO", kaist="sl"),
    _Row("SSC", "S", mecab="SSC", kiwi="SSC", kaist="sr"),
    _Row(
        "SC", "S", mecab="SC", sejong="SP", klue="SP", kiwi="SP", khaiii="SP", kaist="sp", kkma="SP"
    ),
    _Row(
        "SY",
        "S",
        mecab="SY",
        sejong="SS SO SW",
        klue="SS SO SW",
        kiwi="SS SO SW SB W_URL W_EMAIL W_HASHTAG W_MENTION W_SERIAL W_EMOJI",
        khaiii="SS SO SW SWK",
        kaist="sd su sy",
        kkma="SS SO SW EMO",
    ),
    # Foreign words, hanja and digits.
    _Row("SL", "SL", kaist="f", kkma="OL", okt="Foreign Alpha"),
    _Row("SH", "SL", kkma="OH"),
    _Row("SN", "NR", kkma="ON"),
    # What could not be analysed. As a user word, that is a noun.
    _Row(
        "NNG",
        "NA",
        mecab="NA UNA UNKNOWN",
        sejong="NA",
        klue="NA",
        kiwi="UN Z_CODA Z_SIOT",
        khaiii="ZZ",
        kaist="unk",
        kkma="UN UV UE",
    ),
)

# These are scored, but a list of user words may not use them in the table's meaning.
_NOT_FOR_USER_WORDS = (
    "jp mmc jcs jcc jcm jco jca jct jcv jcr jxc jxt jxf jcj ecc ecs ecx xp xsm sl sr sd su "
    "XSM SB W_URL W_EMAIL W_HASHTAG W_MENTION W_SERIAL W_EMOJI UNA UNKNOWN Z_CODA Z_SIOT "
    "ZN ZV ZZ SWK unk xsnu xsna xsnca xsncc xsns xsnp xsnx xsvv xsva xsvn xsms xsmn xsam xsas "
    "MD MAC JKM JKI EPH EPT EPP EFN EFQ EFO EFA EFI EFR ECE ECD ECS ETD XPV XSO EMO OH ON UV UE"
)

# Two sets are coarser than the common one, so each of their tags goes to the nearest common tag.
# They stand apart from the table because Hannanum's JC and SL mean other things in Sejong.
COARSE_SETS = {
    "okt": {
        **dict.fromkeys(("Noun", "Unknown"), "NNG"),
        "ProperNoun": "NNP",
        "Number": "NR",
        "Verb": "VV+EC",  # Okt leaves the endings on a verb or an adjective
        "Adjective": "VA+EC",
        **dict.fromkeys(("Determiner", "Modifier"), "MM"),
        "Adverb": "MAG",
        "Conjunction": "MAJ",
        **dict.fromkeys(("Exclamation", "KoreanParticle"), "IC"),  # the second is for ㅋㅋ
        "Josa": "JX",
        "PreEomi": "EP",
        "Eomi": "EC",
        "VerbPrefix": "XPN",
        "Suffix": "XSN",
        **dict.fromkeys(("Alpha", "Foreign"), "SL"),
        **dict.fromkeys(("Punctuation", "URL", "Email", "Hashtag", "ScreenName", "CashTag"), "S"),
    },
    "hannanum": {
        "NC": "NNG",
        "NQ": "NNP",
        "NB": "NNB",
        "NN": "NR",
        "NP": "NP",
        "PV": "VV",
        "PA": "VA",
        "PX": "VX",
        "MM": "MM",
        "MA": "MAG",
        "II": "IC",
        "JC": "JKB",
        "JX": "JX",
        "JP": "VCP",
        "EP": "EP",
        "EC": "EC",
        "ET": "ETM",
        "EF": "EF",
        "XP": "XPN",
        "XS": "XSN",
        "F": "SL",
        **dict.fromkeys(("SF", "SP", "SL", "SR", "SD", "SE", "SU", "SY"), "S"),
    },
}
# The nine word classes at the top of KAIST's set, which every analyser's tags tell apart. Each has
# the starts of its common tags, and the first class that fits is taken.
_TAG_STARTS_BY_CLASS = {
    "noun": ("N",),
    "particle": ("J", "VCP"),
    "predicate": ("V",),
    "modifier": ("M",),
    "interjection": ("I",),
    "ending": ("E",),
    "affix": ("X",),
    "foreign": ("SL",),
    "symbol": ("S",),
}

_SEJONG_FAMILY = ("mecab", "sejong", "klue", "kiwi", "khaiii", "kkma")
_SCORED_SETS = (*_SEJONG_FAMILY, "kaist")
_ALL_SETS = (*_SCORED_SETS, "okt")  # Okt's tags are too coarse to score, but word lists use them
# A side with more unknown tags than this has no figure for its tags.
_MAX_UNKNOWN_SHARE = 0.05


def _index_rows(set_names: Iterable[str]) -> dict[str, _Row]:
    """Return each tag of these sets, with its row."""
    row_by_tag: dict[str, _Row] = {}
    for set_name in set_names:
        for row in _TABLE:
            tags = getattr(row, set_name).split()
            is_replaced = set_name == "kkma" and row.tag in _NOT_IN_KKMA
            if set_name in _SEJONG_FAMILY and row.tag not in _NOT_SHARED and not is_replaced:
                tags.append(row.tag)
            for tag in tags:
                row_by_tag.setdefault(tag, row)  # NNG heads two rows, and belongs to the first
    return row_by_tag


_TAGS_BY_SET = {set_name: frozenset(_index_rows([set_name])) for set_name in _SCORED_SETS}
_TO_COMMON = {tag: row.common for tag, row in _index_rows(_SCORED_SETS).items()}
_TO_MECAB = {
    tag: row.tag
    for tag, row in _index_rows(_ALL_SETS).items()
    if tag not in _NOT_FOR_USER_WORDS.split()
}

MECAB_TAGS = _TAGS_BY_SET["mecab"]
KIWI_TAGS = _TAGS_BY_SET["kiwi"]
KONLPY_TAGS = {"komoran": _TAGS_BY_SET["sejong"], "kkma": _TAGS_BY_SET["kkma"], **COARSE_SETS}
# The tags that MeCab can give a user word, in the table's order.
USER_WORD_TAGS = tuple(dict.fromkeys(row.tag for row in _TABLE))

# How two sides' tags were compared, as reports say it.
_UNCHANGED = "as they are"
IN_COMMON_SET = "in the common set"


def to_mecab_tag(tag: str) -> str | None:
    """Return MeCab's tag for a user word's tag, or None if there is none: `nqq` gives `NNP`.

    An upper-case tag may be written in any case. MeCab's own may be joined by `+`.
    """
    mecab_tag = _TO_MECAB.get(tag) or _TO_MECAB.get(tag.upper()) or tag.upper()
    if all(part in USER_WORD_TAGS for part in mecab_tag.split("+")):
        return mecab_tag
    return None


def to_common_tag(tag: str, analyser_name: str = "") -> str:
    """Map a tag to the common set: `pvg+ep` gives `VV+EP`. An unknown tag stays as it is.

    The analyser's name is needed only for one of `COARSE_SETS`.
    """
    common_tags = COARSE_SETS.get(analyser_name, _TO_COMMON)
    return "+".join(common_tags.get(part, part) for part in tag.split("+"))


@functools.cache
def to_word_class(common_tag: str) -> str:
    """Return the word class of a common tag, by its first part: `VV+EP` gives `predicate`."""
    for word_class, starts in _TAG_STARTS_BY_CLASS.items():
        if common_tag.startswith(starts):
            return word_class
    return common_tag


class TagComparison(NamedTuple):
    """How one system's tags are compared with the gold's."""

    description: str | None  # for the report; None if they cannot be compared
    convert: Callable[[str], str] = str  # to apply to the tags of both sides
    unknown_tags: Sequence[str] = ()  # if those are the reason why not; the commonest first


def _list_if_many(tag_counts: Counter[str], known_tags: Container[str]) -> list[str]:
    """Return the tags that are not known, if they are too many to let pass."""
    unknown = [tag for tag, _ in tag_counts.most_common() if tag not in known_tags]
    if sum(tag_counts[tag] for tag in unknown) > _MAX_UNKNOWN_SHARE * tag_counts.total():
        return unknown
    return []


def list_unknown_tags(tag_counts: Counter[str]) -> list[str]:
    """Return the tags that `to_common_tag` does not know, if they are too many to let pass."""
    return _list_if_many(tag_counts, {*_TO_COMMON, *_TO_COMMON.values()})


def _identify_sets(tag_counts: Counter[str]) -> set[str]:
    """Name the sets that cover the most uses of these tags."""
    coverage = {
        set_name: sum(tag_counts[tag] for tag in tags) for set_name, tags in _TAGS_BY_SET.items()
    }
    best = max(coverage.values())
    return {set_name for set_name, covered in coverage.items() if covered == best}


def choose_comparisons(gold: Counter[str], systems: Sequence[Counter[str]]) -> list[TagComparison]:
    """Decide how to compare each system's tags with gold's, from how often each uses each tag.

    The systems' figures stand in one column, so all that are compared are compared in one way. A
    side that has no tags has empty counts.
    """
    unknown_in_gold = list_unknown_tags(gold)
    # Gold of an unknown set can still be compared with a system that has the gold's own tags.
    known_tags = gold if unknown_in_gold else _TO_COMMON
    refusals: list[TagComparison | None] = []
    shared_sets = _identify_sets(gold)
    for tag_counts in systems:
        if not gold or not tag_counts:
            refusals.append(TagComparison(None))
        elif unknown_tags := _list_if_many(tag_counts, known_tags):
            refusals.append(TagComparison(None, unknown_tags=unknown_in_gold or unknown_tags))
        else:
            refusals.append(None)
            shared_sets &= _identify_sets(tag_counts)

    comparison = TagComparison(IN_COMMON_SET, to_common_tag)
    if shared_sets or unknown_in_gold:
        comparison = TagComparison(_UNCHANGED)
    return [refusal or comparison for refusal in refusals]
