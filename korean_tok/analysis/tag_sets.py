"""The part-of-speech tag sets of Korean analysers and treebanks, and how they correspond.

One table lists every tag. Three things follow from it: which tags each set has, the *common set* in
which two different sets are scored against each other, and the MeCab tag that a user word gets when
its list was written for another analyser.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple


class _Row(NamedTuple):
    """One of MeCab's tags, and the tags of each set that come nearest to it, between spaces."""

    tag: str
    common: str  # what all the row's tags become in the common set
    mecab: str = ""
    sejong: str = ""
    klue: str = ""  # Sejong, as revised for KLUE and Modu
    kiwi: str = ""
    kaist: str = ""  # Hannanum uses it too
    kkma: str = ""
    okt: str = ""


# MeCab, Sejong, KLUE and Kiwi share most of their tags, so their columns leave out the row's own
# tag unless it is one of these.
_NOT_SHARED = {"NNBC", "MM", "SSO", "SSC", "SC", "SY"}

_TABLE = (
    # Nouns: common, proper, bound, counting; numerals; pronouns.
    _Row("NNG", "NNG", sejong="NF", klue="NF", kaist="ncn ncpa ncps ncr", kkma="NNA", okt="Noun"),
    _Row("NNP", "NNP", kaist="nq nqq nqpa nqpb nqpc", okt="ProperNoun"),
    _Row("NNB", "NNB", kaist="nbn nbs", kkma="NNM"),
    _Row("NNBC", "NNB", mecab="NNBC", kaist="nbu"),
    _Row("NR", "NR", kaist="nnc nno"),
    _Row("NP", "NP", kaist="npp npd"),
    # Verbs, adjectives, auxiliaries, and the copulas 이다 and 아니다.
    _Row("VV", "VV", sejong="NV", klue="NV", kiwi="VV-R VV-I", kaist="pvg pvd", okt="Verb"),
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
        kaist="mma mmd mmc",
        kkma="MDT MDN",
        okt="Determiner",
    ),
    _Row("MAG", "MAG", kaist="mag mad", okt="Adverb"),
    _Row("MAJ", "MAJ", kaist="maj"),
    _Row("IC", "IC", kaist="ii", okt="Exclamation"),
    # Particles.
    _Row("JKS", "JKS", kaist="jcs"),
    _Row("JKC", "JKC", kaist="jcc"),
    _Row("JKG", "JKG", kaist="jcm"),
    _Row("JKO", "JKO", kaist="jco"),
    _Row("JKB", "JKB", kaist="jca jct"),
    _Row("JKV", "JKV", kaist="jcv"),
    _Row("JKQ", "JKQ", kaist="jcr"),
    _Row("JX", "JX", kaist="jxc jxt jxf"),
    _Row("JC", "JC", kaist="jcj"),
    # Endings.
    _Row("EP", "EP", kaist="ep"),
    _Row("EF", "EF", kaist="ef"),
    _Row("EC", "EC", kaist="ecc ecs ecx"),
    _Row("ETN", "ETN", kaist="etn"),
    _Row("ETM", "ETM", kaist="etm"),
    # Prefixes, suffixes and roots.
    _Row("XPN", "XPN", kaist="xp"),
    _Row("XSN", "XSN", kaist="xsn"),
    _Row("XSV", "XSV", kaist="xsv"),
    _Row("XSA", "XSA", kiwi="XSM XSA-R XSA-I", kaist="xsm xsa"),
    _Row("XR", "NNG"),
    # Punctuation and symbols.
    _Row("SF", "S", kaist="sf"),
    _Row("SE", "S", kaist="se"),
    _Row("SSO", "S", mecab="SSO", kiwi="SSO", kaist="sl"),
    _Row("SSC", "S", mecab="SSC", kiwi="SSC", kaist="sr"),
    _Row("SC", "S", mecab="SC", sejong="SP", klue="SP", kiwi="SP", kaist="sp"),
    _Row(
        "SY",
        "S",
        mecab="SY",
        sejong="SS SO SW",
        klue="SS SO SW",
        kiwi="SS SO SW SB W_URL W_EMAIL W_HASHTAG W_MENTION W_SERIAL W_EMOJI",
        kaist="sd su sy",
    ),
    # Foreign words, hanja and digits.
    _Row("SL", "SL", kaist="f", kkma="OL", okt="Foreign Alpha"),
    _Row("SH", "SL"),
    _Row("SN", "NR"),
    # What could not be analysed. As a user word, that is a noun.
    _Row("NNG", "NA", mecab="NA UNA UNKNOWN", sejong="NA", klue="NA", kiwi="UN Z_CODA Z_SIOT"),
)

# These are scored, but a list of user words may not use them in the table's meaning.
_NOT_FOR_USER_WORDS = (
    "jp mmc jcs jcc jcm jco jca jct jcv jcr jxc jxt jxf jcj ecc ecs ecx xp xsm sl sr sd su "
    "XSM SB W_URL W_EMAIL W_HASHTAG W_MENTION W_SERIAL W_EMOJI UNA UNKNOWN Z_CODA Z_SIOT"
)

_SEJONG_FAMILY = ("mecab", "sejong", "klue", "kiwi")
_SCORED_SETS = (*_SEJONG_FAMILY, "kaist")
# The table has only those tags of Kkma and Okt that word lists use, which is too few to score.
_ALL_SETS = (*_SCORED_SETS, "kkma", "okt")


def _index_rows(set_names: Iterable[str]) -> dict[str, _Row]:
    """Return each tag of these sets, with its row."""
    row_by_tag: dict[str, _Row] = {}
    for set_name in set_names:
        for row in _TABLE:
            tags = getattr(row, set_name).split()
            if set_name in _SEJONG_FAMILY and row.tag not in _NOT_SHARED:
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
# The tags that MeCab can give a user word, in the table's order.
USER_WORD_TAGS = tuple(dict.fromkeys(row.tag for row in _TABLE))

# How two sides' tags were compared, as reports say it.
_UNCHANGED = "as they are"
_IN_COMMON_SET = "in the common set"


def to_mecab_tag(tag: str) -> str | None:
    """Return MeCab's tag for a user word's tag, or None if there is none: `nqq` gives `NNP`.

    An upper-case tag may be written in any case. MeCab's own may be joined by `+`.
    """
    mecab_tag = _TO_MECAB.get(tag) or _TO_MECAB.get(tag.upper()) or tag.upper()
    if all(part in USER_WORD_TAGS for part in mecab_tag.split("+")):
        return mecab_tag
    return None


def to_common_tag(tag: str) -> str:
    """Map a tag to the common set: `pvg+ep` gives `VV+EP`. An unknown tag stays as it is."""
    return "+".join(_TO_COMMON.get(part, part) for part in tag.split("+"))


def _identify_sets(tag_counts: Counter[str]) -> set[str]:
    """Name the sets that cover the most uses of these tags, or none if that is not over half."""
    coverage = {
        set_name: sum(tag_counts[tag] for tag in tags) for set_name, tags in _TAGS_BY_SET.items()
    }
    best = max(coverage.values())
    if 2 * best <= tag_counts.total():
        return set()
    return {set_name for set_name, covered in coverage.items() if covered == best}


def choose_comparison(
    gold: Counter[str], predicted: Counter[str]
) -> tuple[str, Callable[[str], str]] | None:
    """Decide how to compare a system's tags with gold's, from how often each side uses each tag.

    Returns a description for the report, and a function to apply to the tags of both sides.
    Returns None if they cannot be compared.
    """
    gold_sets = _identify_sets(gold)
    predicted_sets = _identify_sets(predicted)
    if gold_sets & predicted_sets:
        return _UNCHANGED, str
    if gold_sets and predicted_sets:
        return _IN_COMMON_SET, to_common_tag

    # A side's set is unknown. They still compare if most of the system's tags are also gold's.
    shared = sum(count for tag, count in predicted.items() if tag in gold)
    if 2 * shared > predicted.total():
        return _UNCHANGED, str
    return None
