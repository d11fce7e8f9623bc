"""The default rule on series: how often a useless AI is used, and what allowing for time costs in power."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.signal import lfilter

from benchmarks.timing import Result
from complementarity import fit_rule

FITS, BURN_IN = 1000, 100
PANEL = {"time": np.tile(np.arange(26), 100), "series": np.repeat(np.arange(100), 26)}
WEEKS, DAYS = {"time": np.arange(104)}, {"time": np.arange(365)}


def autoregression(
    random: np.random.Generator, periods: int, correlation: float, series: int = 1
) -> np.ndarray:
    noise = random.normal(size=(series, periods + BURN_IN))
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise)[:, BURN_IN:].ravel()


def overlapping(random: np.random.Generator) -> np.ndarray:
    return np.convolve(random.normal(size=104 + 11), np.ones(12) / np.sqrt(12), "valid")


def shared_shocks(random: np.random.Generator, correlation: float) -> np.ndarray:
    shared, own = autoregression(random, 26, correlation), autoregression(random, 26, correlation, 100)
    return 0.5 * np.tile(shared, 100) + np.sqrt(0.75) * own


CASES: dict[str, tuple[Callable[[np.random.Generator], np.ndarray], dict[str, np.ndarray]]] = {
    "104 weeks at autocorrelation 0.8": (partial(autoregression, periods=104, correlation=0.8), WEEKS),
    "365 days at 0.9": (partial(autoregression, periods=365, correlation=0.9), DAYS),
    "overlapping 12-week forecasts, the horizon not given": (overlapping, WEEKS),
    "100 products × 26 weeks with shared shocks": (partial(shared_shocks, correlation=0), PANEL),
    "the same at autocorrelation 0.6": (partial(shared_shocks, correlation=0.6), PANEL),
}


# Series, periods, their autocorrelation, and the fits to make.
PERSISTENT = [(9, 52, 0.8, 500), (12, 104, 0.95, 500), (40, 26, 0.8, 500), (200, 26, 0.8, 300)]
PERSISTENT += [(200, 26, 0.95, 300), (200, 12, 0.7, 300), (1000, 26, 0.8, 100)]


def is_changed(random: np.random.Generator, series: int, periods: int, correlation: float) -> bool:
    """The people have no lasting bias, so any change harms in the long run."""
    time, names = np.tile(np.arange(periods), series), np.repeat(np.arange(series), periods)
    human, error, echo = (autoregression(random, periods, correlation, series) for _ in range(3))
    return fit_rule(human + error, human, human + echo, time=time, series=names).recommendation != "no change"


def measure() -> Iterator[Result]:
    random = np.random.default_rng(0)
    for name, (noise, labels) in CASES.items():
        # The people need recalibrating, so only the test of the AI stands in its way.
        draws = ([noise(random) for _ in range(3)] for _ in range(FITS))
        used = [bool(fit_rule(y, y + slip, y + slip + echo, **labels).ai_weight) for y, slip, echo in draws]
        yield Result(f"A useless AI is used: {name}", 100 * np.mean(used), 5, "α", 7 / 5, "%")
    for series, periods, correlation, fits in PERSISTENT:
        name = f"{series:,} series × {periods} weeks at {correlation}"
        changed = 100 * np.mean([is_changed(random, series, periods, correlation) for _ in range(fits)])
        yield Result(f"A needless change: {name}", changed, 5, "α", 7 / 5, "%")
    for name, labels in {"104 weeks": WEEKS, "365 days": DAYS, "100 products × 26 weeks": PANEL}.items():
        rows, found = len(labels["time"]), []
        for human, residual, error in (random.normal(size=(3, rows)) for _ in range(FITS // 2)):
            table = human + 2.8 / np.sqrt(rows) * residual + error, human, human + residual
            found.append([bool(fit_rule(*table, **given).ai_weight) for given in ({}, labels)])
        without, with_time = 100 * np.mean(found, axis=0)
        # Here more is better, so the target is turned round.
        yield Result(
            f"Power with no time column: {name}, independent", without, with_time, "with it", 1 / 0.85, "%"
        )
