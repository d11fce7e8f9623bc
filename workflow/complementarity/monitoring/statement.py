"""The adaptive rule's account, as anyone can work it out from the file that `apply` wrote."""

from dataclasses import dataclass

import numpy as np

from complementarity.adaptive.rule import AdaptiveRule
from complementarity.arrays import Floats
from complementarity.forecasts import Forecasts
from complementarity.monitoring.arrival import Arrival


@dataclass(frozen=True)
class Entry:
    """Total losses up to a period, in the table's own units. The rule's may not pass `cap`."""

    period: str
    place: float
    today: float
    rule: float
    cap: float


@dataclass(frozen=True)
class Statement:
    """Of the rows since the audit.

    Attributes:
        reserved: The most that the forecasts with no outcome yet can take from the room under the cap.
        breach: The first period in which the cap was passed. The rule's own forecasts cannot pass it, unless
            outcomes were changed after they had been counted.
        issued: The rows whose forecasts were read from the table. The others were worked out again.
        stale: The rows that got the fixed rule's forecast.
        outside: The rows that it does not count, since they are not dated after the audit.
        history: Empty until a row that it counts has an outcome.
    """

    allowance: float
    stake: float
    reserved: float
    breach: str | None
    issued: int
    stale: int
    outside: int
    history: list[Entry]


def statement(rule: AdaptiveRule, table: Forecasts, forecasts: Floats) -> Statement:
    status, today, weight = rule.status(table), rule.current_forecast(table), table.weights
    is_open = np.isnan(table.truth)
    known, waiting = status.is_counted & ~is_open, status.is_counted & is_open
    reserves = rule.cap.reserves(rule.outcome, today[waiting], forecasts[waiting])

    arrival, truth = Arrival(table.using([]).take(known)), table.truth[known]
    losses = (weight[known] * rule.outcome.loss(truth, each[known]) for each in (today, forecasts))
    before, after = (np.bincount(arrival.made, each).cumsum() for each in losses)
    cap = (1 + rule.cap.allowance) * before + rule.cap.stake
    totals = np.column_stack([before, after, cap]).tolist()
    return Statement(
        rule.cap.allowance,
        rule.cap.stake,
        float(reserves @ weight[waiting]),
        arrival.name(int(np.argmax(after > cap))) if (after > cap).any() else None,
        int(status.is_issued.sum()),
        int((status.is_counted & status.is_stale).sum()),
        int(status.is_outside.sum()),
        [Entry(arrival.name(period), arrival.place(period), *each) for period, each in enumerate(totals)],
    )
