"""The gain for each person, segment, series or horizon, and for which of them it is more than luck."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from complementarity.arrays import Floats, Integers
from complementarity.auditing.comparison import RULE, TAIL, Scored
from complementarity.display.rendering import FORECASTS, MEASURES, printable
from complementarity.inference.intervals import Interval
from complementarity.models.expressions import label_texts

MOST_LISTED, LISTED_AT_EACH_END = 14, 4  # of more groups, the worst and the best are listed
FEWEST_BLOCKS = 5  # for a group to have an interval
PLURALS = {"person": "people", "segment": "segments", "series": "series", "horizon": "horizons"}


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    gain: Interval


@dataclass(frozen=True)
class Breakdown:
    """`every` has all the groups, and `listed` a few. `helped` and `hurt` count intervals that exclude 0.

    It is the gain `of` the rule or, where that changes nothing, of the forecast that is not in use.
    """

    role: str
    of: str
    loss: str
    count: int
    helped: int
    hurt: int
    median_gain: float
    listed: list[Group]
    every: pd.DataFrame = field(repr=False)

    @property
    def sentence(self) -> str:
        worst = self.every[self.every["high"] < 0].nsmallest(3, "high").index
        named = f" ({'such as ' * (self.hurt > len(worst))}{', '.join(map(printable, worst))})"
        subject = "the rule" if self.of == RULE else f"“{FORECASTS[self.of]}”"
        helped = f"{self.helped:,}" if self.helped else "none"
        hurt = f"{self.hurt:,}{named}" if self.hurt else "none"
        unclear = self.count - self.helped - self.hurt
        return (
            f"Judged by {MEASURES.get(self.loss, self.loss)}, {subject} is shown to help {helped} of "
            f"{self.count:,} "
            f"{PLURALS[self.role]} and "
            f"to hurt {hurt}.{f' For {unclear:,}, the rows cannot tell.' * bool(unclear)}"
        )


def breakdown(scored: Scored, name: str, role: str) -> Breakdown:
    labels = scored.table.labels[role]
    known, before = labels.codes >= 0, scored.before
    fall = before - scored.losses(name)
    every = _gains(labels.codes[known], scored.dependence.blocks[known], before[known], fall[known])
    every.index = pd.Index(label_texts(labels), name=role)
    helped, hurt, shown = every["low"] > 0, every["high"] < 0, every
    if len(every) > MOST_LISTED:
        # By the loss removed, not by its share, which is extreme wherever there are few rows.
        ranked = np.lexsort((np.bincount(labels.codes[known], fall[known]), ~hurt))
        shown = every.iloc[[*ranked[:LISTED_AT_EACH_END], *ranked[-LISTED_AT_EACH_END:]]]
    listed = [Group(group, rows, Interval(*gain)) for group, rows, *gain in shown.itertuples()]
    median = float(every["gain"].median())
    return Breakdown(
        role,
        name,
        scored.outcome.loss_name,
        len(every),
        int(helped.sum()),
        int(hurt.sum()),
        median,
        listed,
        every,
    )


def _gains(groups: Integers, blocks: Integers, before: Floats, fall: Floats) -> pd.DataFrame:
    """A ratio's interval for every group at once, from its sums in each independent block."""
    cells, keys = pd.factorize(groups.astype(np.int64) * (width := blocks.max() + 1) + blocks)
    owner, (before, fall) = keys // width, (np.bincount(cells, each).astype(float) for each in (before, fall))
    count, total, fallen = (np.bincount(owner, values) for values in (None, before, fall))
    base = np.where(total > 0, total, np.nan)
    gain = np.nan_to_num(fallen / base)
    # The delta method alone finds no doubt in a group whose one error was mended.
    deviations = (fall - gain[owner] * before, fall - (fallen / count)[owner])
    squares = np.maximum(*(np.bincount(owner, np.square(each)) for each in deviations))
    freedom = np.where(count < FEWEST_BLOCKS, np.nan, count - 1)
    reach = np.nan_to_num(-stdtrit(freedom, TAIL) * np.sqrt(squares * count / freedom) / base, nan=np.inf)
    columns = {"gain": gain, "low": gain - reach, "high": np.minimum(gain + reach, 1)}
    return pd.DataFrame({"rows": np.bincount(groups)} | columns)
