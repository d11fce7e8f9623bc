"""The examination of a table: the one rule to use and a verdict on each AI, each tried on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from complementarity.adaptive.rule import ADAPTIVE
from complementarity.auditing.checks.adapting import FIXED_RULE, Adapting, try_adapting
from complementarity.auditing.checks.intervals import with_spreads
from complementarity.auditing.checks.track_record import track_record
from complementarity.auditing.checks.tryout import SAMPLED_ROWS, Tryout
from complementarity.auditing.choices.decisions import changed_decisions, decision_record
from complementarity.auditing.comparison import at_most_all
from complementarity.auditing.examples import Example, examples
from complementarity.auditing.findings import NOT_ENOUGH_EVIDENCE, USE_IT, Finding
from complementarity.auditing.holdout import sample
from complementarity.auditing.judge import OWN_RULE, Judge, Judged
from complementarity.auditing.scope import bases, for_unknown_outcomes, outcomes_of, peoples_record
from complementarity.auditing.settings import Settings
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.ledger import Ledger
from complementarity.outcomes.decision import Decision
from complementarity.parallel import for_each
from complementarity.rules.triage import fit_triage
from complementarity.rules.verification import Verification, verification, without_unknown
from complementarity.storage.format import RuleSet


@dataclass(frozen=True)
class Examination:
    """`overall` is about the recommended rule, on the best AI's rows. `findings` is ranked, best first."""

    settings: Settings
    overall: Finding
    findings: list[Finding]
    skipped: dict[str, str]
    examples: list[Example]
    recommended: RuleSet
    alone: dict[str, RuleSet]
    adapting: Adapting | None
    verification: Verification | None


def examine(
    table: Forecasts, ledger: Ledger, asked: Settings, continuous: bool, progress: Callable[[str], object]
) -> Examination:
    """`table` may have gaps. `ledger` counts the rows that were left out in reading it."""
    believed, skipped = bases(table, asked)
    table = table.using([name for name in table.ai if name not in skipped])
    outcome, decision = outcomes_of(table, asked, continuous)
    verified = verification(table, outcome)
    if known := verified.known if verified else None:
        asked = for_unknown_outcomes(asked, table, outcome, ~known.is_met(table))
        outcome, decision = outcomes_of(table, asked, continuous)
    table = without_unknown(table, known, ledger := ledger.copy())
    settings = replace(asked, method=asked.fixed_method)
    if isinstance(decision, Decision):
        settings = replace(settings, threshold=decision.threshold)
    examiner = _Examiner(table, ledger, believed, Judge(settings, outcome, decision))

    progress(f"Fitting {len(table):,} rows")
    best, alone = examiner.judge.all_of(table, believed)
    if known:
        best, alone = best.only_where(known), {name: each.only_where(known) for name, each in alone.items()}

    progress("Testing on held-out rows")
    leading, *others = list(alone) or [""]
    overall, sampled, adapting = examiner.try_recommended(leading, best, asked)
    if overall.did_harm:
        best, alone = best.withdrawn(), {name: each.withdrawn() for name, each in alone.items()}
        overall, sampled, adapting = examiner.try_recommended(leading, best, asked)
    findings = {leading: _own_finding(overall, alone[leading], settings)} if alone else {}
    samples = {name: examiner.sampled(name) for name in alone}
    findings |= for_each(lambda name: examiner.try_own(name, alone[name], samples[name]), others, len(table))

    sets = {name: _rule_set(each, samples[name]) for name, each in alone.items()}
    recommended, shown = _rule_set(best, sampled), examples(best.rule, sampled)
    if adapting and adapting.rule:
        settings, shown = replace(settings, method=ADAPTIVE), []
        recommended = replace(recommended, forecasts=adapting.rule, shadow=None)
        overall, findings = adapting.restated(overall, findings)
    recommended = with_spreads(recommended, overall.backtest.spreads)
    sets = {name: with_spreads(each, findings[name].backtest.spreads) for name, each in sets.items()}
    return Examination(
        settings, overall, list(findings.values()), skipped, shown, recommended, sets, adapting, verified
    )


@dataclass(frozen=True, eq=False)
class _Examiner:
    """Tries rules on the rows that they are about. An AI is given by its name, which is "" for none."""

    table: Forecasts
    ledger: Ledger
    believed: list[str]
    judge: Judge

    @property
    def judge_of_one(self) -> Judge:
        return replace(self.judge, tried=len(self.table.ai) or 1)

    def rows(self, ai: str, ledger: Ledger | None = None) -> Forecasts:
        return self.table.using([ai] if ai else []).complete(ledger, need_truth=ai not in self.believed)

    def sampled(self, ai: str, rows: Forecasts | None = None) -> Forecasts:
        """Of that AI's rows. Drawing sorts them all, so the AIs with no gaps share one sample."""
        rows = self.rows(ai) if rows is None else rows
        count, shared = self._shared_sample
        is_whole = len(rows) == count and ai not in self.believed
        return shared.using(list(rows.ai)) if is_whole else sample(rows, SAMPLED_ROWS)

    @cached_property
    def _shared_sample(self) -> tuple[int, Forecasts]:
        record = peoples_record(self.table)
        return len(record), sample(record, SAMPLED_ROWS)

    def try_recommended(
        self, leading: str, judged: Judged, asked: Settings
    ) -> tuple[Finding, Forecasts, Adapting | None]:
        """Its finding, a sample of its rows, and how the adaptive rule does beside it."""
        if judged.rule.alone and len(judged.rule.ais) > 1:  # the choice among the AIs is refitted too
            judge, names = self.judge, list(dict.fromkeys([leading, *judged.rule.ais]))
            tried = self.table.using(names).take(self.table.using([leading]).complete_rows())
        else:
            judge, tried = self.judge_of_one, self.rows(leading)
        tryout = Tryout.of(judge, judged, tried, self.sampled(leading, tried))
        adapting = try_adapting(self.table, tryout, asked)
        if adapting and adapting.rule:
            tryout = adapting.in_place_of_fixed(tryout)
        return self._finding(leading, tryout), tryout.sampled, adapting

    def try_own(self, ai: str, judged: Judged, sampled: Forecasts) -> Finding:
        return self._finding(ai, Tryout.of(self.judge_of_one, judged, sampled, sampled, is_brief=True))

    def _finding(self, ai: str, tryout: Tryout) -> Finding:
        rows, judged, decisions = self.rows(ai, left_out := self.ledger.copy()), tryout.judged, None
        if judged.policy:
            tested = decision_record(tryout.table, tryout.acts, judged.policy)
            decisions = changed_decisions(rows if tryout.is_brief else tryout.table, judged.policy, tested)
        return Finding(
            name=ai,
            **_of_rule(ai, judged, self.judge.settings),
            rows=len(rows),
            clusters=Dependence.of(rows).count,
            left_out=left_out.by_reason(),
            decisions=decisions,
            record=track_record(rows, tryout) if tryout.forecasts else None,
        )


def _rule_set(judged: Judged, rows: Forecasts) -> RuleSet:
    rule = judged.rule
    uses_ai = set(rows.ai) & set(rule.cases[0].needs) & set(rule.recalibrated)
    triage = fit_triage(rows, rule) if uses_ai and not rule.known else None
    return RuleSet(rule, judged.policy, triage, judged.shadow)


def _own_finding(overall: Finding, judged: Judged, settings: Settings) -> Finding:
    """The best AI's. It shares the refits of the recommended rule."""
    record, compared = overall.record, overall.backtest.comparison
    scored = compared.scores[compared.loss] if compared else {}
    if record and (own := [name for name in (OWN_RULE, FIXED_RULE) if name in scored]):
        record = record.about(own[0], judged.rule)
    return replace(overall, **_of_rule(overall.name, judged, settings), record=record)


def _of_rule(name: str, judged: Judged, settings: Settings) -> dict[str, Any]:
    """The fields of a `Finding` that the fit itself gives."""
    rule, verdict = judged.rule, judged.verdict
    is_used = verdict == USE_IT
    # An AI may be used in a team although its own rule is not shown to be safe.
    added = (rule.over_people or rule.added) if is_used and rule.reason else rule.added
    share = at_most_all(added.share)
    if settings.current == "ai":  # then the people were judged, and the AI stays unless they replace it
        verdict = USE_IT if name in rule.cases[0].needs else NOT_ENOUGH_EVIDENCE
    return {
        "verdict": verdict,
        "recommendation": rule.recommendation,
        "basis": "beliefs" if rule.method == "beliefs" else "outcomes",
        "reason": rule.reason,
        "ai_weight": rule.weights.get(name, 0.0),
        "expected_gain": added.reduction.estimate,
        "gain_bounds": (added.reduction.low, added.reduction.high),
        "expected_gain_share": share.estimate,
        "gain_share_bounds": (share.low, share.high),
        "largest_gain_share": rule.largest_share,
        "break_even_margin": rule.break_even_margin if is_used and settings.current == "human" else None,
        "rule": rule,
    }
