"""A yes/no outcome, forecast by its chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from complementarity.arrays import Booleans, Floats, dot
from complementarity.errors import InputError
from complementarity.forecasts import PEOPLE
from complementarity.losses import LEAST_PROBABILITY, absolute_error, log_loss, squared_error
from complementarity.models.expressions import Clip, Expression, Input, Product, Sum, clipped, reaches
from complementarity.models.families import LinearProbability, Logistic
from complementarity.models.features import (
    HARD_CALL,
    MOST_REFINED,
    as_they_are,
    bends,
    fences,
    group_features,
    teams,
)
from complementarity.models.group_terms import GroupTerms
from complementarity.models.menu import Menu, Signals
from complementarity.models.regression import Regression, Term
from complementarity.models.sample import Sample
from complementarity.outcomes.discrete import Discrete
from complementarity.outcomes.outcome import Outcome
from complementarity.tuning import REFINEMENT_PENALTY, SLOPE_PENALTY

OVERSHOOT = 0.1  # of the range from no to yes: a model's probabilities may pass a little beyond it
USUAL_MARGIN = 1e-3  # between a fitted chance and 0 or 1, unless events are rare or forecasts were finer
LINE_MARGIN = 20  # times the usual one, so 2%: where a line hits its limit says little about how sure to be


@dataclass(frozen=True)
class Probability(Discrete):
    """Outcomes are coded `no` and `yes`, and a probability lies between the two in proportion.

    Attributes:
        scores: The inputs that are no probabilities, such as ratings or logits.
        cut: The people's rating from which they call a case yes, if that was stated.
    """

    scoring: Literal["squared", "absolute", "log"] = "squared"
    no: float = 0.0
    yes: float = 1.0
    scores: tuple[str, ...] = ()
    cut: float | None = None

    @property
    def loss_name(self) -> str:
        return self.scoring

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        if self.scoring == "log":
            return log_loss(self.target(truth), self._as_chance(forecast))
        return (squared_error if self.scoring == "squared" else absolute_error)(truth, forecast)

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        if self.scoring == "log":
            chance = np.clip(self._as_chance(forecast), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
            return (chance - self.target(truth)) / (chance * (1 - chance) * (self.yes - self.no))
        return 2 * (forecast - truth) if self.scoring == "squared" else np.sign(forecast - truth)

    @property
    def possible(self) -> Floats:
        return np.array([self.no, self.yes], float)

    def with_other_losses(self) -> Sequence[Outcome]:
        others = (replace(self, scoring=name) for name in ("squared", "absolute", "log"))  # type: ignore[arg-type]
        return [self, *(other for other in others if other != self)]

    def constrained(self, forecast: Expression) -> Expression:
        return Clip(forecast, self.no, self.yes)

    def is_beyond(self, forecast: Floats, overshoot: float = OVERSHOOT) -> Booleans:
        """Where a forecast is too far outside the codes to be a probability."""
        return np.abs(self._as_chance(forecast) - 0.5) > 0.5 + overshoot

    def check(self, name: str, forecast: Floats) -> None:
        if name not in self.scores and (outside := self.is_beyond(forecast)).any():
            raise InputError(
                f"`{'human' if name == PEOPLE else 'ai'}` is {forecast[outside.argmax()]:g} at position "
                f"{outside.argmax()}, but the rule was fitted on probabilities from {self.no:g} to "
                f"{self.yes:g}. Put it on that scale."
            )

    def doubt_and_level(self, forecast: Floats) -> tuple[Floats, Floats]:
        return (forecast - self.no) * (self.yes - forecast), forecast

    def as_it_is(self, name: str) -> Expression | None:
        if name == PEOPLE and self.cut is not None:
            return self.acting(reaches(Input(name), self.cut))
        return None if name in self.scores else Input(name)

    @property
    def basis(self) -> "Probability":
        return Probability(self.scoring)

    def target(self, truth: Floats) -> Floats:
        return self._as_chance(truth)

    def acting(self, forecast: Expression) -> Expression:
        return forecast if (self.no, self.yes) == (0, 1) else Sum(((self.yes - self.no, forecast),), self.no)

    def _as_chance(self, values: Floats) -> Floats:
        return values if (self.no, self.yes) == (0, 1) else (values - self.no) / (self.yes - self.no)

    def guarded(self, names: Sequence[str], sample: Sample) -> list[Expression]:
        """A probability from 0 to 1, and a score from -1 to 1."""
        held: list[Expression] = []
        for name in names:
            if name in self.scores:
                low, high = fences(sample.inputs.values[name])
                held.append(Clip(_rescaled(name, (low + high) / 2, (high - low) / 2 or 1.0), -1.0, 1.0))
            else:
                held.append(Clip(_rescaled(name, self.no, self.yes - self.no), 0.0, 1.0))
        return held

    def menu(self, names: Sequence[str], sample: Sample) -> Menu:
        return self.menu_for(names, sample, self.target(sample.table.truth))

    def menu_for(self, names: Sequence[str], sample: Sample, happened: Floats) -> Menu:
        signals = Signals(sample.inputs)
        plain = signals.add(guarded := self.guarded(names, sample))
        chances = {name: each for name, each in zip(names, plain, strict=True) if name not in self.scores}
        logits = signals.add(
            [
                Logistic(_margin(chances[name](signals.inputs))).link(signal) if name in chances else signal
                for name, signal in zip(names, guarded, strict=True)
            ]
        )
        margin = self._least_doubt(sample, dot(happened, sample.counts) / len(sample))
        family = Logistic(margin)
        curves = bends(logits, signals.inputs)
        curves += [Term(Product(plain[0], logit), REFINEMENT_PENALTY) for logit in logits[1:MOST_REFINED]]
        slopes = [[Term(logit, SLOPE_PENALTY) for logit in team] for team in teams(logits)]
        candidates = [
            *as_they_are(list(chances.values())),
            Regression(LinearProbability(LINE_MARGIN * margin), [Term(signal) for signal in plain]),
            *(Regression(family, terms) for terms in slopes),
            *([Regression(family, slopes[0] + curves)] if curves else []),
        ]
        finish = partial(clipped, low=margin, high=1 - margin)
        by_group = logits if len(logits) < 3 else group_features(logits)
        return Menu(signals, candidates, np.ones(len(sample)), finish, GroupTerms(family, by_group))

    def _least_doubt(self, sample: Sample, rate: float) -> float:
        """No fitted probability comes nearer to 0 or 1."""
        least = min(USUAL_MARGIN, rate / 100, (1 - rate) / 100)
        if sample.current not in self.scores:
            doubts = 0.5 - np.abs(self._as_chance(sample.inputs.values[sample.current]) - 0.5)
            least = np.min(doubts, where=doubts > 0, initial=least)
        return max(float(least), 1e-12)

    def score_range(self, forecast: Floats, direction: Floats) -> tuple[Floats, Floats]:
        return direction * ((direction < 0) - forecast), np.square(direction) * forecast * (1 - forecast)


def _rescaled(name: str, origin: float, unit: float) -> Expression:
    return Input(name) if (origin, unit) == (0, 1) else Sum(((1 / unit, Input(name)),), -origin / unit)


def _margin(chances: Floats) -> float:
    """How far from 0 and 1 a probability is held before its logit is taken."""
    doubts = np.minimum(chances, 1 - chances)
    if doubts.min() > 0:
        return max(float(doubts.min()) / 2, 1e-12)
    return max(float(np.min(doubts, where=doubts > 0, initial=2 * HARD_CALL)) / 2, 1e-4)
