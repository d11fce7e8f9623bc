"""One of several classes, forecast by a probability for each; and the choice of one, at a cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from complementarity.arrays import Floats, Integers, row_max
from complementarity.class_arrays import Label
from complementarity.forecasts import GROUPING_ROLES, PEOPLE, Forecasts, is_missing
from complementarity.losses import LEAST_PROBABILITY, log_loss, squared_error
from complementarity.models import tallies
from complementarity.models.column_expressions import Cheapest, Costs, SameChoice
from complementarity.models.controls import Controls
from complementarity.models.expressions import Expression, Function, Input, Sum, mean_of
from complementarity.models.families import ConditionalLogit
from complementarity.models.features import HARD_CALL, MOST_REFINED, as_they_are
from complementarity.models.menu import Menu, Signals
from complementarity.models.regression import Regression, Term
from complementarity.models.sample import Sample
from complementarity.outcomes.discrete import Discrete
from complementarity.outcomes.outcome import Outcome
from complementarity.tuning import CLASS_SLOPE_PENALTY, REFINEMENT_PENALTY

DOUBT = 1e-4  # spread over the classes, so that a fitted forecast rules none out


@dataclass(frozen=True)
class Classes(Discrete):
    """An outcome is a position in `names`. The squared error is the Brier score."""

    names: tuple[Label, ...]
    scoring: Literal["squared", "log"] = "squared"

    @property
    def loss_name(self) -> str:
        return self.scoring

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        return (log_loss if self.scoring == "log" else squared_error)(truth, forecast)

    @property
    def possible(self) -> Floats:
        return np.arange(len(self.names), dtype=float)

    def possible_losses(self, forecast: Floats) -> Floats:
        if self.scoring == "log":
            return -np.log(np.clip(forecast, LEAST_PROBABILITY, 1))
        return np.einsum("ik,ik->i", forecast, forecast)[:, None] + 1 - 2 * forecast

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        if self.scoring == "log":
            return -self.ideal(truth) / np.maximum(forecast, LEAST_PROBABILITY)
        return 2 * (forecast - self.ideal(truth))

    def with_other_losses(self) -> Sequence[Outcome]:
        return [self, replace(self, scoring="squared" if self.scoring == "log" else "log")]

    def ideal(self, truth: Floats) -> Floats:
        return (truth[:, None] == self.possible).astype(float)

    def point(self, forecast: Floats) -> Floats:
        return row_max(forecast)

    def miss(self, truth: Floats, forecast: Floats) -> Floats:
        return squared_error(truth, forecast)

    def valid(self, forecast: Floats) -> Floats:
        chances = np.maximum(forecast, 0)
        return chances / chances.sum(axis=1, keepdims=True)

    def doubt_and_level(self, forecast: Floats) -> tuple[Floats, Floats]:
        return 1 - np.einsum("ik,ik->i", forecast, forecast), self.point(forecast)

    @property
    def labels(self) -> "Choice":
        return Choice(self)

    def keeping_labels(self, start: Expression, better: Expression) -> Expression:
        return SameChoice(start, better, self.labels.costs)

    @property
    def is_quadratic(self) -> bool:
        return True  # the stack is by the Brier score even under the log loss, whose regressions it blends

    def menu(self, names: Sequence[str], sample: Sample) -> Menu:
        """Conditional logit models, whose coefficients all classes share."""
        signals, count = Signals(sample.inputs), len(self.names)
        plain, truth = signals.add(self.guarded(names, sample)), sample.table.truth.astype(np.intp)
        rates = tallies.base_rates(truth, count, sample, CLASS_SLOPE_PENALTY)

        def main_terms(team: Sequence[Expression]) -> list[Term]:
            """Their priors take each forecast partly at its word."""
            logs = (_log(signal, _floor(signal(signals.inputs))) for signal in team)
            return [*(Term(log, CLASS_SLOPE_PENALTY, 1 / len(team)) for log in logs), rates]

        refinements = [
            term
            for place, (name, signal) in enumerate(zip(names, plain, strict=True))
            for term in _refinements(name, signal, truth, sample, in_full=place < MOST_REFINED)
        ]
        main = main_terms(plain)
        models = [main, main + refinements, *self.further_models(plain)]
        if len(plain) > 2:
            models += [
                main_terms(plain[:2]),
                main_terms([plain[0], *signals.add([mean_of(self.guarded(names[1:], sample))])]),
            ]
        candidates = [
            *as_they_are(plain),
            *(Regression(ConditionalLogit(), terms, intercept=False) for terms in models),
        ]
        return Menu(
            signals,
            candidates,
            np.ones(len(sample)),
            lambda chances: Sum(((1 - DOUBT, chances),), DOUBT / count),
        )

    def further_models(self, plain: Sequence[Expression]) -> list[list[Term]]:
        return []

    def score_range(self, forecast: Floats, direction: Floats) -> tuple[Floats, Floats]:
        scores = direction - np.einsum("ik,ik->i", direction, forecast)[:, None]
        return -row_max(-scores), np.einsum("ik,ik,ik->i", scores, scores, forecast)

    def controls(self, known: Floats, recalibrated: Floats, clusters: int) -> Controls:
        return Controls(groups=[known.argmax(axis=1)], by_cell=[known, np.sqrt(known), recalibrated])


@dataclass(frozen=True)
class Choice(Discrete):
    """Which class to choose. A forecast is 1 for that class, and classes that tie share it.

    Attributes:
        labelled: The inputs that name a label, perhaps with a confidence. That label is their choice.
    """

    classes: Classes
    costs: Costs = None
    labelled: tuple[str, ...] = ()
    is_action: ClassVar[bool] = True

    @classmethod
    def on(cls, table: Forecasts, classes: Classes, costs: Costs) -> "Choice":
        """A confidence leaves the same chance to every other class, which real probabilities seldom do."""

        def names_a_label(chances: Floats) -> bool:
            others = np.sort(chances[~is_missing(chances)], axis=1)[:, :-1]
            return not np.ptp(others, axis=1).any() if others.shape[1] > 1 else not others.any()

        return cls(classes, costs, tuple(name for name, each in table.inputs.items() if names_a_label(each)))

    @property
    def loss_name(self) -> str:
        if self.costs is None:
            return "wrong labels"
        return "grades" if self == self.classes.labels else "cost"

    @property
    def possible(self) -> Floats:
        return self.classes.possible

    def possible_losses(self, forecast: Floats) -> Floats:
        return 1 - forecast if self.costs is None else forecast @ np.array(self.costs).T

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        return self.possible_losses(forecast)[np.arange(len(truth)), truth.astype(np.intp)]

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        return 1 - self.ideal(truth) if self.costs is None else np.array(self.costs)[truth.astype(np.intp)]

    def ideal(self, truth: Floats) -> Floats:
        return self.classes.ideal(truth)

    def miss(self, truth: Floats, forecast: Floats) -> Floats:
        return self.classes.miss(truth, forecast)

    def as_it_is(self, name: str) -> Expression:
        """A label is the choice itself, and probabilities are taken at their word."""
        return (self.classes.labels if name in self.labelled else self).acting(Input(name))

    @property
    def basis(self) -> Classes:
        return self.classes

    def acting(self, forecast: Expression) -> Expression:
        return Cheapest(forecast, self.costs)

    def menu(self, names: Sequence[str], sample: Sample) -> Menu:
        return self.classes.menu(names, sample)


def _refinements(name: str, signal: Expression, truth: Integers, sample: Sample, in_full: bool) -> list[Term]:
    """Terms that correct a forecast by what it confuses and, `in_full`, by class, label and shape."""
    chances, labels = sample.inputs.values[name], sample.table.labels
    terms = [tallies.confusion(signal, truth, chances, sample, REFINEMENT_PENALTY)]
    if not in_full:
        return terms
    terms.append(tallies.bias(truth, chances, sample, REFINEMENT_PENALTY))
    for role in GROUPING_ROLES:
        if len(labels.get(role, ())) > 1 and (role != "person" or name == PEOPLE):
            terms.append(tallies.skill(signal, truth, chances, role, sample, REFINEMENT_PENALTY))
    if np.count_nonzero(chances) > len(chances):  # more than bare labels
        terms += [
            Term(bend, REFINEMENT_PENALTY) for bend in (signal, Cheapest(signal), _log(signal, HARD_CALL))
        ]
    return terms


def _log(chances: Expression, floor: float) -> Expression:
    return Function("log", Sum(((1.0, chances),), floor))


def _floor(chances: Floats) -> float:
    """What is added to probabilities before their logarithm is taken."""
    least = float(np.min(chances, where=chances > 0, initial=1.0))
    return min(max(least / 2, 1e-12 if chances.all() else 1e-4), HARD_CALL / (chances.shape[1] - 1))
