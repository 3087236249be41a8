"""Read the texts of Excel and OpenDocument workbooks. Each sheet is a table of its own."""

from collections.abc import Iterator

from korean_tok.corpus.formats import fields, headers
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member, open_seekable
from korean_tok.support import hangul

_Sheet = list[list[str]]  # rows of cells


def _format_cell(cell: object) -> str:
    """Return a cell's text. A workbook stores numbers as floats, but shows 2024 and not 2024.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def _load_sheets(member: Member, reading: Reading) -> dict[str, _Sheet]:
    """Return the sheets that are not empty, by name. The whole workbook is held in memory."""
    from python_calamine import CalamineWorkbook

    sheets = {}
    try:
        with open_seekable(member.stream) as stream:
            book = CalamineWorkbook.from_filelike(stream)
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name)
                rows = sheet.to_python(skip_empty_area=False)  # so that rows keep their numbers
                sheets[sheet.name] = [list(map(_format_cell, row)) for row in rows]
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # a panic in the library is no Exception
        problem = "it is an office file, but not a workbook that can be opened"
        reading.reject_record(member.name, problem, "Save it as CSV or text", "bad file")
        return {}
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def _skip_sheet(place: str, rows: _Sheet, reading: Reading) -> None:
    reading.skipped["sheet with no text column"] += 1
    if any(hangul.count_korean(cell) for row in rows for cell in row):
        reading.warn(
            "a sheet that is not read",
            f"{place} holds Korean, but has no text column as the other sheets have, so "
            "it is left out. Name its column as theirs, or save it as a file of its own.",
        )


def _guess_header(rows: _Sheet, reading: Reading) -> headers.Header:
    empty_rows = 0
    while not any(rows[empty_rows]):
        empty_rows += 1
    return headers.guess_header(rows[: empty_rows + headers.TOP_ROWS], reading.options.fields)


def _read_sheet(
    place: str, rows: _Sheet, header: headers.Header, reading: Reading
) -> fields.Records:
    numbered_rows = enumerate(rows[header.index :], start=header.index + 1)
    placed_rows = ((f"{place}, row {number}", row) for number, row in numbered_rows)
    return headers.read_records(header, placed_rows, reading, fix="Repair it")


def read_sheets(member: Member, reading: Reading) -> Iterator[tuple[str, fields.Records]]:
    """Yield the place and the records of each sheet.

    If some sheets name a text column, the others are taken for notes, and are left out.
    """
    sheets = _load_sheets(member, reading)
    header_by_sheet = {}
    for name, rows in sheets.items():
        if header := headers.find_header(rows[: headers.TOP_ROWS], reading.options.fields):
            header_by_sheet[name] = header

    for name, rows in sheets.items():
        place = f"{member.name}, sheet {name}"
        if name in header_by_sheet:
            yield place, _read_sheet(place, rows, header_by_sheet[name], reading)
        elif header_by_sheet:
            _skip_sheet(place, rows, reading)
        else:
            yield place, _read_sheet(place, rows, _guess_header(rows, reading), reading)


def read_workbook_texts(member: Member, reading: Reading) -> Iterator[str]:
    for place, records in read_sheets(member, reading):
        yield from fields.extract_texts(place, records, reading)
