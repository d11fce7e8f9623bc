"""Studies of any size, simulated from stated accuracies or from a pilot table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from complementarity.arrays import Floats, Integers
from complementarity.errors import InputError, option
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import Dependence, main_role
from complementarity.labels import Labels
from complementarity.models.column_expressions import softmax
from complementarity.models.sample import Sample
from complementarity.outcomes.outcome import Outcome

MEASURES = {"correct": 0.5, "auc": 0.5, "r2": 0.0}  # of accuracy, each with what a guess scores


@dataclass(frozen=True)
class Stated:
    """Each reader and the AI see the outcome through Gaussian noise, with this `correlation` between any two
    of them (the binormal model). Readers are alike, and each reads every case."""

    measure: str
    human_accuracy: float
    ai_accuracy: float
    correlation: float
    prevalence: float

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise InputError(f"{option('measure')} is one of {', '.join(MEASURES)}, not {self.measure!r}.")
        least = MEASURES[self.measure]
        for name, low in dict(human_accuracy=least, ai_accuracy=least, correlation=-1, prevalence=0).items():  # noqa: C408
            if not low < (value := getattr(self, name)) < 1:
                raise InputError(f"{option(name)} lies between {low:g} and 1, not {value:g}.")

    def study(self, random: np.random.Generator, cases: int, readers: int | None) -> Forecasts:
        common, own, *each = random.normal(size=(2 + (readers or 1), cases))
        shared, apart = np.sqrt(abs(self.correlation)), np.sqrt(1 - abs(self.correlation))
        truth = (
            random.normal(size=cases)
            if self.measure == "r2"
            else (random.random(cases) < self.prevalence).astype(float)
        )
        human = self._forecast(self.human_accuracy, truth, shared * common + apart * np.array(each))
        ai = self._forecast(
            self.ai_accuracy, truth, np.sign(self.correlation) * shared * common + apart * own
        )
        person, case = np.indices(human.shape).reshape(2, -1)
        labels = {"cluster": Labels.of(case), "person": Labels.of(person)} if len(each) > 1 else {}
        return Forecasts(truth[case], human.ravel(), {"ai": ai[case]}, labels)

    def _forecast(self, accuracy: float, truth: Floats, noise: Floats) -> Floats:
        if self.measure == "r2":
            return accuracy * truth + np.sqrt(accuracy * (1 - accuracy)) * noise
        if self.measure == "correct":
            return 1.0 * ((2 * truth - 1) * ndtri(accuracy) + noise > 0)
        return _chance(truth, np.sqrt(2) * ndtri(accuracy), noise, self.prevalence)


@dataclass(frozen=True, eq=False)
class Pilot:
    """The pilot's outcomes and people, drawn by whole clusters or runs of periods (a block bootstrap).

    Its own AI's luck would decide the answer, so a simulated one stands in, whose `strength` sets the gain.
    If `keeps_noise`, that one's errors go together as the pilot AI's do, with a random sign in each block.
    """

    table: Forecasts
    outcome: Outcome
    strength: float = 1.0
    keeps_noise: bool = True

    def study(self, random: np.random.Generator, cases: int, readers: int | None) -> Forecasts:
        rows, person = np.arange(len(self.table)), None
        if readers:
            each = self.table.labels["person"].members()
            drawn = [
                each[place % len(each)] for place in random.permutation(max(readers, len(each)))[:readers]
            ]
            rows, person = np.concatenate(drawn), np.repeat(np.arange(readers), [len(part) for part in drawn])
        picks, case, block = self._resampled(random, rows, cases)
        table = self.table.take(rows := rows[picks]).without("item", "topic", "by", "forecaster")
        labels = {**table.labels, main_role(table.labels) or "cluster": Labels.of(case)}
        labels |= {role: Labels.of(block * len(rows) + table.labels[role].codes) for role in self._nested}
        labels |= {} if person is None else {"person": Labels.of(person[picks])}
        items = Labels.of(case * len(self.table) + self._items[rows])
        noise = random.normal(size=(len(items), *table.human.shape[1:]))[items.codes]
        if self.keeps_noise and self._noise is not None:
            cells = (np.arange(len(rows)), table.truth.astype(np.intp)) if table.classes else slice(None)
            noise[cells] = random.choice([-1, 1], block.max() + 1)[block] * self._noise[rows]
        return replace(table, ai={"ai": self._ai(table.truth, noise, self._units[rows])}, labels=labels)

    def _resampled(self, random: np.random.Generator, rows: Integers, cases: int) -> tuple[Integers, ...]:
        """Places in `rows`, and the new cluster and block of each."""
        sizes = np.bincount(old := Labels.of(self._cases[rows]).codes)
        blocks, steps = np.divmod(np.arange(cases), self._dependence.block_length)
        drawn = (random.integers(len(sizes), size=cases)[blocks] + steps) % len(sizes)
        case = np.repeat(np.arange(cases), sizes[drawn])
        places = np.arange(len(case)) + (sizes.cumsum()[drawn] - sizes[drawn].cumsum())[case]
        return np.argsort(old, kind="stable")[places], case, blocks[case]

    def _ai(self, truth: Floats, noise: Floats, units: Floats) -> Floats:
        outcome, strength = self.outcome, self.strength
        if outcome.power:
            return truth + units * noise / strength
        if self.table.classes:
            return softmax(strength * (strength * outcome.ideal(truth) + noise))
        rate = float(np.average(outcome.target(self.table.truth), weights=self.table.weight))
        return outcome.act(_chance(outcome.target(truth), strength, noise, rate))

    @cached_property
    def _dependence(self) -> Dependence:
        return Dependence.of(self.table)

    @cached_property
    def _cases(self) -> Integers:
        return np.arange(len(self.table)) if self._dependence.codes is None else self._dependence.codes

    @cached_property
    def _items(self) -> Integers:
        """Rows of one item share the AI's forecast."""
        item = self.table.labels.get("item")
        return np.arange(len(self.table)) if item is None else item.codes

    @cached_property
    def _nested(self) -> list[str]:
        """Further groupings that lie within the clusters, so that new clusters bring new groups."""
        labels = self.table.labels
        roles = {"cluster", "cluster_2"} & labels.keys() - {main_role(labels)}
        return [
            role for role in roles if pd.Series(self._cases).groupby(labels[role].codes).nunique().max() == 1
        ]

    @cached_property
    def _units(self) -> Floats:
        """The size of the people's typical error in each row."""
        table = self.table
        if not self.outcome.power:
            return np.ones(len(table))
        errors = table.truth - table.human
        units = Sample(table, np.ones(len(table)), PEOPLE, errors, {PEOPLE: table.human}).all_units
        return units * np.mean(np.abs(errors) / units)

    @cached_property
    def _noise(self) -> Floats | None:
        """Normal scores of the AI's errors, less what the people's predict. None if none go together."""
        table = self.table
        if not table.ai or (
            len(np.unique(self._items)) <= self._dependence.count and not self._dependence.serial
        ):
            return None
        people, ai = (self.outcome.miss(table.truth, each) / self._units for each in table.inputs.values())
        design = np.column_stack([np.ones(len(table)), people])
        untied = (
            ai
            - design @ np.linalg.lstsq(design, ai)[0]
            + 1e-9 * np.random.default_rng(0).random(len(table))[self._items]
        )
        groups = pd.Series(untied).groupby(np.zeros(len(table)) if self.outcome.power else table.truth)
        return ndtri(((groups.rank() - 0.5) / groups.transform("size")).to_numpy())


World: TypeAlias = Stated | Pilot


def _chance(truth: Floats, strength: float, noise: Floats, rate: float) -> Floats:
    """Of a yes, by Bayes's rule, for one who sees strength · truth + noise."""
    return expit(logit(rate) + strength * (strength * (truth - 0.5) + noise))
