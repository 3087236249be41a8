"""What `scripts/run` and `scripts/test` show while they install."""

import os
import runpy
import sys
import time
from pathlib import Path

import pytest

ENVIRONMENT = runpy.run_path(str(Path(__file__).parents[1] / "scripts/environment.py"))


def test_a_slow_step_shows_its_progress_and_not_its_output(capfd, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((80, 24)))
    as_pip = (
        "import time; print('Collecting numba>=0.61\\nCollecting rich', flush=True); time.sleep(2)"
    )
    ENVIRONMENT["run"](time.monotonic(), sys.executable, "-c", as_pip)
    shown = capfd.readouterr().err
    assert "s: fetching rich, which is package 2" in shown
    assert "Collecting" not in shown


def test_a_failed_step_shows_its_output(capfd):
    with pytest.raises(SystemExit, match="could not set up"):
        ENVIRONMENT["run"](time.monotonic(), sys.executable, "-c", "exit('no index')")
    assert "no index" in capfd.readouterr().err
