"""What `help()`, an editor and a type checker know of the public functions."""

import doctest
import inspect
import pydoc
import re
import runpy
import subprocess
import sys
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pytest

import korean_tok as kt
from korean_tok.api.documentation import format_type

ROOT = Path(__file__).parents[2]
FUNCTIONS = [name for name in kt.__all__ if name.islower() and not name.startswith("_")]
# Flags that only say how a command prints its result, and keywords that a command cannot give.
ONLY_FLAGS = {"help", "json", "html", "markdown", "csv", "latex", "pdf", "details", "breakdown"}
ONLY_KEYWORDS = {"offline", "shard"}
SPELLINGS = {"lambda": "lambda_", "special_token": "special_tokens", "added_token": "added_tokens"}


def get_words(function):
    """Return a docstring on one line, so that a test does not depend on where it wraps."""
    return " ".join(function.__doc__.split())


def test_the_public_names():
    assert all(getattr(kt, name) for name in kt.__all__)
    assert dir(kt) == sorted(kt.__all__)
    assert not hasattr(kt, "trian")


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.torch if name == "adapt" else ()) for name in FUNCTIONS],
)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(kt, name).__doc__, {}, name, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted > 1
    assert result.failed == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_keyword_has_a_type_and_an_explanation(name):
    function = getattr(kt, name)
    parameters = inspect.signature(function).parameters
    assert "options" not in parameters
    assert list(typing.get_type_hints(function)) == [*parameters, "return"]

    explained = re.findall(r"(?m)^    (\w+) \((?:.|\n {12})+?\):\n {8}\S", function.__doc__)
    assert sorted(explained) == sorted(parameters)
    arguments = function.__doc__[function.__doc__.index("Args:") :].partition("Returns:")[0]
    assert not re.search(r"--\w|May repeat|[A-Z]=[A-Z]|\b(CORPUS|DIR|OUTPUT)\b", arguments)
    assert "\nReturns:\n" in function.__doc__


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in ("load", "segment")])
def test_keywords_are_the_commands_flags_under_the_same_headings(name, cli):
    function = getattr(kt, name)
    parameters = inspect.signature(function).parameters
    shown = cli(name.replace("_", "-"), "--help").out

    flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^  (?:-o, )?--([-a-z]+)", shown)}
    keywords = {SPELLINGS.get(flag, flag) for flag in flags - ONLY_FLAGS}
    if name in ("train", "extend", "prune"):
        keywords.remove("output")  # these return a tokenizer to save
    if name in ("train", "extend", "prune", "compare"):
        keywords.remove("overwrite")  # these write no file in Python
    keyword_only = {key for key, p in parameters.items() if p.kind is p.KEYWORD_ONLY}
    assert keywords <= set(parameters)
    in_memory = {key for key in keyword_only if key.endswith(("texts", "records"))}
    assert keyword_only - in_memory - ONLY_KEYWORDS <= keywords

    headings = set(re.findall(r"(?m)^(\S.*):$", shown)) - {"Arguments", "Options", "Files to write"}
    sections = set(re.findall(r"(?m)^(\S.*):$", function.__doc__)) - {"Args", "Returns", "Example"}
    assert sections == headings


def test_help_is_written_for_python():
    shown = pydoc.render_doc(kt.train, renderer=pydoc.plaintext)
    assert '    document: Literal["line", "file", "auto"] = "line",\n' in shown
    assert "    *,\n    texts: Iterable[str] | None = None,\n" in shown
    assert "collections.abc" not in shown

    assert "seed (int, default 0): The seed" in get_words(kt.train)
    assert "require (str | Iterable[str], optional):" in get_words(kt.train)
    assert 'as in `{"code": 0.2}`' in get_words(kt.train)
    assert "add (int): How many tokens" in get_words(kt.extend)
    assert "How much of `tune` to train on" in get_words(kt.adapt)


def test_types_are_what_python_takes():
    hints = typing.get_type_hints(kt.train)
    assert hints["analysis"] == Literal["exact", "fast"] | None
    assert hints["special_tokens"] == str | Iterable[str] | None
    assert hints["seed"] is int
    assert "compact" in typing.get_args(typing.get_args(hints["method"])[0])
    assert format_type(hints["dictionary"]) == "str | PathLike[str] | None"
    assert format_type(hints["max_memory"]) == "int | float | str | None"
    assert format_type(hints["segmenter"]) == (
        'Literal["mecab", "kiwi", "okt", "komoran", "kkma", "hannanum", "gold"] | '
        "Callable[[str], Iterable[Any]] | None"
    )


def test_the_stub_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts/write_signatures.py"))
    stub = Path(kt.__file__).parent / "api/signatures.pyi"
    is_current = stub.read_text("utf-8") == script["build_stub"]()
    assert is_current, f"{stub.name} is stale. Run: python scripts/write_signatures.py"


CALLS = """\
from pathlib import Path
import korean_tok as kt

several: list[object] = list(kt.train("a.txt", "bpe", [400, 500], mix={Path("code"): 0.2}))
kt.train("a.txt", method="compact", require="학교", segmenter=str.split, max_memory="2G")
kt.explain("bpe", {"학교에": 5}, steps=3)
kt.train("a.txt", vocabsize=400)  # wrong
kt.count("a.txt", workers="two")  # wrong
kt.export("t", "t.onnx", format="onnx")  # wrong
kt.trian("a.txt")  # wrong
"""


@pytest.mark.extra
def test_mypy_accepts_right_calls_and_rejects_wrong_ones(tmp_path):
    pytest.importorskip("mypy")
    calls = tmp_path / "calls.py"
    calls.write_text(CALLS, "utf-8")
    # Only the stub is read. To follow the imports through the package would take a minute.
    package = Path(kt.__file__).parent
    files = [package / "__init__.py", package / "api/signatures.pyi", calls]
    settings = ["--config-file=", "--follow-imports=skip", "--ignore-missing-imports"]
    command = [sys.executable, "-m", "mypy", *settings, *files]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    refused = {int(number) for number in re.findall(r"calls\.py:(\d+): error", report)}
    wrong = {number for number, line in enumerate(CALLS.splitlines(), 1) if "# wrong" in line}
    assert refused == wrong, report
