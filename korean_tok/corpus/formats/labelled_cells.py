"""Read the morphemes in one cell or line of a labelled file, however they are written.

    tagged      학교/NNG + 에/JKB, with or without the pluses and the spaces
    printed     [('학교', 'NNG'), ('에', 'JKB')] from KoNLPy, or Token(form='학교', tag='NNG', ...)
    untagged    학교+에, or 학교 에

The result is a list of *groups*, which are words that have no surface yet. A plus joins morphemes
into one group, and a space starts the next.
"""

import ast
import re
import warnings

from korean_tok.corpus.formats.labelled_word import Word

_POS_TAG = (
    r"[A-Za-z_]+(?:-[IR])?"  # NNG, or VV-I for an irregular stem and VV-R for a regular one
    # MeCab joins the tags of a contraction, as in 했/VV+EP. But in 씨/NNB+A/SL, A is a morpheme.
    r"(?:\+[A-Z]+(?![A-Za-z]*/|[A-Za-z]))*"
)
_TAGGED_MORPHEME = re.compile(
    rf"\s*(.{{1,200}}?)/({_POS_TAG})"  # 학교/NNG
    r"(?:(\s*\+)(?!/[A-Za-z])|\s+|$)"  # and then a plus, a space or the end; +/SW is a morpheme
)
_HOMOGRAPH_NUMBER = re.compile(r"__\d+$")  # 배__01

_QUOTED = r"""u?('(?:[^'\\]|\\.){1,400}'|"(?:[^"\\]|\\.){1,400}"|''')"""
_PRINTED_PAIR = re.compile(
    rf"""[(\[](?:form=)?{_QUOTED}, ?(?:tag=)?u?['"]([A-Za-z][A-Za-z_+-]*)['"][,)\]]"""
)
_PRINTED_STRING = re.compile(_QUOTED)
_LIST_START = re.compile(r"""\[u?['"]""")
_TAG_LIST = re.compile(r"[A-Za-z][A-Za-z_-]*(?:(?: ?\+ ?| )[A-Za-z][A-Za-z_-]*)*")


def _unquote(quoted: str) -> str:
    """Return the value of a string as Python or JSON prints it."""
    if "\\" not in quoted:
        return quoted[1:-1]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about an escape that Python does not know
            value: str = ast.literal_eval(quoted)
    except (SyntaxError, ValueError):
        return quoted[1:-1]
    # JSON writes an emoji as two surrogates.
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def unwrap_list(cell: str) -> str:
    """Return `학교 에` for the printed list `['학교', '에']`, and any other cell as it is."""
    if not _LIST_START.match(cell) or not cell.endswith("]"):
        return cell
    if _PRINTED_STRING.sub("", cell).strip("[], "):
        return cell
    return " ".join(map(_unquote, _PRINTED_STRING.findall(cell)))


def parse_printed_pairs(cell: str) -> list[Word]:
    """Return the morphemes of a printed list of pairs, each as a group of its own."""
    if "'" not in cell and '"' not in cell:
        return []
    return [Word("", [_unquote(form)], [tag]) for form, tag in _PRINTED_PAIR.findall(cell)]


def parse_tagged(cell: str) -> list[Word]:
    """Return the groups of tagged morphemes in a cell. There are none if it holds anything else."""
    cell = unwrap_list(cell)
    if printed := parse_printed_pairs(cell):
        return printed
    if "/" not in cell or not _TAGGED_MORPHEME.match(cell):
        return []
    groups = []
    morphemes: list[str] = []
    tags: list[str] = []
    for form, tag, plus in _TAGGED_MORPHEME.findall(cell):
        morphemes.append(_HOMOGRAPH_NUMBER.sub("", form))
        tags.append(tag)
        if not plus:
            groups.append(Word("", morphemes, tags))
            morphemes = []
            tags = []
    if morphemes:
        groups.append(Word("", morphemes, tags))
    return groups


def is_unlabelled(surface: str, cell: str) -> bool:
    """Whether a word's cell of morphemes is empty. `_` means empty, unless it is the word."""
    return cell in ("_", "") and surface != "_"


def parse_untagged(surface: str, cell: str) -> list[Word]:
    """Return the groups of morphemes in a cell that has no tags. `surface` is their text."""
    if is_unlabelled(surface, cell):
        return []
    cell = unwrap_list(cell)
    if "+" not in cell or "+" in surface:
        return [Word("", [morpheme], []) for morpheme in re.split(r"\s", cell)]
    return [Word("", group.split("+"), []) for group in re.sub(r" ?\+ ?", "+", cell).split()]


def is_tag_list(cell: str) -> bool:
    return _TAG_LIST.fullmatch(cell) is not None


def split_tags(cell: str) -> list[str]:
    """Return the tags in `NNG+JKB` or `NNG JKB`."""
    return re.split(r" ?\+ ?| ", cell)
