"""The LaTeX: what it holds, and that it compiles."""

import shutil
import subprocess

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.report.latex import format_latex
from korean_tok.report.tables import BestCell, Table

ROWS = [["a_b", BestCell("-0.5 ±.1*")], ["c", "–"]]
TABLE = Table("Title", ["system", "F1 %"], ROWS, "A <note>.", key="my_set")
AWKWARD_NAMES = ['a_b & "c" {50%} #1 $~^\\', "[x] é😀漢α", "*-1 <|>"]
PAPER = r"""\documentclass[twocolumn]{article}\usepackage{booktabs}%s
\begin{document}See Table~\ref{tab:out-text}.\input{out}The end.%s\end{document}"""


def test_a_table_has_its_marks_a_label_and_the_signature():
    latex = format_latex([TABLE, TABLE, Table("Words", ["", ""], [["a", "학교"]])], "r", "a:1|b_c")
    assert r"a\_b & \textbf{$-$0.5}\rlap{\,{\scriptsize$\pm$.1}$^{*}$}" in latex
    assert r"\caption{Title. A $<$note$>$. The best value is bold.}" in latex
    assert r"\label{tab:r-my-set}" in latex and r"\label{tab:r-my-set-2}" in latex
    assert r"Signature: a:1\textbar\allowbreak{}b\_c" in latex
    assert format_latex([TABLE], "결과", "") != format_latex([TABLE], "표", "")
    assert "Words" not in latex and latex.isascii()


def test_kotex_is_loaded_only_for_korean():
    korean = Table("", ["system", "F1"], [["우리", "1"]], key="k")
    assert "graphicx,kotex}" in format_latex([korean], "r", "")
    assert "graphicx}" in format_latex([TABLE], "r", "")


def compile_latex(folder, name):
    """Return the log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on the PATH")
    for _ in range(2):  # the second run resolves the references
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="latin-1")
        assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.latex
def test_it_compiles_alone_and_in_a_paper(small, counts, tmp_path):
    gold = write(tmp_path / "my_gold.txt", "학교+에 간다\n책+을 읽+었+다\n")
    systems = dict(zip(AWKWARD_NAMES, [small, kt.train(counts, "bpe", 400), "mecab"], strict=True))
    result = kt.compare(systems, gold=gold, texts=SAMPLE, vocabulary=True, noise=True)
    result.to_latex(tmp_path / "out.tex")
    result.to_pdf(tmp_path / "plots.pdf")
    assert "Overfull" not in compile_latex(tmp_path, "out.tex")

    write(tmp_path / "plain.tex", PAPER % ("", ""))
    assert "undefined" not in compile_latex(tmp_path, "plain.tex")
    plot = r"\par\noindent\includegraphics[page=1, width=\columnwidth]{plots.pdf}"
    write(tmp_path / "full.tex", PAPER % (r"\usepackage{graphicx}", plot))
    assert "Overfull" not in compile_latex(tmp_path, "full.tex")

    kt.probe({"a_b": small}, train_texts=SAMPLE).to_latex(tmp_path / "probe.tex")
    assert "Overfull" not in compile_latex(tmp_path, "probe.tex")
