"""The long-run variance of a series, by equal-weighted cosines (Lazarus, Lewis, Stock and Watson 2018)."""

import numpy as np
from scipy.fft import dct

from complementarity.arrays import Floats
from complementarity.tuning import SPANS_PER_COSINE

MOST_PERSISTENCE = 0.95


def long_run_variance(series: Floats, overlap: int = 1) -> tuple[float, int]:
    """T times the variance of the mean of T values, and its degrees of freedom for Student's t.

    It is the mean square of the slowest cosines. Fewer are used the more persistent the series is, or the
    more periods its forecasts `overlap`, and what an AR(1) would lose across them is restored.
    """
    periods = len(series)
    centred = series - series.mean()
    if periods < 4 or not (total := float(centred @ centred)):
        return float(centred @ centred), 1
    persistence = lag_one_correlation(series)
    half_power = (1 - persistence) / np.sqrt(persistence)  # the frequency at which the spectrum has halved
    power = np.square(dct(centred, norm="ortho")[1:])
    kept = 1 / (1 + (2 * np.sin(np.pi * np.arange(1, periods) / periods / 2) / half_power) ** 2)
    count, fewer = periods, min(periods ** (2 / 3), periods * half_power / np.pi, periods / overlap)
    # A slow drift under quick noise has a small lag-one correlation, but shows in the variance itself.
    while (fewer := max(2, round(fewer))) < count:
        count = int(fewer)
        variance = float(power[:count].mean() / kept[:count].mean())
        fewer = total / variance / SPANS_PER_COSINE if variance else count
    return variance, count


def product_factor(first: Floats, second: Floats) -> float:
    """The long-run variance of two independent series' product, over its plain variance (Bartlett 1935).

    Each series shows its own persistence far more clearly than the product does. With a row for each of
    several such pairs, it is that of their products' sum, were the pairs independent.
    """
    periods, covariances = first.shape[-1], []
    for series in (np.atleast_2d(first), np.atleast_2d(second)):
        spectrum = np.square(np.abs(np.fft.rfft(series - series.mean(axis=1, keepdims=True), 2 * periods)))
        covariances.append(np.fft.irfft(spectrum)[:, : periods // 4 + 1])
    at_zero, *at_lags = np.einsum("sl,sl->l", *covariances)
    return float(1 + 2 * np.sum(at_lags) / (at_zero or 1.0))


def lag_one_correlation(series: Floats) -> float:
    """Pooled over any rows, with Kendall's correction for its bias, and from 0 to `MOST_PERSISTENCE`."""
    centred = series - series.mean(axis=-1, keepdims=True)
    estimate = float(np.sum(centred[..., 1:] * centred[..., :-1])) / (float(np.vdot(centred, centred)) or 1.0)
    return min(max(estimate + (1 + 3 * estimate) / series.shape[-1], 1e-9), MOST_PERSISTENCE)
