"""What a typeset table is made of. The CSV files stay unrounded."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

Column: TypeAlias = tuple[float, Callable[[Any], str]]  # its width, and its cell for a row of `itertuples`


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[list[str]]
    is_stand_in: bool = False


@dataclass(frozen=True)
class Layout:
    """A column's width is a share of the line for wrapped text, or 0 for a number."""

    header: list[str]
    widths: list[float]
    sections: list[Section]


def number(value: float, digits: int, scale: float = 1) -> str:
    if not math.isfinite(value):
        return ""
    return f"{round(value * scale, digits) + 0.0:,.{digits}f}".replace("-", "−")


def between(values: pd.Series, digits: int, scale: float = 1) -> str:
    ends = number(values.min(), digits, scale), number(values.max(), digits, scale)
    return " to ".join(dict.fromkeys(ends))


def tally(holds: pd.Series) -> str:
    """How often something holds, of the cases in which it is known."""
    return f"{holds.eq(True).sum()} of {holds.count()}" if holds.count() else ""


def decimals(typical: float) -> int:
    """Enough for three significant digits in a typical error, whatever the study's units."""
    return max(2 - math.floor(math.log10(typical)), 0) if typical > 0 else 3


def text(value: Any) -> str:
    return "" if pd.isna(value) else " ".join(str(value).split())


def words(column: str, width: float) -> Column:
    return width, lambda row: text(getattr(row, column))


def figures(column: str, digits: int, scale: float = 1) -> Column:
    return 0, lambda row: number(getattr(row, column), digits, scale)


def with_bounds(column: str, digits: int, scale: float = 1) -> Column:
    """A value, with the columns `_low` and `_high` of its name in brackets."""

    def cell(row: Any) -> str:
        value, low, high = (
            number(getattr(row, column + end), digits, scale) for end in ("", "_low", "_high")
        )
        return f"{value} ({low}, {high})" if value and low and high else value

    return 0, cell


def lay_out(columns: dict[str, Column], sections: Iterable[tuple[str, pd.DataFrame]]) -> Layout:
    filled = [
        Section(
            title,
            [[cell(row) for _, cell in columns.values()] for row in rows.itertuples()],
            "stand_in" in rows and bool(rows["stand_in"].any()),
        )
        for title, rows in sections
    ]
    return Layout(list(columns), [width for width, _ in columns.values()], filled)
