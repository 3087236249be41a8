"""Excel and OpenDocument workbooks. Each sheet is a table."""

from collections.abc import Iterator
from typing import Any

from korean_tok.corpus.formats import fields, headers
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member, seekable
from korean_tok.support import hangul


def _text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _sheets(member: Member, reading: Reading) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineWorkbook

    try:
        with seekable(member.stream) as stream:
            book = CalamineWorkbook.from_filelike(stream)
            sheets = (book.get_sheet_by_name(name) for name in book.sheet_names)
            return {
                sheet.name: [
                    list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)
                ]
                for sheet in sheets
            }
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # a panic in the library is no Exception
        problem = "it is an office file, but not a workbook that can be opened"
        reading.bad(member.name, problem, "Save it as CSV or text", "bad file")
        return {}


def workbook_texts(member: Member, reading: Reading) -> Iterator[str]:
    named = reading.options.fields
    sheets = {name: rows for name, rows in _sheets(member, reading).items() if any(map(any, rows))}
    found = {
        n: headers.naming_the_text(rows[: headers.LOOKED_AT], named) for n, rows in sheets.items()
    }
    for name, rows in sheets.items():
        place, header = f"{member.name}, sheet {name}", found[name]
        if not header and any(found.values()):
            reading.skipped["sheet with no text column"] += 1
            if any(hangul.count_korean(cell) for row in rows for cell in row):
                reading.doubt(
                    "a sheet that is not read",
                    f"{place} holds Korean, but has no text column as the other sheets have, so "
                    "it is left out. Name its column as theirs, or save it as a file of its own.",
                )
            continue
        start = next(index for index, row in enumerate(rows) if any(row))
        header = header or headers.likeliest(rows[: start + headers.LOOKED_AT], named)
        placed = ((f"{place}, row {n + 1}", rows[n]) for n in range(header.index, len(rows)))
        yield from fields.texts_of(place, header.records(placed, reading, "Repair it"), reading)
