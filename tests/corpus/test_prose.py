"""The warning that a text file's lines are not prose."""

import json
import sysconfig
import urllib.parse
from pathlib import Path

import pytest
from support import SAMPLE, read, write

import korean_tok as kt
from korean_tok.corpus import prose
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions


def make_lines(template, count):
    """Return distinct lines, each with a number for `{n}` and a word of its own for `{text}`."""
    return [template.format(n=n, text=f"글{chr(ord('가') + n)}") for n in range(count)]


@pytest.mark.parametrize(
    ("template", "warning"),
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
        ("[[서울]] {text}", "wiki markup"),
        ("<서울:LC> {text}", "labels inside the text"),
        ("학교/NNG 에/JKB {n}/SN", "tagged"),
        ("['{text}', {n}]", "brackets"),
    ],
)
def test_lines_that_are_not_prose_are_named(tmp_path, caplog, template, warning):
    lines = [template.format(n=n, text=SAMPLE[n]) for n in range(6)]
    path = write(tmp_path / "a.txt", "\n".join(lines))
    read(path, format="text")
    assert not caplog.text
    read(path)
    assert warning in caplog.text
    assert "--format text" in caplog.text


@pytest.mark.parametrize(
    ("template", "lines_needed"),
    [
        ("{text}<br>", 10),
        ("00:01,0 --> {text}", 4),
        ("== {text} ==", 8),
        ("{text}/NNG", 10),
        ("{text}|{n}", 14),
        ("({text}) 네", 14),
    ],
)
def test_how_many_of_twenty_lines_must_show_a_sign(template, lines_needed):
    marked = make_lines(template, lines_needed)
    plain = make_lines("{text}", 20 - lines_needed)
    assert prose.find_non_prose_sign(marked + plain).example == marked[-1]
    assert prose.find_non_prose_sign([*marked[1:], *plain, "또"]) is None


@pytest.mark.parametrize(
    "lines",
    [
        make_lines("{text}, 값은 1,000원,", 5),
        make_lines('그는 "{text}|{n}" 했다', 5),
        make_lines("x{n}={text};", 5),
        make_lines("Well, {text}", 5),
        make_lines("{text}: 네", 5),  # no speaker comes back
        make_lines("{n}. {text}", 12),
        make_lines("손님: {text}", 2),
        ["손님: 네"] * 9,
        ["가|나"],
        ["가|나", "가|나|다", "가|나|다|라"],
    ],
)
def test_prose_that_looks_a_little_like_data(lines):
    assert prose.find_non_prose_sign(lines) is None


@pytest.mark.parametrize(
    ("lines", "fix"),
    [
        (make_lines("{n}. {text}", 13), "Strip it first"),
        (make_lines("손님: {text}", 3), "Strip it first"),
        (["id;story", "1;학교에 간다"], "Pass --format csv --field story"),
        (
            ["1|학교에 간다|왜?", "2|책을 읽었다|네"],
            "Pass --format csv --field column2 --field column3",
        ),
        (["('학교에 간다', 1)", "('책을 읽었다', 0)"], "Take the text out first"),
        # The reader would stop at the third row.
        (["1\t학교에 간다", "2\t책을 읽었다", "3\t비가\t온다"], "Take the text out first"),
    ],
)
def test_a_hint_is_offered_only_if_it_works(tmp_path, caplog, lines, fix):
    read(write(tmp_path / "a.txt", "\n".join(lines)))
    assert f"{fix}; or pass --format text" in caplog.text


TAGGED_BY_CHARACTER = (
    "## 열 : CHAR\tTAG\n## s1\t<부산:LC>에 간다\n부\tB-LC\n산\tI-LC\n에\tO\n \tO\n간\tO\n다\tO\n"
)


@pytest.mark.parametrize("content", [TAGGED_BY_CHARACTER, TAGGED_BY_CHARACTER.split("\n", 2)[2]])
def test_a_corpus_tagged_by_character_is_named_with_no_hint(tmp_path, caplog, content):
    with pytest.raises(kt.InputError, match="one character in each row") as caught:
        read(write(tmp_path / "a.tsv", content))
    read(write(tmp_path / "a.txt", content))
    assert "one character in each row" in caplog.text
    assert "--field" not in f"{caught.value} {caplog.text}"


DISGUISES = [
    json.dumps,
    urllib.parse.quote,
    lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    lambda text: str(text.encode()),
    lambda text: text.encode().decode("latin-1"),
    lambda text: text.encode("cp949", "replace").decode("latin-1"),
    lambda text: text.encode("iso2022_kr", "replace").decode(),
]


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("fields", [(), ("text",)])
def test_korean_that_a_field_spells_in_other_characters_is_named(
    tmp_path, caplog, disguise, fields
):
    records = [json.dumps({"text": disguise(text)}) for text in SAMPLE[:4]]
    read(write(tmp_path / "a.jsonl", "\n".join(records)), fields=fields)
    assert "next to no Korean is read from it as records. Its Korean is spelt" in caplog.text


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("file_format", [None, "text"])
def test_korean_that_is_spelt_in_other_characters_is_named(tmp_path, caplog, disguise, file_format):
    read(write(tmp_path / "a.txt", "\n".join(map(disguise, SAMPLE[:4]))), format=file_format)
    assert "a.txt: next to no Korean is read from it as text. Its Korean is spelt" in caplog.text


@pytest.mark.parametrize(("encoding", "taken_for"), [("cp949", "utf-8"), ("utf-8", "ascii")])
def test_korean_that_a_wrong_decoding_destroyed_is_named(tmp_path, caplog, encoding, taken_for):
    text = "\n".join(SAMPLE[:4]).encode(encoding, "replace").decode(taken_for, "replace")
    # Some bytes make a syllable by chance, and a long file has many of those.
    read(write(tmp_path / "a.txt", f"{text} 츮\n" * 2_000))
    assert "a.txt: it has \ufffd in place of words" in caplog.text


def test_english_with_damaged_quotes_is_not_taken_for_korean(tmp_path, caplog):
    text = "It’s late, and we’re off.\n".encode().decode("ascii", "replace")
    read(write(tmp_path / "a.txt", text * 30))
    assert not caplog.text


def test_a_format_that_drops_the_korean_is_named(tmp_path, caplog):
    path = write(tmp_path / "a.txt", "\n".join(f'<p text="{line}"/>' for line in SAMPLE[:4]))
    read(path, format="sejong")
    assert "next to no Korean is read from it as sejong. Name another --format" in caplog.text


def test_lines_are_sampled_from_all_over_the_head(tmp_path, caplog):
    lines = make_lines("{text}", 700) + make_lines("{text}<br>", 800)
    read(write(tmp_path / "a.txt", "\n".join(lines)))
    assert "HTML" in caplog.text


def test_real_prose_and_code_raise_no_alarm(data, tmp_path, caplog):
    for folder in ("dev", "train"):
        for path in (data / folder).iterdir():
            _, texts = next(open_corpus(path, ReadOptions()).read_by_file(""))
            assert next(texts)
    lines = read(data / "dev")[0]
    for start in range(0, len(lines) - 9, 9):
        read(write(tmp_path / "part.txt", "\n".join(lines[start : start + 9])))
    read(*Path(sysconfig.get_path("stdlib")).glob("*.py"), document="file")
    assert not caplog.text
