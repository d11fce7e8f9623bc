"""New rows, read as the audited table was."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from complementarity.errors import InputError
from complementarity.labels import Labels
from complementarity.tables.cells import as_text, joint_labels, matchable
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sheet import Sheet, naming_files
from complementarity.tables.formats.sources import FORECASTER, read_sheet
from complementarity.tables.layout import COLUMN_ROLES, Layout
from complementarity.tables.names import Names, all_in, find, listed, matching, obvious, only
from complementarity.tables.reading import Reading, read_rows
from complementarity.tables.schema import Schema
from complementarity.tables.values.class_labels import confidences
from complementarity.tables.values.scales import check_as_audited

NO_PEOPLE = "(no people)"  # an empty column that stands in for theirs
WEEK = 7  # days


def read_new_rows(
    source: Source | Sheet,
    schema: Schema,
    ais: Sequence[str],
    with_outcomes: bool = False,
    *,
    outcomes: Source | None = None,
    check_scale: bool = True,
    need_human: bool = True,
    **changes: Names,
) -> Reading:
    """Rows for a rule. Columns of labels that they lack are done without.

    Args:
        source: As for `read_table`.
        schema: Of the audited table.
        ais: The audited AIs to read. The first must be there, and the others are NaN if they are not.
        with_outcomes: Whether to read outcomes, times and clusters too.
        outcomes: A table of the outcomes, if they come apart.
        check_scale: Whether to stop at forecasts in another unit.
        need_human: Whether to stop if there is no column of people's forecasts. If not, a row with no
            forecast at all is kept, as a case that awaits a person.
        changes: Fields of `Layout` that differ from the audit's, where None is no change; and `ai_column`,
            the first AI's column if its name has changed.
    """
    sheet = source if isinstance(source, Sheet) else read_sheet(source, schema.changed(changes), outcomes)
    outcomes = outcomes if with_outcomes else None
    with naming_files(sheet.starts):
        sheet, layout, audited_names = _as_audited(sheet, schema, ais, with_outcomes, need_human, changes)
        if outcomes is not None:
            layout = replace(layout, truth=schema.changed(changes).truth)
        reading = read_rows(sheet, layout, "", outcomes, schema, keep_bare=not need_human)
        table = reading.forecasts
        if layout.has_ai_by_row:
            audited_names = [[*matching(name, list(schema.ai or ais)), name][0] for name in table.ai]
        found = dict(zip(audited_names, table.ai.values(), strict=True))
        if check_scale and not table.classes:
            inherited = listed(reading.layout.percent) if changes.get("percent") is None else []
            check_as_audited(reading.layout, table, schema, list(found), inherited, reading.percent_signs)
    found = {name: np.full(table.human.shape, np.nan) for name in ais if name not in found} | found
    known = schema.labels
    spelt = {
        role: _as_spelt(each, known[role]) if role in known else each for role, each in table.labels.items()
    }
    table = replace(table, ai={name: found[name] for name in dict.fromkeys([*ais, *found])}, labels=spelt)
    return replace(reading, arranged=replace(reading.arranged, forecasts=table))


def _as_spelt(found: Labels, audited: Sequence[str]) -> Labels:
    """Under the audit's spellings, as 11 for 11.0."""

    def keys(names: Sequence[str]) -> list[str]:
        parts = pd.Series(names, dtype=object).str.split(" / ").explode()
        return list(matchable(as_text(parts)).astype(object).groupby(level=0).agg(" / ".join))

    if set(found.names) <= set(audited):
        return found
    spelt = dict(zip(keys(audited), audited, strict=True))
    names = [spelt.get(each, name) for each, name in zip(keys(found.names), found.names, strict=True)]
    merged = Labels.of(names)
    return Labels(found.by_row(merged.codes, -1), merged.names)


def _as_audited(
    sheet: Sheet,
    schema: Schema,
    ais: Sequence[str],
    outcomes: bool,
    need_human: bool,
    changes: Mapping[str, Names],
) -> tuple[Sheet, Layout, list[str]]:
    """New rows, the layout that reads them as the audit would have, and the audited names of its AIs."""
    audited, columns = schema.layout, list(sheet.cells.columns)
    given = {name for name, value in changes.items() if value is not None}
    layout = _with_labels(schema.changed(changes), columns, given, outcomes, one_ai=len(ais) <= 1)

    has_column = isinstance(layout.quantile, str) and layout.quantile in columns
    if isinstance(layout.quantile, str) and layout.quantile and len(schema.levels) > 1:
        find(layout.quantile, columns, "quantile")  # without it, each level would pass for a point
    layout = replace(layout, quantile=layout.quantile if has_column else None if schema.levels else "")
    if not layout.period and schema.step and round(schema.step) == WEEK:
        layout = replace(layout, period="week")

    def is_there(name: str) -> bool:
        """A forecast in several columns goes by their stem."""
        return all_in(name, columns) or bool(
            (layout.classes or schema.levels) and all_in(f"*{name}*", columns)
        )

    if layout.forecast:
        if layout.forecaster == [FORECASTER] and not all_in(FORECASTER, columns):
            raise InputError(
                "In the audit, each file held one forecaster. Give the people's and the AIs' files."
            )
        who = joint_labels(sheet.cells[find(layout.forecaster, columns, "forecaster")])
        names = [name for name in ais if name == ais[0] or all_in(name, who.names.tolist())]
    else:
        names = [name for name in ais if name == ais[0] or is_there(name)]
        if changes.get("human") == "" or not (need_human or all(map(is_there, listed(layout.human)))):
            sheet = replace(sheet, cells=sheet.cells.assign(**{NO_PEOPLE: np.nan}))
            layout = replace(layout, human=NO_PEOPLE, human_confidence="")
    if changes.get("issued") is not None:
        people = [] if layout.forecast or layout.people == "mean" else listed(layout.human)
        issued = [f"{layout.issued}_{name}" for name in people] if len(people) > 1 else listed(layout.issued)
        layout = replace(layout, issued=issued if all(map(is_there, issued)) else "")
    before = listed(audited.ai) if audited.has_ai_by_row and (ais or layout.forecaster) else names
    now = listed(changes.get("ai_column") or before[:1])[: len(before)] + before[1:]
    return sheet, _with_traits(replace(layout, ai=now), audited, before, given), names


def _with_labels(
    layout: Layout, columns: Sequence[str], given: Collection[str], outcomes: bool, one_ai: bool
) -> Layout:
    """Without the columns that new rows do not need, or need not have. Nothing new is found unasked, but
    the time of outcomes."""
    settled = {role: getattr(layout, role) or "" for role in COLUMN_ROLES if role not in ("human", "ai")}
    optional = ["truth", "item", "cluster", "time", "origin", "series", "horizon", "person", "segment"]
    optional += ["weight", "by"]
    settled["by"] = layout.by or ""
    if one_ai and layout.has_ai_by_row:  # every new row may be that AI's
        optional.append("forecaster")
    unwanted = ["topic", "text", "assisted"] + ([] if outcomes else ["truth", "cluster", "weight", "by"])
    has_levels = isinstance(layout.quantile, str) and layout.quantile
    if not (outcomes or layout.forecaster or layout.people == "mean" or has_levels):
        unwanted += ["item"] if layout.origin else ["item", "time"]
    absent = [role for role in optional if not all_in(settled[role], columns)]
    settled |= {role: "" for role in absent + unwanted if role not in given}
    if not settled["time"] and "time" not in given:
        named = [name for name in columns if obvious("time", [name]) or obvious("origin", [name])]
        is_ruled_out = layout.time == ""  # by the user, in the audit
        settled |= {"origin": "", "time": None if outcomes and named and not is_ruled_out else ""}
    return layout.changed(settled | {"truth": only(find(settled["truth"], columns, "truth"))})


def _with_traits(
    layout: Layout, audited: Layout, ais_before: Sequence[str], given: Collection[str]
) -> Layout:
    """What was true of a column in the audit is true of it under its new name."""
    was = dict(zip(listed(layout.ai), ais_before, strict=True))
    traits = {}
    if not layout.forecast:
        people = listed(audited.human)
        was |= {name: people[0] for name in listed(layout.human) if name not in people}
        pairs = confidences(listed(audited.ai), listed(audited.ai_confidence), [])
        if "ai_confidence" not in given:
            layout = replace(layout, ai_confidence=[pairs[name] for name in ais_before if name in pairs])
    for trait in {"percent", "scores"}.difference(given):
        traits[trait] = [
            name for name in layout.named() if was.get(name, name) in listed(getattr(audited, trait))
        ]
    return layout.changed(traits)
