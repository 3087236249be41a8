"""The manual's measured figures are those that the benchmarks wrote to docs/figures.json."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT)
    from scripts.benchmarks.figures import read_figures
    from scripts.benchmarks.pages import Refresher, list_pages, remove_figures

PAGES = list_pages()
READMES = [ROOT / "README.md", ROOT / "README.ko.md"]
# A number with decimals, a share, a ratio or a time, in English or Korean.
LOOKS_MEASURED = r"\d*\.\d+|\d+(?:%|×| times| (?:ms|s|seconds|minutes)\b|배|초|분)"
NOT_MEASURED = [
    r"Python 3\.\d+(?:(?: to |~)3\.\d+)?",
    r"(?:CC BY-SA |Apache-)\d\.0",
    r"95% (?:interval|신뢰)",
    r"\d+% on Python's",  # the weights of a training mix
]


def name_page(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", PAGES, ids=name_page)
def test_a_page_agrees_with_the_benchmarks(page):
    text = page.read_text("utf-8")
    assert text == Refresher(read_figures()).refresh(text), "Run python -m scripts.benchmarks.pages"


@pytest.mark.parametrize(
    "page", [*READMES, ROOT / "docs/benchmarks.md", *ROOT.glob("docs/guides/*.md")], ids=name_page
)
def test_a_page_has_no_figure_that_it_does_not_mark(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", remove_figures(page.read_text("utf-8")))
    prose = re.sub("|".join(NOT_MEASURED), "", " ".join(prose.split()))
    assert re.findall(LOOKS_MEASURED, prose) == []


def test_each_figure_stands_once_outside_the_readme():
    refresher = Refresher(read_figures())
    for page in PAGES:
        if page not in READMES:
            refresher.refresh(page.read_text("utf-8"))
    assert [key for key, times in Counter(refresher.shown).items() if times > 1] == []
    assert {benchmark for benchmark, _, _ in refresher.shown} == read_figures().keys()


def test_every_benchmark_ran_on_the_machine_that_the_manual_names():
    machines = [entry["machine"] for entry in read_figures().values()]
    ((processor, _),) = {(machine["processor"], machine["cores"]) for machine in machines}
    assert processor in (ROOT / "docs/benchmarks.md").read_text("utf-8")


def test_stale_figures_are_rewritten_in_their_own_format():
    row = {"change": -0.0194, "size": 30_003, "speed": 2.46, "f1": None}
    refresher = Refresher({"run": {"rows": {"bpe --fast": row}}})
    page = """It is 9.9<!--run.bpe-fast.speed--> times as fast.

<!-- figures: - run.change run.size run.speed run.f1 -->
| method | what | change | size | speed | F1 |
|---|---|---|---|---|---|
| `bpe --fast` | 1 word | **+0.0%** | 1 | 1.00× | 0.5 |
"""
    lines = refresher.refresh(page).splitlines()
    assert lines[0] == "It is 2.5<!--run.bpe-fast.speed--> times as fast."
    assert lines[-1] == "| `bpe --fast` | 1 word | **−1.9%** | 30,003 | 2.46× | – |"
