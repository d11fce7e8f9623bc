"""The join of ForecastBench's files that gives the paper's 181 questions and 7,383 forecasts.

An item is a question. Its forecasts for all dates are averaged and scored against its latest resolution, even
where that is only a market's price.

It includes 241 forecasts of unresolved markets and 2,346 for dates in 2027 or later. Compare it with
`forecastbench` to see how far a conclusion depends on the join.
"""

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies import rounds
from replication.studies.readers.forecastbench import forecast_sets
from replication.studies.reading import Files, drop


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    people_file, resolutions_file = files["superforecasters.json"], files["resolutions.json"]
    people = rounds.read_people(people_file, ledger)
    resolutions = rounds.read_resolutions(resolutions_file, ledger)
    unresolved = {"question has no resolution": ~people.cluster.isin(resolutions.cluster)}
    people = drop(people, people_file, ledger, unresolved)
    unused = {
        "no human forecast": ~resolutions.cluster.isin(people.cluster),
        "not the question's latest date": resolutions.cluster.duplicated(keep="last"),
    }
    items = drop(resolutions, resolutions_file, ledger, unused).set_index("cluster")[["truth"]]
    items["human"] = people.groupby("cluster").forecast.mean()
    tables = []
    for ai in forecast_sets(files):
        rows = rounds.usable_forecasts(ai, ledger)
        rows = drop(
            rows, ai.file, ledger, {"no outcome or no human forecast": ~rows.cluster.isin(items.index)}
        )
        means = rows.groupby("cluster").agg(ai=("forecast", "mean"))
        tables.append(items.join(means, how="inner").assign(forecaster=ai.forecaster))
    table = pd.concat(tables).reset_index()
    return table.assign(item=table.cluster)
