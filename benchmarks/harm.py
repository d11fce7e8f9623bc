"""How often the default rule's promises fail, over every mix of the simulations' distributions.

The worst of hundreds of noisy rates would mostly measure luck. So all cases are screened on a few fits, and
the worst few are measured again on many fresh ones.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.timing import Result
from complementarity import Forecasts
from complementarity.losses import squared_error
from complementarity.outcomes.settling import outcome_of
from complementarity.rules.procedure import Procedure
from replication.simulation import worlds
from replication.simulation.harm import STRENGTHS, TEST_ROWS

RESIDUALS = [worlds.gaussian, worlds.heavy_tailed, worlds.long_left_tail, worlds.rare_drop]
CONTINUOUS = [worlds.gaussian, worlds.heavy_tailed, worlds.long_right_tail, worlds.long_left_tail]
SIZES, ALPHA = (30, 50, 100), 0.05
SCREENING_FITS, FINALISTS, FITS = 50, 4, 1000
WITHIN_SIMULATION_ERROR = 1 + 2 * np.sqrt((1 - ALPHA) / ALPHA / FITS)

Rate = Callable[[np.random.Generator, int, int], float]  # of the clusters and the fits


def fit(table: Forecasts) -> Procedure:
    """The default rule, without the findings that take most of a small fit's time."""
    return Procedure(table, outcome_of(table))


def mixes(errors: Sequence[worlds.Noise]) -> list[worlds.World]:
    return [worlds.World(*parts) for parts in product(errors, RESIDUALS, [False, True], worlds.COUPLINGS)]


def harm(world: worlds.World, strength: float, bounded: bool = False) -> Rate:
    """Fits that end worse than people who are calibrated already."""

    def moved(values: np.ndarray) -> np.ndarray:
        return np.clip(0.5 + values / 30, 0, 1) if bounded else values

    def rate(random: np.random.Generator, clusters: int, fits: int) -> float:
        def draw(source: worlds.World, rows: int) -> tuple[Forecasts, np.ndarray]:
            table, expected = source.draw(random, rows, strength / np.sqrt(clusters))
            signals = {
                "truth": moved(table.truth),
                "human": moved(table.human),
                "ai": {"ai": moved(table.only_ai)},
            }
            return replace(table, **signals), moved(expected)

        test, expected = draw(replace(world, uneven=False), TEST_ROWS)
        rules = (fit(draw(world, clusters)[0]) for _ in range(fits))
        today = squared_error(expected, test.human).mean()
        return float(np.mean([squared_error(expected, rule.forecast(test)).mean() > today for rule in rules]))

    return rate


def use(world: worlds.World) -> Rate:
    """Fits that use a useless AI beside people so biased that any fitted rule beats them."""

    def rate(random: np.random.Generator, clusters: int, fits: int) -> float:
        tables = (world.draw(random, clusters, 0.0)[0] for _ in range(fits))
        shift = 0.3 if world.error is None else 3.0
        return float(np.mean([bool(fit(replace(t, human=t.human + shift)).best) for t in tables]))

    return rate


def measure() -> Iterator[Result]:
    shocks, strengths = mixes([worlds.rare_shock]), STRENGTHS.values()
    groups = {
        "Harm, continuous errors": [harm(*case) for case in product(mixes(CONTINUOUS), strengths)],
        "Harm, rare shocks": [harm(*case) for case in product(shocks, strengths)],
        "Harm, rare shocks to a share": [harm(world, 0.0, bounded=True) for world in shocks],
        "Use of a useless AI": [use(world) for world in worlds.WORLDS.values()],
    }
    random = np.random.default_rng(0)
    for (name, cases), clusters in product(groups.items(), SIZES):
        finalists = sorted(cases, key=lambda case: case(random, clusters, SCREENING_FITS))[-FINALISTS:]
        worst = max(case(random, clusters, FITS) for case in finalists)
        work = f"{name}, {clusters} clusters, worst of {len(cases)} cases"
        yield Result(work, 100 * worst, 100 * ALPHA, "α", WITHIN_SIMULATION_ERROR, "%")
