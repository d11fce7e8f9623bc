"""Leave one topic out beside a pandas and scikit-learn loop, and the cluster bootstrap beside SciPy's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupShuffleSplit

from benchmarks.inputs import forecasts
from benchmarks.timing import Result, best_time
from complementarity.paper.accuracy import accuracy
from replication.analysis.shift import leave_one_topic_out


def topic_loop(table: pd.DataFrame, seeds: int) -> pd.DataFrame:
    def split(rows: pd.DataFrame, share: float, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        sides = next(
            GroupShuffleSplit(1, train_size=share, random_state=seed).split(rows, groups=rows["cluster"])
        )
        signals, truth = rows[["human", "ai"]].to_numpy(), rows["truth"].to_numpy()
        return [(signals[side], truth[side]) for side in sides]

    def mse(model: LinearRegression, signals: np.ndarray, truth: np.ndarray) -> float:
        return np.mean((model.predict(signals) - truth) ** 2)

    rows = []
    for number, (topic, target) in enumerate(table.groupby("topic")):
        source = table[table["topic"] != topic]
        for seed in range(number * 1000, number * 1000 + seeds):
            (train, test), (own, held) = split(source, 0.8, seed), split(target, 0.5, seed)
            outside, inside = LinearRegression().fit(*train), LinearRegression().fit(*own)
            rows.append(
                (topic, mse(outside, *train), mse(outside, *test), mse(outside, *held), mse(inside, *held))
            )
    return pd.DataFrame(rows).groupby(0).agg(["mean", "std"])


def scipy_bootstrap(table: pd.DataFrame) -> object:
    values = table[["truth", "human", "ai"]].to_numpy()
    members = list(table.groupby("cluster").indices.values())

    def statistics(clusters: np.ndarray) -> np.ndarray:
        truth, human, ai = sample = values[np.concatenate([members[cluster] for cluster in clusters])].T
        sigma = np.cov(sample, bias=True)
        given = sigma[1:, 1:] - np.outer(sigma[0, 1:], sigma[0, 1:]) / sigma[0, 0]
        return np.array(
            [
                np.mean((human - truth) ** 2),
                np.mean((ai - truth) ** 2),
                sigma[0, 0] - sigma[0, 1] ** 2 / sigma[1, 1],
                np.corrcoef(human - truth, ai - truth)[0, 1],
                given[0, 1] / np.sqrt(given[0, 0] * given[1, 1]),
            ]
        )

    return bootstrap([np.arange(len(members))], statistics, n_resamples=2000, method="percentile", rng=0)


def measure() -> Iterator[Result]:
    for rows, topics, seeds in ((2_000, 10, 5), (100_000, 100, 100)):
        table = forecasts(rows, rows // 5, topics)
        ours = best_time(partial(leave_one_topic_out, table, seeds=seeds), repeats=2)
        theirs = best_time(partial(topic_loop, table, seeds), repeats=1)
        work = f"Leave one topic out, {topics} topics × {seeds} seeds, {rows:,} rows"
        yield Result(work, ours, theirs, "scikit-learn loop", 1 / 20 if topics == 100 else 1 / 2)
    for rows, clusters in ((500, 160), (2_000, 50), (20_000, 2_000)):
        table = forecasts(rows, clusters)
        ours, theirs = (best_time(partial(work, table), repeats=3) for work in (accuracy, scipy_bootstrap))
        yield Result(f"Bootstrap, {rows:,} rows in {clusters:,} clusters", ours, theirs, "SciPy", 1 / 10)
