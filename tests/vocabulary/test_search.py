import pytest

from korean_tok.support import hangul
from korean_tok.vocabulary.search import Query, VocabularyIndex

TOKENS = [
    "2",
    "sea",
    "앞바다",
    " 바다",
    "바다",
    b"\xeb\xb0",
    "   ",
    " 김철수",
    "12",
    hangul.decompose("바람"),
]


@pytest.fixture(scope="module")
def index(vocabulary_of, mecab_knowing):
    return VocabularyIndex(vocabulary_of(TOKENS), mecab_knowing(names={"김철수"}))


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        (Query(search="바다"), [3, 4, 2]),  # the exact matches come first
        (Query(search=" 바다"), [3]),
        (Query(search="␣바다"), [3]),
        (Query(search=hangul.decompose("앞")), [2]),
        (Query(search="바람"), [9]),
        (Query(search="<0xEB>"), [5]),
        (Query(search="EB B0"), [5]),
        (Query(search="▁바다"), [3]),
        (Query(search="SEA"), [1]),
        (Query(search="2"), [2, 0, 8]),  # that id, and then the tokens that hold the digit
        (Query(script="hangul", max_length=2), [3, 4, 9]),
        (Query(min_length=3), [1, 2, 6, 7]),
        (Query(max_length=0), [5]),
        (Query(only_suspects=True), [7]),
        (Query(order="hangul"), [2, 3, 4, 7, 9, 0, 1, 5, 6, 8]),
        (Query(order="longest"), [1, 2, 6, 7, 3, 4, 8, 9, 0, 5]),
    ],
)
def test_search(index, query, ids):
    assert [entry.token_id for entry in index.search(query).entries] == ids


def test_scripts_are_counted_before_one_is_chosen(index):
    matches = index.search(Query(min_length=3, script="latin"))
    assert matches.script_counts == {"hangul": 2, "latin": 1, "whitespace": 1}


def test_a_typed_jamo_finds_the_one_that_nfkc_makes_of_it(vocabulary_of, mecab_knowing):
    index = VocabularyIndex(vocabulary_of(["하", "\u110f\u110f", "ㅋ"]), mecab_knowing())
    assert [entry.token_id for entry in index.search(Query(search="ㅋ")).entries] == [2, 1]
