"""What a reader study reports, from the held-out forecasts and decisions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from complementarity.arrays import Floats
from complementarity.auditing.choices.diagnosis import (
    Discrimination,
    Rates,
    Reliance,
    discrimination,
    reliance,
)
from complementarity.auditing.choices.subgroups import Paired, Subgroups, subgroups
from complementarity.auditing.comparison import RULE, Scored, input_names, sides
from complementarity.forecasts import PEOPLE, is_missing
from complementarity.models.expressions import Inputs
from complementarity.outcomes.classes import Choice
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.probability import Probability
from complementarity.rules.fitted import FittedRule

EVEN_CHANCE = 0.5  # from which a forecast is a call of yes, if no cost is stated


@dataclass(frozen=True)
class Study:
    """A part that does not apply is empty. Forecasts are named "human", "ai", "assisted" and "rule".
    `calls` are the decisions or, with no cost, the calls at an even chance.
    """

    discrimination: Discrimination | None = None
    calls: dict[str, Rates] = field(default_factory=dict)
    reliance: Reliance | None = None
    subgroups: list[Subgroups] = field(default_factory=list)


def reader_study(scored: Scored, rule: FittedRule, decision: Outcome | None, alpha: float) -> Study:
    """If there is a `decision`, `scored` also has "today"'s decisions and the policy's "acts"."""
    table, outcome, is_partial = scored.table, scored.outcome, rule.known is not None
    if not len(table):
        return Study()
    action = decision or (
        Decision(outcome, EVEN_CHANCE) if isinstance(outcome, Probability) else outcome.labels
    )
    calls = _calls(scored, rule, action) if action else {}
    measures = dict(_measures(scored, action, calls, is_partial, has_cost=bool(decision)))
    # A segment's own correction trades one rate for the other, which is no harm at a cut that nobody uses.
    is_called = decision or table.classes or np.isin(scored.forecasts[scored.baseline], (0, 1)).all()
    roles = [role for role in ("by", *["segment"] * bool(action and is_called)) if table.labels.get(role)]
    study = Study(subgroups=[subgroups(table, role, measures, alpha) for role in roles])
    if action is None:
        return study

    truth, today = action.target(table.truth), scored.baseline
    seen = np.zeros(len(table), dtype=bool) if table.assisted is None else ~is_missing(table.assisted)
    if seen.any():
        named = {name: (each.argmax(axis=1) if table.classes else each)[seen] for name, each in calls.items()}
        study = replace(study, reliance=reliance(table.take(seen), named, truth[seen]))
    if not seen.all():  # the figures below compare forecasts on the same rows
        calls.pop("assisted", None)
    if np.array_equal(calls[RULE], calls[today]) and rule.recommendation == "no change":
        del calls[RULE]
    if isinstance(action, Choice):
        return study
    if isinstance(outcome, Probability) and not is_partial:
        scores = sides(table)
        scores |= {"assisted": table.assisted} if table.assisted is not None and seen.all() else {}
        scores |= {RULE: scored.forecasts[RULE]} if rule.recommendation != "no change" else {}
        study = replace(study, discrimination=discrimination(table, scores, truth == 1, today))
    tables = {name: Rates.of(each == 1, truth == 1, table, is_partial) for name, each in calls.items()}
    return replace(study, calls=tables)


def _calls(scored: Scored, rule: FittedRule, action: Outcome) -> dict[str, Floats]:
    """What each forecast would have one do. A mere score is recalibrated first."""
    table, outcome, calls = scored.table, scored.outcome, {}
    inputs = Inputs(table.inputs, table.labels)
    for side, name in input_names(table).items():
        stated = action.as_it_is(name)
        calls[side] = (
            stated(inputs) if stated else action.act(outcome.target(scored.forecasts[f"recalibrated_{side}"]))
        )
    if table.assisted is not None:
        stated = action.as_it_is(PEOPLE) or action.acting(rule.recalibrated[PEOPLE])
        calls["assisted"] = stated(replace(inputs, values={PEOPLE: np.nan_to_num(table.assisted)}))
    if "acts" in scored.forecasts:
        return calls | {scored.baseline: scored.forecasts["today"], RULE: scored.forecasts["acts"]}
    if rule.recommendation == "no change" or (table.classes and not rule.changes_labels):
        return calls | {RULE: calls[scored.baseline]}
    return calls | {RULE: action.act(outcome.target(scored.forecasts[RULE]))}


def _measures(
    scored: Scored, action: Outcome | None, calls: Mapping[str, Floats], is_partial: bool, has_cost: bool
) -> Iterator[tuple[str, Paired]]:
    truth, pair = scored.table.truth, (scored.baseline, RULE)
    yield "loss", Paired(*(scored.outcome.loss(truth, scored.forecasts[name]) for name in pair))
    if action and (has_cost or isinstance(action, Choice)):
        name = (
            "cost" if has_cost else "error in grades" if scored.table.is_ordinal else "share of wrong labels"
        )
        yield name, Paired(*(action.loss(truth, calls[side]) for side in pair))
    if isinstance(action, Decision) and not is_partial:
        before, after, success = calls[scored.baseline], calls[RULE], action.target(truth)
        yield "sensitivity", Paired(before, after, success)
        yield "specificity", Paired(1 - before, 1 - after, 1 - success)
