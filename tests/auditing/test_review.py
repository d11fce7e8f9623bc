import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from complementarity import InputError, audit, load_rule


def cases(rows, seed=0):
    """People know something only in the segment "hard", where the AI is no less confident than elsewhere."""
    random = np.random.default_rng(seed)
    seen, unseen = 1.5 * random.normal(size=(2, rows))
    segment = np.where(random.random(rows) < 0.2, "hard", "easy")
    unseen *= 2 * (segment == "hard")
    truth = (random.random(rows) < expit(seen + unseen)) * 1
    columns = {"segment": segment, "truth": truth, "human": expit(unseen), "ai": expit(seen)}
    return pd.DataFrame({"item": range(rows)} | columns)


@pytest.fixture(scope="module")
def audited():
    return audit(cases(4000))


def test_the_curve_beats_least_confidence_where_doubt_is_not_what_people_remove(audited):
    curve = audited.best.record.review
    triage, least_confident, random = (curve.errors[way] for way in ("triage", "least_confident", "random"))
    assert triage[20] < min(least_confident[20], random[20])
    assert curve.enough <= 0.25
    assert random == approx(np.linspace(triage[0], triage[-1], 101))
    assert curve.over_random[0.2].estimate == approx(random[20] - triage[20])
    assert "Which cases need a person?" in audited.to_html()


def test_the_curve_foretells_what_new_cases_give(audited):
    new = cases(20_000, seed=1)
    marked = audited.rule.apply(new.drop(columns=["human", "truth"]), review=0.2)["review"] == 1
    combined = audited.rule.apply(new.assign(human=new.human.where(marked)))["combined"]
    assert marked.sum() == 4000
    assert np.mean((combined - new.truth) ** 2) == approx(
        audited.best.record.review.errors["triage"][20], rel=0.06
    )


def test_the_choice_ignores_what_people_said(audited):
    new = cases(200, seed=1)
    tables = (new, new.assign(human=1 - new.human), new.assign(human=np.nan))
    first, *others = (audited.rule.apply(table, review=0.1)["review"] for table in tables)
    assert all(first.equals(other) for other in others)


def test_the_command_marks_a_file_with_no_human_forecasts(audited, command):
    audited.save("saved")
    new = cases(100, seed=1).drop(columns=["human", "truth"])
    new.assign(ai=new.ai.mask(new.item == 7)).to_csv("new.csv", index=False)
    assert "review: 10" in command("apply", "saved", "new.csv", "--review", 0.1).stdout
    written = pd.read_csv("new-combined.csv")
    assert written.review[7] == 1
    assert set(written.query("review == 1 and item != 7").segment) == {"hard"}
    assert written.combined.notna().sum() == 99
    assert "such as 0.1" in command("apply", "saved", "new.csv", "--review", 10).stderr
    assert load_rule("saved").recommended.triage == audited.rule.recommended.triage


def test_of_quantities_people_get_those_where_they_add_most():
    random = np.random.default_rng(0)
    size = random.lognormal(4, 1, 2000)
    truth = size * random.lognormal(0, 0.3, 2000)
    table = pd.DataFrame({"truth": truth, "human": truth * random.lognormal(0, 0.3, 2000), "ai": size})
    result = audit(table)
    assert "least_confident" not in result.best.record.review.errors
    marked = result.rule.apply(table[["ai"]], review=0.1)["review"] == 1
    assert size[marked].min() > np.quantile(size, 0.8)


def test_a_rule_with_no_ai_leaves_no_case_to_it(sales):
    table = sales.drop(columns="ai_good")
    with pytest.raises(InputError, match="uses no AI, so every case needs one"):
        audit(table).rule.apply(table, review=0.1)
