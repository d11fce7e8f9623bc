"""Signs that a table is not what its owner thinks: rows that dominate the error, or a flipped outcome."""

from dataclasses import dataclass

import numpy as np

from complementarity.auditing.comparison import TAIL, Scored, sides
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import mean_interval
from complementarity.outcomes.outcome import Outcome

# A row dominates if it holds this share of a forecast's loss, and this many times the other rows' mean.
# In squared error, that is five standard deviations.
LEAST_SHARE, TIMES_THE_OTHERS = 0.05, 25
MOST_ROWS = 5


@dataclass(frozen=True)
class DominantRow:
    row: int
    truth: float
    human: float
    ai: float
    share: float
    of: str  # whose loss that is a share of: "human" or "ai"


def dominant_rows(table: Forecasts, outcome: Outcome, current: str) -> list[DominantRow]:
    """Largest first. Yes/no outcomes and classes have none, since their errors are bounded."""
    if not outcome.power or len(table) <= 2 * MOST_ROWS:
        return []
    scored = Scored.of(table, sides(table), current, outcome)
    found: dict[int, DominantRow] = {}
    for side in (current, *scored.forecasts.keys() - {current}):
        losses = scored.losses(side)
        if not len(large := np.flatnonzero(losses > LEAST_SHARE * losses.sum())):
            continue
        others = np.partition(losses, -MOST_ROWS)[:-MOST_ROWS].mean()
        for place in large[losses[large] > TIMES_THE_OTHERS * others].tolist():
            said = {name: float(outcome.point(each)[place]) for name, each in scored.forecasts.items()}
            values = float(table.truth[place]), said["human"], said.get("ai", np.nan)
            row, share = int(table.row_numbers[place]), float(losses[place] / losses.sum())
            found.setdefault(place, DominantRow(row, *values, share, side))
    return sorted(found.values(), key=lambda row: (-row.share, row.row))[:MOST_ROWS]


def may_be_flipped(table: Forecasts) -> bool:
    """Whether both sides' forecasts run against a yes/no outcome, and one of them by more than chance."""
    if not table.outcomes or table.human.ndim > 1:
        return False
    products = [(table.truth - table.truth.mean()) * (each - each.mean()) for each in table.inputs.values()]
    if any(each.sum() > 0 for each in products):
        return False
    return any(mean_interval(each, Dependence.of(table), TAIL).high < 0 for each in products)
