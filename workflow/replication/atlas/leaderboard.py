"""Our rules beside the peers, all on the same folds, with rolling origins for series."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from complementarity import Forecasts
from complementarity.arrays import Floats
from complementarity.auditing.holdout import held_out, splits
from complementarity.losses import squared_error
from complementarity.methods import fit_table
from replication.atlas.methods import WITH_GROUPS
from replication.atlas.peers import FORECASTERS
from replication.atlas.views import GROUPS, as_studied, forecasts_alone, one_against_rest

COLUMNS = ["forecaster", "method", "loss", "n"]


def leaderboard(study: Forecasts, alpha: float = 0.05, folds: int = 5, seed: int = 0) -> pd.DataFrame:
    """Each method's held-out mean squared error, `loss`, on the `n` rows that were held out.

    Only `WITH_GROUPS` sees more than the two forecasts. `calibrated_human` is the paper's baseline.
    """
    rows = []
    for name in study.ai:
        table = as_studied(study).using([name]).complete()
        if not (parts := splits(table, folds=folds, seed=seed)):
            continue
        for method, forecast in held_out(table, parts, partial(every_method, alpha=alpha)).items():
            losses = squared_error(table.truth, forecast)
            scored = losses[~np.isnan(losses)]
            rows.append((name, method, scored.mean(), len(scored)))
    return pd.DataFrame(rows, columns=COLUMNS)


def every_method(train: Forecasts, test: Forecasts, alpha: float) -> dict[str, Floats]:
    def ours(method: str, train: Forecasts, test: Forecasts) -> Floats:
        rule = fit_table(train, method, alpha)
        return rule.forecast(test)

    known, new = forecasts_alone(train), forecasts_alone(test)
    lines = {"calibrated_human": partial(ours, "human"), "linear": partial(ours, "linear")}
    forecasts = {name: class_by_class(method, known, new) for name, method in (FORECASTERS | lines).items()}
    forecasts["certified"] = ours("certified", known, new)
    has_groups = not train.labels.keys().isdisjoint(GROUPS)
    return forecasts | {WITH_GROUPS: ours("certified", train, test) if has_groups else forecasts["certified"]}


def class_by_class(
    method: Callable[[Forecasts, Forecasts], Floats], train: Forecasts, test: Forecasts
) -> Floats:
    """A method for numbers, which for classes forecasts each against the rest, and makes them add up to 1."""
    forecast = method(one_against_rest(train), one_against_rest(test))
    if not train.classes:
        return forecast
    chances = np.maximum(forecast.reshape(len(test), -1), np.finfo(float).tiny)
    return chances / chances.sum(axis=1, keepdims=True)
