"""The recommendation, the verdicts and the figures beside them."""

import inspect
import json
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from mirror import find_mirror
from scipy.signal import lfilter

from complementarity import Forecasts, InputError, audit, fit_rule, rule_from_beliefs
from complementarity.auditing.settings import Settings
from complementarity.tables.layout import Layout


def signals(rows, count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def test_the_findings_match_the_closed_forms(sales):
    """The errors are 5 as given, 1/2 recalibrated, and 1/3 with the AI at a weight of 1/3."""
    result = audit(sales)
    good, echo = result.forecasters
    assert (result.recommendation, result.rule.ais) == ("combine", ["ai_good"])
    assert (good.verdict, echo.verdict, echo.ai_weight) == ("use it", "no useful gain", 0)
    assert good.ai_weight == pytest.approx(1 / 3, abs=0.03)
    assert good.gain_share_bounds[0] < 1 / 3 < good.gain_share_bounds[1]
    assert good.break_even_margin == pytest.approx(0.5, abs=0.05)
    record = good.record
    errors = {"human": 5, "ai": 1, "mean": 1.5, "base_rate": 1, "rule": 1 / 3}
    errors |= {"recalibrated_human": 1 / 2, "recalibrated_ai": 1 / 2}
    found = {name: score.loss.estimate for name, score in record.comparison.scores["squared"].items()}
    assert found == pytest.approx(errors, rel=0.07)
    assert record.comparison.gain.estimate == pytest.approx(14 / 15, abs=0.01)
    assert record.recalibration_gain_share == pytest.approx(0.9, abs=0.02)
    assert record.complementarity.is_shown and not echo.record.complementarity.is_shown
    assert record.humans_add.expected_gain_share == pytest.approx(1 / 3, abs=0.05)
    assert echo.record.error_correlation == pytest.approx(0.5**0.5, abs=0.03)
    assert [topic.gain_share for topic in record.topics] == pytest.approx([14 / 15] * 3, abs=0.02)


def test_the_linear_weight_and_the_correlations_match_statsmodels(sales):
    found = audit(sales, method="linear")["ai_good"]
    assert found.ai_weight == pytest.approx(smf.ols("truth ~ human + ai_good", sales).fit().params["ai_good"])
    errors = sales[["human", "ai_good"]].sub(sales["truth"], axis=0)
    assert found.record.error_correlation == pytest.approx(errors.corr().iloc[0, 1])
    noise = [smf.ols(f"{name} ~ truth", sales).fit().resid for name in errors]
    assert found.record.conditional_correlation == pytest.approx(np.corrcoef(noise)[0, 1])


@pytest.mark.parametrize("method", ["certified", "linear", "ols", "paper", "human"])
def test_the_audited_rule_is_fit_rules_own_for_that_ai(sales, method):
    columns = sales["truth"], sales["human"], sales["ai_good"]
    rule = fit_rule(*columns[:2], sales[["ai_echo", "ai_good"]], sales["item"].astype(str), method).alone[1]
    result = audit(sales, method=method)
    assert result["ai_good"].gain_bounds == pytest.approx(rule.gain_bounds)
    np.testing.assert_allclose(result.rule.using("ai_good").predict(*columns[1:]), rule.predict(*columns[1:]))


def test_no_change_means_that_the_output_is_the_input():
    human, surprise, noise = signals(500, 3)
    table = pd.DataFrame({"truth": human + surprise, "human": human, "ai": human + noise})
    result = audit(table)
    assert (result.recommendation, result.rule.ais, result.to_dict()["gain_share"]["high"]) == (
        "no change",
        [],
        0,
    )
    new = pd.DataFrame({"human": [0.123, None], "ai": [2.0, 2.0]})
    np.testing.assert_array_equal(result.rule.apply(new)["combined"], [0.123, np.nan])


def test_a_far_better_ai_is_used_alone():
    ai, surprise, slip = signals(400, 3)
    result = audit(pd.DataFrame({"truth": ai + surprise / 10, "human": ai + 2 * slip, "ai": ai}))
    assert result.recommendation == "AI alone" and not result.best.record.complementarity.is_shown
    assert result.rule.predict([5.0], [1.0]).tolist() == [1.0]


def test_a_certified_gain_too_small_to_matter_is_not_used(sales):
    result = audit(sales, ai="ai_good", useful_share=0.6)
    assert (result.recommendation, result.best.verdict, result.best.ai_weight) == (
        "recalibrate",
        "no useful gain",
        0,
    )
    assert result.best.formula_cells["ai"] not in result.best.formula
    assert result.rule.predict([4, 4], [-3, 3]) == pytest.approx([1, 1], abs=0.1)


def test_an_ai_with_few_rows_does_not_hide_a_recalibration(sales):
    result = audit(sales.assign(ai_good=sales["ai_good"][:5]))
    assert (result.recommendation, result.best.name) == ("recalibrate", "ai_echo")


@pytest.mark.filterwarnings("error")
def test_another_ais_gaps_do_not_cost_the_best_one_its_held_out_rows(sales):
    result = audit(sales.assign(ai_echo=sales["ai_echo"][::2]))
    assert result.backtest.comparison.rows == 3000
    assert result.backtest.comparison.gain.estimate == pytest.approx(14 / 15, abs=0.01)


def test_items_of_all_sizes_get_a_rule_that_uses_a_better_ai():
    size, slip, noise = signals(200, 3)
    truth = np.exp(5 + 1.5 * size)
    table = pd.DataFrame({"truth": truth, "human": truth * np.exp(slip / 3), "ai": truth * np.exp(noise / 8)})
    result = audit(table)
    errors = result.best.record.held_out
    assert result.best.verdict == "use it" and errors.certified_mse < errors.human_mse / 2


def test_a_column_of_dates_keeps_a_persistent_useless_ai_out():
    used = 0
    for seed in range(10):
        human, surprise, noise = lfilter([1], [1, -0.9], signals(365, 3, seed))
        table = pd.DataFrame({"truth": human + surprise, "human": human, "ai": human + noise})
        result = audit(table.assign(when=pd.date_range("2025-01-01", periods=365)))
        assert result.layout.time == ["when"]
        used += result.best.verdict == "use it"
    assert used <= 1


def test_with_the_ai_in_use_today_the_people_are_tested():
    ai, seen, surprise, noise = signals(1500, 4)
    table = pd.DataFrame({"truth": ai + seen + surprise, "ai": ai})
    meddling = audit(table.assign(human=ai + noise), current="ai")
    assert meddling.recommendation == "no change" and meddling.best.record.humans_add.verdict != "use it"
    assert meddling.rule.predict([3.0], [0.5]).tolist() == [0.5]
    informed = audit(table.assign(human=ai + seen + noise), current="ai")
    assert (informed.recommendation, informed.best.record.humans_add.verdict) == ("combine", "use it")
    assert informed.backtest.comparison.gain.estimate == pytest.approx(0.25, abs=0.04)


def test_the_chosen_loss_leads_and_the_others_are_shown(events):
    comparison = audit(events, loss="log").backtest.comparison
    assert list(comparison.scores) == ["log", "squared", "absolute"] and comparison.gain.low > 0
    chance = np.where(events["truth"], events["human"], 1 - events["human"]).clip(1e-6)
    assert comparison.scores["log"]["human"].loss.estimate == pytest.approx(-np.log(chance).mean())


def test_scores_are_not_scored_as_if_they_were_probabilities(events):
    result = audit(events.assign(ai=8 * events["ai"] - 4))
    assert result.recommendation == "combine"
    assert not {"ai", "mean"} & result.backtest.comparison.scores["squared"].keys()


def test_ais_are_joined_only_where_that_beats_the_best_one():
    """Three independent signals of variance 1 leave an error of 1/4, and two leave 1/3."""
    truth, slip, first, second = signals(3000, 4)
    table = pd.DataFrame({"truth": truth, "human": truth + slip, "ai_a": truth + first})
    result = audit(table.assign(ai_b=truth + second))
    assert result.together.ai_weights == pytest.approx({"ai_a": 0.25, "ai_b": 0.25}, abs=0.03)
    errors = result.backtest.comparison.scores["squared"]
    assert [errors[name].loss.estimate for name in ("best_single_rule", "rule")] == pytest.approx(
        [1 / 3, 1 / 4], rel=0.07
    )
    gaps = pd.DataFrame({"human": [1, 1, 1, 1], "ai_a": [1, None, 1, None], "ai_b": [1, 1, None, None]})
    assert result.rule.apply(gaps)["combined"].tolist() == pytest.approx(
        [3 / 4, 2 / 3, 2 / 3, 1 / 2], abs=0.07
    )
    assert audit(table.assign(ai_b=truth + first + second / 2)).together is None


def test_it_shows_for_whom_the_rule_helps_and_hurts():
    """The AI helps only the careless. Three careful people are too few to earn terms that undo it fully."""
    truth, slip, noise = signals(3000, 3)
    person = np.arange(3000) % 30
    table = pd.DataFrame(
        {"truth": truth, "human": truth + slip * np.where(person < 3, 0.05, 2), "ai": truth + noise}
    )
    (people,) = audit(table.assign(item=range(3000), person=person)).backtest.breakdowns
    assert (people.role, people.count, people.hurt) == ("person", 30, 3)
    assert {group.name for group in people.listed if group.gain.estimate < 0} == {"0", "1", "2"}


def test_a_second_cluster_widens_the_intervals():
    truth, slip, noise = signals(1200, 3)
    shop, day = np.arange(1200) % 40, np.arange(1200) // 40
    table = pd.DataFrame({"a": shop, "b": day, "truth": truth, "ai": truth + noise})
    table["human"] = truth + slip + signals(40, 1, 1)[0][shop] + signals(30, 1, 2)[0][day]
    errors = [
        audit(table, cluster=ways).backtest.comparison.scores["squared"]["human"].loss
        for ways in ("b", ["a", "b"])
    ]
    assert errors[1].high - errors[1].low > 1.1 * (errors[0].high - errors[0].low)


def test_rows_that_dominate_the_error_are_named(sales):
    assert audit(sales).best.record.dominant_rows == []
    sales.loc[17, "human"] = 60
    result = audit(sales, ai="ai_good")
    (row,) = result.best.record.dominant_rows
    errors = (sales["human"] - sales["truth"]) ** 2
    assert (row.row, row.of, row.share) == (17, "human", pytest.approx(errors[17] / errors.sum()))
    assert "Row 17 dominates" in str(result)


def test_a_flipped_outcome_is_pointed_out(events):
    assert "flipped" not in str(audit(events))
    result = audit(events.assign(truth=1 - events["truth"]))
    assert "may be flipped" in str(result) and "may be flipped" in result.to_html()


def test_people_who_saw_the_ai_are_compared_with_the_rule(sales):
    untested = "Showing them the AI is another thing"
    assert untested in audit(sales).to_html()
    sales["later"] = ((sales["human"] + sales["ai_good"]) / 2).mask(sales["item"] < 1000)
    result = audit(sales, assisted="later")
    seen = result.backtest.assisted
    assert seen.rows == 2000 and seen.rule_over_assisted.low > 0.7
    assert seen.scores["assisted"].loss.estimate == pytest.approx(
        ((sales["later"] - sales["truth"]) ** 2).mean()
    )
    assert untested not in result.to_html() and "the rule does better" in str(result)


def test_the_reliability_bins_are_scikit_learns(events):
    from sklearn.calibration import calibration_curve

    events["human"] += 1e-6 * (events["human"] < 1)  # off the bins' edges
    bins = audit(events).backtest.reliability["human"]
    observed, said = calibration_curve(events["truth"], events["human"], n_bins=10)
    np.testing.assert_allclose([(each.observed, each.forecast) for each in bins], np.c_[observed, said])


def test_the_examples_are_what_the_rule_gives(sales, events):
    for result in (audit(sales), audit(events)):
        assert len(result.examples) == 5
        for example in result.examples:
            assert (
                result.rule.predict([example.human] * len(example.ai), example.ai).tolist() == example.result
            )


def test_row_order_units_and_repeats_within_an_item_change_nothing(sales):
    def figures(table):
        best = audit(table, ai="ai_good").best
        return [*best.gain_share_bounds, *vars(best.record.comparison.gain).values()]

    scaled = sales.assign(**{name: 1000 * sales[name] for name in ("truth", "human", "ai_good")})
    for changed in (sales.sample(frac=1, random_state=0), scaled, pd.concat([sales] * 3)):
        assert figures(changed) == pytest.approx(figures(sales))


def test_a_ready_table_is_audited_like_its_frame(sales):
    table = Forecasts.of(sales["truth"], sales["human"], sales[["ai_echo", "ai_good"]], cluster=sales["item"])
    result = audit(table)
    assert result.best.gain_bounds == pytest.approx(audit(sales).best.gain_bounds)
    np.testing.assert_allclose(result.rule.apply(sales)["combined"], result.rule.forecast(table))
    with pytest.raises(InputError, match="`time` says how to read"):
        audit(table, time="week")


def test_every_setting_is_a_keyword_and_a_mistyped_one_names_itself(sales):
    keywords = inspect.signature(audit).parameters
    for field in (*fields(Layout), *(each for each in fields(Settings) if each.repr)):
        assert field.name == "issued" or keywords[field.name].default == field.default
    with pytest.raises(TypeError, match="clustr"):
        audit(sales, clustr="item")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": 0.3}, "needs a `threshold`"),
        ({"threshold": 0}, "`cost`"),
        ({"cost": 0.3, "threshold": 99}, "one side"),
        ({"alpha": 0.9}, "`alpha`"),
        ({"loss": "huber"}, "`loss` is one of"),
        ({"loss": "log"}, "yes/no"),
        ({"method": "linear", "loss": "absolute"}, "squared error"),
        ({"current": "ai"}, "the one AI"),
        ({"ai": "nope"}, "no column 'nope'"),
        ({"delta": 50}, "No covariance matrix"),
    ],
)
def test_a_wrong_option_names_itself_as_a_keyword(sales, options, message):
    with pytest.raises(InputError, match=message) as error:
        audit(sales, **options)
    assert "--" not in str(error.value)


def with_a_new_ai(table, name):
    return pd.concat([table[:2000].assign(**{name: np.nan}), table[2000:].assign(truth=np.nan)])


def test_an_ai_with_no_outcomes_is_judged_on_stated_beliefs(sales):
    table, past, new = with_a_new_ai(sales, "ai_good"), sales[:2000], sales[2000:]
    with pytest.raises(InputError, match="`delta` or `gamma`"):
        audit(table, ai="ai_good")
    assert list(audit(table).skipped) == ["ai_good"]
    result = audit(table, gamma=0.2, scale="correlation", cost=0.3, threshold=0)
    rule = rule_from_beliefs(
        past["truth"], past["human"], new["human"], new["ai_good"], gamma=0.2, scale="correlation"
    )
    assert result["ai_good"].ai_weight == pytest.approx(rule.ai_weight) != 0
    assert (result["ai_good"].basis, result["ai_echo"].basis) == ("beliefs", "outcomes")
    assert "If your stated beliefs hold" in str(result) and "No outcome was used" in result.to_html()
    errors = [
        np.mean((each.predict(new["human"], new["ai_good"]) - new["truth"]) ** 2)
        for each in (result.rule, rule)
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.02)


def test_beliefs_bring_no_untested_recalibration_with_them():
    human, seen, surprise = signals(3000, 3)
    table = with_a_new_ai(
        pd.DataFrame({"truth": human + seen + surprise, "human": human, "ai": human + seen}), "ai"
    )
    weak, strong = (audit(table, delta=delta, cost=0.1, threshold=0) for delta in (0.5, 1.8))
    assert (weak.recommendation, weak.best.verdict) == ("no change", "not enough evidence")
    assert weak.rule.predict([0.7], [3.0]).tolist() == [0.7] and weak.rule.ais == []
    assert weak.rule.policy.uses == ["[people]"]
    assert strong.recommendation == "combine" and strong.rule.predict([0.7], [np.nan]).tolist() == [0.7]


DEGENERATE = {
    "one row": lambda t: t.head(1),
    "two rows": lambda t: t.head(2),
    "one cluster": lambda t: t.assign(cluster="all"),
    "constant outcome": lambda t: t.assign(truth=1),
    "constant AI": lambda t: t.assign(ai=0.5),
    "copied human": lambda t: t.assign(ai=t["human"]),
    "perfect human": lambda t: t.assign(human=t["truth"]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", DEGENERATE)
def test_a_degenerate_table_gets_a_reason_and_no_nan(events, case):
    result = audit(DEGENERATE[case](events.assign(topic=["a", "b"] * 400)))
    (found,) = json.loads(result.to_json())["forecasters"]
    assert found["ai_weight"] == 0 and found["reason"]
    assert "nan" not in (str(result) + result.to_html()).lower()


@pytest.mark.parametrize(("name", "ais", "clusters"), [("brainbench", 15, 300), ("house_prices", 2, 240)])
def test_real_tables_need_no_options_and_the_rule_loses_to_neither_side(name, ais, clusters):
    path = find_mirror().parent / "tables" / f"{name}.csv"
    if not path.exists():
        pytest.skip(f"{name}.csv is not beside the mirror")
    result = audit(path)
    assert [(found.verdict, found.clusters) for found in result.forecasters] == [("use it", clusters)] * ais
    errors = {name: each.loss.estimate for name, each in result.backtest.comparison.scores["squared"].items()}
    assert errors["rule"] <= 1.01 * min(errors["human"], errors["ai"])
