"""80% intervals on each real study of a quantity, beside MAPIE's split conformal around the same forecasts.

The rule is audited on half of a study and applied to the rest. Over time that is the later half, whose
outcomes come in turn. Otherwise clusters are dealt into halves, and each half is tested once. MAPIE is
calibrated on held-out errors too: those of the audited half's own second half.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from mapie.regression import SplitConformalRegressor
from scoringrules import interval_score
from sklearn.linear_model import LinearRegression

from benchmarks.adaptive import MIRROR
from benchmarks.pilots import FOLDER
from benchmarks.timing import Result
from complementarity import Forecasts, audit
from complementarity.arrays import Floats
from complementarity.auditing.holdout import splits
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table
from replication.studies.loading import load_study

LEVEL = 0.8
SIZES_DIFFER = ("uk_covid", "flusight", "grid_load")


def studies() -> Iterator[tuple[str, Forecasts]]:
    """Each with its first AI. Quantiles give their median."""
    tables = {
        name: load_study(name, MIRROR) for name in ("tess", "imf", "bank_of_england", *SIZES_DIFFER[:2])
    }
    for file, layout in {
        "other/grid_load.csv": Layout(),
        "house_prices.csv": Layout(),
        "other/summeval.csv": Layout(human="human_1", continuous=True),
    }.items():
        tables[(FOLDER / file).stem] = read_table(FOLDER / file, layout).forecasts
    for name, table in tables.items():
        table = table.using(list(table.ai)[:1]).complete().without("topic")
        if table.levels:
            human, ai = (each[:, table.levels.index(0.5)] for each in table.inputs.values())
            table = replace(table, human=human, ai={"ai": ai}, levels=())
        yield name, table


def halves(table: Forecasts) -> list[tuple[Forecasts, Forecasts]]:
    if time := table.labels.get("time"):
        is_early = time.codes < len(time) / 2
        return [(table.take(is_early), table.take(~is_early))]
    return [(table.take(split.train), table.take(split.test)) for split in splits(table, 2)]


def mapie(history: Forecasts, forecast: Floats) -> Floats:
    earlier, later = halves(history)[0]
    as_it_is = LinearRegression().fit([[0], [1]], [0, 1])
    model = SplitConformalRegressor(as_it_is, LEVEL)
    model.conformalize(audit(earlier).rule.forecast(later)[:, None], later.truth)
    return model.predict_interval(forecast[:, None])[1][..., 0].T


def tried(history: Forecasts, later: Forecasts) -> pd.DataFrame:
    forecast, *ours = audit(history).rule.columns(later, LEVEL).values()
    found = {}
    for name, (low, high) in {"ours": ours, "mapie": mapie(history, forecast)}.items():
        found[f"{name}_held"] = (low <= later.truth) & (later.truth <= high)
        found[f"{name}_score"] = interval_score(later.truth, low, high, 1 - LEVEL)
    return pd.DataFrame(found)


def measure() -> Iterator[Result]:
    ratios = {}
    for name, table in studies():
        found = pd.concat(tried(*pair) for pair in halves(table)).mean()
        ratios[name] = found["ours_score"] / found["mapie_score"]
        held = (
            f"{found['ours_held']:.1%} (MAPIE {found['mapie_held']:.1%}), score {ratios[name]:.2f} of MAPIE's"
        )
        miss = 100 * abs(found["ours_held"] - LEVEL)
        yield Result(f"Distance from 80% coverage on {name}: {held}", miss, 4, "the target", 1, "points")
    for which, names, target in [("every study", ratios, 1.0), ("sizes that differ", SIZES_DIFFER, 0.8)]:
        mean = float(np.mean([ratios[name] for name in names]))
        yield Result(f"Interval score, mean over {which}", mean, 1, "MAPIE's", target, "×")
