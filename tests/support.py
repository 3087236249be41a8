"""Helpers that several test modules share. All text here is model-written."""

import contextlib
import http.server
import threading
from pathlib import Path

from hypothesis import strategies as st

from korean_tok.corpus import columns, sources, texts
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.jobs import executors, planning
from korean_tok.support.shipped import read_sample_lines
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tiktoken_file import convert_ranks
from korean_tok.tokenizer.patterns import GPT2

STORED = Path(__file__).parent / "stored"
SAMPLE = read_sample_lines()
AWKWARD = [
    "어제  도와줘서\t고마웠어 ",
    "첫째\u2028둘째",
    "가\x00나",
    "가ೱ나",
    "대박ㅋㅋ ㅠㅠ",
    "\uf914 \u1100\u1161\u11bc물이 가\u11a8",
    " 에듀 콜라비 영치기 영차",
    "\r\n\x1f 😀<|endoftext|>끝",
    "",
    "  ",
]
any_text = st.text(
    st.sampled_from("가나다학교에서했 \t\n\0\x1f\xa0aZ1.'ㅋ\u1100\u1161\u11a8😀é"), max_size=30
)


def read(*paths, **options):
    """The texts of some files, and the account of reading them."""
    reading = Reading(ReadOptions(**options))
    found = sources.find(paths, reading)
    return [text for source in found for text in texts.read(source, reading)], reading


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def rows_of(counts):
    return counts.to_arrow().to_pylist()


def learnt_texts(tokenizer):
    return {token.text for token in tokenizer.tokens.values() if token.kind == "text"} - {None}


def make_byte_level(*tokens, pattern=GPT2):
    """A byte-level BPE. The 256 bytes come first, so `tokens` get the ids from 256 on."""
    surfaces = [bytes([byte]) for byte in range(256)]
    surfaces += [token.encode() if isinstance(token, str) else token for token in tokens]
    ranks = {surface: rank for rank, surface in enumerate(surfaces)}
    return StockTokenizer(convert_ranks(ranks, pattern, {}), "mine")


def varied_lines(number):
    """Distinct lines, so that none is counted as a copy of another."""
    return [f"{SAMPLE[i % len(SAMPLE)]} {i}번 {SAMPLE[i * 7 % 59]}" for i in range(number)]


@contextlib.contextmanager
def serving(answer, *, ranges=True):
    """A server on loopback. `answer(path)` gives a body, a body and headers, a status, or None.

    Headers may go with a status too. A Content-Length among the headers replaces the true one, and
    None there leaves it out.
    """

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            found = answer(self.path)
            body, headers = found if isinstance(found, tuple) else (found, {})
            status = 404 if body is None else body if isinstance(body, int) else 200
            body = body if status == 200 else b""
            if ranges and status == 200 and (wanted := self.headers.get("Range")):
                start, end = wanted.removeprefix("bytes=").split("-")
                part = body[int(start) : int(end or len(body)) + 1]
                span = f"bytes {start}-{int(start) + len(part) - 1}/{len(body)}"
                status, body, headers = 206, part, {"Content-Range": span} | headers
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_POST = respond

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def small_units(monkeypatch, size):
    """Divide even a small corpus into many units of work, of about so many bytes."""
    monkeypatch.setattr(planning, "choose_work_unit_size", lambda *given, **named: size)
    monkeypatch.setattr(executors, "MIN_POOL_BYTES", 0)
    monkeypatch.setattr(columns, "COLUMN_BYTES", size)
    monkeypatch.setattr(columns, "_TOO_SMALL", 0)
