"""Downloading named files, and reading a URL as a file, from servers on loopback."""

import hashlib
import io
import socket
import time

import pytest
from support import serving

import korean_tok as kt
from korean_tok.support import downloads
from korean_tok.support.web import WebFile

BODY = b"0123456789"
CUT_SHORT = (BODY[:4], {"Content-Length": len(BODY)})


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def serve_in_turn(*answers, ranges=True):
    remaining = list(answers)
    return serving(lambda path: remaining.pop(0), ranges=ranges)


def test_downloads_are_checked_and_cached():
    def fetch(url, *, offline=False):
        digest = hashlib.sha256(b"right").hexdigest()
        return downloads.fetch("x", "gold/x", url, digest, offline=offline)

    with serving({"/good": b"right", "/bad": b"wrong"}.get) as address:
        with pytest.raises(kt.InputError, match="wrong checksum"):
            fetch(f"{address}/bad")
        with pytest.raises(kt.InputError, match="download failed"):
            fetch(f"{address}/gone")
        with pytest.raises(kt.InputError, match="offline"):
            fetch(f"{address}/good", offline=True)
        fetch(f"{address}/good").write_bytes(b"damaged in the cache")
        fetch(f"{address}/good")
    assert fetch("", offline=True).read_bytes() == b"right"


def test_seeking_asks_for_a_range():
    with serving({"/%EA%B0%80?a=1": BODY}.get) as address, WebFile(f"{address}/가?a=1") as file:
        assert file.size == 10
        assert file.seekable()
        assert file.seek(-3, io.SEEK_END) == 7
        assert file.read(2) == b"78"
        assert file.seek(-5, io.SEEK_CUR) == file.tell() == 4
        assert file.read() == b"456789"
        with pytest.raises(OSError, match="too short"):
            file.seek(-11, io.SEEK_END)


def test_a_broken_download_goes_on_where_it_stopped(pauses):
    with serve_in_turn(CUT_SHORT, 503, BODY, ranges=False) as address, WebFile(address) as file:
        assert not file.seekable()
        assert file.read() == BODY
    assert pauses == [0.3, 1]


def test_a_file_that_changes_midway_is_refused():
    changed = (BODY, {"ETag": "new"})
    with (
        serve_in_turn(CUT_SHORT, changed, ranges=False) as address,
        pytest.raises(OSError, match="the file changed"),
    ):
        WebFile(address).read()


@pytest.mark.parametrize(("status", "expected_pauses"), [(503, [0.3, 1, 3]), (404, [])])
def test_only_passing_errors_are_retried(pauses, status, expected_pauses):
    with serving(lambda path: status) as address, pytest.raises(OSError, match=str(status)):
        WebFile(address)
    assert pauses == expected_pauses


def test_a_host_that_never_answered_is_not_retried(pauses):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(OSError, match="URLError"):
            WebFile(f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert pauses == []


def test_an_empty_file_has_no_first_byte_to_ask_for():
    with serve_in_turn(416) as address, WebFile(address) as file:
        assert file.size == 0
        assert file.read() == b""
