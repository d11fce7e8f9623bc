"""Where robust gains exist, in closed form, for the model of appendix B.2.1."""

import numpy as np
import pandas as pd

from complementarity.paper.covariance import Covariance
from complementarity.paper.guarantees import UncertaintySet

CORRELATIONS = np.linspace(-0.95, 0.95, 39)
NOISE_RATIOS = np.linspace(0.1, 2.0, 39)  # σ_h / σ_a


def robust_region(truth_sd: float, ai_sd: float) -> pd.DataFrame:
    """The gain that Proposition 3.6 guarantees when δ and γ are the true values, with the paper's weight on A
    and with a weight on the residual, each as a share of the calibrated human's error."""
    correlation, noise_ratio = (grid.ravel() for grid in np.meshgrid(CORRELATIONS, NOISE_RATIOS))
    sigma = Covariance.of_noisy_signals(truth_sd, noise_ratio * ai_sd, ai_sd, correlation)
    beliefs = UncertaintySet(sigma, delta=sigma.truth_ai, gamma=sigma.conditional_covariance)
    return pd.DataFrame(
        {
            "correlation": correlation,
            "noise_ratio": noise_ratio,
            "kappa": beliefs.kappa,
            "paper_gain": beliefs.guaranteed_gain / sigma.human_mse,
            "residual_gain": sigma.gain(beliefs.residual_weight) / sigma.human_mse,
        }
    )
