"""Saved rules of version 2, which held five types of rule and named their inputs by position."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from complementarity.forecasts import PEOPLE
from complementarity.inference.evidence import Evidence
from complementarity.models import column_expressions as columns
from complementarity.models import expressions
from complementarity.models.expressions import Expression, Input, Sum, When, clipped
from complementarity.outcomes.classes import Classes
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.probability import Probability
from complementarity.outcomes.settling import QUANTITIES
from complementarity.paper.linear import HUMAN, Line, LinearFit, residual_of
from complementarity.paper.linear_policy import policy_for
from complementarity.rules.rule import Case, Rule
from complementarity.rules.triage import Triage
from complementarity.storage.format import RuleSet, built, decoded, encoded
from complementarity.storage.saved_rule import SavedRule

Json = dict[str, Any]


def migrated(old: Json) -> SavedRule:
    """The same forecasts, decisions and monitoring, as version 3 holds them."""
    old = {"current": "human", "loss": "squared", "policies": {}, "triage": {}} | old
    alone = {name: _rule_set(old, name) for name in old["rules"]}
    recommended = next(iter(alone.values()))
    if old.get("team"):
        recommended = replace(recommended, forecasts=_team(old))
    kept: Json = {key: old[key] for key in ("schema", "alpha", "origin", "audited") if key in old}
    return built(SavedRule, decoded(encoded({"recommended": recommended, "alone": alone})) | kept)


def _rule_set(old: Json, ai: str) -> RuleSet:
    rule, names = old["rules"][ai], [PEOPLE, ai]
    current, count = ai if old["current"] == "ai" else PEOPLE, len(rule.get("classes", ()))
    stated = rule.get("stated", rule)
    outcome = _outcome(old, stated, {ai: stated})
    line = _line(stated, ai, outcome) if "calibration" in stated else None
    if rule["kind"] == "believed":
        assert line
        people = _case(names, [0], rule["people"])
        both = clipped(
            Sum(((1.0, people.expression), (line.weight, line.residual))), *map(float, rule["bounds"])
        )
        cases = [*[Case((PEOPLE, ai), both)] * bool(line.weight), people]
    elif line:
        cases = list(line.rule().cases)
    else:
        cases = [_case(names, each["needs"], each["predictor"], count) for each in _cases(rule)]
    # A forecast that failed its test served no row.
    cases = [case for case in cases if {current, *cases[0].needs}.issuperset(case.needs)]
    today, weights = Case((current,), Input(current)), {ai: stated["ai_weight"]}
    forecasts = Rule(outcome, tuple(cases), today, (ai,), weights, stated["method"], stated["reason"])
    triage = None
    if found := old["triage"].get(ai):
        recalibrated = _case(names, [1], found["recalibrated"], count).expression
        doubting = outcome if count or not found["outcomes"] else Probability("squared", *found["outcomes"])
        curve = found["by_level"]
        triage = Triage(ai, doubting, recalibrated, curve["knots"], curve["values"], found["by_label"])
    return RuleSet(forecasts, None if old.get("cost") is None else _policy(old, forecasts, line), triage)


def _cases(rule: Json) -> list[Json]:
    if "cases" in rule:
        return rule["cases"]
    alone = [
        {"needs": [place], "predictor": rule[key]} for place, key in enumerate(("human_alone", "ai_alone"))
    ]
    return [rule["best"], *(case for case in alone if case["needs"] != rule["best"]["needs"])]


def _team(old: Json) -> Rule:
    team, names = old["team"], old["team"]["names"]
    ranked = {names[place]: team["alone"][place] for place in team["ranking"]}
    together, leader = team["together"], next(iter(ranked.values()))
    cases = [
        *([_case([PEOPLE, *names], together["needs"], together["predictor"])] if together else []),
        *(_case([PEOPLE, ai], **rule["best"]) for ai, rule in ranked.items() if rule["ai_weight"]),
        _case([PEOPLE], [0], leader["human_alone"]),
        *(_case([PEOPLE, ai], [1], rule["ai_alone"]) for ai, rule in ranked.items()),
    ]
    weights = dict(zip(names, team["weights"], strict=True))
    return Rule(_outcome(old, leader, ranked), tuple(cases), Case((PEOPLE,), HUMAN), tuple(names), weights)


def _outcome(old: Json, rule: Json, by_ai: Mapping[str, Json]) -> Outcome:
    if "classes" in rule:
        return Classes(tuple(rule["classes"]), old["loss"])
    if not old["schema"]["yes_no"] and old["loss"] in QUANTITIES:
        return QUANTITIES[old["loss"]]()
    return replace(_reading(rule, by_ai), scoring=old["loss"])


def _reading(rule: Json, by_ai: Mapping[str, Json]) -> Probability:
    scores = [PEOPLE] * (0 not in rule["probabilities"])
    scores += [ai for ai, each in by_ai.items() if 1 not in each["probabilities"]]
    no, yes = rule.get("outcomes") or (0.0, 1.0)
    return Probability("squared", no, yes, tuple(scores))


def _line(rule: Json, ai: str, outcome: Outcome) -> LinearFit:
    calibration, expected = (built(Line, rule[key]).expression for key in ("calibration", "expected_ai"))
    (least, most), (low, high) = (map(float, rule[key]) for key in ("residual_range", "bounds"))
    residual, evidence = residual_of(ai, expected, (least, most)), built(Evidence, rule["evidence"])
    return LinearFit(
        rule["method"], outcome, ai, calibration, residual, rule["ai_weight"], (low, high), evidence
    )


def _policy(old: Json, forecasts: Rule, line: LinearFit | None) -> Rule:
    (ai,), cost = forecasts.ais, old["cost"]
    if (policy := old["policies"].get(ai)) is None:
        assert line
        threshold, reading = old["threshold"], line.outcome
        if not isinstance(reading, Probability):
            reading = Probability(
                "squared", *(line.bounds if threshold is None else (0.0, 1.0)), (PEOPLE, ai)
            )
        found = policy_for(line, Decision(reading, cost, threshold))
        return replace(
            found, today=Case((PEOPLE,), expressions.reaches(HUMAN, cost if threshold is None else threshold))
        )
    names, ours = [PEOPLE, ai], [int(old["current"] == "ai")]
    margin = _case(names, ours, policy["today"])
    today = replace(margin, expression=When(margin.expression, expressions.ONE, expressions.ZERO))
    cases = []
    for branch in policy["branches"]:
        if branch["cut"] is not None:
            chance = _case(names, branch["needs"], branch["chance"])
            cases.append(replace(chance, expression=expressions.reaches(chance.expression, branch["cut"])))
        elif branch["needs"] == ours:
            cases.append(today)
    if ai not in (*forecasts.uses, *cases[0].needs):
        cases = [case for case in cases if ai not in case.needs]
    decision = Decision(
        _reading(policy, {ai: policy}), cost, policy["threshold"], False, policy["min_sensitivity"]
    )
    return Rule(decision, tuple(cases), today, (ai,), reason=policy["reason"])


def _case(names: Sequence[str], needs: Sequence[int], predictor: Json, classes: int = 0) -> Case:
    inputs = {place: names[place] for place in needs}
    return Case(tuple(inputs.values()), _expression(predictor, inputs, classes))


class _NotNeeded(LookupError):
    """An expression reads an input that its case does not need."""


def _expression(old: Json, inputs: Mapping[int, str], classes: int) -> Expression:
    def part(key: str) -> Expression:
        return _expression(old[key], inputs, classes)

    def terms() -> tuple[tuple[float, Expression], ...]:
        return tuple((weight, _expression(term, inputs, classes)) for weight, term in old["terms"])

    def signal() -> Expression:
        if old["position"] not in inputs:
            raise _NotNeeded(old["position"])
        return Input(inputs[old["position"]])

    def substitution() -> Expression:
        values = {}
        for place, each in enumerate(old["signals"]):
            with suppress(_NotNeeded):  # it was worked out, but the body does not use it
                values[place] = _expression(each, inputs, classes)
        body = _expression(old["body"], {place: str(place) for place in values}, classes)
        return expressions.Let({str(place): each for place, each in values.items()}, body)

    return {
        "signal": signal,
        "sum": lambda: Sum(terms(), old["intercept"]),
        "product": lambda: expressions.Product(part("first"), part("second")),
        "clip": lambda: expressions.Clip(part("value"), old["low"], old["high"]),
        "tether": lambda: expressions.Tether(
            part("value"), part("anchor"), old["low"], old["high"], old["reach"]
        ),
        "function": lambda: expressions.Function(old["name"], part("value")),
        "by label": lambda: expressions.ByLabel(old["role"], old["coefficients"], part("value")),
        "substitution": substitution,
        "log chance": lambda: expressions.Function("log", Sum(((1.0, signal()),), old["floor"])),
        "choice": lambda: columns.Cheapest(signal()),
        "by class": lambda: columns.ByColumn(old["values"]),
        "confusion": lambda: columns.Confusion(signal(), old["cells"], old["common"]),
        "skill": lambda: expressions.ByLabel(old["role"], old["values"], signal()),
        "softmax": lambda: columns.Softmax(Sum(terms())),
        "mixture": lambda: Sum(terms(), max(1 - sum(weight for weight, _ in old["terms"]), 0) / classes),
        "same choice": lambda: columns.SameChoice(signal(), part("better")),
    }[old["kind"]]()
