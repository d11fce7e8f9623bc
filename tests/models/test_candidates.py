import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from pytest import approx
from scipy.special import expit
from signals import seeds
from sklearn import metrics

from complementarity import blockwise
from complementarity.inference.dependence import Dependence
from complementarity.inference.folds import Folds
from complementarity.losses import absolute_error, log_loss, pinball_loss, squared_error
from complementarity.models import regression
from complementarity.models.expressions import Input, Inputs
from complementarity.models.families import Family, Logistic, LogMean, Pinball
from complementarity.models.regression import Problem, Regression, Term
from complementarity.models.stacking import Objective, stack

ROWS = 600
FOLDS = Folds.of(Dependence(ROWS))
GAMMA = sm.families.Gamma(sm.families.links.Log())


def problem_of(truth, *signals):
    inputs = Inputs({str(place): each for place, each in enumerate(signals)})
    return Problem(truth, inputs, np.ones(ROWS), np.ones(ROWS), FOLDS, 1.0)


@pytest.mark.parametrize("level", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("bias", [0, 30])
def test_a_quantile_regression_is_as_good_as_statsmodels(level, bias):
    random = np.random.default_rng(0)
    signal = random.normal(size=ROWS)
    truth = bias + 2 * signal + random.exponential(size=ROWS)
    problem = problem_of(truth, signal[:, None])
    ours = (
        Regression(Pinball((level,), np.abs(truth).mean()), [Term(Input("0"))])
        .fit(problem)
        .expression(problem.inputs)
    )
    theirs = sm.QuantReg(truth, sm.add_constant(signal)).fit(level).predict()
    assert pinball_loss(truth, ours, np.array([level])).mean() == approx(
        metrics.mean_pinball_loss(truth, theirs, alpha=level), rel=0.01
    )


@pytest.mark.parametrize(
    ("family", "theirs", "draw", "tolerance"),
    [
        (Family(), sm.families.Gaussian(), lambda random, eta: random.normal(eta), 1e-6),
        (Logistic(1e-6), sm.families.Binomial(), lambda random, eta: random.binomial(1, expit(eta)), 2e-3),
        (LogMean(1e-9), GAMMA, lambda random, eta: random.gamma(5, np.exp(eta) / 5), 1e-2),
    ],
)
@pytest.mark.parametrize("pilot_rows", [ROWS, 200])
def test_a_regression_and_its_folds_match_statsmodels(
    family, theirs, draw, tolerance, pilot_rows, monkeypatch
):
    """Also where it starts from a pilot, and works through the rows in blocks."""
    monkeypatch.setattr(regression, "PILOT_ROWS", pilot_rows)
    monkeypatch.setattr(blockwise, "BLOCK_CELLS", 170)
    random = np.random.default_rng(0)
    signals = random.normal(size=(2, ROWS))
    truth, design = draw(random, 0.3 + [0.8, -0.4] @ signals) * 1.0, sm.add_constant(signals.T)
    problem = problem_of(truth, *signals)
    fitted = Regression(family, [Term(Input("0")), Term(Input("1"))]).fit(problem)
    close = {"rel": tolerance, "abs": tolerance}
    assert fitted.expression(problem.inputs) == approx(sm.GLM(truth, design, theirs).fit().predict(), **close)
    rows = FOLDS.held_out[3]
    refitted = sm.GLM(np.delete(truth, rows), np.delete(design, rows, axis=0), theirs).fit()
    assert fitted.held_out[rows] == approx(refitted.predict(design[rows]), **close)


@given(seeds)
def test_a_stack_weighs_independent_errors_by_their_precision(seed):
    errors = np.random.default_rng(seed).normal(size=(3, ROWS)) * [[1], [2], [30]]
    objective = Objective(squared_error, np.subtract, None, np.ones(ROWS))
    shares, held_out = stack(list(errors), problem_of(np.zeros(ROWS), *errors), objective)
    assert shares == approx([0.8, 0.2, 0], abs=0.07) and shares.sum() == approx(1)
    assert np.mean(held_out**2) == approx(0.8, abs=0.2)


def test_the_losses_are_scikit_learns():
    random = np.random.default_rng(0)
    chances, classes = random.dirichlet([1, 1, 1], 50), random.integers(3, size=50) * 1.0
    truth, chance = 1.0 * (classes == 0), chances[:, 0]
    assert squared_error(truth, chance).mean() == approx(metrics.brier_score_loss(truth, chance))
    assert squared_error(classes, chances).mean() == approx(metrics.brier_score_loss(classes, chances))
    assert absolute_error(truth, chance).mean() == approx(metrics.mean_absolute_error(truth, chance))
    assert log_loss(truth, chance).mean() == approx(metrics.log_loss(truth, chance))
    assert log_loss(classes, chances).mean() == approx(metrics.log_loss(classes, chances))
