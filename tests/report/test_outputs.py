"""The files that the `compare` command writes."""

import csv
import json

import pytest
from support import write

# Text that would act as HTML, and a name that would act as a formula, Markdown or rich's markup.
MARKUP = "<script>document.title='x'</script>"
NAME = "=a|b&c[red]"


@pytest.fixture
def printed(cli, small, tmp_path):
    """Runs a comparison that writes `out.html` and the like, and returns what it prints."""
    small.save(NAME)
    sentences = f"학교+에서 {MARKUP} 공부+를 😀\x1b[2J\n바다+가 푸르+다\n"
    gold = write(tmp_path / f"{NAME}.txt", sentences)
    other = write(tmp_path / "b.txt", "다른 글")
    inputs = ["--gold", gold, "--text", gold, "--text", other]
    outputs = [f"--{kind}=out.{kind}" for kind in ("html", "markdown", "csv", "details")]
    return cli("compare", NAME, "mecab", "--breakdown", *inputs, *outputs).out


def test_users_text_stays_text(printed, tmp_path):
    assert NAME in printed and "<script>" in printed and "\x1b" not in printed
    markdown = (tmp_path / "out.markdown").read_text("utf-8")
    assert "<script" not in markdown and r"=a\|b&amp;c\[red\]" in markdown
    assert MARKUP not in (tmp_path / "out.html").read_text("utf-8")
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1][:4] == [f"'{NAME}", "text", "", "tokens"]
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_details_have_each_words_cuts(printed, tmp_path):
    lines = (tmp_path / "out.details").read_text("utf-8").splitlines()
    words = [json.loads(line) for line in lines]
    assert [word["word"] for word in words[:3]] == ["학교에서", MARKUP, "공부를"]
    assert words[2]["gold_cuts"] == words[2]["systems"][1]["cuts"] == [2]


def test_a_folder_of_sizes_is_compared_and_plotted(cli, counts, tmp_path):
    counts.save("counts")
    cli("train", "counts", "-o", "runs/a_1", "--vocab-size", "1000,400")
    gold = write(tmp_path / "gold.txt", "학교+에 간다\n나+는 책+을\n")
    outputs = ["--csv", "out.csv", "--html", "out.html", "--latex", "out.tex"]
    printed = cli("compare", "runs/a_1", "--gold", gold, *outputs).out
    assert printed.startswith("a_1/1000 needs the fewest tokens") and "runs/" not in printed

    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    systems = dict.fromkeys((row["method"], row["size"]) for row in rows)
    assert list(systems) == [("polyglot", "400"), ("polyglot", "1000")]
    assert "Bytes per token by size" in (tmp_path / "out.html").read_text("utf-8")
    latex = (tmp_path / "out.tex").read_text("utf-8")
    assert r"a\_1/400 & 400 & " in latex and r"syllables \%" in latex


@pytest.mark.browser
def test_the_page_in_a_browser(browser, printed, tmp_path):
    page = browser.new_page()
    requests = []
    errors = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "out.html").as_uri())
    assert (page.title(), len(requests), errors) == ("Tokenizer comparison", 1, [])
    texts = page.locator("svg text", has_text=NAME).all_text_contents()
    assert texts == [f"tokens per word on {NAME} (log scale)", NAME]

    page.select_option("#order", "file")
    assert MARKUP in page.locator(".sentence").first.inner_text()
    page.fill("#search", "바다")
    assert page.locator(".sentence").count() == 1
    assert page.locator(".sentence tr").first.locator(".right").count() == 2

    # The three kinds of cut differ in their mark, and not only in their colour.
    get_mark = "kind => getComputedStyle(document.querySelector(kind), '::before').content"
    marks = {page.evaluate(get_mark, kind) for kind in (".right", ".wrong", ".missed")}
    assert len(marks) == 3

    # On a phone, a wide table scrolls by itself, and the page does not.
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
