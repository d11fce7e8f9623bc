"""Simulated series of many kinds, on which the adaptive rule's design was chosen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from complementarity import Forecasts
from complementarity.arrays import Floats

BURN_IN = 20


@dataclass
class Panel:
    """Draws arrays of periods × series × horizons."""

    periods: int
    series: int
    horizons: int
    random: np.random.Generator

    @property
    def time(self) -> Floats:
        return np.arange(self.periods, dtype=float)[:, None, None]

    def by_series(self) -> Floats:
        return self.random.normal(size=(1, self.series, 1))

    def noise(self, persistence: float = 0.0) -> Floats:
        """Of variance 1, a fifth of which the series share."""
        draws = self.random.normal(size=(self.periods + BURN_IN, self.series + 1, 1))
        draws = lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], draws, axis=0)[BURN_IN:]
        return np.sqrt(0.8) * draws[:, 1:] + np.sqrt(0.2) * draws[:, :1]

    def news(self) -> Floats:
        """What happens between a forecast and its outcome, so that the errors of long forecasts overlap."""
        shocks = self.noise()
        sums = np.cumsum([np.roll(shocks[..., 0], lag, axis=0) for lag in range(self.horizons)], axis=0)
        return np.moveaxis(sums, 0, -1) / np.sqrt((self.horizons + 1) / 2)

    def around_a_level(self, human: Floats, ai: Floats) -> tuple[Floats, Floats, Floats]:
        """The outcome and both forecasts, given each forecast's error beyond the news that both miss."""
        news, size = self.news(), np.exp(self.by_series())
        truth = 30 + 3 * self.noise(0.95) + news[..., -1:]
        return size * truth, size * (truth - news + human), size * (truth - news + ai)


def epidemic(panel: Panel) -> tuple[Floats, Floats, Floats]:
    """Waves of 50 times the quiet level, with errors in proportion."""
    news = panel.news()
    truth = np.exp(4 + panel.by_series() - 2 * np.cos(panel.time / 6) + 0.2 * news[..., -1:])
    return truth, *(truth * np.exp(0.2 * (slip * panel.noise(0.5) - news)) for slip in (1.5, 0.4))


def turning_points(panel: Panel) -> tuple[Floats, Floats, Floats]:
    """Both forecasters carry the last trend forward, so their recent errors mislead when it turns."""
    growth = (
        0.15 * np.sign(np.sin(np.cumsum(0.3 + 0.3 * panel.noise()[:, :1], axis=0))) + 0.05 * panel.noise()
    )
    level = 5 + panel.by_series() + np.cumsum(growth, axis=0)
    ahead = np.arange(1, panel.horizons + 1)
    made = np.maximum(np.arange(panel.periods)[:, None] - ahead, 0)
    last, trend = (each[made, :, 0].swapaxes(1, 2) for each in (level, growth))
    human, ai = (last + share * ahead * trend + 0.05 * panel.noise() for share in (0.6, 1.0))
    return np.exp(level), np.exp(human), np.exp(ai)


def intermittent(panel: Panel) -> tuple[Floats, Floats, Floats]:
    rate = np.exp(0.7 * panel.by_series() + 0.3 * panel.noise(0.9) - 0.5)
    return panel.random.poisson(rate) * 1.0, rate * np.exp(0.3 + 0.4 * panel.noise()), rate * 1.1


def heavy_tails(panel: Panel) -> tuple[Floats, Floats, Floats]:
    shock = panel.random.standard_t(2.5, (panel.periods, panel.series, 1))
    truth, human, ai = panel.around_a_level(0 * shock, panel.noise())
    return truth * (1 + shock / 20), human, ai


def errors(
    draw: Callable[[Panel], tuple[Floats, Floats]],
) -> Callable[[Panel], tuple[Floats, Floats, Floats]]:
    return lambda panel: panel.around_a_level(*draw(panel))


WORLDS = {
    "nothing helps": errors(lambda p: (0 * p.time, p.noise(0.5))),
    "nothing helps, heavy tails": heavy_tails,
    "the AI is plainly better": errors(lambda p: (1.5 * p.noise(0.3), 0.3 * p.noise())),
    "the two are equal": errors(lambda p: (p.noise(), p.noise())),
    "the AI is better but biased": errors(lambda p: (1.2 * p.noise(), 1 + 2 * p.by_series() + 0 * p.time)),
    "the AI is better in half the series": errors(
        lambda p: (1.5 * (good := p.by_series() > 0) * p.noise(), 1.5 * ~good * p.noise())
    ),
    "the AI breaks": errors(lambda p: (p.noise(), (p.time > 0.6 * p.periods) * 4 * p.noise(0.8))),
    "the AI is mended": errors(lambda p: (1.2 * p.noise(), (p.time < 0.4 * p.periods) * 3 * p.noise())),
    "each series has a bias": errors(lambda p: (0.5 + p.by_series() + 0 * p.time, 3 * p.noise(0.5))),
    "errors persist": errors(lambda p: (1.5 * p.noise(0.9), 3 * p.noise(0.5))),
    "errors have a season": errors(
        lambda p: (1.5 * np.sin(2 * np.pi * p.time / 7 + p.by_series()), 3 * p.noise(0.5))
    ),
    "epidemic waves": epidemic,
    "turning points": turning_points,
    "intermittent demand": intermittent,
}


def simulate(world: str, periods: int, series: int, horizons: int, seed: int = 0) -> Forecasts:
    """A table of daily forecasts from one of `WORLDS`."""
    shape = periods, series, horizons
    drawn = WORLDS[world](Panel(*shape, np.random.default_rng(seed)))
    truth, human, ai = (np.broadcast_to(each, shape).ravel() for each in drawn)
    day, name, ahead = np.indices(shape).reshape(3, -1)
    return Forecasts.of(
        truth, human, ai, time=np.datetime64("2024-01-01") + day, series=name, horizon=ahead + 1
    )
