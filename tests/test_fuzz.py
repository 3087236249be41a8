import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def fuzz():
    return runpy.run_path(str(Path(__file__).parents[1] / "scripts/fuzz.py"))


def test_damaged_files_are_read_or_refused(fuzz, tmp_path, caplog):
    caplog.set_level("ERROR")  # warnings quote the damaged text, which pytest cannot pass on
    for parser in fuzz["PARSERS"]:
        read = [fuzz["run_case"](parser, seed, tmp_path) for seed in range(400)]
        assert any(read) and not all(read), parser


@pytest.mark.parametrize(("parser", "seed"), [("packing", 20_063), ("folders", 7555)])
def test_a_nameless_zip_entry_and_an_infinite_id_are_refused(fuzz, tmp_path, parser, seed):
    assert not fuzz["run_case"](parser, seed, tmp_path)
