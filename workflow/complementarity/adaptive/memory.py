"""All that the learner remembers: moving averages, for many groups of rows at once."""

from dataclasses import dataclass, field

import numpy as np

from complementarity.arrays import Floats, Integers


def as_run(places: Integers) -> Integers | slice:
    """Rising places, as a slice if they have no gap. That is usual, and far quicker to index."""
    return slice(places[0], places[-1] + 1) if places[-1] - places[0] == len(places) - 1 else places


class Groups:
    """Weighted rows, grouped by their keys."""

    def __init__(self, keys: Integers, weights: Floats) -> None:
        self.order = slice(None) if (keys[1:] >= keys[:-1]).all() else np.argsort(keys, kind="stable")
        ordered, self.weights = keys[self.order], weights[self.order]
        self.starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
        self.keys = ordered[self.starts]

    def means(self, values: Floats) -> Floats:
        ordered = values[..., self.order]
        if len(self.keys) == len(self.weights):
            return ordered
        totals = np.add.reduceat(ordered * self.weights, self.starts, axis=-1)
        return totals / np.add.reduceat(self.weights, self.starts)


@dataclass(frozen=True, eq=False)
class Averages:
    """Each is a plain mean at first, and an exponential one once it has seen 1 / rate periods.

    Attributes:
        periods: For a grid of groups, how many periods each has seen. A key is a flat position in it.
        values: By name, with a last axis by key.
    """

    periods: np.ndarray
    values: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(each.shape[-1:] != (self.periods.size,) for each in self.values.values()):
            raise ValueError("its averages do not match its groups")

    def seen(self, keys: Integers) -> Floats:
        return self.periods.take(keys)

    def get(self, name: str, keys: Integers) -> Floats:
        """0 where nothing has been seen."""
        return self.values[name].take(keys, axis=-1) if name in self.values else np.zeros(len(keys))

    def add(self, keys: Integers, **news: tuple[Floats, float]) -> None:
        """Take in one period: for each name, a value for each of these rising keys, and the rate."""
        places = as_run(keys)
        self.periods.reshape(-1)[places] += 1
        plain = 1 / self.seen(keys)
        for name, (values, rate) in news.items():
            if name not in self.values:
                self.values[name] = np.zeros((*values.shape[:-1], self.periods.size))
            averages = self.values[name]
            averages[..., places] += np.maximum(rate, plain) * (values - averages[..., places])

    def add_rows(self, keys: Integers, weights: Floats, **news: tuple[Floats, float]) -> None:
        """`add`, for rows that may share a key."""
        groups = Groups(keys, weights)
        self.add(groups.keys, **{name: (groups.means(values), rate) for name, (values, rate) in news.items()})

    def with_room(self, *shape: int) -> "Averages":
        """A copy on a larger grid, in which the known groups keep their places."""
        grown, known = Averages(np.zeros(shape)), tuple(map(slice, self.periods.shape))
        grown.periods[known] = self.periods
        keys = np.arange(grown.periods.size).reshape(shape)[known].ravel()
        for name, values in self.values.items():
            grown.values[name] = np.zeros((*values.shape[:-1], grown.periods.size))
            grown.values[name][..., keys] = values
        return grown


@dataclass(frozen=True, eq=False)
class Memory:
    """Errors by cell (a series at one lead), by season within a cell, and over all rows; the regression's
    sums; and the mixture's regrets, by series and over all rows."""

    cells: Averages
    seasons: Averages
    pooled: Averages
    sums: Averages
    regrets: Averages
    pooled_regrets: Averages

    @classmethod
    def empty(cls) -> "Memory":
        return cls(*(Averages(np.zeros(shape)) for shape in [[0, 0], [0, 0, 0], [1], [1], [0], [1]]))

    def with_room(self, series: int, leads: int, seasons: int) -> "Memory":
        """A copy that can hold this many of each."""
        return Memory(
            self.cells.with_room(series, leads),
            self.seasons.with_room(series, leads, seasons),
            self.pooled.with_room(1),
            self.sums.with_room(1),
            self.regrets.with_room(series),
            self.pooled_regrets.with_room(1),
        )
