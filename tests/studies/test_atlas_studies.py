"""The reference values were computed apart from this code."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from mirror import find_mirror
from reference_values import ATLAS

from replication.studies.catalogue import read_catalogue
from replication.studies.forecasts import read_forecasts
from replication.studies.loading import load_study, study_files

CATALOGUE = read_catalogue()
NAMES = [name for name, row in CATALOGUE.items() if not row.in_paper]


@pytest.mark.parametrize(("name", "forecaster"), ATLAS)
def test_reference_values(study, name, forecaster):
    rows = study(name).forecasts.using([forecaster]).complete()
    table = study(name).table.query("forecaster == @forecaster")
    expected = ATLAS[name, forecaster]
    assert (len(rows), table["cluster" if "cluster" in table else "block"].nunique()) == expected[:2]
    signals = np.array([rows.human, rows.only_ai])
    assert ((signals - rows.truth) ** 2).mean(axis=1) == pytest.approx(expected[2:4], rel=5e-5)
    residuals = [sm.OLS(signal, sm.add_constant(rows.truth)).fit().resid for signal in signals]
    correlations = [np.corrcoef(signals - rows.truth)[0, 1], np.corrcoef(residuals)[0, 1]]
    assert correlations == pytest.approx(expected[4:], abs=5e-4)


def test_flusight_has_its_reference_errors(study):
    rows = study("flusight").forecasts
    assert (len(rows), len(rows.labels["time"]), len(rows.labels["series"])) == (6426, 38, 54)
    errors = np.array([rows.human, rows.only_ai]) - rows.truth
    assert (errors**2).mean(axis=1) == pytest.approx([761_038, 429_938], abs=0.5)
    assert np.corrcoef(errors)[0, 1] == pytest.approx(0.850, abs=5e-4)


def test_mmlu_has_its_reference_brier_scores():
    rows = load_study("mmlu", find_mirror())
    assert (len(rows), len(rows.labels["cluster"]), rows.classes) == (2828, 685, ("A", "B", "C", "D"))
    truth = np.eye(4)[rows.truth.astype(int)]
    scores = [((side - truth) ** 2).sum(axis=1).mean() for side in (rows.human, rows.only_ai)]
    assert scores == pytest.approx([0.7631, 0.7146], abs=5e-5)
    assert rows.assisted.sum(axis=1) == pytest.approx(1)


def test_cifar10h_has_its_reference_accuracies_and_one_real_annotator(study):
    rows = study("cifar10h").forecasts
    accuracy = {name: np.mean(ai.argmax(axis=1) == rows.truth) for name, ai in rows.ai.items()}
    assert accuracy == {"densenet": 0.9668, "resnet": 0.9389}
    counts = np.loadtxt(find_mirror() / "cifar10h/resnet.csv", delimiter=",")[:, 1:11]
    chance = counts[np.arange(len(rows)), rows.truth.astype(int)] / counts.sum(axis=1)
    assert chance.mean() == pytest.approx(0.9523, abs=5e-5)
    assert (rows.human.sum(axis=1) == 1).all()
    assert (counts[rows.human == 1] > 0).all()
    standard_error = np.sqrt(np.sum(chance * (1 - chance))) / len(rows)
    assert np.mean(rows.human.argmax(axis=1) == rows.truth) == pytest.approx(0.9523, abs=3 * standard_error)


@pytest.mark.parametrize("name", NAMES)
def test_a_study_is_what_its_row_says_and_survives_its_file(study, name, tmp_path):
    table, rows = study(name).table, study(name).forecasts
    assert table.notna().all(axis=None)
    assert table.groupby("item").truth.nunique().max() == 1
    assert set(rows.labels) == {"item", *CATALOGUE[name].groupings}
    kind = "classes" if rows.classes else "yes/no" if rows.outcomes == (0, 1) else "quantity"
    assert kind == CATALOGUE[name].outcome
    assert "person" not in table or table.person.str.fullmatch(r"person_\d+").all()
    table.to_csv(tmp_path / "study.csv", index=False)
    again = read_forecasts(tmp_path / "study.csv")
    np.testing.assert_array_equal([again.human, *again.ai.values()], [rows.human, *rows.ai.values()])
    np.testing.assert_array_equal(again.truth, rows.truth)


def count_rows(file):
    if file.suffix == ".json":
        content = json.loads(file.read_bytes())
        return len(content.get("forecasts") or content["resolutions"])
    if file.suffix == ".parquet":
        return len(pd.read_parquet(file))
    return len(pd.read_csv(file, header=None if file.parent.name == "cifar10h" else 0))


def distinct(table, *columns):
    return len(table.drop_duplicates(list(columns)))


# For each study and group of files, how many of their rows the table shows.
USED = {
    "markets_live": lambda t: {"*_*.json": len(t), "resolutions.json": distinct(t, "item")},
    "brainbench": lambda t: {"participants.csv": len(t) // 4},
    "mmlu": lambda t: {"responses.csv": len(t), "model.csv": distinct(t, "item")},
    "support": lambda t: {"*": len(t)},
    "chexpert": lambda t: {"*": 7 * distinct(t, "cluster")},
    "cifar10h": lambda t: {"*": len(t)},
    "escape_room": lambda t: {"responses.csv": len(t) // 2, "model_*": distinct(t, "item", "forecaster")},
    "card_game": lambda t: {"*": len(t)},
    "bank_of_england": lambda t: {
        "forecasts.parquet": len(t) + distinct(t, "item"),
        "outturns.parquet": distinct(t, "series", "time"),
    },
    "imf": lambda t: {"*": len(t) + distinct(t, "item")},
    "flusight": lambda t: {"*-*.csv": 2 * len(t), "truth.csv": distinct(t, "series", "time")},
    "uk_covid": lambda t: {
        "crowd_*": len(t),
        "epinow2.csv": distinct(t, "item"),
        "truth.csv": distinct(t, "series", "time"),
    },
}


@pytest.mark.parametrize("name", NAMES)
def test_every_row_of_the_files_is_used_or_counted(study, name):
    dropped = study(name).dropped.groupby("file").rows.sum()
    for pattern, used in USED[name](study(name).table).items():
        files = [file for file in study_files(name, find_mirror()) if file.match(pattern)]
        counted = sum(dropped.get(f"{file.parent.name}/{file.name}", 0) for file in files)
        assert used + counted == sum(map(count_rows, files)), pattern


def test_a_horizon_reaches_back_to_the_last_known_outcome(study):
    """Each of the crowd's forecasts was made on the Monday after the last week that it could see."""
    table = study("uk_covid").table
    mondays = pd.to_datetime(table.time) - pd.to_timedelta(7 * table.horizon - 2, unit="D")
    files = find_mirror().glob("uk_covid/crowd_*")
    assert set(mondays.dt.strftime("crowd_%Y-%m-%d")) == {file.stem for file in files}
    assert study("bank_of_england").table.horizon.min() == study("imf").table.horizon.min() == 1
