"""Finds mecab-ko-dic, and reads its compiled files.

The bindings cannot list a dictionary's words, so this reads the binary files itself. numpy is
imported only where it is used, to keep the command's start quick.
"""

import functools
import hashlib
import importlib.metadata
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from korean_tok.support import guard
from korean_tok.support.errors import InputError

if TYPE_CHECKING:
    from korean_tok.support.arrays import IntArray

_FILES = ("sys.dic", "unk.dic", "matrix.bin", "char.bin", "dicrc")
_HASH_BLOCK_BYTES = 1 << 20

# sys.dic is a header, a double-array trie of surfaces, a record for each entry, and then the
# entries' feature strings, each with a NUL after it.
_HEADER_BYTES = 72
_SECTION_SIZES_OFFSET = 24  # where the header has the bytes of the trie, and of the records
_RECORD_FIELDS = [("ids", "<u2", 3), ("cost", "<i2"), ("feature", "<u4"), ("compound", "<u4")]
_RECORD_BYTES = 16

# char.bin is the number of character classes, their names, and then 32 bits for each character.
_CLASS_NAME_BYTES = 32
_CLASS_BITS = 0x3FFFF  # the low 18 bits say which classes the character is in

# A syllable is usual in given names if it is at least this share of their syllables.
_USUAL_SYLLABLE_SHARE = 0.001
# Syllables that often follow a noun. 이유로 and 이용해 are listed as names, but are seldom those.
_SYLLABLES_AFTER_NOUNS = "로의이도하한해"


class Entry(NamedTuple):
    """One entry of the dictionary. A surface has an entry for each way that it can be read."""

    surface: str
    cost: int  # MeCab prefers a lower one
    features: str  # eight, between commas: the tag comes first, and the restored forms last


def locate(folder: str | None = None) -> Path:
    """Return the dictionary's folder, once its files are seen. None means the installed one."""
    if folder is None:
        folder = _find_installed_dictionary()
    for name in _FILES:
        guard.check_input(Path(folder, name))
        if not Path(folder, name).is_file():
            raise InputError(
                f"{folder} has no {name}. --dictionary needs a compiled build of mecab-ko-dic."
            )
    return Path(folder).resolve()


def _find_installed_dictionary() -> str:
    # Two packages install mecab_ko_dic/__init__.py, so importing it may find the other one.
    try:
        package = importlib.metadata.distribution("python-mecab-ko-dic")
    except importlib.metadata.PackageNotFoundError as error:
        raise InputError(
            "the MeCab dictionary is not installed. Run: pip install python-mecab-ko-dic"
        ) from error
    return str(package.locate_file("mecab_ko_dic/dictionary"))


@functools.cache
def hash_dictionary(folder: Path) -> str:
    """Return a short hash of the files that decide the analyses. Counts and tokenizers store it."""
    digest = hashlib.sha256()
    for name in _FILES:
        with (folder / name).open("rb") as file:
            while block := file.read(_HASH_BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()[:16]


def read_skipped_characters(folder: Path) -> str:
    """Return the characters that MeCab drops from its input: those in a class with the space."""
    import numpy as np

    content = (folder / "char.bin").read_bytes()
    (class_count,) = struct.unpack_from("<I", content)
    table_offset = 4 + _CLASS_NAME_BYTES * class_count
    classes = np.frombuffer(content, "<u4", offset=table_offset) & _CLASS_BITS
    return "".join(map(chr, np.flatnonzero(classes & classes[ord(" ")])))


def read_entries(folder: Path) -> Iterator[Entry]:
    """Yield every entry of sys.dic."""
    import numpy as np

    content = (folder / "sys.dic").read_bytes()
    trie_bytes, records_bytes = struct.unpack_from("<2I", content, _SECTION_SIZES_OFFSET)
    records_offset = _HEADER_BYTES + trie_bytes
    features_offset = records_offset + records_bytes

    trie = np.frombuffer(content, "<i4", trie_bytes // 4, _HEADER_BYTES).reshape(-1, 2)
    record_count = records_bytes // _RECORD_BYTES
    records = np.frombuffer(content, np.dtype(_RECORD_FIELDS), record_count, records_offset)
    costs = records["cost"].tolist()
    feature_starts = (records["feature"].astype(np.int64) + features_offset).tolist()

    for surface, value in _list_trie_items(trie):
        # The value's low byte is how many records the surface has, and the rest is the first one.
        first_record = value >> 8
        for record in range(first_record, first_record + (value & 0xFF)):
            start = feature_starts[record]
            features = content[start : content.index(0, start)].decode()
            yield Entry(surface, costs[record], features)


def _list_trie_items(trie: "IntArray") -> Iterator[tuple[str, int]]:
    """Return every key of a double-array trie, with its value.

    Each row of `trie` is a node's `(base, check)`, and node 0 is the root. A node's child for the
    byte `b` is at `base + b + 1`. If a key ends at the node, there is also a leaf at `base` itself,
    whose own base is `-value - 1`. The `check` of a child or a leaf is its parent's base.

    Walking down from the root in Python would be slow. So this climbs from all the leaves at once
    with numpy, and reads each key from its last byte to its first.
    """
    import numpy as np

    base = trie[:, 0]
    check = trie[:, 1]
    leaves = np.flatnonzero((base < 0) & (check == np.arange(len(trie))))
    inner_nodes = np.flatnonzero(base > 0)
    node_with_base = np.zeros(len(trie), np.int64)
    node_with_base[base[inner_nodes]] = inner_nodes

    # Climb a level at a time. `keys` are those not yet at the root, and `nodes` is where each is.
    keys = np.arange(len(leaves))
    nodes = node_with_base[leaves]
    key_sizes = np.ones(len(leaves), np.int64)  # in bytes, with a NUL after each key
    levels = []
    while len(nodes):
        key_bytes = (nodes - check[nodes] - 1).astype(np.uint8)
        levels.append((keys, key_bytes))
        key_sizes[keys] += 1
        parents = node_with_base[check[nodes]]
        keys = keys[parents > 0]
        nodes = parents[parents > 0]

    # Lay all the keys out in one buffer, so that a single call decodes them.
    key_ends = np.cumsum(key_sizes)
    last_bytes = key_ends - 2
    buffer = np.zeros(key_ends[-1], np.uint8)
    for height, (keys, key_bytes) in enumerate(levels):
        buffer[last_bytes[keys] - height] = key_bytes
    surfaces = buffer.tobytes().decode().split("\0")[:-1]
    values = (-base[leaves] - 1).tolist()
    return zip(surfaces, values, strict=True)


@functools.lru_cache(maxsize=1)
def load_surface_costs(folder: Path) -> dict[str, int]:
    """Return each distinct surface, with the lowest cost of its entries."""
    costs: dict[str, int] = {}
    for surface, cost, _ in read_entries(folder):
        costs[surface] = min(cost, costs.get(surface, cost))
    return costs


@functools.lru_cache(maxsize=1)
def load_personal_names(folder: Path) -> frozenset[str]:
    """Return the Korean personal names of three syllables that are no other word."""
    names = set()
    other_words = set()
    short_nouns = set()
    for surface, _, features in read_entries(folder):
        if len(surface) == 3:
            if ",인명," in features:  # the semantic class "personal name"
                names.add(surface)
            else:
                other_words.add(surface)
        elif len(surface) == 2 and features.startswith("NNG,"):
            short_nouns.add(surface)

    for name in names:
        if name[:2] in short_nouns and name[2] in _SYLLABLES_AFTER_NOUNS:
            other_words.add(name)

    # The dictionary lists foreign names too. They are told apart by their syllables, which few
    # Korean given names have. The names with the surname 김 serve as a sample of Korean ones.
    syllable_counts = Counter(char for name in names if name[0] == "김" for char in name[1:])
    min_count = syllable_counts.total() * _USUAL_SYLLABLE_SHARE
    usual_syllables = {char for char, count in syllable_counts.items() if count >= min_count}
    return frozenset(name for name in names - other_words if usual_syllables.issuperset(name[1:]))
