import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx
from scipy.special import softmax
from signals import seeds

from complementarity import InputError, fit_classifier
from complementarity.models.column_expressions import SameChoice
from complementarity.models.expressions import Input, Inputs

NAMES = np.array(["cat", "dog", "owl", "yak"])


def animals(rows, seed=0, ai_signal=1.5):
    """People are right with a chance of 0.7. The AI's probabilities are calibrated, and independent."""
    random = np.random.default_rng(seed)
    truth, slip = random.integers(4, size=(2, rows))
    human = np.where(random.random(rows) < 0.6, truth, slip)
    scores = ai_signal * np.eye(4)[truth] + random.normal(size=(rows, 4))
    return truth, human, softmax((ai_signal or 1) * scores, axis=1)


@pytest.mark.parametrize("loss", ["squared", "log"])
def test_it_comes_near_bayes_rule(loss):
    team, (_, human, ai) = fit_classifier(*animals(4000), loss=loss), animals(2000, seed=1)
    bayes = (0.1 + 0.6 * np.eye(4)[human]) * ai
    assert (team.recommendation, team.changes_labels, team.is_complementary) == ("combine", True, True)
    assert np.abs(team.predict_proba(human, ai) - bayes / bayes.sum(axis=1, keepdims=True)).mean() < 0.015
    assert team.predict_proba(human, ai).sum(axis=1) == approx(1)
    assert team.predict_proba([0], [[1, 0, 0, 0]]).min() > 0


def test_words_columns_in_any_order_and_a_shuffled_index_give_the_same_rule():
    truth, human, ai = animals(600)
    expected = fit_classifier(truth, human, ai).predict_proba(human, ai)
    frame = pd.DataFrame(ai, columns=NAMES)
    mixed = frame[["yak", "cat", "owl", "dog"]].sample(frac=1, random_state=0)
    team = fit_classifier(pd.Series(NAMES[truth]), pd.Series(NAMES[human]), mixed)
    assert team.classes == tuple(NAMES)
    assert team.predict_proba(NAMES[human], frame.iloc[:, ::-1].add_prefix("p_")) == approx(expected)
    assert (team.predict(NAMES[human], frame) == NAMES[expected.argmax(axis=1)]).all()


def test_order_and_repeated_rows_change_nothing():
    truth, human, ai = animals(300)
    rows = np.random.default_rng(0).permutation(600) % 300
    once = fit_classifier(truth, human, ai, np.arange(300))
    twice = fit_classifier(truth[rows], human[rows], ai[rows], rows)
    assert twice.predict_proba(human, ai) == approx(once.predict_proba(human, ai))


def test_a_confidence_decides_who_is_believed():
    truth, human, ai = animals(3000)
    team = fit_classifier(truth, human, ai.argmax(axis=1), ai_confidence=ai.max(axis=1))
    assert team.predict([0, 0], [1, 1], ai_confidence=[0.1, 0.99]).tolist() == [0, 1]


def test_it_learns_which_classes_people_confuse():
    truth, _, ai = animals(2000)
    team = fit_classifier(truth, np.where(truth == 1, 0, truth), ai)
    assert team.predict([0, 0], [[0.1, 0.3, 0.6, 0], [0.3, 0.1, 0.6, 0]]).tolist() == [1, 0]


def test_it_learns_whom_to_trust():
    truth, human, ai = animals(3000)
    person = np.arange(3000) % 10
    team = fit_classifier(truth, np.where(person < 5, truth, human), ai, person=person)
    trust = team.predict_proba([0] * 3, [[0.1, 0.7, 0.1, 0.1]] * 3, person=[0, "new", 9])[:, 0]
    assert trust[0] > trust[1] > trust[2]


def test_a_useless_ai_is_rarely_used_and_the_peoples_labels_stay():
    _, human, ai = animals(2000, seed=1000, ai_signal=0)
    teams = [fit_classifier(*animals(100, seed, ai_signal=0)) for seed in range(100)]
    assert np.mean([team.ai_weight != 0 for team in teams]) <= 0.05
    assert np.mean([(team.predict(human, ai) != human).any() for team in teams]) <= 0.05


def test_no_change_gives_back_the_input():
    truth, human, ai = animals(8)
    team = fit_classifier(truth, ai, human)
    assert team.recommendation == "no change"
    assert (team.predict_proba(ai, human) == ai).all()


def test_people_who_guess_give_way_to_the_ai():
    truth, _, ai = animals(2000)
    guesses = np.random.default_rng(1).integers(4, size=2000)
    assert fit_classifier(truth, guesses, ai).recommendation == "AI alone"
    assert fit_classifier(truth, guesses, ai, current="ai").recommendation == "no change"


def test_a_row_gets_the_rule_for_what_it_has():
    truth, human, ai = animals(1000)
    team = fit_classifier(NAMES[truth], NAMES[human], ai)
    found = team.predict(["owl", None, None], [[np.nan] * 4, [0, 0.9, 0.1, 0], [np.nan] * 4])
    assert found.tolist() == ["owl", "dog", None]


def test_a_class_that_has_not_happened_keeps_its_column():
    truth, human, ai = animals(400)
    seen = (truth < 3) & (human < 3)
    assert fit_classifier(truth[seen], human[seen], ai[seen]).classes == (0, 1, 2, 3)
    frame = pd.DataFrame(ai[seen], columns=NAMES)
    assert fit_classifier(NAMES[truth[seen]], NAMES[human[seen]], frame).classes == tuple(NAMES)


def test_two_classes_may_have_one_probability():
    truth, human, ai = animals(1000)
    team = fit_classifier(truth == 0, human == 0, ai[:, 0])
    assert team.predict([False, True], [0.99, 0.001]).tolist() == [True, False]


@given(seeds)
@settings(max_examples=20)
def test_keeping_the_choice_moves_part_of_the_way_and_no_label(seed):
    start, better = np.random.default_rng(seed).dirichlet([0.5] * 5, (2, 50))
    moved = SameChoice(Input("a"), Input("b"))(Inputs({"a": start, "b": better}))
    agree = start.argmax(axis=1) == better.argmax(axis=1)
    assert (moved.argmax(axis=1) == start.argmax(axis=1)).all()
    assert moved[agree] == approx(better[agree])
    assert moved.sum(axis=1) == approx(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"truth": [0.5, 1, 2]}, "fractions"),
        ({"truth": ["a", None, "c"]}, "`truth` is missing at position 1"),
        ({"human": ["a", "b"]}, "2 rows"),
        ({"ai": np.full((3, 2), 0.5)}, "3 classes"),
        ({"ai": pd.DataFrame(np.eye(3), columns=["x", "y", "z"])}, "Name each column"),
        ({"ai": 100 * np.eye(3)}, "sum is 100"),
        ({"ai_confidence": [80, 90, 70]}, "`ai_confidence` is 80"),
        ({"classes": ["a", "b"]}, "'c', which is none of the classes"),
        ({"loss": "absolute"}, "'squared' or 'log'"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        fit_classifier(**{name: list("abc") for name in ("truth", "human", "ai")} | changes)
