"""`--nfc`: rows of counts as they would be had their text been normalised to NFC."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from korean_tok.analysis import notation
from korean_tok.corpus.counts_file import SCHEMA


@dataclass
class _Morpheme:
    space_before: str
    text: str
    tag: str


def _normalize_row(word: str, analysis: str) -> tuple[str, str]:
    """Normalise each morpheme by itself, since the analysis gives their lengths in bytes."""
    morphemes: list[_Morpheme] = []
    rest = word
    for size, tag in notation.parse_analysis(analysis):
        stripped = rest.lstrip()
        space = rest[: len(rest) - len(stripped)]
        text = stripped.encode()[:size].decode()
        rest = stripped[len(text) :]

        is_combining_mark = unicodedata.category(text[0]).startswith("M")
        if is_combining_mark and morphemes and not space:
            morphemes[-1].text += text  # MeCab cuts before a mark, which NFC may join to its letter
        else:
            morphemes.append(_Morpheme(space, text, tag))

    new_word = ""
    new_analysis = ""
    for morpheme in morphemes:
        text = unicodedata.normalize("NFC", morpheme.text)
        new_word += morpheme.space_before + text
        new_analysis += f"{len(text.encode())}/{morpheme.tag} "
    return new_word + unicodedata.normalize("NFC", rest), new_analysis


def normalize_rows(rows: pa.Table) -> pa.Table:
    words = rows["word"].to_pylist()
    is_normal = np.array([unicodedata.is_normalized("NFC", word) for word in words], bool)
    changed = rows.filter(~is_normal).to_pylist()
    for row in changed:
        row["word"], row["analysis"] = _normalize_row(row["word"], row["analysis"])
    return pa.concat_tables([rows.filter(is_normal), pa.Table.from_pylist(changed, SCHEMA)])
