"""What the procedure, the adaptive rule and the monitor rely on, for every kind of outcome."""

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx
from signals import seeds

from complementarity.outcomes.classes import Choice, Classes
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.grades import Grades
from complementarity.outcomes.probability import Probability
from complementarity.outcomes.quantiles import Quantiles
from complementarity.outcomes.quantity import Median, Quantity

ROWS, NAMES = 20, ("a", "b", "c", "d")
AMOUNTS = np.linspace(-60, 60, 2401)


def numbers(random):
    return random.normal(size=ROWS)


def chances(random):
    return random.dirichlet(np.full(4, 3), ROWS)


def choices(random):
    return np.eye(4)[random.integers(4, size=ROWS)]


def actions(random):
    return random.integers(2, size=ROWS) * 1.0


COSTS = tuple(map(tuple, np.triu(np.full((4, 4), 3.0), 1) + np.tril(np.ones((4, 4)), -1)))
KINDS = [
    (Quantity(), numbers, AMOUNTS),
    (Median(), numbers, AMOUNTS),
    (Quantiles(levels=(0.1, 0.5, 0.8)), lambda random: np.sort(random.normal(size=(ROWS, 3))), AMOUNTS),
    *(
        (Probability(loss, 1, 3), lambda random: random.uniform(1.1, 2.9, ROWS), [1, 3])
        for loss in ("squared", "absolute", "log")
    ),
    *((kind(NAMES, loss), chances, range(4)) for kind in (Classes, Grades) for loss in ("squared", "log")),
    *((Choice(Classes(NAMES), costs), choices, range(4)) for costs in (None, COSTS)),
    (Decision(Probability(), 0.3), actions, [0, 1]),
    (Decision(Probability(), 0.3, threshold=2.0, at_most=True), actions, [1, 2, 3]),
]
every_kind = pytest.mark.parametrize(("outcome", "draw", "possible"), KINDS)


@every_kind
@settings(max_examples=5)
@given(seed=seeds)
def test_the_gradient_is_the_slope_of_the_loss(outcome, draw, possible, seed):
    random = np.random.default_rng(seed)
    truth, start, end = random.choice(possible, ROWS) * 1.0, draw(random), draw(random)
    slope = (outcome.loss(truth, start + 1e-7 * (end - start)) - outcome.loss(truth, start)) / 1e-7
    along = (outcome.gradient(truth, start) * (end - start)).reshape(ROWS, -1).sum(axis=1)
    assert along == approx(slope, rel=1e-3, abs=1e-3)
    assert outcome.loss(truth, outcome.ideal(truth)) == approx(0)


@every_kind
@pytest.mark.parametrize("allowance", [0.2, 1.0])
def test_the_worst_case_is_that_of_trying_every_outcome(outcome, draw, possible, allowance):
    random = np.random.default_rng(0)
    before, after = draw(random), draw(random)
    outcomes = [np.full(ROWS, float(each)) for each in possible]
    excess = [outcome.loss(each, after) - (1 + allowance) * outcome.loss(each, before) for each in outcomes]
    worst = outcome.worst_case(before, after, allowance)
    assert (worst >= np.max(excess, axis=0) - 1e-9).all()
    assert worst == approx(np.max(excess, axis=0), abs=0.06 if outcome.power else 1e-9)
