"""From what an examination found to its one answer. Every choice of what to tell the user is made here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from complementarity.auditing.answer import Answer, Fact
from complementarity.auditing.backtest import Backtest
from complementarity.auditing.comparison import BEST_GUESS, RULE
from complementarity.auditing.examining import Examination
from complementarity.auditing.findings import NOT_ENOUGH_EVIDENCE
from complementarity.display.rendering import FORECASTS, MEASURES, figure, percent, printable, span
from complementarity.errors import option
from complementarity.inference.intervals import Interval

CHOICES = {"wrong calls": "calls", "wrong labels": "labels", "cost": "labels", "regret": "decisions"}


@dataclass(frozen=True)
class Advice:
    action: Literal["adopt", "keep", "wait"]
    text: str
    caveat: str = ""


def answer_of(found: Examination) -> Answer:
    case = _Situation(found)
    facts = list(_facts(case))
    beside, *parts = (
        [fact.text for fact in facts if fact.part == part]
        for part in ("headline", "warning", "change", "certainty", "next")
    )
    advice = case.advice
    headline = " ".join([advice.text, *beside])
    return Answer(advice.action, headline, case.measure, case.gain, case.guess, advice.caveat, *parts)


def _facts(case: "_Situation") -> Iterator[Fact]:
    """In the order in which they are told."""
    tested, is_adopted = case.tested, case.advice.action == "adopt"
    yield from case.warnings()
    if tested.tally and case.is_moved:
        yield from (fact for fact in tested.tally.facts() if is_adopted or fact.part == "change")
    for groups in tested.breakdowns if is_adopted and case.is_moved else ():
        yield from groups.facts()
    yield from case.certainty()
    yield from case.leaning()
    yield from case.next_steps()
    if case.adapting:
        yield from case.adapting.facts(case.settings)


class _Situation:
    def __init__(self, found: Examination) -> None:
        self.settings, self.best, self.ais = found.settings, found.overall, found.findings
        self.adapting, self.uses = found.adapting, found.recommended.forecasts.uses
        self.tested = self.best.record or Backtest()
        compared = self.tested.comparison
        self.loss = compared.measure if compared else self.best.rule.loss
        self.gains = (
            {name: each.gain for name, each in compared.scores[self.loss].items()} if compared else {}
        )
        self.gain, self.guess = self.gains.get(RULE), self.gains.get(BEST_GUESS)
        self.measure, self.choices = MEASURES.get(self.loss, self.loss), CHOICES.get(self.loss)
        self.is_moved = bool((tally := self.tested.tally) and tally.better + tally.worse)
        self.is_certified = self.best.rule.method == "certified"
        self.is_changed = self.best.recommendation != "no change"
        policy = found.recommended.decisions
        self.changes_decisions = bool(policy and policy.recommendation != "no change")
        self.is_forced = bool(self.best.decisions and self.best.decisions.is_forced)
        self.keeps_choices = (
            not self.changes_decisions
            if policy
            else bool(self.best.rule.classes) and not self.best.rule.changes_labels
        )
        self.held_out = f"held-out {'periods' if self.tested.timeline else 'rows'}"
        team, self.people = self.best.rule.weights, "the people's forecasts"
        self.ai = f"{len(team)} AIs" if len(team) > 1 else printable(self.best.name)
        self.today, self.other = (self.people, self.ai)[:: 1 if self.settings.current == "human" else -1]
        uses_one = self.best.recommendation in ("no change", "recalibrate")
        added = self.best.record and self.best.record.humans_add
        verdict = added.verdict if added and self.settings.current == "ai" else self.best.verdict
        self.is_open = bool(self.ais) and uses_one and verdict == NOT_ENOUGH_EVIDENCE

    @property
    def step(self) -> str:
        """What the rule does, as an instruction."""
        if not self.is_changed:
            return f"Keep {self.today}, but change the decisions that rest on them"
        if self.best.recommendation == "adapt":
            added = [name for name in self.uses if name != self.best.rule.today.needs[0]]
            other = self.other if self.settings.current == "ai" else printable("".join(added))
            other = f"{len(added)} AIs" if added[1:] else other
            change = f"combines {self.today} with {other}" if added else f"corrects {self.today}"
            return f"Use the adaptive rule, which {change} as outcomes arrive"
        if self.best.recommendation == "recalibrate":
            others = "the AIs" if len(self.ais) > 1 else self.other
            return f"Recalibrate {self.today}" + f", and leave out {others}" * bool(self.ais)
        if self.best.recommendation == "AI alone":
            return (
                f"Use {self.ai} "
                f"{'together, without the people' if len(self.best.rule.weights) > 1 else 'alone'}"
            )
        if not self.best.ai_weight and self.settings.current == "ai":
            return f"Use {self.people} in place of {self.ai}"
        return f"Combine {self.people} with {self.ai}"

    @property
    def leans(self) -> bool:
        """Whether the rule with no promise did better than this one, by enough to matter."""
        return bool(
            self.guess and self.gain and self.guess.estimate - self.gain.estimate > self.settings.useful_share
        )

    @cached_property
    def advice(self) -> Advice:
        step, gain = self.step, self.gain
        lower = step[0].lower() + step[1:]
        if self.best.basis == "beliefs" and self.best.ai_weight:
            return Advice("adopt", f"If your stated beliefs hold, {lower}.", "on stated beliefs")
        if not (self.is_changed or self.changes_decisions):
            text = f"No change: keep to {self.today}"
            towards = f"using {self.other}" if self.is_open else "recalibrating"
            if self.leans:
                return Advice("wait", f"{text} for now, though the evidence leans towards {towards}.")
            return Advice("wait", f"{text} for now.") if self.is_open else Advice("keep", f"{text}.")
        if self.is_forced:
            return Advice(
                "adopt", f"{step}, to reach a sensitivity of {100 * (self.settings.min_sensitivity or 0):g}%."
            )
        if self.choices and (self.keeps_choices or (self.loss == "wrong calls" and gain and gain.low <= 0)):
            text = (
                f"Keep today's {self.choices}: no others are shown to be better. For a probability beside "
                f"each, {lower}."
            )
            return Advice("keep", text, "for probabilities only")
        if gain is None:
            return Advice("adopt", f"{step}.")
        if gain.high < 0:
            text = (
                f"Keep to {self.today}: the rule added {percent(-gain.estimate)} to today's {self.measure} "
                f"on {self.held_out}."
            )
            return Advice("keep", text, "but it did harm on held-out rows")
        if gain.estimate <= 0:
            did = f"added {percent(-gain.estimate)} to" if gain.estimate else "removed none of"
            if not self.is_certified:
                text = (
                    f"Keep to {self.today} for now: the rule {did} today's {self.measure} on {self.held_out}."
                )
                return Advice("wait", text, "but it gained nothing on held-out rows")
            text = (
                f"{step}, but expect little: the rule passes its test on the whole table, yet fitted on a "
                f"part, it {did} today's {self.measure} on the rest."
            )
            return Advice("adopt", text, "but expect little")
        text = f"{step}: that removes {percent(gain.estimate)} of today's {self.measure}"
        if self.keeps_choices:
            kept = "label" if self.best.rule.classes else "decision"
            return Advice("adopt", f"{text}, though it changes no {kept}.", f"it changes no {kept}")
        return Advice("adopt", f"{text}.")

    def warnings(self) -> Iterator[Fact]:
        record, made = self.best.record, self.best.decisions
        if record and record.may_be_flipped:
            yield Fact(
                "warning",
                "The forecasts run against the outcome, so the outcome may be flipped. Check which value "
                f"means yes ({option('positive')}).",
            )
        if record and (rows := [str(each.row) for each in record.dominant_rows]):
            named = f"Rows {', '.join(rows)} dominate" if rows[1:] else f"Row {rows[0]} dominates"
            yield Fact("warning", f"{named} the error. Correct any mistake there, and audit again.")
        if made and self.is_forced:
            is_all = made.held_out and made.held_out.rule.workload.estimate > 0.99
            yield Fact(
                "warning",
                "Today's decisions are not shown to reach that sensitivity, so the rule changes them, and "
                "may have a lower utility."
                + " Only acting on nearly every case is shown to reach it."
                * bool(is_all),
            )

    def certainty(self) -> Iterator[Fact]:
        settings, compared = self.settings, self.tested.comparison
        if self.best.basis == "beliefs":
            stated = {
                f"the AI's {settings.scale} with the outcome is at least": settings.delta,
                f"the {settings.scale} of its noise with the people's is at most": settings.gamma,
            }
            beliefs = " and that ".join(
                f"{text} {figure(value)}" for text, value in stated.items() if value is not None
            )
            then = (
                self.best.reason
                or "The rule then lowers the mean squared error by at least "
                f"{figure(self.best.expected_gain)}."
            )
            yield Fact("certainty", f"You stated that {beliefs}. {then} No outcome was used to check this.")
            return
        if self.gain and compared and self.is_moved:
            scale = ", each series on its own scale" * compared.by_series
            yield Fact(
                "certainty", f"On {self.held_out}{scale}, the gain in {self.measure} is {_share(self.gain)}."
            )
        elif self.gain is None and self.is_changed:
            yield Fact("certainty", "There are too few rows to try the rule on others.")
        if self.best.reason and self.ais:
            yield Fact("certainty", self.best.reason)
        elif not self.is_changed:
            yield Fact("certainty", "No correction of the people's forecasts is shown to help.")
        if self.is_certified and self.advice.action == "adopt" and not self.is_forced:
            promised = "Its probabilities" if self.loss == "wrong calls" else "The rule"
            yield Fact(
                "certainty",
                f"{promised} passed a test that lets through at most {100 * settings.alpha:g} in 100 that "
                "are worse than today's forecast, on cases like these.",
            )
        elif self.best.rule.method not in ("certified", "adaptive"):
            yield Fact(
                "warning", "This method does not test its rule against today's forecast, and may do worse."
            )

    def leaning(self) -> Iterator[Fact]:
        """Whatever beats the rule in the table of choices is owned up to here."""
        if not self.gain:
            return
        if self.guess and (self.leans or self.is_open):
            guess = (
                f"The best guess, which makes no promise, had a gain of {_share(self.guess)} on "
                f"{self.held_out}."
            )
            if self.leans:
                cost = percent(self.guess.estimate - self.gain.estimate)
                picked = f" It uses the most promising of {len(self.ais)} AIs, which flatters it." * (
                    len(self.ais) > 1
                )
                yield Fact(
                    "certainty",
                    f"{guess}{picked} If that lasts, waiting forgoes {cost} of today's {self.measure}.",
                )
            else:
                yield Fact("certainty", f"{guess} So waiting seems to cost little or nothing.")
        name, rival = max(self.gains.items(), key=lambda pair: pair[1].low)
        if name != BEST_GUESS and rival.low > max(self.gain.estimate, 0) + self.settings.useful_share:
            yield Fact(
                "certainty",
                f"“{FORECASTS[name]}” had a gain of {_share(rival)}, but was picked in hindsight."
                + " The rule goes only as far as its test allows, which also guards against misses larger "
                "than any seen so far." * self.is_certified,
            )

    def next_steps(self) -> Iterator[Fact]:
        record, tally = self.best.record, self.tested.tally
        if self.advice.action == "adopt":
            yield Fact(
                "next",
                "Run `complementarity apply` on new forecasts, and `complementarity monitor` as their "
                "outcomes arrive.",
            )
            if record and record.review and record.review.is_advised:
                yield from record.review.facts()
            if record and self.best.recommendation == "combine" and not record.assisted:
                yield Fact(
                    "next",
                    "Keep people's forecasts unaided. Showing them the AI is another thing, and was not "
                    "tested.",
                )
        if self.loss == "wrong calls":
            yield Fact(
                "next",
                "A chance of 50% was read as a yes. If a miss and a false alarm are not equally bad, say so "
                f"with {option('cost')}, which also tests the calls themselves.",
            )
        elif (
            tally
            and self.changes_decisions
            and (caught := tally.counts.get("caught"))
            and caught[1] < caught[0]
        ):
            verb = "raise" if self.settings.min_sensitivity else "set"
            yield Fact(
                "next",
                f"If a miss matters more than this cost says, lower {option('cost')} or {verb} "
                f"{option('min_sensitivity')}.",
            )
        if not record:
            yield Fact("next", "Audit again once this AI's forecasts have outcomes.")
        elif self.is_open or self.leans:
            yield Fact(
                "next",
                "To settle it, keep recording forecasts and outcomes. `complementarity plan` says how many "
                "are needed, and `complementarity monitor` follows the best guess in the shadow.",
            )
            if self.leans:
                yield Fact(
                    "next",
                    "To take the best guess now, at your own risk, audit with "
                    f"{option('method', 'best_guess')}.",
                )
        elif self.advice.action != "adopt" and self.loss != "wrong calls":
            yield Fact("next", "Audit again when the forecasts or the cases change.")


def _share(gain: Interval) -> str:
    return f"{percent(gain.estimate)} (95% interval {span(gain)})"
