"""An amount, forecast by one or more quantiles, under the pinball loss."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import ndtri

from complementarity.arrays import Floats
from complementarity.losses import pinball_loss
from complementarity.models.column_expressions import Across, ByColumn, Sorted
from complementarity.models.controls import Controls, Hinge, spline
from complementarity.models.expressions import Expression, Input, Product, mean_of
from complementarity.models.families import Family, Pinball
from complementarity.models.features import group_features, teams
from complementarity.models.group_terms import GroupTerms
from complementarity.models.menu import Signals
from complementarity.models.regression import Candidate, Regression, Term
from complementarity.models.sample import Sample
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.quantity import Quantity
from complementarity.tuning import REFINEMENT_PENALTY


@dataclass(frozen=True)
class Quantiles(Quantity):
    """A forecast has a column for each of `levels`, which rise."""

    levels: tuple[float, ...] = field(kw_only=True)
    power: ClassVar[int] = 1

    @cached_property
    def _levels(self) -> Floats:
        return np.array(self.levels)

    @cached_property
    def _middle(self) -> int:
        return int(np.abs(self._levels - 0.5).argmin())

    @property
    def loss_name(self) -> str:
        return "pinball"

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        return pinball_loss(truth, forecast, self._levels)

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        return -self.residuals(truth, forecast) / len(self.levels)

    def worst_case(self, before: Floats, after: Floats, allowance: float = 0.0) -> Floats:
        """The excess is convex between quantiles of `before` and falls beyond them, so one is its peak."""
        excess = (self.loss(truth, after) - (1 + allowance) * self.loss(truth, before) for truth in before.T)
        return np.max(list(excess), axis=0)

    def stakes(self, before: Floats, after: Floats, sample: Sample) -> tuple[Floats, Floats | None]:
        """Each level's own worst case, which is far quicker to find than that of them all."""
        move = after - before
        return np.einsum("ik,ik->i", move, (move > 0) - self._levels) / len(self.levels), None

    def with_other_losses(self) -> Sequence[Outcome]:
        return [self]

    def ideal(self, truth: Floats) -> Floats:
        return np.broadcast_to(truth[:, None], (len(truth), len(self.levels)))

    def point(self, forecast: Floats) -> Floats:
        return forecast[:, self._middle]

    def constrained(self, forecast: Expression) -> Expression:
        return Sorted(super().constrained(forecast))

    def as_it_is(self, name: str) -> Expression:
        return Sorted(Input(name))

    def residuals(self, truth: Floats, forecast: Floats) -> Floats:
        """An outcome that ties with a quantile does not pull at it."""
        return (self._levels - (truth[:, None] < forecast)) * (truth[:, None] != forecast)

    def score_range(self, forecast: Floats, direction: Floats) -> tuple[Floats, Floats]:
        levels = self._levels
        covariance = np.minimum.outer(levels, levels) - np.outer(levels, levels)
        least = np.einsum("ik,ik->i", direction, levels - (direction > 0))
        return least, np.einsum("ik,ik->i", direction @ covariance, direction)

    def controls(self, known: Floats, recalibrated: Floats, clusters: int) -> Controls:
        """Each level gets its own slope in the spread too, so a range that is merely reshaped is no news."""
        middle = spline(self.point(known), clusters)
        if len(self.levels) == 1:
            return Controls(middle)
        return Controls([*middle, Hinge(known[:, -1] - known[:, 0])], by_cell=[known])

    def family(self, sample: Sample, units: Floats) -> Family:
        return Pinball(self.levels, sample.typical_error(units))

    def candidates(
        self,
        plain: list[Expression],
        guarded: list[Expression],
        signals: Signals,
        sample: Sample,
        family: Family,
    ) -> tuple[list[Candidate], GroupTerms]:
        """Quantile regressions whose coefficients all levels share. Each forecast's middle and its spread get
        their own. Powers of the normal quantiles add spread, skew and tails (a Cornish-Fisher expansion), so
        that a side which gives only a point gets a range."""
        middle = tuple(float(place == self._middle) for place in range(len(self.levels)))
        scores = ndtri(self._levels) - ndtri(self.levels[self._middle])
        shapes = [ByColumn(tuple((scores**power).tolist())) for power in range(1, min(len(self.levels), 4))]
        has_constant = sample.growth is None  # among amounts of all sizes, one would swamp the small ones

        def by_size(team: Sequence[Expression]) -> list[Expression]:
            return [Product(Across(mean_of(team), middle), shape) for shape in shapes]

        def regression(team: Sequence[Expression]) -> Regression:
            terms = [*team, *(Across(signal, middle) for signal in team if shapes)]
            if not has_constant:
                return Regression(family, list(map(Term, terms + by_size(team))), team[0], intercept=False)
            widening = [Term(each, REFINEMENT_PENALTY) for each in by_size(team)[:1]]
            return Regression(family, [*map(Term, [*terms, *shapes]), *widening], team[0])

        groups = [*teams(plain), *([[signal] for signal in plain[:2]] if len(plain) > 1 else [])]
        # Once a group's own bias is taken out, its range can be narrower than the one that all share.
        width = (shapes if has_constant else by_size(plain))[:1]
        return list(map(regression, groups)), GroupTerms(family, [*group_features(plain), *width])
