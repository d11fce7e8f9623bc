"""One study's table, as each part of the atlas sees it."""

from dataclasses import replace

import numpy as np

from complementarity import Forecasts
from complementarity.inference.dependence import MINIMUM_CLUSTERS, longest_horizon
from complementarity.labels import Labels

GROUPS = ("segment", "person", "series", "horizon")  # each gets terms of its own in the default rule


def as_studied(table: Forecasts) -> Forecasts:
    """A few survey rounds are no time series: such a study is held out by its clusters."""
    labels = table.labels
    has_few_rounds = "cluster" in labels and "time" in labels and len(labels["time"]) < MINIMUM_CLUSTERS
    return table.without("topic", *(["time"] if has_few_rounds else []))


def forecasts_alone(table: Forecasts) -> Forecasts:
    """With no label that a rule could forecast from. Clusters, time and the longest horizon still say which
    rows depend on each other."""
    alone = table.without(*GROUPS)
    if horizon := longest_horizon(table.labels):
        return replace(alone, labels={**alone.labels, "horizon": Labels.of(np.full(len(table), horizon))})
    return alone


def one_against_rest(table: Forecasts) -> Forecasts:
    """Classes as yes/no outcomes, with a row for each case and class. Any other table stays as it is."""
    if not table.classes:
        return table
    count = len(table.classes)
    cases = np.repeat(np.arange(len(table)), count)
    labels = {role: each.take(cases) for role, each in table.labels.items()}
    return Forecasts(
        (table.truth[:, None] == np.arange(count)).ravel() * 1.0,
        table.human.ravel(),
        {name: values.ravel() for name, values in table.ai.items()},
        {"cluster": Labels.of(cases), **labels},
    )
