"""Corpora from web servers on loopback, which answer in the many ways that HTTP allows."""

import base64
import contextlib
import email.utils
import gzip
import http.server
import threading
import time

import pytest
from support import read, varied_lines

import korean_tok as kt

LINES = varied_lines(30)
BODY = "\n".join(LINES).encode()
LOGIN = "Basic " + base64.b64encode(b"me:p@ss").decode()


@contextlib.contextmanager
def answering(answer):
    """`answer(request)` gives the status, the headers and the body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.start = int(self.headers["Range"].removeprefix("bytes=").partition("-")[0])
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/a.txt"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def send_range(body, start, *, most=None, total=None):
    part = body[start:][:most]
    if not part:
        return 416, {"Content-Range": f"bytes */{len(body)}"}, b""
    span = f"bytes {start}-{start + len(part) - 1}/{total or len(body)}"
    return 206, {"Content-Range": span}, part


def send_whole(body, start):
    return 200, {}, body


@pytest.mark.parametrize("total", [None, "*"])
def test_a_server_that_sends_little_at_a_time(pauses, total):
    with answering(lambda request: send_range(BODY, request.start, most=100, total=total)) as url:
        assert read(url)[0] == LINES
    assert pauses == []


def test_a_range_that_starts_earlier_than_was_asked():
    with answering(lambda request: send_range(BODY, max(request.start - 7, 0), most=500)) as url:
        assert read(url)[0] == LINES


def test_a_server_that_sends_only_the_first_part_is_refused():
    with (
        answering(lambda request: send_range(BODY, 0, most=100, total="*")) as url,
        pytest.raises(kt.InputError, match="does not send the bytes from 100 on"),
    ):
        read(url)


@pytest.mark.parametrize(
    ("send", "old", "new"),
    [
        (send_range, BODY, BODY + b"more"),
        (send_range, BODY, BODY[:50]),
        (send_range, gzip.compress(BODY), gzip.compress(BODY[:2001])),
        (send_whole, BODY, BODY[:-9]),
        (send_whole, BODY, BODY.replace(b"0", b"9")),
    ],
    ids=["longer", "shorter", "gzip", "no ranges", "same length"],
)
def test_a_file_with_no_etag_that_changes_between_attempts(send, old, new):
    requests = []

    def answer(request):
        requests.append(request)
        if len(requests) > 2:  # the first asks for the size, and the second is cut off
            return send(new, request.start)
        status, headers, body = send(old, request.start)
        return status, headers | {"Content-Length": len(body)}, body[:200]

    with answering(answer) as url, pytest.raises(kt.InputError) as error:
        read(url)
    assert str(error.value).startswith(f"{url}: the file changed on the server")


def test_a_file_that_changes_between_two_readings():
    etags = iter("1122222")
    with (
        answering(lambda request: (200, {"ETag": next(etags)}, BODY)) as url,
        pytest.raises(kt.InputError, match="changed on the server"),
    ):
        kt.count(url)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(pauses, monkeypatch, status, as_date):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    value = email.utils.formatdate(1e9 + 6, usegmt=True) if as_date else 6
    answers = [(status, {"Retry-After": value}, b"")]
    with answering(lambda request: answers.pop() if answers else (200, {}, BODY)) as url:
        assert read(url)[0] == LINES
    assert pauses == [6]


def test_a_wait_of_hours_is_left_to_the_user(pauses):
    with (
        answering(lambda request: (429, {"Retry-After": 7200}, b"")) as url,
        pytest.raises(kt.InputError, match="Try again in 7,200 s"),
    ):
        read(url)
    assert pauses == []


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_password_follows_redirects_on_its_own_site(status):
    def answer(request):
        if request.headers["Authorization"] != LOGIN:
            return 401, {}, b""
        if request.path.count("/moved") < 2:
            return status, {"Location": f"/moved{request.path}"}, b""
        return send_range(BODY, request.start)

    with answering(answer) as url:
        assert read(url.replace("//", "//me:p%40ss@"))[0] == LINES


def test_a_password_goes_to_no_other_site():
    logins = set()

    def answer(request):
        logins.add(request.headers["Authorization"])
        return 200, {}, BODY

    with answering(answer) as other, answering(lambda _: (302, {"Location": other}, b"")) as url:
        assert read(url.replace("//", "//me:p%40ss@"))[0] == LINES
    assert logins == {None}
