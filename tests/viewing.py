"""Helpers for the tests of `view`: a tokenizer to work out by hand, and ways to use the page."""

import http.client
import json
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from support import make_byte_level

MARKUP = "<img/src=x/onerror=alert(1)>&amp;</svg>"
# The tokens of `build_toy` that tests name. A byte's id is its value.
BA, DA, BADA, SPACE_BADA, ABEO, JIGA, PHONE, MARKUP_ID = 257, 259, 260, 261, 270, 271, 272, 273


def build_toy():
    """A byte-level BPE that has 바다, and that cuts 아버지가 wrongly, as 아버 and 지가."""
    texts = ["바", "다", "바다", " 바다", "아", "버", "지", "가", "아버", "지가", "010-1234"]
    learnt = []
    for text in [*texts, MARKUP]:
        if len(text) == 1:
            learnt.append(text.encode()[:2])
        learnt.append(text)
    return make_byte_level(*learnt, pattern=r" ?\S+|\s")


def request(url, path, body=None, **headers):
    """Send `path` just as it is. A `body` that is not bytes is sent as JSON."""
    if body is not None and not isinstance(body, bytes):
        body = json.dumps(body).encode()
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        content = response.read()
    finally:
        connection.close()
    is_json = response.headers["Content-Type"] == "application/json"
    return SimpleNamespace(
        status=response.status,
        headers=response.headers,
        content=json.loads(content) if is_json else content.decode(),
    )


def tokenize(url, text):
    response = request(url, "/api/tokenize", {"text": text})
    assert response.status == 200, response.content
    return response.content


def check_against_tokenize(url, tokenizers, text):
    """`tokenizers` are those of the server's first rows."""
    rows = tokenize(url, text)["systems"][: len(tokenizers)]
    for row, tokenizer in zip(rows, tokenizers, strict=True):
        expected = tokenizer.tokenize(text)
        assert row["ids"] == expected.ids == tokenizer.encode(text), row["name"]
        assert row["tokens"] == expected.tokens, row["name"]
        assert list(map(tuple, row["offsets"])) == expected.offsets, row["name"]


def make_link(url, **state):
    return f"{url}#{urlencode(state)}"


def read_row(page, number):
    """Return the tokens that the page has drawn in a row, once it is up to date. MeCab's is 0."""
    page.wait_for_selector("#result:not(.stale)")
    return page.locator(f"[data-row='{number}'] .box > text:last-child").all_text_contents()
