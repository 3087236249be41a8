"""The tag sets of Korean analysers and treebanks, and one common set that they all map to."""

from collections import Counter
from collections.abc import Callable

_SHARED = (
    "NNG NNP NNB NP NR VV VA VX VCP VCN MAG MAJ IC JKS JKC JKG JKO JKB JKV JKQ JX JC EP EF EC ETN "
    "ETM XPN XSN XSV XSA XR SF SE SL SH SN"
)
_SEJONG = f"{_SHARED} SP SS SO SW NF NV NA"
MECAB = frozenset(f"{_SHARED} MM NNBC SSO SSC SC SY NA UNA UNKNOWN".split())
KIWI = frozenset(
    f"{_SHARED} MM SP SS SSO SSC SO SW SB XSM UN Z_CODA Z_SIOT W_URL W_EMAIL W_HASHTAG W_MENTION "
    "W_SERIAL W_EMOJI VV-R VV-I VA-R VA-I VX-R VX-I XSA-R XSA-I".split()
)
# Each tag of the common set, with the Sejong family's other tags and Kaist's that map to it.
_COMMON = {
    "NNG": "XR NF ncn ncpa ncps ncr",
    "NNP": "nq nqq nqpa nqpb nqpc",
    "NNB": "NNBC nbn nbs nbu",
    "NP": "npp npd",
    "NR": "SN nnc nno",
    "VV": "NV VV-R VV-I pvg pvd",
    "VA": "VCN VA-R VA-I paa pad",
    "VX": "VX-R VX-I px",
    "VCP": "jp",
    "MM": "MMA MMD MMN mma mmd mmc",
    "MAG": "mag mad",
    "MAJ": "maj",
    "IC": "ii",
    "JKS": "jcs",
    "JKC": "jcc",
    "JKG": "jcm",
    "JKO": "jco",
    "JKB": "jca jct",
    "JKV": "jcv",
    "JKQ": "jcr",
    "JC": "jcj",
    "JX": "jxc jxt jxf",
    "EP": "ep",
    "EF": "ef",
    "EC": "ecc ecs ecx",
    "ETN": "etn",
    "ETM": "etm",
    "XPN": "xp",
    "XSN": "xsn",
    "XSV": "xsv",
    "XSA": "XSM XSA-R XSA-I xsm xsa",
    "SL": "SH f",
    "S": "SF SE SP SS SSO SSC SC SY SO SW SB W_URL W_EMAIL W_HASHTAG W_MENTION W_SERIAL W_EMOJI "
    "sf se sp sl sr sd su sy",
    "NA": "UN UNA UNKNOWN Z_CODA Z_SIOT",
}
_AS_COMMON = {tag: common for common, tags in _COMMON.items() for tag in (common, *tags.split())}
SETS = {
    "Sejong": frozenset(f"{_SEJONG} MM".split()),
    "Sejong, as revised for KLUE and Modu": frozenset(f"{_SEJONG} MMA MMD MMN".split()),
    "mecab-ko": MECAB,
    "Kiwi": KIWI,
    "Kaist": frozenset(tag for tag in _AS_COMMON if tag.islower()),
}
AS_THEY_ARE, IN_COMMON = "as they are", "in the common set"


def _sets_of(tags: Counter[str]) -> set[str]:
    """The sets that have the most of these tags. None, if that is under half of them."""
    held = {name: sum(tags[tag] for tag in known) for name, known in SETS.items()}
    most = max(held.values())
    return {name for name in held if held[name] == most and 2 * most > tags.total()}


def comparison(gold: Counter[str], found: Counter[str]) -> tuple[str, Callable[[str], str]] | None:
    """How two sides' tags are compared, and what each goes through. None if they cannot be."""
    ours, theirs = _sets_of(gold), _sets_of(found)
    if ours and theirs and not ours & theirs:
        return IN_COMMON, lambda tag: "+".join(_AS_COMMON.get(t, t) for t in tag.split("+"))
    shared = sum(count for tag, count in found.items() if tag in gold)
    return (AS_THEY_ARE, str) if ours & theirs or 2 * shared > found.total() else None
