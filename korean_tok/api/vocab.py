"""`vocab`: list a vocabulary in readable Korean."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.inspect import load_with_usage
from korean_tok.api.job_options import OutputOptions, VocabOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.report.tables import BOM, format_tsv_line
from korean_tok.support import files, guard, output_kinds
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import protect_files
from korean_tok.tokenizer.loader import TokenizerArgument
from korean_tok.vocabulary.listing import COLUMNS, list_tokens

_SUFFIXES_OF_OTHER_FORMATS = (".csv", ".json", ".jsonl", ".ods", ".parquet", ".xls", ".xlsx")


class VocabRow(NamedTuple):
    """One token. A column that does not apply to it is an empty string."""

    id: int
    token: str
    bytes: str
    script: str
    left: str
    right: str
    mecab: str
    spelling: str
    # The column's name hides the method `count` of a tuple, which is of no use on a row.
    count: int | None  # type: ignore[assignment]


@accepts(VocabOptions, OutputOptions, ReadOptions, AnalyserOptions)
def vocab(
    tokenizer: TokenizerArgument,
    *,
    search: str = "",
    text: CorpusArgument | None = None,
    texts: Iterable[str] | None = None,
    output: files.PathLike | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[VocabRow]:
    """List a tokenizer's vocabulary in readable Korean.

    Args:
        tokenizer: A tokenizer, or anything else that `load` takes.
        text: Files of text, or counts, to count each token's uses in.
        texts: Strings to count them in, beside or in place of `text`.
        output: A file to write the rows to as well, as TSV for a spreadsheet.

    Returns:
        A named tuple for each token, so `pandas.DataFrame(rows)` makes a table of them. The fields
        are `id`; `token`, with ␣ for a space; `bytes`, in hex, if it is not whole characters;
        `script`; `left` and `right`, the tokens that it was merged from; `spelling`, as the
        tokenizer's file has it; `count`, its uses in `text`, or else None; and `mecab`, its
        morphemes. MeCab reads the token alone for that, so it often takes a particle for a noun.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=[*texts, "학교"], vocab_size=290)
        >>> row = kt.vocab(tokenizer, search="학교")[0]
        >>> row.token, row.script, row.mecab
        ('학교', 'hangul', '학교/NNG')
    """
    with guard.lock_outputs((output, output_kinds.VOCAB_LISTING), overwrite=overwrite):
        protect_files(tokenizer)
        tokenizer, analyser, usage = load_with_usage(tokenizer, text, texts, options)
        rows = [_make_row(cells) for cells in list_tokens(tokenizer, analyser, search or "", usage)]
        if output:
            lines = format_tsv(rows, has_counts=usage is not None)
            guard.write_output(output, output_kinds.VOCAB_LISTING, BOM + "".join(lines))
            if Path(output).suffix.lower() in _SUFFIXES_OF_OTHER_FORMATS:
                log.warning(f"{output} is written as TSV, whatever its name. End it in .tsv.")
    return rows


def _make_row(cells: list[str]) -> VocabRow:
    """`listing` gives a string for each of `COLUMNS`, and then the count if there is one."""
    count = int(cells[-1]) if len(cells) > len(COLUMNS) else None
    return VocabRow._make([int(cells[0]), *cells[1 : len(COLUMNS)], count])


def format_tsv(rows: Iterable[VocabRow], *, has_counts: bool) -> Iterator[str]:
    """Yield the header, and then a line for each row."""
    width = len(VocabRow._fields) if has_counts else len(COLUMNS)
    yield format_tsv_line(VocabRow._fields[:width])
    for row in rows:
        yield format_tsv_line(map(str, row[:width]))
