"""Runs one of KoNLPy's analysers: `python server.py Okt`. It imports nothing of korean-tok.

Each request and each answer is one line of JSON:

    once it has loaded     {}                            or {"error": "…"}, and it exits
    ["학교", 10.0]          {"morphemes": [["학교", "Noun"]], "seconds": 0.001}   or {"error": "…"}

The number in a request is a limit in seconds. Past it, the process exits with no answer.
"""

import faulthandler
import functools
import importlib
import json
import os
import sys
import time
from typing import Any


def load_tagger(class_name: str) -> Any:
    """Return the function from a text to its `(form, tag)` pairs."""
    tagger = getattr(importlib.import_module("konlpy.tag"), class_name)()
    if class_name == "Hannanum":
        return functools.partial(tagger.pos, ntags=22)  # the finer of its two tag sets
    return tagger.pos


def serve(class_name: str) -> None:
    # The analysers print messages of their own, which must not get among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def answer(**content: Any) -> None:
        answers.write(json.dumps(content) + "\n")
        answers.flush()

    try:
        tag = load_tagger(class_name)
        tag("학교에 간다")  # some load their dictionary only on the first call
    except Exception as error:
        answer(error=f"{type(error).__name__}: {error}")
        return
    answer()

    for request in sys.stdin:
        text, time_limit = json.loads(request)
        # This timer ends the process even while Java code is running.
        faulthandler.dump_traceback_later(time_limit, exit=True)
        try:
            start = time.perf_counter()
            morphemes = tag(text)
            answer(morphemes=morphemes, seconds=time.perf_counter() - start)
        except Exception as error:
            answer(error=type(error).__name__)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    try:
        serve(sys.argv[1])
    finally:
        os._exit(0)  # a normal exit would wait for Hannanum's threads, which never end
