"""Install korean-tok as a user would, and run it outside the checkout.

    python scripts/check_package.py wheel|git|lowest|newest ...

Several are checked at the same time. Each runs `reproduce` and `view`, and the last two also run
the quick tests that touch a dependency whose versions differ.

`lowest` takes the lowest declared version of each dependency, on the oldest Python that can be
found. `newest` takes a Python of 3.13 or later, where MeCab has another binding, and `tokenizers`
1.x.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urljoin

from scratch import ROOT, UV, environment, output_of, run

IN_BOTH = ["promises", "tokenizer", "cli", "test_options.py", "api/test_keywords.py", "corpus"]
IN_BOTH += ["viewer/test_server.py", "evaluation/test_live_systems.py"]
SUITES = {
    "wheel": [],
    "git": [],
    "lowest": [*IN_BOTH, "jobs/test_work_units.py", "adaptation", "runtimes"],
    "newest": [*IN_BOTH, "analysis"],
}
# Tests that cannot hold in an install, as expressions for pytest's -k.
LEFT_OUT = {
    "lowest": [
        "learns_what_it_did and unigram",  # its hash is that of sentencepiece 0.2.3
        "help_shows_defaults_and_choices",  # old typer with new click drops arguments' help
    ],
    "newest": ["the_analysis_is_python_mecab_kos"],  # that binding has no wheel for this Python
}
WITHOUT_DATA = {name: value for name, value in os.environ.items() if name != "KOREAN_TOK_DATA"}
TEST_TOOLS = ["pytest>=8", "hypothesis>=6.100", "openpyxl>=3.1", "tiktoken>=0.12", "gguf>=0.17"]
VERSIONS = """import importlib.metadata as m, sys
names = "tokenizers", "sentencepiece", "typer", "pyarrow", "numba"
print("Python", sys.version.split()[0], *(f"and {name} {m.version(name)}" for name in names))"""


def find_python(*minors):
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
    requirements = [wheel, *TEST_TOOLS]
    python = sys.executable
    if source == "lowest":
        python = find_python(10, 11)
        requirements += ["--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"]
    if source == "newest":
        python = find_python(14, 13)
        requirements += ["tokenizers>=1"]
    return environment(work / "가상 환경", *requirements, python=python)


def check_reproduce(commands, work):
    command = commands / "korean-tok", "reproduce", "--offline", "-o", "결과 폴더"
    printed = output_of(*command, cwd=work, env=WITHOUT_DATA)
    systems = json.loads((work / "결과 폴더/comparison.json").read_bytes())["systems"]
    sizes = {system["name"]: system["vocab_size"] for system in systems}
    assert sizes["polyglot"] == sizes["mecab-vocab"] == 30_003, printed
    assert sizes["koalpaca"] == 32_000, printed


def check_view(commands, work):
    command = commands / "korean-tok", "view", "결과 폴더/polyglot", "--no-browser", "--port", "0"
    request = json.dumps({"text": "바다"}).encode()
    open_url = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(command, cwd=work, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            page = open_url(address).read().decode()
            for file_name in re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', page):
                assert open_url(urljoin(address, file_name)).read(), file_name
            answer = json.load(open_url(f"{address}api/tokenize", request))
        finally:
            server.terminate()
    assert "main.js" in page
    assert answer["systems"][0]["tokens"] == ["바다"], answer


def check(source, work):
    commands = install(source, work)
    check_reproduce(commands, work)
    check_view(commands, work)
    assert list((work / "가상 환경").glob("**/korean_tok/py.typed")), "py.typed is not shipped"
    versions = output_of(commands / "python", "-c", VERSIONS)
    print(f"The {source} install runs reproduce and view, with {versions.strip()}.", flush=True)
    if tests := [ROOT / "tests" / name for name in SUITES[source]]:
        options = ["-q", "-m", "quick", "--no-skips", "-p", "no:cacheprovider"]
        options += ["-k", " and ".join(f"not ({tests})" for tests in LEFT_OUT[source])]
        done = subprocess.run(
            [commands / "pytest", *options, *tests], cwd=work, capture_output=True, encoding="utf-8"
        )
        print(f"Tests in the {source} install:\n{done.stdout}{done.stderr}", flush=True)
        done.check_returncode()


def check_in_new_folder(source):
    with tempfile.TemporaryDirectory(prefix="한글 경로 ") as folder:
        check(source, Path(folder))


if __name__ == "__main__":
    with ThreadPoolExecutor() as threads:
        list(threads.map(check_in_new_folder, sys.argv[1:]))
