"""Forecasts tried against each other out of fold, on one set of complete rows."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from complementarity.arrays import Floats, dot, spaced
from complementarity.blockwise import by_blocks
from complementarity.forecasts import Forecasts
from complementarity.inference.gain_test import Change, GainTest, longest_safe_step
from complementarity.inference.intervals import ratio_interval
from complementarity.models.expressions import ONE, ByLabel, Input, Inputs, label_texts, reaches, weighted_sum
from complementarity.models.menu import Stack
from complementarity.models.ordering import in_order
from complementarity.models.regression import Fitted
from complementarity.models.sample import Sample
from complementarity.models.stacking import Objective
from complementarity.models.units import kurtosis
from complementarity.outcomes.outcome import Outcome
from complementarity.parallel import once
from complementarity.rules.contribution import Contribution, contribution, signed_size
from complementarity.rules.fitted import Gain
from complementarity.tuning import HEAVY_TAILED_SHARE, PERSISTENT_SHARE, USUAL_KURTOSIS


class Trial:
    """`current` names today's forecast. Each stack and each test is worked out once."""

    def __init__(self, table: Forecasts, outcome: Outcome, current: str, alpha: float) -> None:
        rows, repeats = in_order(table)
        points = {name: outcome.point(each) for name, each in rows.inputs.items()} if outcome.power else {}
        self.sample = Sample(rows, repeats, current, outcome.miss(rows.truth, rows.inputs[current]), points)
        self.outcome, self.current, self.alpha, self.truth = outcome, current, alpha, self.sample.tested_truth

    @once
    def stack(self, *names: str) -> Stack:
        """The best forecast that these inputs allow. For a decision, it is the chance of success."""
        basis, menu = self.outcome.basis, self.outcome.menu(names, self.sample)
        gradient = None if basis.is_quadratic else basis.gradient
        weights = self.sample.weights(menu.units, basis.power)
        objective = Objective(basis.loss, basis.errors, gradient, weights, basis.power == 1)
        return menu.fit(self.outcome.target(self.truth), self.sample, objective)

    def proposal(self, *names: str) -> Fitted:
        """What that stack would have one do."""
        return self.outcome.proposal(self.stack(*names), self.sample, self.alpha)

    @once
    def contribution(self, added: str, given: str) -> Contribution:
        return contribution(self.sample, self.outcome, added, given, self.stack(given))

    def as_it_is(self, name: str) -> Fitted:
        """An input taken at its word. If it is not today's, it is first held to what a forecast can be."""
        if (expression := self.outcome.as_it_is(name)) is None:
            return self.stack(name).then(self.outcome.acting)
        raw = Fitted(expression, expression(self.sample.inputs))
        if name == self.current or np.array_equal(
            (held := raw.then(self.outcome.constrained)).held_out, raw.held_out
        ):
            return raw
        return held

    @cached_property
    def today(self) -> Fitted:
        return self.as_it_is(self.current)

    @cached_property
    def weights(self) -> Floats:
        return self.sample.promise_weights(self.outcome.power)

    @cached_property
    def caution(self) -> float:
        """The share of its level that a test takes: less where a sample is apt to flatter a change."""
        sample = self.sample
        if sample.looks_forward:
            return PERSISTENT_SHARE
        if self.outcome.power < 2:  # other losses bound what one outcome can gain or lose
            return 1.0
        errors = sample.dependence.sum(sample.errors * np.sqrt(self.weights))
        return float(np.clip(USUAL_KURTOSIS / kurtosis(errors), HEAVY_TAILED_SHARE, 1))

    def loss(self, fitted: Fitted) -> float:
        return dot(self.weights, by_blocks(self.outcome.loss, self.truth, fitted.held_out)) / len(self.truth)

    def gain(self, baseline: Fitted, fitted: Fitted, alpha: float) -> Gain:
        """In the table's own units, though series count alike."""
        weights, counts = self._shown_weights
        before = dot(weights, by_blocks(self.outcome.loss, self.truth, baseline.held_out))
        gains = by_blocks(self.outcome.gain, self.truth, baseline.held_out, fitted.held_out)
        reduction = ratio_interval(weights * gains, counts, self.sample.dependence, alpha)
        return Gain(before / float(weights.sum()), reduction)

    @cached_property
    def _shown_weights(self) -> tuple[Floats, Floats]:
        """The rows' weights in a gain that is reported, and their counts, which have the same total."""
        repeats = self.sample.repeats
        if self.sample.series_units is None:
            return repeats, repeats
        counts = repeats * (self.weights > 0)
        return self.weights, counts * (self.weights.sum() / counts.sum())

    def slopes(self, fitted: Fitted, names: list[str], given: str) -> list[float]:
        """How far a forecast moves, on average, with each of these inputs."""
        if len(names) == 1 and fitted.expression == Input(names[0]):
            return [1.0]
        tests, some = [self.contribution(name, given) for name in names], spaced(len(self.truth))
        moved = fitted.held_out[some] - self.stack(given).held_out[some]
        design = np.array(
            [(test.surprise * (tests[0].root / (test.root + 1e-300))).ravel() for test in tests]
        )
        return np.linalg.lstsq(design.T, (moved.T * tests[0].root).ravel(), rcond=1e-6)[0].tolist()

    def beats(self, before: Floats, after: Floats, alpha: float, outcome: Outcome | None = None) -> bool:
        """The first promise: whether `after` is shown to have a lower expected loss than `before`."""
        outcome, sample, weights = outcome or self.outcome, self.sample, self.weights
        gain = by_blocks(outcome.gain, self.truth, before, after)
        if not dot(weights, gain) > 0:
            return False
        if sample.growth and sample.series_units is None:
            plain = sample.dependence.sum(gain * sample.repeats)
            if plain.sum() < -np.linalg.norm(plain):  # the largest items, counted in full, speak against it
                return False
        worst, variance = outcome.stakes(before, after, sample)
        variance = None if variance is None else variance * np.square(weights)
        change = Change(
            lambda: signed_size(after - before) * np.sqrt(weights), gain * weights, worst * weights, variance
        )
        return GainTest.of(change, sample.dependence).passes(alpha * self.caution)

    def has_sound_labels(self, before: Floats, after: Floats, alpha: float) -> bool:
        """Better probabilities can come with worse labels, so any new ones must pass the same test."""
        labels = self.outcome.labels
        return labels is None or self.beats(labels.act(before), labels.act(after), alpha, labels)

    def towards(self, start: Fitted, better: Fitted, alpha: float) -> Fitted | None:
        """As far from `start` towards `better` as is shown to be safe; None if no way at all."""
        if self.outcome.is_action:
            may_stay = self.outcome.admits(start.held_out, self.sample, self.alpha)
            return better if not may_stay or self.beats(start.held_out, better.held_out, alpha) else None
        moved = self._longest_step(start, better, alpha)
        if moved is None or self.has_sound_labels(start.held_out, moved.held_out, alpha):
            return moved
        keeping = self.outcome.keeping_labels(start.expression, better.expression)
        ends = Inputs({"start": start.held_out, "better": better.held_out})
        held_out = self.outcome.keeping_labels(Input("start"), Input("better"))(ends)
        return self._longest_step(start, Fitted(keeping, held_out), alpha)

    def for_known_people(self, start: Fitted, better: Fitted, alpha: float) -> Fitted | None:
        """`towards`, for the table's own people only.

        One person's bias says nothing of people in general, yet it is safe to correct it for that person.
        """
        table = self.sample.table
        is_known = ByLabel("person", dict.fromkeys(label_texts(table.labels["person"]), 1.0), ONE)
        held_out = np.where(table.labels["person"].codes >= 0, better.held_out.T, start.held_out.T).T
        theirs = Fitted(reaches(is_known, 0.5, better.expression, start.expression), held_out)
        return self.given_the_people.towards(start, theirs, alpha)

    @cached_property
    def given_the_people(self) -> "Trial":
        """The same rows, with tests that take the people as given, and not as a sample."""
        given = copy(self)
        given.sample = replace(self.sample, table=self.sample.table.without("person"))
        return given

    def _longest_step(self, start: Fitted, better: Fitted, alpha: float) -> Fitted | None:
        before, way = start.held_out, better.held_out - start.held_out
        step = longest_safe_step(lambda step: self.beats(before, before + step * way, alpha))
        if step in (0, 1):
            return better if step else None
        blend = weighted_sum([1 - step, step], [start.expression, better.expression])
        return Fitted(blend, before + step * way).then(self.outcome.constrained)
