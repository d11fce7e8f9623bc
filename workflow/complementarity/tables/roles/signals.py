"""The columns of outcomes and forecasts, and with them the table's form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, permutations
from typing import NoReturn

import pandas as pd

from complementarity.dates import is_date
from complementarity.errors import InputError, option
from complementarity.tables.cells import NO, NUMBER_LIKE, YES, fits, mostly, sample
from complementarity.tables.layout import Layout, asking_for, choose, require
from complementarity.tables.names import (
    JOBS,
    all_in,
    find,
    key,
    likely,
    listed,
    matching,
    named_like,
    obvious,
    only,
    quoted,
)
from complementarity.tables.roles.derived import without_derived
from complementarity.tables.values.class_labels import holds_words

ByStem = Mapping[str, Mapping[str, str]]  # forecasts in several columns: by stem, then by class or level


def with_truth(layout: Layout, columns: Sequence[str]) -> Layout:
    across = find(layout.truth, columns, "truth")
    if not (across or obvious("truth", columns)):
        across = [name for name in columns if is_date(name) or obvious("truth", key(name).split("_"))]
    if len(across) > 1:
        _stop_at_periods_across(across)
    return replace(layout, truth=only(require("truth", layout, columns)))


def with_steps(layout: Layout) -> Layout:
    """The last step is today's forecast, and the others are inputs."""
    if not (steps := listed(layout.steps)):
        return layout
    if len(set(map(key, steps))) < max(len(steps), 2):
        raise InputError(f"{option('steps')} takes two or more different forecasts, not {quoted(steps)}.")
    if layout.human and list(map(key, listed(layout.human))) != [key(steps[-1])]:
        raise InputError(f"The last of {option('steps')} is today's forecast. Leave out {option('human')}.")
    return replace(layout, human=steps[-1], ai=[*steps[:-1], *listed(layout.ai)])


def _stop_at_periods_across(columns: Sequence[str]) -> NoReturn:
    raise InputError(
        f"The columns {quoted(columns, 4)} seem to hold an outcome for each of several periods. Reshape the "
        "table to one row for each item and period, with one column each for the period, the outcome, the "
        "people and the AI (Unpivot in Excel, or `pandas.wide_to_long`). To audit just one of them, name its "
        f"columns with {option('truth')}, {option('human')} and {option('ai')}."
    )


def with_forecasts(
    layout: Layout, cells: pd.DataFrame, classes: Sequence[str], by_class: ByStem, by_level: ByStem
) -> Layout:
    """The layout with its columns of forecasts settled. One in several columns goes by its stem."""
    spread = {**by_class, **by_level}
    stems = {column: stem for stem, columns in spread.items() for column in columns.values()}
    columns = list(dict.fromkeys(stems.get(name, name) for name in cells.columns))

    def by_stem(name: str) -> list[str]:
        return [stems[match] for match in matching(name, list(cells.columns)) if match in stems] or [name]

    def holds_forecasts(name: str) -> bool:
        """`planner` may hold a person's name, `doctor` a number for each, and `ai_comment` prose."""
        if name in spread or (text := sample(cells[name])).empty:
            return True
        is_label = text.isin([*YES, *NO, "0", "1", *map(str.lower, classes)])
        if named_like(JOBS, [name]) and text.str.isdigit().all():
            return bool(is_label.all())
        return mostly(is_label | fits(text, NUMBER_LIKE))

    for role in ("human", "ai", "forecast", "assisted"):
        if names := listed(getattr(layout, role)):
            layout = layout.changed({role: list(dict.fromkeys(chain(*map(by_stem, names))))})
    assisted = only(find(layout.assisted, columns, "assisted"))
    layout = replace(
        layout, assisted=assisted, issued=[each for each in listed(layout.issued) if each in columns]
    )
    people = list(filter(holds_forecasts, likely("human", columns)))
    side_by_side = people or obvious("human", columns) or (layout.human and all_in(layout.human, columns))
    if (layout.forecast or not side_by_side) and (forecast := choose("forecast", layout, columns)):
        if forecaster := choose("forecaster", layout, columns):
            return replace(layout, forecast=only(forecast), forecaster=forecaster)
        if layout.forecast:
            raise asking_for(
                "forecaster",
                f"{option('forecast')} needs the column that says who made each forecast",
                layout,
                columns,
            )
    if layout.human is None and not (people or obvious("human", columns)):
        raise asking_for("human", "Name the column with the people's forecasts", layout, columns)
    human = (layout.human is None and choose("human", layout, people)) or require("human", layout, columns)
    layout = replace(layout, human=human, forecast="")
    if layout.ai is None or "*" in "".join(listed(layout.ai)):
        others = [*listed(layout.truth), *human, *listed(assisted)]  # which a wildcard may take in too
        named = [name for name in choose("ai", layout, columns) if name not in others]
        free = [name for name in columns if name not in [*layout.named(), "combined"]]
        ai = list(filter(holds_forecasts, named))
        if not ai and obvious("forecaster", columns):
            ai = obvious("forecast", free)
        if not ai and layout.ai is None:  # as prob_cat and prob_dog, or statsforecast's Naive-lo-80
            ai = [
                name
                for name in free
                if name in by_level or (name in by_class and obvious("forecast", [name]))
            ]
        if layout.truth and not holds_words(cells[layout.truth]):
            ai = without_derived(ai, layout, cells)
        layout = replace(layout, ai=ai or ((named or layout.ai) if layout.ai else []))
    layout = replace(layout, ai=find(layout.ai, columns, "ai"))
    _check_roles(layout, columns)
    return layout


def _check_roles(layout: Layout, columns: Sequence[str]) -> None:
    for first, second in permutations(("truth", "human", "ai", "assisted"), 2):
        if both := set(listed(getattr(layout, first))) & set(listed(getattr(layout, second))):
            raise InputError(
                f"{quoted(both)} is named as both {option(first)} and {option(second)}. "
                "Name different columns."
            )
    if layout.assisted and len(listed(layout.human)) > 1:
        raise InputError(f"{option('assisted')} goes with one column of people. Give each person a row.")
    # If `model_jan` and `model_feb` differ as two columns of outcomes do, they are periods and not AIs.
    truth = set(key(layout.truth).split("_"))
    words = {name: set(key(name).split("_")) for name in columns}
    siblings = {
        frozenset(truth ^ each): name for name, each in words.items() if truth & each and truth != each
    }
    for side in (listed(layout.human), listed(layout.ai)):
        for one, other in permutations(side if siblings else [], 2):
            sibling = siblings.get(frozenset(words[one] ^ words[other]))
            if sibling and sibling not in layout.named() and words[one] - words[other]:
                _stop_at_periods_across([str(layout.truth), sibling])
