"""Market prices against frontier models, in ForecastBench rounds that had no superforecasters.

The items, `source/id@round`, are the resolved markets of 2025-10-26 and 2025-11-09. `gpt-5_price` is the
official run, and the others are backtests on 200 of the items. Outcomes come from the resolution sets, since
some in the forecast files are out of date.
"""

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies import rounds
from replication.studies.reading import Files, drop


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    sets = [*map(rounds.read_archived_set, files.matching("llm_*.json")), *rounds.read_official_sets(files)]
    tables = []
    for folder in (file.parent for file in files.matching("questions.json")):
        markets = rounds.resolved_markets(folder, ledger)
        for ai in rounds.sets_of_round(sets, folder.name):
            rows = rounds.usable_forecasts(ai, ledger)
            reasons = {"not a market": ~rows.is_market, "no outcome": ~rows.cluster.isin(markets.cluster)}
            rows = drop(rows, ai.file, ledger, reasons)
            tables.append(markets.merge(rows[["cluster", "forecast"]]).assign(forecaster=ai.forecaster))
    table = pd.concat(tables).rename(columns={"forecast": "ai"})
    return table[["item", "cluster", "forecaster", "truth", "human", "ai"]]
