"""`monitor`, in Python and as a command."""

import json

import numpy as np
import pandas as pd
import polars
import pytest
from deployments import demand, events, quantities
from mirror import ROOT
from typer.testing import CliRunner

from complementarity import InputError, audit, fit_rule, load_rule, monitor
from complementarity.cli import app
from complementarity.storage import fingerprints

BREAK = "2026-01-01"


def broken(table, column="ai"):
    """After a good year, the forecasts are those of other rows."""
    late = table["date"] >= BREAK
    return table.assign(**{column: table[column].mask(late, np.roll(table[column], 17))})


@pytest.fixture(scope="module")
def past():
    return quantities(np.random.default_rng(0), start="2023-01-01")


@pytest.fixture(scope="module")
def rule(past):
    return audit(past).rule


@pytest.fixture(scope="module")
def since():
    return quantities(np.random.default_rng(1))


def test_a_good_rule_is_undecided_at_first_and_then_helping(rule, since):
    assert monitor(rule, since[:100]).status == "undecided"
    result = monitor(rule, since)
    assert (result.status, result.alarm, result.drift) == ("helping", None, [])
    errors = [
        np.square(each - since["truth"]).sum() for each in (rule.apply(since)["combined"], since["human"])
    ]
    assert result.leading.gain == pytest.approx(1 - errors[0] / errors[1], rel=1e-5)


def test_an_alarm_names_its_period_and_outlasts_a_recovery(rule, since):
    table = broken(since)
    first = monitor(rule, table[:1600])
    assert first.status == "harming" and first.leading.onset == BREAK and BREAK <= first.alarm <= "2026-03-01"
    later = pd.concat([table[:1600], since[1600:], quantities(np.random.default_rng(2), start="2027-01-01")])
    assert monitor(rule, later).leading.gain > 0 and monitor(rule, later).alarm == first.alarm


def test_outcomes_that_come_late_cannot_lower_an_alarm(rule, since):
    """Those that come first are of a broken AI, and those that come late are the rule's own forecasts."""
    table = broken(since)[:1900]
    is_late = (table["date"] >= BREAK) & (np.arange(len(table)) % 5 > 1)
    early = table.assign(truth=table["truth"].mask(is_late))
    full = table.assign(truth=table["truth"].mask(is_late, rule.apply(table)["combined"]))
    assert monitor(rule, early.dropna()).alarm and not monitor(rule, full).alarm
    assert not monitor(rule, early).alarm


def test_outcomes_that_never_come_do_not_hold_an_alarm_back(rule, since):
    table = broken(since)[:1700]
    assert monitor(rule, table.assign(truth=table["truth"].mask(np.arange(1700) % 2 == 0))).alarm


@pytest.mark.parametrize("seed", range(3))
def test_once_raised_an_alarm_is_there_at_every_later_look(rule, seed):
    """Outcomes take up to three months, a fifth never come, and the AI is broken for just half a year."""
    random = np.random.default_rng(seed)
    table, month = quantities(random, rows=200), np.arange(24).repeat(200)
    table["ai"] = table["ai"].where((month < 10) | (month > 15), broken(table.assign(date=BREAK))["ai"])
    known_from = month + random.choice([0, 1, 3, 99], len(table), p=[0.3, 0.3, 0.2, 0.2])
    looks = [
        table.assign(truth=table["truth"].where(known_from <= now))[month <= now] for now in range(9, 24)
    ]
    raised = [monitor(rule, look).status == "harming" for look in looks]
    assert raised == sorted(raised) and raised[8] and not raised[0]


def test_row_order_format_and_saving_change_nothing(rule, since, tmp_path):
    table = broken(since)
    (tmp_path / "rule.json").write_text(rule.to_json())
    expected = monitor(rule, table).to_json()
    assert monitor(load_rule(tmp_path), table.sample(frac=1, random_state=0)).to_json() == expected
    assert monitor(tmp_path, polars.from_pandas(table)).to_json() == expected


def test_audited_periods_do_not_count(rule, past, since):
    assert monitor(rule, past).status == "undecided"
    both = monitor(rule, pd.concat([past, since])).observed
    assert both.watches == monitor(rule, since).observed.watches and sum(both.left_out.values()) == len(past)


@pytest.mark.parametrize("kind", ["fine", "coarse", "coarse with ids", "sampled"])
def test_audited_rows_are_known_again_with_no_time(kind, monkeypatch):
    table = events(np.random.default_rng(3), 1, 1500).drop(columns="date")
    table = table.round(1) if kind.startswith("coarse") else table
    table = table.assign(id=np.arange(1500)) if "ids" in kind else table
    monkeypatch.setattr(fingerprints, "MOST_KEPT", 200 if kind == "sampled" else 2000)
    rule = audit(table[:1000]).rule
    assert [monitor(rule, part).observed.rows for part in (table, table[1000:], table[::-1])] == [500] * 3
    if kind == "sampled":
        assert 500 <= monitor(rule, table.drop(index=7)).observed.rows < 550
    elif kind != "coarse":
        assert monitor(rule, table[800:].sample(frac=1, random_state=0)).observed.rows == 500


def test_with_no_time_the_alarm_names_a_row(past, since):
    rule, table = audit(past.drop(columns="date")).rule, broken(since).drop(columns="date")
    alarm = monitor(rule, table).alarm
    assert 1200 < int(alarm.removeprefix("row ")) < 1400 and monitor(rule, table[:1500]).alarm == alarm


CHANGES = {
    "run higher": lambda table: table["ai"] + 1.5,
    "stray further": lambda table: table["ai"] + 4 * np.sin(np.arange(len(table))),
    "missing": lambda table: table["ai"].mask(np.arange(len(table)) % 2 == 0),
    "": lambda table: table["ai"] * 1000,
}


@pytest.mark.parametrize("change", CHANGES)
def test_drift_is_flagged_in_one_period_with_no_outcomes(rule, since, change):
    month = since[:100].drop(columns="truth")
    result = monitor(rule, month.assign(ai=CHANGES[change](month)))
    assert result.status == "undecided" and change in result.drift[0].change and "drift" in str(result)


def test_an_ai_that_copies_the_people_or_sticks_has_drifted(rule, since):
    new = since[:400].drop(columns="truth")
    assert "keep closer" in monitor(rule, new.assign(ai=new["human"])).drift[0].change
    assert monitor(rule, new.assign(ai=20.0)).drift


def test_a_level_that_moves_for_everyone_is_no_drift(rule, since):
    moved = since.assign(human=since["human"] + 3, ai=since["ai"] + 3)
    assert not monitor(rule, moved.drop(columns="truth")).drift


def test_small_series_count_as_much_as_large_ones_and_new_ones_get_a_scale():
    random = np.random.default_rng(4)
    rule, table = audit(demand(random, start="2023-01-01")).rule, demand(random)
    table.loc[table.index % 50 < 30, "ai"] *= 2  # the small products, which hardly show in the pooled error
    errors = [
        np.square(each - table["truth"]).sum() for each in (rule.apply(table)["combined"], table["human"])
    ]
    assert errors[0] < errors[1] and monitor(rule, table).status == "harming"
    renamed = monitor(rule, table.assign(product="new " + table["product"]))
    assert renamed.status == "harming" and renamed.observed.rows == 50 * 20


def test_an_items_forecasts_are_one_piece_of_evidence(rule, since):
    """Three questions, each forecast on 200 days."""
    days = pd.date_range("2025-01-01", periods=600)
    table = since[:600].assign(date=days, item=np.arange(600) // 200, truth=20.0, human=20.0)
    audited = quantities(np.random.default_rng(0), start="2023-01-01").assign(item=np.arange(2400))
    assert monitor(audit(audited).rule, table).status == "undecided"


def test_a_rule_that_changes_nothing_needs_no_ai_and_stays_undecided(past, since):
    rule = audit(past.assign(human=past["truth"], ai=np.roll(past["ai"], 1))).rule
    result = monitor(rule, since.drop(columns="ai"))
    assert rule.recommendation == "no change" and result.status == "undecided"
    assert "nothing to compare" in str(result) and "nothing to compare" in result.to_html()


def test_with_a_model_in_use_today_the_people_are_what_can_break(past, since):
    rule = audit(past, current="ai").rule
    assert [monitor(rule, table).status for table in (since, broken(since, "human"))] == [
        "helping",
        "harming",
    ]


def test_one_of_several_ais_is_named(past, since):
    def with_second(table):
        return table.assign(
            ai_2=table["truth"] + np.random.default_rng(len(table)).normal(size=len(table)) / 2
        )

    rule, table = audit(with_second(past), ai=["ai", "ai_2"]).rule, broken(with_second(since[:2300]), "ai_2")
    result = monitor(rule, table)
    assert (
        len(rule.ais) == 2 and result.status == "harming" and [each.ai for each in result.drift] == ["ai_2"]
    )
    assert monitor(rule, table, ai="ai").status == "helping"


def test_decisions_are_watched_beside_the_forecasts():
    random = np.random.default_rng(5)
    rule, table = audit(events(random, start="2023-01-01"), cost=0.3).rule, events(random, rows=300)
    watch = monitor(rule, table).observed.watches["decisions"]
    today, truth = table["human"] >= 0.3, table["truth"]
    gained, possible = (
        ((acts - today) * (truth - 0.3)).sum() for acts in (rule.apply(table)["decision"], truth)
    )
    assert watch.status == "helping" and watch.gain == pytest.approx(gained / possible, rel=1e-5)
    assert monitor(rule, table.assign(ai=1 - table["ai"])).observed.watches["decisions"].status == "harming"


@pytest.mark.parametrize(
    ("power", "recommendation", "status"), [(1, "no change", "undecided"), (3, "recalibrate", "helping")]
)
def test_decisions_that_use_no_ai_are_watched_too(power, recommendation, status):
    random = np.random.default_rng(0)
    chance, luck, noise = random.uniform(size=(3, 4000))
    table = pd.DataFrame({"truth": 1 * (luck < chance), "human": chance**power, "ai": noise})
    result = audit(table[:1000], cost=0.3)
    assert (result.recommendation, result.rule.ais) == (recommendation, [])
    assert monitor(result.rule, table[1000:]).observed.watches["decisions"].status == status


def test_classes_are_monitored():
    random, names = np.random.default_rng(7), np.array(["cat", "dog", "fox"])
    truth = random.integers(0, 3, 4000)
    human, ai = (
        np.where(random.random(4000) < right, truth, random.integers(0, 3, 4000)) for right in (0.6, 0.8)
    )
    table = pd.DataFrame({"truth": names[truth], "human": names[human], "ai": names[ai]})
    rule = audit(table[:1000]).rule
    good = monitor(rule, table)
    assert (good.status, good.observed.rows, good.drift) == ("helping", 3000, [])
    table.loc[3000:, "ai"] = "cat"
    assert monitor(rule, table).status == "harming" and monitor(rule, table.drop(columns="truth")).drift


def test_a_rule_of_version_1_is_monitored_and_says_what_it_cannot_do():
    rule = load_rule(ROOT / "tests/storage/rule_version_1.json")
    table = events(np.random.default_rng(6), rows=300)
    assert monitor(rule, table).status == "helping" and "does not remember" in str(monitor(rule, table))
    assert monitor(rule, table.assign(ai=1 - table["ai"])).status == "harming"


def test_outcomes_under_a_new_name_are_not_taken_for_no_outcomes(rule, since):
    renamed = since.rename(columns={"truth": "actual"})
    with pytest.raises(InputError, match="truth='actual'"):
        monitor(rule, renamed)
    assert [monitor(rule, renamed, truth=name).status for name in ("actual", "")] == ["helping", "undecided"]


def test_any_change_to_exact_forecasts_is_harm(rule, since):
    assert monitor(rule, since.assign(truth=since["human"])).status == "harming"


def test_a_bare_fitted_rule_is_refused_with_the_remedy(since):
    with pytest.raises(InputError, match=r"audit\(\.\.\.\)\.rule"):
        monitor(fit_rule(since["truth"], since["human"], since["ai"]), since)


def test_names_stay_text_on_the_page(past, since):
    name = "<script>alert(1)</script>"
    rule = audit(past.rename(columns={"ai": name, "date": "<b>"}), ai=name, time="<b>").rule
    page = monitor(rule, broken(since).rename(columns={"ai": name, "date": "<b>"}), title=name).to_html()
    assert "<script" not in page and "<b>" not in page and page.count("&lt;script&gt;") == 3


def test_the_command_has_a_status_of_its_own_for_an_alarm(rule, since, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rule.json").write_text(rule.to_json())
    since.to_csv("good.csv", index=False)
    broken(since).to_csv("bad.csv", index=False)
    calls = [["good.csv"], ["absent.csv"], ["good.csv", "--nonsense"], ["bad.csv", "--json"]]
    runs = [CliRunner().invoke(app, ["monitor", "rule.json", *call]) for call in calls]
    assert [run.exit_code for run in runs] == [0, 1, 2, 3] and "Helping" in runs[0].stdout
    written = json.loads((tmp_path / "bad-monitor/monitor.json").read_text())
    assert json.loads(runs[3].stdout) == written and written["status"] == "harming"
    assert written["alarm"] in (tmp_path / "bad-monitor/monitor.html").read_text()


def test_it_asks_before_it_takes_the_rows_of_series_as_independent():
    table = events(np.random.default_rng(3), 24, 100)
    rule, undated = audit(table[:1200]).rule, table[1200:].drop(columns="date")
    with pytest.raises(InputError, match="time was in 'date'"):
        monitor(rule, undated)
    assert monitor(rule, undated, time="").observed.rows == 1200


def test_a_time_that_the_audit_ruled_out_stays_so_and_a_recovery_is_told():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 6000))
    table = pd.DataFrame(
        {"truth": truth, "human": truth + slip, "ai": truth + noise, "year": 2000 + np.arange(6000) % 20}
    )
    rule = audit(table[:1000], time="").rule
    table.loc[1000:1200, "ai"] += 5
    found = monitor(rule, table[1000:])
    assert "time" not in found.columns and found.status == "harming"
    assert "made up for it" in str(found) and "Go back" not in str(found)
