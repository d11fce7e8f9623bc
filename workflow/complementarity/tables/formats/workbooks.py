"""The sheet of a workbook that holds the forecasts."""

import io
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from complementarity.errors import Question, option
from complementarity.tables.formats import xlsx
from complementarity.tables.formats.sheet import HEADER_WITHIN, Sheet, likeliest_header, with_header
from complementarity.tables.layout import Layout
from complementarity.tables.limits import check_size
from complementarity.tables.names import find, only, quoted

ODF = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(content: bytes, layout: Layout) -> Sheet | None:
    """None if every sheet is empty."""
    strays: dict[str, int] = {}
    if is_zipfile(io.BytesIO(content)):
        content, strays = xlsx.without_strays(content)
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        every = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in every if each.visible != SheetVisibleEnum.VeryHidden or layout.sheet]
        names = [only(find(layout.sheet, names, "sheet", "sheet"))] if layout.sheet else names
        sheets = {name: _opened(book, name) for name in names}
    headers = {
        name: likeliest_header(sheet.to_python(skip_empty_area=False, nrows=HEADER_WITHIN), layout)
        for name, (sheet, _) in sheets.items()
        if sheet.end
    }
    if not headers:
        return None
    if len(tables := [name for name, ((known, _), _) in headers.items() if known >= 2]) > 1:
        raise Question(
            f"The sheets {quoted(tables)} could each hold the forecasts.",
            {name: {"sheet": name} for name in tables},
            f"Name one with {option('sheet')}.",
        )
    name = max(headers, key=headers.__getitem__)
    (sheet, merged), top = sheets[name], headers[name][1]
    check_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    # A cell that is merged downwards, such as an item beside several people, holds for each of its rows.
    for (first, column), (last, _) in sheet.merged_cell_ranges if merged else _merged_in_ods(content, name):
        for row in rows[first + 1 : last + 1]:
            row[column : column + 1] = rows[first][column : column + 1]
    cells = pd.DataFrame(rows[top + 1 :], range(top + 2, len(rows) + 1), range(len(rows[top])), dtype=object)
    header = [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in rows[top]]
    cells = with_header(cells.infer_objects(), header)
    stale = [cells.columns[each - 1] for each in xlsx.uncalculated(content, name) if each <= len(header)]
    return Sheet(cells, top + 1, name=name, strays=strays.get(name, 0), uncalculated=stale)


def _opened(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, bool]:
    """The sheet, and whether its merged cells are known. OpenDocument's are not."""
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True), True
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), False


def _merged_in_ods(content: bytes, name: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The first and last cell, from 0, of each range that is merged downwards."""
    with ZipFile(io.BytesIO(content)) as book:
        xml = book.read("content.xml") if "content.xml" in book.namelist() else b""
    if b"number-rows-spanned" not in xml:
        return []
    table = next(
        each for each in ElementTree.fromstring(xml).iter(f"{ODF}table") if each.get(f"{ODF}name") == name
    )
    found, row = [], 0
    for line in table.iter(f"{ODF}table-row"):
        column = 0
        for cell in line:
            if (rows := int(cell.get(f"{ODF}number-rows-spanned", 1))) > 1:
                found.append(((row, column), (row + rows - 1, column)))
            column += int(cell.get(f"{ODF}number-columns-repeated", 1))
        row += int(line.get(f"{ODF}number-rows-repeated", 1))
    return found
