"""The docs' examples run, print what they show, and link to what exists."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import korean_tok as kt

ROOT = Path(__file__).parent.parent
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT)
    from scripts.benchmarks.pages import list_pages

PAGES = list_pages()
# An example that names one of these needs real text, a download or a large library.
OUTSIDE = (
    "corpus",
    "tasks",
    "koalpaca",
    "polyglot-ko",
    "kaist",
    "kiwi",
    "klue",
    "HuggingFaceTB",
    "transformers",
)


def examples(page):
    return re.findall(r"(?ms)^```(sh|console|python)\n(.*?)^```", page.read_text("utf-8"))


def english(page):
    return page.with_name(page.name.replace(".ko.md", ".md"))


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


class Step(NamedTuple):
    """One command, or one block of Python, with the lines that it must print."""

    language: str
    code: str
    shown: str = ""


def steps(page):
    found = []
    for language, code in examples(page):
        if language == "console":
            commands = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", code)
            found += [Step("sh", command, shown) for command, shown in commands]
        elif language == "sh":
            # A command is a line, with any indented lines after it, and the end of its loop.
            commands = re.findall(r"(?m)^\S.*\n(?:(?: |done).*\n)*", code)
            found += [Step("sh", command.replace("\\\n", "").strip()) for command in commands]
        else:
            found.append(Step(language, code))
    return found


def self_contained_steps(page):
    """The steps that use nothing from outside, nor anything that was made from it."""
    outside = set(OUTSIDE)
    found = []
    for step in steps(page):
        if outside.isdisjoint(re.findall(r"[\w-]+", step.code)):
            found.append(step)
        elif step.language == "python":
            outside.update(re.findall(r"(?m)^(\w+) =", step.code))
        else:
            outside.update(re.findall(r"(?:-o|--save-model|>) \"?([\w-]+)", step.code))
    return found


def run_as_in_a_fresh_clone(arguments, cli):
    """The README shows what a newcomer gets with no data folder and no network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KOREAN_TOK_DATA", raising=False)
        patch.setenv("KOREAN_TOK_COMMAND", "scripts/run")
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("empty-cache").resolve()))
        return cli(*arguments, "--offline").out


def run_command(command, cli):
    """Return what it prints. A plain call of korean-tok runs in this process, to save seconds."""
    if command.startswith("scripts/run "):
        return run_as_in_a_fresh_clone(shlex.split(command)[1:], cli)
    if re.fullmatch(r"korean-tok [^|>*$]*", command):
        printed = cli(*shlex.split(command)[1:])
        return printed.err + printed.out
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", command], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0, done.stderr
    return done.stderr + done.stdout


def run_steps(some_steps, cli):
    variables = {}
    for step in some_steps:
        if step.language == "python":
            exec(step.code, variables)
        else:
            printed = " ".join(run_command(step.code, cli).split())
            for line in step.shown.splitlines():
                assert " ".join(line.split()) in printed


ENGLISH_PAGES = [page for page in PAGES if page == english(page)]


@each([page for page in ENGLISH_PAGES if self_contained_steps(page)])
def test_examples_that_need_no_outside_data(page, cli):
    run_steps(self_contained_steps(page), cli)


@each([page for page in ENGLISH_PAGES if self_contained_steps(page) != steps(page)])
def test_a_whole_page_on_real_text(page, cli, data):
    shutil.copytree(data / "dev", "corpus", copy_function=shutil.copyfile)
    shutil.copytree(data / "tasks", "tasks", copy_function=shutil.copyfile)
    run_steps(steps(page), cli)


@each([page for page in PAGES if page != english(page)])
def test_a_korean_page_has_the_examples_that_were_run_for_its_english_one(page):
    assert examples(page) == examples(english(page))


@each([ROOT / "README.md", *(page for page in ENGLISH_PAGES if page.parent.name == "guides")])
def test_the_readme_and_every_guide_are_in_korean_too(page):
    assert page.with_suffix(".ko.md").exists()


def test_the_english_manual_stays_short():
    manual = [page for page in ENGLISH_PAGES if page.is_relative_to(ROOT / "docs")]
    assert sum(len(page.read_text("utf-8").split()) for page in manual) <= 18_000


def test_the_citation_names_this_version():
    assert f"\nversion: {kt.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
