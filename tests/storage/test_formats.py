"""The saved rule, in each version of its format."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from complementarity import InputError, audit, load_rule, monitor
from complementarity.example import simulated_study
from complementarity.storage.format import SCHEMA

VERSION_1 = Path(__file__).with_name("rule_version_1.json")
VERSION_2 = Path(__file__).with_name("rules_version_2")


def saved_again(file, folder):
    (folder / "rule.json").write_text(load_rule(file).to_json())
    return load_rule(folder)


def test_a_rule_of_version_1_still_opens_predicts_and_decides(tmp_path):
    """It is 0.1 + 0.8·H + 0.5·clip(A − 0.2 − 0.6·H, ±0.4), and acts where β from 0.3 to 0.7 agrees."""
    for rule in (load_rule(VERSION_1), saved_again(VERSION_1, tmp_path)):
        new = rule.apply(
            pd.DataFrame({"human": [0.5, 0.5, 0.5, 1.0, None], "ai": [0.3, 0.0, None, 1.0, 0.5]})
        )
        np.testing.assert_allclose(new["combined"], [0.4, 0.3, 0.5, 1.0, np.nan])
        assert new["decision"].tolist() == [1, 0, 1, 1, pd.NA]
        assert rule.rule.method == "linear"


@pytest.mark.parametrize("kind", sorted(file.stem for file in VERSION_2.glob("*.csv")))
def test_a_rule_of_version_2_gives_the_forecasts_decisions_and_monitoring_that_it_gave(kind, tmp_path):
    """The files were written by that version from simulated tables, and are never written again."""
    file, watches = VERSION_2 / f"{kind}.json", VERSION_2 / f"{kind}_watches.json"
    expected = pd.read_csv(file.with_suffix(".csv"))
    new = expected.loc[:, :"combined"].drop(columns="combined")
    for rule in (load_rule(file), saved_again(file, tmp_path)):
        applied = rule.apply(new, review=0.25 if "review" in expected else None)
        pd.testing.assert_frame_equal(applied.astype(expected.dtypes), expected, rtol=1e-9)
        for name, old in json.loads(watches.read_text() if watches.exists() else "{}").items():
            watch = monitor(rule, new).to_dict()["watches"][name]
            look = old.pop("last_look")
            assert {key: watch["history"][-1][key] for key in look} == pytest.approx(look)
            assert {key: watch[key] for key in old} == pytest.approx(old)


def test_the_schema_lists_every_field_of_what_is_saved():
    """A new field must be given a key, or it would be lost in silence."""
    for kind, keys in SCHEMA.values():
        assert keys.split() == [field.name for field in fields(kind)]


@pytest.mark.parametrize(
    "options",
    [{}, {"cost": 0.3, "threshold": 0}, {"method": "ols", "cost": 0.3, "threshold": 0}, {"delta": 0.9}],
)
def test_a_saved_rule_is_the_audited_one(tmp_path, options):
    sales = simulated_study()
    result = audit(sales, **options)
    result.save(tmp_path)
    loaded = load_rule(tmp_path)
    assert loaded.to_json() == result.rule.to_json()
    assert loaded.apply(sales).equals(result.rule.apply(sales))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 4'), "version 4"),
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"ai_weight": 0.5', '"ai_weight": NaN'), "damaged"),
        (lambda text: text.replace('"slope": 0.8', '"slope": "steep"'), "damaged"),
        (lambda text: "[]", "not the rule.json"),
    ],
)
def test_a_later_or_damaged_rule_is_refused(tmp_path, change, message):
    (tmp_path / "rule.json").write_text(change(VERSION_1.read_text()))
    with pytest.raises(InputError, match=message):
        load_rule(tmp_path)
