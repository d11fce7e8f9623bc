"""A rule tried out: refitted on parts of a table, with its forecasts and decisions for the rest."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from complementarity.arrays import Floats
from complementarity.auditing.comparison import BEST_GUESS, RULE, input_names
from complementarity.auditing.findings import NOT_ENOUGH_EVIDENCE, USE_IT
from complementarity.auditing.holdout import Split, held_out, sample, splits
from complementarity.auditing.judge import OWN_RULE, Judge, Judged
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.models.expressions import Inputs
from complementarity.outcomes.outcome import Outcome

# These keep an audit within the budgets of docs/performance.md.
CELLS_REFITTED = 4_000_000  # rows × forecasts over all the refits, so a large table has fewer of them
QUANTILE_COST = 3  # a quantile's cell counts for this many, since its fit takes more steps
FOLDS, MOST_ORIGINS, FEWEST_ORIGINS = 5, 12, 3
BRIEF_FITS, BRIEF_ROWS = 3, 3_000  # for each AI after the best; four times the rows from a table of series
SAMPLED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Tryout:
    """Rows that no split tests have NaN. An AI that is judged on beliefs has no forecasts at all.

    Attributes:
        table: The rows that are held out in turn. They all have the first AI.
        sampled: Some of them, for the checks that refit the rule again: on new topics, and of review.
        forecasts: The people and that AI as they are, the rule, and all else that it is compared with.
        acts: If there is a policy: "today"'s decisions, the policy's "acts" and any "chance".
        is_brief: Whether the rule is only compared, as for each AI after the best.
    """

    judge: Judge
    judged: Judged
    table: Forecasts
    sampled: Forecasts
    ways: list[Split]
    forecasts: dict[str, Floats]
    acts: dict[str, Floats]
    is_brief: bool

    @classmethod
    def of(
        cls, judge: Judge, judged: Judged, table: Forecasts, sampled: Forecasts, is_brief: bool = False
    ) -> "Tryout":
        if is_brief:
            table = sampled = sample(sampled, BRIEF_ROWS * (4 if "series" in table.labels else 1))
        if judged.rule.method == "beliefs":
            return cls(judge, judged, table, sampled, [], {}, {}, is_brief)
        ways = splits(table, BRIEF_FITS, BRIEF_FITS) if is_brief else _affordable_splits(table)
        forecasts = _forecasts(judge, judged, table, ways, is_brief)
        acts = held_out(table, ways, partial(judge.refit_policy, judged.policy)) if judged.policy else {}
        return cls(judge, judged, table, sampled, ways, forecasts, acts, is_brief)


def _affordable_splits(table: Forecasts) -> list[Split]:
    """Of a large table, only the first few folds are held out."""
    cells = table.human.size * len(table.inputs) * (QUANTILE_COST if table.levels else 1)
    fits = max(CELLS_REFITTED // cells, 1)
    found = splits(table, FOLDS, min(max(fits, FEWEST_ORIGINS), MOST_ORIGINS))
    return found if "time" in table.labels else found[:fits]


def _forecasts(
    judge: Judge, judged: Judged, table: Forecasts, ways: list[Split], is_brief: bool
) -> dict[str, Floats]:
    rule, inputs, current = judged.rule, Inputs(table.inputs, table.labels), judge.settings.current
    taken = {side: judge.outcome.as_it_is(name) for side, name in input_names(table).items()}
    found = {side: each(inputs) for side, each in taken.items() if each}  # a mere score has no loss as it is
    if len(found) == 2:
        found["mean"] = (found["human"] + found["ai"]) / 2

    is_idle = rule.recommendation == "no change"
    wanted = set() if is_idle else {RULE}
    if len(set(rule.cases[0].needs) - {PEOPLE}) > 1:
        wanted.add(OWN_RULE)
    is_open = judged.verdict != USE_IT if is_idle else judged.verdict == NOT_ENOUGH_EVIDENCE and table.ai
    if is_open and rule.method == "certified" and not is_brief:
        wanted.add(BEST_GUESS)

    def refit(train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        base_rate = {} if table.levels else {"base_rate": _base_rate(train, test, judge.outcome)}
        return judge.refit(train, test, wanted) | base_rate

    if not (refitted := held_out(table, ways, refit)):
        return {current: rule.current_forecast(table), RULE: np.full(table.human.shape, np.nan)}
    found |= refitted
    return found | ({RULE: found[current]} if is_idle else {})


def _base_rate(train: Forecasts, test: Forecasts, outcome: Outcome) -> Floats:
    """The mean outcome, of the row's own series if it has one."""
    outcomes, weights = outcome.ideal(train.truth), train.weights
    mean = np.average(outcomes, axis=0, weights=weights)
    if train.classes or (series := train.labels.get("series")) is None:
        return np.broadcast_to(mean, test.human.shape)
    means = np.bincount(series.codes, weights * outcomes) / np.bincount(series.codes, weights)
    asked = test.labels["series"]
    return np.append(means, mean)[series.names.get_indexer(asked.names)][asked.codes]
