"""How a rule fares on each topic, if it was fitted without it."""

import numpy as np

from complementarity.auditing.checks.tryout import Tryout
from complementarity.auditing.comparison import RULE, Scored
from complementarity.auditing.findings import Transfer
from complementarity.auditing.holdout import Split, held_out
from complementarity.models.expressions import label_texts

MOST_TOPICS = 20  # the largest are taken
FORECASTS_REFITTED = 64  # over all the fits, so with many AIs several topics are left out at a time
FEWEST_FITS = 2


def transfers(tryout: Tryout) -> list[Transfer]:
    table = tryout.sampled
    if (topics := table.labels.get("topic")) is None or len(topics) < 2:
        return []
    fits = FEWEST_FITS if tryout.is_brief else max(FORECASTS_REFITTED // len(table.inputs), FEWEST_FITS)
    largest = np.argsort(-np.bincount(topics.codes + 1)[1:], kind="stable")[:MOST_TOPICS]
    fit_of = np.full(len(topics) + 1, -1)
    fit_of[largest] = np.arange(len(largest)) % fits
    ways = [Split(fit_of[topics.codes] != k, fit_of[topics.codes] == k) for k in range(fit_of.max() + 1)]
    if not (forecasts := held_out(table, ways, tryout.judge.refit_with_weight)):
        return []
    scored, found = Scored.of(table, forecasts, "today", tryout.judge.outcome), []
    topics = scored.table.labels["topic"]
    for name, members in zip(label_texts(topics), topics.members(), strict=True):
        rows = scored.take(members)
        gain = rows.gain(RULE)
        found.append(Transfer(name, len(rows), float(rows.forecasts["weight"][0]), gain.estimate, gain))
    return found
