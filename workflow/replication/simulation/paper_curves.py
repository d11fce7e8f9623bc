"""The curves of Figures 1 to 4. The paper's rule and policy need only moments, so all points go at once."""

import numpy as np
from scipy.special import ndtri

from complementarity.arrays import Floats
from complementarity.paper.covariance import Covariance, ratio
from complementarity.paper.investment import Posterior, human_threshold, overrule, utility
from replication.simulation.sweeps import Draw, Scores

BLOCK = 15_000  # values in each array of one step, so that all of them stay in the processor's cache


def paper_scores(draw: Draw, shrinkage: float) -> Scores:
    """The calibrated human and the paper's rule (appendix B.2.2) and policy (B.2.3), at every point.

    Each signal is held as weights on a constant and the three normals, with a row for each point.
    """
    constant = np.array([1.0, 0.0, 0.0, 0.0])
    truth, human, ai = np.pad(draw.loadings, [(0, 0), (0, 0), (1, 0)])
    train, test = (np.vstack([np.ones(rows.shape[1]), rows]) for rows in (draw.train, draw.test))
    train_products, test_products = (rows @ rows.T / rows.shape[1] for rows in (train, test))

    def mean_product(first: Floats, second: Floats, products: Floats = train_products) -> Floats:
        return np.sum(first @ products * second, axis=-1, keepdims=True)

    t, h, a = (signal - mean_product(signal, constant) * constant for signal in (truth, human, ai))
    sigma = Covariance(*(mean_product(*pair) for pair in [(t, t), (h, h), (a, a), (t, h), (t, a), (h, a)]))
    calibrated, residual = truth - t + sigma.calibration_slope * h, a - sigma.ai_slope * h
    kappa = shrinkage * np.maximum(sigma.kappa, 0)
    errors = {"human": calibrated - truth, "paper": calibrated + ratio(kappa, sigma.ai) * a - truth}
    scores = {(method, "mse"): mean_product(e, e, test_products)[:, 0] for method, e in errors.items()}

    margins = np.array([truth - draw.threshold * constant, calibrated - draw.threshold * constant, residual])
    acted, won = np.zeros((2, 2, len(truth)))
    step = max(BLOCK // len(truth), 1)
    for start in range(0, test.shape[1], step):
        outcome, margin, surprise = (weights @ test[:, start : start + step] for weights in margins)
        alone = margin >= human_threshold(0.0, draw.cost, sigma.human_mse)
        posterior = Posterior(margin, surprise, sigma.human_mse, sigma.residual_variance)
        envelope = posterior.paper_envelope(ratio(kappa, sigma.residual_variance))
        acts = np.array([alone, overrule(alone, *envelope, ndtri(draw.cost))])
        acted += np.bitwise_count(np.packbits(acts, axis=-1)).sum(axis=-1)
        won += np.bitwise_count(np.packbits(acts & (outcome >= 0), axis=-1)).sum(axis=-1)
    totals = utility(won, 1, draw.cost) + utility(acted - won, 0, draw.cost)
    return scores | {
        (method, "utility"): total / test.shape[1] for method, total in zip(errors, totals, strict=True)
    }
