"""A rule together with what its fit showed. Only the rule is saved."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from complementarity.arguments import Ais
from complementarity.arrays import Floats, Integers
from complementarity.errors import InputError
from complementarity.inference.evidence import Evidence
from complementarity.inference.intervals import Interval
from complementarity.models.expressions import Expression
from complementarity.rules.rule import Rule


@dataclass(frozen=True)
class Gain:
    """How far one forecast lowers another's loss. Each bound fails with a chance of about α."""

    baseline_loss: float
    reduction: Interval

    @property
    def share(self) -> Interval:
        """As a share of the baseline's loss."""
        return self.reduction.times(1 / self.baseline_loss) if self.baseline_loss else Interval(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Chances:
    """What a policy's decisions rest on: the people's own, and the least and greatest chance of success."""

    unaided: Rule
    low: Rule
    high: Rule


@dataclass(frozen=True, kw_only=True)
class FittedRule(Rule):
    """Gains are out of fold. Those that a method does not measure are None.

    Attributes:
        added: The gain over today's forecast recalibrated: what the other forecasts add.
        gain: Over today's forecast as it is.
        over_people: Of the best combination over the recalibrated people; `over_ai` likewise.
        is_complementary: Whether that combination is shown to beat both.
        evidence: The test of whether the leading other forecast adds anything.
        largest_share: The upper bound on the share of the loss that it could remove.
        break_even_margin: The share of its contribution that can vanish before its weight hurts.
        recalibrated: The best that each side alone allows, by name. These are not certified.
        alone: Each AI's own rule, if the AIs were given as columns.
        changes_labels: For classes, False if only the probabilities change.
        is_forced: Whether a floor on sensitivity forced a change that is not shown to keep the utility.
    """

    added: Gain
    gain: Gain | None = None
    over_people: Gain | None = None
    over_ai: Gain | None = None
    is_complementary: bool = False
    evidence: Evidence | None = None
    largest_share: float = 0.0
    break_even_margin: float = 1.0
    recalibrated: dict[str, Expression] = field(default_factory=dict, repr=False)
    alone: tuple["FittedRule", ...] = field(default=(), repr=False)
    changes_labels: bool = False
    is_forced: bool = False
    chances: Chances | None = field(default=None, repr=False)

    @property
    def ai_weight(self) -> float | Floats:
        """The mean slope in the AI's forecast, or in each one's; exactly 0 where it is not used."""
        weights = [self.weights.get(name, 0.0) for name in self.ais]
        return np.array(weights) if self.alone else sum(weights, 0.0)

    @property
    def expected_gain(self) -> float:
        return self.added.reduction.estimate

    @property
    def gain_bounds(self) -> tuple[float, float]:
        return self.added.reduction.low, self.added.reduction.high

    def decide_alone(self, human: ArrayLike) -> Integers:
        """For a policy, what the people do by themselves, given their forecasts `human`."""
        return self._chances.unaided.decide(human)

    def success_bounds(self, human: ArrayLike, ai: Ais, **labels: ArrayLike | None) -> tuple[Floats, Floats]:
        """For a policy, bounds on the rate of success among such rows. Takes the arguments of `predict`."""
        return self._chances.low.predict(human, ai, **labels), self._chances.high.predict(human, ai, **labels)

    @property
    def _chances(self) -> Chances:
        if self.chances is None:
            raise InputError("This rule makes no yes/no decisions. Fit one with `fit_decision`.")
        return self.chances
