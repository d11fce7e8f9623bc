"""The one answer, put together: the advice, and the facts that go with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from complementarity.adaptive.rule import ADAPTIVE
from complementarity.auditing.answer.advice import CLEARLY_AHEAD, Situation
from complementarity.auditing.answer.answer import Answer, Fact
from complementarity.auditing.choices.subgroups import Subgroups
from complementarity.auditing.examination import Examination
from complementarity.auditing.findings import TrackRecord
from complementarity.display.rendering import MEASURES, counted, figure, percent, span
from complementarity.errors import option
from complementarity.inference.dependence import SHORTAGE
from complementarity.inference.intervals import Interval
from complementarity.rules.findings import NO_AI
from complementarity.rules.verification import Verification

HELD_BACK = {  # why a rule may gain less than some other choice did
    "certified": " The rule goes only as far as its test allows, which guards against rare, large misses.",
    "adaptive": " The rule moves only as far as its cap allows, and further as its gains build up.",
}


def answer_of(found: Examination, steps: Sequence[str]) -> Answer:
    case = Situation(found, steps)
    advice, facts = case.advice, list(_facts(case))
    beside, *parts = (
        [fact.text for fact in facts if fact.part == part]
        for part in ("headline", "warning", "change", "certainty", "next")
    )
    headline = " ".join([advice.text, *beside])
    return Answer(advice.action, headline, case.measure, case.gain, case.guess, advice.verdict, *parts)


def _facts(case: Situation) -> Iterator[Fact]:
    """In the order in which they are told."""
    tested, is_adopted = case.tested, case.advice.action == "adopt"
    is_changed = case.is_changed or case.changes_decisions
    yield from (Fact("warning", text) for text in _warnings(case))
    if record := case.best.record:
        yield from _changes(case, record, record.study.subgroups if is_changed else [])
    if tested.quantiles:
        yield from tested.quantiles.facts(case.settings.current, is_adopted, case.terms.sides)
    yield from (Fact("certainty", text) for text in (*_certainty(case), *_leaning(case)))
    yield from (Fact("next", text) for text in _next_steps(case))
    if case.found.verification:
        yield from _verification_facts(case.found.verification, is_changed)
    if adapting := case.found.adapting:
        yield from (fact for fact in adapting.facts(case.settings) if is_adopted or not adapting.rule)


def _changes(case: Situation, record: TrackRecord, subgroups: list[Subgroups]) -> Iterator[Fact]:
    """Harm to a subgroup is always told, and the rest only of a rule that may be taken up."""
    is_told = case.is_moved and (case.advice.action == "adopt" or case.is_a_trade)
    if record.tally and is_told:
        yield from record.tally.facts(is_partial=bool(case.best.rule.known))
        yield from _without_the_other(case)
        if record.labels and not case.settings.costs:
            yield from record.labels.facts(case.settings.current)
        looked_at = [each.role for each in subgroups]  # in every measure, by a stricter test
        yield from (Fact("change", each.sentence) for each in record.breakdowns if each.role not in looked_at)
    for each in subgroups:
        if is_told or each.hurt or each.role == "by":
            for fact in each.facts(MEASURES.get(case.best.rule.loss, case.best.rule.loss)):
                is_aside = fact.part == "headline" and case.advice.action == "keep"  # the harm is not advised
                yield replace(fact, part="warning") if is_aside else fact


def _without_the_other(case: Situation) -> Iterator[Fact]:
    """An AI has a price, so it must not get the credit for what recalibrating does."""
    gain, alone = case.gain, case.recalibrated
    uses_other = len(case.found.recommended.forecasts.uses) > 1
    if (
        uses_other
        and gain
        and alone
        and 0 < gain.estimate / 2 < alone.estimate < gain.estimate + CLEARLY_AHEAD
    ):
        text = (
            f"Most of the gain can be had without {case.other}: recalibrating {case.today} {case.did(alone)}."
        )
        yield Fact("change", text)


def _warnings(case: Situation) -> Iterator[str]:
    record, made = case.best.record, case.best.decisions
    if record and record.may_be_flipped:
        yield (
            "The forecasts run against the outcome, so the outcome may be flipped. Check which value means "
            f"yes ({option('positive')})."
        )
    if record and (rows := [str(each.row) for each in record.dominant_rows]):
        named = f"Rows {', '.join(rows)} dominate" if rows[1:] else f"Row {rows[0]} dominates"
        yield f"{named} the error. Correct any mistake there, and audit again."
    if made and case.is_forced:
        yield (
            "Today's decisions are not shown to reach that sensitivity, so the rule changes them, and may "
            "have a lower utility."
        )
        if made.held_out and made.held_out.rule.workload.estimate > 0.99:
            yield "Only acting on nearly every case is shown to reach it."
    if record and case.best.rule.method not in ("certified", "adaptive"):
        yield "This method does not test its rule against today's forecast, and may do worse."


def _certainty(case: Situation) -> Iterator[str]:
    settings, best, compared = case.settings, case.best, case.tested.comparison
    if best.basis == "beliefs":
        stated = {
            f"the AI's {settings.scale} with the outcome is at least": settings.delta,
            f"the {settings.scale} of its noise with the people's is at most": settings.gamma,
        }
        beliefs = (f"{text} {figure(value)}" for text, value in stated.items() if value is not None)
        yield f"You stated that {' and that '.join(beliefs)}. No outcome was used to check this."
        yield best.reason or f"The mean squared error then falls by at least {figure(best.expected_gain)}."
        return
    if case.gain and compared and case.is_moved:
        scale = ", each series on its own scale" * compared.by_series
        yield f"On {case.held_out}{scale}, the rule {case.did(case.gain)} ({_interval(case.gain)})."
    elif case.gain is None and case.is_changed:
        yield "There are too few rows to try the rule on others."
    elif case.is_changed and case.keeps_choices and case.advice.action != "adopt":
        yield "The rule passed its test on the probabilities, but no change in what is chosen did."
    elif case.is_changed and case.advice.action != "adopt":
        yield f"On {case.held_out}, the rule made no difference to the {case.measure}."
    if best.reason and best.reason != NO_AI:
        yield best.reason.replace("the AI", "an earlier step") if case.terms.has_steps else best.reason
    elif not case.is_changed:
        yield f"No correction of {case.people} is shown to help."
    if case.is_certified and case.advice.action == "adopt" and not case.is_forced:
        promised = "probabilities that are" if case.loss == "wrong calls" else "a rule that is"
        yield (
            f"The chance that an audit gives {promised} worse than today's forecast is held to "
            f"{100 * settings.alpha:g}%. That is for cases like these, and this version of any AI."
        )


def _leaning(case: Situation) -> Iterator[str]:
    """Whatever beats the rule in the table of choices is owned up to here."""
    if case.gain and case.guess and (case.guess_is_ahead or case.is_open):
        text = f"The best guess, a rule with no promise, {case.did(case.guess)} on {case.held_out}"
        text = f"{text} ({_interval(case.guess)})."
        if case.guess_is_ahead:
            if (count := len(case.found.findings)) > 1:
                text += f" It uses the most promising of {count} {case.terms.kind}s, which flatters it."
            forgone = "the difference" if case.is_moved else "that gain"
            yield f"{text} If that lasts, waiting forgoes {forgone}."
        else:
            since = "That is about what the rule did, or less, so" if case.is_moved else "So far,"
            yield text if case.rival else f"{text} {since} nothing points to a cost of waiting."
    if case.rival:
        gain = case.gains[case.rival]
        text = f"“{case.terms.forecasts[case.rival]}” {case.did(gain)} ({_interval(gain)})"
        text += ", but is picked in hindsight."
        yield text + HELD_BACK.get(case.best.rule.method, "")


def _next_steps(case: Situation) -> Iterator[str]:
    record, tally, is_adopted = case.best.record, case.tested.tally, case.advice.action == "adopt"
    if is_adopted:
        yield (
            "Apply the rule to new rows, and monitor it as outcomes arrive: `complementarity apply` and "
            "`complementarity monitor`."
        )
        if record and record.review and record.review.is_advised:
            share = record.review.enough
            yield (
                f"To save work, people can look at only {percent(share)} of the cases, which kept nine "
                f"tenths of the gain on {case.held_out}. Applying the rule with {option('review', share)} "
                "marks them."
            )
        was_shown = record and (record.assisted or record.study.reliance)
        if record and case.best.recommendation == "combine" and not (was_shown or case.terms.has_steps):
            yield "Keep people's forecasts unaided. Showing them the AI is another thing, and was not tested."
    if case.loss == "wrong calls":
        yield (
            "Here a chance of 50% counts as a yes. If a miss and a false alarm are not equally bad, say so "
            f"with {option('cost')}, which also puts the calls themselves to the test."
        )
    elif is_adopted and tally and tally.catches_less:
        floor = f"{'raise' if case.settings.min_sensitivity else 'set'} {option('min_sensitivity')}"
        yield f"If a miss matters more than this cost says, lower {option('cost')} or {floor}."
    if not record:
        yield "Audit again once this AI's forecasts have outcomes."
    elif case.is_open or (case.advice.action == "wait" and not case.is_a_trade):
        yield (
            "To settle it, keep recording forecasts and outcomes. `complementarity plan` says how many it "
            "takes to show a given gain, and `complementarity monitor` follows the best guess in the shadow."
        )
    elif case.advice.action == "keep":
        again = (
            "when the forecasts or the cases change" if case.is_certified else f"without {option('method')}"
        )
        yield f"Audit again {again}."
    if case.best.rule.reason.startswith(SHORTAGE) and case.tested.timeline and case.is_certified:
        yield (
            f"With so few periods no test can pass, but {option('method', ADAPTIVE)} needs none. If the "
            f"column of time is not the period that was forecast, audit with {option('time', '')}."
        )
    if case.guess_is_ahead:
        yield f"To take the best guess now, at your own risk, audit with {option('method', 'best_guess')}."


def _verification_facts(found: Verification, is_changed: bool) -> Iterator[Fact]:
    if not found.unknown:
        least, *_, most = sorted(found.kinds, key=lambda kind: kind.with_outcome / kind.rows)
        shares = [f"{percent(kind.with_outcome / kind.rows)} where {kind.where}" for kind in (least, most)]
        yield Fact(
            "warning",
            f"Having an outcome depends on the forecasts: {shares[0]}, but {shares[1]}. So the figures may "
            f"be biased. If cases were drawn at random for checking, give weights with {option('weight')}.",
        )
        return
    cases = counted(sum(kind.rows for kind in found.unknown), "case")
    left = ", and the rule leaves them as they are" * is_changed
    yield Fact(
        "headline",
        f"This is only about the cases that were checked. Nothing can be known of {cases} of another "
        f"kind{left}.",
    )
    for kind in found.unknown:
        few = f"only {kind.with_outcome:,}" if kind.with_outcome else "none"
        chosen = ", and those may have been picked for a reason" * bool(kind.with_outcome)
        yield Fact(
            "warning", f"Of {counted(kind.rows, 'case')} where {kind.where}, {few} have an outcome{chosen}."
        )
    yield Fact(
        "certainty",
        "How the unchecked cases turn out cannot be known. So neither can the accuracy over all "
        "cases, such as a sensitivity, a specificity or an AUC.",
    )
    yield Fact(
        "next",
        f"Check a random sample of the unchecked cases, and audit again with {option('weight')}: "
        "10 for a case that stands for ten.",
    )


def _interval(gain: Interval) -> str:
    if gain.low < -1 and gain.high >= 1:
        return "too uncertain for an interval"
    return f"95% interval{' of the gain' * (gain.estimate < 0)} {span(gain)}"
