"""The findings of search and classification, and the files that every probe can write."""

import csv
import io
import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.report.probes import task_rows

HOSTILE = "=1<script>x_&\x1b[2J"
FILES = {"html": "p.html", "markdown": "p.md", "csv": "p.csv", "latex": "p.tex"}
FLAGS = [word for name, path in FILES.items() for word in (f"--{name}", path)]
TASKS = {
    "lm": ("--train a.tsv --text b.txt", "bits_per_byte", "bits per byte"),
    "search": ("--task search --data a.tsv", "ndcg_at_10", "nDCG@10"),
    "classify": ("--task classify --data a.tsv", "macro_f1", "macro F1"),
}


@pytest.fixture
def inputs(cli, small, tmp_path):
    small.save("t")
    rows = [f"{text} <i>\t{text.split()[0]}에 <b>x\t{len(text) % 2}" for text in SAMPLE]
    write(tmp_path / "a.tsv", "\n".join(["text\tquery\tlabel", *rows]))
    write(tmp_path / "b.txt", "학교에 간다\n책을 읽는다")


@pytest.mark.parametrize("task", TASKS)
def test_every_format_has_the_figures_and_keeps_text_as_text(task, cli, inputs, tmp_path):
    arguments, key, heading = TASKS[task]
    result = json.loads(cli("probe", "t", *arguments.split(), *FLAGS, "--json").out)
    for name, path in FILES.items():
        written = (tmp_path / path).read_bytes().decode()
        assert written == getattr(kt.Probe(result), f"to_{name}")(tmp_path / "again" / path)
        assert (key if name == "csv" else heading) in written

    result = json.loads(json.dumps(result).replace('"t"', json.dumps(HOSTILE)))  # rename the system
    probe = kt.Probe(result)
    rows = list(csv.DictReader(io.StringIO(probe.to_csv().removeprefix("\ufeff"))))
    row = next(row for row in rows if row["figure"] == key)
    assert (row["task"], row["signature"]) == (task, result["signature"])
    assert float(row["value"]) == result["systems"][0][key]
    assert float(row["low"]) <= float(row["value"]) <= float(row["high"])
    assert row["system"].startswith("'=1")
    for page in (probe.to_html(), probe.to_markdown(), probe._repr_html_()):
        assert not any(tag in page for tag in ("<script>", "<b>x", "<i>"))
    assert r"x\_\&" in probe.to_latex()
    assert "\x1b" not in probe.to_text()


@pytest.mark.parametrize("name", FILES)
def test_a_probes_file_replaces_only_a_probes(name, cli, inputs, tmp_path):
    def probe(task, **more):
        return cli("probe", "t", *TASKS[task][0].split(), f"--{name}", "out", **more)

    probe("search")
    probe("lm")
    compare = ("compare", "t", "--text", "b.txt", f"--{name}", "out")
    assert "is a probe" in cli(*compare, status=2).err
    cli(*compare, "--overwrite")
    assert "not a probe" in probe("search", status=2).err


def test_an_edited_table_is_kept(cli, inputs, tmp_path):
    arguments = ("probe", "t", *TASKS["search"][0].split(), "--latex", "p.tex")
    cli(*arguments)
    write(tmp_path / "p.tex", (tmp_path / "p.tex").read_bytes() + b"% mine\n")
    assert "differs from what korean-tok wrote" in cli(*arguments, status=2).err


@pytest.mark.parametrize(
    ("figures", "leaders", "first", "verdict"),
    [
        ([(0.9, 0.01), (0.7, 0.01)], "a", "a has the highest F, 0.900.", "are beaten by a."),
        ([(0.6, 0.01), (0.7, 0.01)], "ba", "cannot tell it from a.", "They beat every system."),
        ([(0.9, 0.5), (0.7, 0.01)], "a", "0.900.", "they tie with a."),
        # Alone, 0.03 would be significant. Beside a test that failed, it is not.
        ([(0.9, 0.03), (0.7, 0.5)], "a", "0.900.", "they tie with a and b."),
    ],
)
def test_the_findings_claim_only_what_a_paired_test_shows(figures, leaders, first, verdict):
    data = {
        "systems": [
            {"name": name, "f": value, "p_value_against_pairs": p_value}
            for name, (value, p_value) in zip("ab", figures, strict=True)
        ],
        "baselines": [{"name": "syllable pairs", "f": 0.8}],
        "leaders": list(leaders),
    }
    findings = list(task_rows.list_findings(data, "f", "F"))
    assert findings[0].endswith(first) and findings[1].endswith(verdict)
