"""The page, in Chromium. Row 0 is MeCab's, and row 1 is that of the toy tokenizer."""

import re
from xml.etree import ElementTree

import pytest
from support import SAMPLE
from viewing import BADA, MARKUP, MARKUP_ID, PHONE, SPACE_BADA, make_link, read_row

from korean_tok.analysis.tag_sets import USER_WORD_TAGS
from korean_tok.support import hangul
from korean_tok.vocabulary import scripts, suspects

pytestmark = pytest.mark.browser

# Holds each answer to /api/tokenize back until the test calls release(text).
HOLD_ANSWERS = """() => {
  const realFetch = fetch;
  const gates = {};
  window.fetch = async (path, options) => {
    if (!options) return realFetch(path);
    const gate = Promise.withResolvers();
    const done = Promise.withResolvers();
    gates[JSON.parse(options.body).text] = { gate, done };
    const answer = await (await realFetch(path, options)).json();
    await gate.promise;
    setTimeout(done.resolve);
    return { json: () => answer };
  };
  window.listAsked = () => Object.keys(gates);
  window.release = (text) => (gates[text].gate.resolve(), gates[text].done.promise);
}"""


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def find_box(page, row, index):
    return page.locator(f"[data-row='{row}'] [data-index='{index}']")


def measure_box(page, row, index):
    """Return the left and right edges of a box."""
    attributes = "rect => [rect.x.baseVal.value, rect.x.baseVal.value + rect.width.baseVal.value]"
    return find_box(page, row, index).locator("rect").first.evaluate(attributes)


def compose(page, text):
    """Show a syllable that is not finished yet, as an input method does."""
    composition = {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
    page.context.new_cdp_session(page).send("Input.imeSetComposition", composition)


def list_matches(page):
    page.wait_for_selector("#matches:not(.stale)")
    return page.locator("#match-rows .token").all_text_contents()


def read_tree(page):
    """Return the tree of merges as nested lists: a token, its rank, and its two parts."""
    return page.locator(".tree > li").evaluate(
        """function read(item) {
          const [token, rank, parts] = item.children;
          if (!parts) return token.textContent;
          return [token.textContent, Number(rank.textContent), ...[...parts.children].map(read)];
        }"""
    )


def save_picture(page, kind, folder):
    page.wait_for_selector("#result:not(.stale)")
    with page.expect_download() as download:
        page.click(f"#save-{kind}")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / f"korean-tok.{kind}"


# Typing.


def test_the_rows_follow_an_input_method(open_page, url):
    page = open_page(make_link(url, text=""))
    page.focus("#text")
    page.evaluate("""() => {
      window.events = [];
      for (const type of ["compositionstart", "compositionend"]) {
        addEventListener(type, () => events.push(type));
      }
    }""")
    # The keys ㅂ ㅏ ㄷ ㅏ. The ㄷ first closes 받, and then moves on to the next syllable.
    for stage in ("ㅂ", "바", "받"):
        compose(page, stage)
        assert read_row(page, 0) == [stage]
    assert page.evaluate("events") == ["compositionstart"]  # redrawing did not break it off
    page.keyboard.insert_text("바")
    compose(page, "다")
    assert read_row(page, 1) == ["바다"]
    page.keyboard.insert_text("다")
    assert (page.input_value("#text"), read_row(page, 1)) == ("바다", ["바다"])
    assert page.evaluate("events") == ["compositionstart", "compositionend"] * 2


def test_a_slow_answer_does_not_replace_a_newer_one(open_page, url):
    page = open_page(make_link(url, text="가"))
    assert read_row(page, 1) == ["가"]
    page.evaluate(HOLD_ANSWERS)
    page.fill("#text", "아버")
    page.fill("#text", "바다")
    expect(page.locator("#save-png")).to_be_disabled()
    page.evaluate("release('바다')")
    assert read_row(page, 1) == ["바다"]
    page.evaluate("release('아버')")
    assert read_row(page, 1) == ["바다"]


def test_fast_typing_makes_no_queue_at_the_server(open_page, url):
    page = open_page(make_link(url, text="가"))
    assert read_row(page, 1) == ["가"]
    page.evaluate(HOLD_ANSWERS)
    for text in ("아", "버", "지", "바다"):
        page.fill("#text", text)
    page.evaluate("release('아')")
    assert page.evaluate("listAsked()") == ["아", "버", "바다"]
    page.evaluate("release('바다')")
    assert read_row(page, 1) == ["바다"]


def test_rows_are_aligned_marked_and_counted(open_page, url):
    page = open_page(make_link(url, text="아버지가 똠"))
    assert read_row(page, 0) == ["아버지", "가", "똠"]
    assert read_row(page, 1) == ["아버", "지가", "␣", "EB", "98", "A0"]
    # 아버지가 starts and ends at the same place in both rows, and so does 똠.
    assert measure_box(page, 0, 0)[0] == measure_box(page, 1, 0)[0]
    assert measure_box(page, 0, 1)[1] == measure_box(page, 1, 1)[1]
    assert measure_box(page, 0, 2) == [measure_box(page, 1, 3)[0], measure_box(page, 1, 5)[1]]

    row = page.locator("[data-row='1']")
    assert "6 tokens · 2.67 bytes/token" in row.text_content()
    assert row.locator(".wrong-cut:not(.stem)").count() == row.locator(".wave").count() == 1
    assert page.locator("[data-row='3'] :is(.wrong-cut, .wave)").count() == 0
    assert "NNGcommon nounJKSsubject particle" in page.text_content("#tags")
    assert "MeCab's. It is the reference here, but it can be wrong" in page.inner_text(".legend")


def test_pointing_lights_the_same_text_in_every_row(open_page, url):
    page = open_page(make_link(url, text="아버지가 바다"))
    find_box(page, 1, 1).hover()
    assert page.inner_text("#pointed") == (
        "지가 · toy, id 271 · 아버지 (common noun) + 가 (subject particle)"
    )
    lit = page.locator(".outline").evaluate_all("all => all.map(rect => rect.x.baseVal.value)")
    assert lit[:3] == [measure_box(page, *place)[0] for place in [(0, 0), (0, 1), (1, 1)]]
    assert lit[-1] == measure_box(page, 3, 0)[0]
    assert max(lit) < measure_box(page, 1, 2)[0]


def test_each_example_can_be_chosen(open_page, url):
    page = open_page(url)
    buttons = page.locator("#examples button").all()
    assert len(buttons) == 6
    for button in buttons:
        button.click()
        first_morpheme = read_row(page, 0)[0]
        assert page.input_value("#text").startswith(first_morpheme)
        assert page.locator("#examples [aria-pressed=true]").inner_text() == button.inner_text()


def test_back_brings_back_what_an_example_replaced(open_page, url):
    page = open_page(url)
    page.fill("#text", "바다")
    page.locator("#examples button").last.click()
    page.go_back()
    expect(page.locator("#text")).to_have_value("바다")


def test_separate_jamo_are_pointed_out(open_page, url):
    page = open_page(make_link(url, text="한글 ㅋㅋ"))
    expect(page.locator("#jamo-warning")).to_be_hidden()
    page.fill("#text", hangul.decompose("한글"))
    expect(page.locator("#jamo-warning")).to_be_visible()


def test_a_long_text_is_drawn_as_it_is_scrolled_to(open_page, url):
    page = open_page(make_link(url, text=" ".join(SAMPLE) + " 마지막"))
    assert "마지막" not in read_row(page, 0)
    page.locator(".legend").scroll_into_view_if_needed()
    expect(page.locator("[data-row='0'] .box").last).to_contain_text("마지막")


def test_a_box_that_is_longer_than_a_line_goes_on_in_the_next(open_page, url):
    page = open_page(make_link(url, text="abcdefghij" * 2), width=390)
    first, second = read_row(page, 3)
    assert first.endswith("…") and second.startswith("…")
    assert first[:-1] + second[1:] == "abcdefghij" * 2


def test_a_text_past_the_limit_is_refused_and_kept(open_page, url):
    page = open_page(url)
    page.fill("#text", "가" * 10_001)
    assert "10,001 characters, and the page takes up to 10,000" in page.inner_text("#text-error")
    assert len(page.input_value("#text")) == 10_001
    expect(page.locator("#save-svg")).to_be_disabled()
    page.fill("#text", "바다")
    assert (read_row(page, 1), page.inner_text("#text-error")) == (["바다"], "")


def test_the_page_says_when_the_server_has_gone_and_goes_on_when_it_is_back(open_page, serve, toy):
    viewer = serve({"before": toy})
    page = open_page(viewer.url)
    viewer.close()
    expect(page.locator("#alerts")).to_contain_text("The server has stopped")
    page.fill("#text", "바다")

    serve({"after": toy}, port=int(viewer.url.split(":")[2].strip("/")))
    expect(page.locator("#systems dt")).to_have_text("after", timeout=15_000)
    assert (read_row(page, 1), page.inner_text("#alerts")) == (["바다"], "")


# Looking inside.


def test_a_token_shows_its_id_bytes_spelling_and_merges(open_page, url):
    page = open_page(make_link(url, text="가 바다"))
    find_box(page, 1, 1).click()
    expect(page.locator("#details-title")).to_have_text(f"␣바다id {SPACE_BADA}toy")
    assert page.inner_text("#details .spelling") == "Ġë°Ķëĭ¤"
    byte_cells = page.locator(".bytes tr:nth-child(2) td").all_text_contents()
    assert bytes.fromhex("".join(byte_cells)) == " 바다".encode()
    ba = ["바", 2, ["EB B0", 1, "EB", "B0"], "94"]
    da = ["다", 4, ["EB 8B", 3, "EB", "8B"], "A4"]
    assert read_tree(page) == ["␣바다", 6, "␣", ["바다", 5, ba, da]]

    page.locator(".tree button", has_text=re.compile("^바다$")).click()
    expect(page.locator("#details-title")).to_contain_text(f"id {BADA}")


def test_searching_and_filtering_a_vocabulary(open_page, url):
    page = open_page(url)
    page.click("[data-view=vocabulary]")
    assert (list_matches(page)[:2], page.inner_text("#match-count")) == (
        ["바", "다"],
        "1–50 of 274",
    )
    page.click("#next")
    expect(page.locator("#match-count")).to_have_text("51–100 of 274")

    for search, expected in [
        ("바다", ["바다", "␣바다"]),
        ("Ġë°Ķëĭ¤", ["␣바다"]),
        (str(BADA), ["바다"]),
        ("없음", []),
    ]:
        page.fill("#search", search)
        assert list_matches(page) == expected
    page.fill("#search", "바")
    compose(page, "ㄷ")
    assert (page.input_value("#search"), list_matches(page)) == ("바ㄷ", ["바", "바다", "␣바다"])

    page.fill("#search", "")
    page.fill("#min", "2")
    page.locator("#scripts button", has_text="Hangul").click()
    assert list_matches(page) == ["바다", "␣바다", "아버", "지가"]
    page.locator("#scripts button", has_text="All").click()
    page.check("#suspects")
    assert list_matches(page) == ["010-1234"]
    assert "phone number" in page.inner_text("#match-rows")
    page.click("#match-rows button")
    expect(page.locator("#details-title")).to_contain_text(f"id {PHONE}")


# Taking it away.


def test_a_link_restores_the_text_and_the_view(open_page, url):
    def copy_link(page):
        page.click("#copy-link")
        expect(page.locator("#copy-link")).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    text = "바다 #1 & a+b=100%\n😀"
    page = open_page(url, permissions=["clipboard-read", "clipboard-write"])
    page.fill("#text", text)
    tokens = read_row(page, 1)
    find_box(page, 1, 0).click()
    restored = open_page(copy_link(page))
    assert (restored.input_value("#text"), read_row(restored, 1)) == (text, tokens)
    expect(restored.locator("#details-title")).to_contain_text(f"id {BADA}")
    assert restored.inner_text("#pointed").startswith("바다 · toy")

    page.click("[data-view=vocabulary]")
    page.select_option("#system", "small")
    page.select_option("#order", "longest")
    page.fill("#search", "다")
    page.fill("#max", "2")
    matches = list_matches(page)
    page.wait_for_url(re.compile("max=2"))  # the address bar has the same link
    assert list_matches(open_page(page.url)) == matches != []

    page.go_back()
    assert (page.input_value("#text"), read_row(page, 1)) == (text, tokens)


def test_a_link_to_a_tokenizer_that_is_not_there_says_so(open_page, url):
    page = open_page(make_link(url, view="vocabulary", system="other"))
    assert "This link is about other" in page.inner_text("#notice")


def test_the_saved_picture(open_page, url, tmp_path):
    from matplotlib.image import imread

    page = open_page(make_link(url, text="아버지가 바다\n\uffff"), width=390, color_scheme="dark")
    picture = ElementTree.parse(save_picture(page, "svg", tmp_path)).getroot()
    texts = {"".join(text.itertext()): text for text in picture.findall(".//{*}text")}
    assert {"MeCab", "toy", "아버", "지가", "␣바다", "subject particle"} <= texts.keys()
    assert texts["아버"].get("fill") == "rgb(28, 33, 40)"  # dark on light, though the page is dark

    pixels = imread(save_picture(page, "png", tmp_path))
    assert pixels.shape[:2] == (2 * int(picture.get("height")), 2 * int(picture.get("width")))
    colours = {
        bytes(pixel).hex()
        for pixel in (pixels[..., :3] * 255).round().astype("uint8")[::2].reshape(-1, 3)
    }
    assert {"ffffff", "d4e6fc", "c4320a"} <= colours  # the paper, a noun and a wrong cut


def test_a_picture_too_tall_for_a_png_is_refused(open_page, url):
    page = open_page(make_link(url, text="가\n" * 60))
    page.wait_for_selector("#result:not(.stale)")
    page.click("#save-png")
    assert "too tall for a PNG" in page.inner_text("#notice")
    page.fill("#text", "가")
    expect(page.locator("#notice")).to_be_hidden()


# For everyone.


def test_markup_stays_text(open_page, serve, toy, tmp_path):
    page = open_page(make_link(serve({MARKUP: toy}).url, text=MARKUP))
    assert read_row(page, 1) == [MARKUP]
    find_box(page, 1, 0).click()
    expect(page.locator("#details-title")).to_have_text(f"{MARKUP}id {MARKUP_ID}{MARKUP}")
    assert page.inner_text("#pointed").startswith(f"{MARKUP} · {MARKUP}")

    picture = ElementTree.parse(save_picture(page, "svg", tmp_path)).getroot()
    tags = {element.tag.partition("}")[2] for element in picture.iter()}
    assert tags == {"svg", "g", "rect", "path", "text", "tspan"}

    page.click("[data-view=vocabulary]")
    page.fill("#search", MARKUP)
    assert list_matches(page) == [MARKUP]
    assert page.locator("img").count() == 1  # the logo


def test_the_keyboard_alone_is_enough(open_page, url):
    def tab_to(element_id):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == element_id:
                return
        raise AssertionError(f"Tab does not reach {element_id}")

    page = open_page(make_link(url, text="아버지가 바다"))
    page.wait_for_selector("#result:not(.stale)")
    tab_to("save-png")
    tab_to("rows")
    for key, pointed in [
        ("ArrowRight", "아버지 · MeCab"),
        ("ArrowRight", "가 · MeCab"),
        ("ArrowDown", "지가 · toy"),
        ("End", "␣바다 · toy"),
    ]:
        page.keyboard.press(key)
        assert page.inner_text("#pointed").startswith(pointed)
    page.keyboard.press("Enter")
    expect(page.locator("#details")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()
    expect(page.locator("#rows")).to_be_focused()


def test_an_arrow_key_does_nothing_where_there_are_no_tokens(open_page, serve):
    page = open_page(make_link(serve(str.split).url, text=" "))
    assert read_row(page, 1) == []
    page.press("#rows", "ArrowRight")  # open_page fails the test if this throws


@pytest.mark.parametrize("view", ["text", "vocabulary"])
def test_nothing_is_wider_than_a_phone(open_page, serve, toy, view):
    label = "a-very-long-name-" * 5
    state = {
        "view": view,
        "text": f"{SAMPLE[0]} {MARKUP}",
        "tokenId": MARKUP_ID,
        "tokenSystem": label,
    }
    page = open_page(make_link(serve({label: toy}).url, order="longest", **state), width=390)
    page.wait_for_selector("#details")
    page.wait_for_selector(".card:not(.stale) :is(.box, td.number)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    rights = "all => all.map(token => token.getBoundingClientRect().right)"
    assert 0 < max(page.locator(".box, #match-rows .token").evaluate_all(rights)) < 390


def test_the_page_follows_the_browsers_language_and_colours(open_page, url):
    page = open_page(make_link(url, text="아버지"), locale="ko-KR", color_scheme="dark")
    assert (page.get_attribute("html", "lang"), page.inner_text("#copy-link")) == (
        "ko",
        "링크 복사",
    )
    expect(page.locator("#tags")).to_have_text("NNG일반 명사")
    expect(page.locator("#result")).to_have_css("background-color", "rgb(13, 17, 23)")

    page.fill("#text", "아버")
    page.click("#other-language")
    expect(page.locator("#copy-link")).to_have_text("Copy link")
    assert read_row(page, 1) == ["아버"]


def test_both_languages_have_all_the_words(open_page, url):
    page = open_page(url)
    list_keys = """async (name) => {
      const { default: words } = await import(`/page/${name}.js`);
      const listInner = (key, value) => Object.keys(value).map((inner) => `${key}.${inner}`);
      return Object.entries(words).flatMap(([key, value]) => {
        return typeof value === "object" ? listInner(key, value) : key;
      });
    }"""
    keys = page.evaluate(list_keys, "english")
    assert page.evaluate(list_keys, "korean") == keys
    assert {f"tagNames.{tag}" for tag in USER_WORD_TAGS} <= set(keys)
    assert {f"scripts.{script}" for script in scripts._PATTERN_BY_SCRIPT} <= set(keys)
    text_kinds = suspects._RANK_BY_KIND.keys() - {"unreachable", "not found", "rare"}
    assert {f"suspects.{kind}" for kind in text_kinds} <= set(keys)
    used = "all => all.map(element => element.dataset.text ?? element.dataset.label)"
    assert set(page.locator("[data-text], [data-label]").evaluate_all(used)) <= set(keys)
