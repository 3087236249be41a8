"""The first cases of scripts/fuzz.py, and those with which it once found a fault."""

import runpy
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(SCRIPTS)
    FUZZ = runpy.run_path(str(SCRIPTS / "fuzz.py"))
run_case = FUZZ["run_case"]


@pytest.mark.parametrize("parser", FUZZ["PARSERS"])
def test_damaged_files_are_read_or_refused(tmp_path, caplog, parser):
    caplog.set_level("ERROR")  # warnings quote the damaged text, which pytest cannot pass on
    were_read = [run_case(parser, seed, tmp_path) for seed in range(400)]
    assert any(were_read)
    assert not all(were_read)


def test_a_zip_entry_with_no_name_is_refused(tmp_path):
    assert not run_case("packing", 20_063, tmp_path)


def test_an_infinite_token_id_is_refused(tmp_path):
    assert not run_case("folders", 7555, tmp_path)
