"""A study's file in results/forecasts: the library's `Forecasts`, with a row for each AI's forecast.

Each has `item`, `forecaster`, `strategy`, `truth`, `human` and `ai`, and those of `GROUPINGS` that apply.
- With classes, `truth` is a class, and there are columns `human_<class>` and `ai_<class>` of probabilities.
- `assisted` is the person's forecast after seeing the AI's. It is never an input to a rule.
- `time` is the period forecast. At the time of a forecast, outcomes were known up to `time - horizon`.
- `block` stands in for `cluster` where a study of series is counted: the target year, or week.
- An empty `topic` marks a row that belongs to none.

With workflow/ on Python's path, `read_forecasts(file)` reads such a file, and
`replication.studies.loading.load_study("chexpert", "resources/downloads")` reads a study from its downloads.
"""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.forecasts import Forecasts
from complementarity.labels import Labels
from complementarity.ledger import Ledger

LABELS = ["item", "cluster", "forecaster", "strategy"]
SIGNALS = ["truth", "human", "ai"]
COLUMNS = LABELS + SIGNALS
GROUPINGS = ["cluster", "cluster_2", "time", "series", "horizon", "person", "segment"]
TEXT = [*LABELS, "study", "cluster_2", "series", "person", "segment", "topic", "text"]
BASELINE = "baseline"  # the strategy of an archived forecast


def read_csv(path: str | PathLike[str]) -> pd.DataFrame:
    """Any table that the workflow wrote. Labels such as "007" and "NA" stay text, and numbers stay exact."""
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(TEXT, str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",  # a last bit can change a rounded number in a prompt, and so its key
    )
    if "truth" in table and "human" not in table:  # it holds the names of classes
        table["truth"] = pd.read_csv(path, usecols=["truth"], dtype=str, keep_default_na=False).truth
    return table


def read_each(paths: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Tables by the names of their files."""
    return {Path(path).stem: read_csv(path) for path in paths}


def real_baselines(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that count as evidence about AIs as they are: no prompting strategy, and no stand-in."""
    return table[(table["strategy"] == BASELINE) & ~table["stand_in"]]


def read_forecasts(path: str | PathLike[str]) -> Forecasts:
    """A study's file, as `as_forecasts` gives it."""
    return as_forecasts(read_csv(path))


def as_forecasts(table: pd.DataFrame) -> Forecasts:
    """A row for each human forecast, with every forecaster as an AI.

    An AI is NaN where it made no forecast, so `.using([name]).complete()` gives its rows. A strategy other
    than the baseline is an AI of its own, named `forecaster/strategy`.
    """
    classes = (
        () if "human" in table else tuple(c.removeprefix("human_") for c in table if c.startswith("human_"))
    )

    def values(rows: pd.DataFrame, side: str) -> Floats:
        found = rows[side_columns(side, classes)].to_numpy(float)
        return found if classes else found[:, 0]

    roles = [role for role in ["item", *GROUPINGS, "topic"] if role in table]
    names = table.forecaster.where(table.strategy == BASELINE, table.forecaster + "/" + table.strategy)
    same = table.groupby([*roles, *side_columns("human", classes)], dropna=False, sort=False).ngroup()
    repeat = same.groupby([same, names]).cumcount()  # unnamed people may agree about an item
    _, first, row = np.unique(repeat * len(table) + same, return_index=True, return_inverse=True)
    rows = table.iloc[first]
    human = values(rows, "human")
    ai = {}
    for name, positions in table.groupby(names, sort=False).indices.items():
        ai[name] = np.full_like(human, np.nan)
        ai[name][row[positions]] = values(table.iloc[positions], "ai")
    truth = pd.Index(classes).get_indexer(rows.truth) if classes else rows.truth
    if "time" in rows and not pd.api.types.is_numeric_dtype(rows.time):
        rows = rows.assign(time=pd.to_datetime(rows.time, format="ISO8601"))
    return Forecasts(
        np.asarray(truth, float),
        human,
        ai,
        {role: Labels.of(rows[role]) for role in roles},
        classes,
        values(rows, "assisted") if side_columns("assisted", classes)[0] in table else None,
    )


def as_table(forecasts: Forecasts) -> pd.DataFrame:
    """The reverse of `as_forecasts`, for one AI."""
    classes = forecasts.classes
    columns = {role: np.asarray(labels.values()) for role, labels in forecasts.labels.items()}
    columns["truth"] = np.take(classes, forecasts.truth.astype(int)) if classes else forecasts.truth
    for side, values in {
        "human": forecasts.human,
        "ai": forecasts.only_ai,
        "assisted": forecasts.assisted,
    }.items():
        if values is not None:
            columns |= dict(zip(side_columns(side, classes), np.atleast_2d(values.T), strict=True))
    return pd.DataFrame(columns).assign(forecaster=next(iter(forecasts.ai)))


def side_columns(side: str, classes: Sequence[str]) -> list[str]:
    return [f"{side}_{name}" for name in classes] or [side]


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Archived forecasts, with the columns that every study has first."""
    table = table.assign(strategy=BASELINE)
    return table[[column for column in dict.fromkeys([*COLUMNS, *table]) if column in table]]


def dropped_rows(study: str, ledger: Ledger) -> pd.DataFrame:
    """The ledger as a table, for a study's .dropped.csv."""
    entries = [(study, file, reason, rows) for (file, reason), rows in ledger.counts.items()]
    return pd.DataFrame(entries, columns=["study", "file", "reason", "rows"])
