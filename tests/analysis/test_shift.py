import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from signals import arrays, clustered

from complementarity import fit_rule
from replication.analysis.shift import MSES, held_out, leave_one_topic_out
from replication.analysis.table_2 import table_2, table_2_by_seed
from replication.analysis.transfer import transfer


def split(rows, unit, share, random):
    units = rows.sort_values(["topic", unit], na_position="first")[unit].unique()
    test = rows[unit].isin(units[held_out(len(units), share, random)])
    assert abs(rows.loc[test, unit].nunique() - (1 - share) * len(units)) <= 0.5
    return rows[~test], rows[test]


def mse(train, test):
    return np.mean((smf.ols("truth ~ human + ai", train).fit().predict(test) - test["truth"]) ** 2)


@pytest.mark.parametrize("unit", ["cluster", "item"])
def test_every_cell_matches_statsmodels_on_the_rows_of_each_split(unit):
    table = clustered(0)
    table.loc[table["topic"] == "topic 3", "topic"] = None  # training data only
    found = leave_one_topic_out(table.sample(frac=1, random_state=0), unit)
    assert list(found["topic"]) == ["topic 0", "topic 1", "topic 2"]
    for number, row in found.iterrows():
        source, target = table[table["topic"] != row["topic"]], table[table["topic"] == row["topic"]]
        runs = []
        for i in range(5):
            random = np.random.default_rng(number * 1000 + i)
            (train, test), (own, held) = split(source, unit, 0.8, random), split(target, unit, 0.5, random)
            errors = [mse(train, train), mse(train, test), mse(train, held), mse(own, held)]
            runs.append([*errors, errors[2] - errors[3]])
        assert [row[f"{name}_mean"] for name in MSES] == approx(np.mean(runs, axis=0))
        assert [row[f"{name}_std"] for name in MSES] == approx(np.std(runs, axis=0, ddof=1))
        coupling = [side["human"].cov(side["ai"]) / side["ai"].var() for side in (source, target)]
        assert row["coupling_shift"] == approx(coupling[1] - coupling[0])


def test_a_topic_that_cannot_be_fitted_has_empty_cells_and_a_reason():
    table = clustered(0)
    table.loc[table["cluster"] == 0, "topic"] = "tiny"
    table.loc[table["topic"] == "topic 1", "ai"] = 0.3
    found = leave_one_topic_out(table).set_index("topic")
    assert found.loc["tiny", "reason"] == "under 4 target training rows"
    assert found.loc["topic 1", "reason"] == "constant or collinear target forecasts"
    assert list(found.index[found["delta_mean"].isna()]) == ["tiny", "topic 1"]
    assert found["target_test_mse_mean"].notna().all()
    assert "source" in leave_one_topic_out(table.assign(topic="only"))["reason"].item()


@pytest.mark.parametrize("method", ["certified", "linear"])
def test_a_rule_is_fitted_without_the_target(method):
    table = clustered(0, clusters=200)
    source, target = table[table["topic"] != "topic 0"], table[table["topic"] == "topic 0"]
    rule, (truth, human, ai) = fit_rule(*arrays(source), source["cluster"], method), arrays(target)
    found = transfer(table).iloc[0]
    assert found[f"{method}_weight"] == approx(rule.ai_weight)
    assert found[f"target_{method}_mse"] == approx(np.mean((rule.predict(human, ai) - truth) ** 2))
    baseline = human if method == "certified" else rule.calibrated(human)
    assert found[f"{method}_gain"] == approx(
        1 - found[f"target_{method}_mse"] / np.mean((baseline - truth) ** 2)
    )


def test_outliers_are_not_even_training_data():
    table = clustered(0).assign(forecaster="model")
    found = table[["item", "topic"]].replace("topic 3", None)
    pd.testing.assert_frame_equal(
        table_2("study", table.drop(columns="topic"), found, "cluster", {}, 0.05),
        table_2("study", table[table["topic"] != "topic 3"], None, "cluster", {}, 0.05),
    )


def test_each_seed_gets_the_table_2_of_its_own_topics():
    table = clustered(0).assign(forecaster="model")
    topics = {3: table.pop("topic"), 4: clustered(0, topics=3)["topic"]}
    found = table[["item"]].assign(topic=topics[3], seed_3=topics[3], seed_4=topics[4])
    by_seed = table_2_by_seed("study", table, found, "cluster", {}).set_index("seed")
    for seed, topic in topics.items():
        expected = table_2("study", table.assign(topic=topic), None, "cluster", {}, 0.05)
        pd.testing.assert_frame_equal(by_seed.loc[seed].reset_index(drop=True), expected[by_seed.columns])
