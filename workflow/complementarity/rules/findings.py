"""What the procedure found, gathered with its rule: gains, weights, and why a forecast goes unused."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from complementarity.arrays import Floats, dot
from complementarity.errors import option
from complementarity.forecasts import PEOPLE, is_missing
from complementarity.inference.intervals import Interval
from complementarity.inference.proportions import proportion_interval
from complementarity.models.expressions import Expression, Input, Let, When, difference, interpolated
from complementarity.models.features import knots
from complementarity.models.regression import Fitted
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.parallel import for_each
from complementarity.rules.fitted import Chances, FittedRule
from complementarity.rules.procedure import Option, Procedure
from complementarity.rules.rule import Case, Rule

NO_AI = "There is no AI."


def fitted_rule(procedure: Procedure, as_columns: bool = False) -> FittedRule:
    """The recommended rule. With several AIs, or `as_columns`, it holds each one's own rule too."""
    _work_ahead(procedure)
    names = list(procedure.contributions)
    if len(procedure.table.ai) < 2 and not as_columns:
        return _with_findings(procedure, procedure.options, names)
    if procedure.current != PEOPLE:
        rule = _with_findings(procedure, procedure.options, names)
        return replace(rule, alone=(rule,))
    own = procedure.own

    def own_rule(name: str) -> FittedRule:
        return replace(_with_findings(procedure, [own[name]] if name in own else [], [name]), ais=(name,))

    alone = for_each(own_rule, [name for name in procedure.table.ai if name in names], len(procedure.table))
    rule = _with_findings(procedure, procedure.options, list(procedure.team) or names[:1])
    reasons = " ".join(dict.fromkeys(each.reason for each in alone.values())) if rule.reason else ""
    return replace(rule, alone=tuple(alone.values()), reason=reasons)


def _work_ahead(procedure: Procedure) -> None:
    """What the findings always need, which threads can work out side by side."""
    current, rows = procedure.current, len(procedure.table)
    tasks: list[Callable[[], object]] = []
    for name in filter(lambda name: procedure.table.has(name).any(), procedure.others):
        trial = procedure.trial(name)
        tasks += [partial(trial.stack, current, name), partial(trial.contribution, name, current)]
        tasks += [partial(trial.stack, name), partial(procedure.alone, current, trial)]
    for_each(lambda task: task(), tasks, rows)
    tasks = [partial(procedure.alone, name, procedure.trial(name)) for name in procedure.useful]
    for_each(lambda task: task(), [lambda: procedure.best, *tasks], rows)


def _with_findings(procedure: Procedure, options: list[Option], names: list[str]) -> FittedRule:
    """`names` are the other forecasts that the findings are about, the leading one first."""
    current, outcome, alpha = procedure.current, procedure.outcome, procedure.alpha / procedure.tried
    level = alpha / max(len(procedure.contributions), 1) * max(len(names), 1)
    trial = options[0].trial if options else procedure.trial(*names)
    chosen, rule = options[0] if options else procedure.alone(current, trial), procedure.rule(options)
    recalibrated, today = trial.proposal(current), trial.today
    found = FittedRule(
        **vars(rule),
        added=trial.gain(recalibrated, chosen.fitted if options else recalibrated, level),
        gain=trial.gain(today, chosen.fitted, level),
        recalibrated={current: trial.stack(current).expression},
        changes_labels=changes_labels(outcome, today.held_out, chosen.fitted.held_out),
        is_forced=outcome.is_action
        and chosen.fitted is not today
        and not outcome.admits(today.held_out, trial.sample, trial.alpha)
        and not trial.beats(today.held_out, chosen.fitted.held_out, level),
        chances=_chances(procedure, rule, names) if isinstance(outcome, Decision) else None,
    )
    if not names:
        return replace(found, reason=NO_AI)
    leader, together = names[0], trial.proposal(current, *names)
    over = {side: trial.gain(trial.proposal(side), together, level) for side in (current, leader)}
    is_complementary = (
        leader in procedure.adding
        and all(gain.reduction.low > 0 for gain in over.values())
        and trial.beats(trial.proposal(leader).held_out, together.held_out, level)
    )
    weights = weights_of(chosen)
    margin, largest = 1.0, procedure.largest_share(leader)
    if options and current == PEOPLE:
        (best_weight,) = trial.slopes(trial.stack(current, leader), [leader], current)
        (own_weight,) = trial.slopes(_as_stacked(chosen), [leader], current)
        margin, largest = (
            min(1 - own_weight / (2 * best_weight or np.inf), 1.0),
            max(largest, found.added.share.high),
        )
    return replace(
        found,
        weights=weights,
        reason="" if options else _why_unused(procedure, leader),
        over_people=over[PEOPLE],
        over_ai=over[leader if current == PEOPLE else current],
        is_complementary=is_complementary,
        evidence=procedure.contributions[leader].test.evidence(level),
        largest_share=min(largest, 1.0),
        break_even_margin=margin,
        recalibrated={side: trial.stack(side).expression for side in over},
    )


def _as_stacked(option: Option) -> Fitted:
    """On the scale of its inputs, which for a decision is that of the chance."""
    trial, outcome = option.trial, option.trial.outcome
    if outcome.is_action:
        return trial.stack(*option.needs)
    return replace(option.fitted, held_out=outcome.target(option.fitted.held_out))


def weights_of(chosen: Option) -> dict[str, float]:
    """Of the AIs that a complete row's forecast uses."""
    ais = [name for name in chosen.needs if name != PEOPLE]
    if not ais:
        return {}
    slopes = chosen.trial.slopes(_as_stacked(chosen), ais, PEOPLE)
    return dict(zip(ais, slopes, strict=True))


def changes_labels(outcome: Outcome, before: Floats, after: Floats) -> bool:
    """Breaking a tie is no change, and nor is a row that lacks either forecast."""
    if (labels := outcome.labels) is None:
        return False
    is_changed = np.einsum("ik,ik->i", labels.act(before), labels.act(after)) == 0
    return bool((is_changed & ~is_missing(before) & ~is_missing(after)).any())


def _why_unused(procedure: Procedure, name: str) -> str:
    trial, found = procedure.trial(name), procedure.contributions[name]
    forecasts, subject = ("the people's forecasts", "the people") if name == PEOPLE else ("the AI", "the AI")
    if shortage := trial.sample.dependence.shortage:
        return shortage
    if not np.ptp(trial.truth):
        return "The outcome is the same in every row."
    if not trial.loss(trial.today):
        return "Today's forecast leaves no error to reduce."
    if not np.ptp(trial.sample.inputs.values[name], axis=0).any():
        return f"The forecast of {subject} is the same in every row."
    if not found.surprise.any():
        return f"The forecast of {subject} follows from today's, so it adds nothing."
    if procedure.largest_share(name) < procedure.useful_share:
        return f"At best, {subject} would remove under {100 * procedure.useful_share:g}% of the error."
    if _is_uneven_among_people(procedure, name):
        return (
            f"The gain from {forecasts} differs so much between people that it is not shown for people in "
            f"general. If the same ones will go on forecasting, name them with {option('segment')} in place "
            f"of {option('person')}."
        )
    if name in procedure.adding:
        return f"The evidence does not rule out that using {forecasts} would do harm."
    return f"The evidence is too weak to show that {subject} add{'' if name == PEOPLE else 's'} anything."


def _is_uneven_among_people(procedure: Procedure, name: str) -> bool:
    """Whether a forecast would be shown to help, but for the variance between people."""
    trial, current = procedure.trial(name), procedure.current
    if "person" not in procedure.table.labels:
        return False
    change = trial.proposal(current).held_out, trial.proposal(current, name).held_out
    level = procedure.adding_level / len(procedure.contributions)
    return trial.given_the_people.beats(*change, level) and not trial.beats(*change, level)


def _chances(procedure: Procedure, policy: Rule, names: list[str]) -> Chances:
    """The bounds are on the rate of success, in groups of rows whose held-out chances are alike."""
    current, team = procedure.current, [name for name in names if name in procedure.useful]
    trial, outcome = procedure.trial(*team), procedure.outcome
    sample, chances = trial.sample, trial.stack(current, *team).held_out
    groups = np.searchsorted(knots(chances, min(round(sample.dependence.count ** (1 / 3)), 10)), chances)
    success = outcome.target(trial.truth)

    def centre_and_rate(group: int) -> tuple[float, Interval]:
        weights = sample.counts * (groups == group)
        rate = proportion_interval(success, weights, sample.dependence, procedure.alpha)
        return dot(chances, weights) / float(weights.sum()), rate

    used = np.flatnonzero(np.bincount(groups)).tolist()
    centres, rates = zip(*for_each(centre_and_rate, used, len(sample)).values(), strict=True)
    informed = [(current, *team), *((current, name) for name in team), (current,)]
    informed += [(name,) for name in team]
    stacks = {needs: procedure.trial(*needs).stack(*needs).expression for needs in informed}

    def bound(heights: list[float], side: int) -> Rule:
        """The chance itself always lies within the bounds."""

        def of(chance: Expression) -> Expression:
            curve = interpolated(chance, centres, heights)
            return When(difference(curve, chance), *(curve, chance)[::side])

        cases = [
            Case(needs, Let({"chance": chance}, of(Input("chance")))) for needs, chance in stacks.items()
        ]
        return Rule(outcome, tuple(cases), policy.today, policy.ais)

    people = Case((PEOPLE,), procedure.trial().as_it_is(PEOPLE).expression)
    unaided = Rule(outcome, (people,), people)
    return Chances(unaided, bound([rate.low for rate in rates], -1), bound([rate.high for rate in rates], 1))
