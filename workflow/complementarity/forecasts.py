"""The one table: outcomes, people's forecasts, AIs' forecasts, and the labels that group the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from complementarity.arrays import (
    Booleans,
    Floats,
    Integers,
    aligned,
    column_names,
    columns,
    numbers,
    row_sum,
)
from complementarity.errors import InputError
from complementarity.labels import Labels, labels_of
from complementarity.ledger import Ledger

# What a column of labels can stand for:
#   item         what was forecast; it has one outcome
#   cluster      rows that may depend on each other, and `cluster_2` for a second way to group them
#   time         the period; its names are timestamps or numbers, in time order
#   series       what is forecast again and again, such as a product
#   horizon      how far ahead; names that are numbers count periods of `time`
#   person       who made the human forecast
#   segment      a kind of case, which may need a rule of its own
#   topic        a kind of case, to test how a rule transfers
#   by           a subgroup to report on; it never enters a fit
#   forecaster   the one AI that the row is about, in a table with one AI a row
ROLES = (
    "item",
    "cluster",
    "cluster_2",
    "time",
    "series",
    "horizon",
    "person",
    "segment",
    "topic",
    "by",
    "forecaster",
)
GROUPING_ROLES = ("segment", "horizon", "series", "person")  # those by which a rule may differ
PEOPLE = "[people]"  # the name of the people's forecast among a rule's inputs; an AI's is its own
# A complete row has these, if the table has them at all: a bound needs to know what the row depends on.
NEEDED_LABELS = {
    "cluster": "no item or cluster",
    "cluster_2": "no item or cluster",
    "time": "no date",
    "series": "no series",
}


@dataclass(frozen=True, eq=False)
class Forecasts:
    """A row for each human forecast. NaN marks an outcome or a forecast that is missing.

    Attributes:
        truth: The outcomes. With `classes`, each is a position in them.
        human: The people's forecasts. With `classes`, a column of probabilities for each class, in which a
            bare label is 1 for its class. With `levels`, a column for each quantile; a point fills them all.
        ai: Each AI's forecasts by name, shaped like `human`.
        labels: By role; see `ROLES`. With no `cluster` and no `time`, rows are independent.
        classes: The names of the classes, if the outcome is one of several.
        assisted: The same people's forecasts after seeing the AI's. No rule takes them as an input.
        row: Each row's number in its source, for messages. By default, its position.
        levels: The levels of the quantiles, ascending, if the forecasts are quantiles.
        weight: Each row's sampling weight, which is positive.
        is_ordinal: Whether the classes are grades, in ascending order.
        issued: For new rows, the combined forecasts that were already given out, shaped like `human`.
    """

    truth: Floats
    human: Floats
    ai: Mapping[str, Floats]
    labels: Mapping[str, Labels] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    assisted: Floats | None = None
    row: Integers | None = None
    levels: tuple[float, ...] = ()
    weight: Floats | None = None
    is_ordinal: bool = False
    issued: Floats | None = None

    @classmethod
    def of(
        cls, truth: ArrayLike, human: ArrayLike, ai: ArrayLike | None = None, **labels: Any
    ) -> "Forecasts":
        """A complete table from a caller's arrays. `ai` may have a column for each of several AIs, and
        `cluster` may have two. `weight` gives sampling weights."""
        given = aligned({"truth": truth, "human": human, "ai": ai, **labels})
        truth, human, ai = (given.pop(name, None) for name in ("truth", "human", "ai"))
        forecasts, weight = {} if ai is None else ai_columns(ai), given.pop("weight", None)
        truth, human, *checked = columns(
            truth=numbers("truth", truth),
            human=numbers("human", human),
            **{"ai" if len(forecasts) == 1 else f"ai[{name}]": each for name, each in forecasts.items()},
        )
        table = cls(truth, human, dict(zip(forecasts, checked, strict=True)), labels_of(given, len(truth)))
        return table.for_a_fit(weight)

    def for_a_fit(self, weight: ArrayLike | None) -> "Forecasts":
        """With a caller's sampling weights. It is refused if a row lacks a label that a bound needs."""
        for role in NEEDED_LABELS.keys() & self.labels.keys():
            if (codes := self.labels[role].codes).min() < 0:
                raise InputError(f"`{role}` is missing at position {codes.argmin()}. Leave such rows out.")
        if weight is None:
            return self
        _, weights = columns(truth=self.truth, weight=numbers("weight", weight))
        if weights.min() <= 0:
            raise InputError(
                f"`weight` must be positive, but is {weights.min():g} at position {weights.argmin()}."
            )
        return replace(self, weight=weights)

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def row_numbers(self) -> Integers:
        return np.arange(len(self)) if self.row is None else self.row

    @property
    def weights(self) -> Floats:
        """The sampling weights, or 1 for a row that has none, as it may until its outcome comes."""
        return np.ones(len(self)) if self.weight is None else np.nan_to_num(self.weight, nan=1.0)

    @property
    def only_ai(self) -> Floats:
        (forecasts,) = self.ai.values()
        return forecasts

    @property
    def inputs(self) -> dict[str, Floats]:
        """Every forecast by name, the people's first."""
        return {PEOPLE: self.human, **self.ai}

    def has(self, name: str) -> Booleans:
        """Marks the rows that have the input of this name."""
        return ~is_missing(self.inputs[name])

    def as_quantile(self, level: float) -> "Forecasts":
        """The same forecasts, each taken as the quantile at this level."""
        ai = {name: values[:, None] for name, values in self.ai.items()}
        return replace(self, human=self.human[:, None], ai=ai, levels=(float(level),))

    def today(self, current: str) -> Floats:
        """The forecast in use: the people's if `current` is "human", and else the one AI's."""
        return self.human if current == "human" else self.only_ai

    @cached_property
    def outcomes(self) -> tuple[float, float] | None:
        """The codes of no and yes, if the known outcomes take just two values."""
        return two_values(self.truth)

    def take(self, rows: Booleans | Integers) -> "Forecasts":
        if rows.dtype == bool and rows.all():
            return self

        def part(values: Floats | None) -> Floats | None:
            return None if values is None else values[rows]

        return replace(
            self,
            truth=self.truth[rows],
            human=self.human[rows],
            ai={name: values[rows] for name, values in self.ai.items()},
            labels={role: labels.take(rows) for role, labels in self.labels.items()},
            assisted=part(self.assisted),
            row=self.row_numbers[rows],
            weight=part(self.weight),
            issued=part(self.issued),
        )

    def using(self, names: Sequence[str]) -> "Forecasts":
        """The same rows with only these AIs."""
        return replace(self, ai={name: self.ai[name] for name in names})

    def without(self, *roles: str) -> "Forecasts":
        return replace(self, labels={role: each for role, each in self.labels.items() if role not in roles})

    def complete(self, ledger: Ledger | None = None, need_truth: bool = True) -> "Forecasts":
        """The rows that have an outcome and every forecast. The others are counted in `ledger`."""
        return self.take(self.complete_rows(ledger, need_truth))

    def complete_rows(self, ledger: Ledger | None = None, need_truth: bool = True) -> Booleans:
        """Marks the rows that `complete` keeps."""
        ours = np.ones(len(self), dtype=bool)
        if self.ai and (about := self.labels.get("forecaster")) is not None:  # other AIs' rows are no gaps
            ours = about.by_row(about.names.isin(list(self.ai)), False)
        reasons = {
            "no outcome yet": is_missing(self.truth) & need_truth,
            "no human forecast": is_missing(self.human),
            "no AI forecast": np.any([is_missing(values) for values in self.ai.values()], axis=0),
        }
        for role, reason in NEEDED_LABELS.items():
            if role in self.labels:
                reasons[reason] = reasons.get(reason, False) | (self.labels[role].codes < 0)
        return ours & (ledger or Ledger()).keep(
            {why: rows & ours for why, rows in reasons.items()}, rows=self.row_numbers
        )


def is_missing(values: Floats) -> Booleans:
    """For each row, also where it holds a probability for each class."""
    return np.isnan(values if values.ndim == 1 else row_sum(values))


def is_point(quantiles: Floats) -> bool:
    """Whether a side gives one number for several levels."""
    return quantiles.shape[1] > 1 and not (np.ptp(quantiles, axis=1) > 0).any()


def two_values(truth: Floats) -> tuple[float, float] | None:
    if len({value for value in truth[:16].tolist() if value == value}) > 2:  # settles most quantities at once
        return None
    known = truth[~np.isnan(truth)]
    no, yes = float(known.min(initial=np.inf)), float(known.max(initial=-np.inf))
    return (no, yes) if no < yes and ((known == no) | (known == yes)).all() else None


def ai_columns(ai: Any) -> dict[str, Floats]:
    """Each AI's forecasts by name: a frame's own names, a matrix's positions, or "ai"."""
    values = numbers("ai", ai)
    if values.ndim != 2:
        return {"ai": values}
    names = [str(name) for name in column_names(ai) or range(values.shape[1])]
    if not names:
        raise InputError("`ai` has no columns.")
    if len(set(names)) < len(names):
        raise InputError(f"The columns of `ai` need different names, not {names}.")
    return dict(zip(names, np.ascontiguousarray(values.T), strict=True))
