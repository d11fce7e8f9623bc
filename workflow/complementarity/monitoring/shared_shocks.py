"""A sequential Bayes factor for a mean, where a period's rows share shocks that may persist.

A step of n clusters has the score σ(√n (mean + shock) + noise). The shock is a Gaussian AR(1) whose
variance is the intraclass correlation, and the noise has the rest of a variance of 1. The scale σ, the
correlation and the persistence are integrated out over their priors, with a Kalman filter for each pair.
"""

from itertools import product

import numpy as np
from scipy.special import gammaln, log_ndtr

from complementarity.arrays import Floats
from complementarity.tuning import (
    EFFECT_SIZE,
    NO_SHOCKS,
    SCALE_FREEDOM,
    SHOCK_CORRELATIONS,
    SHOCK_PERSISTENCE,
    SHOCK_WEIGHTS,
    TURBULENCE,
    TURBULENCE_ODDS,
)


def bayes_factor(scores: Floats, clusters: Floats, overlap: int, log_weights: Floats) -> Floats:
    """After each step, the log Bayes factor for a mean that has been positive since some start.

    The null is a mean of 0 throughout. To its likelihood are added those of a negative mean that rose to 0 at
    some start, or that gave way to turbulence there, which can only lower the factor.

    Args:
        scores: Each step's total, over the standard deviation that it would have with independent clusters.
        clusters: Each step's number of clusters.
        overlap: How many steps a forecast spans.
        log_weights: The prior of each start, from the first step on.
    """
    starts = len(log_weights)
    correlation, persistence, log_model = _dependence_prior(clusters[0], overlap)
    # The columns are filtered alike: the scores, a mean throughout, and a mean since each later start.
    state, state_variance = np.zeros((len(log_model), 1 + starts)), correlation
    with_scores, with_mean, squares = (np.zeros_like(state) for _ in range(3))
    calm, turbulent = np.full(starts, -np.inf), _turbulent(scores, starts) + np.log(TURBULENCE_ODDS)
    factors = np.zeros(len(scores))

    for step, (score, loading) in enumerate(zip(scores, np.sqrt(clusters), strict=True)):
        begun = min(step + 1, starts)
        live = np.s_[:, : 1 + begun]
        variance = loading**2 * state_variance + 1 - correlation
        innovation = np.append(score, np.full(begun, loading)) - loading * state[live]
        state[live] = persistence * (state[live] + innovation * (loading * state_variance / variance))
        state_variance = correlation + persistence**2 * (
            state_variance * (1 - correlation) / variance - correlation
        )
        innovation /= np.sqrt(variance)
        with_scores[live] += innovation * innovation[:, :1]
        with_mean[live] += innovation * innovation[:, 1:2]
        squares[live] += innovation**2
        log_model = log_model - np.log(variance) / 2

        null, alternative, negative = (
            _log_sum(log_model + each)
            for each in _likelihoods(with_scores[live], with_mean[live], squares[live], step + 1)
        )
        null[1:] = log_weights[1:begun] + np.logaddexp(null, calm[:begun] + turbulent[step, :begun])[1:]
        factors[step] = _log_sum(alternative + log_weights[:begun]) - _log_sum(null)
        calm[begun : begun + 1] = negative  # of the steps before the next start
    return factors


def _dependence_prior(clusters: float, overlap: int) -> tuple[Floats, Floats, Floats]:
    """Columns of correlations, persistences and log priors."""
    least = (overlap - 1) / (overlap + 1)  # an AR(1) with the long-run variance of overlapping sums
    # Large shocks need more weight: they can mimic a mean at once, before the data has shown what they are.
    sizes = np.clip(np.array(SHOCK_CORRELATIONS) * clusters, *SHOCK_WEIGHTS)
    models = [(0.0, 0.0, NO_SHOCKS)] + [
        (correlation, max(persistence, least), (1 - NO_SHOCKS) * size * prior)
        for (correlation, size), (persistence, prior) in product(
            zip(SHOCK_CORRELATIONS, sizes / sizes.sum(), strict=True), SHOCK_PERSISTENCE.items()
        )
    ]
    correlation, persistence, prior = np.array(models).T[:, :, None]
    return correlation, persistence, np.log(prior)


def _likelihoods(with_scores: Floats, with_mean: Floats, squares: Floats, steps: int) -> list[Floats]:
    """For each model, from the sums of products of its innovations, the log likelihoods of: a mean of 0 since
    each start, a positive one since each start, and a negative one throughout."""
    since, ridge = np.s_[:, 1:], EFFECT_SIZE**-2
    # The mean before a start is the mean throughout, less the mean since.
    past_precision = squares[:, 1:2] - 2 * with_mean[since] + squares[since] + ridge
    past = (with_scores[:, 1:2] - with_scores[since]) / np.sqrt(past_precision)
    shared = (with_mean[since] - squares[since]) / np.sqrt(past_precision)
    precision = squares[since] + ridge - shared**2
    effect = (with_scores[since] - past * shared) / np.sqrt(precision)
    occam, past_occam = np.log(ridge / precision) / 2, np.log(ridge / past_precision) / 2

    def likelihood(residual: Floats, positive: Floats) -> Floats:
        scale = np.sqrt((SCALE_FREEDOM + residual) / (SCALE_FREEDOM + steps))
        return _student(residual, steps) + np.log(2) + log_ndtr(positive / scale)

    unexplained = squares[:, :1] - past**2
    left = unexplained - effect**2
    return [
        likelihood(unexplained, -past) + past_occam,
        likelihood(left, effect) + past_occam + occam,
        likelihood(left[:, :1], -effect[:, :1]) + occam[:, :1],
    ]


def _turbulent(scores: Floats, starts: int) -> Floats:
    """The log likelihood of the scores since each start, were they independent and widely spread about 0."""
    spread = np.array(TURBULENCE)[:, None]
    running = np.cumsum(-((scores / spread) ** 2) / 2 - np.log(spread), axis=1)
    earlier = np.pad(running, ((0, 0), (1, 0)))[:, :starts]
    return _log_sum(running[:, :, None] - earlier[:, None, :]) - np.log(len(TURBULENCE))


def _student(squares: Floats, count: int) -> Floats:
    """The log density of `count` normal values whose scale is integrated out, but for factors of √(2π)."""
    prior, posterior = SCALE_FREEDOM / 2, (SCALE_FREEDOM + count) / 2
    constant = gammaln(posterior) - gammaln(prior) + prior * np.log(prior)
    return constant - posterior * np.log(prior + squares / 2)


def _log_sum(logs: Floats) -> Floats:
    """Over the first axis. SciPy's `logsumexp` is several times slower on arrays as small as these."""
    largest = logs.max(axis=0)
    return largest + np.log(np.exp(logs - largest).sum(axis=0))
