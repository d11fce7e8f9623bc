"""A caller's labels, confidences and probabilities as a column of probabilities for each class."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from complementarity.arrays import Floats, column_names, numbers, row_max, row_sum
from complementarity.errors import InputError, option
from complementarity.labels import Labels

Label: TypeAlias = str | bool | int | float
ROUNDING = 0.05  # how far from 1 a row's probabilities may add up to
MOST_CLASSES = 5_000


def from_labels(found: Floats, confidence: Floats | None, classes: int) -> Floats:
    """A label has its confidence, and the rest is spread evenly over the other classes.

    However low its confidence, the label stays the likeliest class.
    """
    sure = np.where(np.isnan(found), np.nan, 1 if confidence is None else confidence)[:, None]
    sure = np.maximum(sure, 1.001 / classes)
    return np.where(found[:, None] == np.arange(classes), sure, (1 - sure) / (classes - 1))


def classes_of(truth: ArrayLike, forecasts: Sequence[ArrayLike]) -> list[Label]:
    """The classes that happened, were given as a label or have a column, in sorted order."""
    found = _distinct("truth", truth)
    if not found:
        raise InputError("There are no rows to fit on.")
    if _are_fractions(found):
        raise InputError("`truth` holds fractions, which are not classes. For a quantity, use `fit_rule`.")
    for values in forecasts:
        if np.ndim(values) != 2:
            labels = _distinct("a forecast", values)
            found += [] if _are_fractions(labels) else labels
        elif {_text(label) for label in found} <= {_text(name) for name in _column_names(values)}:
            are_numbers = not isinstance(found[0], str)
            names = _column_names(values)
            found += [int(name) if are_numbers and str(name).isdecimal() else name for name in names]
    classes = list({_text(label): label for label in reversed(found)}.values())
    return sorted(classes, key=lambda label: (isinstance(label, str), label))


def holds_labels(frame: ArrayLike) -> bool:
    """Whether each column is one forecaster's labels, and not the probabilities of one class."""
    try:
        values = numbers("ai", frame)
    except InputError:
        return True
    values = values[~np.isnan(values).any(axis=1)]
    return bool((values == values.round()).all() and np.ptp(values.sum(axis=1)) > 0) if len(values) else False


def checked_classes(classes: Sequence[Label]) -> tuple[str, ...]:
    """The classes' names."""
    names = tuple(map(_text, classes))
    if len(set(names)) < len(names) or not 2 <= len(names) <= MOST_CLASSES:
        raise InputError(f"There must be 2 to {MOST_CLASSES:,} different classes, not {_some(names)}.")
    return names


def positions(name: str, values: ArrayLike, classes: Sequence[Label]) -> Floats:
    """Each label's position in `classes`, or NaN where it is missing."""
    labels, known = _labels(name, values), {_text(label): place for place, label in enumerate(classes)}
    if strange := [label for label in labels.names.tolist() if _text(label) not in known]:
        raise InputError(f"`{name}` holds {strange[0]!r}, which is none of the classes {_some(classes)}.")
    return labels.by_row([known[_text(label)] for label in labels.names.tolist()], np.nan)


def probabilities(
    name: str, values: ArrayLike, confidence: ArrayLike | None, classes: Sequence[Label]
) -> Floats:
    """A forecast in any of its forms, with NaN in the rows that have none."""
    if np.ndim(values) == 2:
        if confidence is not None:
            raise InputError(f"`{name}_confidence` goes with labels, but `{name}` holds probabilities.")
        return _normalised(name, _in_order(name, values, classes))
    if list(map(_text, classes)) == ["0", "1"] and _are_fractions(_distinct(name, values)):
        yes = _shares(name, values)
        return np.column_stack([1 - yes, yes])
    found = positions(name, values, classes)
    sure = None if confidence is None else _shares(f"{name}_confidence", confidence)
    if sure is not None and sure.shape != found.shape:
        raise InputError(f"`{name}` has shape {found.shape}, but `{name}_confidence` has shape {sure.shape}.")
    return from_labels(found, sure, len(classes))


def cost_matrix(costs: ArrayLike, classes: Sequence[Label]) -> tuple[tuple[float, ...], ...]:
    """The cost of each choice (a column) for each true class (a row). A frame is matched by its labels."""
    names = list(map(_text, classes))
    if isinstance(costs, pd.DataFrame) and not isinstance(costs.columns, pd.RangeIndex):
        labelled = costs.rename(index=_text, columns=_text)
        if sorted(labelled.index) != sorted(names) or sorted(labelled.columns) != sorted(names):
            raise InputError(
                f"{option('costs')} needs a row and a column for each of the classes {_some(names)}, but has "
                f"the rows {_some(list(labelled.index))} and the columns {_some(list(labelled.columns))}."
            )
        costs = labelled.loc[names, names]
    matrix = numbers("costs", costs)
    if matrix.shape != (len(names), len(names)):
        raise InputError(
            f"{option('costs')} needs {len(names)} rows and columns, but has shape {matrix.shape}."
        )
    if not (np.isfinite(matrix).all() and matrix.min() >= 0 and np.ptp(matrix, axis=1).any()):
        raise InputError(
            f"{option('costs')} needs a cost of 0 or more in every cell, and some that differ in a row."
        )
    return tuple(map(tuple, matrix.tolist()))


def _labels(name: str, values: ArrayLike) -> Labels:
    if np.ndim(values) > 1:
        raise InputError(f"`{name}` needs one label for each row, but has shape {np.shape(values)}.")
    return Labels.of(values if np.ndim(values) else [values], sort=False)


def _distinct(name: str, values: ArrayLike) -> list[Label]:
    return [label.item() if isinstance(label, np.generic) else label for label in _labels(name, values).names]


def _are_fractions(labels: Sequence[Label]) -> bool:
    return any(isinstance(label, float) and not label.is_integer() for label in labels)


def _text(label: object) -> str:
    """7, 7.0 and "7" are one class, as are True and 1."""
    is_whole = isinstance(label, bool | np.bool_) or (isinstance(label, float) and label.is_integer())
    return str(int(label) if is_whole else label)  # type: ignore[call-overload]


def _column_names(values: ArrayLike) -> list[Label]:
    """Without a prefix that all of them have, as in `p_cat` and `p_dog`. A matrix's are its positions."""
    names = column_names(values) or list(range(np.shape(values)[1]))
    prefix = re.match(r".*[_ .:]", str(names[0])) if names else None
    if prefix and all(str(name).startswith(prefix[0]) for name in names):
        return [str(name).removeprefix(prefix[0]) for name in names]
    return names


def _in_order(name: str, values: ArrayLike, classes: Sequence[Label]) -> Floats:
    """A frame's columns are matched by name. Columns with no names follow the order of the classes."""
    matrix, wanted = numbers(name, values), list(map(_text, classes))
    given = column_names(values) or list(range(matrix.shape[1]))
    for names in (given, _column_names(values)) if column_names(values) else ():
        if sorted(texts := list(map(_text, names))) == sorted(wanted):
            return matrix[:, pd.Index(texts).get_indexer(wanted)]
    if given != list(range(len(classes))):
        raise InputError(
            f"`{name}` needs probabilities for each of the {len(classes)} classes {_some(classes)}, but has "
            f"the {len(given)} columns {_some(given)}. Name each column for its class, or give `classes`."
        )
    return matrix


def _normalised(name: str, matrix: Floats) -> Floats:
    sums = row_sum(matrix)
    if (wrong := (np.abs(sums - 1) > ROUNDING) | (row_max(-matrix) > 0)).any():
        row = wrong.argmax()
        raise InputError(
            f"`{name}` needs probabilities that are not negative and add up to 1, but at position {row} "
            f"the least is {matrix[row].min():g} and the sum is {sums[row]:g}."
        )
    return matrix / np.where(np.abs(sums - 1) < 1e-12, 1, sums)[:, None]


def _shares(name: str, values: ArrayLike) -> Floats:
    shares = np.atleast_1d(numbers(name, values))
    if (wrong := (shares < 0) | (shares > 1)).any():
        raise InputError(
            f"`{name}` is {shares[wrong.argmax()]:g} at position {wrong.argmax()}, not from 0 to 1."
        )
    return shares


def _some(labels: Sequence[object]) -> str:
    return f"[{', '.join(map(repr, labels[:12]))}{', …' * (len(labels) > 12)}]"
