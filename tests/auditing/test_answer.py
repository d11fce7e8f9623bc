"""The one answer: no page contradicts itself, and its figures can be worked out by hand."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from pytest import approx
from scipy import stats
from scipy.special import expit, softmax

from complementarity import audit
from complementarity.display.rendering import percent

KINDS = ("amounts", "series", "chances", "calls", "labels", "class chances")


def random_audit(seed):
    """Of each kind in turn. The AI ranges from useless to strong, and the table from tiny to ample."""
    random = np.random.default_rng(seed)
    kind, rows = KINDS[seed % len(KINDS)], int(random.choice([24, 120, 480]))
    skill, bias = random.choice([0, 0.4, 1.5]), random.choice([0, 1])
    seen, unseen, slip, noise = random.normal(size=(4, rows, 3))
    signal, human, ai = seen + unseen, seen + 0.5 * slip + bias, skill * unseen + 0.5 * noise
    table, options = pd.DataFrame({"item": range(rows), "segment": random.choice(["a", "b"], rows)}), {}
    if kind in ("amounts", "series"):
        table = table.assign(truth=signal[:, 0], human=human[:, 0], ai=ai[:, 0] + seen[:, 0])
        options = [{}, {"loss": "absolute"}, {"cost": 0.2, "threshold": 0}, {"method": "ols"}][seed // 6 % 4]
    elif kind in ("chances", "calls"):
        said = expit(human[:, 0]) if kind == "chances" else (human[:, 0] > 0) * 1
        truth = (random.random(rows) < expit(2 * signal[:, 0])) * 1
        table = table.assign(truth=truth, human=said, ai=expit(ai[:, 0]))
        options = [{}, {"cost": 0.3}, {"current": "ai"}, {"method": "best_guess"}][seed // 6 % 4]
    else:
        names = np.array(["cat", "dog", "fox"])
        table["truth"] = names[signal.argmax(axis=1)]
        for side, values in {"human": human, "ai": ai}.items():
            if kind == "labels":
                table[side] = names[values.argmax(axis=1)]
            else:
                table[[f"{side}_{name}" for name in names]] = softmax(values, axis=1)
    if kind == "series":
        table = table.drop(columns=["item", "segment"]).assign(week=table.item // 4, series=table.item % 4)
        table[["truth", "human", "ai"]] = table[["truth", "human", "ai"]].mul(10.0**table.series, axis=0)
    if seed % 7 == 0 and not options and "ai" in table:
        table = table.drop(columns="ai")
    return audit(table, **options)


@pytest.mark.parametrize("seed", range(48))
def test_no_page_contradicts_itself(seed):
    result = random_audit(seed)
    answer, compared, tally = result.answer, result.backtest.comparison, result.backtest.tally
    page, summary = BeautifulSoup(result.to_html(), "html.parser"), str(result)
    facts = [*answer.warnings, *answer.changes, *answer.certainty, *answer.next_steps]
    told, gain = " ".join([answer.headline, *facts]), answer.gain

    assert page.h1.text == answer.headline == json.loads(result.to_json())["answer"]["headline"]
    assert all(fact in summary and fact.replace("`", "") in page.text for fact in facts)
    assert answer.certainty and answer.next_steps
    assert not re.search(r"\b(nan|inf|n/a|None)\b", told)

    # Above the details there is one measure, and the rule has one gain in it.
    above = page.find(id="answer").text + page.find(id="comparison").text
    named = re.findall(r"today's (\w+ error|\w+ loss|wrong \w+|cost of wrong \w+)", above)
    assert set(named) == {answer.measure}
    assert set(re.findall(r"(?:that removes|the rule removed) (\S+%)", told)) <= {percent(gain.estimate)}

    is_adopted = answer.action == "adopt"
    assert is_adopted == ("complementarity apply" in told)
    is_kept = answer.headline.startswith(("No change", "Do not", "Keep today's"))
    assert is_adopted != (is_kept or "before you change any call" in answer.headline)
    if is_adopted:
        assert gain.high >= 0 and gain.estimate > -0.05
        assert (gain.estimate <= 0) == ("expect little" in answer.headline)
    if not is_adopted or gain.estimate <= 0:
        assert "use it" not in [each.text for each in page.select(".verdict")]
    if result.rule.rule.classes and is_adopted and not result.overall.rule.changes_labels:
        assert "changes no label" in answer.headline
    if is_adopted and tally.catches_less:
        assert "sensitivity falls" in answer.headline

    # A choice that plainly does better than the advice is owned up to.
    ahead = [each.gain for each in compared.scores[compared.measure].values()]
    if ahead := [each for each in ahead if each.low > max(gain.estimate, 0) + 0.01]:
        least = max(each.estimate for each in ahead)
        owned = [each.gain.estimate for each in compared.scores[compared.measure].values()]
        assert any(f"removed {percent(each)}" in told for each in owned if each >= least)
        assert not answer.headline.startswith("No change") or "leans towards" in answer.headline
        assert "nothing points" not in told

    for groups in result.backtest.breakdowns:
        assert groups.helped == sum(each.gain.low > 0 for each in groups.listed)
        assert groups.hurt == sum(each.gain.high < 0 for each in groups.listed)
    if "review=" in told:
        curve = result.overall.record.review
        assert curve.errors["triage"][curve.shares.index(curve.enough)] < curve.today


def noisy_calls(rows=3000):
    random = np.random.default_rng(0)
    truth = (random.random(rows) < 0.5) * 1
    human = np.where(random.random(rows) < 0.3, 1 - truth, truth)
    return pd.DataFrame({"item": range(rows), "truth": truth, "human": human, "ai": random.random(rows)})


def test_scoring_bare_calls_as_probabilities_is_no_gain():
    result = audit(noisy_calls())
    assert result.backtest.comparison.gain.estimate == approx(1 - 0.7, abs=0.03)  # 0.3 falls to 0.3 × 0.7
    answer = result.answer
    assert (answer.action, answer.measure, answer.gain.estimate) == ("keep", "wrong calls", 0)
    assert answer.headline.startswith("Keep today's calls") and "%" not in answer.headline


def test_with_a_cost_the_gain_and_the_counts_are_those_of_the_decisions():
    table = noisy_calls()
    result = audit(table.assign(ai=expit(4 * table.ai - 3 + 2 * table.truth)), cost=0.2)
    today, rule = (getattr(result.best.decisions.held_out, name) for name in ("today", "rule"))
    before, after = (0.8 * each.false_negatives + 0.2 * each.false_positives for each in (today, rule))
    assert result.answer.gain.estimate == approx(1 - after / before)
    assert f"catches {rule.true_positives - today.true_positives} more" in result.answer.changes[0]
    assert f"{rule.false_positives - today.false_positives} more false alarms" in result.answer.changes[0]


def test_calls_that_catch_less_are_not_advised_until_a_cost_is_stated():
    random = np.random.default_rng(0)
    truth = (random.random(3000) < 0.1) * 1
    human = (random.random(3000) < 0.2 + 0.7 * truth) * 1
    table = pd.DataFrame({"item": range(3000), "truth": truth, "human": human})
    answer = audit(table.assign(ai=expit(random.normal(size=3000) + truth))).answer
    assert answer.action == "wait" and "sensitivity falls" in answer.headline
    assert len(answer.next_steps) == 1 and "`cost`" in answer.next_steps[0]


def test_thin_evidence_says_which_way_it_leans_and_how_to_settle_it():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 9))
    table = pd.DataFrame({"truth": truth, "human": truth + slip, "ai": truth + 0.1 * noise})
    answer, guess = audit(table).answer, audit(table, method="best_guess").answer
    assert answer.action == "wait" and "leans towards using ai" in answer.headline
    assert answer.best_guess_gain == guess.gain
    assert "waiting forgoes" in " ".join(answer.certainty) and "plan" in answer.next_steps[0]


def test_a_group_counts_as_helped_only_if_its_interval_says_so():
    """The AI is a little better for everyone, but each person has too few rows for most to show it."""
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 600))
    table = pd.DataFrame({"item": range(600), "person": np.arange(600) % 50, "truth": truth})
    result = audit(table.assign(human=truth + slip, ai=truth + noise), method="ols")
    (people,) = result.backtest.breakdowns
    assert (people.every.gain > 0).sum() > 45 > 30 > people.helped > 0


def test_a_groups_interval_is_the_wider_of_a_paired_t_interval_and_the_delta_methods():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 200))
    table = pd.DataFrame({"item": range(200), "segment": ["a", "b"] * 100, "truth": 9 * truth})
    result = audit(table.assign(human=table.truth + slip, ai=table.truth + slip + 0.1 * noise))
    (segments,) = result.backtest.breakdowns
    before, after = slip[::2] ** 2, (slip + 0.1 * noise)[::2] ** 2
    gain = 1 - after.sum() / before.sum()
    reach = stats.t.ppf(0.975, 99) * max(stats.sem(before - after), stats.sem((1 - gain) * before - after))
    assert segments.of == "ai"
    assert segments.every.loc["a", ["low", "high"]].tolist() == approx(
        gain + np.array([-1, 1]) * reach / before.mean()
    )


def test_the_table_of_classes_shows_a_rare_one_that_people_get_wrong():
    names = np.array([f"kind_{letter}" for letter in "abcdefghijklmn"])
    truth = np.append(np.arange(520) % 13, [13] * 10)
    table = pd.DataFrame({"truth": names[truth], "human": names[truth % 13], "ai": names[truth % 13]})
    rows = BeautifulSoup(audit(table).to_html(), "html.parser").select("#labels tr")
    assert [cell.text for cell in rows[2]("td")][:3] == ["kind_n", "10", "100%"]


def test_review_counts_each_series_on_its_own_scale():
    """People add much in the small series and little in the large one, which holds nearly all the error."""
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 1200))
    is_large = np.arange(1200) % 4 > 0
    size = np.where(is_large, 1000, 1)
    table = pd.DataFrame({"week": np.arange(1200) // 4, "series": np.arange(1200) % 4, "truth": size * truth})
    human, ai = truth + slip * np.where(is_large, 1, 0.5), truth + noise * np.where(is_large, 0.3, 3)
    result = audit(table.assign(human=size * human, ai=size * ai), method="certified")
    marked = result.rule.apply(table.assign(ai=size * ai).drop(columns="truth"), review=0.25)["review"]
    assert (marked == ~is_large).mean() > 0.9


def test_a_rule_that_passes_its_test_but_does_harm_on_later_periods_is_withdrawn():
    """The people were erratic at first and have been sharp since, so shrinking their forecasts now hurts."""
    truth, slip = np.random.default_rng(0).normal(size=(2, 3000))
    week = np.arange(3000)
    human = truth + slip * np.where(week < 1000, 2, 0.1)
    table = pd.DataFrame({"week": week, "truth": truth, "human": human})
    result = audit(table, method="certified")
    assert (result.recommendation, result.answer.action) == ("no change", "keep")
    assert "did harm on held-out rows" in str(result)
    assert result.rule.apply(table)["combined"].tolist() == human.tolist()


def test_a_class_that_the_rule_gives_up_is_named():
    """People call the rare class far too often, so it pays never to call it."""
    random = np.random.default_rng(0)
    truth = random.choice(["cat", "dog", "fox"], 4000, p=[0.48, 0.48, 0.04])
    human = np.where(random.random(4000) < 0.3, "fox", truth)
    answer = audit(pd.DataFrame({"truth": truth, "human": human}), classes=True).answer
    (warning,) = answer.warnings
    assert answer.action == "adopt"
    assert f"{(truth == 'fox').sum()} cases of 'fox'" in warning and "from 0% to 100%" in warning


def test_segments_of_a_yes_no_outcome_have_one_table():
    table = noisy_calls()
    table = table.assign(ai=expit(4 * table.ai - 3 + 2 * table.truth), segment=["a", "b", "c"] * 1000)
    result = audit(table)
    page = result.to_html()
    assert 'id="subgroups-segment"' in page and "<th>Segment</th>" not in page
    assert [fact for fact in result.answer.changes if "segments" in fact] == [
        "Of 3 segments, none is shown to be hurt. A small one could be."
    ]


def test_the_ai_gets_no_credit_for_what_recalibrating_does():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 2000))
    table = pd.DataFrame({"truth": truth, "human": truth + slip, "ai": truth + noise})
    told = " ".join(audit(table.assign(human=table.human + 3)).answer.changes)
    assert "Most of the gain can be had without ai" in told
    seen = table.assign(truth=truth + slip, human=truth, ai=slip + 0.3 * noise)
    assert "Most of the gain" not in " ".join(audit(seen).answer.changes)
