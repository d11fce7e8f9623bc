"""How large an error to expect in a row, from the size of its forecast and from its labels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from complementarity.arrays import Floats, Integers
from complementarity.forecasts import GROUPING_ROLES, Forecasts
from complementarity.inference.dependence import main_role
from complementarity.models.expressions import label_texts, look_up

FEWEST_ROWS = 20  # on fewer, choosing a scale would flatter the errors that calibrate it
CHOOSING_ROWS = 20_000  # enough to choose the power; the factors are fitted on every row
POWERS = (0.5, 0.75, 1.0)  # the errors of counts grow as the first, and percentage errors as the last
OFFSETS = (0.02, 0.5)  # as quantiles of the forecasts' sizes
LEAST_EVIDENCE = 3.0  # the rise in log likelihood from which errors are taken to grow with size
NEW_LABELS = 0.1  # the share of the rows to come that may be of a new series, and have only their size
NEGLIGIBLE = 0.05  # the log of a factor that is not worth saving


@dataclass(frozen=True)
class Scale:
    """(|forecast| + offset) ** power, times a factor for each of the row's labels.

    `factors` holds their logarithms by role. A label that is not listed has the factor 1.
    """

    power: float
    offset: float
    factors: dict[str, dict[str, float]]

    def __call__(self, table: Forecasts, forecast: Floats) -> Floats:
        roles = [role for role in self.factors if role in table.labels]
        logs = sum(look_up(self.factors[role], table.labels[role]) for role in roles)
        return (np.abs(forecast) + self.offset) ** self.power * np.exp(logs)


def fit_scale(table: Forecasts, forecast: Floats) -> tuple[Scale, Floats]:
    """The scale, and each row's as it would be without the errors of the row's own cluster.

    Errors count by their square roots throughout, so that a few wild ones do not set the scale.
    """
    if len(table) < FEWEST_ROWS:
        return Scale(0.0, 1.0, {}), np.ones(len(table))
    roots, sizes = np.sqrt(np.abs(table.truth - forecast)), np.abs(forecast)
    roles = [role for role in GROUPING_ROLES if len(table.labels.get(role, ())) > 1]
    main = main_role(table.labels)
    clusters = table.labels[main].codes if main else np.arange(len(table))
    some = np.random.default_rng(0).choice(len(table), min(len(table), CHOOSING_ROWS), replace=False)

    def fitted(scale: Scale, rows: Integers | slice) -> tuple[dict[str, Floats], Floats]:
        """Each role's factors in turn explain what those before them left."""
        held_out, logs = (sizes[rows] + scale.offset) ** scale.power, {}
        for role in roles:
            groups = table.labels[role].codes[rows] + 1
            by_group, by_row = _log_means(roots[rows] / np.sqrt(held_out), groups, clusters[rows])
            held_out, logs[role] = held_out * np.exp(2 * by_row), 2 * by_group
        return logs, held_out

    def misfit(scale: Scale) -> float:
        known, new = fitted(scale, some)[1], (sizes[some] + scale.offset) ** scale.power
        both = (1 - NEW_LABELS) * _surprise(roots[some], known) + NEW_LABELS * _surprise(roots[some], new)
        return both + LEAST_EVIDENCE * bool(scale.power)

    offsets = np.quantile(sizes[sizes > 0], OFFSETS).tolist() if sizes.any() else []
    growing = [Scale(power, offset, {}) for power in POWERS for offset in offsets]
    best = min([Scale(0.0, 1.0, {}), *growing], key=misfit)
    logs, held_out = fitted(best, slice(None))
    factors: dict[str, dict[str, float]] = {}
    for role, each in logs.items():
        named = zip(label_texts(table.labels[role]), each[1:].round(2).tolist(), strict=True)
        factors[role] = {name: log for name, log in named if abs(log) > NEGLIGIBLE}
    return replace(best, factors={role: each for role, each in factors.items() if each}), held_out


def _surprise(roots: Floats, scales: Floats) -> float:
    """Minus the log likelihood of errors whose density is in proportion to exp(−c·√|error / scale|)."""
    return float(np.log(scales).sum() + 2 * len(roots) * np.log(np.mean(roots / np.sqrt(scales)) + 1e-300))


def _log_means(values: Floats, groups: Integers, clusters: Integers) -> tuple[Floats, Floats]:
    """The log of each group's mean, centred and shrunk by empirical Bayes; and the same for each row,
    without its cell. A cell is a group's rows in one cluster, and counts once."""
    cells, keys = pd.factorize(clusters.astype(np.int64) * (count := groups.max() + 1) + groups)
    group, own = keys % count, np.bincount(cells, values) / np.bincount(cells)
    sums, sizes = np.bincount(group, own).astype(float), np.bincount(group)
    if not sums.any() or len(own) == np.count_nonzero(sizes):
        return np.zeros(count), np.zeros(len(values))
    least = np.min(sums[sums > 0] / sizes[sums > 0])  # for a group with no error

    def mean(sums: Floats, sizes: Integers) -> Floats:
        return np.maximum(sums / np.maximum(sizes, 1), least)

    means, used = mean(sums, sizes), sizes > 0
    noise = np.sum(np.square(own / means[group] - 1)) / (len(own) - used.sum()) + 1e-300  # of one cell's log
    centre = np.log(means[used]).mean()
    between = max(np.log(means[used]).var() - noise * np.mean(1 / sizes[used]), 0.0)

    def shrunk(sums: Floats, sizes: Integers) -> Floats:
        return (np.log(mean(sums, sizes)) - centre) * between * sizes / (between * sizes + noise)

    return shrunk(sums, sizes), shrunk(sums[group] - own, sizes[group] - 1)[cells]
