"""Starting and stopping the server, and what it refuses."""

import signal
import socket
import subprocess
import sys
import webbrowser
from urllib.parse import urlsplit

import psutil
import pytest
from viewing import BADA, request, tokenize

import korean_tok as kt
from korean_tok.viewer.app import MAX_CHARACTERS


def get_port(url):
    return urlsplit(url).port


def test_the_command_prints_its_address_and_ends_at_ctrl_c(small, tmp_path):
    small.save(tmp_path / "mine")
    arguments = ["view", "내 것=mine", "mecab", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "korean_tok", *arguments],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # A test that is run in the background would pass on that Ctrl-C is to be ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            url = process.stdout.readline().removesuffix("\n")
            names = [row["name"] for row in tokenize(url, "바다")["systems"]]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "Press Ctrl-C to stop.\n")
    assert process.returncode == 0
    assert url == f"http://127.0.0.1:{get_port(url)}/"
    assert names == ["내 것", "mecab"]


@pytest.mark.skipif(sys.platform == "darwin", reason="only root may list connections")
def test_it_listens_on_loopback_only(url):
    assert {
        found.laddr.ip
        for found in psutil.net_connections()
        if found.status == "LISTEN" and found.laddr.port == get_port(url)
    } == {"127.0.0.1"}


def test_with_no_systems_it_shows_those_of_reproduce(serve, data, tmp_path):
    (tmp_path / "words.txt").write_text("지가바다\n", "utf-8")
    viewer = serve(None, user_dict=tmp_path / "words.txt")
    text = "창가에서 나비를 기다린다."
    rows = tokenize(viewer.url, text)["systems"]
    names = ["polyglot", "mecab+polyglot", "mecab-vocab", "koalpaca", "polyglot-ko"]
    assert [row["name"] for row in rows] == names

    kt.reproduce(output=tmp_path / "out", test_texts=["바다"])
    for row in rows[0], rows[2]:
        assert row["ids"] == kt.load(tmp_path / "out" / row["name"]).encode(text)

    # The rows that run MeCab have the user's words too. Without them, 바다 would be a morpheme.
    assert tokenize(viewer.url, "지가바다")["systems"][2]["tokens"] == ["지", "가", "바", "다"]


def test_a_taken_port_is_refused_and_a_closed_one_is_free(serve, toy, cli):
    viewer = serve(toy)
    port = get_port(viewer.url)
    error = cli("view", "mecab", "--port", port, "--no-browser", status=2).err
    assert error.startswith(f"error: cannot listen on port {port}: Address already in use.")

    viewer.close()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    with pytest.raises(kt.InputError, match="no such tokenizer"):
        serve("no such thing", port=port)
    assert serve(toy, port=port).url == viewer.url


def test_with_no_port_a_second_server_finds_a_free_one(serve, toy):
    assert serve(toy, port=None).url != serve(toy, port=None).url


def test_the_browser_is_opened_unless_that_is_declined(toy, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    with kt.view(toy, port=0) as viewer, kt.view(toy, port=0, no_browser=True):
        assert opened == [viewer.url]


def test_a_notebook_shows_the_page(serve, toy):
    viewer = serve(toy)
    assert f'<iframe src="{viewer.url}"' in viewer._repr_html_()


def cut_into_overlapping_pairs(text):
    return [text[start : start + 2] for start in range(len(text) - 1)]


@pytest.mark.parametrize("function", [lambda text: ["one", "two"], cut_into_overlapping_pairs])
def test_a_function_whose_pieces_are_not_the_texts_is_refused_at_the_start(serve, function):
    with pytest.raises(kt.InputError, match="must return the pieces of a text"):
        serve(function)


def test_a_system_that_fails_later_is_named(serve):
    def fragile(text):
        if "!" in text:
            raise ValueError("too loud")
        return text.split()

    viewer = serve({"mine": fragile})
    response = request(viewer.url, "/api/tokenize", {"text": "바다!"})
    error = "mine failed on the text '바다!': ValueError('too loud')"
    assert (response.status, response.content) == (500, {"error": error})


@pytest.mark.parametrize("path", ["/", "/page/main.js", "/api/setup"])
@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),  # as through a forwarded port
        ("127.0.0.1", 200),
        ("example.com", 400),
        ("localhost.example.com", 400),
        ("127.0.0.1.example.com:80", 400),
    ],
)
def test_only_local_host_names_are_answered(url, path, host, status):
    assert request(url, path, Host=host).status == status


def test_another_site_is_refused(url):
    body = {"text": "바다"}
    assert request(url, "/api/tokenize", body, Origin=url.removesuffix("/")).status == 200
    assert request(url, "/api/tokenize", body, Origin="http://example.com").status == 403


@pytest.mark.parametrize(
    "path",
    ["/page/../app.py", "/page/..%2Fapp.py", "/page/%2Fetc%2Fpasswd", "/app.py", "/page/app.py"],
)
def test_no_path_that_a_request_names_is_read(url, path):
    assert request(url, path).status == 404


def test_the_page_may_load_nothing_from_elsewhere(url):
    assert request(url, "/").headers["Content-Security-Policy"].startswith("default-src 'self';")


@pytest.mark.parametrize("length", [MAX_CHARACTERS + 1, 100 * MAX_CHARACTERS])
def test_a_text_past_the_limit_is_refused(url, length):
    response = request(url, "/api/tokenize", {"text": "가" * length})
    assert response.status == 413
    assert "longer than 10,000 characters" in response.content["error"]


def test_the_limit_counts_characters(url):
    assert tokenize(url, "😀" * MAX_CHARACTERS)["bytes"] == 40_000


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff", {"text": 3}, {"txt": "a"}, {"text": "\ud800"}],
    ids=lambda body: ascii(body)[:20],
)
def test_a_wrong_request_gets_a_message(url, body):
    response = request(url, "/api/tokenize", body)
    assert (response.status, list(response.content)) == (400, ["error"])


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (f"0/tokens/{BADA}", 200),
        ("0/tokens/99999", 400),
        ("0/tokens?min=two", 400),
        ("0/tokens?order=best", 400),
        ("2/tokens", 404),  # an analyser
        ("9/tokens", 404),
    ],
)
def test_questions_about_a_vocabulary_are_checked(url, path, status):
    assert request(url, f"/api/systems/{path}").status == status
