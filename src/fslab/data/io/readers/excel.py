"""Workbooks of Excel and OpenDocument."""

import io
import re
import zipfile
from typing import Any

from fslab.data.io.readers.base import Contents, Options
from fslab.data.io.readers.headers import NUMBER
from fslab.data.io.readers.layout import is_filled, read_rows
from fslab.data.schema import as_text
from fslab.errors import InputError, require, unknown

#: A sheet is held whole, empty cells too, and at far more than a float a cell.
MAX_SHEET_CELLS = 60_000_000
_COMMA_NUMBER = re.compile(r"\W*[0-9.]++,[0-9]++\W*")
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]+)([0-9]{1,10})["'][^<>]*+(?<!/)>"""
)


def read_excel(data: bytes, options: Options) -> Contents:
    """Read the sheet that the options name, or else the one with the most cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(io.BytesIO(data)):
        _check_extent(data)
    merges = b"opendocument" not in data[:100]  # calamine finds none there
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        usual = (options.usual or {}).get("sheet")
        if options.sheet is None and usual is not None and str(usual) in book.sheet_names:
            names = [str(usual)]
        elif options.sheet is None:
            shown = SheetVisibleEnum.Visible
            names = [each.name for each in book.sheets_metadata if each.visible == shown]
        elif str(options.sheet) in book.sheet_names:
            names = [str(options.sheet)]
        else:
            raise unknown("sheet", options.sheet, book.sheet_names)
        sheets = (book.get_sheet_by_name(each, load_merged_cells=merges) for each in names)
        require(names, "It has no visible sheet. Name one with dataset.sheet.")
        sheet = max(sheets, key=lambda each: each.height * each.width)
    except CalamineError as error:
        raise InputError(f"It is not a readable workbook: {error}.") from None
    grid = sheet.to_python(skip_empty_area=False)
    commas = any(each.decimal == "," for each in options.trained.values()) or any(
        isinstance(cell, str) and _COMMA_NUMBER.fullmatch(cell) for row in grid for cell in row
    )
    left = sheet.start[1] if sheet.start else 0
    cells = [[_text(cell, options.decimal, commas) for cell in row] for row in grid]
    if merges:
        _fill_merged(cells, sheet.merged_cell_ranges or [])
    contents = read_rows([(i, row[left:]) for i, row in enumerate(cells, 1)], options, "Row")
    if len(names) > 1:
        note = f"Read the largest sheet, {sheet.name!r}; dataset.sheet chooses another."
        return contents._replace(notes=(note, *contents.notes))
    return contents


def _fill_merged(grid: list[list[str]], ranges: list[Any]) -> None:
    """Give a merged cell's value to each cell that it covers.

    Across columns, that holds only in a row with an unmerged number: a heading is one cell.
    """
    headings = {first for first, last in ranges if last[1] > first[1]}
    for (top, left), (bottom, right) in ranges:
        if top >= len(grid) or left >= len(grid[top]):
            continue
        for i, row in enumerate(grid[top : bottom + 1], top):
            own = [c for j, c in enumerate(row) if j != left and (i, j) not in headings]
            stop = min(right + 1, len(row)) if any(map(NUMBER.fullmatch, own)) else left + 1
            if is_filled(own):
                row[left:stop] = [grid[top][left]] * (stop - left)


def _check_extent(data: bytes) -> None:
    """Refuse a sheet with far-flung cells, for which calamine would exhaust memory and abort."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            columns, height = set(), 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                columns.add(cell[1])
                height = max(height, int(cell[2]))
            last = max(columns, key=lambda letters: (len(letters), letters), default=b"")[:8]
            width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last)))
            require(
                height * width <= MAX_SHEET_CELLS,
                f"A sheet reaches the cell {last.decode()}{height}; the limit is "
                f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV.",
            )


def _text(cell: Any, decimal: str | None, commas: bool) -> str:
    text = as_text(cell)
    if not isinstance(cell, float):
        return text
    if commas and re.search(r"\.[0-9]{3}$", text):
        text += "0"  # beside text such as 1,5 it would otherwise pass for thousands
    return text.replace(".", decimal or ".")
