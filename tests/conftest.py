import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import SAMPLE

import korean_tok as kt
from korean_tok.cli import main

# Two tests run at once. torch's threads would spin while they wait for each other's core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails")
    parser.addoption("--pin", action="store_true", help="add new promises to tests/stored")


# A test with any of these markers is left out of the quick suite. pyproject.toml explains them.
NOT_QUICK = {"torch", "extra", "browser", "latex", "network", "data", "slow"}


def pytest_ignore_collect(collection_path, config):
    """The quick suite's environment lacks torch, so it cannot even import these modules."""
    if config.getoption("markexpr") == "quick" and collection_path.match("test_*.py"):
        return "\npytestmark = pytest.mark.torch\n" in collection_path.read_text("utf-8") or None
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "data" in item.fixturenames:
            item.add_marker("data")
        if "hub" in item.fixturenames:
            item.add_marker("network")
        if NOT_QUICK.isdisjoint(marker.name for marker in item.iter_markers()):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def no_outside_data_in_quick_tests(request, monkeypatch):
    """A quick test then behaves the same on every machine."""
    if request.node.get_closest_marker("quick"):
        monkeypatch.delenv("KOREAN_TOK_DATA", raising=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KOREAN_TOK_CACHE", str(tmp_path_factory.mktemp("cache") / "캐시, 폴더"))
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("KOREAN_TOK_DATA"):
        pytest.skip("KOREAN_TOK_DATA is not set")
    return Path(os.environ["KOREAN_TOK_DATA"])


@pytest.fixture(scope="session")
def dev_lines(data):
    files = sorted(data.glob("dev/*.txt"))
    return [line for file in files for line in file.read_text("utf-8").split("\n") if line]


@pytest.fixture(scope="session")
def dev_counts(data):
    return kt.count(data / "dev", unit="phrase")


@pytest.fixture(scope="session")
def counts():
    return kt.count(texts=SAMPLE, unit="phrase")


@pytest.fixture(scope="session")
def small(counts):
    return kt.train(counts, vocab_size=900)


@pytest.fixture(scope="session")
def hub():
    def load(name):
        try:
            return kt.load(name)
        except kt.InputError as error:
            if "could be downloaded" not in str(error):
                raise
            pytest.skip(f"{name} cannot be downloaded")

    return load


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in a scratch folder: in this process, or with `stdin` in its own."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None, status=0, **environment):
        words = list(map(str, arguments))
        if stdin is None:
            code = 0
            try:
                main(words)
            except SystemExit as stop:
                code = stop.code
            out, err = capsys.readouterr()
        else:
            command = [sys.executable, "-m", "korean_tok", *words]
            done = subprocess.run(
                command, input=stdin, capture_output=True, env=os.environ | environment
            )
            code, out, err = done.returncode, done.stdout.decode(), done.stderr.decode()
        assert code == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
