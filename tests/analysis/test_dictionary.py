"""Reading MeCab's compiled dictionary: a tiny one that the tests build, and the real one."""

import struct

import pytest
from support import write

import korean_tok as kt
from korean_tok.analysis.mecab import dictionary
from korean_tok.analysis.mecab.tagger import Mecab

NOUN = "NNG,*,F,*,*,*,*,*"
NAME = "NNP,인명,F,*,*,*,*,*"
ENTRIES = {
    "이유": [(30, NOUN), (-10, NOUN), (20, NOUN)],
    "김민수": [(1, NAME)],
    "김유로": [(1, NAME)],
    "박수민": [(1, NAME)],
    "이유민": [(1, NAME)],
    "이유로": [(1, NAME)],  # a noun and its particle
    "톰크루": [(1, NAME)],  # no 김 has these syllables
    "정수수": [(1, NAME), (2, NOUN)],  # also another word
    "김민": [(1, NAME)],  # too short
    "갔": [
        (9, "VV+EP,*,T,갔,Inflect,VV,EP,갈/VV/*+았/EP/*"),
        (5, "VV+EP,*,T,갔,Inflect,VV,EP,가/VV/*+았/EP/*"),
        (7, "VV+EP,*,T,갔,Inflect,VV,EP,갖/VV/*+았/EP/*"),
    ],
    "강물": [(1, "NNG,*,T,강물,Compound,*,*,강/NNG/*+물/NNG/*")],
}


def build_trie(value_by_key):
    """A double array in which each node gets 257 cells of its own for a leaf and children."""
    cells = [[0, 0]]

    def get_base(node):
        if cells[node][0] == 0:
            cells[node][0] = len(cells)
            cells.extend([0, 0] for _ in range(257))
        return cells[node][0]

    for key, value in value_by_key.items():
        node = 0
        for byte in key.encode():
            base = get_base(node)
            node = base + byte + 1
            cells[node][1] = base
        base = get_base(node)
        cells[base] = [-value - 1, base]
    return b"".join(struct.pack("<2i", *cell) for cell in cells)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder whose sys.dic holds ENTRIES. It can be read, but MeCab cannot run on it."""
    records = []
    all_features = b""
    value_by_key = {}
    for surface, entries in ENTRIES.items():
        value_by_key[surface] = len(records) * 256 + len(entries)
        for cost, features in entries:
            records.append(struct.pack("<3Hh2I", 0, 0, 0, cost, len(all_features), 0))
            all_features += features.encode() + b"\0"
    trie = build_trie(value_by_key)
    header = struct.pack("<24x2I40x", len(trie), 16 * len(records))

    folder = tmp_path_factory.mktemp("dictionary")
    write(folder / "sys.dic", header + trie + b"".join(records) + all_features)
    for name in ("unk.dic", "matrix.bin", "char.bin", "dicrc"):
        write(folder / name, b"")
    return folder


def test_every_entry_is_read(tiny):
    expected = [(surface, *entry) for surface, entries in ENTRIES.items() for entry in entries]
    assert sorted(dictionary.read_entries(tiny)) == sorted(expected)


def test_the_lexicon_has_each_words_lowest_cost_and_the_user_words(tiny):
    user_words = ("갓생,,,0,NNG,*,T,갓생,*,*,*,*",)
    lexicon = Mecab(dictionary=str(tiny), user_words=user_words).load_lexicon()
    assert set(lexicon) == {*ENTRIES, "갓생"}
    assert (lexicon["이유"], lexicon["갔"], lexicon["갓생"]) == (-10, 5, 0)


def test_a_contraction_has_the_forms_of_its_cheapest_entry(tiny):
    assert Mecab(dictionary=str(tiny)).load_contractions() == {"갔": ["가", "았"]}


def test_only_korean_names_that_are_no_other_word_are_personal(tiny):
    names = set(filter(Mecab(dictionary=str(tiny)).is_personal_name, ENTRIES))
    assert names == {"김민수", "김유로", "박수민", "이유민"}


def test_a_record_of_another_dictionary_is_refused(tiny):
    record = Mecab(dictionary=str(tiny)).to_record()
    with pytest.raises(kt.InputError, match="mine was made with another MeCab dictionary"):
        Mecab().reopen(record, "mine")


def test_a_folder_that_mecab_cannot_open(tiny):
    with pytest.raises(kt.InputError, match="MeCab cannot open the dictionary"):
        kt.segment("가", dictionary=tiny)


def test_a_folder_that_is_no_dictionary(tmp_path):
    with pytest.raises(kt.InputError, match=r"has no sys\.dic"):
        kt.segment("가", dictionary=tmp_path)


def test_the_characters_that_mecab_skips():
    skipped = dictionary.read_skipped_characters(dictionary.locate())
    assert {" ", "\t", "\n"} <= set(skipped)
    assert not {"a", "가", "."} & set(skipped)


def test_the_dictionary_is_read_whole():
    surfaces = Mecab().load_lexicon()
    assert len(surfaces) == 774_584
    with_spaces = {surface for surface in surfaces if " " in surface}
    assert with_spaces == {"에듀 ", "콜라비 ", "캘리 ", "내셔날 ", "영치기 영차"}
