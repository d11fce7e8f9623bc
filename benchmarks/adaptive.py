"""The adaptive rule beside online peers, on the last two thirds of real and simulated series; and its speed.

COMPLEMENTARITY_SERIES may name further tables of real series, separated as in PATH.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from river import compose, ensemble, linear_model, optim, preprocessing

from benchmarks.series import WORLDS, simulate
from benchmarks.timing import Result, best_time
from complementarity import Forecasts
from complementarity.adaptive.rule import adapt
from complementarity.adaptive.schedule import Timeline
from complementarity.methods import fit_table
from complementarity.outcomes.settling import outcome_of
from complementarity.tables.reading import read_table
from replication.atlas.online import ONLINE
from replication.studies.loading import load_study

MIRROR = Path(os.environ.get("COMPLEMENTARITY_MIRROR", "../shared/datasets"))
STUDIES = {"flusight": "ensemble", "imf": "bvar", "bank_of_england": "ar", "uk_covid": "epinow2"}
SHAPES = [(24, 3, 2), (40, 30, 4), (90, 1, 1), (60, 30, 1), (60, 5, 6)]  # periods, series and horizons
UNTRIED_SEED = 10_000  # the design was chosen on lower ones


def relative_losses(table: Forecasts, loss: str) -> dict[str, float]:
    """Each method's loss over the people's: the geometric mean over the series, weighted by their rows."""
    outcome, schedule = outcome_of(table, loss, continuous=True), Timeline.of(table).schedule(table)
    origins = np.unique(schedule.made)
    start = max(origins[len(origins) // 3], np.unique(schedule.known)[1])
    history, is_tested = table.take(schedule.known <= start), schedule.made >= start
    forecasts = {"AI": table.only_ai, "mean": (table.human + table.only_ai) / 2}
    forecasts |= {name: peer(table, outcome) for name, peer in ONLINE.items() if not table.levels}
    forecasts = {name: each[is_tested] for name, each in forecasts.items()}
    tested = table.take(is_tested)
    forecasts["adaptive"] = adapt(fit_table(history, outcome=outcome), history).forecast(tested)
    series = tested.labels["series"].codes
    losses = pd.DataFrame({name: outcome.loss(tested.truth, each) for name, each in forecasts.items()})
    ratios = (
        losses.groupby(series)
        .sum()
        .div(np.bincount(series, outcome.loss(tested.truth, tested.human)), axis=0)
    )
    return dict(
        zip(ratios, np.exp(np.average(np.log(ratios), axis=0, weights=np.bincount(series))), strict=True)
    )


def real_series() -> dict[str, Forecasts]:
    tables = {name: load_study(name, MIRROR).using([ai]).complete() for name, ai in STUDIES.items()}
    crowd = tables["uk_covid"]  # its median, as a hub would publish it
    medians = pd.Series(crowd.human).groupby(crowd.labels["item"].codes).median().to_numpy()
    tables["uk_covid"] = crowd.take(np.unique(crowd.labels["item"].codes, return_index=True)[1]).without(
        "person"
    )
    tables["uk_covid"].human[:] = medians
    further = filter(None, os.environ.get("COMPLEMENTARITY_SERIES", "").split(os.pathsep))
    return tables | {Path(path).stem: read_table(path).forecasts.complete() for path in further}


def removed(what: str, losses: pd.DataFrame, times: float) -> Result:
    """More is better here, so the target is turned round."""
    shares = 100 * (1 - losses.mean())
    best = shares.drop("adaptive").idxmax()
    return Result(
        f"{what} removed by the best peer, {best}",
        shares[best],
        shares["adaptive"],
        "adaptive",
        1 / times,
        "%",
    )


def river_loop(table: Forecasts) -> None:
    """A model for each series, which weighs the two forecasts and a regression on them, as ours does."""

    def expert(name: str) -> compose.Pipeline:
        as_it_is = linear_model.LinearRegression(
            optim.SGD(0), intercept_lr=0, initializer=optim.initializers.Constant(1)
        )
        return compose.Select(name) | as_it_is

    models = [
        ensemble.EWARegressor(
            [expert("human"), expert("ai"), preprocessing.StandardScaler() | linear_model.LinearRegression()]
        )
        for _ in table.labels["series"].names
    ]
    for series, truth, human, ai in zip(
        table.labels["series"].codes, table.truth, table.human, table.only_ai, strict=True
    ):
        models[series].predict_one({"human": human, "ai": ai})
        models[series].learn_one({"human": human, "ai": ai}, truth)


def measure() -> Iterator[Result]:
    real = real_series()
    for loss, times in [("absolute", 1.5), ("squared", 1)]:
        losses = pd.DataFrame({name: relative_losses(table, loss) for name, table in real.items()}).T
        for name, row in losses.iterrows():
            peers = ", ".join(f"{peer} {value:.2f}" for peer, value in row.drop("adaptive").items())
            yield Result(f"{name}, {loss} error", row["adaptive"], 1, f"people ({peers})", 1.03, "×")
        yield removed(f"Real series: {loss} error", losses, times)
        tables = (simulate(world, *shape, UNTRIED_SEED + sum(shape)) for world in WORLDS for shape in SHAPES)
        yield removed(
            f"Simulated series: {loss} error",
            pd.DataFrame(relative_losses(each, loss) for each in tables),
            times,
        )

    hub = read_table(MIRROR / "flusight", outcomes=MIRROR / "flusight/truth.csv").forecasts.complete()
    pinball = relative_losses(hub, "squared")
    yield Result("flusight, pinball loss", pinball["adaptive"], pinball["mean"], "the mean", 1, "×")

    table, few = (simulate("the two are equal", 104, series, 1) for series in (10_000, 100))
    fixed = fit_table(few)
    ours, theirs = (
        best_time(lambda: adapt(fixed, table), 2),
        best_time(lambda: river_loop(few), 2) * len(table) / len(few),
    )
    yield Result("Learning from 10,000 series × 104 periods", ours, theirs, "river, from 100 series", 1 / 50)
