"""A column of labels, such as each row's series or cluster, as codes and names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from complementarity.arrays import Booleans, Floats, Integers, aligned
from complementarity.errors import InputError
from complementarity.periods import read_periods


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's position in `names`, or -1 for a row with no label. Every name is in use."""

    codes: Integers
    names: pd.Index

    @classmethod
    def of(cls, values: Any, sort: bool = True) -> "Labels":
        """Sorted names keep results apart from the order of the rows; clusters are quicker without."""
        if isinstance(values, np.ma.MaskedArray):
            values = pd.Series(values.data).mask(np.ma.getmaskarray(values))
        elif not isinstance(values, np.ndarray | pd.Series | pd.Index | pd.Categorical):
            values = pd.Series(values)
        if values.dtype == np.intp and len(values) and 0 <= values.min() <= values.max() < len(values):
            # Small whole numbers are codes already, so they need no hashing.
            return cls(np.asarray(values), pd.RangeIndex(values.max() + 1)).take(slice(None))
        codes, names = pd.factorize(values, sort=sort)
        if isinstance(names, pd.Categorical | pd.CategoricalIndex):
            names = np.asarray(names)
        return cls(codes, pd.Index(names, copy=False))

    def __len__(self) -> int:
        """The number of distinct labels."""
        return len(self.names)

    def take(self, rows: Booleans | Integers | slice) -> "Labels":
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self) + 1)[1:] > 0
        if used.all():
            return Labels(codes, self.names)
        return Labels(np.append(np.cumsum(used) - 1, -1)[codes], self.names[used])

    def by_row(self, values: ArrayLike, missing: Any) -> NDArray[Any]:
        """From a value for each name to one for each row. A row with no label gets `missing`."""
        return np.append(values, missing)[self.codes]

    def as_numbers(self) -> Floats:
        """The names, with NaN for one that is no number."""
        return pd.to_numeric(pd.Series(self.names, dtype=object), errors="coerce").to_numpy(float)

    def members(self) -> list[Integers]:
        """Each label's rows."""
        ends = np.bincount(self.codes + 1, minlength=len(self) + 1).cumsum()
        return np.split(np.argsort(self.codes, kind="stable"), ends)[1:-1]

    def latest(self, periods: Integers) -> Integers:
        """For each row, the last period of any row with its label. One with no label keeps its own."""
        last = np.full(len(self) + 1, periods.min(initial=0))
        np.maximum.at(last, self.codes, periods)
        return np.where(self.codes < 0, periods, last[self.codes])

    def values(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, self.names)


def labels_of(given: Mapping[str, Any], rows: int) -> dict[str, Labels]:
    """A caller's labels by role. Two columns of clusters become `cluster` and `cluster_2`."""
    given = dict(given)
    cluster = given.get("cluster")
    if isinstance(cluster, list | tuple) and len(cluster) == 2 != rows and np.ndim(cluster[0]) == 1:
        given |= aligned({"cluster": cluster[0], "cluster_2": cluster[1]})
    elif len(getattr(cluster, "shape", ())) == 2 and np.shape(cluster)[1] in (1, 2):  # type: ignore[arg-type]
        ways = cluster if isinstance(cluster, pd.DataFrame) else pd.DataFrame(np.asarray(cluster))
        given |= dict(zip(("cluster", "cluster_2"), (way for _, way in ways.items()), strict=False))
    found = {}
    for role, values in given.items():
        shape = getattr(values, "shape", None) or (len(values) if hasattr(values, "__len__") else 0,)
        if isinstance(values, str) or shape != (rows,):
            found_shape = "is one string" if isinstance(values, str) else f"has shape {shape}"
            raise InputError(f"`{role}` needs one label for each of {rows} rows, but {found_shape}.")
        if role == "time":
            values = read_periods(pd.Series(values, name="time").reset_index(drop=True))
        found[role] = Labels.of(values, sort=not role.startswith("cluster"))
    return found
