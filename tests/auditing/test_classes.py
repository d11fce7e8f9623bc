import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import softmax

from complementarity import InputError, audit, load_rule

NAMES = np.array(["cat", "dog", "owl"])


def photos(rows, seed=0):
    random = np.random.default_rng(seed)
    truth, slip = random.integers(3, size=(2, rows))
    human = np.where(random.random(rows) < 0.75, truth, slip)
    ai = pd.DataFrame(
        softmax(2 * (2 * np.eye(3)[truth] + random.normal(size=(rows, 3))), axis=1), columns=NAMES
    )
    labels = {"item": np.arange(rows) + seed * rows, "truth": NAMES[truth], "human": NAMES[human]}
    return pd.DataFrame(labels).join(ai.add_prefix("ai_"))


@pytest.fixture(scope="module")
def audited():
    return audit(photos(2000))


def test_the_audit_counts_wrong_labels(audited):
    table, errors = photos(2000), audited.best.record.labels.errors
    assert errors["human"].estimate == approx((table.truth != table.human).mean())
    assert errors["rule"].high < min(errors["human"].low, errors["ai"].low)
    assert "of today's wrong labels" in str(audited).splitlines()[2]
    assert audited.to_dict()["forecasters"][0]["labels"]["by_class"][0]["name"] == "cat"


def test_the_saved_rule_gives_the_same_labels_and_probabilities(audited, tmp_path):
    audited.save(tmp_path)
    new, saved = photos(50, seed=1), load_rule(tmp_path)
    added, ai = saved.apply(new), new.filter(like="ai_")
    assert (added["combined"] == audited.rule.predict(new.human, ai)).all()
    assert added[[f"combined_{name}" for name in NAMES]].to_numpy() == approx(
        saved.predict_proba(new.human, ai)
    )


def test_audit_apply_and_monitor_as_commands(command):
    photos(2000).to_csv("past.csv", index=False)
    new = photos(2000, seed=1)
    new.to_csv("new.csv", index=False)
    assert command("audit", "past.csv").exit_code == command("apply", "past-audit", "new.csv").exit_code == 0
    assert (pd.read_csv("new-combined.csv")["combined"] != new.truth).mean() < 0.08
    assert "helping" in command("monitor", "past-audit", "new.csv").stdout.lower()


def test_labels_with_confidences_and_over_time():
    table = photos(1500)
    ai = table.filter(like="ai_").to_numpy()
    table = table[["truth", "human"]].assign(ai=NAMES[ai.argmax(axis=1)], ai_confidence=ai.max(axis=1))
    result = audit(table.assign(week=np.arange(1500) // 30))
    assert result.recommendation == "combine"
    assert "The gain over time" in result.to_html()


def test_a_label_stays_text_on_the_page():
    table = photos(300)[["item", "truth", "human"]].replace("cat", "<script>")
    page = audit(table.assign(ai=table.truth.where(table.item % 3 > 0, "dog"))).to_html()
    assert "&lt;script&gt;" in page and "<script>" not in page


@pytest.mark.parametrize("rows", [6, 15])
def test_too_few_rows_keep_the_peoples_labels(rows):
    result = audit(photos(rows))
    assert (result.rule.apply(photos(99, seed=1)).eval("combined == human")).all()
    assert "How often is the label wrong?" in result.to_html()


def test_a_cost_is_refused():
    with pytest.raises(InputError, match="one of several classes"):
        audit(photos(50), cost=0.3)
