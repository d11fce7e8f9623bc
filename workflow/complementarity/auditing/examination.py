"""The examination of a table: the one rule to use and a verdict on each AI, each tried on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from complementarity.adaptive.rule import ADAPTIVE
from complementarity.arrays import Floats
from complementarity.auditing.checks.adapting import FIXED_RULE, Adapting, try_adapting
from complementarity.auditing.checks.track_record import REVIEW_ROWS, forecasts_to_compare, track_record
from complementarity.auditing.checks.tryout import IN_BRIEF, IN_FULL, Effort
from complementarity.auditing.choices.decisions import changed_decisions, decision_record
from complementarity.auditing.comparison import BEST_GUESS, RULE, at_most_all
from complementarity.auditing.examples import Example, examples
from complementarity.auditing.findings import NOT_ENOUGH_EVIDENCE, USE_IT, Finding
from complementarity.auditing.holdout import held_out, sample
from complementarity.auditing.judge import OWN_RULE, Judge, Judged
from complementarity.auditing.scope import bases, for_unknown_outcomes, outcomes_of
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
    table: Forecasts,
    ledger: Ledger,
    settings: Settings,
    continuous: bool,
    progress: Callable[[str], object],
    withdrawn: bool = False,
) -> Examination:
    """`table` may have gaps. `ledger` counts the rows that were left out in reading it.

    If the rule is measured to do harm, the examination starts again with every rule `withdrawn`.
    """
    again = partial(examine, table, ledger, settings, continuous, progress)
    believed, skipped = bases(table, settings)
    table = table.using([name for name in table.ai if name not in skipped])
    asked, settings = settings, replace(settings, method=settings.fixed_method)
    judge = Judge(settings, *outcomes_of(table, settings, continuous))
    verified = verification(table, judge.outcome)
    if known := verified.known if verified else None:
        asked = settings = for_unknown_outcomes(asked, table, judge.outcome, ~known.is_met(table))
        judge = Judge(settings, *outcomes_of(table, settings, continuous))
    table = without_unknown(table, known, ledger := ledger.copy())
    if isinstance(judge.decision, Decision):
        settings = replace(settings, threshold=judge.decision.threshold)
    progress(f"Fitting {len(table):,} rows")
    best, alone = judge.all_of(table, believed)
    if withdrawn:
        best, alone = best.withdrawn(), {name: each.withdrawn() for name, each in alone.items()}
    if known:
        best, alone = best.only_where(known), {name: each.only_where(known) for name, each in alone.items()}
    each, leading = replace(judge, tried=len(alone) or 1), list(alone)[:1]

    def rows_of(names: list[str], ledger: Ledger | None = None) -> Forecasts:
        return table.using(names).complete(ledger, need_truth=not set(names) & set(believed))

    def finding_of(name: str) -> Finding:
        left_out = ledger.copy()
        rows = rows_of([name], left_out)
        tried = IN_BRIEF.sample(rows)
        forecasts = forecasts_to_compare(tried, alone[name], each, IN_BRIEF)
        return _finding(name, rows, tried, forecasts, alone[name], left_out, each, IN_BRIEF)

    progress("Testing on held-out rows")
    left_out = ledger.copy()
    rows = tried = rows_of(leading, left_out)
    is_one_procedure = bool(best.rule.alone) and len(best.rule.ais) > 1
    if is_one_procedure:  # the choice among the AIs is refitted too
        tried = table.using([*leading, *(name for name in best.rule.ais if name not in leading)])
        tried = tried.take(table.using(leading).complete_rows())
    refitting = judge if is_one_procedure else each
    forecasts = forecasts_to_compare(tried, best, refitting, IN_FULL)
    adapting = try_adapting(table, tried, IN_FULL.splits(tried), forecasts, best.rule, asked)
    scored = best
    if adapting and adapting.rule:
        forecasts.pop(BEST_GUESS, None)  # it shows what waiting costs, and there is no waiting
        forecasts |= {FIXED_RULE: forecasts[RULE], RULE: adapting.held_out}
        scored = replace(best, rule=adapting.findings_for(best.rule))
    overall = _finding("".join(leading), rows, tried, forecasts, scored, left_out, refitting, IN_FULL)
    if overall.did_harm and not withdrawn:
        return again(withdrawn=True)
    findings = for_each(finding_of, list(alone)[1:], len(table))
    for name in leading:
        findings = {name: _own_finding(overall, alone[name], settings)} | findings

    def rule_set(judged: Judged, rows: Forecasts) -> RuleSet:
        uses_ai = set(rows.ai) & set(judged.rule.cases[0].needs) & set(judged.rule.recalibrated)
        return RuleSet(
            judged.rule,
            judged.policy,
            fit_triage(sample(rows, REVIEW_ROWS), judged.rule) if uses_ai and not known else None,
            judged.shadow,
        )

    sets = for_each(lambda name: rule_set(alone[name], rows_of([name])), alone, len(table))
    shown, recommended = examples(best.rule, sample(tried, REVIEW_ROWS)), rule_set(best, tried)
    if adapting and adapting.rule:
        settings, shown, recommended = (
            replace(settings, method=ADAPTIVE),
            [],
            replace(recommended, forecasts=adapting.rule, shadow=None),
        )
        overall, findings = adapting.restated(overall, findings)
    return Examination(
        settings, overall, list(findings.values()), skipped, shown, recommended, sets, adapting, verified
    )


def _finding(
    name: str,
    rows: Forecasts,
    tried: Forecasts,
    forecasts: dict[str, Floats],
    judged: Judged,
    left_out: Ledger,
    judge: Judge,
    effort: Effort,
) -> Finding:
    """`rows` are complete, and `tried` are those to hold out in turn. The first AI of each is `name`."""
    record = decisions = None
    has_record = judged.rule.method != "beliefs"
    acts = {}
    if has_record and judged.policy:
        acts = held_out(tried, effort.splits(tried), partial(judge.refit_policy, judged.policy))
    if has_record:
        record = track_record(rows, tried, forecasts, acts, judged, judge, effort)
    if judged.policy:
        tested = decision_record(tried, acts, judged.policy)
        decisions = changed_decisions(tried if effort is IN_FULL else rows, judged.policy, tested)
    return Finding(
        name=name,
        **_of_rule(name, judged, judge.settings),
        rows=len(rows),
        clusters=Dependence.of(rows).count,
        left_out=left_out.by_reason(),
        decisions=decisions,
        record=record,
    )


def _own_finding(overall: Finding, judged: Judged, settings: Settings) -> Finding:
    """The best AI's. It shares the refits of the recommended rule."""
    record = overall.record
    scored = record.comparison.scores[record.comparison.loss] if record and record.comparison else {}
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
