"""Numbers as people type them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from complementarity.errors import InputError, Question, option
from complementarity.parallel import for_each
from complementarity.tables.cells import (
    DASH,
    NO,
    TEXT,
    YES,
    as_gap,
    as_text,
    is_gap,
    mostly,
    some_rows,
    spellings,
    stop_at,
)

LARGEST = 1e40
FEW_LABELS = 20
# As €, US$ and CHF. Other letters, as in MIO and K€, may be a multiple.
CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|MX|NT|[ACRS])?\$|[¢-¥֏฿₠-⃀]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|ISK"
    "|PLN|CZK|HUF|RON|BGN|TRY|RUB|UAH|BRL|MXN|ARS|CLP|COP|PEN|ZAR|NGN|KES|EGP|MAD|AED|SAR|QAR|ILS|KRW|SGD|HKD|TWD"
    "|THB|IDR|MYR|PHP|VND|PKR|BDT"
)
SUBGRADES = {"4a": 4.25, "4b": 4.5, "4c": 4.75}  # of BI-RADS, in their order


def _number(decimal: str, thousands: str) -> str:
    gap = f"[{thousands} '’]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({gap}\d{{2,3}})*{gap}\d{{3}})"  # India groups by two after the first three
    return rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?"


NUMBER = {"point": _number(".", ","), "comma": _number(",", ".")}


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where a cell is empty, and how they were written."""

    values: pd.Series
    mark: str | None = None  # the decimal mark that the column itself shows
    percent_signs: bool = False
    words: Mapping[str, float] = field(default_factory=dict)
    dashes: pd.Index = field(default_factory=lambda: pd.Index([], dtype=int))  # rows; their values are NaN
    unsettled: pd.Series | None = None  # the text of cells such as 1,234


def read_numbers(
    columns: Mapping[str, pd.Series],
    decimal: str | None = None,
    separator: str = "",
    usual: str | None = None,
) -> tuple[dict[str, Numbers], str | None]:
    """Each column's numbers, and the table's decimal mark if it is known.

    A column that could be read either way follows the others, or else the `usual` mark.
    """
    rows = max(map(len, columns.values()), default=0)
    found = for_each(lambda name: _read(columns[name], decimal), columns, rows)
    marks = {each.mark for each in found.values()} - {None}
    mark = decimal or (next(iter(marks)) if len(marks) == 1 else usual)
    if not mark and any(each.unsettled is not None for each in found.values()):
        _check_only_point_fits(found, separator, mixed=bool(marks))
        mark = "point"
    for name, each in found.items():
        if each.unsettled is not None and mark:
            found[name] = each = replace(each, values=each.values.fillna(_floats(each.unsettled, mark)))
        stop_at(each.values.abs() > LARGEST, columns[name], "is too large. Correct it or empty the cell.")
    return found, mark


def _check_only_point_fits(found: Mapping[str, Numbers], separator: str, mixed: bool) -> None:
    """Where commas part the cells, 1,234 is a thousand. 1.234 is about one, unless it stands beside 950."""
    plain = pd.concat([each.values for each in found.values()]).abs()
    for each in found.values():
        if (text := each.unsettled) is not None:
            small = (plain > 20 * _floats(text, "point").abs().median()).sum() > (plain > 1).sum() / 2
            doubtful = text.str.contains(".", regex=False) & (mixed or separator == ";" or bool(small))
            doubtful |= text.str.contains(",") & (mixed or separator != ",")
            choices = {f"The decimal mark is a {mark}": {"decimal": mark} for mark in NUMBER}
            remedy = f"Add {option('decimal', 'point')} or {option('decimal', 'comma')}."
            stop_at(doubtful, text, "can be read two ways.", choices, remedy)


def _read(column: pd.Series, decimal: str | None) -> Numbers:
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        words = {"true": 1.0, "false": 0.0} if pd.api.types.is_bool_dtype(column) else {}
        values = pd.Series(column.to_numpy(float, na_value=np.nan), column.index, name=column.name)
        return Numbers(values, words=words)
    text = column if column.dtype == TEXT else as_text(column)
    if column.dtype == object:  # a true number among text needs no decimal mark
        true = column.map(type).isin([float, int])
        if true.any():
            rest = _read(text.mask(true, ""), decimal)
            return replace(rest, values=rest.values.fillna(column[true].astype(float)))
    # Nearly every large file holds plain numbers, for which one cast is enough.
    mark = decimal or _mark_shown(_fits(some_rows(text)))
    if mark == "point" or not text.str.contains(r"\." if mark else "[.,]").any():
        with suppress(pa.ArrowInvalid):
            plain = text.mask(text.isin(["", "NA", "N/A", "n/a", "#N/A"]))
            return Numbers(_cast(plain.str.replace(",", ".") if mark == "comma" else plain), mark)
    # Each distinct spelling is read once.
    codes, distinct = spellings(text)
    read = _read_spellings(distinct, decimal)

    def spread(each: pd.Series) -> pd.Series:
        return each.reindex(distinct.index).iloc[codes].set_axis(text.index)

    return replace(
        read,
        values=spread(read.values),
        dashes=text.index[distinct.index.isin(read.dashes)[codes]],
        unsettled=None if read.unsettled is None else spread(read.unsettled).dropna(),
    )


def _fits(text: pd.Series) -> dict[str, pd.Series]:
    return {mark: text.str.fullmatch(pattern) for mark, pattern in NUMBER.items()}


def _mark_shown(fits: dict[str, pd.Series]) -> str | None:
    """The decimal mark of most cells that can be read only one way."""
    lead = fits["point"].sum() - fits["comma"].sum()
    return None if fits["point"].equals(fits["comma"]) else "point" if lead >= 0 else "comma"


def _read_spellings(column: pd.Series, decimal: str | None) -> Numbers:
    text = _without_currency(column).str.lower()
    dashes = text.index[text.str.fullmatch(DASH)]
    grades = text[text.isin(list(SUBGRADES))]
    text = text[~is_gap(text)].drop(grades.index)
    words, text = text[text.isin(YES + NO)], text[~text.isin(YES + NO)]
    text = text.str.replace(r"""^'|^="(.*)"$""", r"\1", regex=True).str.replace("[−–]", "-", regex=True)
    # Accountants' signs
    text = text.str.replace(r"^\( ?(.*?) ?\)$|^(.*\d) ?-$|^- (.*)$", r"-\1\2\3", regex=True)
    percent = text.str.endswith("%")
    text = text.str.replace(" ?%$", "e-2", regex=True)

    fits = _fits(text)
    if (wrong := ~fits["point"] & ~fits["comma"]).any():
        problem = "is not a number. Write it as one, or empty the cell."
        as_classes: dict[str, Any] = (
            {"The outcomes are classes": {"classes": True}}
            if mostly(wrong) and len(column) <= FEW_LABELS
            else {}
        )
        stop_at(wrong, column, problem, as_classes | as_gap(column[wrong.idxmax()]))
    mark = decimal or _mark_shown(fits)
    if mark:
        stop_at(~fits[mark], column, f"does not fit a column with a decimal {mark}. Use one mark throughout.")
    either_way = text.str.contains("[.,]") & (mark is None)
    values = _floats(text[~either_way], mark or "point")

    if percent.any():
        bare = (values.abs() > 1) & ~percent[values.index]
        stop_at(bare, column, "has no % sign, but other cells of the column do. Add it.")
    # A count among yes and no is a total or a code, and is dealt with as such.
    are_counts = words.isin(YES).any() and words.isin(NO).any() and ((values > 1) & (values % 1 == 0)).all()
    if not (values.isin([0, 1]).all() or are_counts):
        stop_at(words != "", column, "is a word among numbers. Correct it or empty the cell.")
    meanings = words.isin(YES).astype(float)
    return Numbers(
        values.reindex(column.index)
        .fillna(meanings)
        .fillna(grades.astype(object).map(SUBGRADES).astype(float)),
        mark,
        bool(percent.any()),
        dict(zip(words, meanings, strict=True)) | (SUBGRADES if len(grades) else {}),
        dashes,
        text[either_way] if either_way.any() else None,
    )


def _without_currency(text: pd.Series) -> pd.Series:
    """A second currency is left in place, to be refused."""
    amount = r"[\d .,'’()+−-]+"
    priced = text[text.str.fullmatch(f"[(+−-]?({CURRENCY}){amount}|{amount}({CURRENCY})[)]?")]
    currency = re.search(CURRENCY, priced.iloc[0]) if len(priced) else None
    return text.str.replace(currency[0], "", regex=False).str.strip() if currency else text


def _floats(text: pd.Series, mark: str) -> pd.Series:
    thousands = "," if mark == "point" else "."
    return _cast(text.str.replace(f"[{thousands} '’+]", "", regex=True).str.replace(",", "."))


def _cast(text: pd.Series) -> pd.Series:
    values = pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(values, text.index, name=text.name)


def sampled_numbers(cells: pd.DataFrame, decimal: str | None = None) -> pd.DataFrame:
    """Rows from all through a table, to tell what its columns hold. One that is not of numbers is NaN."""
    rows, found = some_rows(cells), {}
    for name in rows:
        with suppress(InputError):  # if the column is used, that is said when it is read in full
            found[name] = read_numbers({name: rows[name]}, decimal, usual="point")[0][name].values
    return pd.DataFrame(found, rows.index, rows.columns, dtype=float)


def unambiguous(
    cells: pd.DataFrame, names: Sequence[str], separator: str, decimal: str | None
) -> pd.DataFrame:
    """Cells such as 1.380 and 2,5 as their own file means them, before they are put beside another file's."""
    try:
        read, _ = read_numbers({name: cells[name] for name in names}, decimal, separator)
    except InputError as error:
        if isinstance(error, Question) and "decimal" in error.choices[0].keywords:
            raise
        return cells  # other faults are named when the whole table is read
    settled = {
        name: cells[name].astype(object).mask(each.values.notna(), each.values)
        for name, each in read.items()
        if (each.mark == "comma" or each.unsettled is not None) and not (each.percent_signs or each.words)
    }
    return cells.assign(**settled)
