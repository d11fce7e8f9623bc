"""Forecast value added: which step of a forecasting process helps, and which of its overrides do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from complementarity.adaptive.schedule import Timeline
from complementarity.arrays import Booleans, Floats
from complementarity.auditing.comparison import TAIL, at_most_all
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, ratio_interval
from complementarity.models.expressions import label_texts
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.quantity import Median

SIZES = {"under 10%": (0.0, 0.1), "10 to 25%": (0.1, 0.25), "over 25%": (0.25, np.inf)}  # of the step before
MOST_PEOPLE = 12  # those with the most overrides


@dataclass(frozen=True)
class Overrides:
    """The rows of one kind in which a step changed the forecast.

    Attributes:
        by: "direction", "size" or "person".
        improved: The share of them that it made better.
        gain: The share of their error that it removed.
    """

    by: str
    name: str
    rows: int
    improved: float
    gain: Interval


@dataclass(frozen=True)
class Step:
    """Value added is a fall in `error`. Bias is the forecasts' excess, as a share of the outcomes' total."""

    name: str
    error: Interval
    bias: Interval | None
    over_previous: Interval | None
    over_naive: Interval | None
    overrides: list[Overrides]


@dataclass(frozen=True)
class ValueAdded:
    """On the `rows` that have every step. The naive forecast is the latest outcome that was known in the
    series, and comparisons with it are on the `naive_rows` that have one.

    Attributes:
        measure: "WAPE" for point forecasts of a quantity, and else the name of the mean loss.
    """

    measure: str
    rows: int
    naive_rows: int
    naive_error: Interval | None
    steps: list[Step]


def value_added(table: Forecasts, names: Sequence[str], outcome: Outcome) -> ValueAdded | None:
    """`names` are the steps in order, of which the last is the people's. None if no row has them all."""
    if not names or not len(table := table.using(names[:-1]).complete()):
        return None
    forecasts = dict(zip(names, [*table.ai.values(), table.inputs[PEOPLE]], strict=True))
    is_wape = bool(outcome.power) and table.human.ndim == 1 and table.truth.any()
    weight, loss = table.weights, (Median() if is_wape else outcome).loss
    sizes = weight * (np.abs(table.truth) if is_wape else 1.0)
    errors = {name: weight * loss(table.truth, each) for name, each in forecasts.items()}
    naive = _naive(table) if is_wape else np.full(len(table), np.nan)
    has_naive, naive_errors = ~np.isnan(naive), weight * np.abs(table.truth - naive)

    process = table.without("person")  # it is about these people, and not a sample of people

    def share(part: Floats, whole: Floats = sizes, rows: Booleans | None = None) -> Interval:
        if rows is None:
            return ratio_interval(part, whole, Dependence.of(process), TAIL)
        return ratio_interval(part[rows], whole[rows], Dependence.of(process.take(rows)), TAIL)

    def overrides(previous: str, name: str) -> list[Overrides]:
        gains, found = errors[previous] - errors[name], []
        for (by, label), rows in _kinds(table, forecasts[previous], forecasts[name]).items():
            if rows.any():
                gain = at_most_all(share(gains, errors[previous], rows))
                found.append(Overrides(by, label, int(rows.sum()), float(np.mean(gains[rows] > 0)), gain))
        return found

    steps = [
        Step(
            name,
            share(errors[name]),
            share(weight * (forecasts[name] - table.truth)) if is_wape else None,
            share(errors[previous] - errors[name]) if previous else None,
            share(naive_errors - errors[name], rows=has_naive) if has_naive.any() else None,
            overrides(previous, name) if previous else [],
        )
        for previous, name in pairwise(["", *names])
    ]
    naive_error = share(naive_errors, rows=has_naive) if has_naive.any() else None
    return ValueAdded(
        "WAPE" if is_wape else outcome.loss_name, len(table), int(has_naive.sum()), naive_error, steps
    )


def _kinds(table: Forecasts, before: Floats, after: Floats) -> dict[tuple[str, str], Booleans]:
    changed = (before != after).reshape(len(table), -1).any(axis=1)
    kinds: dict[tuple[str, str], Booleans] = {}
    if before.ndim == 1:
        size = np.divide(np.abs(after - before), np.abs(before), np.full(len(table), 1.0), where=before != 0)
        kinds |= {("direction", "up"): after > before, ("direction", "down"): after < before}
        kinds |= {
            ("size", name): changed & (low <= size) & (size < high) for name, (low, high) in SIZES.items()
        }
    if people := table.labels.get("person"):
        names, counts = label_texts(people), np.bincount(people.codes + 1, changed)[1:]
        for code in np.sort(np.argsort(-counts, kind="stable")[:MOST_PEOPLE]):
            kinds["person", names[code]] = changed & (people.codes == code)
    return kinds


def _naive(table: Forecasts) -> Floats:
    """NaN where no earlier outcome was known, and everywhere unless a series has one outcome a period."""
    naive = np.full(len(table), np.nan)
    if len(table.labels.get("time", ())) < 2:
        return naive
    schedule = replace(Timeline.of(table), stride=1).schedule(table)
    series = table.labels["series"].codes if "series" in table.labels else 0
    rows = pd.DataFrame(
        {"series": series, "made": schedule.made, "known": schedule.known, "truth": table.truth}
    )
    outcomes = rows[["series", "known", "truth"]].drop_duplicates().sort_values("known")
    if outcomes.duplicated(["series", "known"]).any():
        return naive
    asked = rows[["series", "made"]].sort_values("made")
    latest = pd.merge_asof(asked, outcomes, left_on="made", right_on="known", by="series")
    naive[asked.index] = latest["truth"]
    return naive
