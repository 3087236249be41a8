"""Files as they are published, under any name. All the text is model-written."""

import io
import json
import struct
import sysconfig
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import SAMPLE, read, write

import korean_tok as kt
from korean_tok.corpus.formats.parquet_records import batches
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.texts import by_file
from korean_tok.support import hangul

ONE, TWO = "학교에 간다", "책을 읽었다"
TEI = '<!DOCTYPE tei.2 SYSTEM "tei2.dtd">\n<tei.2>\n<teiHeader>\n\t<title>제목</title>\n\t풀이\n</teiHeader>\n<text>\n'


def dumps(value, **more):
    return json.dumps(value, ensure_ascii=False, **more)


KNOWN = {
    "tsv": f"번호\t문장\n1\t{ONE}\n2\t{TWO}",
    "csv": f"id,document,label\n1,{ONE},0\n2,{TWO},1",
    "titled": f"영화 평\n\nid;text\n1;{ONE}\n2;{TWO}",
    "json": dumps([{"text": ONE}, {"text": TWO}]),
    "indented json": dumps({"data": [{"text": ONE}, {"text": TWO}]}, indent=2),
    "strings": dumps([ONE, TWO], indent=1),
    "korquad": dumps({"data": [{"paragraphs": [{"context": t, "qas": [{"answers": [{"text": "책"}]}]} for t in (ONE, TWO)]}]}),
    "korquad rows": "\n".join(dumps({"context": t, "question": "왜?", "answers": {"text": ["책"]}}) for t in (ONE, TWO)),
    "ai hub summary": dumps({"documents": [{"title": "제목", "text": [[{"sentence": ONE}], [{"sentence": TWO}]], "abstractive": ["요약"]}]}),
    "ai hub talk": dumps({"sessionInfo": [{"dialog": [{"speaker": "1", "utterance": t} for t in (ONE, TWO)]}], "x": [1]}),
    "wikiextractor": f'<doc id="1" url="https://a.example/?curid=1" title="등대">\n{ONE}\n\n{TWO}\n</doc>\n',
    "sejong raw": f"{TEI}<head>{ONE}</head>\n<p>{TWO}</p>\n</text>",
    "sejong tagged": f"{TEI}<p>\nB-1\t학교에\t학교/NNG + 에/JKB\nB-2\t간다\t가/VV + ㄴ다/EF\n</p>\n<p>\n"
    "B-3\t책을\t책/NNG + 을/JKO\nB-4\t읽었다\t읽/VV + 었/EP + 다/EF\n</p>",
    "conllu": "\n".join(
        "# text\n" + "".join(f"{n}\t{w}\t{w}\tX\tx\t_\t0\t_\t_\tOrigLemma={w}\n" for n, w in enumerate(t.split(), 1))
        for t in (ONE, TWO)
    ),
    "klue": "## a\t글\n1\t학교에\t학교 에\tNNG+JKB\n2\t간다\t가 ㄴ다\tVV+EF\n\n1\t책을\t책 을\tNNG+JKO\n2\t읽었다\t읽 었 다\tVV+EP+EF",
    "tagged": f"{ONE}\t학교/NNG 에/JKB 가/VV ㄴ다/EF\n{TWO}\t책/NNG 을/JKO 읽/VV 었/EP 다/EF",
    "plus": "학교+에 간다\n책+을 읽+었+다",
    "kakao windows": "민지 님과 카카오톡 대화\n저장한 날짜 : 2024-03-02 10:00:00\n\n"
    f"--------------- 2024년 3월 1일 금요일 ---------------\n[민지] [오후 3:12] {ONE}\n{TWO}\n[준호] [오후 3:13] 사진",
    "kakao android": "민지 님과 카카오톡 대화\n저장한 날짜 : 2024년 3월 2일 오전 10:00\n\n2024년 3월 1일 오후 3:12\n"
    f"2024년 3월 1일 오후 3:12, 민지 : {ONE}\n2024년 3월 1일 오후 3:12, 준호님이 들어왔습니다.\n사칭에 유의하세요.\n운영정책 보기\n2024년 3월 1일 오후 3:13, 준호 : {TWO}",
    "kakao iphone": f"2024년 3월 1일 금요일\n2024. 3. 1. 오후 3:12, 민지 : {ONE}\n2024. 3. 1. 15:13, 준호 : {TWO}",
    "kakao mac": f'Date,User,Message\n2024-03-01 15:12:00,"민지","{ONE}"\n2024-03-01 15:13:00,"준호","{TWO}"',
    "line": f"[LINE] 민지\n\n2024/03/01(금)\n15:12\t민지\t{ONE}\n15:13\t준호\t{TWO}",
    "whatsapp": f"[3/1/24, 3:12:01 PM] 민지: {ONE}\n[3/1/24, 3:13:20 PM] 준호: {TWO}",
}  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
@pytest.mark.parametrize("kind", KNOWN)
def test_a_known_kind_gives_its_sentences_with_no_warning(tmp_path, caplog, kind, encoding):
    path = write(tmp_path / "a.txt", KNOWN[kind].replace("\n", "\r\n"), encoding)
    assert read(path)[0] == [ONE, TWO] and not caplog.text
    assert read(path, format="text")[0] == list(filter(None, KNOWN[kind].split("\n")))


@pytest.mark.parametrize("kind", KNOWN)
def test_a_known_kind_in_nfd(tmp_path, kind):
    texts, _ = read(write(tmp_path / "a.txt", hangul.decompose(KNOWN[kind])))
    assert list(map(hangul.compose, texts)) == [ONE, TWO]


def test_tag_lines_are_counted_as_skipped(tmp_path):
    assert read(write(tmp_path / "wiki_00", KNOWN["wikiextractor"]))[1].skipped["markup line"] == 2


def test_a_long_unfinished_tag_is_no_hang(tmp_path):
    line = "<doc" + ' id="1"' * 200
    assert read(write(tmp_path / "a", line))[0] == [line]


def test_json_on_standard_input(cli):
    done = cli("count", "-", "-o", "c", stdin=dumps([{"text": ONE}]).encode())
    assert "1 texts, 16 bytes" in done.err


def test_the_real_gold_sets_as_a_corpus(data):
    for path, number in zip(sorted(data.glob("gold/*")), (2000, 2066), strict=True):
        texts, _ = read(path)
        assert len(texts) == number and not any("\t" in text or "Lemma" in text for text in texts)


def test_the_hint_names_the_fields_that_hold_korean(tmp_path):
    with pytest.raises(kt.InputError, match=r"as in --field Q --field A\.$"):
        read(write(tmp_path / "a.csv", "Q,A,label\n배고파,국수 먹을까요?,0"))


@pytest.mark.parametrize("ids", ["123", "abc"])
def test_a_row_that_holds_the_word_text_is_no_header(tmp_path, caplog, ids):
    rows = zip(ids, ["photo", "text", "photo"], [ONE, "최고", TWO], strict=True)
    path = write(tmp_path / "a.csv", "\n".join(["id,kind,review", *map(",".join, rows)]))
    assert read(path)[0] == [ONE, "최고", TWO]
    assert "--field review" in caplog.text


def test_a_table_with_no_header_loses_no_row(tmp_path):
    path = write(tmp_path / "a.tsv", f"1\t{ONE}\n2\t{TWO}")
    with pytest.raises(kt.InputError, match="--field column2"):
        read(path)
    assert read(path, fields=("column2",))[0] == [ONE, TWO]


def test_far_more_korean_in_another_field_is_named(tmp_path, caplog):
    read(write(tmp_path / "a.json", dumps({"text": "요약", "story": {"full": SAMPLE[0]}})))
    assert "--field story.full" in caplog.text


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("<p>{text}</p>", "tags"),
        ("{n}\t{text}\t0", "--format tsv --field column2"),
        ("{text}|{n}", "--format csv --field column1"),
        ("{n},{text},{n}", "columns"),
        ("[2024-01-0{n} 12:00] {text}", "prefix"),
        ("__label__{n} {text}", "prefix"),
        ("clip_{n}.pcm :: {text}", "prefix"),
        ("손님: {text}", "prefix"),
        ("{n}\n00:00:0{n},000 --> 00:00:09,000\n{text}\n", "subtitle"),
        ("학교/NNG 에/JKB {n}/SN", "tagged"),
        ("['{text}', {n}]", "brackets"),
        ("\\ud559\\uad50 {n}", "escapes"),
    ],
)
def test_lines_that_are_not_prose_are_named(tmp_path, caplog, line, said):
    path = write(tmp_path / "a.txt", "\n".join(line.format(n=n, text=SAMPLE[n]) for n in range(6)))
    read(path, format="text")
    assert not caplog.text
    read(path)
    assert said in caplog.text and "--format text" in caplog.text


def test_prose_and_code_raise_no_alarm(data, tmp_path, caplog):
    for folder in ("dev", "train"):
        for path in (data / folder).iterdir():
            _, texts = next(by_file(path, None, ReadOptions(), ""))
            assert next(texts)
    lines = read(data / "dev")[0]
    for start in range(0, len(lines) - 9, 9):
        read(write(tmp_path / "part.txt", "\n".join(lines[start : start + 9])))
    read(*Path(sysconfig.get_path("stdlib")).glob("*.py"), document="file")
    assert not caplog.text


def workbook(**sheets):
    import openpyxl

    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("name", ["a.xlsx", "download"])
def test_a_workbook(tmp_path, caplog, name):
    first, second = [["말뭉치"], [], ["번호", "문장"], [1, ONE]], [["문장"], [TWO], [2024]]
    path = write(tmp_path / name, workbook(first=first, second=second, notes=[["만든 곳"]]))
    assert read(path)[0] == [ONE, TWO, "2024"] and "sheet notes holds Korean" in caplog.text
    with pytest.raises(kt.InputError, match=name):
        read(write(path, path.read_bytes()[:-200]))


def test_parquet_as_spark_writes_it(tmp_path):
    stamp = pa.array([1], pa.timestamp("ns"))
    nested = pa.StructArray.from_arrays([stamp, pa.array(["a"])], ["at", "by"])
    table = pa.table({"at": stamp, "meta": nested, "log": [[1]], "text": [ONE]})
    table = table.set_column(2, "log", table["log"].cast(pa.list_(pa.timestamp("ns"))))
    pq.write_table(table, tmp_path / "part-0.parquet")
    pq.write_metadata(table.schema, tmp_path / "_metadata")
    write(tmp_path / "README.md", "# 설명")
    assert read(tmp_path)[0] == [ONE]


def test_parquet_batches_are_bounded_by_bytes(tmp_path):
    pq.write_table(pa.table({"text": [" " * 1_000_000] * 40}), tmp_path / "a")
    sizes = [len(batch) for batch in batches(pq.ParquetFile(tmp_path / "a"), None)]
    assert sum(sizes) == 40 and max(sizes) <= 4


def test_a_zip_with_a_unicode_path_field(tmp_path):
    name, info = "글.txt".encode("cp949"), zipfile.ZipInfo("xx.txt")
    field = struct.pack("<BI", 1, zlib.crc32(name)) + "글.txt".encode()
    info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(info, ONE)
    assert read(write(tmp_path / "a.zip", content.getvalue().replace(b"xx.txt", name)))[0] == [ONE]


def test_encodings_that_are_easy_to_mistake(tmp_path, caplog):
    law = "大韓民國 憲法 第一條 大韓民國은 民主共和國이다"
    assert read(write(tmp_path / "a", law, "cp949"))[0] == [law]
    for order in ("utf-16-be", "utf-16-le", "utf-32-be"):
        assert read(write(tmp_path / "a", ONE, order), encoding=order[:6])[0] == [ONE]
    read(write(tmp_path / "a", ONE), encoding="latin-1")
    assert "reads as Korean in UTF-8" in caplog.text


def test_a_pointer_is_not_the_file(tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"
    with pytest.raises(kt.InputError, match="git lfs pull"):
        read(write(tmp_path / "x.txt.gz", pointer))


def test_many_empty_columns(tmp_path):
    assert read(write(tmp_path / "a.csv", f"text{',' * 1100}\n{ONE}{',' * 1100}"))[0] == [ONE]


def test_a_field_that_no_file_has_use_for_is_named(tmp_path, caplog):
    kt.count(write(tmp_path / "a.txt", ONE), field="text")
    assert "--field had no effect" in caplog.text
