"""A saved rule's forecasts and decisions for new rows."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from complementarity.arrays import Booleans
from complementarity.conformal.spread import Spread
from complementarity.errors import InputError
from complementarity.forecasts import Forecasts, is_missing
from complementarity.storage.rule_book import RuleBook
from complementarity.tables.cells import as_text, central, is_gap
from complementarity.tables.description import rows_named
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sheet import Sheet
from complementarity.tables.formats.sources import read_sheet
from complementarity.tables.names import Names, key, listed, quoted
from complementarity.tables.new_rows import read_new_rows
from complementarity.tables.reading import Reading
from complementarity.tables.rows import quantiles

MARKS = ("decision", "review")  # columns of 0 and 1


@dataclass(frozen=True)
class Combined:
    """The columns to add to a sheet, indexed like its cells, and what the user should know of them."""

    sheet: Sheet
    added: pd.DataFrame
    decimal: str
    notes: list[str]


def combine(
    saved: RuleBook,
    source: Source,
    ai: str | None = None,
    review: float | None = None,
    outcomes: Source | None = None,
    interval: float | None = None,
    **changes: Names,
) -> Combined:
    """Apply a rule to new rows. Where each row names its AI, each gets that AI's rule.

    Args:
        saved: The rule.
        source: A file, several files, a folder, or a table.
        ai: The audited AI whose rule to use, in place of the recommended rule.
        review: The share of the rows to mark for a person. They then need no human forecasts yet.
        outcomes: A table of the outcomes so far, for a rule that learns from them, and for intervals.
        interval: The share of the outcomes that a range around each forecast should hold.
        changes: How the rows differ from the audited ones; see `read_new_rows`.
    """
    saved = saved.using(ai) if ai else saved
    sheet = read_sheet(source, saved.schema.changed(changes), outcomes)
    # Rows that do not name their AI are those of the one that is meant, if that is clear.
    ais = list(saved.alone) if saved.schema.layout.has_ai_by_row and not ai else saved.ais
    learns = saved.learns
    options: dict[str, Any] = {
        "issued": "combined" if learns else None,
        "need_human": review is None,
        **changes,
    }
    follows = interval is not None and bool(saved.schema.layout.time)  # intervals adapt only over time
    reading = read_new_rows(sheet, saved.schema, ais, learns or follows, outcomes=outcomes, **options)
    named = reading.arranged.named
    if named is None or learns:
        results = _columns(saved, reading, interval)
        notes = [_summary(saved)]
    else:
        if strangers := [name for name in reading.forecasts.ai if name not in saved.alone]:
            raise InputError(
                f"{quoted(strangers)} was not audited. The audited AIs are {quoted(saved.alone)}."
            )
        rules = [saved.using(name) for name in named.names]
        parts = [_columns(rule, reading, interval, named.codes == code) for code, rule in enumerate(rules)]
        results = pd.concat([*parts, _columns(saved, reading, interval, named.codes < 0)]).sort_index()
        if len(saved.ais) > 1 and "item" in reading.forecasts.labels:
            results = results.join(_columns(saved, reading, interval).add_suffix("_all_ais"))
        notes = [f"For {name!r}: {_summary(rule)}" for name, rule in zip(named.names, rules, strict=True)]
    if review is not None:
        results["review"] = saved.for_review(reading.forecasts, review)[reading.arranged.positions]
        notes.append(
            f"Marked for a person to review: {results['review'].sum():,.0f}. The rest are left to the AI, "
            "which the promise of no harm does not cover: the audit's report shows what that costs."
        )
    if outcomes is not None and not (learns or follows):
        notes.append("This rule does not learn, so the outcomes were not used.")
    notes += [_about_intervals(interval, saved.recommended.spread, reading.forecasts)] if interval else []
    notes += reading.notes + saved.notes(reading.forecasts)
    notes += _counts(saved, reading, results.iloc[:, 0].notna().to_numpy()) + _about_labels(saved, reading)
    added = _on_sheet(results, reading, sheet, learns)
    return Combined(sheet, added, reading.layout.decimal or "point", notes)


def _summary(saved: RuleBook) -> str:
    spare = saved.spare_ais
    uses = f"It uses {quoted(name for name in saved.ais if name not in spare) or 'no AI'}."
    uses += f" Rows with gaps may get {quoted(spare)}." * bool(spare)
    return f"The rule is{' adaptive' if saved.learns else f': {saved.recommendation}'}. {uses}"


def _about_intervals(level: float, spread: Spread | None, table: Forecasts) -> str:
    note = f"The range should hold {100 * level:g}% of the outcomes, if errors stay like those of the audit."
    if not (spread and spread.timeline):
        return note
    if spread.adapts_to(table):
        return f"{note} It adapts to each outcome since the audit that was known when a forecast was made."
    return f"{note} To let it adapt, include the dated rows since the audit with their outcomes."


def _columns(
    saved: RuleBook, reading: Reading, interval: float | None, entries: Booleans | None = None
) -> pd.DataFrame:
    """The rule's columns for each human forecast in the sheet, or for some of them."""
    table, positions = reading.forecasts, reading.arranged.positions
    if entries is not None and not entries.any():
        return pd.DataFrame()
    columns, rows = {}, table if entries is None else table.take(positions[entries])
    for name, values in saved.columns(rows, interval).items():
        if values.ndim == 1:
            columns[name] = values
        else:  # quantiles take a column for each level
            columns |= {name + end: level for end, level in zip(reading.suffixes, values.T, strict=True)}
    if entries is None:
        return pd.DataFrame(columns).iloc[positions].reset_index(drop=True)
    return pd.DataFrame(columns, np.flatnonzero(entries))


def _counts(saved: RuleBook, reading: Reading, answered: Booleans) -> list[str]:
    table, positions, schema = reading.forecasts, reading.arranged.positions, saved.schema
    no_ai = np.all([is_missing(values) for values in table.ai.values()], axis=0) & bool(saved.ais)
    marks = {
        "With no AI forecast, so from the person's alone": no_ai,
        "With no human forecast, so from the AI's alone": is_missing(table.human),
    }
    sides = {"a human forecast": (table.human, schema.human)}
    sides |= {
        f"a forecast of {name!r}": (table.ai[name], schema.ai[name])
        for name in saved.ais
        if name in schema.ai
    }
    for side, (values, audited) in () if table.classes else sides.items():
        outside = (central(values) < audited.low) | (central(values) > audited.high)
        marks[f"With {side} outside the audited {audited.low:g} to {audited.high:g}"] = outside
    rows = {
        what: reading.arranged.rows[np.broadcast_to(marked, len(table))[positions] & answered]
        for what, marked in marks.items()
    }
    rows["With no forecast that the rule can use, left empty"] = reading.arranged.rows[~answered]
    rows |= {f"Left empty ({reason})": numbers for reason, numbers in reading.ledger.rows.items()}
    return [f"Forecasts combined: {answered.sum():,}"] + [
        f"{what}: {len(numbers):,} ({rows_named(numbers, reading.starts)})"
        for what, numbers in rows.items()
        if len(numbers)
    ]


def _about_labels(saved: RuleBook, reading: Reading) -> list[str]:
    notes, found = [], reading.forecasts.labels
    for role in ("series", "person", "segment", "horizon"):
        if (names := listed(getattr(saved.schema.layout, role))) and role not in found:
            notes.append(f"With no column {quoted(names)}, each row gets what the rule has for any {role}.")
        elif role in found and role in saved.schema.labels:
            is_new = ~found[role].names.isin(saved.schema.labels[role])
            if rows := found[role].by_row(is_new, False).sum():
                new = quoted(found[role].names[is_new], 5)
                notes.append(f"With a {role} that was not in the audit: {rows:,} ({new})")
    return notes


def _on_sheet(results: pd.DataFrame, reading: Reading, sheet: Sheet, fills: bool) -> pd.DataFrame:
    """The results on the sheet's own rows, under names that it does not use yet. If the rule `fills` the
    columns that it wrote before, they keep their names and their values."""
    layout, rows = reading.layout, reading.arranged.rows
    people = [] if layout.forecast else listed(layout.human)
    each = len(rows) // max(len(people), 1)
    suffixes = [f"_{name}" for name in people] if len(people) > 1 and layout.people != "mean" else [""]
    taken = {key(name): name for name in sheet.cells.columns}
    added = pd.DataFrame(index=sheet.cells.index)
    for position, suffix in enumerate(suffixes):
        part = results.iloc[position * each : (position + 1) * each].set_axis(rows[:each])
        if reading.places is not None:
            part = quantiles.unfolded(part, reading.places, reading.forecasts.levels, reading.suffixes)
        for name, column in part.items():
            is_mark = str(name).startswith(MARKS) and column.dtype.kind in "bif"
            column = (column.astype("Int64") if is_mark else column).reindex(added.index)
            candidates = (f"{name}{suffix}" + (f"_{number}" if number > 1 else "") for number in count(1))
            if fills and (own := taken.get(key(f"{name}{suffix}"))):
                added[own] = _kept(sheet.cells[own], column, sheet)
            else:
                added[next(each for each in candidates if key(each) not in taken)] = column
    return added


def _kept(before: pd.Series, column: pd.Series, sheet: Sheet) -> pd.Series:
    """Text and workbooks keep their cells as they are written. Other formats get a whole column."""
    if sheet.format in ("text", "xlsx"):
        return column
    return column.astype(object).where(is_gap(as_text(before)), before.astype(object)).infer_objects()
