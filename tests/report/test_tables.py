import pytest

from korean_tok.report.tables import Table, as_text


@pytest.mark.parametrize("width", [40, 60, 80, 200])
def test_a_narrow_terminal_folds_no_name_or_figure(width):
    header = ["system", *["bytes per token"] * 7]
    rows = [["mecab+polyglot", *(f"{n}23,456 ±7,890*" for n in range(7))]]
    signature = "text:" + "0" * 90
    lines = as_text([Table("", header, rows, f"Signature: {signature}")], width).splitlines()
    assert all(any(rows[0][0] in line and cell in line for line in lines) for cell in rows[0])
    assert signature in lines[-1] and max(map(len, lines[:-1])) <= width
