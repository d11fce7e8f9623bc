"""How often the default rule's promises fail for quantiles, over simulated outcomes, levels and samples.

As in `harm`, all cases are screened on a few fits, and the worst are measured again on many fresh ones.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import stats

from benchmarks.timing import Result
from complementarity import fit_rule
from complementarity.arrays import Floats

HUB = (0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99)
LEVELS = [(0.5,), (0.9,), (0.99,), (0.05,), (0.1, 0.5, 0.9), HUB]
SIZES, ALPHA = (50, 500), 0.05
SCREENING_FITS, FINALISTS, FITS = 10, 3, 300
WITHIN_SIMULATION_ERROR = 1 + 2 * np.sqrt((1 - ALPHA) / ALPHA / FITS)

# The outcome's distribution, given a standard normal signal. What the people state must rise with the signal,
# or they would lose some of it, and an AI that saw it would be of use.
OUTCOMES: dict[str, Callable] = {
    "normal": lambda signal: stats.norm(2 * signal),
    "heavy tails": lambda signal: stats.t(2.5, 2 * signal),
    "skewed, of all sizes": lambda signal: stats.lognorm(0.7, scale=100 * np.exp(signal)),
    "left skew, uneven spread": lambda signal: stats.gumbel_l(2 * signal, np.exp(signal / 4)),
    "counts": lambda signal: stats.poisson(2 * np.exp(0.7 * signal)),
    "mostly zeros": lambda signal: stats.nbinom(0.5, 1 / (1 + np.exp(0.7 * signal))),
}


@dataclass(frozen=True)
class World:
    """The people know the signal, and so the true quantiles. No rule can beat those, nor any AI add to them.

    Attributes:
        ai: "noisy" sees the signal through noise, "point" gives only that median, and "reshaped" follows
            the people with a spread of another shape.
        people: "right" state the true quantiles, "narrow" are biased and too sure, and "point" give a median.
    """

    outcome: str
    levels: tuple[float, ...]
    ai: str
    people: str = "right"

    def draw(self, random: np.random.Generator, rows: int) -> tuple[Floats, Floats, Floats]:
        (signal, noise), levels = random.normal(size=(2, rows, 1)), np.array(self.levels)
        law, seen = OUTCOMES[self.outcome](signal), OUTCOMES[self.outcome](signal + 0.5 * noise)
        human, ai = law.ppf(levels), seen.ppf(levels * 0 + 0.5 if self.ai == "point" else levels)
        if self.people != "right":  # not rounded, so that they lose nothing that they know
            human = 0.8 * law.mean() + (self.people == "narrow") * 0.5 * law.std() * stats.norm.ppf(levels)
        if self.ai == "reshaped":
            ai = human + (human - human.mean(axis=1, keepdims=True)) * (levels + 0.1 * noise) + 0.1 * noise
        sides = (each[:, 0] if len(levels) == 1 else each for each in (human, ai))
        return law.rvs((rows, 1), random_state=random)[:, 0].astype(float), *sides  # type: ignore[return-value]

    def failures(self, random: np.random.Generator, rows: int, fits: int) -> float:
        """Beside people who are right, any change is harm. Beside others, any use of the AI is a failure."""
        pool = self.draw(random, rows * fits)
        tables = zip(*(np.split(each, fits) for each in pool), strict=True)
        rules = [fit_rule(*table, quantile=self.levels, alpha=ALPHA) for table in tables]
        if self.people == "right":
            return float(np.mean([rule.recommendation != "no change" for rule in rules]))
        return float(np.mean([rule.recommendation in ("combine", "AI alone") for rule in rules]))


def worlds(people: tuple[str, ...]) -> list[World]:
    """With one level, a point is just a biased quantile."""
    every = (World(*parts) for parts in product(OUTCOMES, LEVELS, ("noisy", "point", "reshaped"), people))
    return [each for each in every if len(each.levels) > 1 or (each.ai == "noisy" and each.people != "point")]


def measure() -> Iterator[Result]:
    random = np.random.default_rng(0)
    groups = {"Harm": worlds(("right",)), "Use of a useless AI": worlds(("narrow", "point"))}
    for (name, cases), rows in product(groups.items(), SIZES):
        finalists = sorted(cases, key=lambda case: case.failures(random, rows, SCREENING_FITS))[-FINALISTS:]
        worst = max(case.failures(random, rows, FITS) for case in finalists)
        work = f"{name} with quantiles, {rows} rows, worst of {len(cases)} cases"
        yield Result(work, 100 * worst, 100 * ALPHA, "α", WITHIN_SIMULATION_ERROR, "%")
