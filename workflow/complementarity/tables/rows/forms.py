"""The three forms of a table, each turned into one: a row for each human forecast, with the AIs' beside it.

wide:       a column for each AI, and one or more for people
AI by row:  a `human` and an `ai` column, and a column that names the row's AI
long:       one `forecast` column, and a column that names the row's person or AI
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from complementarity.arrays import Floats, Integers, as_one_number
from complementarity.errors import InputError, Question, option
from complementarity.forecasts import Forecasts
from complementarity.labels import Labels
from complementarity.ledger import Ledger
from complementarity.tables.cells import (
    clashes,
    first_known,
    first_rows,
    groups,
    is_blank,
    joint_labels,
    one_of_each,
    stop_at,
)
from complementarity.tables.layout import Layout, asking_for, choose, require
from complementarity.tables.limits import MAX_AIS, MAX_CELLS, at_most
from complementarity.tables.names import find, listed, named_like, obvious, quoted

MANY_NAMES = 20
NEEDS_ITEM = "needs the column that names each item"


@dataclass(frozen=True)
class Arranged:
    """A table in its one form, and the way back to the sheet.

    Attributes:
        layout: With its forecasters settled.
        forecasts: The table.
        rows: The sheet's row of each human forecast. Several columns of people follow one another.
        positions: The row of `forecasts` that each of them went into.
        others: Forecasters of the long form who are neither people nor AIs.
        named: In a table with one AI a row, the AI that stands beside each human forecast.
        people: In the long form, the forecasters who are people.
    """

    layout: Layout
    forecasts: Forecasts
    rows: Integers
    positions: Integers
    others: Sequence[str] = ()
    named: Labels | None = None
    people: Sequence[str] = ()

    def merged(self, group: Integers, **changes: object) -> "Arranged":
        """One row for each group. Groups are numbered in order of appearance."""
        table = self.forecasts
        first = replace(table, ai={}).take(first_rows(group))
        first = replace(first, truth=first_known(group, table.truth)[:-1], **changes)  # type: ignore[arg-type]
        return replace(self, forecasts=first, positions=group[self.positions])


def arrange(
    layout: Layout,
    cells: pd.DataFrame,
    values: Mapping[str, Floats],
    found: Mapping[str, Labels],
    ledger: Ledger,
) -> Arranged:
    """`values` holds outcomes and forecasts by column, and `found` the labels, for each row of `cells`."""
    people = [layout.forecast] if layout.forecast else listed(layout.human)
    ais = [layout.forecast] if layout.forecast else listed(layout.ai)
    table = Forecasts(
        values[layout.truth] if layout.truth else np.full(len(cells), np.nan),
        values[people[0]],
        {name: values[name] for name in ais},
        found,
        tuple(layout.class_names) if len(layout.class_names) > 2 else (),
        values[layout.assisted] if layout.assisted else None,
        cells.index.to_numpy(),
        is_ordinal=layout.ordinal and len(layout.class_names) > 2,
        issued=values[issued[0]] if (issued := listed(layout.issued)) else None,
    )
    if not layout.forecast:
        layout, table = _with_forecaster(layout, cells, table)
    if names := listed(layout.forecaster):
        who = joint_labels(cells[names])
        unnamed = (who.codes < 0) & ~is_blank(table.only_ai)
        stop_at(unnamed, cells[names[0]], "does not say who made the forecast. Fill it in.")
        table = _labelled(table, forecaster=who)
    if layout.forecast:
        arranged = _long(layout, cells, table)
    else:
        table = _stacked(table, {name: values[name] for name in people}) if len(people) > 1 else table
        if len(issued) > 1:
            table = replace(table, issued=np.concatenate([values[name] for name in issued]))
        named = table.labels.get("forecaster")
        arranged = Arranged(layout, table, table.row_numbers, np.arange(len(table)), named=named)
    if layout.people == "mean":
        arranged = _averaged(arranged, list(cells.columns), ledger)
    if "forecaster" in arranged.forecasts.labels:
        arranged = _lined_up(arranged)
    at_most(MAX_AIS, len(arranged.forecasts.ai), "AIs")
    return arranged


def _labelled(table: Forecasts, **more: Labels) -> Forecasts:
    return replace(table, labels={**table.labels, **more})


def _value_codes(values: Floats) -> Integers:
    """Equal for equal forecasts, whatever order their parts were added up in."""
    flat = as_one_number(values if values.ndim == 1 else np.nan_to_num(values))
    return pd.factorize(flat.astype(np.float32))[0]


def _occasions(table: Forecasts, layout: Layout) -> Integers:
    """A number for each time that an item was forecast. A row with no item is by itself.

    Dates part an item's rows only if an AI's forecast changes with them: they may just say who answered when.
    """
    item = table.labels["item"].codes
    parts = [np.where(item < 0, len(item) + np.arange(len(item)), item)]
    who = [table.labels["forecaster"].codes] if "forecaster" in table.labels else []
    for role in ("horizon", "time"):
        if role in table.labels:
            each = groups(*parts, *who)
            if (role == "horizon" and layout.horizon) or any(
                clashes(each, ai).any() for ai in table.ai.values()
            ):
                parts.append(table.labels[role].codes)
    return groups(*parts)


def _with_forecaster(layout: Layout, cells: pd.DataFrame, table: Forecasts) -> tuple[Layout, Forecasts]:
    """Settles the column that names each row's AI, with `strategy` if that varies. It may name people."""
    if layout.forecaster is not None:
        names = find(layout.forecaster, list(cells.columns), "forecaster")
        if names and len(table.ai) > 1:
            raise InputError(
                f"{option('forecaster')} names the AI of each row, so {option('ai')} takes one column, "
                f"not {quoted(table.ai)}."
            )
        return replace(layout, forecaster=names), table
    names = obvious("forecaster", [name for name in cells.columns if name not in layout.named()])[:1]
    if not (names and table.ai):
        return replace(layout, forecaster=[]), table
    names += [name for name in named_like("strategy", cells) if cells[name].nunique() > 1]
    who = joint_labels(cells[names])
    if len(who) <= 1:
        is_ai = len(table.ai) == 1 and obvious("ai", who.names)
        return replace(layout, forecaster=names if is_ai else []), table
    if len(who) > max(len(cells) / 2, MANY_NAMES):  # such as another model's forecasts, or the model of a car
        return replace(layout, forecaster=[]), table
    if "item" in table.labels:
        # Rows that name AIs repeat an item's human forecast, and rows that name people repeat its AI's.
        item = table.labels["item"].codes
        keys = [groups(item, _value_codes(side)) for side in (table.human, next(iter(table.ai.values())))]
        human, ai = ((groups(own, who.codes).max() + 1) / (own.max() + 1) for own in keys)
        if ai > 1.1 * human and not layout.person:
            table = _labelled(table, person=joint_labels(cells[names[:1]]))
            return replace(layout, forecaster=[], person=names[0]), table
        if max(human, ai) > 1.1 * min(human, ai):
            return replace(layout, forecaster=names if human > ai and len(table.ai) == 1 else []), table
    if len(table.ai) > 1:
        return replace(layout, forecaster=[]), table
    raise Question(
        f"What does the column {names[0]!r} name?",
        {
            "It names the AI of each row": {"forecaster": names[0]},
            "It names people": {"person": names[0], "forecaster": ""},
            "It names neither": {"forecaster": ""},
        },
    )


def _stacked(table: Forecasts, people: Mapping[str, Floats]) -> Forecasts:
    """A row for each column of people."""
    rows = Labels(np.arange(len(table)), pd.Index(table.row_numbers))
    unknown = {"item": rows} if "item" not in table.labels else {}
    if not table.labels.keys() & {"cluster", "time"}:
        unknown["cluster"] = rows
    person = Labels.of(list(people))
    stack = _labelled(table, **unknown).take(np.tile(rows.codes, len(people)))
    stack = replace(stack, human=np.concatenate(list(people.values())))
    return _labelled(stack, person=Labels(person.codes.repeat(len(table)), person.names))


def _long(layout: Layout, cells: pd.DataFrame, table: Forecasts) -> Arranged:
    if "item" not in table.labels:
        raise asking_for("item", f"A table with one forecast a row {NEEDS_ITEM}", layout, list(cells.columns))
    who, forecast = table.labels["forecaster"], table.human
    names = who.names.tolist()
    people = choose("human", layout, names, "forecaster")
    if not people and layout.human is None:  # a hub's teams go by names such as Lab-humanjudgment
        people = [
            name for name in named_like(".*(human|crowd|expert).*", names) if name not in layout.named()
        ]
    people = people or require("human", layout, names, "forecaster")
    ais = find(layout.ai, names, "ai", "forecaster") if layout.ai is not None else names
    ais = [name for name in ais if name not in people]
    strangers = sorted(set(ais) - set(obvious("ai", ais)))
    if strangers and len(ais) > 1 and not (layout.ai or layout.human):
        raise Question(
            f"Are {quoted(strangers)} people or AIs?",
            {"They are AIs": {"human": people}, "They are people": {"human": [*people, *strangers]}},
            f"Name them with {option('human')} and {option('ai')}.",
        )
    is_human, is_ai = (np.isin(who.codes, who.names.get_indexer(side)) for side in (people, ais))
    by_ais = forecast.copy()
    by_ais[~is_ai] = np.nan
    occasion = _occasions(replace(table, ai={"": by_ais}), layout)
    column = cells[layout.forecast] if layout.forecast in cells else cells[listed(layout.forecaster)[0]]
    problem = f"is a second, different forecast of one item by one AI. Keep one, or add to {option('item')}."
    stop_at(clashes(groups(occasion, who.codes), by_ais), column, problem)
    ai = {name: values[occasion] for name, values in _by_ai(who, ais, occasion, forecast).items()}
    item = table.labels["item"].codes  # its outcome is often written on only one of its rows
    truth = np.where(np.isnan(table.truth), first_known(item, table.truth)[item], table.truth)
    person = {"person": who} if len(people) > 1 and not layout.person else {}
    table = _labelled(replace(table, truth=truth, ai=ai), **person).without("forecaster").take(is_human)
    layout, others = replace(layout, ai=ais), [name for name in names if name not in people + ais]
    return Arranged(layout, table, table.row_numbers, np.arange(len(table)), others, people=people)


def _averaged(arranged: Arranged, columns: Sequence[str], ledger: Ledger) -> Arranged:
    table = arranged.forecasts
    if "item" not in table.labels:
        raise asking_for("item", f"{option('people', 'mean')} {NEEDS_ITEM}", arranged.layout, columns)
    who = [table.labels["forecaster"].codes] if "forecaster" in table.labels else []
    group = groups(_occasions(table, arranged.layout), *who)

    def mean(values: Floats) -> Floats:
        return pd.DataFrame(values).groupby(group).mean().to_numpy().reshape(-1, *values.shape[1:])

    human = mean(table.human)
    gaps = is_blank(table.human) & ~is_blank(human)[group]
    ledger.leave_out("a person's empty forecast, in a mean of others", table.row_numbers[gaps])
    arranged = replace(
        arranged, layout=replace(arranged.layout, person=""), forecasts=table.without("person")
    )
    ai = {name: mean(values) for name, values in table.ai.items()}
    assisted = None if table.assisted is None else mean(table.assisted)
    return arranged.merged(group, human=human, ai=ai, assisted=assisted)


def _lined_up(arranged: Arranged) -> Arranged:
    """A column for each AI. Where the item is known, the rows that repeat one human forecast become one."""
    table = arranged.forecasts
    who, forecast = table.labels["forecaster"], table.only_ai
    group = np.arange(len(table))
    if "item" in table.labels:
        person = [table.labels["person"].codes] if "person" in table.labels else []
        group = groups(_occasions(table, arranged.layout), *person, _value_codes(table.human))
        group = one_of_each(group, who.codes)  # two people may happen to agree
        arranged = replace(arranged, forecasts=table.without("forecaster"))
    return arranged.merged(group, ai=_by_ai(who, list(map(str, who.names)), group, forecast))


def _by_ai(who: Labels, names: Sequence[str], group: Integers, forecast: Floats) -> dict[str, Floats]:
    """Each named AI's forecast for each group of rows."""
    size = group.max() + 1
    at_most(MAX_AIS, len(names), "AIs")
    at_most(MAX_CELLS, size * len(names), "cells, with a column for each AI")
    return {
        name: first_known(np.where(who.codes == who.names.get_loc(name), group, -1), forecast, size)[:-1]
        for name in names
    }
