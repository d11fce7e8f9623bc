"""The market against LLM systems that forecast before the questions resolved (ForecastBench).

The human forecast is the price on the due date. The question set's price is up to ten days older, and would
credit a model for news that the market had too.

The items are the resolved markets of eight rounds.
"""

from pathlib import Path

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies import rounds
from replication.studies.reading import Files, drop


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    return pd.concat(read_round(files, file, ledger) for file in files.matching("resolutions.json"))


def read_round(files: Files, resolutions_file: Path, ledger: Ledger) -> pd.DataFrame:
    """A team's model changes between rounds, so the forecaster is the team, and `model` is kept beside it."""
    round_ = resolutions_file.parent.name
    resolutions = rounds.read_resolutions(resolutions_file, ledger)
    tables = []
    for file in files.matching(f"{round_}/*_*.json"):
        content = rounds.read_json(file)
        team = file.stem.partition("_")[2]
        rows = rounds.usable_forecasts(rounds.ForecastSet(team, file, round_, content["forecasts"]), ledger)
        reasons = {
            "not a market": ~rows.is_market,
            **rounds.why_unresolved(rows, resolutions),
            "no price on the due date": rows.market_value_on_due_date.isna(),
        }
        tables.append(drop(rows, file, ledger, reasons).assign(forecaster=team, model=content["model"]))
    rows = pd.concat(tables)
    unused = {
        "not a market": ~resolutions.is_market,
        "market is unresolved": ~resolutions.resolved,
        "no forecast": ~resolutions.item.isin(rows.item),
    }
    truth = drop(resolutions, resolutions_file, ledger, unused).set_index("item").truth
    return rows[["cluster", "forecaster", "model"]].assign(
        item=rows.cluster + "@" + round_,
        truth=rows.item.map(truth),
        human=rows.market_value_on_due_date.astype(float),
        ai=rows.forecast,
        time=round_,
        segment=rows.source,
    )
