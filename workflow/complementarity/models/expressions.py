"""Fitted forecasts as small expressions, which can be evaluated, saved and written for a spreadsheet."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.special import expit, ndtr

from complementarity.arrays import Booleans, Floats, Integers
from complementarity.blockwise import by_blocks
from complementarity.labels import Labels


@dataclass(frozen=True, eq=False)
class Inputs:
    """The forecasts to combine by name, all of one shape, and the rows' labels by role."""

    values: Mapping[str, Floats]
    labels: Mapping[str, Labels] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.values.values())).shape

    def take(self, rows: slice | Booleans | Integers) -> "Inputs":
        labels = {role: Labels(each.codes[rows], each.names) for role, each in self.labels.items()}
        return Inputs({name: each[rows] for name, each in self.values.items()}, labels)


@dataclass(frozen=True)
class References:
    """The same for a spreadsheet, such as B2 or (C2/100). A missing role counts as a new label."""

    values: Mapping[str, str]
    labels: Mapping[str, str] = field(default_factory=dict)


class Expression(ABC):
    @abstractmethod
    def __call__(self, inputs: Inputs) -> Floats:
        """The result may be one of the inputs, so it must not be changed in place."""

    def formula(self, cells: References) -> str:
        raise NotImplementedError(f"A spreadsheet has no {type(self).__name__}.")


@dataclass(frozen=True)
class Input(Expression):
    """One of the inputs, as it is."""

    name: str

    def __call__(self, inputs: Inputs) -> Floats:
        return inputs.values[self.name]

    def formula(self, cells: References) -> str:
        return cells.values[self.name]


@dataclass(frozen=True)
class Sum(Expression):
    """intercept + Σ weight · term."""

    terms: tuple[tuple[float, Expression], ...]
    intercept: float = 0.0

    def __call__(self, inputs: Inputs) -> Floats:
        total = np.full(inputs.shape, self.intercept)
        for weight, term in self.terms:
            total += term(inputs) if weight == 1 else weight * term(inputs)
        return total

    def formula(self, cells: References) -> str:
        parts = [f"{self.intercept:.15G}"] if self.intercept or not self.terms else []
        for weight, term in self.terms:
            factor = "+" if weight == 1 else "-" if weight == -1 else f"{weight:+.15G}*"
            parts.append(factor + term.formula(cells))
        return f"({''.join(parts).removeprefix('+')})"


@dataclass(frozen=True)
class Product(Expression):
    first: Expression
    second: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        return self.first(inputs) * self.second(inputs)

    def formula(self, cells: References) -> str:
        return f"{self.first.formula(cells)}*{self.second.formula(cells)}"


@dataclass(frozen=True)
class Clip(Expression):
    """A value held between two limits. None is no limit."""

    value: Expression
    low: float | None = None
    high: float | None = None

    def __call__(self, inputs: Inputs) -> Floats:
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return self.value(inputs).clip(low, high)

    def formula(self, cells: References) -> str:
        text = self.value.formula(cells)
        text = text if self.high is None else f"MIN({self.high:.15G},{text})"
        return text if self.low is None else f"MAX({self.low:.15G},{text})"


@dataclass(frozen=True)
class Tether(Expression):
    """A value held to its usual range, or to within `reach` of an anchor that has left that range too."""

    value: Expression
    anchor: Expression
    low: float
    high: float
    reach: float

    def __call__(self, inputs: Inputs) -> Floats:
        anchor = self.anchor(inputs)
        held = np.minimum(self.value(inputs), np.maximum(anchor + self.reach, self.high))
        return np.maximum(held, np.minimum(anchor - self.reach, self.low))

    def formula(self, cells: References) -> str:
        anchor = self.anchor.formula(cells)
        low = f"MIN({self.low:.15G},{anchor}-{self.reach:.15G})"
        return f"MEDIAN({low},{self.value.formula(cells)},MAX({self.high:.15G},{anchor}+{self.reach:.15G}))"


@dataclass(frozen=True)
class When(Expression):
    """`then` where `test` is at least 0, and `otherwise` elsewhere."""

    test: Expression
    then: Expression
    otherwise: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        return np.where(self.test(inputs) >= 0, self.then(inputs), self.otherwise(inputs))

    def formula(self, cells: References) -> str:
        return f"IF({self.test.formula(cells)}>=0,{self.then.formula(cells)},{self.otherwise.formula(cells)})"


FUNCTIONS: dict[str, tuple[Callable[[Floats], Floats], str]] = {
    "log": (np.log, "LN({})"),
    "exp": (np.exp, "EXP({})"),
    "logit": (lambda chance: np.log(chance / (1 - chance)), "(-LN(1/{}-1))"),
    "logistic": (expit, "(0.5+TANH({}/2)/2)"),  # unlike EXP, TANH cannot overflow
    "normal": (ndtr, "NORMSDIST({})"),
}


@dataclass(frozen=True)
class Function(Expression):
    name: Literal["log", "exp", "logit", "logistic", "normal"]
    value: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        return FUNCTIONS[self.name][0](self.value(inputs))

    def formula(self, cells: References) -> str:
        return FUNCTIONS[self.name][1].format(self.value.formula(cells))


@dataclass(frozen=True)
class ByLabel(Expression):
    """A value times a coefficient that depends on the row's label. A label never seen has 0."""

    role: str
    coefficients: dict[str, float]
    value: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        if (labels := inputs.labels.get(self.role)) is None:
            return np.zeros(inputs.shape)
        return (look_up(self.coefficients, labels) * self.value(inputs).T).T

    def formula(self, cells: References) -> str:
        if (cell := cells.labels.get(self.role)) is None:
            return "0"
        names = ",".join('"' + name.lower().replace('"', '""') + '"' for name in self.coefficients)
        values = ",".join(f"{value:.15G}" for value in self.coefficients.values())
        return f"SUMPRODUCT(EXACT(LOWER(TRIM({cell})),{{{names}}})*{{{values}}})*{self.value.formula(cells)}"


@dataclass(frozen=True)
class Let(Expression):
    """`body`, with `values` as its only inputs. Each is worked out once."""

    values: dict[str, Expression]
    body: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        return self.body(replace(inputs, values={name: each(inputs) for name, each in self.values.items()}))

    def formula(self, cells: References) -> str:
        values = {name: each.formula(cells) for name, each in self.values.items()}
        return self.body.formula(replace(cells, values=values))


ZERO, ONE = Sum(()), Sum((), 1.0)


def weighted_sum(weights: Iterable[float], terms: Iterable[Expression], intercept: float = 0.0) -> Sum:
    """With inner sums multiplied out and like terms gathered, which keeps a formula short."""
    gathered: list[tuple[float, Expression]] = []
    for weight, term in zip(weights, terms, strict=True):
        inner = term if isinstance(term, Sum) else Sum(((1.0, term),))
        intercept += weight * inner.intercept
        for factor, part in inner.terms:
            same = next((place for place, (_, other) in enumerate(gathered) if other == part), len(gathered))
            earlier = gathered[same][0] if same < len(gathered) else 0.0
            gathered[same : same + 1] = [(float(earlier + weight * factor), part)]
    return Sum(tuple(pair for pair in gathered if pair[0]), float(intercept))


def mean_of(terms: Sequence[Expression]) -> Expression:
    return terms[0] if len(terms) == 1 else weighted_sum([1 / len(terms)] * len(terms), terms)


def difference(first: Expression, second: Expression) -> Sum:
    return Sum(((1.0, first), (-1.0, second)))


def clipped(value: Expression, low: float, high: float) -> Expression:
    """An infinite limit is none."""
    least, most = (float(limit) if math.isfinite(limit) else None for limit in (low, high))
    return value if least is None and most is None else Clip(value, least, most)


def reaches(
    value: Expression,
    cut: float,
    then: Expression = ONE,
    otherwise: Expression = ZERO,
    is_reversed: bool = False,
) -> When:
    """`then` where the value is at least `cut` or, if `is_reversed`, at most."""
    sign = -1.0 if is_reversed else 1.0
    return When(Sum(((sign, value),), -sign * cut), then, otherwise)


def interpolated(value: Expression, knots: Sequence[float], heights: Sequence[float]) -> Sum:
    """Straight between the knots, and level beyond them."""
    slopes = np.diff(heights) / np.diff(knots)
    pieces = [Clip(value, low, high) for low, high in pairwise(knots)]
    return weighted_sum(slopes, pieces, heights[0] - float(slopes @ np.array(knots[:-1])))


def applied(function: Callable[[Expression], Expression], values: Floats) -> Floats:
    """What a function of expressions does to an array."""
    return evaluated(function(Input("values")), {"values": values})


def evaluated(expression: Expression, values: Mapping[str, Floats]) -> Floats:
    """On inputs that have no labels, block by block."""
    if isinstance(expression, Input):
        return values[expression.name]
    return by_blocks(
        lambda *parts: expression(Inputs(dict(zip(values, parts, strict=True)))), *values.values()
    )


def label_texts(labels: Labels) -> list[str]:
    """Names as a saved rule holds them. The number 7.0 is "7", so that a file and an array agree."""
    names = labels.names.tolist()
    return [str(int(name) if isinstance(name, float) and name.is_integer() else name) for name in names]


def look_up(values: Mapping[str, float], labels: Labels) -> Floats:
    """Each row's value by its label, in any case unless case tells two labels apart. A new label has 0."""
    in_any_case = {name.lower(): value for name, value in values.items()}
    known = [values.get(name, in_any_case.get(name.lower(), 0.0)) for name in label_texts(labels)]
    return labels.by_row(known, 0.0)
