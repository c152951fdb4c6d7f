"""Excel and OpenDocument workbooks."""

import io
from typing import Any

from fslab.data.readers.base import Contents, Options, check_size
from fslab.data.readers.layout import is_filled, read_rows
from fslab.data.schema import as_text
from fslab.errors import InputError, unknown


def read_excel(data: bytes, options: Options) -> Contents:
    """Read the sheet that the options name, or else the one with the most cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if options.sheet is None:
            shown = SheetVisibleEnum.Visible
            names = [each.name for each in book.sheets_metadata if each.visible == shown]
        elif str(options.sheet) in book.sheet_names:
            names = [str(options.sheet)]
        else:
            raise unknown("sheet", options.sheet, book.sheet_names)
        sheets = map(book.get_sheet_by_name, names or book.sheet_names)
        sheet = max(sheets, key=lambda each: each.height * each.width)
    except CalamineError as error:
        raise InputError(f"It is not a readable workbook: {error}.") from None
    check_size(sheet.height, sheet.width)
    first = sheet.start[0] + 1 if sheet.start else 1
    rows = [
        (number, cells)
        for number, row in enumerate(sheet.to_python(), first)
        if is_filled(cells := [_text(cell, options.decimal) for cell in row])
    ]
    contents = read_rows(rows, options, "Row")
    if len(names) > 1:
        note = f"Read the largest sheet, {sheet.name!r}; dataset.sheet chooses another."
        return contents._replace(notes=(note, *contents.notes))
    return contents


def _text(cell: Any, decimal: str | None) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        return repr(cell).replace(".", decimal or ".")
    return as_text(cell)
