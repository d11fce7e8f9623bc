"""`apply --interval`, from the audit to the written file."""

import numpy as np
import pandas as pd
import pytest
from mirror import ROOT
from typer.testing import CliRunner

from complementarity import InputError, audit, load_rule
from complementarity.cli import app


def sales(seed, weeks, drift=0.0):
    table = pd.MultiIndex.from_product([weeks, list("ABCDEFGH")]).to_frame(False, ["date", "sku"])
    slip, noise, rest = 0.15 * np.random.default_rng(seed).normal(size=(3, len(table)))
    size = np.tile(np.geomspace(10, 5000, 8), len(weeks))
    bias = drift * np.sin(table["date"] / 15 + np.log(size))
    table["date"] = pd.Timestamp("2020-01-06") + pd.to_timedelta(7 * table["date"], "D")
    return table.assign(
        actual=size * np.exp(slip + 2 * noise + rest + bias),
        planner=size * np.exp(slip),
        model=size * np.exp(2 * noise),
    )


def held(found):
    return found["actual"].between(found["combined_low"], found["combined_high"]).mean()


@pytest.fixture(scope="module")
def result():
    return audit(sales(0, range(150)), method="certified")


def test_the_command_adds_a_range_that_holds(result, tmp_path):
    result.save(tmp_path)
    later = sales(1, range(150, 300))
    later.to_csv(tmp_path / "new.csv", index=False)
    done = CliRunner().invoke(app, ["apply", str(tmp_path), str(tmp_path / "new.csv"), "--interval", "0.8"])
    assert "adding combined, combined_low, combined_high" in done.output
    found = pd.read_csv(tmp_path / "new-combined.csv")
    assert held(found) == pytest.approx(0.8, abs=0.03)
    assert found["combined"].between(found["combined_low"], found["combined_high"]).all()
    np.testing.assert_allclose(found["combined_low"], result.rule.apply(later, interval=0.8)["combined_low"])


def test_outcomes_may_come_in_a_table_of_their_own(result):
    later = sales(2, range(150, 170))
    bare, outcomes = later.drop(columns="actual"), later[["date", "sku", "actual"]]
    joined = result.rule.apply(bare, interval=0.8, outcomes=outcomes)["combined_high"]
    np.testing.assert_allclose(joined, result.rule.apply(later, interval=0.8)["combined_high"])
    assert not np.allclose(joined, result.rule.apply(bare, interval=0.8)["combined_high"])


def test_a_row_that_lacks_the_ai_gets_a_wider_range(result):
    later = sales(3, range(150, 300))
    later.loc[1:, "model"] = np.nan
    found = result.rule.apply(later.drop(columns="actual"), interval=0.8).assign(actual=later["actual"])
    assert held(found) == pytest.approx(0.8, abs=0.06)


def test_the_page_shows_the_held_out_coverage(result):
    checked = result.backtest.intervals.coverage
    assert checked.low < 0.8 < checked.high
    assert f"held <b>{checked.estimate:.0%}</b>" in result.to_html()


def test_the_adaptive_rule_and_its_fallback_each_get_their_own_range():
    rule, later = audit(sales(4, range(200), 1.0), method="adaptive").rule, sales(5, range(200, 400), 1.0)
    assert held(rule.apply(later, interval=0.8)) == pytest.approx(0.8, abs=0.03)
    stale = rule.apply(later.drop(columns="actual"), interval=0.8).assign(actual=later["actual"])
    assert held(stale) == pytest.approx(0.8, abs=0.07)


@pytest.mark.parametrize("with_ai", [True, False])
def test_independent_rows(with_ai):
    old, new = (sales(seed, range(300)).iloc[:, 2 : 4 + with_ai] for seed in (6, 7))
    assert held(audit(old).rule.apply(new, interval=0.9)) == pytest.approx(0.9, abs=0.025)


def test_a_yes_no_outcome_and_an_old_rule_are_refused():
    table = pd.DataFrame(np.random.default_rng(0).random((60, 3)), columns=["truth", "human", "ai"])
    with pytest.raises(InputError, match="range for a quantity"):
        audit(table.assign(truth=table["truth"].round())).rule.apply(table.iloc[:, 1:], interval=0.8)
    old = ROOT / "tests/storage/rules_version_2/line"
    with pytest.raises(InputError, match="Audit the table again"):
        load_rule(old.with_suffix(".json")).apply(pd.read_csv(old.with_suffix(".csv")), interval=0.8)
