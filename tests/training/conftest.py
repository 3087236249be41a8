import pytest
from support import SAMPLE, varied_lines

import korean_tok as kt
from korean_tok.corpus.counts_file import IN_CONTEXT
from korean_tok.counting import rows
from korean_tok.training.text_rows import TextRows


@pytest.fixture(scope="session")
def make_rows():
    """Make rows from (word, analysis, count) triples, with no analyser."""

    def make(*triples, **options):
        words, analyses, counts = zip(*triples, strict=True)
        table = rows.make_table(list(words), list(analyses), IN_CONTEXT, list(counts))
        return TextRows.from_table(table, **options)

    return make


@pytest.fixture(scope="session")
def school_counts():
    """The sample text, and one sentence so common that every method learns it as it likes."""
    return kt.count(texts=["학교에서 공부를 할 수 있다."] * 30 + SAMPLE, unit="phrase")


@pytest.fixture(scope="session")
def numbered_counts():
    """Text with many numbers, one very common number, and one word that occurs once."""
    return kt.count(texts=[*varied_lines(2000), "뷁뷁", *["2020"] * 9999])
