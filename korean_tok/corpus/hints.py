"""Find flags that would read a file of records which is being read as prose.

A hint is tried before it is offered: the file's first lines are read with those very flags.
"""

from collections.abc import Sequence

from korean_tok.corpus.formats.field_survey import (
    JOIN_CHARACTERS,
    SINGLE_CHARACTERS,
    Survey,
    format_field_flags,
)
from korean_tok.corpus.formats.readers import RECORD_READERS, read_decoded
from korean_tok.corpus.prose import NonProseSign
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_MIN_KOREAN_SHARE = 0.5  # of the Korean in the lines; a header may hold some of it


def _survey(text: str, file_format: str, *, has_header: bool) -> Survey:
    """Survey the records that a format finds in some lines. It is empty if there are none."""
    user_fields = () if has_header else ("column1",)  # which says that a table has no header
    trial = Reading(ReadOptions(fields=user_fields, skip_bad=True), deferred_warnings=[])
    try:
        return Survey(record for _, record in RECORD_READERS[file_format]([text], "", trial))
    except InputError:
        return Survey()


def _reads_the_korean(text: str, file_format: str, paths: Sequence[str]) -> bool:
    trial = Reading(ReadOptions(format=file_format, fields=tuple(paths)), deferred_warnings=[])
    try:
        korean_read = sum(map(hangul.count_korean, read_decoded(file_format, [text], "", trial)))
    except InputError:
        return False
    return korean_read >= _MIN_KOREAN_SHARE * hangul.count_korean(text)


def suggest_fix(sign: NonProseSign, lines: Sequence[str]) -> str:
    """Return what to do about a file whose first `lines` show this sign."""
    text = "\n".join(lines)
    for file_format in sign.formats:
        for has_header in (True, False):
            survey = _survey(text, file_format, has_header=has_header)
            if survey.has_single_characters():
                return f"It has {SINGLE_CHARACTERS}. {JOIN_CHARACTERS}"
            paths = survey.suggest_fields()
            if paths and _reads_the_korean(text, file_format, paths):
                return f"Pass --format {file_format} {format_field_flags(paths)}"
    return sign.fix
