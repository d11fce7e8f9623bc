"""The default rule: what it recommends, its scales, and what may not change it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit
from signals import arrays, clustered, seeds
from sklearn.linear_model import LogisticRegression

from complementarity import InputError, fit_rule


def mse(forecast, truth):
    return np.mean((forecast - truth) ** 2)


def noisy(seed, rows, human_sd=1.0, ai_sd=1.0):
    truth, slip, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return truth, truth + human_sd * slip, truth + ai_sd * noise


def events(seed, rows):
    """Each side sees half of the logit, and the people are overconfident."""
    random = np.random.default_rng(seed)
    seen, unseen = 1.5 * random.normal(size=(2, rows))
    return (random.random(rows) < expit(seen + unseen)) * 1.0, expit(2 * seen), expit(unseen)


def demand(seed, rows):
    random = np.random.default_rng(seed)
    size, own, slip, noise = random.normal(size=(4, rows))
    return tuple(np.exp(4 + 2 * size + error) for error in (0.1 * own, 0.4 * slip, 0.15 * noise))


def test_the_rule_and_its_gains_match_the_closed_forms():
    """The errors are 1 as given, 1/2 recalibrated, and 1/3 together at a weight of 1/3."""
    rule = fit_rule(*noisy(0, 8000))
    truth, human, ai = noisy(1, 50_000)
    assert (rule.recommendation, rule.reason, rule.is_complementary) == ("combine", "", True)
    assert [mse(rule.predict(human, ai), truth), rule.ai_weight] == approx([1 / 3, 1 / 3], abs=0.015)
    assert mse(rule.calibrated(human), truth) == approx(1 / 2, abs=0.015)
    assert rule.gain.share.low < 2 / 3 < rule.gain.share.high
    assert [rule.over_people.share.estimate, rule.over_ai.share.estimate] == approx([1 / 3] * 2, abs=0.03)
    assert rule.gain_bounds[0] < rule.expected_gain == approx(1 / 6, abs=0.015)
    assert rule.break_even_margin == approx(0.5, abs=0.05)


def test_no_change_returns_the_input_and_a_biased_forecast_is_recalibrated():
    human, error, noise = np.random.default_rng(0).normal(size=(3, 500))
    rule = fit_rule(human + error, human, human + noise)
    assert (rule.recommendation, rule.ai_weight) == ("no change", 0) and rule.reason
    assert rule.predict([1e6, -0.1], [0, 7]).tolist() == [1e6, -0.1]
    rule = fit_rule(human + error, human + 3, human + noise)
    assert (rule.recommendation, rule.ai_weight) == ("recalibrate", 0)
    assert rule.predict([3, 3], [-5, 5]) == approx([0, 0], abs=0.2)


def test_an_ai_that_the_people_only_echo_is_taken_alone():
    ai, error, slip = np.random.default_rng(0).normal(size=(3, 400))
    rule = fit_rule(ai + 0.2 * error, ai + slip, ai)
    assert (rule.recommendation, rule.ai_weight, rule.is_complementary) == ("AI alone", 1, False)
    assert rule.predict([9.0, np.nan], [0.25, 0.5]).tolist() == [0.25, 0.5]
    assert fit_rule(ai + 0.2 * error, ai + slip, ai, current="ai").recommendation == "no change"


def test_a_team_that_runs_a_model_is_told_whether_people_add_to_it():
    truth, human, ai = noisy(0, 1000)
    ours, mirrored = fit_rule(truth, human, ai, current="ai"), fit_rule(truth, ai, human)
    assert ours.recommendation == "combine"
    assert ours.predict(human, ai) == approx(mirrored.predict(ai, human), abs=0.1)


def test_a_far_better_ai_is_taken_from_sixty_rows():
    truth, human, ai = noisy(0, 5000, ai_sd=0.1)
    errors = [mse(fit_rule(*noisy(seed, 60, ai_sd=0.1)).predict(human, ai), truth) for seed in range(1, 21)]
    assert np.mean(errors) < 1.1 * mse(ai, truth)


@pytest.mark.parametrize("loss", ["squared", "log"])
def test_probabilities_match_logistic_regression_and_are_never_certain(loss):
    truth, human, ai = events(0, 3000)
    rule = fit_rule(truth, human.round(2), ai, loss=loss)
    peer = LogisticRegression().fit(logit(np.c_[human, ai]), truth)
    truth, human, ai = events(1, 30_000)
    expected = peer.predict_proba(logit(np.c_[human, ai]))[:, 1]
    assert mse(rule.predict(human.round(2), ai), truth) < 1.01 * mse(expected, truth)
    never, always = rule.predict([0, 1], [0, 1])
    assert 0 < never < 0.05 and 0.95 < always < 1
    with pytest.raises(InputError, match="probabilities from 0 to 1"):
        rule.predict([20], [5])


def test_a_score_serves_as_well_as_a_probability():
    truth, human, ai = events(0, 3000)
    scored = fit_rule(truth, human, 40 * logit(ai) - 7)
    assert (
        mse(scored.predict(human, 40 * logit(ai) - 7), fit_rule(truth, human, ai).predict(human, ai)) < 1e-3
    )
    assert 0 < scored.predict(np.nan, 500.0) < 1


@pytest.mark.parametrize("seed", range(5))
def test_small_items_are_not_swamped_by_large_ones(seed):
    rule = fit_rule(*demand(seed, 200))
    truth, human, ai = demand(99, 20_000)
    forecast, small = rule.predict(human, ai), truth < np.quantile(truth, 0.25)
    assert mse(forecast[small], truth[small]) < mse(human[small], truth[small])
    assert mse(human, truth) - mse(forecast, truth) > 0.8 * (mse(human, truth) - mse(ai, truth))
    assert 0 <= rule.predict(0.0, 0.0) < 1 and rule.predict(0.0, -50.0) >= 0


def test_amounts_give_the_same_rule_in_a_unit_that_puts_them_all_under_one():
    table = np.array(demand(0, 100))
    expected = fit_rule(*table).predict(*table[1:])
    assert 1e9 * fit_rule(*table / 1e9).predict(*table[1:] / 1e9) == approx(expected) != table[1]


@pytest.mark.parametrize("column", range(3))
def test_a_few_wild_values_do_not_set_the_rule(column):
    table = [values + 50 for values in noisy(0, 500)]
    table[column][:3] *= [10, 100, 1000]
    truth, human, ai = (values + 50 for values in noisy(1, 10_000))
    assert mse(fit_rule(*table).predict(human, ai), truth) < 0.37


def test_a_wild_ai_forecast_cannot_run_away_but_a_large_case_is_followed():
    rule = fit_rule(*noisy(0, 2000))
    assert abs(rule.predict(0.0, 1e9)) < 4
    assert rule.predict(100.0, 100.0) == approx(200 / 3, rel=0.15)


def test_absolute_loss_aims_at_the_median():
    random = np.random.default_rng(0)
    human, noise = random.normal(size=(2, 4000))
    truth = human + random.exponential(3, 4000)
    shifts = [fit_rule(truth, human, noise, loss=loss).predict(0.0, 0.0) for loss in ("absolute", "squared")]
    assert shifts == approx([3 * np.log(2), 3], abs=0.2)


@pytest.mark.parametrize("role", ["segment", "person"])
def test_each_group_gets_its_own_terms_and_a_new_one_the_shared_rule(role):
    truth, human, ai = noisy(0, 4000)
    names = np.array([f"Group {k}" for k in range(20)])[np.arange(4000) % 20]
    bias = np.linspace(-2, 2, 20)[np.arange(4000) % 20]
    rule = fit_rule(truth, human + bias, ai, **{role: names})
    assert mse(rule.predict(human + bias, ai, **{role: names}), truth) == approx(1 / 3, abs=0.03)
    new, unnamed = rule.predict([0.0], [0.0], **{role: ["Other"]}), rule.predict([0.0], [0.0])
    assert new == unnamed == approx(0, abs=0.1)
    assert rule.predict(0.0, 0.0, **{role: "group 0"}) == rule.predict(0.0, 0.0, **{role: "Group 0"}) > 0.4


def test_an_ai_that_only_knows_the_segment_is_not_used_beside_it():
    human, error, noise = np.random.default_rng(0).normal(size=(3, 2000))
    segment = np.arange(2000) % 4
    table = human + segment + error, human, segment + 0.3 * noise
    assert fit_rule(*table).ai_weight > 0.5
    assert fit_rule(*table, segment=segment).recommendation == "recalibrate"


def test_each_series_counts_on_its_own_scale():
    truth, human, ai = noisy(0, 1200)
    series, time = np.arange(1200) % 6, np.arange(1200) // 6
    scale = 30.0**series
    table = [(values + 10) * scale for values in (truth, human, ai)]
    rule = fit_rule(*table, time=time, series=series)
    errors = pd.Series((rule.predict(*table[1:], series=series) - table[0]) / scale).pow(2).groupby(series)
    assert errors.mean().max() < 0.65 and rule.ai_weight == approx(0.4, abs=0.15)
    assert rule.is_complementary and rule.gain.share.high - rule.gain.share.low < 0.25
    assert rule.predict(0.0, 0.0, series=0) < 5 and rule.predict(0.0, 0.0, series="new") < 5


def test_several_ais_go_together_and_a_row_gets_the_best_rule_for_what_it_has():
    truth, human, first = noisy(0, 4000)
    second, noise = np.random.default_rng(1).normal(size=(2, 4000))
    ai = pd.DataFrame({"a": first, "b": truth + second, "echo": human + noise})
    rule = fit_rule(truth, human, ai)
    assert rule.ai_weight == approx([1 / 4, 1 / 4, 0], abs=0.03) and rule.ai_weight[2] == 0
    for people, table, expected in [
        (human, ai[["echo", "b", "a"]], 1 / 4),
        (human, ai.assign(a=np.nan), 1 / 3),
        (human, ai.assign(a=np.nan, b=np.nan), 1 / 2),
        (human * np.nan, ai, 1 / 2),
    ]:
        assert mse(rule.predict(people, table), truth) == approx(expected, abs=0.03)
    assert np.count_nonzero(fit_rule(truth, human, ai.assign(b=first)).ai_weight) == 1


@settings(max_examples=25)
@given(seeds, st.floats(0, 1), st.sampled_from([1e-9, 1e-3, 100, 1e9]), st.booleans())
def test_row_order_units_and_repeated_rows_change_nothing(seed, beta, unit, yes_no):
    table = clustered(seed, beta=beta)
    if yes_no:
        table = table.assign(truth=1.0 * (table["truth"] > 2), **expit(table[["human", "ai"]]).round(1))

    def forecast(rows, unit=1):
        scaled = (unit * values for values in arrays(rows))
        rule = fit_rule(*scaled, rows["cluster"].to_numpy(), segment=rows["topic"].to_numpy())
        return rule.predict(unit * table["human"], unit * table["ai"], segment=table["topic"]) / unit

    expected = forecast(table)
    for same in (
        table.sample(frac=1, random_state=0),
        pd.concat([table] * 3),
        table.astype({"cluster": str}),
    ):
        assert forecast(same) == approx(expected, abs=1e-6)
    assert forecast(table, unit) == approx(expected, abs=1e-6)


def test_a_large_table_keeps_its_rare_events_and_ignores_the_order():
    random = np.random.default_rng(0)
    seen, unseen = random.normal(size=(2, 60_000))
    chance = expit(seen + unseen - 5.5)
    table = np.array([random.random(60_000) < chance, expit(seen - 5), expit(unseen - 5)])
    forecast = fit_rule(*table).predict(*table[1:])
    assert mse(forecast, chance) < 0.3 * mse(table[1], chance)
    assert forecast.mean() == approx(table[0].mean(), rel=0.15)
    assert fit_rule(*random.permutation(table, axis=1)).predict(*table[1:]) == approx(forecast)


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(seeds, st.integers(1, 80), st.sampled_from(["squared", "absolute"]), st.booleans())
def test_any_table_gets_a_finite_rule(seed, rows, loss, grouped):
    random = np.random.default_rng(seed)
    kinds = [
        lambda: np.zeros(rows),
        lambda: np.full(rows, 0.3),
        lambda: 1.0 * (random.random(rows) < 0.2),
        lambda: random.random(rows).round(1),
        lambda: random.poisson(0.3, rows) * 1e6,
        lambda: random.lognormal(0, 4, rows),
        lambda: random.standard_cauchy(rows),
    ]
    columns = [kinds[kind]() for kind in random.integers(len(kinds), size=3)]
    truth, human, ai = (columns[k] for k in np.minimum(random.integers(5, size=3), 2))
    roles = ["cluster", "time", "series", "person", "segment"] if grouped else []
    labels = {
        role: random.integers(random.integers(1, 30), size=rows) for role in roles if random.random() < 0.5
    }
    rule = fit_rule(truth, human, ai, loss=loss, **labels)
    assert np.isfinite([*rule.predict(human, ai), rule.ai_weight]).all()
    assert (np.isfinite(rule.predict(human * np.nan, ai)) == bool(rule.ai_weight)).all()
    assert bool(rule.ai_weight) != bool(rule.reason)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "hinge"}, "`loss` must be one of"),
        ({"loss": "log"}, "yes/no"),
        ({"current": "model"}, "`current`"),
        ({"method": "linear", "loss": "absolute"}, "only squared error"),
        ({"segment": [1, 2]}, "`segment` needs one label for each of 20 rows"),
        ({"time": [None, *range(19)]}, "`time` is missing at position 0"),
    ],
)
def test_a_wrong_keyword_names_itself(options, message):
    with pytest.raises(InputError, match=message):
        fit_rule(*noisy(0, 20), **options)


def test_one_persons_bias_is_corrected_for_that_person_alone():
    random = np.random.default_rng(0)
    seen, unseen, noise = random.normal(size=(3, 3000))
    person = random.integers(10, size=3000)
    rule = fit_rule(seen + unseen, seen + 2 * (person == 0), noise, person=person)
    assert rule.recommendation == "recalibrate"
    human, later = seen + 2 * (person == 0), random.normal(size=3000)
    assert np.mean((rule.predict(human, noise, person=person) - seen - later) ** 2) < 1.05 * np.mean(later**2)
    assert rule.predict([2.0], [0.0], person=[99]) == approx([2])


def test_an_ai_that_helps_only_one_person_is_not_shown_for_people_in_general():
    random = np.random.default_rng(0)
    truth, slip, noise = random.normal(size=(3, 6000))
    person = random.integers(6, size=6000)
    signals = truth + slip, truth, np.where(person == 0, slip, 0) + 0.3 * noise
    assert "between people" in fit_rule(*signals, person=person).reason
    assert fit_rule(*signals, segment=person).recommendation == "combine"
