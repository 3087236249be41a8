import csv
import json
import shutil

import pytest
from support import write

HOSTILE = "<script>document.title='x'</script>"
NAME = "=a|b&c[red]"


@pytest.fixture
def printed(cli, small, tmp_path):
    small.save(NAME)
    gold = write(
        tmp_path / f"{NAME}.txt", f"학교+에서 {HOSTILE} 공부+를 😀\x1b[2J\n바다+가 푸르+다\n"
    )
    other = write(tmp_path / "b.txt", "다른 글")
    files = [f"--{kind}=out.{kind}" for kind in ("html", "markdown", "csv", "details")]
    return cli(
        "compare",
        NAME,
        "mecab",
        "--gold",
        gold,
        "--text",
        gold,
        "--text",
        other,
        "--breakdown",
        *files,
    ).out


def test_users_text_stays_text(printed, tmp_path):
    assert NAME in printed and "<script>" in printed and "\x1b" not in printed
    markdown = (tmp_path / "out.markdown").read_text("utf-8")
    assert "<script" not in markdown and r"=a\|b&amp;c\[red\]" in markdown
    assert HOSTILE not in (tmp_path / "out.html").read_text("utf-8")
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1][:4] == [f"'{NAME}", "text", "", "tokens"]
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_details_have_each_words_cuts(printed, tmp_path):
    words = list(map(json.loads, (tmp_path / "out.details").read_text("utf-8").splitlines()))
    assert [word["word"] for word in words[:3]] == ["학교에서", HOSTILE, "공부를"]
    assert words[2]["gold_cuts"] == words[2]["systems"][1]["cuts"] == [2]


def test_the_page_in_a_browser(printed, tmp_path):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "out.html").as_uri())
        assert (page.title(), len(requests), errors) == ("Tokenizer comparison", 1, [])
        assert page.locator("svg .point").count() == 2
        page.select_option("#order", "file")
        assert HOSTILE in page.locator(".sentence").first.inner_text()
        page.fill("#search", "바다")
        assert page.locator(".sentence").count() == 1
        assert page.locator(".sentence tr").first.locator(".right").count() == 2
        mark = "kind => getComputedStyle(document.querySelector(kind), '::before').content"
        assert len({page.evaluate(mark, kind) for kind in (".right", ".wrong", ".missed")}) == 3
