"""Every rule on the paper's sweeps, fitted at each point as a user would fit it."""

from collections.abc import Sequence

import numpy as np

from complementarity import fit_decision, fit_rule
from complementarity.losses import squared_error
from complementarity.paper.investment import utility
from replication.simulation.paper_curves import paper_scores
from replication.simulation.sweeps import Draw, Scores

METHODS = ("ols", "linear", "certified")


def rule_scores(draw: Draw, alpha: float, shrinkage: float, methods: Sequence[str] = METHODS) -> Scores:
    """The paper's curves, the AI alone, the plain average, and the rule and policy of each of `methods`."""
    scores: dict[tuple[str, str], list[float]] = {}
    for loadings in np.swapaxes(draw.loadings, 0, 1):
        truth, human, ai = loadings @ draw.train
        known, (truth, human, ai) = (truth, human, ai), loadings @ draw.test
        forecasts = {"ai": ai, "average": (human + ai) / 2}
        for method in methods:
            forecasts[method] = fit_rule(*known, method=method, alpha=alpha).predict(human, ai)
            policy = fit_decision(*known, draw.threshold, draw.cost, method=method, alpha=alpha)
            acts = policy.decide(human, ai)
            payoff = utility(acts, truth >= draw.threshold, draw.cost)
            scores.setdefault((method, "utility"), []).append(float(np.mean(payoff)))
        for method, forecast in forecasts.items():
            scores.setdefault((method, "mse"), []).append(float(squared_error(truth, forecast).mean()))
    return {key: np.array(values) for key, values in scores.items()} | paper_scores(draw, shrinkage)
