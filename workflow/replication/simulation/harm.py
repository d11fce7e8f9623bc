"""How often a fitted rule is worse than the people's forecasts as they are, and how often it uses the AI.

In every world the people are calibrated already. That is the hardest case: any needless change does harm.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from complementarity.losses import squared_error
from complementarity.methods import fit_table
from complementarity.paper.linear import PAPER_SHRINKAGE
from replication.simulation.worlds import WORLDS, World

# β in units of 1/√clusters. A weak AI is worth about one standard error, where a wrong weight is likeliest.
STRENGTHS = {"useless": 0.0, "weak": 1.0}
METHODS = ("paper", "ols", "linear", "certified")
TEST_ROWS = 2000


def harm_rates(clusters: Sequence[int], fits: int, alpha: float, shrinkage: float) -> pd.DataFrame:
    """A row for each world, strength, size and method. `standard_error` is that of a true rate of α."""
    cells = {}
    for number, (name, world) in enumerate(WORLDS.items()):
        for strength, multiple in STRENGTHS.items():
            for count in clusters:
                random = np.random.default_rng([number, int(multiple), count])
                results = pilots(world, random, count, fits, multiple / np.sqrt(count), alpha, shrinkage)
                cells[name, strength, count] = (
                    results.assign(harms=results["gain"] < 0)
                    .groupby("method", sort=False)
                    .agg(
                        harm_rate=("harms", "mean"), use_rate=("uses_ai", "mean"), mean_gain=("gain", "mean")
                    )
                )
    table = pd.concat(cells, names=["world", "strength", "clusters"]).reset_index()
    return table.assign(fits=fits, alpha=alpha, standard_error=np.sqrt(alpha * (1 - alpha) / fits))


def pilots(
    world: World,
    random: np.random.Generator,
    clusters: int,
    fits: int,
    beta: float,
    alpha: float,
    shrinkage: float = PAPER_SHRINKAGE,
    methods: Sequence[str] = METHODS,
) -> pd.DataFrame:
    """A row for each sample and `method`: whether the rule `uses_ai`, and its `gain` over the people.

    Gains are scored on fresh rows against E[θ | H, A]: the outcome's own noise costs every method the same.
    """
    test, expected = replace(world, uneven=False).draw(random, TEST_ROWS, beta)
    today = squared_error(expected, test.human)
    rows = []
    for _ in range(fits):
        train, _ = world.draw(random, clusters, beta)
        for method in methods:
            rule = fit_table(train, method, alpha, shrinkage)
            gain = np.mean(today - squared_error(expected, rule.forecast(test)))
            rows.append((method, bool(rule.ai_weight), gain))
    return pd.DataFrame(rows, columns=["method", "uses_ai", "gain"])
