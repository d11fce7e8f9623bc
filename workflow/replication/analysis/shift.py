"""Leave one topic out (appendices B.5 and B.6). Rows with no topic are only ever training data."""

import numpy as np
import pandas as pd

from complementarity.paper.covariance import ratio
from complementarity.paper.moments import Moments, Plane, codes_of, group_sums

MSES = ["source_train_mse", "source_test_mse", "target_test_mse", "target_in_domain_mse", "delta"]
COLUMNS = [
    "topic",
    "n",
    *(f"{name}_{summary}" for name in MSES for summary in ("mean", "std")),
    *("coupling_source", "coupling_target", "coupling_shift", "reason"),
]
LEAST_ROWS = 4  # one more than the coefficients


def leave_one_topic_out(
    table: pd.DataFrame,
    split_by: str = "cluster",
    seeds: int = 5,
    source_train_share: float = 0.8,
    target_train_share: float = 0.5,
) -> pd.DataFrame:
    """A row for each topic of one forecaster's table. Rows that share `split_by` stay on one side of a split.

    Topics are numbered in alphabetical order, and split i of topic t has the seed t × 1000 + i.
    """
    topic, names = pd.factorize(table["topic"], sort=True)
    within = codes_of(table[split_by])
    keys, unit = np.unique((topic + 1) * (within.max() + 1) + within, return_inverse=True)
    sums, unit_topic = group_sums(table, unit), keys // (within.max() + 1) - 1
    rows = []
    for number, name in enumerate(names):
        source, target = sums[unit_topic != number], sums[unit_topic == number]
        splits = [np.random.default_rng(number * 1000 + i) for i in range(seeds)]
        parts = [*split(source, source_train_share, splits), *split(target, target_train_share, splits)]
        coupling = [Moments.of(side.sum(axis=0)).covariance.coupling for side in (source, target)]
        rows.append(
            {
                "topic": name,
                "n": round(target[:, 0].sum()),
                **transfer_errors(*parts),
                "coupling_source": float(coupling[0]),
                "coupling_target": float(coupling[1]),
                "coupling_shift": float(coupling[1] - coupling[0]),
            }
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def held_out(units: int, train_share: float, random: np.random.Generator) -> np.ndarray:
    """The units of a test set, which has at least one if there is one."""
    size = min(max(round(units * (1 - train_share)), 1), units)
    return random.choice(units, size, replace=False, shuffle=False)


def split(sums: np.ndarray, train_share: float, splits: list[np.random.Generator]) -> tuple[Moments, Moments]:
    """The moments of the training set and of the test set, with an entry for each split."""
    tests = (held_out(len(sums), train_share, random) for random in splits)
    test = np.array([np.ones(len(units)) @ sums.take(units, axis=0) for units in tests])
    return Moments.of(sums.sum(axis=0) - test), Moments.of(test)


def least_squares(moments: Moments) -> Plane:
    """OLS of the truth on both signals; NaN where a signal is constant or they are collinear."""
    sigma = moments.covariance
    solvable = (sigma.human > 0) & (sigma.ai > 0) & (ratio(sigma.residual_variance, sigma.ai) > 1e-9)
    ai = np.where(solvable, sigma.beta, np.nan)
    human = sigma.calibration_slope - ai * sigma.ai_slope
    return Plane(moments.truth - human * moments.human - ai * moments.ai, human, ai)


def transfer_errors(
    source_train: Moments, source_test: Moments, target_train: Moments, target_test: Moments
) -> dict[str, float | str]:
    outside, inside = least_squares(source_train), least_squares(target_train)
    reasons = [why_unfit(source_train, "source"), why_unfit(target_train, "target")]
    keep_outside, keep_inside = (np.nan if reason else 1.0 for reason in reasons)
    errors = [moments.mse(outside) * keep_outside for moments in (source_train, source_test, target_test)]
    errors.append(target_test.mse(inside) * keep_inside)
    errors.append(errors[2] - errors[3])
    result: dict[str, float | str] = {"reason": "; ".join(filter(None, reasons))}
    for name, values in zip(MSES, errors, strict=True):
        result |= {f"{name}_mean": float(np.mean(values)), f"{name}_std": float(np.std(values, ddof=1))}
    return result


def why_unfit(train: Moments, where: str) -> str:
    """One bad split is enough: a mean over the others would favour the easy splits."""
    if np.min(train.rows) < LEAST_ROWS:
        return f"under {LEAST_ROWS} {where} training rows"
    if np.isnan(least_squares(train).ai).any():
        return f"constant or collinear {where} forecasts"
    return ""
