"""How much refitting the held-out checks get."""

from dataclasses import dataclass

from complementarity.auditing.holdout import Split, sample, splits
from complementarity.forecasts import Forecasts

# These keep an audit within the budgets of docs/performance.md.
CELLS_REFITTED = 4_000_000  # rows × forecasts over all the refits, so a large table has fewer of them
QUANTILE_COST = 3  # a quantile's cell counts for this many, since its fit takes more steps
FEWEST_ORIGINS = 3
MOST_TOPICS = 20


@dataclass(frozen=True)
class Effort:
    """The limits of a backtest.

    Attributes:
        rows: The most rows to take, or four times as many from a table of series. None for all.
        folds: Of clusters. Of a large table, only the first few are held out.
        origins: The most fits of a rolling origin.
        topic_rows: The most rows for the test on new topics.
        topic_fits: If there are more topics than this, several are left out at a time.
    """

    rows: int | None
    folds: int
    origins: int
    topic_rows: int
    topic_fits: int

    def sample(self, table: Forecasts) -> Forecasts:
        return sample(table, self.rows * (4 if "series" in table.labels else 1)) if self.rows else table

    def splits(self, table: Forecasts) -> list[Split]:
        cells = table.human.size * len(table.inputs) * (QUANTILE_COST if table.levels else 1)
        fits = max(CELLS_REFITTED // cells, 1)
        found = splits(table, self.folds, min(max(fits, FEWEST_ORIGINS), self.origins))
        return found if "time" in table.labels else found[:fits]


IN_FULL = Effort(None, 5, 12, 20_000, MOST_TOPICS)  # for the recommended rule
IN_BRIEF = Effort(3_000, 3, FEWEST_ORIGINS, 3_000, 2)  # for each AI after the best
