"""How our rules fare on a topic that they have not seen. Their promises do not cover this."""

import numpy as np
import pandas as pd

from complementarity import Forecasts
from complementarity.losses import squared_error
from complementarity.methods import fit_table
from complementarity.paper.moments import SIGNALS

METHODS = ("certified", "linear")
COLUMNS = [
    *("topic", "target_human_mse", "target_calibrated_mse"),
    *(name.format(method) for method in METHODS for name in ("{}_weight", "target_{}_mse", "{}_gain")),
]


def transfer(table: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """For each topic of one forecaster's table: fit on all other rows, and score on all of the topic's.

    Each gain is over the baseline of that rule's promise: the raw people for the default rule, and the
    calibrated human for the linear one. A topic with no other rows is left out.
    """
    rows = Forecasts.of(*(table[name] for name in SIGNALS), cluster=table["cluster"])
    topic, names = pd.factorize(table["topic"], sort=True)
    found = []
    for number, name in enumerate(names):
        source, target = rows.take(topic != number), rows.take(topic == number)
        if not len(source):
            continue
        people = squared_error(target.truth, target.human).mean()
        calibrated = squared_error(target.truth, fit_table(source, "human", alpha).forecast(target)).mean()
        row = [name, people, calibrated]
        for method, baseline in zip(METHODS, (people, calibrated), strict=True):
            rule = fit_table(source, method, alpha)
            error = squared_error(target.truth, rule.forecast(target)).mean()
            row += [rule.ai_weight, error, 1 - error / baseline if baseline else np.nan if error else 0.0]
        found.append(row)
    return pd.DataFrame(found, columns=COLUMNS)
