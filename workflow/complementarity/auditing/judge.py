"""The rules that an audit's settings ask for: the one to use, and each AI's own with its verdict."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from complementarity.arrays import Floats
from complementarity.auditing.choices.decisions import informed_by
from complementarity.auditing.comparison import BEST_GUESS, RULE, input_names
from complementarity.auditing.findings import NO_USEFUL_GAIN, NOT_ENOUGH_EVIDENCE, USE_IT, VERDICTS
from complementarity.auditing.scope import peoples_record
from complementarity.auditing.settings import Settings
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import SHORTAGE, Dependence
from complementarity.inference.intervals import Interval
from complementarity.methods import PROCEDURES, name_of_current
from complementarity.models.expressions import Inputs
from complementarity.models.regression import Fitted
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.paper.beliefs import fit_beliefs
from complementarity.paper.believed import believed_policy, believed_rule
from complementarity.paper.linear import LinearFit, fit_linear
from complementarity.paper.linear_policy import policy_for
from complementarity.rules.findings import fitted_rule, weights_of
from complementarity.rules.fitted import FittedRule
from complementarity.rules.procedure import Procedure
from complementarity.rules.rule import Case, Rule

OWN_RULE = "best_single_rule"  # among held-out forecasts, where the rule joins several AIs


@dataclass(frozen=True)
class Judged:
    """A rule, the policy beside it if there is a cost, and the verdict on the forecasts not in use today."""

    rule: FittedRule
    policy: FittedRule | None
    verdict: str
    shadow: Rule | None = None

    def only_where(self, known: Case) -> "Judged":
        rules = {name: getattr(self, name) for name in ("rule", "policy", "shadow")}
        return replace(self, **{name: rule and replace(rule, known=known) for name, rule in rules.items()})

    def withdrawn(self) -> "Judged":
        """Today's forecasts and decisions as they are. Falling back on those can break neither promise."""

        def unchanged(rule: FittedRule) -> FittedRule:
            reason = "A rule passed its test on the whole table, but did harm on held-out rows."
            none = replace(rule.added, reduction=Interval(0.0, 0.0, 0.0))
            as_today = replace(rule, cases=(rule.today,), weights={}, changes_labels=False)
            return replace(as_today, reason=reason, added=none, gain=none)

        verdict = NOT_ENOUGH_EVIDENCE if self.verdict == USE_IT else self.verdict
        return Judged(unchanged(self.rule), self.policy and unchanged(self.policy), verdict)


@dataclass(frozen=True)
class Judge:
    """Fits rules to a table or to parts of it, with the outcome settled once.

    Attributes:
        decision: The action to take or not, if there is one.
        tried: How many AIs share α, for each one that a table holds.
    """

    settings: Settings
    outcome: Outcome
    decision: Outcome | None = None
    tried: int = 1

    def procedure(self, table: Forecasts, outcome: Outcome | None = None) -> Procedure:
        """`table` may have gaps."""
        settings, current = self.settings, name_of_current(table, self.settings.current)
        rows = peoples_record(table) if current == PEOPLE else table.complete()
        kind = PROCEDURES.get(settings.method, Procedure)
        useful_share = 0 if outcome else settings.useful_share
        return kind(rows, outcome or self.outcome, current, settings.alpha, useful_share, self.tried)

    def all_of(self, table: Forecasts, believed: list[str]) -> tuple[Judged, dict[str, Judged]]:
        """The rule to use, and each AI's own, best first. The AIs in `believed` have no record."""
        recorded = [name for name in table.ai if name not in believed]
        each = replace(self, tried=len(table.ai) or 1)
        alone = {name: each._on_beliefs(table, name) for name in believed}
        best = None
        if self.settings.method not in PROCEDURES:
            alone |= {name: each._by_line(table.using([name]).complete()) for name in recorded}
        elif recorded or not believed:
            best, found = self._by_procedure(table.using(recorded))
            alone |= found
        leading = best.rule.cases[0].needs if best else ()
        most = max((_clusters(each.rule) for each in alone.values()), default=0)
        ranked = sorted(alone, key=lambda name: (name not in leading[:2], _rank(alone[name], most), name))
        if best is None or (ranked and ranked[0] in believed and alone[ranked[0]].verdict == USE_IT):
            best = alone[ranked[0]]
        return best, {name: alone[name] for name in ranked}

    def _by_procedure(self, table: Forecasts) -> tuple[Judged, dict[str, Judged]]:
        rule, policy = fitted_rule(procedure := self.procedure(table), as_columns=True), None
        shadow = procedure.shadow() if self.settings.method == "certified" else None
        if self.decision:  # a forecast that the verdict leaves out does not decide either
            procedure = self.procedure(table, self.decision)
            policy = fitted_rule(
                replace(procedure, barred=tuple(table.inputs.keys() - rule.uses)), as_columns=True
            )
        alone = {}
        for place, own in enumerate(rule.alone):
            is_used = own.ais[0] in rule.uses if rule.current == "human" else PEOPLE in rule.uses
            alone[own.ais[0]] = Judged(own, policy and policy.alone[place], self._verdict(own, is_used))
        verdicts = [each.verdict for each in alone.values()] or [NOT_ENOUGH_EVIDENCE]
        return Judged(rule, policy, min(verdicts, key=VERDICTS.index), shadow), alone

    def _by_line(self, table: Forecasts) -> Judged:
        line = fit_linear(table, self.settings.method, self.settings.alpha / self.tried)
        line = line if Dependence.of(table).shortage else self._if_useful(line)
        policy = policy_for(line, self.decision) if isinstance(self.decision, Decision) else None
        return Judged(line.rule(), policy, self._verdict(line.rule(), bool(line.weight)))

    def _on_beliefs(self, table: Forecasts, name: str) -> Judged:
        settings, record = self.settings, peoples_record(table.using([]))
        pairs = table.using([name]).complete(need_truth=False)
        beliefs = settings.delta, settings.gamma, settings.scale
        line = self._if_useful(
            fit_beliefs(record.truth, record.human, pairs.human, pairs.only_ai, *beliefs, name)
        )
        rule = believed_rule(line, self.procedure(record).rule([]))
        policy = (
            believed_policy(line, self.procedure(record, self.decision).rule([])) if self.decision else None
        )
        return Judged(rule, policy, self._verdict(rule, bool(line.weight)))

    def _if_useful(self, line: LinearFit) -> LinearFit:
        least = self.settings.useful_share
        if line.evidence.largest_share >= least or not line.evidence.residual_variance:
            return line
        reason = f"At best, the AI would remove under {100 * least:g}% of the error."
        return replace(line, weight=0.0, reason=reason)

    def _verdict(self, rule: FittedRule, is_used: bool) -> str:
        if is_used:
            return USE_IT
        is_short = rule.reason.startswith(SHORTAGE)
        is_small = rule.largest_share < self.settings.useful_share and not is_short
        return NO_USEFUL_GAIN if is_small else NOT_ENOUGH_EVIDENCE

    def refit(self, train: Forecasts, test: Forecasts, wanted: Collection[str]) -> dict[str, Floats]:
        """Each side recalibrated, and those `wanted` of the rule, the first AI's own and the best guess."""
        names, inputs = input_names(train), Inputs(test.inputs, test.labels)
        if self.settings.method not in PROCEDURES:
            rule = self._by_line(train).rule
            reverse = fit_linear(swapped(train), "human", self.settings.alpha).rule()
            return {
                "recalibrated_human": rule.recalibrated[PEOPLE](inputs),
                "recalibrated_ai": reverse.forecast(swapped(test)),
                RULE: rule.forecast(test),
            }
        procedure, current = self.procedure(train), self.settings.current
        found = {RULE: procedure.forecast(test)} if RULE in wanted else {}
        if BEST_GUESS in wanted:
            found[BEST_GUESS] = procedure.best_guess.forecast(test)
        for side, name in names.items():
            found[f"recalibrated_{side}"] = procedure.trial().proposal(name).expression(inputs)
        if self.outcome.as_it_is(procedure.current) is None:
            found[current] = found[f"recalibrated_{current}"]
        if OWN_RULE in wanted:
            found[OWN_RULE] = procedure.forecast(test, only=names["ai"])
        return found

    def refit_with_weight(self, train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        """The rule's forecasts and "today"'s, with the "weight" that it gives the AIs."""
        if self.settings.method in PROCEDURES:
            procedure = self.procedure(train)
            forecast, weights = procedure.forecast(test), weights_of(procedure.best or procedure.kept)
            today = procedure.trial().today.expression(Inputs(test.inputs, test.labels))
        else:
            rule = self._by_line(train).rule
            forecast, weights, today = rule.forecast(test), rule.weights, rule.current_forecast(test)
        return {RULE: forecast, "today": today, "weight": np.full(len(test), sum(weights.values(), 0.0))}

    def refit_policy(self, policy: FittedRule, train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        """The default policy's chance and cut are refitted, but not tested again. A split that kept today's
        decisions would hide what the saved policy does, such as a fall in sensitivity."""
        if self.settings.method not in PROCEDURES:
            line = fit_linear(train, self.settings.method, self.settings.alpha / self.tried)
            assert isinstance(self.decision, Decision)
            refitted = policy_for(line if policy.ai_weight else replace(line, weight=0.0), self.decision)
            return {"today": refitted.current_forecast(test), "acts": refitted.forecast(test)}
        needs = informed_by(policy)
        trial = self.procedure(train, self.decision).trial(*needs)

        def held_out(fitted: Fitted) -> Floats:
            return policy.with_cases(Case(needs, fitted.expression)).forecast(test)

        today = held_out(trial.today)
        acts = today if policy.recommendation == "no change" else held_out(trial.proposal(*needs))
        return {"today": today, "acts": acts, "chance": held_out(trial.stack(*needs))}


def swapped(table: Forecasts) -> Forecasts:
    """With the AI in the people's place, and they in its."""
    return replace(table, human=table.only_ai, ai={"human": table.human})


def _clusters(rule: FittedRule) -> int:
    return rule.evidence.clusters if rule.evidence else 0


def _rank(judged: Judged, most_clusters: int) -> tuple[bool, int, bool, float]:
    """By verdict, then evidence before belief, then by gain: the rule's, or else what the AI seems to add.

    The report is about the first one's rows, so unused ones with few rows come last.
    """
    rule, is_used = judged.rule, judged.verdict == USE_IT
    if gain := rule.gain if is_used else rule.over_people:
        share = gain.share.estimate
    else:  # a straight line
        assert rule.evidence
        best = rule.expected_gain or rule.evidence.gain(*[max(rule.evidence.beta, 0)] * 2)
        share = best / (rule.added.baseline_loss or np.inf)
    is_thin = not is_used and 2 * _clusters(rule) < most_clusters
    return is_thin, VERDICTS.index(judged.verdict), rule.method == "beliefs", -share
