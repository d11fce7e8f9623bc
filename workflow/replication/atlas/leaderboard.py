"""Our rules beside the peers, all on the same folds, with rolling origins for series."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from complementarity import Forecasts
from complementarity.adaptive.rule import held_out_forecasts
from complementarity.arrays import Floats
from complementarity.auditing.holdout import Split, held_out, splits
from complementarity.losses import squared_error
from complementarity.methods import fit_table
from complementarity.outcomes.settling import outcome_of
from replication.atlas.methods import ADAPTIVE, WITH_GROUPS
from replication.atlas.online import ONLINE
from replication.atlas.peers import FORECASTERS
from replication.atlas.views import GROUPS, as_studied, forecasts_alone, one_against_rest

COLUMNS = ["forecaster", "method", "loss", "loss_by_series", "n"]


def leaderboard(study: Forecasts, alpha: float = 0.05, folds: int = 5, seed: int = 0) -> pd.DataFrame:
    """Each method's held-out mean squared error, `loss`, on the `n` rows that were held out.

    `loss_by_series` is the geometric mean of each series' own. `calibrated_human` is the paper's baseline.
    """
    rows = []
    for name in study.ai:
        table = as_studied(study).using([name]).complete()
        if not (parts := splits(table, folds=folds, seed=seed)):
            continue
        forecasts = held_out(table, parts, partial(every_method, alpha=alpha))
        if forecasts and "time" in table.labels:
            forecasts |= as_outcomes_arrive(table, parts)
        losses = pd.DataFrame(
            {method: squared_error(table.truth, each) for method, each in forecasts.items()}
        )
        losses = losses.dropna(axis="columns", how="all").dropna()
        series = table.labels["series"].codes[losses.index] if "series" in table.labels else 0 * losses.index
        means = losses.groupby(series).transform("mean")
        by_series = np.exp(np.log(means[(means > 0).all(axis=1)]).mean()).fillna(0)
        rows += [(name, method, losses[method].mean(), by_series[method], len(losses)) for method in losses]
    return pd.DataFrame(rows, columns=COLUMNS)


def as_outcomes_arrive(table: Forecasts, parts: list[Split]) -> dict[str, Floats]:
    """The online methods, which know each row's series and horizon. Ours is audited on the first part."""
    history = table.take(parts[0].train)
    fixed, tested = (
        fit_table(history, outcome=outcome_of(table)),
        np.any([part.test for part in parts], axis=0),
    )
    peers = {} if table.classes else {name: peer(table, fixed.outcome) for name, peer in ONLINE.items()}
    return peers | {ADAPTIVE: held_out_forecasts(fixed, table, parts[0].train, tested)}


def every_method(train: Forecasts, test: Forecasts, alpha: float) -> dict[str, Floats]:
    def ours(method: str, train: Forecasts, test: Forecasts) -> Floats:
        rule = fit_table(train, method, alpha)
        return rule.forecast(test)

    known, new = forecasts_alone(train), forecasts_alone(test)
    lines = {"calibrated_human": partial(ours, "human"), "linear": partial(ours, "linear")}
    forecasts = {name: class_by_class(method, known, new) for name, method in (FORECASTERS | lines).items()}
    forecasts |= {method: ours(method, known, new) for method in ("best_guess", "certified")}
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
