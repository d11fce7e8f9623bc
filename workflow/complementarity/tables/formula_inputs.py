"""Where a spreadsheet formula finds its inputs, and what those cells hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from unicodedata import combining

import numpy as np
import pandas as pd

from complementarity.forecasts import Forecasts
from complementarity.tables.cells import as_text, plain_text, some_rows
from complementarity.tables.formats.sheet import Sheet
from complementarity.tables.formats.xlsx import column_letters
from complementarity.tables.layout import Layout
from complementarity.tables.names import listed
from complementarity.tables.values.numbers import Numbers


@dataclass(frozen=True)
class InputCell:
    """A column's cell in the table's first row.

    Attributes:
        reference: As D2.
        percent: Its number is to be divided by 100.
        text: A workbook holds some of the column's numbers as text.
        words: What the column's words stand for, in lower case.
        decimal: The decimal mark of its text.
        spellings: In a column of labels, each unusual character and the plain text that it is read as.
    """

    reference: str
    percent: bool = False
    text: bool = False
    words: tuple[tuple[str, float], ...] = ()
    decimal: str = "point"
    spellings: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class FormulaInputs:
    """The inputs of a rule. Unless one row holds them `side_by_side`, they go in A2, B2 and so on.

    `plain` is false if a forecast is made from several cells, as from a label and its confidence.
    """

    human: InputCell
    ai: dict[str, InputCell]
    labels: dict[str, InputCell] = field(default_factory=dict)
    side_by_side: bool = True
    plain: bool = True


def _are_labels(horizons: pd.Series, table: Forecasts) -> bool:
    """Not so where "14 days" was read as 2 periods."""
    found, rows = table.labels["horizon"], some_rows(pd.Series(table.row_numbers))
    read = np.array([*map(str, found.names), ""])[found.codes[rows.index]]
    return bool((as_text(horizons.loc[rows]).str.lower().to_numpy() == np.char.lower(read)).all())


def _spellings(labels: pd.Series) -> tuple[tuple[str, str], ...]:
    letters = set("".join(map(str, labels.drop_duplicates())))
    pairs = (
        (letter, plain_text(f"a{letter}a")[1:-1])
        for letter in sorted(letters)
        if letter >= " " and not combining(letter)
    )
    return tuple((letter, plain) for letter, plain in pairs if letter != plain)


def formula_inputs(
    sheet: Sheet, row: int, layout: Layout, table: Forecasts, written: Mapping[str, Numbers]
) -> FormulaInputs:
    """`row` is the first row of data."""
    columns = list(sheet.cells.columns)
    human = layout.forecast or listed(layout.human)[0]
    ai = {name: layout.column_of(name) for name in table.ai}
    roles = {role: listed(getattr(layout, role)) for role in ("person", "segment", "series", "horizon")}
    roles = {role: names for role, names in roles.items() if len(names) == 1 and names[0] in columns}
    if "horizon" in roles and not _are_labels(sheet.cells[layout.horizon], table):
        del roles["horizon"]
    names = [human, *ai.values(), *(names[0] for names in roles.values())]
    plain = set(names) <= set(columns) and len(table.levels) < 2
    plain = plain and not (layout.human_confidence or layout.ai_confidence)
    side_by_side = plain and not layout.forecast and layout.people != "mean"

    def cell(position: int, name: str) -> InputCell:
        reference = f"{column_letters(position + 1)}2"
        if side_by_side:
            reference = f"{column_letters(columns.index(name) + 1)}{row if sheet.header_row else 2}"
        if name not in written or not plain:
            return InputCell(reference, spellings=_spellings(sheet.cells[name]) if position > len(ai) else ())
        column, numbers = sheet.cells[name], written[name]
        words = dict(numbers.words) | ({"-": 0.0} if layout.dash == "zero" and len(numbers.dashes) else {})
        is_text = bool(sheet.name) and not pd.api.types.is_numeric_dtype(column) and not numbers.words
        is_text = is_text and bool(column.loc[numbers.values.dropna().index].map(type).eq(str).any())
        percent = name in listed(layout.percent) and not numbers.percent_signs
        return InputCell(
            reference, percent, is_text, tuple(words.items()), numbers.mark or layout.decimal or "point"
        )

    found = [cell(position, name) for position, name in enumerate(names)]
    return FormulaInputs(
        found[0],
        dict(zip(ai, found[1:], strict=False)),
        dict(zip(roles, found[1 + len(ai) :], strict=True)),
        side_by_side,
        plain,
    )
