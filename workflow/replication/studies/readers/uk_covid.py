"""A crowd's members against EpiNow2, on the UK's COVID-19 cases and deaths (Bosse et al.; JHU CSSE).

The forecasts are the medians of weekly counts.
"""

from pathlib import Path

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies.reading import Files, drop, is_in, renumbered

WEEK = ["series", "target_end_date"]
FORECAST = [*WEEK, "forecast_date"]


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    model_file, truth_file = files["epinow2.csv"], files["truth.csv"]
    model, truth = medians(model_file, ledger), with_series(pd.read_csv(truth_file))
    model = drop(model, model_file, ledger, {"repeated row": model.duplicated()})
    crowds = []
    for date, file in files.named("crowd_").items():
        rows = medians(file, ledger).assign(forecast_date=date)  # its own column has the day of each answer
        reasons = {"no outcome": ~is_in(rows, truth, WEEK), "no AI forecast": ~is_in(rows, model, FORECAST)}
        crowds.append(drop(rows, file, ledger, reasons))
    rows = pd.concat(crowds)
    model = drop(model, model_file, ledger, {"no human forecast": ~is_in(model, rows, FORECAST)})
    truth = drop(truth, truth_file, ledger, {"no forecast": ~is_in(truth, rows, WEEK)})
    rows = rows.merge(model[[*FORECAST, "prediction"]], validate="many_to_one")
    rows = rows.merge(truth[[*WEEK, "true_value"]], validate="many_to_one")
    return rows[["series", "horizon"]].assign(
        item=rows.series + "@" + rows.target_end_date + "/" + rows.horizon.astype(str),
        forecaster="epinow2",
        truth=rows.true_value,
        human=rows.value,
        ai=rows.prediction,
        time=rows.target_end_date,
        person=renumbered(rows.forecaster_id),
        block=rows.target_end_date,
    )


def medians(file: Path, ledger: Ledger) -> pd.DataFrame:
    rows = with_series(pd.read_csv(file))
    reasons = {"another country": rows.location != "GB", "not the median": rows["quantile"] != 0.5}
    return drop(rows, file, ledger, reasons)


def with_series(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(series=rows.target_type.str.lower())
