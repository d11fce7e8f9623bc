"""IMF staff against two models, on the G7's growth and inflation (Becker, Krüger and Schienle 2024).

The truth is the figure published in the autumn after the target year. The horizon counts the years to that
figure, from 1 to 2.5. The models are an AR and a BVAR.
"""

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies.reading import Files, drop

STAFF = "IMF"
MODELS = ["ar", "bvar"]
KEY = ["country", "target", "target_year", "horizon"]


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    file = files["point_forecasts.csv"]
    rows = pd.read_csv(file)
    staff = rows[rows.source == STAFF].set_index(KEY)
    rows = rows.join(pd.DataFrame({"truth": staff.tv_1, "human": staff.prediction}), on=KEY)
    models = rows.prediction.where(rows.source.isin(MODELS)).groupby([rows[name] for name in KEY])
    reasons = {
        "another model": ~rows.source.isin([STAFF, *MODELS]),
        "no outcome yet": rows.truth.isna(),
        "no human forecast": rows.human.isna(),
        "no forecast by both models": models.transform("count") < len(MODELS),
    }
    rows = drop(rows, file, ledger, reasons).query("source != @STAFF")
    series = rows.country + "/" + rows.target
    horizon = (
        rows.horizon + 1
    )  # the source counts from the target year's autumn; `tv_1` comes out a year later
    return rows[["truth", "human"]].assign(
        item=series + "@" + rows.target_year.astype(str) + "/" + horizon.astype(str),
        forecaster=rows.source,
        ai=rows.prediction,
        time=rows.target_year,
        series=series,
        horizon=horizon,
        block=rows.target_year,
    )
