"""The synthetic sweeps of appendix B.2: their points, their draws and their table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.paper.covariance import Covariance, Real

SWEPT = {"correlation_sweep": "correlation", "human_noise_sweep": "human_sd"}
MODEL = ["truth_sd", "human_sd", "ai_sd", "correlation"]

Scores: TypeAlias = dict[tuple[str, str], Floats]  # by method and measure, with a value for each point


@dataclass(frozen=True)
class Draw:
    """One seed. All points share its standard normals, so that a curve's shape is not noise.

    `loadings @ train` is θ, H and A, each with a row for each point; `test` likewise.
    """

    loadings: Floats
    train: Floats
    test: Floats
    threshold: float
    cost: float


def sweep_points(settings: Mapping[str, Any]) -> pd.DataFrame:
    tables = []
    for sweep, swept in SWEPT.items():
        fixed = dict(settings[sweep])
        grid = fixed.pop("grid")
        values = np.linspace(grid["start"], grid["stop"], grid["steps"]).round(12) + 0.0
        tables.append(pd.DataFrame({"sweep": sweep, **fixed, swept: values}))
    return pd.concat(tables, ignore_index=True)[["sweep", *MODEL]]


def loadings_of(points: pd.DataFrame) -> Floats:
    """Appendix B.2.1: θ, H and A at each point, as weights on three standard normals."""
    truth, human, ai, rho = points[MODEL].to_numpy(float).T
    zero = 0 * truth
    weights = [[truth, zero, zero], [truth, human, zero], [truth, ai * rho, ai * np.sqrt(1 - rho**2)]]
    return np.ascontiguousarray(np.swapaxes(weights, 1, 2))


def run_sweeps(settings: Mapping[str, Any], score: Callable[[Draw], Scores]) -> pd.DataFrame:
    """Each method's held-out `mse` and `utility`, and its gain in each over the calibrated human: the mean
    and standard deviation across seeds. `known_sigma` is the closed form given the true Σ."""
    points = sweep_points(settings)
    loadings, runs = loadings_of(points), []
    for seed in range(settings["seeds"]):
        random = np.random.default_rng(seed)
        train = random.standard_normal((3, settings["calibration_size"]))
        test = random.standard_normal((3, settings["evaluation_size"]))
        runs.append(score(Draw(loadings, train, test, settings["threshold"], settings["cost"])))
    scores = {key: np.array([run[key] for run in runs]) for key in runs[0]}
    columns: dict[str, dict[str, Real]] = {}
    for (method, measure), values in scores.items():
        gains = (values - scores["human", measure]) * (-1 if measure == "mse" else 1) + 0.0
        columns.setdefault(method, {}).update(summary(measure, values) | summary(f"{measure}_gain", gains))
    sigma = Covariance.of_noisy_signals(*points[MODEL].to_numpy().T)
    best = sigma.gain(sigma.beta)
    columns["known_sigma"] = {"mse_mean": sigma.human_mse - best, "mse_gain_mean": best}
    points = points.assign(kappa=sigma.kappa, seeds=len(runs))
    return pd.concat(
        [points.assign(method=method, **values) for method, values in columns.items()], ignore_index=True
    )


def summary(name: str, values: Floats) -> dict[str, Floats]:
    spread = values.std(axis=0, ddof=1) if len(values) > 1 else np.zeros(values.shape[1])
    return {f"{name}_mean": values.mean(axis=0), f"{name}_std": spread}
