import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import confusion_matrix

from complementarity import InputError, audit, load_rule


@pytest.fixture(scope="module")
def screening():
    """A rare disease, and readers who flag far more than a cost of 0.2 would pay for."""
    random = np.random.default_rng(0)
    truth = random.random(6000) < 0.012
    human, ai = 2.3 * truth + random.normal(size=6000) > 1.7, expit(2 * truth + random.normal(size=6000) - 4)
    return pd.DataFrame({"item": range(6000), "truth": truth * 1, "human": human * 1, "ai": ai})


@pytest.fixture(scope="module")
def screened(screening):
    return audit(screening, cost=0.2)


def test_todays_table_is_the_peoples_own_calls(screening, screened):
    today = screened.best.decisions.held_out.today
    tn, fp, fn, tp = confusion_matrix(screening.truth, screening.human).ravel()
    assert (today.true_positives, today.false_positives) == (tp, fp)
    assert (today.false_negatives, today.true_negatives) == (fn, tn)
    rates = [
        each.estimate for each in (today.sensitivity, today.specificity, today.precision, today.workload)
    ]
    assert rates == approx([tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), (tp + fp) / 6000])


def test_the_changes_are_counted_from_those_calls(screening, screened, tmp_path):
    screened.save(tmp_path)
    moved = load_rule(tmp_path).apply(screening)["decision"] - screening.human
    made = screened.best.decisions
    assert (made.now_act, made.now_pass) == ((moved == 1).sum(), (moved == -1).sum())
    assert made.now_pass > 100
    assert set(pd.read_csv(tmp_path / "changed_decisions.csv")["item"]) == set(screening.item[moved != 0])


def test_a_fall_in_sensitivity_is_in_the_headline(screened):
    tried = screened.best.decisions.held_out
    before, after = tried.today.sensitivity.estimate, tried.rule.sensitivity.estimate
    fall = f"sensitivity falls from {before:.0%} to {after:.0%}"
    assert fall in str(screened).splitlines()[2]
    assert fall in screened.to_html().split("</h1>")[0]


def test_an_operating_point_keeps_the_sensitivity_for_less_work(screened):
    tried = screened.best.decisions.held_out
    assert tried.same_sensitivity.true_positives == tried.today.true_positives
    assert tried.same_sensitivity.acted < tried.today.acted


def test_the_decision_curve_is_the_net_benefit(screening, screened):
    tried = screened.best.decisions.held_out
    odds, rate = np.array(tried.curve.costs) / (1 - np.array(tried.curve.costs)), screening.truth.mean()
    assert tried.curve.net_benefit["all"] == approx(rate - (1 - rate) * odds)
    today = (tried.today.true_positives - tried.today.false_positives * odds) / 6000
    assert tried.curve.net_benefit["today"] == approx(today)


def test_the_command_holds_the_policy_to_a_floor(screening, command):
    screening.to_csv("reads.csv", index=False)
    summary = command("audit", "reads.csv", "--cost", 0.2, "--min-sensitivity", 0.8).stdout
    assert "sensitivity falls" not in summary
    command("apply", "reads-audit", "reads.csv")
    assert pd.read_csv("reads-combined.csv").query("truth == 1")["decision"].mean() > 0.8
    forced = command("audit", "reads.csv", "--cost", 0.2, "--min-sensitivity", 0.99).stdout
    assert "to reach a sensitivity of 99%" in forced and "nearly every case" in forced
    assert "need a --cost" in command("audit", "reads.csv", "--min-sensitivity", 0.8).stderr


def test_repeated_rows_narrow_no_interval(events):
    once, thrice = (audit(pd.concat([events] * n), cost=0.4).best.decisions.held_out for n in (1, 3))
    assert thrice.today.sensitivity.low == approx(once.today.sensitivity.low)


def test_an_ai_that_is_left_out_does_not_decide(sales):
    result = audit(sales.drop(columns="ai_good"), cost=0.3, threshold=0)
    assert result.rule.ais == []
    decisions = [result.rule.decide(sales.human, ai) for ai in (sales.ai_echo, -sales.ai_echo)]
    assert (decisions[0] == decisions[1]).all()
    assert result.best.decisions.held_out.today.acted == (sales.human >= 0).sum()


def test_the_headline_tells_of_decisions_that_change_where_forecasts_do_not():
    human, error, noise = np.random.default_rng(0).normal(size=(3, 2000))
    result = audit(pd.DataFrame({"truth": human + error, "human": human, "ai": noise}), cost=0.1, threshold=0)
    assert result.recommendation == "no change"
    assert "but change the decisions" in result.answer.headline
    assert f"{result.best.decisions.now_act} to acting" in str(result)


def test_the_linear_policy_is_compared_with_the_real_calls_too(screening):
    result = audit(screening, cost=0.2, method="linear")
    assert result.best.decisions.held_out.today.acted == screening.human.sum()
    assert "sensitivity falls" in str(result)
    with pytest.raises(InputError, match="min_sensitivity"):
        audit(screening, cost=0.2, method="linear", min_sensitivity=0.9)


@pytest.mark.parametrize("method", ["certified", "linear"])
@pytest.mark.parametrize("rows", [2, 5, 30])
def test_a_tiny_table_with_one_success_still_gets_a_page(events, rows, method):
    tiny = events.head(rows).assign(truth=[1] + [0] * (rows - 1))
    assert "Which decisions change?" in audit(tiny, cost=0.5, method=method).to_html()


def test_a_section_appears_only_where_it_applies(sales):
    page = audit(sales).to_html()
    assert not any(title in page for title in ("decisions change", "label wrong", "need a person"))
