"""The account that caps what the adaptive rule can lose.

The balance starts at the stake. A forecast reserves its worst case: the most by which its loss can pass
(1 + allowance) times that of today's forecast. When the outcome comes, the reserve is released and the real
difference is booked. No forecast is given whose reserve the balance cannot cover, so whatever happens,

    the rule's total loss ≤ (1 + allowance) · today's total loss + stake.
"""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, Integers
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.quantiles import Quantiles

HALVINGS, WIDEST_CUT = 12, 2.0**-24  # the search for how far to cut: its steps, and where it starts
UNSPENT = 1e-3  # of the stake, so that rounding the forecasts in a file cannot break the cap


@dataclass(frozen=True)
class Cap:
    """`allowance` is a share of today's loss, and `stake` an amount of loss."""

    allowance: float
    stake: float

    def reserves(self, outcome: Outcome, today: Floats, forecasts: Floats) -> Floats:
        """Never below 0: a gain is not spent before it is made, for its outcome may never come."""
        return np.maximum(outcome.worst_case(today, forecasts, self.allowance), 0)


class Account:
    """For the rows of one table. `forecasts` starts as today's, and holds what each row is given."""

    def __init__(self, cap: Cap, outcome: Outcome, today: Floats, weight: Floats) -> None:
        self.cap, self.outcome, self.today, self.weight = cap, outcome, today, weight
        self.balance = cap.stake * (1 - UNSPENT)
        self.forecasts, self.reserves = today.copy(), np.zeros(len(today))

    def give(self, rows: Integers, forecasts: Floats) -> None:
        self.forecasts[rows] = forecasts
        self.reserves[rows] = self.cap.reserves(self.outcome, self.today[rows], forecasts) * self.weight[rows]
        self.balance -= self.reserves[rows].sum()

    def settle(self, rows: Integers, truth: Floats) -> None:
        before, after = (self.outcome.loss(truth, each[rows]) for each in (self.today, self.forecasts))
        earned = self.weight[rows] @ ((1 + self.cap.allowance) * before - after)
        self.balance += self.reserves[rows].sum() + earned

    def affordable(self, rows: Integers, wanted: Floats, lead: Integers) -> Floats:
        """The wanted forecasts, cut back towards today's until the balance covers their reserves.

        The dearest are cut most: those that reserve much, and for long.
        """
        today, weight = self.today[rows], self.weight[rows]
        reserves = self.cap.reserves(self.outcome, today, wanted) * weight
        if reserves.sum() <= self.balance:
            return wanted
        if self.outcome.is_action:  # which is taken whole or not at all
            order = np.argsort(reserves * lead, kind="stable")
            return np.where((reserves[order].cumsum() <= self.balance)[order.argsort()], wanted.T, today.T).T
        change = (wanted - today).T
        if isinstance(self.outcome, Quantiles):  # to widen an interval risks less than to move it
            reserves = change * ((change > 0) - np.array(self.outcome.levels)[:, None]) * weight
        price = np.maximum(lead * np.sqrt(reserves), np.finfo(float).tiny)
        found, low, high = today, WIDEST_CUT, 1.0
        for _ in range(HALVINGS if self.balance > 0 else 0):
            middle = np.sqrt(low * high)
            tried = self.outcome.valid(today + (change / np.maximum(price / (middle * price.max()), 1)).T)
            if self.cap.reserves(self.outcome, today, tried) @ weight <= self.balance:
                found, low = tried, middle
            else:
                high = middle
        return found
