"""Outcomes that are known only for some kinds of case."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from complementarity import Forecasts, InputError, Question, audit, load_rule, monitor
from complementarity.labels import Labels
from complementarity.outcomes.settling import outcome_of
from complementarity.rules.verification import verification


def screened(cases=3000, readers=1, seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat(random.random(cases) < 0.25, readers)
    seen, score = 1.6 * truth + random.normal(size=len(truth)), np.repeat(random.normal(size=cases), readers)
    rating = np.digitize(seen, [-0.3, 0.4, 1.1, 1.8]) + 1
    table = {"case": np.arange(len(truth)) // readers, "truth": 1.0 * truth, "human": 1 * (rating >= 4)}
    return pd.DataFrame(table | {"ai": expit(2 * (2 * truth + score) - 3).round(3)}), rating


def hidden(table, is_checked):
    return table.assign(truth=table.truth.where(is_checked))


def test_unflagged_cases_are_left_as_they_are_in_every_use(tmp_path):
    table, _ = screened()
    result = audit(hidden(table, table.human == 1), cost=0.5)
    result.save(tmp_path)
    rule, (new, _) = load_rule(tmp_path), screened(seed=1)
    added, flagged = rule.apply(new), new.human == 1
    assert result.recommendation == "combine"
    assert not added[["combined", "decision"]][~flagged].any(axis=None)
    assert np.square(added.combined - new.truth)[flagged].mean() < 0.6 * (1 - new.truth[flagged]).mean()
    assert (added.decision[flagged] == 0).any()
    assert rule.predict([0, np.nan], [0.99, 0.99]) == pytest.approx([0, np.nan], nan_ok=True)
    with pytest.raises(InputError, match="only some kinds"):
        rule.apply(new, review=0.1)

    watched = monitor(rule, hidden(new, flagged).assign(case=new.case + 9000))
    assert watched.status == "helping" and "where the people's call is no, none have" in str(watched)


def test_the_audit_claims_no_sensitivity():
    table, _ = screened()
    result = audit(hidden(table, table.human == 1), cost=0.5)
    unflagged = int((table.human == 0).sum())
    assert f"Nothing can be known of {unflagged:,} cases" in result.answer.headline
    assert result.overall.left_out == {"no outcomes for such cases": unflagged}
    assert list(result.reading.left_out) == list(result.overall.left_out)
    tried = result.to_dict()["forecasters"][0]["decisions"]["held_out"]
    assert tried["today"]["sensitivity"]["estimate"] is None and result.study.discrimination is None
    assert tried["today"]["precision"]["estimate"] == pytest.approx(table.truth[table.human == 1].mean())
    assert "sensitivity falls" not in str(result) + result.to_html()
    with pytest.raises(InputError, match="no sensitivity can be shown"):
        audit(hidden(table, table.human == 1), cost=0.5, min_sensitivity=0.8)


def test_a_flag_may_come_from_either_side():
    table, _ = screened()
    is_checked = (table.human == 1) | (table.ai >= 0.5)
    added = audit(hidden(table, is_checked)).rule.apply(table)
    assert ((added.combined == table.human) == ~is_checked).all()


def test_a_case_that_only_another_reader_flagged_does_not_speak_for_the_unflagged():
    table, _ = screened(800, readers=6)
    is_checked = table.groupby("case").human.transform("max") == 1
    assert is_checked[table.human == 0].mean() > 0.5
    added = audit(hidden(table, is_checked)).rule.apply(table)
    assert ((added.combined == table.human) == (table.human == 0)).all()


def test_the_cases_that_were_checked_show_the_cut_of_ratings():
    table, rating = screened()
    result = audit(hidden(table.assign(human=rating), rating >= 3))
    assert result.settings.cut == 3
    assert result.rule.predict([1, 2], [0.9, 0.9]).tolist() == [0, 0]
    with pytest.raises(Question, match="cut"):
        audit(hidden(table.assign(human=rating), table.ai > 0.2))


def test_a_random_sample_of_the_unflagged_needs_its_weights():
    table, _ = screened(20000)
    drawn = np.random.default_rng(2).random(len(table)) < 0.1
    some = hidden(table, (table.human == 1) | drawn)
    assert audit(some).rule.rule.known
    result = audit(some.assign(w=np.where(table.human == 1, 1, 10)), weight="w")
    found = result.study.calls["human"].sensitivity
    assert result.verification is None and found.low < table.human[table.truth == 1].mean() < found.high


def test_a_mild_dependence_is_a_warning():
    table, _ = screened()
    result = audit(hidden(table, (table.human == 1) | (np.random.default_rng(3).random(3000) < 0.7)))
    assert result.rule.rule.known is None
    assert "100% where the people's call is yes" in result.answer.warnings[0]


def test_classes_and_amounts_are_left_as_they_are_too():
    random = np.random.default_rng(4)
    truth, slip, noise = random.normal(size=(3, 3000))
    amounts = pd.DataFrame({"truth": truth, "human": truth + slip, "ai": truth + noise})
    added = audit(hidden(amounts, amounts.human < 0.3)).rule.apply(amounts)
    assert ((added.combined == amounts.human) == (amounts.human >= 0.3)).all()

    labels = amounts.map(lambda value: "normal" if value < 0 else "cyst" if value < 1 else "tumour")
    result = audit(hidden(labels, labels.human != "normal"))
    assert [kind.where for kind in result.verification.unknown] == ["the people's label is 'normal'"]
    assert (result.rule.apply(labels).combined_normal[labels.human == "normal"] == 1).all()


@pytest.mark.parametrize("gap", ["rows", "clusters", "latest", "trickle", "last rows", "series", "season"])
def test_outcomes_that_are_merely_not_in_yet_are_no_kind(gap):
    """The forecasts grow with time and differ by series, so all these rows do look different."""
    week, series = np.indices((60, 8)).reshape(2, -1)
    for seed in range(20):
        random = np.random.default_rng(seed)
        level = (1 + series) * (10 + week + 20 * np.sin(week / 6))
        truth, human, ai = level + random.normal(size=(3, 480))
        is_missing = {
            "rows": random.random(480) < 0.6,
            "clusters": (random.random(60) < 0.5)[week],
            "latest": week > 40,
            "trickle": random.random(480) < (week - 35) / 22,
            "last rows": week > 40,
            "series": series > 5,
            "season": (week > 22) & (week < 35),
        }[gap]
        roles = {"clusters": {"cluster": week}, "last rows": {}}.get(gap, {"time": week, "series": series})
        labels = {role: Labels.of(each) for role, each in roles.items()}
        table = Forecasts(np.where(is_missing, np.nan, truth), human, {"ai": ai}, labels)
        assert verification(table, outcome_of(table)) is None
