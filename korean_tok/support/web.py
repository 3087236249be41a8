"""Read a URL as a stream of bytes that survives a server's passing failures.

This is built on urllib, which honours the proxy variables. The usual libraries do not fit. pooch
brings 7 MB of dependencies, writes the whole file before any is read, and starts again from the
first byte after a failure. fsspec's HTTP reader needs Content-Length and Range, and by default
ignores proxies.
"""

import base64
import email.utils
import http.client
import io
import re
import string
import time
import urllib.error
import urllib.parse
import urllib.request
import zlib
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from korean_tok.support.progress import log

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)  # a time-out, a rate limit, server errors
_PAUSE_SECONDS = (0.3, 1, 3)  # the wait before each further attempt
_LONGEST_PAUSE_SECONDS = 600  # that a server may ask for
_STALL_SECONDS = 60  # how long a host may send nothing before the attempt fails
_SKIP_BYTES = 1 << 20  # how much is read at once when skipping ahead
# As in `bytes 0-99/100`, with `*` for what the server does not know or does not send.
_CONTENT_RANGE = re.compile(r"bytes[ =](?:(\d+)-\d*|\*)/(?:(\d+)|\*)")


class ChangedOnServerError(OSError):
    """An answer is of another version of the file than the earlier ones were."""

    def __init__(self) -> None:
        super().__init__("the file changed on the server while it was being read")


def _is_same_site(old_url: str, new_url: str) -> bool:
    """Whether a redirect stays on its host and port, or only moves from HTTP to HTTPS."""
    default_ports = {"http": 80, "https": 443}
    old = urllib.parse.urlsplit(old_url)
    new = urllib.parse.urlsplit(new_url)
    old_service = (old.scheme, old.port or default_ports.get(old.scheme))
    new_service = (new.scheme, new.port or default_ports.get(new.scheme))
    is_upgrade = old_service == ("http", 80) and new_service == ("https", 443)
    return old.hostname == new.hostname and (old_service == new_service or is_upgrade)


class _RedirectHandler(urllib.request.HTTPRedirectHandler):
    """Follows a redirect, and takes the password along only if it stays on the same site."""

    def redirect_request(self, req: Any, *more: Any, **named: Any) -> Any:
        request = super().redirect_request(req, *more, **named)
        login = req.get_header("Authorization")
        if request and login and _is_same_site(req.full_url, request.full_url):
            request.add_unredirected_header("Authorization", login)
        return request


def _parse_content_range(headers: Any) -> tuple[int | None, int | None]:
    """Return where an answer starts in the file, and the file's size. Either may be unknown."""
    match = _CONTENT_RANGE.match(headers.get("Content-Range", ""))
    start, size = match.groups() if match else (None, None)
    return (int(start) if start else None), (int(size) if size else None)


def _read_retry_after(failure: Exception) -> float:
    """Return how many seconds the server asks us to wait. It gives a number or a date."""
    if not isinstance(failure, urllib.error.HTTPError):
        return 0
    value = failure.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return int(value)
    date = email.utils.parsedate_tz(value)
    return email.utils.mktime_tz(date) - time.time() if date else 0


class WebFile(io.RawIOBase):
    """A read-only binary file behind a URL. Opening it makes the first request.

    After a failure, or an answer with only a part of the file, it asks for the rest with a Range
    header. If the server ignores that, it skips the bytes that were already read. Every answer must
    be of the same version of the file. Every failure that lasts is an `OSError`.

    Attributes:
        size: The file's size in bytes, or None if the server does not say.
        etag: The server's name for this version of the file, if it gives one.

    Pass those two from an earlier opening, to be refused any other version.
    """

    def __init__(
        self,
        url: str,
        *,
        timeout: float = _STALL_SECONDS,
        size: int | None = None,
        etag: str | None = None,
    ) -> None:
        self._url = url
        self._timeout = timeout
        self._position = 0
        self._response: http.client.HTTPResponse | None = None
        # The ETag and Last-Modified of the first answer. None until the host has answered.
        self._version: tuple[str | None, str | None] | None = None
        self._checksum: int | None = 0  # of all bytes before the position; None after a seek
        self._accepts_ranges = False
        self.size = size
        self.etag = etag
        self._read_with_retries(None)

    def _make_request(self, start: int) -> urllib.request.Request:
        """Return a request for the file from `start` on."""
        parts = urllib.parse.urlsplit(self._url)
        login, _, host = parts.netloc.rpartition("@")
        # urllib sends only ASCII. Punctuation is kept, so that nothing is escaped twice.
        path = urllib.parse.quote(parts.path, safe=string.punctuation)
        query = urllib.parse.quote(parts.query, safe=string.punctuation)
        url = urllib.parse.urlunsplit((parts.scheme, host, path, query, ""))
        headers = {"User-Agent": "korean-tok", "Range": f"bytes={start}-"}
        request = urllib.request.Request(url, headers=headers)
        if login:  # `user:password@host`, which must not follow a redirect to another host
            secret = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
            request.add_unredirected_header("Authorization", f"Basic {secret}")
        return request

    def _record_size(self, size: int | None) -> None:
        if size is None:
            return
        if size < self._position or self.size not in (None, size):
            raise ChangedOnServerError
        self.size = size

    def _record_version(self, response: http.client.HTTPResponse) -> None:
        etag = response.headers["ETag"]
        version = (etag, response.headers["Last-Modified"])
        if self._version not in (None, version) or (self.etag and etag and etag != self.etag):
            raise ChangedOnServerError
        self._version = version
        self.etag = etag

    def _connect(self) -> http.client.HTTPResponse | None:
        """Return a response whose next byte is the one at the position, or None at the end."""
        # A new opener reads the proxy variables anew; `urlopen` would keep the first that it saw.
        opener = urllib.request.build_opener(_RedirectHandler)
        try:
            response: http.client.HTTPResponse = opener.open(
                self._make_request(self._position), timeout=self._timeout
            )
        except urllib.error.HTTPError as error:
            if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            self._record_size(_parse_content_range(error.headers)[1])
            self._record_size(self._position)  # there is no byte here, so the file ends here
            return None

        self._record_version(response)
        if response.status == HTTPStatus.PARTIAL_CONTENT:
            start, size = _parse_content_range(response.headers)
            self._accepts_ranges = size is not None
        else:
            start, size = 0, response.length
        self._record_size(size)

        if start is not None and start != self._position:
            self._skip_to_position(response, start)
        return response

    def _skip_to_position(self, response: http.client.HTTPResponse, start: int) -> None:
        """Skip what was read before. If that is all sent again, check that it is the same."""
        is_partial = response.status == HTTPStatus.PARTIAL_CONTENT
        left = self._position - start
        if left < 0 or (is_partial and response.length is not None and response.length <= left):
            raise ValueError(f"the server does not send the bytes from {self._position:,} on")
        checksum = 0
        while left:
            skipped = response.read(min(left, _SKIP_BYTES))
            if not skipped:
                raise http.client.IncompleteRead(b"")
            checksum = zlib.crc32(skipped, checksum)
            left -= len(skipped)
        if start == 0 and self._checksum not in (None, checksum):
            raise ChangedOnServerError

    def _read_once(self, buffer: "WriteableBuffer | None") -> int:
        """Read from the present answer. When that has ended as it should, ask for the next part."""
        while self.size is None or self._position < self.size:
            is_new = self._response is None
            if self._response is None:
                self._response = self._connect()
            if self._response is None or buffer is None or len(memoryview(buffer)) == 0:
                break
            if bytes_read := self._response.readinto(buffer):
                self._position += bytes_read
                if self._checksum is not None:
                    self._checksum = zlib.crc32(memoryview(buffer)[:bytes_read], self._checksum)
                return bytes_read

            has_more = self._response.status == HTTPStatus.PARTIAL_CONTENT and not is_new
            if self._response.length or (self.size is not None and not has_more):
                raise http.client.IncompleteRead(b"", self._response.length)
            self._response = None
            if not has_more:
                self.size = self._position
        return 0

    def _is_worth_retrying(self, failure: Exception) -> bool:
        if isinstance(failure, urllib.error.HTTPError):
            return failure.code in _RETRIED_STATUSES
        if isinstance(failure, ValueError):  # a malformed URL, or a wrong range
            return False
        # A host that has never answered is out of reach, and waiting would not help.
        return self._version is not None

    def _read_with_retries(self, buffer: "WriteableBuffer | None") -> int:
        """Read into `buffer` and return the number of bytes. With no buffer, only connect."""
        for pause in (*_PAUSE_SECONDS, None):
            try:
                return self._read_once(buffer)
            except ChangedOnServerError:
                raise
            except (OSError, ValueError, http.client.HTTPException) as error:
                failure = error
            self._response = None
            if pause is None or not self._is_worth_retrying(failure):
                break
            asked_pause = _read_retry_after(failure)
            if asked_pause > _LONGEST_PAUSE_SECONDS:
                raise OSError(f"{failure}. Try again in {asked_pause:,.0f} s, as the server asks")
            if asked_pause > pause:
                log.info("The server asks for a wait of %.0f s.", asked_pause)
            time.sleep(max(pause, asked_pause))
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
            self._checksum = None
            self._response = None  # the next read connects from there
        return target

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        super().close()
