"""A non-Gaussian sweep in the model of section 3.2, where the human's signal bends away from a line."""

import numpy as np
import pandas as pd

from complementarity import Forecasts, fit_nonlinear_rule, fit_rule
from complementarity.losses import squared_error
from complementarity.paper.linear import fit_linear

CURVATURES = np.linspace(0, 1.5, 7)
NOISE_SD = 0.5
ERROR_CORRELATION = -0.3


def draw(
    random: np.random.Generator, rows: int, curvature: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """θ is uniform, f(θ) = (exp(cθ) − 1)/c, g(θ) = θ, and the errors are Laplace and negatively dependent."""
    truth = random.uniform(-2, 2, rows)
    slip, noise = random.laplace(scale=NOISE_SD / np.sqrt(2), size=(2, rows))
    signal = np.expm1(curvature * truth) / curvature if curvature else truth
    return (
        truth,
        signal + slip,
        truth + 2 * (ERROR_CORRELATION * slip + np.sqrt(1 - ERROR_CORRELATION**2) * noise),
    )


def curvature_sweep(seeds: int, calibration_size: int, evaluation_size: int, alpha: float) -> pd.DataFrame:
    """The held-out MSE of each rule, and of the calibrated human behind the linear and the nonlinear one."""
    rows = []
    for curvature in CURVATURES:
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            train = draw(random, calibration_size, curvature)
            truth, human, ai = draw(random, evaluation_size, curvature)
            rules = {
                "linear": fit_linear(Forecasts.of(*train), "linear", alpha).rule(),
                "nonlinear": fit_nonlinear_rule(*train, alpha=alpha),
            }
            forecasts = {f"{name}_human": rule.calibrated(human) for name, rule in rules.items()}
            forecasts |= {name: rule.predict(human, ai) for name, rule in rules.items()}
            forecasts["certified"] = fit_rule(*train, alpha=alpha).predict(human, ai)
            rows += [(curvature, name, squared_error(truth, each).mean()) for name, each in forecasts.items()]
    scores = pd.DataFrame(rows, columns=["curvature", "method", "mse"]).groupby(["method", "curvature"])[
        "mse"
    ]
    return scores.agg(mse_mean="mean", mse_std="std").reset_index()
