"""The adaptive rule's promise, checked from the outcomes and the forecasts alone."""

from dataclasses import replace

import numpy as np
import pytest
from panels import KINDS, excess_by_date, panel, rule_for

from complementarity.labels import Labels

AUDITED, PERIODS = 12, 36


def split(table):
    time = table.labels["time"].codes
    return table.take(time < AUDITED), table.take(time >= AUDITED)


def most_harmful(outcome, today, given, known):
    """For each row, the outcome that costs the rule most beside today's forecast."""
    if outcome.power:
        before, after = (each.reshape(len(known), -1) for each in (today, given))
        tries = np.hstack([before, before - 50 * (after - before), before + 1000 * (after - before)]).T
    else:
        tries = np.unique(known)[:, None] + np.zeros(len(known))
    excess = [outcome.loss(each, given) - 1.02 * outcome.loss(each, today) for each in tries]
    return tries[np.argmax(excess, axis=0), np.arange(len(known))]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "horizons", "delay"), [(0, 1, 0), (1, 3, 0), (2, 2, 4)])
def test_an_adversary_who_sees_each_forecast_cannot_pass_the_cap(kind, seed, horizons, delay):
    """Week by week, with outcomes that come late or never, and an AI that turns wild."""
    random = np.random.default_rng(seed)
    history, future = split(panel(kind, PERIODS, 3, horizons, seed))
    rule, time = rule_for(kind, history), future.labels["time"].codes
    made = time - future.labels["horizon"].codes - 1
    wild = random.permutation(future.only_ai) * (1e4 if rule.outcome.power else 1)
    future = replace(future, ai={"ai": np.where(time > 15, wild.T, future.only_ai.T).T})
    today, truth = rule.current_forecast(future), future.truth.copy()
    issued = np.full_like(today, np.nan)
    arrives = np.where(
        random.random(len(time)) < 0.05, np.inf, time + random.integers(delay + 1, size=len(time))
    )
    for now in range(-1, made.max() + 1):
        so_far = replace(future, truth=np.where(arrives <= now, truth, np.nan), issued=issued).take(
            made <= now
        )
        assert not rule.status(so_far).is_stale.any()
        is_new = np.maximum(made, -1) == now
        issued[is_new] = rule.forecast(so_far)[is_new[made <= now]]
        if now > 5:
            truth[is_new] = most_harmful(rule.outcome, today, np.nan_to_num(issued), future.truth)[is_new]
    excess = excess_by_date(rule, replace(future, truth=truth), issued)
    assert excess.max() <= rule.cap.stake
    assert not np.array_equal(issued, today)


@pytest.mark.parametrize("kind", KINDS)
def test_with_no_stake_it_risks_only_what_the_allowance_has_earned(kind):
    history, future = split(panel(kind, PERIODS, 4, 2))
    rule = rule_for(kind, history, stake=0)
    future = replace(future, ai={"ai": future.only_ai[::-1]})
    assert excess_by_date(rule, future, rule.forecast(future)).max() <= 0


def test_the_stake_is_an_average_period_of_the_audit_and_rows_count_by_their_weights():
    table = panel("absolute", PERIODS, 5, 2)
    history, future = split(replace(table, weight=1.0 + 20 * table.labels["series"].codes))
    rule = rule_for("absolute", history, allowance=0.01, stake=0.5)
    assert rule.cap.stake == pytest.approx(history.weight @ abs(history.truth - history.human) / AUDITED / 2)
    future = replace(future, truth=future.human)  # so that every change is a loss
    assert 0.5 * rule.cap.stake < excess_by_date(rule, future, rule.forecast(future))[-1] <= rule.cap.stake


@pytest.mark.parametrize("kind", KINDS)
def test_no_forecast_sees_an_outcome_from_after_it_was_made(kind):
    history, future = split(panel(kind, PERIODS, 3, 3))
    rule, time = rule_for(kind, history), future.labels["time"].codes
    other = replace(future, truth=np.where(time > 10, future.truth[::-1], future.truth))
    is_early = time - future.labels["horizon"].codes - 1 <= 10
    first, second = rule.forecast(future), rule.forecast(other)
    np.testing.assert_array_equal(first[is_early], second[is_early])
    assert not np.array_equal(first, second)


def test_week_by_week_gives_what_one_replay_does_in_any_order_of_the_rows():
    history, future = split(panel("absolute", PERIODS, 3, 2))
    rule, time = rule_for("absolute", history), future.labels["time"].codes
    made, whole = time - future.labels["horizon"].codes - 1, rule.forecast(future)
    for now in (-1, 0, 7):
        so_far = replace(future, truth=np.where(time <= now, future.truth, np.nan)).take(made <= now)
        np.testing.assert_allclose(rule.forecast(so_far), whole[made <= now])
    order = np.random.default_rng(0).permutation(len(future))
    np.testing.assert_allclose(rule.forecast(future.take(order)), whole[order])


def test_issued_forecasts_stay_and_their_losses_use_up_the_account():
    history, future = split(panel("absolute", PERIODS, 3, 1))
    rule, is_past = rule_for("absolute", history), future.labels["time"].codes < 10
    forecasts = rule.forecast(replace(future, issued=np.where(is_past, future.truth + 1000, np.nan)))
    np.testing.assert_array_equal(forecasts, np.where(is_past, future.truth + 1000, future.human))


def test_a_past_row_that_was_never_issued_is_not_forecast_with_hindsight():
    history, future = split(panel("absolute", PERIODS, 3, 1))
    rule = rule_for("absolute", history)
    issued = rule.forecast(future)
    issued[4] = np.nan
    assert rule.forecast(replace(future, issued=issued))[4] == future.human[4]


def test_rows_that_are_added_late_see_nothing_newer_and_stay_under_the_cap():
    history, future = split(panel("absolute", PERIODS, 3, 3))
    rule, time = rule_for("absolute", history), future.labels["time"].codes
    whole, issued = rule.forecast(future), np.full(len(future), np.nan)
    truth = np.where(time < 15, future.truth, future.human)  # from then on, every change is a loss
    for now in range(time.max() + 1):  # each period's rows arrive together, whatever their horizon
        so_far = replace(future, truth=np.where(time < now, truth, np.nan), issued=issued).take(time <= now)
        issued[time <= now] = rule.forecast(so_far)
    np.testing.assert_allclose(issued[(time > 8) & (time < 15)], whole[(time > 8) & (time < 15)])
    assert excess_by_date(rule, replace(future, truth=truth), issued).max() <= rule.cap.stake


def test_where_its_knowledge_is_stale_it_gives_the_fixed_rules_forecasts():
    history, future = split(panel("absolute", PERIODS, 30, 1))
    rule, time = rule_for("absolute", history), future.labels["time"].codes
    assert rule.fixed.recommendation != "no change"
    unknown = replace(future, truth=np.full(len(future), np.nan))
    assert not rule.status(unknown.take(time == 0)).is_stale.any()
    np.testing.assert_array_equal(rule.status(unknown).is_stale, time > 0)
    for rows in (unknown.take(time == 1), future.take(time >= 20), future.without("time"), history):
        assert rule.status(rows).is_stale.all()
        np.testing.assert_array_equal(rule.forecast(rows), rule.fixed.forecast(rows))


def test_series_and_forecasts_may_come_and_go():
    table = panel("absolute", 60, 6, 2)
    time, series = table.labels["time"].codes, table.labels["series"].codes
    table = replace(table, ai={"ai": np.where(time % 5 == 0, np.nan, table.only_ai)})
    history = table.take((time < 20) & (series >= 3))
    future = table.take((time >= 20) & (series <= 3) & (time != 30))
    future.human[7] = np.nan
    rule = rule_for("absolute", history)
    forecasts = rule.forecast(future)
    assert np.isfinite(np.delete(forecasts, 7)).all()
    assert np.nanmean(abs(forecasts - future.truth)) < 0.8 * np.nanmean(abs(future.human - future.truth))
    unnamed = replace(future, labels={**future.labels, "series": Labels.of([None] * len(future))})
    assert np.isfinite(np.delete(rule.forecast(unnamed), 7)).all()
