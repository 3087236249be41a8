"""The docs' examples run, print what they show, and link to what exists."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = (".", "docs", "dictionaries", "korean_tok/data")
PAGES = sorted(page for folder in FOLDERS for page in (ROOT / folder).glob("*.md"))


def examples(page):
    return re.findall(r"(?ms)^```(sh|console|python)\n(.*?)^```", page.read_text("utf-8"))


def english(page):
    return page.with_name(page.name.replace(".ko.md", ".md"))


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def shell(commands):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", commands], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0, done.stderr
    return done.stderr + done.stdout


@each([page for page in PAGES if examples(page) and page == english(page)])
def test_examples_run(page, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(data / "dev", "corpus", copy_function=shutil.copyfile)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            shell(code)
        else:
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", code):
                printed = " ".join(shell(command).split())
                for line in shown.splitlines():
                    assert " ".join(line.split()) in printed


@each([page for page in PAGES if page != english(page)])
def test_a_translation_has_the_same_examples(page):
    assert examples(page) == examples(english(page))


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
