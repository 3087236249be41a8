"""Keep the benchmarks' results in docs/figures.json, the one source of the manual's figures.

The file has an entry for each benchmark. An entry has the machine that it ran on, and its rows.
A row is one system or one job, and holds numbers by name.
"""

import json
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil

from scripts.scratch import ROOT

FIGURES_FILE = ROOT / "docs/figures.json"
LIBRARIES = ("tokenizers", "sentencepiece", "kiwipiepy", "konlpy", "tiktoken", "torch")


def describe_machine():
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    return {
        "processor": named[1] if named else platform.processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30),
        "python": platform.python_version(),
        **{library: version(library) for library in LIBRARIES},
    }


def make_slug(name):
    """Return a row's name in a form that suits a file name or an HTML comment."""
    return re.sub(r"\W+", "-", name).strip("-")


def read_figures():
    return json.loads(FIGURES_FILE.read_bytes())


def record(benchmark, rows):
    """Print a benchmark's rows, and store them in place of its earlier ones."""
    for name, row in rows.items():
        print(f"{benchmark}, {name}: {row}", flush=True)
    figures = read_figures()
    figures[benchmark] = {"machine": describe_machine(), "rows": rows}
    text = json.dumps(dict(sorted(figures.items())), indent=1, ensure_ascii=False)
    FIGURES_FILE.write_text(text + "\n", "utf-8")
