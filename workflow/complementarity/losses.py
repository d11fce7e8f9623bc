"""How wrong a forecast is: a value for each row."""

import numpy as np

from complementarity.arrays import Floats, row_max, row_sum

LEAST_PROBABILITY = 1e-6  # so that one wrong "certain" costs 13.8, and not infinity


def squared_error(truth: Floats, forecast: Floats) -> Floats:
    """(forecast − truth)², which for probabilities is the Brier score (Brier 1950).

    Args:
        truth: The outcomes or, for classes, each one's position.
        forecast: A number for each row, or a column of probabilities for each class, whose errors add up.

    >>> squared_error(np.array([1.0, 0.0]), np.array([0.5, 0.25])).tolist()
    [0.25, 0.0625]
    """
    if forecast.ndim == 2:
        return np.einsum("ij,ij->i", forecast, forecast) - 2 * _chance_given(truth, forecast) + 1
    return np.square(forecast - truth)


def absolute_error(truth: Floats, forecast: Floats) -> Floats:
    """|forecast − truth|, which the median minimises. The arguments are those of `squared_error`.

    >>> absolute_error(np.array([3.0]), np.array([1.0])).tolist()
    [2.0]
    """
    return 2 * (1 - _chance_given(truth, forecast)) if forecast.ndim == 2 else np.abs(forecast - truth)


def log_loss(truth: Floats, forecast: Floats) -> Floats:
    """−ln of the probability given to what happened (Good 1952). A yes/no outcome is 1 or 0.

    >>> log_loss(np.array([0.0]), np.array([0.5])).round(3).tolist()
    [0.693]
    """
    return -np.log(_chance_given(truth, forecast).clip(LEAST_PROBABILITY, 1))


def wrong_label(truth: Floats, forecast: Floats) -> Floats:
    """1 where the likeliest class is not the true one. Classes that tie are drawn at random.

    The arguments are those of `squared_error`, for classes.

    >>> wrong_label(np.array([0.0, 0.0]), np.array([[0.2, 0.8], [0.5, 0.5]])).tolist()
    [1.0, 0.5]
    """
    return 1 - _chance_given(truth, choices(forecast))


def choices(chances: Floats) -> Floats:
    """1 for each row's likeliest class. Classes that tie share it."""
    is_top = chances >= row_max(chances)[:, None] - 1e-12
    return is_top / np.maximum(row_sum(is_top.astype(float)), 1)[:, None]


def _chance_given(truth: Floats, forecast: Floats) -> Floats:
    if forecast.ndim == 2:
        return forecast.take(np.arange(0, forecast.size, forecast.shape[1]) + truth.astype(int))
    return (1 - truth) + (2 * truth - 1) * forecast


def pinball_loss(truth: Floats, forecast: Floats, levels: Floats) -> Floats:
    """The mean over the levels τ of max(τ·e, (τ − 1)·e), where e is the outcome less the quantile.

    Twice this is the weighted interval score (Bracher, Ray, Gneiting and Reich 2021).

    >>> pinball_loss(np.array([10.0]), np.array([[12.0]]), np.array([0.75])).tolist()
    [0.5]
    """
    errors = truth[:, None] - forecast
    return np.einsum("ik,ik->i", errors, levels - (errors < 0)) / len(levels)
