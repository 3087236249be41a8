"""A URL as a stream of bytes that survives a server's passing failures.

pooch and fsspec's HTTP reader were tried for this. pooch brings 7 MB of dependencies, writes the
whole file before any is read, and starts again from the first byte after a failure. fsspec needs
Content-Length and Range, and by default ignores proxies. urllib honours the proxy variables.
"""

import base64
import http.client
import io
import string
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from typing import Any

TIMEOUT = 5  # seconds without an answer before a host counts as out of reach
RETRIED = (408, 429, 500, 502, 503, 504)
_STALL = 60  # seconds without a byte, from a host that has answered before
_FAILURES = (OSError, http.client.HTTPException)


def pauses() -> Iterator[float]:
    """The seconds to wait before each attempt."""
    yield from (0, 0.3, 1, 3)


class WebFile(io.RawIOBase):
    """After a failure it asks for the rest, or skips to it where the server takes no ranges."""

    def __init__(self, url: str, *, timeout: float = _STALL) -> None:
        self._url, self._timeout, self._at = url, timeout, 0
        self._response: Any = None
        self._version: tuple[str | None, str | None] | None = None
        self._takes_ranges = False
        self.size: int | None = None
        self._retried(None)

    def _request(self) -> urllib.request.Request:
        headers = {"User-Agent": "korean-tok", "Range": f"bytes={self._at}-"}
        parts = urllib.parse.urlsplit(self._url)
        login, _, host = parts.netloc.rpartition("@")
        path, query = (urllib.parse.quote(part, string.punctuation) for part in parts[2:4])
        request = urllib.request.Request(
            urllib.parse.urlunsplit((parts.scheme, host, path, query, "")), headers=headers
        )
        if login:
            secret = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
            request.add_unredirected_header("Authorization", f"Basic {secret}")
        return request

    def _connect(self) -> None:
        response = urllib.request.build_opener().open(self._request(), timeout=self._timeout)
        version = response.headers["ETag"], response.headers["Last-Modified"]
        is_part = response.status == 206
        if self._version is None:
            total = response.headers.get("Content-Range", "").rpartition("/")[2]
            self._version, self._takes_ranges = version, is_part and total.isdecimal()
            self.size = int(total) if self._takes_ranges else None if is_part else response.length
        elif version != self._version:
            raise ValueError("the file changed on the server while it was being read")
        skip = 0 if is_part else self._at
        while skip:
            if not (skipped := len(response.read(min(skip, 1 << 20)))):
                raise http.client.IncompleteRead(b"")
            skip -= skipped
        self._response = response

    def _attempt(self, buffer: Any) -> int:
        if self.size is not None and self._at >= self.size:
            return 0
        if self._response is None:
            self._connect()
        if buffer is None:
            return 0
        size = int(self._response.readinto(buffer))
        if not size and len(buffer) and self._at < (self.size or 0):
            raise http.client.IncompleteRead(b"", (self.size or 0) - self._at)
        self._at += size
        return size

    def _retried(self, buffer: Any) -> int:
        for pause in pauses():
            if pause:
                time.sleep(pause)
            try:
                return self._attempt(buffer)
            except urllib.error.HTTPError as error:
                failure: Exception = error
                if error.code == 416 and not self._at:  # an empty file has no first byte
                    self.size = 0
                    return 0
                if error.code not in RETRIED:
                    break
            except ValueError as error:
                failure = error
                break
            except _FAILURES as error:
                failure = error
                if self._version is None:  # the host has never answered
                    break
            self._response = None
        raise OSError(f"{type(failure).__name__}: {failure}") from failure

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._retried(buffer)

    def seekable(self) -> bool:
        return self._takes_ranges

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self._at, self.size or 0)[whence]
        if target < 0:
            raise OSError("the file is too short")
        if target != self._at:
            self._at, self._response = target, None
        return target

    def tell(self) -> int:
        return self._at

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        super().close()
