"""A rule shown by what it gives for a few typical forecasts."""

import math
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats
from complementarity.forecasts import Forecasts
from complementarity.models.features import quantiles
from complementarity.rules.rule import Rule

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
LOW_TO_HIGH = (0.1, 0.5, 0.9)
PERCENTILES = np.linspace(0, 1, 101)
NEARBY = 0.1  # the share of rows, on each side, whose people's forecasts count as alike


@dataclass(frozen=True)
class Example:
    """One forecast by the people, several by the AI, and the rule's result for each."""

    human: float
    ai: list[float]
    result: list[float]


def examples(rule: Rule, table: Forecasts) -> list[Example]:
    """For a person, segment or series that the rule has not met.

    Probabilities get a full grid. A quantity gets the AI's forecasts that really occur beside the people's.

    Every row has the table's first AI. Each other AI is set as high among its own forecasts as that one is.
    """
    if table.human.ndim > 1:
        return []
    leading = next(iter(table.ai.values()), table.human)
    order = np.lexsort((leading, table.human))
    human, ai = table.human[order], leading[order]
    used = [name for name in table.ai if name in rule.cases[0].needs and table.has(name).any()]
    beside = {name: np.nanquantile(table.ai[name], PERCENTILES) for name in used}
    found: dict[float, Example] = {}
    for level, typical in zip(LEVELS, quantiles(human, LEVELS), strict=True):
        if table.outcomes:
            (people,) = _rounded([typical], human)
            said = list(dict.fromkeys(_rounded(quantiles(ai, LEVELS), ai)))
        else:
            first, last = (int(len(ai) * np.clip(level + side * NEARBY, 0, 1)) for side in (-1, 1))
            values = np.append(typical, quantiles(ai[first : last + 1], LOW_TO_HIGH))
            people, *said = _rounded(values, values)
        ais = {name: np.interp(said, np.quantile(ai, PERCENTILES), each) for name, each in beside.items()}
        ais |= dict(zip(table.ai, [np.array(said)], strict=False))
        rows = Forecasts(np.full(len(said), np.nan), np.full(len(said), people), ais)
        found.setdefault(people, Example(people, said, rule.forecast(rows).tolist()))
    return list(found.values())


def _rounded(values: Floats | list[float], among: Floats) -> list[float]:
    """To two or three digits of the spread of `among`, so that an example is exact as it is printed."""
    spread = float(np.ptp(among) or np.abs(among).max() or 1)
    return (np.round(values, 1 - math.floor(math.log10(spread / 2))) + 0.0).tolist()
