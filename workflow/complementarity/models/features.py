"""What regressions are built from: guards against wild forecasts, splines and disagreements."""

from collections.abc import Sequence

import numpy as np

from complementarity.arrays import Floats, spaced
from complementarity.models.expressions import Clip, Expression, Inputs, difference, mean_of
from complementarity.models.regression import Candidate, Fixed, Term
from complementarity.tuning import REFINEMENT_PENALTY, SLOPE_PENALTY

MOST_BENDS = 6
MOST_REFINED = 3  # forecasts; those after them get only a slope
USUAL_DISAGREEMENT = 0.8  # the quantile beyond which one of two forecasts may be wild
HARD_CALL = 0.02  # a stated 0 or 1 is taken as this far from certain, unless finer forecasts were made


def quantiles(values: Floats, levels: Sequence[float] | Floats) -> Floats:
    """Values that occur, so that ties stay ties. Of very many, evenly spaced ones are taken."""
    ordered = np.sort(values[spaced(len(values))], axis=None)
    return ordered[(np.asarray(levels) * (len(ordered) - 1)).round().astype(int)]


def is_probability(values: Floats) -> bool:
    return bool(values.min() >= 0 and values.max() <= 1)


def fences(values: Floats) -> tuple[float, float]:
    """Where wild values begin: the middle 90%, and as much again on each side. For a Gaussian, ±4.9 σ."""
    low, high = quantiles(values, [0.05, 0.95])
    if low == high:
        low, high = values.min(), values.max()
    return float(2 * low - high), float(2 * high - low)


def knots(values: Floats, count: int) -> list[float]:
    """Up to `count` evenly spaced quantiles, each strictly inside the range."""
    low, *inner, high = quantiles(values, np.arange(count + 2) / (count + 1)).tolist()
    return sorted({knot for knot in inner if low < knot < high})


def bends(signals: Sequence[Expression], inputs: Inputs) -> list[Term]:
    """The terms that turn lines into linear splines. More rows allow more knots."""
    count = min(round(inputs.shape[0] ** (1 / 3) / 3), MOST_BENDS)
    return [
        Term(Clip(signal, knot), REFINEMENT_PENALTY)
        for signal in signals[:MOST_REFINED]
        for knot in knots(signal(inputs), count)
    ]


def disagreements(signals: Sequence[Expression], inputs: Inputs) -> list[Term]:
    """Each forecast less the first, clipped, so that a large disagreement can count differently."""
    tail, some = (1 - USUAL_DISAGREEMENT) / 2, inputs.take(spaced(inputs.shape[0]))
    gaps = [difference(signal, signals[0]) for signal in signals[1:MOST_REFINED]]
    return [Term(Clip(gap, *quantiles(gap(some), [tail, 1 - tail]).tolist()), SLOPE_PENALTY) for gap in gaps]


def as_they_are(signals: Sequence[Expression]) -> list[Candidate]:
    """The leading forecasts, and the mean of them all."""
    mean = [mean_of(signals)] if len(signals) > 1 else []
    return [Fixed(each) for each in (*signals[:MOST_REFINED], *mean)]


def teams(signals: Sequence[Expression]) -> list[Sequence[Expression]]:
    """All the forecasts. Of three or more, also the first with the best of the others, and with their mean,
    which few rows can weigh far better."""
    first, *others = signals
    return [signals, *([signals[:2], [first, mean_of(others)]] if len(others) > 1 else [])]


def group_features(signals: Sequence[Expression]) -> list[Expression]:
    """The first forecast, and how far the others lie from it."""
    first, *others = signals
    return [first, *([difference(mean_of(others), first)] if others else [])]
