"""What a policy changes for the people who decide: its decisions beside theirs, held out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from complementarity.arrays import Booleans, Floats
from complementarity.auditing.choices.diagnosis import UNKNOWN, Rates
from complementarity.auditing.comparison import TAIL, sides
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval
from complementarity.inference.proportions import proportion_interval
from complementarity.models.expressions import Inputs
from complementarity.outcomes.decision import Decision
from complementarity.paper.investment import utility
from complementarity.rules.fitted import FittedRule

LISTED_CHANGES = 10
POINTS = 50  # on the decision curve


@dataclass(frozen=True)
class ConfusionTable(Rates):
    """Workload is the share of the rows that are acted on."""

    workload: Interval
    utility: Interval


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit (Vickers and Elkin 2006) at each cost: the utility for each row, over 1 − cost.

    It is given for deciding as "today", for acting where the "rule"'s chance reaches the cost, and for acting
    on "all". Acting on none has 0.
    """

    costs: list[float]
    net_benefit: dict[str, list[float]]


@dataclass(frozen=True)
class DecisionRecord:
    """Today's decisions beside the policy's, on rows that its chances were not fitted on.

    Attributes:
        rows: How many those are.
        today: Today's decisions; `rule` has the policy's.
        sensitivity_change: The policy's less today's; `utility_gain` likewise.
        same_sensitivity: Acting on the highest chances, as far down as catches what is caught today.
        same_sensitivity_cut: The chance from which that acts. It is chosen on these rows.
        curve: The decision curve. This and the last two are only for the default method.
    """

    rows: int
    today: ConfusionTable
    rule: ConfusionTable
    sensitivity_change: Interval
    utility_gain: Interval
    same_sensitivity: ConfusionTable | None
    same_sensitivity_cut: float | None
    curve: DecisionCurve | None


@dataclass(frozen=True)
class Decisions:
    """How the saved policy's decisions differ from today's. Utility is for each row, with a payoff of 1.

    `is_forced` says that the floor on sensitivity called for a change that is not shown to keep the utility.
    """

    changed: int
    now_act: int | None  # this and the next are not for classes
    now_pass: int | None
    changed_for_the_better: int | None
    utility_gain: float | None
    first_rows: list[int]
    is_forced: bool
    held_out: DecisionRecord | None
    changes: pd.DataFrame = field(repr=False)  # row, item, human, ai, decision


def changed_decisions(rows: Forecasts, policy: FittedRule, record: DecisionRecord | None) -> Decisions:
    """`rows` may lack outcomes. Their first AI is the one that is listed."""
    decision, today, outcome = policy.forecast(rows), policy.current_forecast(rows), policy.outcome
    is_changed = (decision != today).reshape(len(rows), -1).any(axis=1)
    changed, acts = rows.take(is_changed), decision[is_changed] == 1
    listed = sides(changed) | {"decision": decision[is_changed]}
    if rows.classes:
        listed = {name: policy.labels(each) for name, each in listed.items()}
    else:
        listed["decision"] = acts.astype(int)
    better = gain = None
    if policy.method != "beliefs" and not np.isnan(rows.truth).any():
        gains = outcome.gain(rows.truth, today, decision)
        better, gain = int((gains > 0).sum()), float(np.average(gains, weights=rows.weight))
    item = {"item": changed.labels["item"].values()} if "item" in changed.labels else {}
    changes = pd.DataFrame({"row": changed.row_numbers, **item, **listed}).sort_values("row", kind="stable")
    return Decisions(
        changed=len(changes),
        now_act=None if rows.classes else int(acts.sum()),
        now_pass=None if rows.classes else int((~acts).sum()),
        changed_for_the_better=better,
        utility_gain=gain,
        first_rows=changes["row"].head(LISTED_CHANGES).tolist(),
        is_forced=policy.is_forced,
        held_out=record,
        changes=changes,
    )


def decision_record(
    table: Forecasts, found: Mapping[str, Floats], policy: FittedRule
) -> DecisionRecord | None:
    """`found` has "today"'s decisions, the policy's "acts" and any "chance". None with no held-out row."""
    if not found or not isinstance(decision := policy.outcome, Decision):
        return None
    tested, is_partial = ~np.isnan(found["acts"] + found.get("chance", 0)), policy.known is not None
    table, cost = table.take(tested), decision.cost
    success, dependence = decision.target(table.truth) == 1, Dependence.of(table)
    today, acts = found["today"][tested] == 1, found["acts"][tested] == 1
    moved = acts.astype(float) - today
    same = cut = curve = None
    if "chance" in found and not is_partial:
        chance = found["chance"][tested]
        curve = _curve(table, policy, decision, today, chance)
        if (caught := table.weights @ (today & success)) and len(informed_by(policy)) > 1:
            order = np.argsort(-chance)
            caught_so_far = (table.weights * success)[order].cumsum()
            cut = float(chance[order][np.argmax(caught_so_far > caught * (1 - 1e-9))])
            same = confusion(chance >= cut, success, table, cost)
    return DecisionRecord(
        rows=len(table),
        today=confusion(today, success, table, cost, is_partial),
        rule=confusion(acts, success, table, cost, is_partial),
        sensitivity_change=UNKNOWN
        if is_partial
        else mean_interval(moved, dependence, TAIL, success * table.weights),
        utility_gain=mean_interval(utility(moved, success, cost), dependence, TAIL, table.weight),
        same_sensitivity=same,
        same_sensitivity_cut=cut,
        curve=curve,
    )


def confusion(
    acts: Booleans, success: Booleans, table: Forecasts, cost: float, is_partial: bool = False
) -> ConfusionTable:
    """The table for some decisions, of which those with `success` would have paid."""
    dependence = Dependence.of(table)
    return ConfusionTable(
        **vars(Rates.of(acts, success, table, is_partial)),
        workload=proportion_interval(acts, table.weights, dependence, TAIL),
        utility=mean_interval(utility(acts.astype(float), success, cost), dependence, TAIL, table.weight),
    )


def informed_by(policy: FittedRule) -> tuple[str, ...]:
    """The inputs of the chance that the policy acts on or, if it changes nothing, of the best one."""
    is_idle = policy.recommendation == "no change"
    return (policy.chances.low if is_idle and policy.chances else policy).cases[0].needs


def _curve(
    table: Forecasts, policy: FittedRule, decision: Decision, today: Booleans, chance: Floats
) -> DecisionCurve:
    """Up to a cost past which the rule hardly acts. Today's probabilities are held against each cost."""
    highest = min(max(2 * decision.cost, float(np.quantile(chance, 0.99))), max(0.95, decision.cost))
    costs, success = np.linspace(0, highest, POINTS + 1)[1:].tolist(), decision.target(table.truth)

    benefits: dict[str, list[float]] = {"today": [], "rule": [], "all": []}
    for cost in costs:
        stated = replace(decision, cost=cost).as_it_is(*policy.today.needs)
        ways = stated(Inputs(table.inputs)) if stated else today, chance >= cost, 1.0
        for curve, acts in zip(benefits.values(), ways, strict=True):
            curve.append(float(np.average(utility(acts, success, cost), weights=table.weight) / (1 - cost)))
    return DecisionCurve(costs, benefits)
