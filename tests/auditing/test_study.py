"""A reader study's figures, beside scikit-learn's and plain counts."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

from complementarity import InputError, audit, load_rule, monitor


@pytest.fixture(scope="module")
def readings():
    """Two panels of three readers, who saw different cases."""
    random = np.random.default_rng(0)
    case = np.repeat(np.arange(400), 3)
    truth = (random.random(400) < 0.35)[case]
    seen = 1.5 * truth + 0.6 * random.normal(size=400)[case] + 0.8 * random.normal(size=1200)
    score = 1.8 * truth + random.normal(size=400)[case]
    human, assisted = (np.digitize(each, [-0.4, 0.3, 0.9, 1.6]) + 1 for each in (seen, (seen + score) / 2))
    reader = [f"r{k}" for k in np.arange(1200) % 3 + 3 * (case % 2)]
    table = {"case": case, "reader": reader, "truth": 1 * truth, "human": human, "second": assisted}
    return pd.DataFrame(table | {"ai": expit(1.8 * score - 2.2), "w": np.where(truth, 1, 6)})


@pytest.fixture(scope="module")
def grades():
    random = np.random.default_rng(1)
    severity, slip, noise = random.normal(size=(3, 1500))
    sides = {"truth": severity, "human": severity + 0.7 * slip + 0.3, "ai": severity + 0.5 * noise}
    table = pd.DataFrame({name: np.digitize(each, [-0.8, 0, 0.8]) for name, each in sides.items()})
    return table.assign(w=random.uniform(1, 4, 1500))


def test_the_standard_figures_are_weighted_and_need_no_cost(readings):
    result = audit(readings, weight="w", cut=4, assisted="second")
    study, w = result.study, readings.w
    for name, column in {"human": "human", "ai": "ai", "assisted": "second"}.items():
        each = [metrics.roc_auc_score(rows.truth, rows[column]) for _, rows in readings.groupby("reader")]
        assert study.discrimination.curves[name].auc.estimate == pytest.approx(np.mean(each))
    assert study.discrimination.readers == 6 and study.discrimination.curves["rule"].p_value < 0.05

    says = {"human": readings.human >= 4, "assisted": readings.second >= 4, "ai": readings.ai >= 0.5}
    for name, yes in says.items():
        precision, recall, *_ = metrics.precision_recall_fscore_support(readings.truth, yes, sample_weight=w)
        rates = study.calls[name]
        found = rates.negative_predictive_value, rates.precision, rates.specificity, rates.sensitivity
        assert [each.estimate for each in found] == pytest.approx([*precision, *recall])

    is_right = {name: yes == readings.truth for name, yes in says.items()}
    assert study.reliance.after.estimate == pytest.approx(np.average(is_right["assisted"], weights=w))
    for advice, rows in {"right": is_right["ai"], "wrong": ~is_right["ai"]}.items():
        followed = np.average(
            says["assisted"] == says["ai"], weights=w * rows * (says["human"] != says["ai"])
        )
        assert study.reliance.followed[advice].estimate == pytest.approx(followed)
    assert result.backtest.assisted.scores["assisted"].loss.estimate == pytest.approx(
        1 - study.reliance.after.estimate
    )
    assert all(f'id="{name}"' in result.to_html() for name in ("auc", "calls", "reliance"))


def test_weights_hold_in_the_decisions_the_calibration_and_the_correlation(readings):
    table = readings.assign(human=readings.human / 6)
    result = audit(table, weight="w", cost=0.2)
    today, acts = result.overall.decisions.held_out.today, table.human >= 0.2
    assert today.workload.estimate == pytest.approx(np.average(acts, weights=table.w))
    assert today.utility.estimate == pytest.approx(np.average(acts * (table.truth - 0.2), weights=table.w))
    top = table[table.human > 0.8]
    assert result.backtest.reliability["human"][-1].observed == pytest.approx(
        np.average(top.truth, weights=top.w)
    )
    covariance = np.cov(table.human - table.truth, table.ai - table.truth, aweights=table.w)
    expected = covariance[0, 1] / np.sqrt(np.prod(np.diag(covariance)))
    assert result.overall.record.error_correlation == pytest.approx(expected)


def test_the_monitor_weights_its_gain(readings):
    rule = audit(readings[:600], weight="w", cut=4).rule
    later = rule.apply(readings[600:])
    before, after = (later.w @ np.square(each - later.truth) for each in (later.human >= 4, later.combined))
    assert monitor(rule, readings[600:]).leading.gain == pytest.approx(1 - after / before, rel=1e-4)


def test_a_perfect_area_is_not_certain():
    table = pd.DataFrame({"truth": [0, 1] * 10, "human": np.tile([0.2, 0.7], 10) + np.arange(20) / 100})
    auc = audit(table).study.discrimination.curves["human"].auc
    assert (auc.estimate, auc.low) == pytest.approx((1, 0.025**0.1))


def test_grades_have_weighted_kappa_and_its_usual_interval(grades):
    from statsmodels.stats.inter_rater import cohens_kappa

    found = audit(grades, ordinal=True, weight="w").overall.record.labels.agreement["human"]
    for kind in ("quadratic", "linear"):
        expected = metrics.cohen_kappa_score(grades.truth, grades.human, weights=kind, sample_weight=grades.w)
        assert getattr(found, f"{kind}_kappa").estimate == pytest.approx(expected)
    assert found.over.estimate == pytest.approx(np.average(grades.human > grades.truth, weights=grades.w))
    assert found.under.estimate == pytest.approx(np.average(grades.human < grades.truth, weights=grades.w))

    result = audit(grades, ordinal=True)
    kappas = {name: each.quadratic_kappa for name, each in result.overall.record.labels.agreement.items()}
    usual = cohens_kappa(metrics.confusion_matrix(grades.truth, grades.human), wt="quadratic")
    assert kappas["human"].low == pytest.approx(usual.kappa_low, abs=1e-4)
    assert kappas["rule"].low > kappas["human"].high and "Brier" not in result.to_html()


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2,3\n0,0,1,2,3\n1,2,0,1,2\n2,9.5,4,0,1\n3,30,9,4,0\n",
        "\ufefftrue;3;2;1;0\r\n3;0;4;9;30\r\n2;1;0;4;9,5\r\n1;2;1;0;2\r\n0;3;2;1;0\r\n\r\n",
    ],
)
def test_a_file_of_costs_gives_certified_choices(grades, command, text):
    grades.to_csv("t.csv", index=False)
    with open("costs.csv", "w", newline="") as file:  # noqa: PTH123
        file.write(text)
    assert "cost of wrong labels" in command("audit", "t.csv", "--ordinal", "--costs", "costs.csv").stdout
    rule, costs = load_rule("t-audit"), np.array([[0, 1, 2, 3], [2, 0, 1, 2], [9.5, 4, 0, 1], [30, 9, 4, 0]])
    assert np.array(rule.policy.outcome.costs) == pytest.approx(costs)
    chosen = rule.apply(grades).decision.astype(int)
    assert costs[grades.truth, chosen].mean() < 0.8 * costs[grades.truth, grades.human].mean()
    changes = pd.read_csv("t-audit/changed_decisions.csv")
    assert changes.decision.tolist() == chosen[chosen != grades.human].tolist()
    assert (
        monitor(rule, grades.assign(w=0)[::-1].assign(ai=grades.truth)).observed.watches["decisions"].gain > 0
    )


def test_the_costs_of_a_yes_or_no_come_to_one_cost(readings):
    costs = pd.DataFrame({"true": ["Yes", "No"], "Yes": [1, 2], "No": [7, 0]})
    assert audit(readings[:90], costs=costs).settings.cost == pytest.approx(2 / 8)


@pytest.mark.parametrize(
    ("costs", "cause"),
    [
        (np.eye(4), "not payoffs"),
        (1 - np.eye(3), "4 rows and columns"),
        (pd.DataFrame(1 - np.eye(4), list("abcd"), list("0123")), "each of the classes"),
        (np.where(np.eye(4), np.nan, 1), "every cell"),
        ("absent.csv", "no file"),
    ],
)
def test_wrong_costs_are_named(grades, costs, cause):
    with pytest.raises(InputError, match=cause):
        audit(grades, ordinal=True, costs=costs)


def aged(seed, bias):
    """The AI runs high by `bias` for the fifth of the patients who are old."""
    random = np.random.default_rng(seed)
    truth, is_old = random.random((2, 2500)) < [[0.3], [0.2]]
    seen, score = [[1.8], [2.6]] * truth + random.normal(size=(2, 2500))
    chances = {"human": expit(1.8 * seen - 2.47), "ai": expit(2.6 * (score + bias * is_old) - 4.2)}
    return pd.DataFrame({"truth": 1 * truth, **chances, "age": np.where(is_old, "<b>old", "young")})


def test_a_segment_is_judged_by_its_rates_only_where_calls_are_made():
    table = aged(0, 2.5)
    assert not audit(table, segment="age").study.subgroups
    assert audit(table.assign(human=table.human.round()), segment="age").study.subgroups


@pytest.mark.parametrize("role", ["by", "segment"])
def test_a_subgroup_that_is_hurt_is_in_the_headline(role):
    table = aged(0, 2.5)
    result = audit(table, **{role: "age"}, cost=0.5 if role == "segment" else None)
    old, rows = result.study.subgroups[0].groups[0], table[(table.age != "young") & (table.truth == 0)]
    assert old.shifts["specificity"].before == pytest.approx((rows.human < 0.5).mean())
    if role == "segment":  # it enters the fit, which mends the bias
        assert "hurts" not in result.answer.headline
        return
    assert (
        "hurts the subgroup '<b>old'" in result.answer.headline
        and "specificity falls" in result.answer.headline
    )
    assert "<b>old" not in result.to_html()
    assert result.rule.rule == audit(table).rule.rule


def test_no_subgroup_is_said_to_be_hurt_by_luck():
    table = aged(1, 0).assign(site=np.arange(2500) % 80)
    assert not audit(table, by="site").study.subgroups[0].hurt


def test_the_monitor_follows_the_best_guess_after_no_change(tmp_path):
    truth, slip, noise = np.random.default_rng(2).normal(size=(3, 3000))
    table = pd.DataFrame({"truth": truth + slip, "human": truth, "ai": truth + 0.4 * slip + noise})
    result = audit(table[:40])
    result.save(tmp_path)
    assert result.recommendation == "no change"
    guess = audit(table[:40], method="best_guess").rule.apply(table[40:])
    before, after = (np.square(guess[name] - guess.truth).sum() for name in ("human", "combined"))
    watched = monitor(tmp_path, table)
    assert watched.shadow.gain == pytest.approx(1 - after / before, rel=1e-4)
    assert (watched.status, watched.shadow.status) == ("undecided", "helping")
    assert "best guess is now shown to help" in watched.to_html()

    broken = monitor(tmp_path, table[40:].assign(ai=table.ai + 9))
    assert (broken.status, broken.shadow.status) == ("undecided", "harming")
    assert "not followed" in str(monitor(tmp_path, table.drop(columns="ai")))
