"""Install korean-tok as a user would, and run it outside the checkout.

    python scripts/check_package.py wheel|git|lowest|newest

Each runs `reproduce`, and the last two also run a short suite. `lowest` takes the lowest declared
version of each dependency, on the oldest Python that can be found. `newest` takes a Python of 3.13
or later, where MeCab has another binding, and `tokenizers` 1.x, which transformers keeps out of the
development environment.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scratch import ROOT, UV, environment, output_of, run

# Tests that need no extra, and that touch a dependency whose versions differ.
SHORT_SUITE = [
    "tokenizer/test_loading.py",
    "tokenizer/test_hub.py",
    "tokenizer/test_long_text.py",
    "training/test_methods.py",
    "training/test_fitted.py",
    "adaptation/test_extending.py",
    "runtimes/test_corpus_ids.py",
    "corpus/test_formats.py",
    "corpus/test_recognising.py",
    "corpus/test_unpacking.py",
    "analysis/test_userdict.py",
    "cli",
]
SLOW = [
    "whole_dictionary",
    "openais",
    "gpt2",
    "is_bounded",
    "are_thinned",
    "dedupe_has",
    "jamo_required",
    "roles_a_template",  # it needs transformers
    "each_shipped",
    "no_alarm",
    "fuzzed",
    "json_agree",
    "kortok",
    "429",
]
SUITES = {
    "wheel": [],
    "git": [],
    "lowest": [*SHORT_SUITE, "counting/test_units.py"],
    "newest": [*SHORT_SUITE, "tokenizer/test_offsets.py", "vocabulary"],
}
VERSIONS = """import importlib.metadata as m, sys
names = "tokenizers", "sentencepiece", "typer", "pyarrow", "numba"
print("Python", sys.version.split()[0], *(f"and {name} {m.version(name)}" for name in names))"""


def python_among(*minors):
    """The first of these versions that is on the PATH, or that pyenv or uv has installed."""
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    for minor in minors:
        for python in [*pyenv.glob(f"versions/3.{minor}.*/bin/python"), f"3.{minor}"]:
            found = subprocess.run([*UV, "python", "find", str(python)], capture_output=True)
            if not found.returncode:
                return python
    return f"3.{minors[0]}"  # uv will download it


def install(source, work):
    if source == "git":
        return environment(work / "가상 환경", f"git+{ROOT.as_uri()}")
    run(*UV, "build", "--wheel", "--out-dir", work / "dist", ROOT)
    (wheel,) = (work / "dist").glob("*.whl")
    requirements, python = (
        [wheel, "pytest>=8", "pytest-xdist>=3.6", "hypothesis>=6.100", "openpyxl>=3.1"],
        sys.executable,
    )
    if source == "lowest":
        python = python_among(10, 11)
        requirements += ["--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"]
    if source == "newest":
        python = python_among(14, 13)
        requirements += ["tokenizers>=1"]
    return environment(work / "가상 환경", *requirements, python=python)


def check(source, work):
    commands = install(source, work)
    printed = output_of(
        commands / "korean-tok", "reproduce", "--offline", "-o", "결과 폴더", cwd=work
    )
    systems = json.loads((work / "결과 폴더/comparison.json").read_bytes())["systems"]
    assert systems[0]["vocab_size"] == 30_003 and "mecab-vocab" in printed, printed
    assert list((work / "가상 환경").glob("**/korean_tok/py.typed")), "py.typed is not shipped"
    versions = output_of(commands / "python", "-c", VERSIONS)
    print(f"The {source} install runs reproduce, with {versions.strip()}.", flush=True)
    if tests := [ROOT / "tests" / name for name in SUITES[source]]:
        run(
            commands / "pytest",
            "-q",
            "-n",
            2,
            "-p",
            "no:cacheprovider",
            "-k",
            f"not ({' or '.join(SLOW)})",
            *tests,
            cwd=work,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="한글 경로 ") as folder:
        check(sys.argv[1], Path(folder))
