"""The saved rule, in each version of its format, and the audit's folder."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from complementarity import InputError, audit, load_rule

VERSION_1 = Path(__file__).with_name("rule_version_1.json")
VERSION_2 = Path(__file__).with_name("rules_version_2")
FILES = {"report.html", "audit.json", "rule.json"}


def test_a_rule_of_version_1_still_opens_predicts_and_decides(tmp_path):
    """It is 0.1 + 0.8·H + 0.5·clip(A − 0.2 − 0.6·H, ±0.4), and acts where β from 0.3 to 0.7 agrees."""
    (tmp_path / "rule.json").write_text(load_rule(VERSION_1).to_json())
    for rule in (load_rule(VERSION_1), load_rule(tmp_path)):
        new = rule.apply(
            pd.DataFrame({"human": [0.5, 0.5, 0.5, 1.0, None], "ai": [0.3, 0.0, None, 1.0, 0.5]})
        )
        np.testing.assert_allclose(new["combined"], [0.4, 0.3, 0.5, 1.0, np.nan])
        assert new["decision"].tolist() == [1, 0, 1, 1, pd.NA]
        assert rule.rule.method == "linear"


@pytest.mark.parametrize("kind", ["series", "yes_no", "classes", "beliefs"])
def test_a_rule_of_version_2_opens_whole_and_gives_what_it_gave(kind):
    """The files were written by that version from simulated tables, and are never written again."""
    file = VERSION_2 / f"{kind}.json"
    rule, expected = load_rule(file), pd.read_csv(file.with_suffix(".csv"))
    assert json.loads(rule.to_json())["rules"] == json.loads(file.read_text())["rules"]
    new = expected.loc[:, :"combined"].drop(columns="combined")
    pd.testing.assert_frame_equal(rule.apply(new).astype(expected.dtypes), expected, rtol=1e-9)


@pytest.mark.parametrize(
    "options",
    [{}, {"cost": 0.3, "threshold": 0}, {"method": "ols", "cost": 0.3, "threshold": 0}, {"delta": 0.9}],
)
def test_a_saved_rule_is_the_audited_one(sales, tmp_path, options):
    result = audit(sales[:600], **options)
    result.save(tmp_path)
    loaded = load_rule(tmp_path)
    assert (loaded.rules, loaded.to_json()) == (result.rule.rules, result.rule.to_json())
    assert loaded.apply(sales).equals(result.rule.apply(sales))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 3'), "version 3"),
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


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("step", ["write_text", "replace"])
def test_a_failure_leaves_the_folder_as_it_was(events, tmp_path, monkeypatch, step):
    audit(events, cost=0.4).save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before, later, real = contents(tmp_path), audit(events[:400]), getattr(Path, step)

    def fail_at_the_rule(path, *arguments, **options):
        if path.name == "rule.json":
            raise OSError("No space left on device")
        return real(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, fail_at_the_rule)
        for folder in (tmp_path, tmp_path / "new")[: 1 + (step == "write_text")]:
            with pytest.raises(OSError, match="No space"):
                later.save(folder)
    assert contents(tmp_path) == before
    later.save(tmp_path)
    assert contents(tmp_path).keys() == FILES | {"notes.txt"}


def test_a_file_of_the_users_is_neither_replaced_nor_removed(events, tmp_path):
    result = audit(events)
    (tmp_path / "changed_decisions.csv").write_text("mine")
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="not written by an audit"):
        result.save(tmp_path)
    assert set(contents(tmp_path).values()) == {b"mine"}
    (tmp_path / "report.html").unlink()
    result.save(tmp_path)
    assert contents(tmp_path).keys() == FILES | {"changed_decisions.csv"}


def test_another_tables_rule_is_replaced_only_if_it_is_named(command, events, sales):
    Path("other").mkdir()
    events[:600].to_csv("t.csv", index=False)
    events[600:].to_csv("other/t.csv", index=False)
    assert command("audit", "t.csv").exit_code == command("audit", "t.csv", "--people", "mean").exit_code == 0
    events.to_csv("t.csv", index=False)  # the same table, grown
    assert command("audit", "t.csv").exit_code == 0

    before = contents(Path("t-audit"))
    sales.to_csv("t.csv", index=False)
    for file in ("other/t.csv", "t.csv"):
        refused = command("audit", file)
        assert refused.exit_code == 1 and "--out" in refused.stderr
    assert contents(Path("t-audit")) == before
    assert command("audit", "t.csv", "--out", "t-audit").exit_code == 0
    assert load_rule("t-audit").name == "ai_good"
