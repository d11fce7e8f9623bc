"""Grades, choices at a cost and sampling weights, against their definitions."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr, softmax

from complementarity import fit_classifier, fit_decision, fit_rule
from complementarity.outcomes.classes import Choice, Classes
from complementarity.outcomes.grades import Grades

COSTS = ((0, 1, 2), (4, 0, 1), (20, 5, 0))
GRADES, CHOICE = Grades((1, 2, 3)), Choice(Classes((1, 2, 3)), COSTS)


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    return random.integers(3, size=40).astype(float), *random.dirichlet(np.ones(3), size=(2, 40))


def test_the_loss_of_grades_is_the_continuous_ranked_probability_score(rows):
    """E|X − y| − E|X − X′| / 2 (Gneiting and Raftery 2007)."""
    truth, chances, _ = rows
    distances = np.abs(np.arange(3) - np.arange(3)[:, None])
    spread = np.einsum("ij,jk,ik->i", chances, distances, chances)
    assert GRADES.loss(truth, chances) == pytest.approx(
        (chances * distances[truth.astype(int)]).sum(1) - spread / 2
    )


@pytest.mark.parametrize("outcome", [GRADES, Grades((1, 2, 3), "log"), CHOICE, GRADES.labels])
def test_the_gradient_and_the_worst_case_follow_from_the_loss(outcome, rows):
    truth, before, after = rows
    way = after - before
    slope = (outcome.loss(truth, before + 1e-7 * way) - outcome.loss(truth, before - 1e-7 * way)) / 2e-7
    assert (outcome.gradient(truth, before) * way).sum(axis=1) == pytest.approx(slope, abs=1e-4)
    harms = np.array(
        [outcome.loss(np.full(40, k), after) - outcome.loss(np.full(40, k), before) for k in range(3)]
    )
    assert outcome.worst_case(before, after) == pytest.approx(harms.max(axis=0))
    assert outcome.extremes(before, after)[0] == pytest.approx(harms.argmax(axis=0))


def test_the_range_of_a_score_is_that_over_the_grades(rows):
    _, chances, other = rows
    direction = other - chances
    scores = np.transpose([(direction * GRADES.residuals(np.full(40, k), chances)).sum(1) for k in range(3)])
    least, variance = GRADES.score_range(chances, direction)
    assert least == pytest.approx(scores.min(axis=1))
    assert variance == pytest.approx((chances * scores**2).sum(axis=1))


def test_the_grade_is_the_median_and_the_choice_the_cheapest(rows):
    _, chances, _ = rows
    assert (GRADES.labels.act(chances).argmax(1) == (chances.cumsum(axis=1) < 0.5).sum(axis=1)).all()
    assert (CHOICE.act(chances).argmax(1) == (chances @ COSTS).argmin(axis=1)).all()


def classified(random, count):
    truth = random.integers(3, size=count)
    seen = 1.2 * np.eye(3)[truth] + random.normal(size=(2, count, 3))
    return truth, softmax(1.2 * seen[0], axis=1), softmax(1.2 * seen[1], axis=1)


def test_a_policy_for_classes_comes_near_the_cost_of_bayes_rule():
    random = np.random.default_rng(1)
    policy, (truth, human, ai) = (
        fit_classifier(*classified(random, 3000), costs=COSTS),
        classified(random, 20000),
    )
    people, best = (
        np.array(COSTS)[truth, (each @ COSTS).argmin(axis=1)].mean() for each in (human, human * ai)
    )
    assert np.array(COSTS)[truth, policy.decide(human, ai)].mean() < best + 0.1 * (people - best)


def test_a_label_with_a_confidence_is_todays_choice_whatever_the_costs():
    truth, human, ai = classified(np.random.default_rng(2), 8)
    policy = fit_classifier(
        truth, human.argmax(1), ai, human_confidence=human.max(1), costs=COSTS, classes=[0, 1, 2]
    )
    assert policy.recommendation == "no change"
    assert policy.decide([0], [[0.3, 0.3, 0.4]], human_confidence=[0.5]).tolist() == [0]


def test_a_frame_of_costs_is_matched_by_its_labels():
    data, frame = classified(np.random.default_rng(3), 30), pd.DataFrame(COSTS).iloc[[2, 0, 1], [1, 0, 2]]
    assert fit_classifier(*data, costs=frame).outcome.costs == COSTS


def test_calibrated_grades_are_seldom_recalibrated():
    random, changed = np.random.default_rng(6), 0
    for _ in range(40):
        known, hidden = random.normal(size=(2, 150))
        cuts = np.array([-np.inf, -1.5, -0.5, 0.5, 1.5, np.inf])
        truth, human = np.digitize(known + hidden, cuts[1:-1]), np.diff(ndtr(cuts - known[:, None]))
        changed += fit_classifier(truth, human, classes=range(5), ordinal=True).recommendation != "no change"
    assert changed <= 5  # of 40 at 5%, more would come once in 70 times


def test_weights_undo_an_enriched_sample():
    random = np.random.default_rng(4)
    first, second = random.normal(size=(2, 60000))
    chance = expit(-3 + first + second)
    truth, human, ai = random.random(60000) < chance, expit(first - 2.6), expit(second - 2.6)
    kept = truth | (random.random(60000) < 0.1)
    sample = truth[kept], human[kept], ai[kept]
    assert fit_rule(*sample).predict(human, ai).mean() > 3 * chance.mean()
    weight = np.where(truth[kept], 1, 10)
    assert np.abs(fit_rule(*sample, weight=weight).predict(human, ai) - chance).mean() < 0.01
    assert np.mean(fit_decision(*sample, cost=0.2, weight=weight).decide(human, ai) == (chance > 0.2)) > 0.98


def test_at_most_is_at_least_in_a_mirror():
    truth, slip, noise = np.random.default_rng(5).normal(size=(3, 3000))
    human, ai = truth + slip, truth + noise
    low = fit_decision(truth, human, ai, cost=0.3, threshold=-0.5, at_most=True)
    high = fit_decision(-truth, -human, -ai, cost=0.3, threshold=0.5)
    assert (low.decide_alone(human) == (human <= -0.5)).all()
    assert np.mean(low.decide(human, ai) == high.decide(-human, -ai)) > 0.99
