"""Outcomes and forecasts as numbers: a quantity, the chance of a yes, or a probability for each class."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.class_arrays import from_labels
from complementarity.tables.cells import NO, as_text, matchable, spellings, stop_at
from complementarity.tables.layout import Layout
from complementarity.tables.names import find, listed, named_like
from complementarity.tables.roles.signals import ByStem
from complementarity.tables.values import class_labels
from complementarity.tables.values.grades import are_numbers, grade_positions, grades
from complementarity.tables.values.numbers import Numbers, read_numbers


def without_codes(cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The cells, emptied where the user says that a word is a gap. Numbers wait until they are read."""
    words = [code for code in listed(layout.missing) if np.isnan(_number(code))]
    text = cells.select_dtypes(exclude="number").items() if words else ()
    return cells.assign(**{str(name): _emptied(column, words) for name, column in text})


def _emptied(column: pd.Series, codes: Sequence[str]) -> pd.Series:
    rows, text = spellings(column)
    is_code = matchable(text).isin(matchable(as_text(pd.Series(codes))))
    return column.mask(is_code.to_numpy(bool)[rows])


def _number(code: str) -> float:
    return float(pd.to_numeric(code, errors="coerce"))


def read_values(
    layout: Layout, cells: pd.DataFrame, spread: ByStem, levels: ByStem, separator: str, usual: str | None
) -> tuple[Layout, dict[str, Floats], dict[str, Numbers]]:
    """The outcome and each forecast on the sheet's rows, and how the columns behind them were written.

    Forecasts in `spread` have a column for each class, and those in `levels` one for each quantile, which
    stay apart here. `usual` is the decimal mark to assume where the numbers show none."""
    forecasts = [each for name in layout.forecast_columns() for each in levels.get(name, {"": name}).values()]
    names = [*listed(layout.truth), *forecasts]
    spread = {name: spread[name] for name in names if name in spread}
    single = [name for name in names if name not in spread]
    marks = named_like("(is_)?resolved", cells.columns.difference(names))
    if layout.truth and marks:  # exports often hold a provisional outcome beside `resolved: false`
        unresolved = as_text(cells[marks[0]]).str.lower().isin([*NO, "0"]).to_numpy(bool)
        cells = cells.assign(**{layout.truth: cells[layout.truth].mask(unresolved)})
    if layout.missing and (layout.classes or layout.positive is not None):
        cells = cells.assign(**{name: _emptied(cells[name], listed(layout.missing)) for name in single})
    layout = _with_classes(layout, cells, single, spread)
    layout, confidence = _with_confidences(layout, cells, single)

    classes = layout.class_names
    are_graded = layout.ordinal and len(classes) > 2 and are_numbers(classes)
    labels = [
        name
        for name in (single if classes and not are_graded else ())
        if len(classes) > 2 or name == layout.truth or class_labels.is_call(cells[name], classes)
    ]
    numeric = [name for name in single if name not in labels] + list(confidence.values())
    numeric += [column for columns in spread.values() for column in columns.values()]
    written, decimal = read_numbers({name: cells[name] for name in numeric}, layout.decimal, separator, usual)
    layout, values = _as_meant(replace(layout, decimal=decimal), cells, written, labels)
    for name in single if are_graded else ():
        values[name] = grade_positions(values[name], classes, name == layout.truth)
    for name in labels:
        values[name] = pd.Series(class_labels.positions(cells[name], classes), cells.index, name=name)
        written[name] = Numbers(
            values[name], words={each.lower(): float(n) for n, each in enumerate(classes)}
        )

    columns = {name: values[name].to_numpy() for name in listed(layout.truth)}
    for name in forecasts:
        if name in spread:
            columns[name] = class_labels.from_columns(values, spread[name], classes)
        elif name in confidence or len(classes) > 2:
            columns[name] = _from_label(values[name], values.get(confidence.get(name, "")), len(classes) or 2)
        else:
            columns[name] = values[name].to_numpy()
        if columns[name].shape[1:] == (2,):  # the chance of yes
            columns[name] = columns[name][:, 1]
    return layout, columns, written


def _with_classes(layout: Layout, cells: pd.DataFrame, single: Sequence[str], spread: ByStem) -> Layout:
    classes = layout.class_names
    calls = [cells[name] for name in single if name != layout.truth]
    if layout.ordinal:
        classes = grades(layout, cells.get(layout.truth), calls)
    elif len(classes) == 2:
        classes = class_labels.yes_last(classes, layout.positive, str(layout.truth))
    elif layout.truth and not classes:
        classes = class_labels.settled_classes(layout, cells[layout.truth], calls, list(spread.values()))
    return replace(layout, classes=classes, positive=classes[1] if len(classes) == 2 else None)


def _as_meant(
    layout: Layout, cells: pd.DataFrame, written: Mapping[str, Numbers], labels: Sequence[str]
) -> tuple[Layout, dict[str, pd.Series]]:
    """The numbers with codes as gaps, percentages as fractions, and dashes as what they stand for."""
    codes = [_number(code) for code in listed(layout.missing)]
    values = {name: each.values for name, each in written.items()}
    if codes:
        values = {name: each.mask(each.isin(codes)) for name, each in values.items()}
    # A wildcard may take in columns that are no percentages: labels, or an outcome of yes and no.
    percent = [
        name
        for name in find(layout.percent, [*values, *labels], "percent")
        if name in values and not (name == layout.truth and is_yes_no(values[name]))
    ]
    values |= {name: values[name] / 100 for name in percent if not written[name].percent_signs}
    for name, each in written.items():
        if len(each.dashes) and layout.dash == "zero":
            values[name] = values[name].mask(cells.index.isin(each.dashes), 0.0)
        elif len(each.dashes) and not (layout.dash or layout.classes) and _may_be_zero(name, values, layout):
            choices = {"It is 0": {"dash": "zero"}, "It is empty": {"dash": "missing"}}
            stop_at(cells.index.isin(each.dashes), cells[name], "may be 0 or an empty cell.", choices)
    return replace(layout, percent=percent), values


def _may_be_zero(name: str, values: Mapping[str, pd.Series], layout: Layout) -> bool:
    """Accountants write 0 as a dash. Not so in a column with zeros of its own, or among probabilities.

    Any outcome may be 0, but a forecast only where others come near it.
    """
    sizes = values[name].abs()
    are_amounts = any(each.abs().max() > 1 for each in values.values())
    return bool(
        are_amounts and sizes.min() > 0 and (name == layout.truth or sizes.min() < sizes.median() / 4)
    )


def is_yes_no(values: pd.Series | Floats) -> bool:
    known = np.asarray(values)[~np.isnan(values)]
    return bool(len(known) and ((known == 0) | (known == 1)).all())


def _with_confidences(
    layout: Layout, cells: pd.DataFrame, single: list[str]
) -> tuple[Layout, dict[str, str]]:
    """Unasked, only a label takes a confidence, and not one that is rated from 1 to 5 or 10."""
    columns = list(cells.columns)
    sides = {"human_confidence": listed(layout.human), "ai_confidence": listed(layout.ai)}
    if layout.forecast:
        given = layout.human_confidence or layout.ai_confidence
        layout = replace(layout, human_confidence=[], ai_confidence=given or layout.ai_confidence)
        sides = {"ai_confidence": listed(layout.forecast)}
    found: dict[str, str] = {}
    for role, names in sides.items():
        given = None if getattr(layout, role) is None else find(getattr(layout, role), columns, role)
        pairs = class_labels.confidences([name for name in names if name in single], given, columns)
        if given is None:
            pairs = {
                name: other
                for name, other in pairs.items()
                if layout.truth
                and class_labels.takes_confidence(cells[name], cells[other], cells[layout.truth])
            }
        layout = layout.changed({role: list(pairs.values())})
        found |= pairs
    return layout, found


def _from_label(label: pd.Series, confidence: pd.Series | None, classes: int) -> Floats:
    if confidence is None and (label % 1 > 0).any():  # a grade between two others is split between them
        return np.maximum(1 - np.abs(label.to_numpy()[:, None] - np.arange(classes)), 0)
    if confidence is None:
        return from_labels(label.to_numpy(), None, classes)
    answers: dict[str, Any] = {
        "The outcomes are classes": {"classes": True},
        "There is no confidence": {"human_confidence": "", "ai_confidence": ""},
    }
    stop_at(
        ~label.dropna().isin(range(classes)),
        label,
        f"is no label, yet has {confidence.name!r} beside it.",
        answers,
    )
    choices = {"The column runs from 0 to 100": {"percent": confidence.name}}
    stop_at((confidence < 0) | (confidence > 1), confidence, "is not a confidence from 0 to 1.", choices)
    return from_labels(label.to_numpy(), confidence.to_numpy(), classes)
