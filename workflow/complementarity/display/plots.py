"""Where things go in the page's plots. The template draws them as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    """Maps `low` to `high` onto 0 to 100."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """Wide enough for the values and for zero."""
        known = [0.0, *filter(math.isfinite, values)]
        margin = 0.04 * (max(known) - min(known)) or 1.0
        return cls(min(known) - margin, max(known) + margin)

    def __call__(self, value: float) -> float:
        """A value beyond either end is drawn at that end."""
        return min(max(self.place(value), 0), 100)

    def within(self, values: Iterable[float]) -> list[float]:
        return [min(max(value, self.low), self.high) for value in values]

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    @property
    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 6
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        return [
            step * number for number in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]


def path(across: Iterable[float], up: Iterable[float], x: Axis, y: Axis) -> str:
    """An SVG path through the points, in a square of 100, which it may leave upwards or downwards."""
    return "M" + "L".join(
        f"{x(first):g} {100 - y.place(second):.1f}" for first, second in zip(across, up, strict=True)
    )


def shares(axis: Axis) -> list[tuple[float, str, str]]:
    """The height, kind and label of each line across a plot of shares."""
    return [(tick, "grid" if tick else "zero", f"{100 * tick:g}%") for tick in axis.ticks]


def labelled(places: Sequence[float], axis: Axis) -> list[tuple[int, str]]:
    """Which places get a label, and its anchor: the ends, and the middle if a place lies near enough."""
    middle = min(range(len(places)), key=lambda index: abs(axis(places[index]) - 50))
    return [(0, "start"), *[(middle, "middle")] * (35 < axis(places[middle]) < 65), (len(places) - 1, "end")]
