"""`fit_rule` beside scikit-learn's boosting and stacking, and its linear method beside statsmodels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy.special import expit, softmax
from sklearn import ensemble, linear_model
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

from benchmarks.inputs import forecasts
from benchmarks.timing import Result, best_time
from complementarity import fit_classifier, fit_decision, fit_rule

SIZES = (1_000, 10_000, 30_000, 100_000, 1_000_000, 5_000_000)


def clustered_ols(truth: np.ndarray, human: np.ndarray, ai: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    design = sm.add_constant(np.column_stack([human, ai]))
    return sm.OLS(truth, design).fit(cov_type="cluster", cov_kwds={"groups": cluster}).conf_int()


def stacking(yes_no: bool) -> BaseEstimator:
    """Candidates like ours: each forecast by itself, both, and splines of both."""
    line = linear_model.LogisticRegression if yes_no else linear_model.Ridge
    alone = [(f"{k}", make_pipeline(make_column_transformer(("passthrough", [k])), line())) for k in (0, 1)]
    candidates = [*alone, ("both", line()), ("curves", make_pipeline(SplineTransformer(8, 1), line()))]
    return (ensemble.StackingClassifier if yes_no else ensemble.StackingRegressor)(candidates, cv=5)


def kinds(rows: int) -> Iterator[tuple[str, partial, BaseEstimator, np.ndarray, np.ndarray]]:
    """Each kind of outcome: our fit, boosting with the same loss, and its features and outcomes."""
    regressor, classifier = ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier
    table, random = forecasts(rows, clusters=rows // 7), np.random.default_rng(0)
    truth, human, ai, cluster = (table[name].to_numpy() for name in ("truth", "human", "ai", "cluster"))
    fit, features = partial(fit_rule, truth, human, ai, cluster), np.column_stack([human, ai])
    yield "quantities", fit, regressor(), features, truth
    yield "medians", partial(fit, loss="absolute"), regressor(loss="absolute_error"), features, truth
    yield "a quantile", partial(fit, quantile=0.9), regressor(loss="quantile", quantile=0.9), features, truth
    events, chances = truth > 1, expit(features - 1)
    yield "yes/no", partial(fit_rule, events, *chances.T, cluster, loss="log"), classifier(), chances, events
    yield (
        "decisions",
        partial(fit_decision, events, *chances.T, cluster=cluster),
        classifier(),
        chances,
        events,
    )
    if rows <= 1_000_000:  # boosting takes minutes on more
        labels = random.integers(5, size=rows)
        sides = [softmax(1.5 * np.eye(5)[labels] + random.normal(size=(rows, 5)), axis=1) for _ in range(2)]
        yield (
            "5 classes",
            partial(fit_classifier, labels, *sides, cluster),
            classifier(),
            np.hstack(sides),
            labels,
        )
    if rows == 1_000_000:
        segment = random.integers(3000, size=rows)
        biased = human + random.normal(size=3000)[segment]
        fit = partial(fit_rule, truth, biased, ai, segment=segment)
        yield "3,000 segments", fit, regressor(), np.column_stack([biased, ai, segment]), truth


def default_rule() -> Iterator[Result]:
    for rows in SIZES:
        repeats = 3 if rows <= 100_000 else 2 if rows <= 1_000_000 else 1
        for kind, fit, boosting, features, outcomes in kinds(rows):
            peers = {"boosting": (boosting, 1 / 2)}
            if rows == 100_000 and kind in ("quantities", "yes/no"):
                peers["stacking"] = (stacking(kind == "yes/no"), 1 / 10)
            ours = best_time(fit, repeats)
            for name, (peer, target) in peers.items():
                theirs = best_time(partial(peer.fit, features, outcomes), repeats)
                yield Result(f"The default fit, {rows:,} rows, {kind}", ours, theirs, name, target)


def linear_rule() -> Iterator[Result]:
    for rows in (700, 1_000, 10_000, 100_000, 300_000, 1_000_000, 5_000_000):
        table = forecasts(rows, clusters=rows // 7)
        data = [table[name].to_numpy() for name in ("truth", "human", "ai", "cluster")]
        ours, theirs = (
            best_time(partial(fit, *data), 3) for fit in (partial(fit_rule, method="linear"), clustered_ols)
        )
        target = 1 / 5 if rows >= 100_000 else 1 / 2
        yield Result(f"The linear rule, {rows:,} rows", ours, theirs, "statsmodels", target)


def measure() -> Iterator[Result]:
    yield from default_rule()
    yield from linear_rule()
