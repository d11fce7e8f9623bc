"""What to advise, given what an examination found. The rest of the answer follows from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from complementarity.auditing.comparison import BEST_GUESS, RULE, is_harm
from complementarity.auditing.examination import Examination
from complementarity.auditing.findings import NOT_ENOUGH_EVIDENCE, USE_IT
from complementarity.display.rendering import MEASURES, figure, percent, printable
from complementarity.display.terms import Terms
from complementarity.inference.intervals import Interval

MOST_NAMED = 2  # AIs; more are counted
CLEARLY_AHEAD = 0.05  # of today's loss
WHAT_IS_CHOSEN = {
    "wrong calls": "calls",
    "wrong labels": "labels",
    "grades": "grades",
    "cost": "labels",
    "regret": "decisions",
}


@dataclass(frozen=True)
class Advice:
    """`verdict` is how "use it" must read beside this advice."""

    action: Literal["adopt", "keep", "wait"]
    text: str
    verdict: str = USE_IT


class Situation:
    """The findings that the advice turns on.

    Attributes:
        gains: Of each forecast over today's, on held-out rows and in the answer's one measure.
        is_moved: Whether the rule made any difference on those rows.
        is_open: Whether the rule leaves out a forecast that may yet prove useful.
        keeps_choices: Whether there are decisions or labels, and the rule changes none.
        rival: A forecast that plainly beat the rule on those rows, if there is one.
    """

    def __init__(self, found: Examination, steps: Sequence[str]) -> None:
        """If the forecasts are the `steps` of a process, the last one stands in the people's place."""
        self.people = printable(steps[-1]) if steps else "the people's forecasts"
        self.terms = Terms.of(steps, found.overall.name)
        self.found, self.settings, self.best = found, found.settings, found.overall
        self.tested = self.best.backtest
        compared, tally, policy = self.tested.comparison, self.tested.tally, found.recommended.decisions
        self.loss = compared.measure if compared else self.best.rule.loss
        self.measure = MEASURES.get(self.loss, self.loss)
        self.held_out = f"held-out {'periods' if self.tested.timeline else 'rows'}"
        self.gains = (
            {name: each.gain for name, each in compared.scores[self.loss].items()} if compared else {}
        )
        self.gain, self.guess = self.gains.get(RULE), self.gains.get(BEST_GUESS)
        self.recalibrated = self.gains.get(f"recalibrated_{self.settings.current}")
        self.is_moved = bool(tally and tally.better + tally.worse)

        self.is_certified = self.best.rule.method == "certified"
        self.is_changed = self.best.recommendation != "no change"
        self.is_forced = bool(self.best.decisions and self.best.decisions.is_forced)
        self.changes_decisions = bool(policy and policy.recommendation != "no change")
        keeps_labels = bool(self.best.rule.classes) and not self.best.rule.changes_labels
        self.keeps_choices = not self.changes_decisions if policy else keeps_labels

        self.ai = self._named(list(self.best.rule.weights) or [self.best.name])
        is_ai_today = self.settings.current == "ai"
        self.today, self.other = (self.ai, self.people) if is_ai_today else (self.people, self.ai)
        people = self.best.record and self.best.record.humans_add
        verdict = people.verdict if people and is_ai_today else self.best.verdict
        is_left_out = bool(found.findings) and self.best.recommendation in ("no change", "recalibrate")
        self.is_open = is_left_out and verdict == NOT_ENOUGH_EVIDENCE

        self.to_beat = max(self.gain.estimate if self.gain else 0, 0) + self.settings.useful_share
        ahead = [
            name
            for name, gain in self.gains.items()
            if gain.low > (0 if gain.estimate > self.to_beat + CLEARLY_AHEAD else self.to_beat)
            and name != BEST_GUESS
        ]
        self.rival = max(ahead, key=lambda name: self.gains[name].estimate, default=None)

    @property
    def guess_is_ahead(self) -> bool:
        return bool(self.guess and self.guess.estimate > self.to_beat)

    @property
    def is_a_trade(self) -> bool:
        """Fewer wrong calls for more misses is a choice that only the user's costs can make."""
        tally = self.tested.tally
        return bool(
            self.loss == "wrong calls" and tally and tally.catches_less and self.gain and self.gain.low > 0
        )

    def did(self, gain: Interval) -> str:
        """What a forecast did to today's error."""
        if gain.estimate < -1:
            return f"multiplied today's {self.measure} by {figure(1 - gain.estimate)}"
        if gain.estimate < 0:
            return f"added {percent(-gain.estimate)} to today's {self.measure}"
        return f"removed {percent(gain.estimate) if gain.estimate else 'none'} of today's {self.measure}"

    @property
    def step(self) -> str:
        """What the rule does, as an instruction."""
        if not self.is_changed:
            return f"Keep {self.today}, but change the decisions that rest on them"
        if self.best.recommendation == "adapt":
            today = self.best.rule.today.needs
            added = [name for name in self.found.recommended.forecasts.uses if name not in today]
            other = self.other if self.settings.current == "ai" else self._named(added)
            change = f"combines {self.today} with {other}" if added else f"corrects {self.today}"
            return f"Use the adaptive rule, which {change} as outcomes arrive"
        if self.best.recommendation == "recalibrate":
            others = f"the {self.terms.kind}s" if self.found.findings[1:] else self.other
            without = f", and leave out {others}{' for now' * self.is_open}" if self.found.findings else ""
            return f"Recalibrate {self.today}{without}"
        if self.best.recommendation == "AI alone":
            is_team = len(self.best.rule.weights) > 1
            return f"Use {self.ai} {f'together, in place of {self.people}' if is_team else 'alone'}"
        if not self.best.ai_weight and self.settings.current == "ai":
            return f"Use {self.people} in place of {self.ai}"
        return f"Combine {self.people} with {self.ai}"

    @cached_property
    def advice(self) -> Advice:
        step, gain = self.step, self.gain
        clause = step[0].lower() + step[1:]
        if not (self.is_changed or self.changes_decisions):
            return self._to_keep()
        if self.best.basis == "beliefs" and self.best.ai_weight:
            return Advice("adopt", f"If your stated beliefs hold, {clause}.")
        if self.is_forced:
            floor = 100 * (self.settings.min_sensitivity or 0)
            return Advice("adopt", f"{step}, to reach a sensitivity of {floor:g}%.")
        # With no cost, no test has covered the calls, so they must show their gain on the held-out rows.
        is_unshown = self.loss == "wrong calls" and not (gain and gain.low > 0)
        if self.loss in WHAT_IS_CHOSEN and (self.keeps_choices or is_unshown):
            text = f"Keep today's {WHAT_IS_CHOSEN[self.loss]}, since no others are shown to be better."
            extra = f"Only if you want a probability beside each, {clause}."
            return Advice("keep", f"{text} {extra}", "only for probabilities")
        if gain and self.is_a_trade:
            text = f"{step}, but say what a miss costs before you change any call."
            then = f"At even odds, the rule removes {percent(gain.estimate)} of today's {self.measure}."
            return Advice("wait", f"{text} {then}", "use it, once a cost is stated")
        if gain is None:
            return Advice("adopt", f"{step}.")
        choice = "label" if self.best.rule.classes else "decision"
        kept = f", though it changes no {choice}" * self.keeps_choices
        if gain.estimate > 0:
            text = f"{step}: that removes {percent(gain.estimate)} of today's {self.measure}"
            doubt = "" if gain.low > 0 or self.is_certified else " (which may be luck)"
            return Advice("adopt", f"{text}{doubt}{kept}.")
        if self.is_certified and not is_harm(gain):
            text = (
                f"{step}, but expect little: the rule passes its test on the whole table, yet when fitted on "
                f"a part and tried on the rest, it {self.did(gain)}."
            )
            text += f" It changes no {choice}." * self.keeps_choices
            return Advice("adopt", text, "use it, but expect little")
        if self.best.recommendation == "adapt" and not is_harm(gain):
            text = f"{step}, but expect little: on {self.held_out}, it {self.did(gain)}."
            return Advice("adopt", text, "use it, but expect little")
        text = f"Do not use this rule, and keep to {self.today}: on {self.held_out}, it {self.did(gain)}."
        return Advice("keep", text, "in the rule, but not advised")

    def _to_keep(self) -> Advice:
        text = f"No change: keep to {self.today}"
        if self.guess_is_ahead or self.rival:
            lead = max(gain.estimate for gain in (self.guess, self.gains.get(self.rival or "")) if gain)
            needs_other = (
                not self.recalibrated or lead > self.recalibrated.estimate + self.settings.useful_share
            )
            towards = f"using {self.other}" if self.is_open and needs_other else "recalibrating"
            return Advice("wait", f"{text} for now, though the evidence leans towards {towards}.")
        return Advice("wait", f"{text} for now.") if self.is_open else Advice("keep", f"{text}.")

    def _named(self, ais: list[str]) -> str:
        return (
            f"{len(ais)} {self.terms.kind}s" if len(ais) > MOST_NAMED else " and ".join(map(printable, ais))
        )
