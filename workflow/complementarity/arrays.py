"""A caller's lists, arrays, Series and frames as checked NumPy arrays whose rows match."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from complementarity.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Booleans: TypeAlias = NDArray[np.bool_]

SPACED_ROWS = 2**12  # enough to place a knot or a fence


def spaced(rows: int) -> slice:
    """Evenly spaced ones, of very many."""
    return slice(None, None, -(-rows // SPACED_ROWS) or 1)


def dot(first: Floats, second: Floats) -> float:
    """Not through BLAS, whose threads stall on a busy machine and change the rounding with their number."""
    return float(np.einsum("i,i->", first, second))


def row_max(values: Floats) -> Floats:
    """`values.max(axis=1)`, which NumPy is several times slower at where the rows are short."""
    return reduce(np.maximum, values.T) if values.shape[1] <= 24 else values.max(axis=1)


def row_sum(values: Floats) -> Floats:
    return np.einsum("ik->i", values)


def as_one_number(values: Floats) -> Floats:
    """For each row, a number that rows of other values are unlikely to share."""
    return values if values.ndim == 1 else values @ np.sqrt(np.arange(2, values.shape[1] + 2))


def numbers(name: str, values: ArrayLike) -> Floats:
    """Floats, with NaN for whatever is missing: None, NA, NaT or a masked value."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(values), np.nan, numbers(name, values.data))
        array = np.asarray(values)
        if array.dtype.kind in "OmM":
            missing = pd.isna(array)
            if array.dtype.kind != "O" and not missing.all():
                raise TypeError("it holds dates or durations. Convert them to a number, such as days.")
            array = np.where(missing, np.nan, array.astype(object))
        return np.asarray(array, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must hold only numbers: {error}") from None


def finite(name: str, values: ArrayLike) -> Floats:
    array = numbers(name, values)
    if not np.isfinite(array).all():
        position = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0][0]
        raise InputError(f"`{name}` is missing or infinite at position {position}. Leave such rows out.")
    return array


def aligned(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs that are not None, with each pandas object in the row order of the first one.

    Rows are matched by index label, as pandas matches them. Where that is ambiguous, the call is refused.
    """
    given = {name: values for name, values in inputs.items() if values is not None}
    labelled = [name for name, values in given.items() if isinstance(values, pd.Series | pd.DataFrame)]
    for name in labelled[1:]:
        first, index = given[labelled[0]].index, given[name].index
        if index.equals(first) or len(index) != len(first):  # the caller reports a wrong length
            continue
        if not (first.is_unique and index.is_unique and index.isin(first).all()):
            raise InputError(
                f"`{labelled[0]}` and `{name}` have different indexes, so their rows cannot be matched. "
                "Give them one index or, to match by position, pass arrays (`.to_numpy()`)."
            )
        if len(labelled) < len(given):
            bare = next(other for other in given if other not in labelled)
            raise InputError(
                f"`{labelled[0]}` and `{name}` list their rows in different orders, and `{bare}` has no "
                "index to say which it follows. Put them all in one order."
            )
        given[name] = given[name].reindex(first)
    return given


def column_names(table: object) -> list[Any] | None:
    """Of a pandas, polars or Arrow table; None for anything else. Arrow's `columns` are the values."""
    if isinstance(table, pd.DataFrame):
        return list(table.columns)
    names = getattr(table, "column_names", getattr(table, "columns", None))
    return None if names is None or isinstance(table, pd.Series) else list(names)


def columns(**named: ArrayLike) -> list[Floats]:
    """Finite vectors of one length."""
    arrays = {name: finite(name, values) for name, values in aligned(named).items()}
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) > 1 or len(next(iter(shapes))) != 1:
        found = ", ".join(f"`{name}` has shape {array.shape}" for name, array in arrays.items())
        raise InputError(f"Each input needs one value for each row, but {found}.")
    if shapes == {(0,)}:
        raise InputError("There are no rows to fit on.")
    return list(arrays.values())
