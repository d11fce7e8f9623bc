from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import yaml
from mirror import ROOT

from complementarity.errors import InputError
from complementarity.ledger import Ledger
from complementarity.tables.layout import Layout
from replication.studies.forecasts import read_csv, read_forecasts
from replication.studies.own_table import read_own_table


@pytest.fixture
def as_study(tmp_path):
    def write(frame, ledger=None, **options):
        frame.to_csv(tmp_path / "mine.csv", index=False)
        table = read_own_table(tmp_path / "mine.csv", Layout(**options), ledger or Ledger())
        table.to_csv(tmp_path / "study.csv", index=False)
        return tmp_path / "study.csv"

    return write


def numbers(rows, *columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, len(columns))).round(3), columns=columns)


def test_the_schema_has_every_option_of_the_audits_reading():
    schema = yaml.safe_load((ROOT / "workflow/schemas/own_table.schema.yaml").read_bytes())
    unheeded = {"issued", "weight", "by"}  # no analysis of the workflow would use them
    assert set(schema["properties"]) >= {"table", *(field.name for field in fields(Layout))} - unheeded


def test_a_gap_costs_one_ai_its_row_and_each_text_stays_with_its_row(as_study):
    frame = numbers(30, "truth", "human", "ai_a", "ai_b")
    frame["text"] = [f"about {truth}" for truth in frame.truth]
    frame.loc[3, "ai_a"] = frame.loc[5, "truth"] = np.nan
    ledger = Ledger()
    file = as_study(frame, ledger)

    assert ledger.by_reason() == {
        "ai_a: no outcome yet": 1,
        "ai_a: no AI forecast": 1,
        "ai_b: no outcome yet": 1,
    }
    table = read_csv(file)
    assert list(table.text) == [f"about {truth}" for truth in table.truth]
    assert table.cluster.equals(table.item)
    rows = read_forecasts(file)
    found = pd.DataFrame({"truth": rows.truth, "human": rows.human, **rows.ai}).sort_values("truth")
    np.testing.assert_array_equal(found, frame.drop(index=5, columns="text").sort_values("truth"))


def test_series_keep_their_labels(as_study):
    frame = numbers(60, "truth", "human", "ai").assign(
        when=np.repeat(pd.date_range("2025-01-06", periods=30, freq="7D"), 2),
        what=["007", "NA x"] * 30,
        ahead=2,
        who=["a", "b", "c"] * 20,
        kind=["x"] * 30 + ["y"] * 30,
    )
    rows = read_forecasts(
        as_study(frame, time="when", series="what", horizon="ahead", person="who", segment="kind")
    )
    assert "cluster" not in rows.labels
    for role, column in {
        "time": "when",
        "series": "what",
        "horizon": "ahead",
        "person": "who",
        "segment": "kind",
    }.items():
        assert dict(zip(rows.truth, rows.labels[role].values())) == dict(zip(frame.truth, frame[column]))  # noqa: B905


@pytest.mark.parametrize("names", [["=cat", "dog", "owl"], ["1", "2", "10"]])
def test_classes_survive_the_file(as_study, names):
    frame = pd.DataFrame(np.random.default_rng(0).choice(names, (40, 3)), columns=["truth", "human", "ai"])
    rows = read_forecasts(as_study(frame, classes=True, independent=True))
    assert {name.lstrip("'") for name in rows.classes} == set(names)
    assert rows.truth.min() == 0
    assert np.sum(rows.only_ai.argmax(axis=1) == rows.truth) == np.sum(frame.ai == frame.truth)


def test_a_table_with_no_whole_row_is_refused(as_study):
    frame = numbers(20, "truth", "human", "ai")
    frame.loc[:9, "ai"] = frame.loc[10:, "human"] = np.nan
    with pytest.raises(InputError, match="No row"):
        as_study(frame)
