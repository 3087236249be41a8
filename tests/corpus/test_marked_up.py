"""wikiextractor's output, the raw Sejong corpus and the exports of messengers."""

import pytest
from support import read, write

from korean_tok.corpus.formats import marked_up

MESSAGE = "[민지] [오후 3:12] 안녕"
NOTICE = "2024년 3월 1일 오후 3:12, 준호님이 들어왔습니다."
DATE = "2024년 3월 1일"


@pytest.fixture
def read_lines(tmp_path):
    """Return the texts of a file of some lines, and the counts of what was skipped."""

    def write_and_read(*lines, **options):
        texts, reading = read(write(tmp_path / "a", "\n".join(lines)), **options)
        return texts, dict(reading.skipped)

    return write_and_read


def test_wikiextractor(read_lines):
    texts, skipped = read_lines('<doc id="1">', " &lt;토지&gt; &amp;lt; ", "<doc 아님", "</doc> ")
    assert texts == ["<토지> &lt;", "<doc 아님"]
    assert skipped == {"markup line": 2}


def test_a_doc_tag_needs_an_id():
    assert not marked_up.is_wiki(['<doc title="등대">'])


def test_a_long_unfinished_tag_is_no_hang(read_lines):
    line = "<doc" + ' id="1"' * 200
    assert read_lines(line)[0] == [line]


def test_sejong(read_lines):
    header = ['<?xml version="1.0"?>', "<teiHeader>", "풀이", "</teiHeader>"]
    texts, skipped = read_lines(*header, "<p><토지> &amp; 책</p>", "", "</text>")
    assert texts == ["<토지> & 책"]
    assert skipped == {"markup line": 5, "empty text": 1}


@pytest.mark.parametrize(
    ("lines", "is_chat"),
    [
        ([NOTICE], False),
        ([NOTICE, NOTICE, NOTICE, MESSAGE, "글"], True),  # one line in two, without the notices
        ([MESSAGE, "글", "글"], False),
        (["글"] * 2 + [MESSAGE] * 9, True),
        (["글"] * 3 + [MESSAGE] * 9, False),
        (["카카오톡"] + ["글"] * 11 + [MESSAGE], True),
        (["카카오톡"] + ["글"] * 12 + [MESSAGE], False),
    ],
)
def test_which_lines_are_a_chat(lines, is_chat):
    assert marked_up.is_chat(lines) == is_chat


@pytest.mark.parametrize(
    ("lines", "texts", "notice_lines"),
    [
        (["제목", MESSAGE, "둘째 줄"], ["안녕", "둘째 줄"], 1),
        ([MESSAGE, "[민지] [오후 3:13] 사진 3장"], ["안녕"], 1),
        ([MESSAGE, DATE, "둘째 줄"], ["안녕", "둘째 줄"], 1),  # a bare date opens no notice
        (["제목", DATE, "알림", MESSAGE], ["안녕"], 3),  # nor does it close one
        ([MESSAGE, NOTICE, "", *["알림"] * 12, MESSAGE], ["안녕", "안녕"], 13),
        ([NOTICE, *["글"] * 13, MESSAGE], [*["글"] * 13, "안녕"], 1),  # too long for a notice
        ([NOTICE, *["글"] * 14, MESSAGE], [*["글"] * 14, "안녕"], 1),
        ([NOTICE, "끝"], ["끝"], 1),
    ],
)
def test_the_lines_of_messages_and_of_notices(read_lines, lines, texts, notice_lines):
    texts_read, skipped = read_lines(*lines, format="chat")
    assert texts_read == texts
    assert skipped["messenger notice"] == notice_lines
