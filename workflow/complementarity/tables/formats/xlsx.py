"""Changes to a workbook, made in place in its XML.

Loading and saving with a spreadsheet library would drop charts and the stored values of formulas.
Here every other part of the file keeps its bytes.
"""

import io
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from complementarity.errors import InputError
from complementarity.tables.limits import MAX_BYTES, at_most

WORKBOOK = "xl/workbook.xml"
LAST_COLUMN = 16_384
SMALL_GRID = 50_000  # cells; calamine holds every cell up to the last, at 32 bytes each
FAR_ROWS, FAR_COLUMNS = 1000, 50  # an empty stretch that parts a stray cell from the table
ADDED_WIDTH = 14  # characters

ROW = re.compile(r"<(?P<prefix>\w+:|)row\b(?P<attributes>[^>]*)(?<!/)>(?P<cells>.*?)</(?P=prefix)row>", re.S)
_CELL_START = r"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*?"""
CELL = re.compile(rf"{_CELL_START}(?:/>|>.*?</(?:\w+:)?c>)", re.S)
FILLED_CELL = re.compile(rf"{_CELL_START}(?<!/)><(?:\w+:)?(?:v|f|is)\b")
_AREA = r"""\s[^>]*?\bref=["'])([A-Z]+)(\d+):([A-Z]+)(\d+)"""
DIMENSION, TABLE, FILTER, SORT, MERGED = (
    re.compile(rf"(<(?:\w+:)?{tag}{_AREA}")
    for tag in ("dimension", "table", "autoFilter", "sortState", "mergeCell")
)
FORMULA = re.compile(
    rf"{_CELL_START}(?<!/)><(?:\w+:)?f\b(?:[^>]*/>|.*?</(?:\w+:)?f>)(?:<(?:\w+:)?v>([^<]*))?", re.S
)
ASKS_TO_CALCULATE = re.compile(rb"fullCalcOnLoad=.(1|true)")
COLUMNS = re.compile(r"<(\w+:|)col\s([^>]*?)/?>(?:</\1col>)?")


class NoRoomError(Exception):
    """Columns cannot be added safely, for the reason given."""


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, found: re.Match[str]) -> "Area":
        return cls(column_number(found[2]), int(found[3]), column_number(found[4]), int(found[5]))


@cache
def column_letters(number: int) -> str:
    """1 is A, and 27 is AA."""
    return column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


@cache
def column_number(letters: str) -> int:
    return 26 * column_number(letters[:-1]) + ord(letters[-1]) - ord("A") + 1 if letters else 0


def _links(book: ZipFile, part: str) -> dict[str, str]:
    """The parts that a part refers to, by id."""
    folder, name = posixpath.split(part)
    if (listing := f"{folder}/_rels/{name}.rels") not in book.namelist():
        return {}
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        for link in ElementTree.fromstring(book.read(listing))
    }


def _sheet_parts(book: ZipFile) -> dict[str, str]:
    links = _links(book, WORKBOOK)
    return {
        sheet.attrib["name"]: links[link]
        for sheet in ElementTree.fromstring(book.read(WORKBOOK)).iterfind("{*}sheets/{*}sheet")
        for name, link in sheet.attrib.items()
        if name.endswith("}id") and link in links
    }


def _with_parts(book: ZipFile, changed: Mapping[str, str]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as copy:
        for part in book.infolist():
            copy.writestr(part, changed.get(part.filename) or book.read(part), ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()


def without_strays(content: bytes) -> tuple[bytes, dict[str, int]]:
    """The workbook without lone far-off cells, which would make a huge grid; and their number by sheet."""
    changed, strays = {}, {}
    with ZipFile(io.BytesIO(content)) as book:
        at_most(MAX_BYTES, sum(part.file_size for part in book.infolist()), "bytes")
        for name, part in _sheet_parts(book).items() if WORKBOOK in book.namelist() else ():
            with book.open(part) as file:
                stated = DIMENSION.search(file.read(4096).decode(errors="ignore"))
            grid = max(SMALL_GRID, book.getinfo(part).file_size)
            if stated and Area.of(stated).right * Area.of(stated).bottom <= grid:
                continue
            xml = book.read(part).decode()
            if far := _strays(xml, name, grid):
                strays[name] = len(far)
                changed[part] = CELL.sub(lambda cell, far=far: "" if cell.groups() in far else cell[0], xml)  # type: ignore[misc]
        return _with_parts(book, changed) if changed else content, strays


def _strays(xml: str, sheet: str, grid: int) -> set[tuple[str, str]]:
    def last_near(positions: Iterable[int], far: int) -> int:
        ordered = sorted(positions)
        return next((near for near, after in pairwise(ordered) if after - near > far), ordered[-1])

    rows: Counter[int] = Counter()
    columns = set()
    for cell in FILLED_CELL.finditer(xml):
        rows[int(cell[2])] += 1
        columns.add(column_number(cell[1]))
    if max(rows, default=0) * max(columns, default=0) <= grid:
        return set()
    bottom, right = last_near(rows, FAR_ROWS), last_near(columns, FAR_COLUMNS)
    if bottom * right > 20 * grid or any(row > bottom and cells > 1 for row, cells in rows.items()):
        raise InputError(
            f"The sheet {sheet!r} reaches to row {max(rows):,} and column {column_letters(max(columns))}, "
            "but is nearly empty. Move its cells together, or clear those that are far from the table."
        )
    return {
        (letters, row)
        for letters, row in FILLED_CELL.findall(xml)
        if int(row) > bottom or column_number(letters) > right
    }


def uncalculated(content: bytes, sheet: str) -> list[int]:
    """The columns whose formulas all have no value, or 0 in a workbook that asks to be calculated.

    Programs write them so, and only a spreadsheet works them out.
    """
    if not is_zipfile(io.BytesIO(content)):
        return []
    with ZipFile(io.BytesIO(content)) as book:
        if WORKBOOK not in book.namelist() or not ASKS_TO_CALCULATE.search(book.read(WORKBOOK)):
            return []
        xml = book.read(_sheet_parts(book)[sheet]).decode()
    formulas = FORMULA.findall(xml) if re.search(r"[<:]f[ >]", xml) else []
    calculated = {letters for letters, _, value in formulas if value not in ("", "0")}
    return sorted({column_number(letters) for letters, _, _ in formulas if letters not in calculated})


def with_cells(content: bytes, sheet: str, cells: Mapping[int, Mapping[int, object]]) -> bytes:
    """The workbook with these cells set, by row and column number."""
    with ZipFile(io.BytesIO(content)) as book:
        part = _sheet_parts(book)[sheet]
        return _with_parts(book, {part: _filled(book.read(part).decode(), cells)})


def with_columns(content: bytes, sheet: str, cells: Mapping[int, Sequence[object]]) -> bytes:
    """The workbook with `cells` added to the right of their rows, inside any Table or filter that sorts them.

    The cells are keyed by row number, and the first row is the header.
    """
    top, bottom = min(cells), max(cells)
    with ZipFile(io.BytesIO(content)) as book:
        parts = _sheet_parts(book)
        xml = book.read(parts[sheet]).decode()
        filled = {
            column_number(letters) for letters, row in FILLED_CELL.findall(xml) if top <= int(row) <= bottom
        }
        if not filled:
            raise NoRoomError("its cells do not state their places")
        for merged in map(Area.of, MERGED.finditer(xml, xml.rfind("sheetData"))):
            if top <= merged.bottom and merged.top <= bottom:
                filled.update(range(merged.left, merged.right + 1))

        def sorts_rows(pattern: re.Pattern[str], xml: str) -> Area | None:
            found = pattern.search(xml)
            return Area.of(found) if found and Area.of(found).top <= top < Area.of(found).bottom else None

        linked = (part for part in _links(book, parts[sheet]).values() if "/tables/" in part)
        tables = {part: book.read(part).decode() for part in linked}
        areas = {part: area for part, table in tables.items() if (area := sorts_rows(TABLE, table))}
        filtered = sorts_rows(FILTER, xml[xml.rfind("sheetData") :])
        first = max(filled) + 1
        if sorter := min(areas.values(), default=filtered):
            first = next(column for column in count(sorter.right + 1) if column not in filled)
        added = range(first, first + len(cells[top]))
        if added[-1] > LAST_COLUMN or filled.intersection(added):
            raise NoRoomError("there are no free columns beside its table")

        changed = {}
        if areas:
            part = min(areas, key=areas.__getitem__)
            if areas[part].right + 1 != first or "queryTable" in tables[part]:
                raise NoRoomError("its Excel Table cannot be widened, and sorting it would mix up the rows")
            changed[part] = _widened_table(tables[part], [_printable(name) for name in cells[top]], added[-1])
        xml = _shown(
            _filled(xml, {row: dict(zip(added, each, strict=True)) for row, each in cells.items()}), added
        )
        xml = _widened(xml, added[-1], DIMENSION, *([FILTER, SORT] if filtered else []))
        if filtered:  # Excel keeps a filter's area in a hidden name too
            position = list(parts).index(sheet)
            name = rf"""(<(?=[^>]*_FilterDatabase)[^>]*localSheetId=["']{position}["'][^<]*:\$)[A-Z]+"""
            changed[WORKBOOK] = re.sub(
                name, rf"\g<1>{column_letters(added[-1])}", book.read(WORKBOOK).decode()
            )
        return _with_parts(book, changed | {parts[sheet]: xml})


def _widened(xml: str, right: int, *patterns: re.Pattern[str]) -> str:
    def widen(found: re.Match[str]) -> str:
        return f"{found[1]}{found[2]}{found[3]}:{column_letters(max(right, Area.of(found).right))}{found[5]}"

    for pattern in patterns:
        xml = pattern.sub(widen, xml, count=1)
    return xml


def _widened_table(xml: str, names: Sequence[str], right: int) -> str:
    ids = [int(each) for each in re.findall(r"""tableColumn\s[^>]*?(?<![\w:])id=["'](\d+)""", xml)]

    def more(end: re.Match[str]) -> str:
        new = enumerate(names, start=max(ids) + 1)
        return "".join(f'<{end[1]}tableColumn id="{n}" name={quoteattr(name)}/>' for n, name in new) + end[0]

    xml = re.sub(r"""(tableColumns count=["'])\d+""", rf"\g<1>{len(ids) + len(names)}", xml)
    return _widened(re.sub(r"</(\w+:|)tableColumns>", more, xml), right, TABLE, FILTER, SORT)


def _shown(xml: str, added: range) -> str:
    """The added columns get a width of their own, cut out of any range that is hidden or formatted."""
    data = re.search(r"<(\w+:|)sheetData", xml)
    assert data  # it has rows
    prefix, head = data[1], xml[: data.start()]
    spans = [(added[0], added[-1], f'width="{ADDED_WIDTH}" customWidth="1"')]
    for _, attributes in COLUMNS.findall(head):
        ends = dict(re.findall(r"""\b(min|max)=["'](\d+)""", attributes))
        rest = re.sub(r"""\b(min|max)=["']\d+["']""", "", attributes).strip()
        low, high = int(ends["min"]), int(ends["max"])
        spans += [(low, min(high, added[0] - 1), rest), (max(low, added[-1] + 1), high, rest)]
    columns = "".join(
        f'<{prefix}col min="{low}" max="{high}" {rest}/>' for low, high, rest in sorted(spans) if low <= high
    )
    head = re.sub(rf"<{prefix}cols\b.*</{prefix}cols>|<{prefix}cols ?/>", "", head, flags=re.S)
    return f"{head}<{prefix}cols>{columns}</{prefix}cols>{xml[data.start() :]}"


def _filled(xml: str, cells: Mapping[int, Mapping[int, object]]) -> str:
    position = count(1)

    def extend(row: re.Match[str]) -> str:
        prefix, before, unstated = row["prefix"], row["cells"], next(position)
        stated = re.search(r"""\br=["'](\d+)""", row["attributes"])
        number = int(stated[1]) if stated else unstated
        if number not in cells:
            return row[0]
        new = {
            column: _cell(prefix, f"{column_letters(column)}{number}", value)
            for column, value in cells[number].items()
        }
        last = CELL.match(before, max(before.rfind(f"<{prefix}c "), 0))
        if last and column_number(last[1]) >= min(new):  # a row's cells must be in order
            before, new = "", {column_number(cell[1]): cell[0] for cell in CELL.finditer(before)} | new
        attributes = re.sub(r""" spans=["'][\d: ]*["']""", "", row["attributes"])  # a hint, now out of date
        return f"<{prefix}row{attributes}>{before}{''.join(new[each] for each in sorted(new))}</{prefix}row>"

    return ROW.sub(extend, xml)


def _printable(text: object) -> str:
    return "".join(filter(str.isprintable, str(text)))


def _cell(prefix: str, reference: str, value: object) -> str:
    if isinstance(value, str):  # an inline string is never a formula
        inline = f"<{prefix}is><{prefix}t>{escape(_printable(value))}</{prefix}t></{prefix}is>"
        return f'<{prefix}c r="{reference}" t="inlineStr">{inline}</{prefix}c>'
    return "" if value is None else f'<{prefix}c r="{reference}"><{prefix}v>{value}</{prefix}v></{prefix}c>'
