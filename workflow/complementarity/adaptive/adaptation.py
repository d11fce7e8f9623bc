"""What the adaptive rule learnt in its audit, and the replay of later periods from there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from complementarity.adaptive.account import Account, Cap
from complementarity.adaptive.learner import Learner, Proposal, Rows
from complementarity.adaptive.memory import Memory, as_run
from complementarity.adaptive.schedule import Schedule, Timeline
from complementarity.arrays import Booleans, Floats, Integers
from complementarity.forecasts import Forecasts, is_missing
from complementarity.models.expressions import label_texts
from complementarity.outcomes.outcome import Outcome
from complementarity.rules.rule import Case, Rule


@dataclass(frozen=True, eq=False)
class RowStatus:
    """What each row of a table gets. All but `schedule` mark rows.

    Attributes:
        is_counted: It comes after the audit and has today's forecast, so the account counts it.
        is_outside: It has today's forecast, but no date after the audit.
        is_issued: It keeps the forecast that it was given.
        is_missed: It keeps today's: it was given none, and its time has passed.
        is_stale: It gets the fixed rule's forecast. Any other row gets the adaptive rule's.
        schedule: Of the counted rows, if there are any.
    """

    is_counted: Booleans
    is_outside: Booleans
    is_issued: Booleans
    is_missed: Booleans
    is_stale: Booleans
    schedule: Schedule | None


@dataclass(frozen=True, eq=False)
class Adaptation:
    """Only a copy ever learns, so the same rows always give the same forecasts.

    Attributes:
        inputs: Each input as a forecast of the outcome's basis, today's first.
        role: The label whose members count as series, if there is one.
        series: Their names, in the order of `memory`. Likewise `leads`.
    """

    cap: Cap
    timeline: Timeline
    inputs: tuple[Case, ...]
    role: str
    series: tuple[str, ...]
    leads: tuple[int, ...]
    memory: Memory

    def having_seen(self, rule: Rule, history: Forecasts) -> "Adaptation":
        """After learning from these rows, period by period."""
        schedule = self.timeline.schedule(history)
        learnt, rows = self._with_room(rule, history, schedule)
        for _ in learnt._walk(rule.outcome, rows, schedule, history.truth):
            pass
        return learnt

    def status(self, rule: Rule, table: Forecasts) -> RowStatus:
        none, has_today = np.zeros(len(table), dtype=bool), ~is_missing(rule.current_forecast(table))
        time = table.labels.get("time")
        is_later = (time.codes >= 0) & (self.timeline.periods(time) > 0) if time else none
        is_counted, is_outside = has_today & is_later, has_today & ~is_later
        is_issued = none if table.issued is None else ~is_missing(table.issued)
        is_missed, is_stale = none.copy(), ~is_issued
        if not is_counted.any():
            return RowStatus(is_counted, is_outside, is_issued, is_missed, is_stale, None)
        schedule = self.timeline.schedule(table.take(is_counted))
        issued, resolved = is_issued[is_counted], ~np.isnan(table.truth[is_counted])
        made, latest = np.maximum(schedule.made, 0), schedule.made[issued].max(initial=0)
        is_missed[is_counted] = missed = ~issued & (made < latest) & (resolved | (schedule.known <= latest))
        schedule = replace(schedule, made=made)  # the rule gave nothing before its audit ended
        is_stale[is_counted] = schedule.is_stale(issued | resolved) & ~(issued | missed)
        return RowStatus(is_counted, is_outside, is_issued, is_missed, is_stale, schedule)

    def replay(self, rule: Rule, table: Forecasts) -> Floats:
        """Each row's forecast, from going through the periods since the audit. `rule` is the fixed one."""
        status, outcome = self.status(rule, table), rule.outcome
        forecasts = rule.current_forecast(table)
        if status.is_stale.any():
            forecasts[status.is_stale] = rule.forecast(table)[status.is_stale]
        if table.issued is not None:
            forecasts[status.is_issued] = table.issued[status.is_issued]
        if status.schedule is None:
            return forecasts
        later = table.take(status.is_counted)
        is_free = ~(status.is_issued | status.is_missed | status.is_stale)[status.is_counted]
        settled, (grown, rows) = forecasts[status.is_counted], self._with_room(rule, later, status.schedule)
        account = Account(self.cap, outcome, rule.current_forecast(later), rows.weight)
        # Issued forecasts have taken their reserves, so a row that is added later must pay after them.
        made = status.schedule.made
        latest = made[status.is_issued[status.is_counted]].max(initial=0)
        added, is_due = np.flatnonzero(is_free & (made < latest)), is_free & (made >= latest)
        changes = np.empty_like(rows.today)
        for resolved, new, proposed in grown._walk(outcome, rows, status.schedule, later.truth):
            changes[..., new] = proposed
            account.settle(resolved, later.truth[resolved])
            if len(others := new[~is_free[new]]):
                account.give(others, settled[others])
            free = np.append(added, new[is_due[new]]) if latest in made[new[:1]] else new[is_due[new]]
            if len(free):
                wanted = outcome.basis.valid((rows.today[..., free] + changes[..., free]).T)
                account.give(free, account.affordable(free, outcome.act(wanted), rows.lead[free]))
        forecasts[status.is_counted] = account.forecasts
        return forecasts

    def _walk(
        self, outcome: Outcome, rows: Rows, schedule: Schedule, truth: Floats
    ) -> Iterator[tuple[Integers, Integers, Floats]]:
        """At each step, learn from the rows whose outcomes have come, and then propose for the new rows.

        It yields both sets of rows and the changes proposed, and it changes `memory`.
        """
        learner, target = Learner(outcome.basis, self.memory), outcome.target(truth)
        order = np.argsort(schedule.made * (rows.cell.max() + 1) + rows.cell, kind="stable")
        rows, proposals = rows.take(order), Proposal.room_for(rows)  # a step's rows now lie side by side
        for resolved, new in schedule.take(order).steps(~np.isnan(truth[order])):
            if len(resolved):
                known = as_run(resolved)
                learner.learn(rows.take(known), proposals.take(known), target[order[known]])
            if len(new):
                proposals.put(as_run(new), learner.propose(rows.take(as_run(new))))
            yield order[resolved], order[new], proposals.mixed[..., new]

    def _with_room(self, rule: Rule, table: Forecasts, schedule: Schedule) -> tuple["Adaptation", Rows]:
        """A copy that knows the table's series and leads, and the table as the learner sees it."""
        labels = table.labels.get(self.role)
        names = [*label_texts(labels), ""] if labels else [""]  # the last is for rows with no label
        series, places = _extended(self.series, pd.Index(names))
        leads, lead = _extended(self.leads, pd.Index(schedule.lead))
        row_series = places[labels.codes] if labels else np.full(len(table), places[0])
        cell, seasons = row_series * len(leads) + lead, self.timeline.seasons

        inputs = (rule.with_cases(case).forecast(table).T for case in self.inputs)
        start = next(inputs)
        gaps = np.zeros((len(self.inputs) - 1, *start.shape))
        for gap, other in zip(gaps, inputs, strict=True):
            np.subtract(other, start, out=gap, where=~is_missing(other.T))
        rows = Rows(
            np.ascontiguousarray(start),
            gaps,
            row_series,
            cell,
            cell * seasons + schedule.season,
            schedule.lead,
            table.weights,
        )
        memory = self.memory.with_room(len(series), len(leads), seasons)
        return replace(self, series=series, leads=leads, memory=memory), rows


def _extended(known: tuple, values: pd.Index) -> tuple[tuple, Integers]:
    """The known names followed by the new ones, and each value's place among them."""
    names = tuple(dict.fromkeys([*known, *values.unique().tolist()]))
    return names, pd.Index(names).get_indexer(values)
