"""Files as they are published, under any name. All the text is model-written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import read, rows_of, write

import korean_tok as kt
from korean_tok.corpus import format_detection
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member
from korean_tok.support import hangul

ONE = "학교에 간다"
TWO = "책을 읽었다"
BOTH = [ONE, TWO]
TEI_HEADER = (
    '<!DOCTYPE tei.2 SYSTEM "tei2.dtd">\n'
    "<tei.2>\n<teiHeader>\n\t<title>제목</title>\n\t풀이\n</teiHeader>\n<text>\n"
)


def to_json(value, indent=None):
    return json.dumps(value, ensure_ascii=False, indent=indent)


def to_json_lines(records):
    return "\n".join(map(to_json, records))


def to_conllu(sentence):
    rows = [
        f"{number}\t{word}\t{word}\tX\tx\t_\t0\t_\t_\tOrigLemma={word}\n"
        for number, word in enumerate(sentence.split(), 1)
    ]
    return "# text\n" + "".join(rows)


RECORDS = [{"id": 1, "text": text} for text in BOTH]
PARAGRAPHS = [{"context": text, "qas": [{"answers": [{"text": "책"}]}]} for text in BOTH]
SUMMARY = {
    "title": "제목",
    "text": [[{"sentence": text}] for text in BOTH],
    "abstractive": ["요약"],
}
DIALOGUE = [{"speaker": "1", "utterance": text} for text in BOTH]
# Each of these holds the sentences ONE and TWO, and no other text.
KNOWN = {
    "tsv": f"번호\t문장\n1\t{ONE}\n2\t{TWO}",
    "csv": f"id,document,label\n1,{ONE},0\n2,{TWO},1",
    "titled": f"영화 평\n\nid;text\n1;{ONE}\n2;{TWO}",
    "json": to_json(RECORDS),
    "json lines": to_json_lines(RECORDS),
    "indented json": to_json({"version": 1, "data": RECORDS}, indent=2),
    "strings": to_json(BOTH, indent=1),
    "korquad": to_json({"data": [{"paragraphs": PARAGRAPHS}]}),
    "korquad rows": to_json_lines(
        {"context": text, "question": "왜?", "answers": {"text": ["책"]}} for text in BOTH
    ),
    "ai hub summary": to_json({"documents": [SUMMARY]}),
    "ai hub talk": to_json({"sessionInfo": [{"dialog": DIALOGUE}], "x": [1]}),
    "wikiextractor": (
        f'<doc id="1" url="https://a.example/?curid=1" title="등대">\n{ONE}\n\n{TWO}\n</doc>\n'
    ),
    "sejong raw": f"{TEI_HEADER}<head>{ONE}</head>\n<p>{TWO}</p>\n</text>",
    "sejong tagged": (
        f"{TEI_HEADER}"
        "<p>\nB-1\t학교에\t학교/NNG + 에/JKB\nB-2\t간다\t가/VV + ㄴ다/EF\n</p>\n"
        "<p>\nB-3\t책을\t책/NNG + 을/JKO\nB-4\t읽었다\t읽/VV + 었/EP + 다/EF\n</p>"
    ),
    "conllu": f"{to_conllu(ONE)}\n{to_conllu(TWO)}",
    "klue": (
        "## a\t글\n1\t학교에\t학교 에\tNNG+JKB\n2\t간다\t가 ㄴ다\tVV+EF\n\n"
        "1\t책을\t책 을\tNNG+JKO\n2\t읽었다\t읽 었 다\tVV+EP+EF"
    ),
    "tagged": f"{ONE}\t학교/NNG 에/JKB 가/VV ㄴ다/EF\n{TWO}\t책/NNG 을/JKO 읽/VV 었/EP 다/EF",
    "plus": "학교+에 간다\n책+을 읽+었+다",
    "kakao windows": (
        "민지 님과 카카오톡 대화\n저장한 날짜 : 2024-03-02 10:00:00\n\n"
        "--------------- 2024년 3월 1일 금요일 ---------------\n"
        f"[민지] [오후 3:12] {ONE}\n{TWO}\n"
        "[준호] [오후 3:13] 사진"
    ),
    "kakao android": (
        "민지 님과 카카오톡 대화\n저장한 날짜 : 2024년 3월 2일 오전 10:00\n\n"
        "2024년 3월 1일 오후 3:12\n"
        f"2024년 3월 1일 오후 3:12, 민지 : {ONE}\n"
        "2024년 3월 1일 오후 3:12, 준호님이 들어왔습니다.\n사칭에 유의하세요.\n운영정책 보기\n"
        f"2024년 3월 1일 오후 3:13, 준호 : {TWO}"
    ),
    "kakao iphone": (
        "2024년 3월 1일 금요일\n"
        f"2024. 3. 1. 오후 3:12, 민지 : {ONE}\n"
        f"2024. 3. 1. 15:13, 준호 : {TWO}"
    ),
    "kakao mac": (
        f'Date,User,Message\n2024-03-01 15:12:00,"민지","{ONE}"\n2024-03-01 15:13:00,"준호","{TWO}"'
    ),
    "line": f"[LINE] 민지\n\n2024/03/01(금)\n15:12\t민지\t{ONE}\n15:13\t준호\t{TWO}",
    "whatsapp": f"[3/1/24, 3:12:01 PM] 민지: {ONE}\n[3/1/24, 3:13:20 PM] 준호: {TWO}",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
@pytest.mark.parametrize("kind", KNOWN)
def test_a_known_kind_gives_its_sentences_with_no_warning(tmp_path, caplog, kind, encoding):
    path = write(tmp_path / "a.txt", KNOWN[kind].replace("\n", "\r\n"), encoding)
    assert read(path)[0] == BOTH
    assert not caplog.text
    assert read(path, format="text")[0] == [line for line in KNOWN[kind].split("\n") if line]


@pytest.mark.parametrize("kind", KNOWN)
def test_a_known_kind_in_nfd(tmp_path, kind):
    texts, _ = read(write(tmp_path / "a.txt", hangul.decompose(KNOWN[kind])))
    assert list(map(hangul.compose, texts)) == BOTH


def test_counting_sees_the_same_texts_in_every_kind(tmp_path):
    for kind, content in KNOWN.items():
        write(tmp_path / kind, content, "cp949")
    assert rows_of(kt.count(tmp_path)) == rows_of(kt.count(texts=BOTH * len(KNOWN)))


@pytest.mark.parametrize(
    ("name", "head", "fields", "expected"),
    [
        ("a.JSON.gz?download=1", "prose", (), "json"),
        ("a.ndjson", "prose", (), "jsonl"),
        ("a.csv", "prose", (), "csv"),
        ("a.csv", "id\ttext\n1\t가", (), "csv"),
        ("a.conllu", "prose", (), "gold"),
        ("a.md", '{"text": "가"}', (), "text"),
        ("a.jsonl", '{"text":\n"가"}', (), "json"),
        ("a.jsonl", '{"text":\n{"text": "가"}', (), "jsonl"),  # only its first line is broken
        ("a", '\ufeff{"a": 1}', (), "json"),
        ("a", '{"a": 1}', (), "json"),
        ("a", '{"a": 1}\n{"a": 2}\nprose', (), "jsonl"),
        ("a", '{"a": 1}\nprose', (), "text"),
        ("a", '{"a": 1}\nprose', ("a",), "jsonl"),
        ("a", '{"text": "가"}\nprose', (), "jsonl"),
        ("a", "{\nprose", (), "text"),
        ("a", "{\nprose", ("a",), "json"),
        ("a", '["속보"] 비가 온다', (), "text"),
        ("a", '["속보", 비가 온다', (), "text"),
        ("a", '["가"]["나"]', (), "json"),
        ("a", '[{"a": 1}, cut off', (), "json"),
        pytest.param("a", '["가", "' + "a" * 70_000, (), "json", id="a long list, cut off"),
        ("a", "id,text\nprose", (), "csv"),
        ("a", "번호,문장\n1,가\nprose", (), "text"),  # only half of the rows are as wide
        ("a", "my id,text\n1,가", (), "csv"),
        ("a", "in my view,text\n1,가", (), "text"),
        ("a", "x" * 39 + ",text\n1,가", (), "csv"),
        ("a", "x" * 40 + ",text\n1,가", (), "text"),
        ("a", "text\n가", (), "text"),
        ("a", "text\n가", ("text",), "tsv"),
        ("a", "제목\ntext\n가", ("text",), "text"),
        ("a", "책+을 샀+다", ("text",), "text"),
    ],
)
def test_the_format_of_a_doubtful_file(name, head, fields, expected):
    reading = Reading(ReadOptions(fields=fields))
    assert format_detection.detect_format(Member(name, None, b""), head, reading) == expected


def test_source_code_is_read_whole_under_document_auto(tmp_path, caplog):
    paths = [write(tmp_path / name, "a\nb") for name in ("a.py", "a.md", "a.txt")]
    assert read(*paths, document="auto")[0] == ["a\nb", "a\nb", "a", "b"]
    assert not caplog.text
    assert read(*paths)[0] == ["a", "b"] * 3
    assert "a.py is source code" in caplog.text
    assert "a.md" not in caplog.text


def test_document_file_overrules_the_content_but_not_the_suffix(tmp_path, caplog):
    assert read(write(tmp_path / "a.csv", KNOWN["csv"]), document="file")[0] == BOTH
    assert not caplog.text
    assert read(write(tmp_path / "a.txt", KNOWN["csv"]), document="file")[0] == [KNOWN["csv"]]
    assert "the format csv, as in 'id,document,label'. Pass --format csv" in caplog.text


def test_a_pointer_is_not_the_file(tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"
    path = write(tmp_path / "x.txt.gz", pointer)
    with pytest.raises(kt.InputError, match="git lfs pull"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert texts == []
    assert reading.skipped == {"bad file": 1}
    assert read(path, format="text")[0] == pointer.splitlines()


def test_the_user_may_name_a_binary_format(tmp_path):
    path = write(tmp_path / "a.txt", ONE)
    with pytest.raises(kt.InputError, match="not a workbook"):
        read(path, format="xlsx")
    with pytest.raises(kt.InputError, match="is damaged"):
        read(path, format="parquet")


MARKS = list('{}[]",:\n\t;\\ 0\r\0\ufeff')
WORDS = ['"text"', "text", "null", "가", '"document"', "1e"]
file_parts = st.sampled_from([part.encode() for part in MARKS + WORDS]) | st.binary(max_size=2)


@settings(max_examples=300)
@given(
    suffix=st.sampled_from(["json", "jsonl", "csv", "tsv", "txt"]),
    parts=st.lists(file_parts, max_size=16),
    skip_bad=st.booleans(),
    fields=st.sampled_from([(), ("text",)]),
)
def test_any_file_gives_texts_or_a_clear_error(tmp_path_factory, suffix, parts, skip_bad, fields):
    path = write(tmp_path_factory.getbasetemp() / f"fuzz.{suffix}", b"".join(parts))
    try:
        texts, _ = read(path, skip_bad=skip_bad, fields=fields)
    except kt.InputError as error:
        assert path.name in str(error)
    else:
        assert all(text.encode() for text in texts)
