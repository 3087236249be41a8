"""Finding the nouns that the dictionary lacks."""

import math

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.analysis.function import FunctionAnalyser
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.vocabulary import discovery
from korean_tok.vocabulary.new_words import find_new_words

AFTER_VOWEL = "가는를와의도"
AFTER_CONSONANT = "이은을과의도"
PLANTED = [
    f"오늘 {word}{particle} 화제였다"
    for word, particles in (("챗지피티", AFTER_VOWEL), ("뷁뚫쓩", AFTER_CONSONANT))
    for particle in particles * 4
]
NOT_NEW = [
    f"{word}{particle} 좋다"
    for word in ("학교", "이영화", "영화관람")
    for particle in "가는를와의도이은을" * 4
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write(tmp_path_factory.mktemp("new") / "a.txt", "\n".join(SAMPLE + PLANTED + NOT_NEW))


def test_planted_words_go_in_a_file_that_user_dict_reads(corpus, cli, tmp_path):
    cli("discover", corpus, "-o", "new.tsv")
    _header, *lines = (tmp_path / "new.tsv").read_text("utf-8").splitlines()
    rows = {line.split("\t")[0]: line.split("\t") for line in lines}
    assert set(rows) == {"챗지피티", "뷁뚫쓩"}
    _word, _tag, frequency, cut, example = rows["챗지피티"]
    assert frequency == "24"
    assert "+" in cut
    assert "오늘 챗지피티가 화제였다" in example

    result = cli("segment", "챗지피티가", "--user-dict", "new.tsv")
    assert result.out.startswith("챗지피티/NN")
    assert not result.err
    assert kt.discover(corpus, user_dict="new.tsv") == []


def test_planted_words_come_first_in_real_text(dev_lines):
    words = {new.word for new in kt.discover(texts=dev_lines + PLANTED + NOT_NEW, top=10)}
    assert len(words) == 10
    assert {"챗지피티", "뷁뚫쓩"} <= words
    assert not {"학교", "이영화", "영화관람"} & words


def test_counts_give_the_same_words(corpus):
    from_text = kt.discover(corpus)
    from_counts = kt.discover(kt.count(corpus))
    assert [new[:4] for new in from_text] == [new[:4] for new in from_counts]
    assert all(new.example.startswith(new.word) for new in from_counts)


def test_text_with_no_korean_has_no_new_words():
    assert kt.discover(texts=["a"]) == []


def attach(stem, particles):
    return [stem + particle for particle in particles]


# One corpus for the tests below, in which no stem starts as another does.
WORDS = [
    # Worked by hand in test_the_score.
    *attach("뷁뚫", ["을"] + ["은"] * 8 + ["도"] * 5 + ["만"] * 4 + ["가"] + [""] * 2),
    *attach("(뷁뚫", ["하다"] * 14),
    # The rules for a candidate.
    *attach("쀼꿀", ["로", "을", "의"]),
    *attach("쀼꿍", ["로", "을", "의"]),
    *attach("꿰뀨", ["가", "를", "의", "의", "을"]),
    *attach("꿰뾰", ["가", "를", "의", "을"]),
    *attach("꿰쮸", ["는", "도", "만"]),
    *attach("쓩", AFTER_CONSONANT),
    *attach("뺘" * 12, AFTER_VOWEL),
    *attach("뼈" * 13, AFTER_VOWEL),
    # Common words, and stems that are made of them.
    *attach("영화", ["관"] * 4),
    *attach("관람", ["", "을"] * 2),
    *attach("바다", ["새"] * 3),
    *attach("영화관람", AFTER_CONSONANT),
    *attach("이영화", AFTER_VOWEL),
    *attach("뷔영화", AFTER_VOWEL),
    *attach("관람객", AFTER_CONSONANT),
    *attach("바다숲", AFTER_CONSONANT),
]
# The score of six uses, each with another particle, if nothing counts against the stem.
PLAIN_SCORE = 6 + math.log10(6)


@pytest.fixture(scope="module")
def find(counts_of_words):
    def find_by_word(lexicon=(), min_count=1, cut=None):
        """The analyser keeps each stem whole, but for the one that `cut` gives the morphemes of."""
        morphemes = [tuple(item.split("/")) for item in (cut or "").split()]

        def segment(text):
            context, word = text.split()
            stem = word[:-1]
            is_cut = stem == "".join(form for form, _ in morphemes)
            return [(context, "MAG"), *(morphemes if is_cut else [(stem, "NNG")]), (word[-1], "J")]

        class Analyser(FunctionAnalyser):
            def load_lexicon(self):
                return dict.fromkeys(lexicon, 0)

        return {
            new.word: new for new in find_new_words([counts_of_words], Analyser(segment), min_count)
        }

    return find_by_word


@pytest.fixture(scope="module")
def counts_of_words():
    return kt.count(texts=WORDS)


def test_the_score(find):
    # 뷁뚫 has 18 uses with the right forms of 4 particles, and 2 alone, so 20 as a noun. With the
    # wrong 가 and the 14 of 뷁뚫하다, 35 words start with it. One use, with 을, is only for nouns.
    expected = (1.4 * 20 / 35) * (8 * 1 / 20) * (4 / 6) * (6 + math.log10(20))
    assert find()["뷁뚫"] == ("뷁뚫", "NNG", 35, "뷁뚫/NNG", "뷁뚫하다", pytest.approx(expected))


def test_the_likeliest_come_first(find):
    scores = [new.score for new in find().values()]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("stem", "is_listed"),
    [
        ("쀼꿀", True),  # 로 follows ㄹ
        ("쀼꿍", False),  # but no other consonant, which leaves only two particles
        ("꿰뀨", True),  # four right forms for the wrong one
        ("꿰뾰", False),  # only three
        ("꿰쮸", False),  # none of its particles is only for nouns
        ("쓩", False),
        ("뺘" * 12, True),
        ("뼈" * 13, False),
    ],
)
def test_which_stems_are_candidates(find, stem, is_listed):
    assert (stem in find()) is is_listed


def test_a_stem_that_mecab_guesses_is_taken_for_a_name(mecab_knowing):
    counts = kt.count(texts=attach("쀍꿻쒧", AFTER_CONSONANT))
    (new,) = find_new_words([counts], mecab_knowing(), 1)
    assert new.tag == "NNP"
    assert new.cut.endswith("/UNKNOWN?")


def test_known_and_rare_stems_are_left_out(find):
    assert "뷁뚫" not in find(lexicon=["뷁뚫"])
    assert "뷁뚫" in find(min_count=20)
    assert "뷁뚫" not in find(min_count=21)


@pytest.mark.parametrize(
    ("stem", "weight"),
    [
        ("영화관람", 0.4),  # each has 4 uses elsewhere, which is over half of the stem's 6
        ("이영화", 0.4),
        ("관람객", 0.4),
        ("뷔영화", 1),  # 뷔 does not come freely before nouns
        ("바다숲", 1),  # 바다 has only 3 uses elsewhere
    ],
)
def test_common_words_put_together_score_less(find, stem, weight):
    assert find(lexicon=["영화", "바다"])[stem].score == pytest.approx(weight * PLAIN_SCORE)


@pytest.mark.parametrize(
    ("cut", "weight", "tag"),
    [
        ("바다/NNG 숲/ETN", 0.1, "NNG"),
        ("바다/VV 숲/EC", 0.1, "NNG"),
        ("바다/NP 숲/VCP+EC", 0.1, "NNG"),
        ("바다/NNG 숲/EC", 1, "NNG"),
        ("바다/NNG 숲/XSN", 0.7, "NNG"),
        ("바다/NNP 숲/NNB", 0.7, "NNP"),
        ("바다/NNG 숲/NNG", 1, "NNG"),  # a noun of one syllable makes no sensible compound
        ("뺘뺘뺘뺘뺘뺘/NNG 뺘뺘뺘뺘뺘뺘/NNG", 0.7, "NNG"),
    ],
)
def test_a_stem_that_is_read_sensibly_scores_less(find, cut, weight, tag):
    stem = "".join(item.partition("/")[0] for item in cut.split())
    new = find(cut=cut)[stem]
    assert new.score == pytest.approx(weight * PLAIN_SCORE)
    assert (new.tag, new.cut) == (tag, cut.replace(" ", "+"))


def test_tiny_files_are_searched_for_examples_together(tmp_path, monkeypatch):
    for number in range(200):
        write(tmp_path / f"{number:03}.txt", f"{number}번 글의 쿠버네티스")
    searches = []
    search = discovery.pc.match_substring_regex

    def count_search(column, pattern):
        searches.append(pattern)
        return search(column, pattern)

    corpus = open_corpus(tmp_path, ReadOptions())
    monkeypatch.setattr(discovery.pc, "match_substring_regex", count_search)
    examples = discovery._find_examples(["쿠버네티스", "없는낱말"], corpus)
    assert examples == {"쿠버네티스": "0번 글의 쿠버네티스"}
    assert sum("없는낱말" in str(pattern) for pattern in searches) == 1
