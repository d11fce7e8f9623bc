"""Rows that are not data: empty ones, repeated headers, notes, units and totals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from complementarity.arrays import Booleans, Floats
from complementarity.errors import InputError
from complementarity.ledger import Ledger
from complementarity.tables.cells import NUMBER_LIKE, SAMPLE, as_text, fits, is_blank, is_gap, mostly, sample
from complementarity.tables.names import key, quoted

TOTAL = "row of totals"
UNNAMED = "(first column)"
TELLING_COLUMNS = 20  # the first ones are enough to tell a note from data
SUMMED_COLUMNS = 3  # the outcome and two forecasts are enough to tell a total from luck
NOTES_WITHIN = 50  # rows of either end
FEWEST_PARTS = 4  # among fewer rows, such as 10, 20 and 30, one is easily the sum of the others
ROUNDING = 2e-3  # of a sum: thirty parts near 100, each rounded to a whole number, are this far out at worst


def data_rows(cells: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """The rows that can be told for data before any number is read."""
    # Of the columns with no name only the first is kept: it may be a frame's index of dates.
    cells = cells.loc[:, (cells.columns != "") | (np.arange(cells.shape[1]) == 0)]
    empty = cells.index
    for position in range(cells.shape[1]):
        column = cells.iloc[:, position] if len(empty) == len(cells) else cells.iloc[:, position].loc[empty]
        empty = empty[column.isna() if pd.api.types.is_numeric_dtype(column) else as_text(column) == ""]
    cells = cells.drop(empty) if len(empty) else cells
    for reason, find in (("repeated header", _headers), ("note or units", _notes), (TOTAL, _named_totals)):
        if len(cells) and (rows := find(cells)):
            ledger.leave_out(reason, sorted(rows))
            cells = cells.drop(rows)
    if cells.empty:
        raise InputError(f"The table has no rows below its header, {quoted(cells.columns)}.")
    return cells.rename(columns={"": UNNAMED})


def _headers(cells: pd.DataFrame) -> list[int]:
    named = cells.loc[:, cells.columns != ""]
    if named.empty or any(map(pd.api.types.is_numeric_dtype, named.dtypes)):
        return []
    rows = named[as_text(named.iloc[:, -1]).str.lower() == named.columns[-1].lower()]
    header = [key(name) for name in named.columns]
    return [row for row, *text in rows.itertuples() if [key(str(cell)) for cell in text] == header]


def _notes(cells: pd.DataFrame) -> list[int]:
    """Rows at either end with no number where the table has numbers, and none of its usual labels."""
    cells = cells.iloc[:, :TELLING_COLUMNS]
    ends = cells if len(cells) <= 2 * NOTES_WITHIN else cells.iloc[np.r_[:NOTES_WITHIN, -NOTES_WITHIN:0]]
    numeric, is_full = 0, np.ones(len(ends), bool)
    numbers, words, usual_labels = np.zeros((3, len(ends)), int)
    for (_, column), (_, end) in zip(cells.items(), ends.items(), strict=True):
        usual, text = sample(column), as_text(end).str.lower()
        is_full &= (text != "").to_numpy(bool)
        if mostly(fits(usual, NUMBER_LIKE)):
            numeric += 1
            numbers += fits(text, NUMBER_LIKE) & ~fits(text, r"\D*000\D*")  # as the unit € '000
            words += ~fits(text, NUMBER_LIKE) & ~is_gap(text)
        else:
            usual_labels += text.isin(usual[usual.duplicated()]).to_numpy(bool)
    # A footnote below an empty row may mention a year.
    is_apart = np.diff(ends.index, prepend=0) > 1
    numbers[np.logical_or.accumulate(is_apart & (np.arange(len(ends)) >= len(ends) - 5)) & (words > 0)] -= 1
    if numeric >= 2:
        data = np.flatnonzero((numbers > 0) | (usual_labels >= 2))
    else:
        data = np.flatnonzero((numbers > 0) | (usual_labels >= 1) | is_full | (len(cells) < 10))
    return [*ends.index[: data[0]], *ends.index[data[-1] + 1 :]] if len(data) else []


def _named_totals(cells: pd.DataFrame) -> list[int]:
    """Last rows that say that they are totals, whatever they add up to. "Average" can be a label too."""
    rows: list[int] = []
    for row in cells.index[:0:-1]:
        text = as_text(cells.loc[row].reset_index(drop=True))
        words = text[text.str.fullmatch(r"(?i)(grand )?(totals?|sum|average|mean):?")]
        if not any((as_text(cells.iloc[:, position]) == word).sum() == 1 for position, word in words.items()):
            break
        rows.append(row)
    return rows


def not_data(
    columns: Mapping[str, Floats], others: pd.DataFrame, ledger: Ledger, keep_bare: bool, has_totals: bool
) -> Booleans:
    """The totals and, unless `keep_bare`, the rows with no outcome or forecast at all, such as headings.

    `others` has the columns of labels.
    """
    bare = np.all([is_blank(values) for values in columns.values()], axis=0)
    reasons = {"no outcome or forecast": bare & (not keep_bare and not bare.all())}
    return ~ledger.keep(
        reasons | ({TOTAL: _totals(columns, others)} if has_totals else {}), rows=others.index
    )


def _totals(columns: Mapping[str, Floats], others: pd.DataFrame) -> Booleans:
    """The rows that are sums of others in every column of numbers."""
    values = np.array(list(columns.values())[:SUMMED_COLUMNS]).T
    found = np.zeros(len(values), bool)
    if values.shape[1] < 2:
        return found
    for find in (_averages, _grand_total, _large_rows, _subtotals, _averages):
        rest = values[~found] if found.any() else values
        if len(rest) > FEWEST_PARTS:
            rows = np.flatnonzero(~found)[find(rest)]
            # Forecasts follow the outcome, so a typical row is often near the mean in every column.
            found[rows] = [not (find is _averages and _has_usual_labels(others, row)) for row in rows]
    return found if found.any() else _total_label(values, others)


def _has_usual_labels(others: pd.DataFrame, row: int) -> bool:
    """Whether more of a row's other cells stand in other rows too than are empty."""
    columns = [as_text(column) for _, column in others.iloc[:, :TELLING_COLUMNS].items()]
    return sum(-1 if not each.iloc[row] else (each == each.iloc[row]).sum() > 1 for each in columns) > 0


def _equal(rows: Floats, sums: Floats, tolerance: Floats | float) -> Booleans:
    """In at least two columns, and in all that are filled."""
    gaps = np.abs(rows - sums)
    return ~(gaps > tolerance).any(axis=-1) & (((gaps <= tolerance) & (rows != 0)).sum(axis=-1) >= 2)


def _is_sum(rows: Floats, sums: Floats, parts: float = np.inf) -> Booleans:
    """Rounding adds up to less than the root of the number of parts, however large they are."""
    return _equal(rows, sums, np.minimum(ROUNDING * np.abs(sums), np.sqrt(parts)))


def _averages(values: Floats) -> Booleans:
    """One of the last two rows, if it is the mean of those above to two figures."""
    found = np.zeros(len(values), bool)
    for row in (-1, -2) if len(values) >= 20 and values.shape[1] > 2 else ():
        above = (column[:row][~np.isnan(column[:row])] for column in values.T)
        found[row] = all(
            len(column) and abs(cell - column.mean()) < min(column.std(), abs(column.mean())) / 50
            for cell, column in zip(values[row], above, strict=True)
        )
    return found


def _grand_total(values: Floats) -> Booleans:
    """A row, anywhere, that is the sum of all others."""
    sums = np.nansum(values, axis=0)
    found = ~(np.abs(2 * values[:, 1] - sums[1]) > ROUNDING * abs(sums[1]))  # one column narrows the search
    found[found] = _is_sum(values[found], sums - values[found], len(values))
    return found & (found.sum() == 1) & (np.count_nonzero(np.abs(values[:, 1]) > 0) > FEWEST_PARTS)


def _large_rows(values: Floats) -> Booleans:
    """Rows in any order that dwarf the others, and add up to them once for each level of totals."""
    size = np.abs(values[:, 1])
    ordered = np.sort(size[size > 0])
    gaps = np.flatnonzero(ordered[1:] > 1.5 * ordered[:-1])
    for gap in gaps[gaps >= max(2 * len(ordered) / 3, 2 * FEWEST_PARTS)]:
        large = size > ordered[gap]
        sums, rest = np.nansum(values[large], axis=0), np.nansum(values[~large], axis=0)
        has_grand_total = _is_sum(values[large], rest).any()
        if any(
            _is_sum(sums, levels * rest, levels * len(values))
            for levels in ((2, 3) if has_grand_total else (1,))
        ):
            return large
    return np.zeros(len(values), bool)


def _subtotals(values: Floats) -> Booleans:
    """Blocks from one end of the table that each end in their sum, or each start with it."""
    sums = np.nansum(values, axis=0)
    best = np.zeros(len(values), bool)
    for direction in (1, -1):
        rows, found = values[::direction], np.zeros(len(values), bool)
        # The grand total may stand at the other end. The table then holds everything three times or more.
        ahead = int(any(_is_sum(rows[0], sums / times) for times in (3, 4)))
        if ends := _block_ends(rows[ahead:]):
            found[[*range(ahead), *np.add(ends, ahead)]] = True
        best = found[::direction] if found.sum() > best.sum() else best
    return best


def _block_ends(rows: Floats) -> list[int]:
    ends: list[int] = []
    start, so_far = 0, np.zeros(rows.shape[1])
    levels = [so_far]  # the sum of the data where each larger block began
    while start < len(rows):
        if len(ends) and (closed := np.flatnonzero(_is_sum(rows[start], so_far - np.array(levels)))).size:
            levels = [*levels[: closed[0] + 1][-3:], so_far]
            end = start
        elif (end := _first_sum(rows, start)) >= 0:
            so_far = so_far + np.nansum(rows[start:end], axis=0)
        else:
            # Short of the table's end, only long blocks with large sums are beyond luck.
            is_sure = len(ends) and start > FEWEST_PARTS * len(ends) and np.abs(so_far).min() > 20 * len(ends)
            return ends if is_sure else []
        ends.append(end)
        start = end + 1
    return ends if len(rows) >= 3 * len(ends) else []


def _first_sum(rows: Floats, start: int) -> int:
    """The first row that is the sum of those since `start`, or -1."""
    for size in (64, 4096, len(rows)):
        block = rows[start : start + size]
        running = np.nancumsum(block[:-1, 1])
        near = np.flatnonzero(~(np.abs(block[1:, 1] - running) > ROUNDING * np.abs(running)))
        if near.size:
            near = near[_is_sum(block[near + 1], np.nancumsum(block[: near[-1] + 1], axis=0)[near])]
        if near.size:
            return start + 1 + int(near[0])
    return -1


def _total_label(values: Floats, others: pd.DataFrame) -> Booleans:
    """The rows of a label, such as a region called "All", that add up to as much as all other rows."""
    filled = np.where(np.isnan(values), 0, values)
    half = filled.sum(axis=0) / 2
    for _, column in others.items():
        if column.dtype.kind in "fM" or as_text(column.iloc[:SAMPLE]).is_unique:
            continue
        codes = pd.factorize(as_text(column) if column.dtype == object else column, use_na_sentinel=False)[0]
        sums = np.column_stack([np.bincount(codes, each) for each in filled.T]).astype(float)
        sizes = np.bincount(codes)
        # Rounding cancels over many rows, and a looser test would take a large region for the total.
        found = _equal(sums, half, np.abs(half) / 20_000) & (sizes > 1) & (3 * sizes <= len(codes))
        if found.sum() == 1 and len(codes) >= 20 and len(np.unique(filled[:SAMPLE, 0])) > 2:
            return found[codes]
    return np.zeros(len(values), bool)
