"""An amount, forecast by one number: its mean under squared error, or its median under absolute error."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from complementarity.arrays import Floats
from complementarity.blockwise import by_blocks
from complementarity.losses import absolute_error, squared_error
from complementarity.models.expressions import Clip, Expression, Input, Sum, Tether, mean_of
from complementarity.models.families import Family, LogMean, Pinball
from complementarity.models.features import as_they_are, bends, disagreements, fences, group_features, teams
from complementarity.models.group_terms import GroupTerms
from complementarity.models.menu import Menu, Signals
from complementarity.models.regression import Candidate, Fixed, Regression, Term
from complementarity.models.sample import Sample
from complementarity.models.units import usual_size
from complementarity.outcomes.outcome import Outcome
from complementarity.tuning import SHOCK_IN_ERRORS

WIDEST_ERRORS = 10  # in mean absolute errors: how far two sane forecasts of one series can differ
WILD_RATIO = 10.0  # and as a ratio, among amounts of all sizes


@dataclass(frozen=True)
class Quantity(Outcome):
    """Under squared error. If `never_negative`, no outcome or current forecast was, nor is a rule's."""

    never_negative: bool = False
    power: ClassVar[int] = 2

    @property
    def loss_name(self) -> str:
        return "squared"

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        return squared_error(truth, forecast)

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        return 2 * (forecast - truth)

    def worst_case(self, before: Floats, after: Floats, allowance: float = 0.0) -> Floats:
        if not allowance:
            return np.where(after == before, 0.0, np.inf)
        return (1 + 1 / allowance) * np.square(after - before)

    def stakes(self, before: Floats, after: Floats, sample: Sample) -> tuple[Floats, Floats | None]:
        """There is no worst case, so this is a large miss on the side where it hurts."""
        truth, units = sample.tested_truth, sample.all_units
        shock = SHOCK_IN_ERRORS * max(usual_size((truth - each) / units) for each in (before, after))

        def lost(before: Floats, after: Floats, units: Floats) -> Floats:
            adverse = self.valid(before - np.copysign(shock * units, move := after - before))
            return np.maximum(move * (after + before - 2 * adverse), 0)

        return by_blocks(lost, before, after, units), None

    def with_other_losses(self) -> Sequence[Outcome]:
        others = (kind(self.never_negative) for kind in (Quantity, Median))
        return [self, *(other for other in others if other != self)]

    def constrained(self, forecast: Expression) -> Expression:
        return Clip(forecast, 0.0) if self.never_negative else forecast

    def guarded(self, names: Sequence[str], sample: Sample) -> list[Expression]:
        """A forecast is held to its usual range, unless another has left that range too."""
        first, *others = signals = [Input(name) for name in names]
        if not others:
            return [first]
        held: list[Expression] = []
        for signal, anchor in zip(signals, [others[0], *[first] * len(others)], strict=True):
            values = signal(sample.inputs)
            low, high = fences(values)
            if sample.growth:
                tether = Tether(signal, Sum(((WILD_RATIO, anchor),)), min(low, 0.0), high, 0.0)
            else:
                widest = 0.0 if sample.series_units is None else float(sample.series_units.max())
                tether = Tether(signal, anchor, low, high, max((high - low) / 3, WIDEST_ERRORS * widest))
            is_trusted = signal is first and np.array_equal(tether(sample.inputs), values)
            held.append(signal if is_trusted else tether)
        return held

    def family(self, sample: Sample, units: Floats) -> Family:
        """Of the regressions on the outcome's own scale."""
        return Family()

    def menu(self, names: Sequence[str], sample: Sample) -> Menu:
        signals = Signals(sample.inputs)
        plain = signals.add(guarded := self.guarded(names, sample))
        units = sample.units([self.point(signal(signals.inputs)) for signal in plain])
        candidates, groups = self.candidates(plain, guarded, signals, sample, self.family(sample, units))
        return Menu(
            signals, [*as_they_are(plain), *candidates], units, self.constrained, groups, self.is_quadratic
        )

    def candidates(
        self,
        plain: list[Expression],
        guarded: list[Expression],
        signals: Signals,
        sample: Sample,
        family: Family,
    ) -> tuple[list[Candidate], GroupTerms]:
        """Those that need fitting. `plain` refers to the `guarded` inputs among `signals`."""
        if sample.growth:
            on_logs = LogMean(sample.growth.offset)
            logs = signals.add([on_logs.link(signal) for signal in guarded])
            return _for_all_sizes(plain, logs, signals, family, on_logs), GroupTerms(
                on_logs, group_features(logs)
            )
        # Over time a level may move on, and a curve that was fitted to the past would not follow it.
        curves = [] if sample.labelled_dependence.serial else bends(plain, signals.inputs)
        return _for_one_size(plain, curves, signals, family), GroupTerms(family, group_features(plain))


@dataclass(frozen=True)
class Median(Quantity):
    """Under absolute error."""

    power: ClassVar[int] = 1

    @property
    def loss_name(self) -> str:
        return "absolute"

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        return absolute_error(truth, forecast)

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        return np.sign(forecast - truth)

    def worst_case(self, before: Floats, after: Floats, allowance: float = 0.0) -> Floats:
        return np.abs(after - before)

    def stakes(self, before: Floats, after: Floats, sample: Sample) -> tuple[Floats, Floats | None]:
        return self.worst_case(before, after), None

    def residuals(self, truth: Floats, forecast: Floats) -> Floats:
        return np.sign(truth - forecast)

    def score_range(self, forecast: Floats, direction: Floats) -> tuple[Floats, Floats]:
        return -np.abs(direction), np.zeros(len(direction))  # ties leave the variance open

    def family(self, sample: Sample, units: Floats) -> Family:
        return Pinball((0.5,), sample.typical_error(units))


def _for_one_size(
    plain: list[Expression], curves: list[Term], signals: Signals, family: Family
) -> list[Candidate]:
    """Where errors are of one size, at least within a series."""
    first, slopes = plain[0], [Term(signal) for signal in plain]
    found: list[Candidate] = [Regression(family, list(map(Term, team)), first) for team in teams(plain)]
    if len(plain) > 1:
        found += [Regression(family, [Term(signal)], signal) for signal in plain[:2]]
        found.append(Regression(family, slopes + disagreements(plain, signals.inputs), first))
    elif (limits := fences(values := first(signals.inputs)))[0] > values.min() or limits[1] < values.max():
        found.append(Regression(family, [Term(Clip(first, *limits))]))  # winsorised
    return [*found, Regression(family, slopes + curves, first)] if curves else found


def _for_all_sizes(
    plain: list[Expression], logs: list[Expression], signals: Signals, family: Family, on_logs: LogMean
) -> list[Candidate]:
    """Where errors grow with the amounts. No candidate adds a constant, which would swamp the small ones."""
    powers = [Term(log) for log in logs]
    found: list[Candidate] = [
        *(Regression(family, list(map(Term, team)), plain[0], intercept=False) for team in teams(plain)),
        Regression(on_logs, powers, logs[0]),
    ]
    if len(plain) > 1:
        found.append(Fixed(on_logs.inverse(mean_of(logs))))  # the geometric mean
    if flexible := disagreements(logs, signals.inputs) + bends(logs, signals.inputs):
        found.append(Regression(on_logs, powers + flexible, logs[0]))
    return found
