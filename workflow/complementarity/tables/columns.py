"""The columns of outcomes and forecasts, and with them the table's form."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NoReturn

import numpy as np
import pandas as pd

from complementarity.dates import is_date
from complementarity.errors import InputError, Question, option
from complementarity.tables.cells import NO, NUMBER_LIKE, YES, as_text, fits, mostly, sample
from complementarity.tables.classes import holds_words
from complementarity.tables.derived import without_derived
from complementarity.tables.layout import (
    Layout,
    Names,
    all_in,
    choose,
    find,
    key,
    listed,
    matching,
    obvious,
    only,
    quoted,
    require,
)

Spread = Mapping[str, Mapping[str, str]]  # forecasts in several columns: by stem, then by class or level


def with_truth(layout: Layout, columns: Sequence[str]) -> Layout:
    found = choose("truth", layout, columns)
    if len(found) != 1:
        across = found or [
            name for name in columns if is_date(name) or obvious("truth", key(name).split("_"))
        ]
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
    layout: Layout, cells: pd.DataFrame, classes: Sequence[str], by_class: Spread, by_level: Spread
) -> Layout:
    """The layout with its columns of forecasts settled. One in several columns goes by its stem."""
    spread = {**by_class, **by_level}
    stems = {column: stem for stem, columns in spread.items() for column in columns.values()}
    columns = list(dict.fromkeys(stems.get(name, name) for name in cells.columns))

    def by_stem(names: Names) -> list[str] | None:
        found = [
            [stems.get(match) for match in matching(name, list(cells.columns))] for name in listed(names)
        ]
        kept = [
            filter(None, each) if any(each) else [name]
            for name, each in zip(listed(names), found, strict=True)
        ]
        return None if names is None else list(dict.fromkeys(name for each in kept for name in each))

    def holds_forecasts(name: str) -> bool:
        if name in spread:
            return True
        text = sample(cells[name])
        known = fits(text, NUMBER_LIKE) | text.isin([*YES, *NO, *map(str.lower, classes)])
        return text.empty or mostly(known)

    assisted = only(find(by_stem(layout.assisted), columns, "assisted"))
    layout = replace(layout, human=by_stem(layout.human), ai=by_stem(layout.ai), assisted=assisted)
    layout = replace(layout, issued=[name for name in listed(layout.issued) if name in columns])
    forecast = by_stem(layout.forecast)
    layout = replace(layout, forecast=None if forecast is None else only(forecast))
    side_by_side = obvious("human", columns) or (layout.human and all_in(layout.human, columns))
    if (layout.forecast or not side_by_side) and (forecast := choose("forecast", layout, columns)):
        if forecaster := choose("forecaster", layout, columns):
            return replace(layout, forecast=only(forecast), forecaster=forecaster)
        if layout.forecast:
            raise Question(
                f"{option('forecast')} needs the column that says who made each forecast:",
                {name: {"forecaster": name} for name in columns if name not in layout.named()},
                f"{option('forecaster', ...)}.",
            )
    layout = replace(layout, human=require("human", layout, columns), forecast="")
    if layout.ai is None or "*" in "".join(listed(layout.ai)):
        # `model` may hold an AI's name and `ai_comment` its prose, and `model_miss` gives the outcome away.
        named = choose("ai", layout, columns)
        ai = [name for name in named if holds_forecasts(name)]
        if not ai and obvious("forecaster", columns):
            ai = obvious("forecast", [name for name in columns if name not in layout.named()])
        if not ai and layout.ai is None:  # as statsforecast names a model's columns after it
            ai = [name for name in by_level if name not in [*layout.named(), "combined"]]
        if layout.truth and not holds_words(cells[layout.truth]):
            ai = without_derived(ai, layout, cells)
        layout = replace(layout, ai=ai or [name for name in named if layout.ai])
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


def forecast_columns(layout: Layout) -> list[str]:
    """Of a settled layout."""
    sides = [layout.forecast] if layout.forecast else [*listed(layout.human), *listed(layout.ai)]
    return [*sides, *listed(layout.assisted), *listed(layout.issued)]


def is_unresolved(cells: pd.DataFrame, truth: str) -> np.ndarray:
    """Exports often hold a provisional outcome beside `resolved: false`."""
    marks = [name for name in cells.columns if re.fullmatch("(is_)?resolved", key(name)) and name != truth]
    if not marks:
        return np.zeros(len(cells), bool)
    return as_text(cells[marks[0]]).str.lower().isin([*NO, "0"]).to_numpy(bool)
