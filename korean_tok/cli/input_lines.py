"""The input of the commands that answer line by line: `segment`, `encode` and `decode`."""

import io
import os
import shlex
from collections.abc import Iterator
from typing import IO, Any, cast

from korean_tok.cli import printing
from korean_tok.support.progress import log


class _InteractiveStream:
    """A stream whose reads return what has arrived, so that a pipe is answered line by line."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        # The program at the other end may wait for our answer before it sends another line.
        printing.flush()
        return bytes(self._stream.read1(size))


def read_input_lines(text: str | None, encoding: str | None) -> Iterator[str]:
    """Return the lines of the TEXT argument or, without one, of standard input."""
    from korean_tok.corpus.decoding import read_stream_lines
    from korean_tok.corpus.source import get_standard_input

    if text is None:
        stream = cast(IO[bytes], _InteractiveStream(get_standard_input()))
        numbered_lines = read_stream_lines(stream, "standard input", encoding)
    else:
        if os.path.isfile(text):  # noqa: PTH113 - pathlib raises on a long text
            log.warning(
                "TEXT is the text itself, not a file. To read the file, use: < %s",
                shlex.quote(text),
            )
        # It goes back to bytes to be checked as a file is. An empty TEXT is one empty line.
        content = text.encode(errors="surrogateescape") or b"\n"
        numbered_lines = read_stream_lines(io.BytesIO(content), "TEXT", "utf-8")
    return (line for _, line in numbered_lines)
