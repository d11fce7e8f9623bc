"""Real series from a rolling origin: the default rule's absolute error, beside the people's and ML-Poly's."""

import os
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.timing import Result
from complementarity.arrays import Floats
from complementarity.auditing.holdout import Split, held_out, splits
from complementarity.forecasts import Forecasts
from complementarity.losses import absolute_error
from complementarity.methods import fit_table
from replication.studies.loading import load_study

MIRROR = os.environ.get("COMPLEMENTARITY_MIRROR", "../shared/datasets")
STUDIES = ("bank_of_england", "imf", "uk_covid")
SWAMPED = 1.1  # a series whose error grows by more than this factor has paid for the others


def ml_poly(table: Forecasts, ways: list[Split]) -> Floats:
    """Online aggregation of the two forecasts, for each series and horizon by itself.

    It is ML-Poly (Gaillard, Stoltz and van Erven 2014) on the absolute error's gradient: an
    expert's weight is its positive regret times 1 / (B² + its sum of squared regrets). The paper's losses lie
    within B = 1, and here B is the largest regret so far. It learns each outcome when the rule does.
    """
    experts = np.column_stack([table.human, table.only_ai])
    group = pd.factorize(table.labels["series"].codes * len(table) + table.labels["horizon"].codes)[0]
    regret, squares = np.zeros((2, group.max() + 1, 2))
    largest = np.zeros((group.max() + 1, 1))

    def forecast(rows: np.ndarray) -> Floats:
        weights = (np.maximum(regret, 0) / np.maximum(largest**2 + squares, 1e-300))[group[rows]]
        weights[weights.sum(axis=1) == 0] = 1
        return np.average(experts[rows], axis=1, weights=weights)

    time, issued, learnt = table.labels["time"].codes, np.full(len(table), np.nan), np.zeros(len(table), bool)
    for split in ways:
        for period in np.unique(time[split.train & ~learnt]):
            rows = np.flatnonzero(split.train & ~learnt & (time == period))
            said = np.where(np.isnan(issued[rows]), forecast(rows), issued[rows])
            step = np.sign(said - table.truth[rows])[:, None] * (said[:, None] - experts[rows])
            np.add.at(regret, group[rows], step)
            np.add.at(squares, group[rows], step**2)
            np.maximum.at(largest[:, 0], group[rows], np.abs(step).max(axis=1))
        learnt |= split.train
        issued[split.test] = forecast(np.flatnonzero(split.test))
    return issued


def relative_errors(table: Forecasts) -> pd.DataFrame:
    """Each series' mean absolute error as a multiple of the people's, refitting in every period."""
    ways = splits(table, origins=None)
    forecasts = held_out(
        table,
        ways,
        lambda train, test: {
            loss: fit_table(train, loss=loss).forecast(test) for loss in ("absolute", "squared")
        },
    )
    forecasts |= {"people": table.human, "ML-Poly": ml_poly(table, ways)}
    errors = pd.DataFrame({name: absolute_error(table.truth, each) for name, each in forecasts.items()})
    totals = errors.assign(series=table.labels["series"].codes).dropna().groupby("series").sum()
    return totals.div(totals["people"], axis=0)


def measure() -> Iterator[Result]:
    for study in STUDIES:
        whole = load_study(study, MIRROR)
        for name in whole.ai:
            errors = relative_errors(whole.using([name]).complete())
            for which, each, limit in (("median", errors.median(), 1), ("worst", errors.max(), SWAMPED)):
                for loss in ("absolute", "squared"):
                    work = f"{study}, {name}, fitted for {loss} error: {which} series"
                    yield Result(work, each[loss], 1, f"people (ML-Poly {each['ML-Poly']:.3f})", limit, "×")
