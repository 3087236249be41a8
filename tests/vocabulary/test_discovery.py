import pytest
from support import write

import korean_tok as kt

PLANTED = [
    f"오늘 {word}{particle} 화제였다"
    for word, particles in (("챗지피티", "가는를와의도"), ("뷁뚫쓩", "이은을과의도"))
    for particle in particles * 4
]
NOT_NEW = [
    f"{word}{p} 좋다" for word in ("학교", "이영화", "영화관람") for p in "가는를와의도이은을" * 4
]


@pytest.fixture(scope="module")
def corpus(dev_lines, tmp_path_factory):
    return write(tmp_path_factory.mktemp("new") / "a.txt", "\n".join(dev_lines + PLANTED + NOT_NEW))


def test_planted_words_come_first_in_a_file_that_user_dict_reads(corpus, cli, tmp_path):
    cli("discover", corpus, "-o", "new.tsv", "--top", 10)
    _, *rows = (line.split("\t") for line in (tmp_path / "new.tsv").read_text("utf-8").splitlines())
    found = {row[0]: row for row in rows}
    assert len(rows) == 10 and {"챗지피티", "뷁뚫쓩"} <= set(found)
    assert found["챗지피티"][2] == "24" and "오늘 챗지피티가 화제였다" in found["챗지피티"][4]
    assert "+" in found["챗지피티"][3] and not {"학교", "이영화", "영화관람"} & set(found)
    done = cli("segment", "챗지피티가", "--user-dict", "new.tsv")
    assert done.out.startswith("챗지피티/NN") and not done.err
    assert "챗지피티" not in [new.word for new in kt.discover(corpus, user_dict="new.tsv")]


def test_counts_give_the_same_words(corpus):
    from_text, from_counts = kt.discover(corpus), kt.discover(kt.count(corpus))
    assert [new[:4] for new in from_text] == [new[:4] for new in from_counts]
    assert all(new.example.startswith(new.word) for new in from_counts)
    assert kt.discover(texts=["a"]) == []
