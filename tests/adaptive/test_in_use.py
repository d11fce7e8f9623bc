"""The adaptive rule through `audit`, its saved file, `apply` and the fitting functions."""

import json

import numpy as np
import pandas as pd
import pytest
from panels import panel
from scipy.signal import lfilter

from complementarity import InputError, audit, fit_classifier, fit_decision, fit_rule, load_rule, monitor
from complementarity.storage.applying import combine
from complementarity.tables.formats.writing import write_copy

WEEKS = pd.date_range("2023-01-02", periods=70, freq="7D")


def demand(persistence=0.9, ai_noise=40.0, seed=0):
    """The planners' errors persist, which only the adaptive rule can use."""
    random = np.random.default_rng(seed)
    table = pd.MultiIndex.from_product([WEEKS, list("abcdef")], names=["week", "sku"]).to_frame(index=False)
    errors = lfilter([1], [1, -persistence], random.normal(0, 8, (len(WEEKS), 6)), axis=0).ravel()
    actual = 300 + random.normal(0, 60, len(table))
    ai = actual + random.normal(0, ai_noise, len(table)) + errors * (ai_noise > 20)
    return table.assign(actual=actual, planner=actual + errors, model=ai).round(
        {"actual": 0, "planner": 0, "model": 0}
    )


@pytest.fixture(scope="module")
def result():
    return audit(demand()[: 6 * 50], loss="absolute")


def test_the_default_takes_it_where_its_backtest_is_clearly_better_and_says_what_is_promised(result):
    assert (result.recommendation, result.settings.method, result.rule.ais) == ("adapt", "adaptive", [])
    assert result.backtest.comparison.gain.estimate == pytest.approx(result.adapting.gain.estimate)
    assert result.adapting.gain.estimate > result.adapting.fixed_gain.estimate + 0.2
    past = demand()[: 6 * 50]
    stake = (past.actual - past.planner).abs().sum() / 50
    assert result.to_dict()["adapting"]["cap"] == {"allowance": 0.02, "stake": pytest.approx(stake)}
    assert result.spreadsheet.formula is None
    assert all("whatever happens" in text for text in (repr(result), result.to_html()))
    assert audit(past, loss="absolute", method="certified").adapting is None


def test_the_default_keeps_the_fixed_rule_where_that_is_as_good():
    found = audit(demand(persistence=0, ai_noise=3))
    assert found.adapting.rule is None and found.settings.method == "certified"


def test_it_can_be_asked_for_on_a_short_history_but_needs_time():
    table = demand(ai_noise=3)
    rule = audit(table[:18], method="adaptive", loss="absolute").rule
    later = rule.apply(table[18:])
    assert (later.combined - later.actual).abs().mean() < 0.4 * (later.planner - later.actual).abs().mean()
    with pytest.raises(InputError, match="two periods"):
        audit(table.drop(columns="week"), method="adaptive")
    with pytest.raises(InputError, match="allowance"):
        audit(table, allowance=2)


def test_week_by_week_through_files_the_past_stays_and_the_cap_holds(result, tmp_path):
    result.save(tmp_path)
    rule, future, file = load_rule(tmp_path), demand()[6 * 50 :], tmp_path / "plan.csv"
    np.testing.assert_array_equal(rule.apply(future).combined, result.rule.apply(future).combined)
    kept = future[:0].assign(combined=np.nan)
    for _, rows in future.groupby("week"):
        pd.concat([kept, rows.assign(actual=np.nan)]).to_csv(file, index=False)
        combined = combine(rule, file)
        write_copy([file], tmp_path / f"{len(kept)}.csv", combined.sheet, combined.added, combined.decimal)
        written = pd.read_csv(tmp_path / f"{len(kept)}.csv", parse_dates=["week"])
        assert written.combined[: len(kept)].tolist() == kept.combined.tolist()
        assert not any("stale" in note for note in combined.notes)
        kept = written.assign(actual=2 * written.planner - written.combined)  # every change was wrong
    excess = (kept.combined - kept.actual).abs() - 1.02 * (kept.planner - kept.actual).abs()
    assert 0.9 * rule.rule.cap.stake < excess.groupby(kept.week).sum().cumsum().max() <= rule.rule.cap.stake


def test_a_program_that_applies_only_next_weeks_rows_gets_the_fixed_rule_and_is_told(result):
    rows = demand().query("week == @WEEKS[55]").drop(columns="actual")
    combined = combine(result.rule, rows)
    fixed = audit(demand()[: 6 * 50], loss="absolute", method="certified").rule
    np.testing.assert_array_equal(combined.added.combined, fixed.apply(rows).combined)
    assert any("stale: 6" in note for note in combined.notes)
    np.testing.assert_array_equal(
        result.rule.predict(rows.planner, rows.model), fixed.predict(rows.planner, rows.model)
    )


def test_a_row_that_is_left_empty_is_not_said_to_get_the_fixed_rule(result):
    notes = " ".join(combine(result.rule, demand()[6 * 50 :].assign(planner=np.nan)).notes)
    assert "Forecasts combined: 0" in notes and "fixed rule" not in notes


def test_weeks_that_come_round_again_get_the_fixed_rule_and_every_command_says_so():
    table = demand().assign(week=np.arange(len(WEEKS)).repeat(6) % 52 + 1)
    past, later = table[: 6 * 52], table[6 * 52 :]
    found, fixed = (audit(past, loss="absolute", method=method) for method in ("adaptive", "certified"))
    combined = combine(found.rule, later, interval=0.8)
    np.testing.assert_array_equal(combined.added.combined, fixed.rule.apply(later).combined)
    watched = monitor(found.rule, later.join(combined.added.combined.set_axis(later.index)))
    assert (watched.observed.account.outside, watched.observed.account.history) == (len(later), [])
    for text in (repr(found), " ".join(combined.notes), repr(watched), watched.to_html()):
        assert "numbers start again" in text and "cap has held" not in text and "It adapts" not in text


def test_the_monitor_shows_the_account_of_the_issued_forecasts_and_each_series(result):
    written = result.rule.apply(demand()[6 * 50 :])
    written.loc[written.week == WEEKS[-1], "actual"] = np.nan
    found = monitor(result.rule, written)
    account, (series,) = found.observed.account, found.observed.breakdowns
    today, rule = ((written[name] - written.actual).abs() for name in ("planner", "combined"))
    expected = today.sum(), rule.sum(), 1.02 * today.sum() + result.rule.rule.cap.stake
    last = account.history[-1]
    assert (last.today, last.rule, last.cap) == pytest.approx(expected)
    assert account.reserved == pytest.approx((written.combined - written.planner)[-6:].abs().sum())
    assert (account.breach, account.issued) == (None, 120)
    gains = 1 - rule.groupby(written.sku).sum() / today.groupby(written.sku).sum()
    assert series.every.gain.tolist() == pytest.approx(gains.tolist())
    assert all("The cap has held" in text for text in (repr(found), found.to_html()))
    written.loc[written.week == WEEKS[55], "combined"] += 500
    assert monitor(result.rule, written).to_dict()["account"]["breach"] == "2024-01-22"


def as_sheet(kind):
    table = panel(kind, 40, 6, 1)
    sheet = pd.DataFrame({role: labels.values() for role, labels in table.labels.items()}).astype(int)
    ends = (
        [f"_{name}" for name in table.classes] or [f"_p{100 * level:.0f}" for level in table.levels] or [""]
    )
    for name, values in {"human": table.human, "model": table.only_ai}.items():
        sheet[[name + end for end in ends]] = values.reshape(len(table), -1)
    return sheet.assign(
        truth=np.take(table.classes, table.truth.astype(int)) if table.classes else table.truth
    )


@pytest.mark.parametrize("kind", ["squared", "p90", "quantiles", "yes/no", "classes"])
def test_every_kind_of_outcome_reads_back_what_it_issued(kind):
    sheet, options = as_sheet(kind), {"method": "adaptive", "quantile": 0.9 if kind == "p90" else None}
    rule, future = audit(sheet.query("time < 20"), **options).rule, sheet.query("time >= 20")
    whole = rule.apply(future)
    again = rule.apply(pd.concat([whole.query("time < 30"), future.query("time >= 30")]))
    pd.testing.assert_frame_equal(again.sort_index(), whole, atol=1e-4)
    account = monitor(rule, whole).observed.account
    assert (account.issued, account.breach) == (len(future), None)
    assert account.history[-1].rule < 0.8 * account.history[-1].today


def test_a_damaged_memory_is_refused(result, tmp_path):
    content = json.loads(result.rule.to_json())
    content["recommended"]["forecasts"]["adaptation"]["memory"]["cells"]["values"]["fast"] |= {
        "shape": [1],
        "values": [0],
    }
    (tmp_path / "rule.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        load_rule(tmp_path)


@pytest.mark.parametrize(
    ("kind", "fit", "use"),
    [
        ("squared", fit_rule, "predict"),
        ("decision", fit_decision, "decide"),
        ("classes", fit_classifier, "predict_proba"),
    ],
)
def test_the_fitting_functions_take_the_outcomes_so_far_as_keywords(kind, fit, use):
    table = panel(kind, 30, 5, 1).without("series", "horizon")
    time = table.labels["time"].codes
    past, future = table.take(time < 5), table.take(time >= 5)
    rule = fit(past.truth, past.human, past.only_ai, method="adaptive", time=time[time < 5], stake=3)
    found = getattr(rule, use)(future.human, future.only_ai, time=time[time >= 5], truth=future.truth)
    before = rule.outcome.loss(future.truth, rule.current_forecast(future)).sum()
    assert rule.outcome.loss(future.truth, found).sum() < 0.7 * before
