"""Read a URL as a stream of bytes that survives a server's passing failures.

This is built on urllib, which honours the proxy variables. The usual libraries do not fit. pooch
brings 7 MB of dependencies, writes the whole file before any is read, and starts again from the
first byte after a failure. fsspec's HTTP reader needs Content-Length and Range, and by default
ignores proxies.
"""

import base64
import http.client
import io
import string
import time
import urllib.error
import urllib.parse
import urllib.request
from http import HTTPStatus
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)  # a time-out, a rate limit, server errors
_PAUSE_SECONDS = (0, 0.3, 1, 3)  # the wait before each attempt
_STALL_SECONDS = 60  # how long a host may send nothing before the attempt fails
_SKIP_BYTES = 1 << 20  # how much is read at once when skipping ahead


class WebFile(io.RawIOBase):
    """A read-only binary file behind a URL. Opening it makes the first request.

    After a failure it asks for the rest of the file with a Range header. If the server ignores
    that, it skips the bytes that were already read. Every failure that lasts is an `OSError`.

    Attributes:
        size: The file's size in bytes, or None if the server does not say.
    """

    def __init__(self, url: str, *, timeout: float = _STALL_SECONDS) -> None:
        self._url = url
        self._timeout = timeout
        self._position = 0
        self._response: http.client.HTTPResponse | None = None
        # The ETag and Last-Modified of the first answer. None until the host has answered.
        self._version: tuple[str | None, str | None] | None = None
        self._accepts_ranges = False
        self.size: int | None = None
        self._read_with_retries(None)

    def _make_request(self) -> urllib.request.Request:
        """Return a request for the file from the current position on."""
        parts = urllib.parse.urlsplit(self._url)
        login, _, host = parts.netloc.rpartition("@")
        # urllib sends only ASCII. Punctuation is kept, so that nothing is escaped twice.
        path = urllib.parse.quote(parts.path, safe=string.punctuation)
        query = urllib.parse.quote(parts.query, safe=string.punctuation)
        url = urllib.parse.urlunsplit((parts.scheme, host, path, query, ""))
        headers = {"User-Agent": "korean-tok", "Range": f"bytes={self._position}-"}
        request = urllib.request.Request(url, headers=headers)
        if login:  # `user:password@host`, which must not follow a redirect to another host
            secret = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
            request.add_unredirected_header("Authorization", f"Basic {secret}")
        return request

    def _record_size(self, response: http.client.HTTPResponse) -> None:
        """Learn the file's size from the first answer, and whether the server accepts ranges."""
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            self.size = response.length
            return
        # The header reads `bytes 0-99/100`, with `*` for a total that the server does not know.
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        if total.isdecimal():
            self._accepts_ranges = True
            self.size = int(total)

    def _connect(self) -> http.client.HTTPResponse:
        """Return a response whose next byte is the one at the current position."""
        # A new opener reads the proxy variables anew; `urlopen` would keep the first that it saw.
        opener = urllib.request.build_opener()
        response: http.client.HTTPResponse = opener.open(
            self._make_request(), timeout=self._timeout
        )
        version = (response.headers["ETag"], response.headers["Last-Modified"])
        if self._version is None:
            self._version = version
            self._record_size(response)
        elif version != self._version:
            raise ValueError("the file changed on the server while it was being read")
        if response.status != HTTPStatus.PARTIAL_CONTENT:  # it starts from the first byte
            _skip_bytes(response, self._position)
        return response

    def _read_once(self, buffer: "WriteableBuffer | None") -> int:
        if self.size is not None and self._position >= self.size:
            return 0
        if self._response is None:
            self._response = self._connect()
        if buffer is None:
            return 0
        bytes_read = self._response.readinto(buffer)
        bytes_left = (self.size or 0) - self._position
        if bytes_read == 0 and bytes_left > 0 and len(memoryview(buffer)) > 0:
            raise http.client.IncompleteRead(b"", bytes_left)
        self._position += bytes_read
        return bytes_read

    def _is_worth_retrying(self, failure: Exception) -> bool:
        if isinstance(failure, urllib.error.HTTPError):
            return failure.code in _RETRIED_STATUSES
        if isinstance(failure, ValueError):  # a malformed URL, or a file that changed
            return False
        # A host that has never answered is out of reach, and waiting would not help.
        return self._version is not None

    def _is_empty_file(self, failure: Exception) -> bool:
        """Whether the server refused a range from byte 0, which only an empty file lacks."""
        return (
            isinstance(failure, urllib.error.HTTPError)
            and failure.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
            and self._position == 0
        )

    def _read_with_retries(self, buffer: "WriteableBuffer | None") -> int:
        """Read into `buffer` and return the number of bytes. With no buffer, only connect."""
        for pause in _PAUSE_SECONDS:
            if pause:
                time.sleep(pause)
            try:
                return self._read_once(buffer)
            except (OSError, ValueError, http.client.HTTPException) as error:
                failure = error
            if self._is_empty_file(failure):
                self.size = 0
                return 0
            if not self._is_worth_retrying(failure):
                break
            self._response = None
        raise OSError(f"{type(failure).__name__}: {failure}") from failure

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        return self._read_with_retries(buffer)

    def seekable(self) -> bool:
        return self._accepts_ranges

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.size or 0}
        target = origins[whence] + offset
        if target < 0:
            raise OSError("the file is too short")
        if target != self._position:
            self._position = target
            self._response = None  # the next read connects from there
        return target

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        super().close()


def _skip_bytes(response: http.client.HTTPResponse, count: int) -> None:
    while count:
        skipped = response.read(min(count, _SKIP_BYTES))
        if not skipped:
            raise http.client.IncompleteRead(b"")
        count -= len(skipped)
