"""Table 2: leave one topic out, for each forecaster of a study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from replication.analysis import shift, transfer
from replication.analysis.clusters import with_clusters

COLUMNS = list(dict.fromkeys(["study", "forecaster", *shift.COLUMNS, *transfer.COLUMNS]))


def table_2(
    study: str,
    table: pd.DataFrame,
    found_topics: pd.DataFrame | None,
    split_by: str,
    settings: Mapping[str, Any],
    alpha: float,
) -> pd.DataFrame:
    parts = [
        shift.leave_one_topic_out(rows, split_by, **settings)
        .merge(transfer.transfer(rows, alpha), on="topic", how="left")
        .assign(study=study, forecaster=forecaster)
        for forecaster, rows in with_topics(table, found_topics)
    ]
    return stacked(parts, COLUMNS)


def table_2_by_seed(
    study: str,
    table: pd.DataFrame,
    found_topics: pd.DataFrame | None,
    split_by: str,
    settings: Mapping[str, Any],
) -> pd.DataFrame:
    """The paper's columns of Table 2 under each of BERTopic's seeds. Other topics have no seeds."""
    parts = [
        shift.leave_one_topic_out(rows, split_by, **settings).assign(
            study=study, forecaster=forecaster, seed=int(column.removeprefix("seed_"))
        )
        for column in ([] if found_topics is None else found_topics.filter(regex="^seed_"))
        for forecaster, rows in with_topics(table, found_topics, column)
    ]
    return stacked(parts, ["study", "forecaster", "seed", *shift.COLUMNS])


def with_topics(
    table: pd.DataFrame, found_topics: pd.DataFrame | None, column: str = "topic"
) -> list[tuple[str, pd.DataFrame]]:
    """Each forecaster's rows. A study's own topics come first. With BERTopic's, its outliers are left out."""
    if "topic" not in table and found_topics is not None:
        topics = found_topics[["item"]].assign(topic=found_topics[column])
        table = table.merge(topics.dropna().drop_duplicates("item"), on="item")
    if not {"human", "topic"} <= set(table):  # a study of classes has no `human`
        return []
    forecasters = with_clusters(table).groupby("forecaster", sort=False)
    return [(name, rows) for name, rows in forecasters if rows["topic"].notna().any()]


def stacked(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
