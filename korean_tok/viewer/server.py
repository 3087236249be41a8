"""Serves the application on loopback, from a thread, so that a notebook stays free."""

import os
import socket
import threading
from typing import Any

from flask import Flask
from werkzeug.serving import WSGIRequestHandler, make_server

from korean_tok.support.errors import InputError

_LOOPBACK = "127.0.0.1"
_ANY_FREE_PORT = 0
_POLL_SECONDS = 0.1  # how soon the server sees that it should stop


def listen(port: int | None, usual_port: int) -> socket.socket:
    """Listen on a port of loopback. With none given, take the usual one, or else any free one."""
    try:
        return socket.create_server((_LOOPBACK, usual_port if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((_LOOPBACK, _ANY_FREE_PORT))
        raise InputError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with "
            "--port, or leave that out."
        ) from error


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Log nothing, where there would be a line for every key that is pressed."""


class Viewer:
    """The running server of `korean_tok.view`. In a notebook, it displays as the page.

    It serves until it is closed, its `with` block ends, or Python exits.

    Attributes:
        url: The page's address, such as `http://127.0.0.1:30003/`.
    """

    def __init__(self, app: Flask, listener: socket.socket) -> None:
        """The server takes a copy of `listener`, so the caller still closes that."""
        port = listener.getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{port}/"
        self._server = make_server(
            _LOOPBACK, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
        self._thread = threading.Thread(
            target=self._server.serve_forever, args=[_POLL_SECONDS], daemon=True
        )
        self._thread.start()

    def wait(self) -> None:
        """Block until Ctrl-C is pressed or the server is closed. A script calls this to stay up."""
        while self._thread.is_alive():
            self._thread.join(_POLL_SECONDS)  # on Windows, Ctrl-C cannot end an endless wait

    def close(self) -> None:
        """Stop the server, and free its port."""
        self._server.shutdown()
        self._thread.join()

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer at {self.url}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{self.url}" title="korean-tok" allow="clipboard-write" '
            'style="width: 100%; height: 760px; border: 0"></iframe>'
            f'<a href="{self.url}" target="_blank">{self.url}</a>'
        )
