"""Starts a KoNLPy analyser in a process of its own, and sends it texts.

These analysers can do worse than raise an exception: on some texts Hannanum never returns, and Kkma
runs for minutes. Java code cannot be interrupted from Python, and a JVM cannot be restarted within
a process. A separate process can be ended, and another started in its place.
"""

import atexit
import contextlib
import functools
import importlib.util
import json
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, NamedTuple

from korean_tok.support.errors import InputError
from korean_tok.support.extras import make_missing_extra_error

_SERVER = Path(__file__).with_name("server.py")
# A text's time limit. An ordinary sentence takes a few hundredths of a second.
_BASE_SECONDS = 10
_SECONDS_PER_CHARACTER = 0.02


class AnalysisFailedError(Exception):
    """The analyser gave no result for one text. The message says why."""


class Tagging(NamedTuple):
    morphemes: list[tuple[str, str]]  # each is a form and its tag
    seconds: float  # that the analyser took, without the time to send the text and the answer


class TaggerProcess:
    """One analyser's process. It starts on first use, and again after a text has ended it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def start(self) -> None:
        if self._process is not None:
            return
        if importlib.util.find_spec("konlpy") is None:
            raise make_missing_extra_error("konlpy", "konlpy")
        self._process = subprocess.Popen(
            [sys.executable, str(_SERVER), self._name.capitalize()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Java's stack traces
            text=True,
        )
        greeting = self._exchange(None)
        if "error" in greeting:
            self.stop()
            reason = " ".join(greeting["error"].split())[:200]
            raise InputError(
                f"{self._name} runs in Java, which could not be started. Install Java 11 or later, "
                "as with `apt install default-jre-headless`, `brew install openjdk` or `conda "
                f"install openjdk`, and set JAVA_HOME to its folder if need be. ({reason})"
            )

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            with contextlib.suppress(OSError):
                self._process.communicate()  # closes the pipes, and waits
            self._process = None

    def _exchange(self, request: object) -> dict[str, Any]:
        """Send the request, unless it is None, and return the next answer."""
        assert self._process and self._process.stdin and self._process.stdout
        try:
            if request is not None:
                self._process.stdin.write(json.dumps(request) + "\n")
                self._process.stdin.flush()
            line = self._process.stdout.readline()
        except OSError:
            line = ""
        except BaseException:
            self.stop()  # after Ctrl-C, the late answer would be taken for the next text's
            raise
        if not line.endswith("\n"):
            self.stop()
            return {"error": "it stopped, or ran out of time"}
        answer: dict[str, Any] = json.loads(line)
        return answer

    def tag(self, text: str) -> Tagging:
        """Return the text's morphemes, or raise `AnalysisFailedError`."""
        with self._lock:
            self.start()
            answer = self._exchange([text, _BASE_SECONDS + _SECONDS_PER_CHARACTER * len(text)])
        if "error" in answer:
            raise AnalysisFailedError(answer["error"])
        return Tagging([(form, tag) for form, tag in answer["morphemes"]], answer["seconds"])


@functools.cache
def get_process(name: str) -> TaggerProcess:
    return TaggerProcess(name)
