"""Forecast value added, against the same figures from pandas."""

import numpy as np
import pandas as pd
import pytest

from complementarity import audit

STEPS = ["statistical", "adjusted", "consensus"]


@pytest.fixture(scope="module")
def plan():
    """Ann's overrides are informed and Bo's are noise. The consensus only adds hope."""
    random = np.random.default_rng(0)
    weeks = pd.date_range("2024-01-01", periods=40, freq="7D")
    table = pd.MultiIndex.from_product([weeks, range(10)], names=["week", "sku"]).to_frame(index=False)
    news, shock, noise = random.normal(0, 20, (3, len(table)))
    table = table.assign(actual=200 + news + shock / 2, statistical=200 + noise / 9, horizon=2)
    table["owner"] = np.where(table.sku < 7, "Ann", "Bo")
    table["adjusted"] = table.statistical + np.where(table.sku < 7, news, noise) * (random.random(400) < 0.8)
    return table.assign(consensus=1.1 * table.adjusted)


@pytest.fixture(scope="module")
def result(plan):
    return audit(plan, steps=STEPS, person="owner")


def test_each_step_is_scored_against_the_one_before_and_the_last_known_outcome(plan, result):
    errors = plan[STEPS].sub(plan.actual, axis=0)
    wape, steps = errors.abs().sum() / plan.actual.sum(), result.value_added.steps
    assert [step.error.estimate for step in steps] == pytest.approx(wape.tolist())
    assert [step.bias.estimate for step in steps] == pytest.approx(
        (errors.sum() / plan.actual.sum()).tolist()
    )
    assert [step.over_previous.estimate for step in steps[1:]] == pytest.approx((-wape.diff()[1:]).tolist())
    naive = (plan.groupby("sku").actual.shift(2) - plan.actual).abs().dropna()
    added = (naive.sum() - errors.abs().loc[naive.index].sum()) / plan.actual[naive.index].sum()
    assert [step.over_naive.estimate for step in steps] == pytest.approx(added.tolist())
    for text in (repr(result), result.to_html()):
        assert "adjusted adds value; consensus destroys value" in text


def test_overrides_are_split_by_direction_size_and_person(plan, result):
    groups = {each.name: each for each in result.value_added.steps[1].overrides}
    changed = plan[plan.adjusted != plan.statistical]
    for kind in ("direction", "size", "person"):
        assert sum(each.rows for each in groups.values() if each.by == kind) == len(changed)
    up = changed.query("adjusted > statistical")
    before, after = ((up[step] - up.actual).abs() for step in STEPS[:2])
    assert groups["up"].gain.estimate == pytest.approx(1 - after.sum() / before.sum())
    assert groups["up"].improved == pytest.approx((after < before).mean())
    assert groups["Ann"].gain.low > 0 > groups["Bo"].gain.high


def test_a_step_is_not_called_an_ai(result):
    for text in (repr(result), result.to_html()):
        assert "AI" not in text.replace("this version of any AI", "")
