"""Metaculus forecasters against the CDC hub's ensemble, on US influenza admissions (McAndrew et al.; CDC).

The forecasts are the medians of weekly admissions over two seasons, and the truth is the last revision.
"""

from pathlib import Path

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies.reading import Files, drop, is_in

WEEK = ["location", "target_end_date"]
FORECAST = [*WEEK, "target"]


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    truth_file = files["truth.csv"]
    truth = pd.read_csv(truth_file, dtype={"location": str}).rename(columns={"date": "target_end_date"})
    rounds = []
    for people_file, model_file in zip(
        files.matching("*-humanjudgment.csv"), files.matching("*-ensemble.csv"), strict=True
    ):
        people, model = medians(people_file, ledger), medians(model_file, ledger)
        reasons = {
            "no outcome": ~is_in(people, truth, WEEK),
            "no AI forecast": ~is_in(people, model, FORECAST),
        }
        people = drop(people, people_file, ledger, reasons)
        model = drop(model, model_file, ledger, {"no human forecast": ~is_in(model, people, FORECAST)})
        rounds.append(people.merge(model, on=FORECAST, suffixes=("_human", "_ai"), validate="one_to_one"))
    rows = pd.concat(rounds)
    truth = drop(truth, truth_file, ledger, {"no forecast": ~is_in(truth, rows, WEEK)})
    rows = rows.merge(truth[[*WEEK, "value"]], validate="many_to_one")
    horizon = rows.target.str[0]
    return pd.DataFrame(
        {
            "item": rows.location + "@" + rows.target_end_date + "/" + horizon,
            "forecaster": "ensemble",
            "truth": rows.value,
            "human": rows.value_human,
            "ai": rows.value_ai,
            "time": rows.target_end_date,
            "series": rows.location,
            "horizon": horizon.astype(int),
            "block": rows.target_end_date,
        }
    )


def medians(file: Path, ledger: Ledger) -> pd.DataFrame:
    rows = pd.read_csv(file, dtype={"location": str})
    return drop(rows, file, ledger, {"not the median": rows["quantile"] != 0.5})[[*FORECAST, "value"]]
