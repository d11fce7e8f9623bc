"""A caller's arrays, in whichever form they take: as a table to fit on, or as new rows to forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from complementarity.arrays import Floats, aligned, column_names, finite, numbers
from complementarity.class_arrays import Label, holds_labels, positions, probabilities
from complementarity.errors import InputError
from complementarity.forecasts import GROUPING_ROLES, Forecasts, is_missing
from complementarity.labels import labels_of

Ais = ArrayLike | Mapping[str, ArrayLike]
CONFIDENCES = ("human_confidence", "ai_confidence")


def check_keywords(given: Mapping[str, Any], classes: Sequence[Label]) -> None:
    """A mistyped label would be dropped in silence."""
    if unknown := given.keys() - {*GROUPING_ROLES, *(CONFIDENCES if classes else ())}:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")


def number_rows(
    human: ArrayLike, ai: Ais | None, names: Sequence[str], labels: Mapping[str, Any]
) -> tuple[Forecasts, tuple[int, ...]]:
    """Forecasts of one number, and the shape that the results should have. `names` are the AIs'."""
    ai = pd.DataFrame(ai) if isinstance(ai, Mapping) else ai
    given = aligned({"human": human, "ai": _in_order(ai, names) if names else None, **labels})
    people, models = numbers("human", given.pop("human", None)), numbers("ai", given.pop("ai", None))
    is_bare = len(names) == 1 and models.ndim <= people.ndim
    if names and models.shape != (wanted := people.shape if is_bare else (*people.shape, len(names))):
        raise InputError(
            f"`human` has shape {people.shape}, so `ai` needs the shape {wanted}, not {models.shape}."
        )
    rows = people.size
    forecasts = dict(zip(names, models.reshape(rows, len(names)).T, strict=True)) if names else {}
    return Forecasts(np.full(rows, np.nan), people.ravel(), forecasts, _labels(given, rows)), people.shape


def column_rows(
    given: Mapping[str, Any],
    classes: Sequence[Label],
    levels: Sequence[float],
    names: Sequence[str] | None = None,
) -> tuple[Forecasts, dict[str, Any]]:
    """Forecasts of classes or quantiles, and the caller's `truth` and `weight` in the same order of rows.

    Args:
        given: The caller's arguments by keyword. Several AIs are a mapping, or a frame of their labels.
        names: The AIs that a rule was fitted on.
    """
    given = dict(given)
    ai, confidence = given.pop("ai", None), given.pop("ai_confidence", None)
    if are_several(ai, classes):
        ais = several_ais(ai)
        if confidence is not None and not (isinstance(confidence, Mapping) or column_names(confidence)):
            raise InputError("With several AIs, `ai_confidence` needs a column for each, under its name.")
        sure = {name: confidence[name] for name in ais if confidence is not None and name in confidence}
    else:
        ais = {} if ai is None else {(names or ["ai"])[0]: ai}
        sure = dict.fromkeys(ais, confidence)
    if names and ais and not (len(names) == len(ais) == 1 or ais.keys() >= set(names)):
        raise InputError(f"The rule was fitted on the AIs {list(names)}, but `ai` has {list(ais)}.")
    keys = {name: "ai" if len(ais) == 1 else f"ai[{name}]" for name in ais}
    given |= {keys[name]: each for name, each in ais.items()}
    given = aligned(given | {f"{keys[name]}_confidence": each for name, each in sure.items()})

    def read(side: str) -> Floats:
        values = given.pop(side, np.nan)
        if classes:
            return probabilities(side, values, given.pop(f"{side}_confidence", None), classes)
        return _quantiles(side, values, len(levels))

    human, forecasts = read("human"), {name: read(key) for name, key in keys.items()}
    for name, values in forecasts.items():
        if len(values) != len(human):
            raise InputError(f"`human` has {len(human)} rows, but `{keys[name]}` has {len(values)}.")
    if names and len(names) == len(forecasts) == 1:
        forecasts = dict(zip(names, forecasts.values(), strict=True))
    rest: dict[str, Any] = {name: given.pop(name) for name in ("truth", "weight") if name in given}
    truth, labels = np.full(len(human), np.nan), _labels(given, len(human))
    return Forecasts(truth, human, forecasts, labels, tuple(map(str, classes)), levels=tuple(levels)), rest


def quantile_levels(quantile: float | Sequence[float]) -> tuple[float, ...]:
    levels = np.atleast_1d(finite("quantile", quantile))
    if levels.ndim > 1 or not (np.diff([0, *levels, 1]) > 0).all():
        raise InputError(f"`quantile` needs rising levels between 0 and 1, such as 0.9, not {quantile}.")
    return tuple(levels.tolist())


def number_table(
    truth: ArrayLike, human: ArrayLike, ai: Ais | None, labels: dict[str, Any]
) -> tuple[Forecasts, bool]:
    """A complete table, and whether its AIs were given as columns."""
    models = pd.DataFrame(ai) if isinstance(ai, Mapping) else ai
    return Forecasts.of(truth, human, models, **labels), np.ndim(models) == 2  # type: ignore[arg-type]


def column_table(given: dict[str, Any], classes: Sequence[Label], levels: Sequence[float]) -> Forecasts:
    """A complete table of classes or quantiles."""
    table, rest = column_rows(given, classes, levels)
    truth = rest.get("truth", [])
    outcomes = positions("truth", truth, classes) if classes else np.atleast_1d(finite("truth", truth))
    if outcomes.shape != (len(table),) or not len(table):
        raise InputError(f"`truth` has {len(outcomes)} rows, and the forecasts have {len(table)}.")
    for name, values in {"truth": outcomes, "human": table.human, **table.ai}.items():
        if (missing := is_missing(np.where(np.isinf(values), np.nan, values))).any():
            raise InputError(f"`{name}` is missing at position {missing.argmax()}. Leave such rows out.")
    return replace(table, truth=outcomes).for_a_fit(rest.get("weight"))


def several_ais(ai: Any) -> dict[str, Any]:
    """Each one's forecasts by name, from a mapping or a frame."""
    return {str(name): ai[name] for name in (ai if isinstance(ai, Mapping) else column_names(ai) or [])}


def are_several(ai: Any, classes: Sequence[Label]) -> bool:
    """Whether `ai` holds several AIs' forecasts of classes or quantiles."""
    return isinstance(ai, Mapping) or bool(classes and column_names(ai) and holds_labels(ai))


def _quantiles(name: str, values: ArrayLike, count: int) -> Floats:
    """A point stands for every quantile."""
    found = np.atleast_1d(numbers(name, values))
    if found.ndim > 1 and found.shape[1:] != (count,):
        raise InputError(
            f"`{name}` needs a column for each of {count} quantiles, but has shape {found.shape}."
        )
    return np.broadcast_to(found.reshape(len(found), -1), (len(found), count)).copy()


def _labels(given: Mapping[str, Any], rows: int) -> dict[str, Any]:
    return labels_of(
        {role: np.full(rows, each) if np.isscalar(each) else each for role, each in given.items()}, rows
    )


def _in_order(ai: Any, names: Sequence[str]) -> Any:
    """A frame's columns in the order of the fit, unless that was on columns with no names."""
    given = column_names(ai)
    if given is None or (
        list(names) in (["ai"], [str(k) for k in range(len(names))]) and len(given) == len(names)
    ):
        return ai
    columns = {str(name): name for name in given}
    if not columns.keys() >= set(names):
        raise InputError(
            f"The rule was fitted on the AIs {list(names)}, but `ai` has the columns {list(columns)}."
        )
    chosen = [columns[name] for name in names]
    if isinstance(ai, pd.DataFrame):
        return ai[chosen]
    return np.column_stack([numbers("ai", ai[name]) for name in chosen])
