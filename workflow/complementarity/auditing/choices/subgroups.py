"""What the rule changes for each subgroup, and whether any is shown to be hurt."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, Integers
from complementarity.auditing.answer.answer import Fact
from complementarity.auditing.comparison import TAIL
from complementarity.display.rendering import counted, figures, percents, printable
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval
from complementarity.inference.proportions import proportion_interval
from complementarity.models.expressions import label_texts

MOST_SUBGROUPS = 100  # the largest are taken
MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Paired:
    """Each row's value today and under the rule. It is a loss, unless it is a rate of hits `among` some."""

    before: Floats
    after: Floats
    among: Floats | None = None

    def take(self, rows: Integers) -> "Paired":
        return Paired(self.before[rows], self.after[rows], None if self.among is None else self.among[rows])


@dataclass(frozen=True)
class Shift:
    """`is_worse` allows for all the subgroups and measures that were looked at. The interval does not."""

    before: float
    after: float
    change: Interval
    is_worse: bool

    def in_words(self, name: str) -> str:
        """For one that is worse: a rate of hits that falls, or a loss that rises."""
        if self.after < self.before:
            return f"its {name} falls from {percents(self.before, self.after)}"
        return f"its {name} rises from {' to '.join(figures(self.before, self.after))}"


@dataclass(frozen=True)
class Subgroup:
    name: str
    rows: int
    shifts: dict[str, Shift]

    @property
    def is_hurt(self) -> bool:
        return any(shift.is_worse for shift in self.shifts.values())


@dataclass(frozen=True)
class Subgroups:
    """By the labels of `role`, "by" or "segment". Of `count` in all, `groups` has the largest."""

    role: str
    count: int
    groups: list[Subgroup]

    @property
    def hurt(self) -> list[Subgroup]:
        return [group for group in self.groups if group.is_hurt]

    def facts(self, loss: str) -> Iterator[Fact]:
        """`loss` is what to call the rule's own."""
        kind = "subgroup" if self.role == "by" else self.role
        for place, group in enumerate(self.hurt[:MOST_NAMED]):
            harms = [
                shift.in_words(loss if name == "loss" else name)
                for name, shift in group.shifts.items()
                if shift.is_worse
            ]
            gains = [  # one rate often pays for the other, and half of that would mislead
                f", while its {name} rises from {percents(shift.before, shift.after)}"
                for name, shift in group.shifts.items()
                if name in ("sensitivity", "specificity") and shift.after > shift.before
            ]
            start = f"{'It also' if place else 'But the rule'} hurts the {kind} '{printable(group.name)}'"
            yield Fact(
                "headline", f"{start}{' in one way' * bool(gains)}: {', and '.join(harms)}{''.join(gains)}."
            )
        if others := len(self.hurt[MOST_NAMED:]):
            yield Fact("headline", f"It hurts {others} more.")
        if not self.hurt:
            yield Fact(
                "change",
                f"Of {counted(len(self.groups), kind)}, none is shown to be hurt. A small one could be.",
            )


def subgroups(table: Forecasts, role: str, measures: Mapping[str, Paired], alpha: float) -> Subgroups:
    """The chance that any subgroup is wrongly said to be hurt is about `alpha` at most (Bonferroni)."""
    labels = table.labels[role]
    names, members = label_texts(labels), labels.members()
    largest = sorted(sorted(range(len(names)), key=lambda code: -len(members[code]))[:MOST_SUBGROUPS])
    level, groups = alpha / (len(largest) * len(measures)), []
    for code in largest:
        rows = members[code]
        dependence, weights = Dependence.of(table.take(rows)), table.weights[rows]
        shifts = {}
        for name, whole in measures.items():
            part = whole.take(rows)
            if part.among is None or part.among.any():
                shifts[name] = _shift(part, weights, dependence, level)
        groups.append(Subgroup(names[code], len(rows), shifts))
    return Subgroups(role, len(names), groups)


def _shift(measure: Paired, weights: Floats, dependence: Dependence, level: float) -> Shift:
    change = measure.after - measure.before
    if measure.among is None:
        is_worse = not dependence.shortage and mean_interval(change, dependence, level, weights).low > 0
    else:  # McNemar's exact test, on the effective number of rows
        weights = weights * measure.among
        is_worse = proportion_interval(change < 0, weights * (change != 0), dependence, level).low > 0.5
    before, after = (float(np.average(each, weights=weights)) for each in (measure.before, measure.after))
    return Shift(before, after, mean_interval(change, dependence, TAIL, weights), bool(is_worse))
