"""The Monetary Policy Committee against the Bank's own models, on four quarterly series.

Levels are rebased between vintages, so they are compared as growth over four quarters within one vintage.

That applies to GDP, prices and earnings; unemployment is a rate. The truth is the first release, and horizon
1 is the vintage's own quarter. The models are an AR, a BVAR and COMPASS.
"""

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies.reading import Files, drop

COMMITTEE = "mpr"
MODELS = {"baseline ar(p) model": "ar", "bvar unconditional": "bvar", "compass unconditional": "compass"}
RATE = "unemp"  # the other variables are levels
KEY = ["variable", "vintage_date", "forecast_horizon"]


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    forecasts_file, outturns_file = files["forecasts.parquet"], files["outturns.parquet"]
    rows, outturns = pd.read_parquet(forecasts_file), pd.read_parquet(outturns_file)
    history = outturns.set_index(KEY).value
    rows["forecast"] = pd.concat(
        in_per_cent(own, history.combine_first(own.set_index(KEY).value)) for _, own in rows.groupby("source")
    )
    outturns = outturns.assign(truth=in_per_cent(outturns, history)).sort_values(
        "vintage_date", kind="stable"
    )
    revised = {
        "not the first release, so at most a base for growth": outturns.duplicated(["variable", "date"])
    }
    outturns = drop(outturns, outturns_file, ledger, revised)
    rows = rows.merge(outturns[["variable", "date", "truth"]], how="left")
    committee = rows[rows.source == COMMITTEE].set_index(KEY).forecast
    rows = rows.join(committee.rename("human"), on=KEY)
    is_model = rows.source.isin(MODELS) & rows.forecast.notna()
    reasons = {
        "another model": ~rows.source.isin([COMMITTEE, *MODELS]),
        "a quarter before the vintage's own": rows.forecast_horizon < 0,
        "no level a year earlier": rows.forecast.isna(),
        "no outcome yet": rows.truth.isna(),
        "no human forecast": rows.human.isna(),
        "no AI forecast": ~is_model.groupby([rows[name] for name in KEY]).transform("any"),
    }
    rows = drop(rows, forecasts_file, ledger, reasons).query("source != @COMMITTEE")
    was_forecast = outturns.set_index(["variable", "date"]).index.isin(
        rows.set_index(["variable", "date"]).index
    )
    drop(outturns, outturns_file, ledger, {"no forecast": ~was_forecast})
    time = rows.date.dt.to_period("Q").dt.start_time.dt.strftime("%Y-%m-%d")
    horizon = (
        rows.forecast_horizon + 1
    )  # the source counts from the vintage's quarter, which is not yet known
    return rows[["truth", "human"]].assign(
        item=rows.variable + "@" + time + "/" + horizon.astype(str),
        forecaster=rows.source.map(MODELS),
        ai=rows.forecast,
        time=time,
        series=rows.variable,
        horizon=horizon,
        block=rows.date.dt.year,
    )


def in_per_cent(rows: pd.DataFrame, levels: pd.Series) -> pd.Series:
    """The rate, or growth on the level four quarters earlier in the same vintage."""
    earlier = rows[KEY].assign(forecast_horizon=rows.forecast_horizon - 4).join(levels, on=KEY).value
    return 100 * rows.value.where(rows.variable == RATE, rows.value / earlier - 1)
