"""Classes that have an order."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from complementarity.errors import InputError, Question, option
from complementarity.tables.cells import as_gap, stop_at
from complementarity.tables.layout import Layout
from complementarity.tables.limits import MAX_GRADES
from complementarity.tables.names import listed, quoted
from complementarity.tables.values.class_labels import holds_words, label_counts
from complementarity.tables.values.numbers import read_numbers


def grades(layout: Layout, truth: pd.Series, calls: Sequence[pd.Series]) -> list[str]:
    """Ascending: the outcomes, and any whole grade among or next to them that is only forecast."""
    if names := layout.class_names:
        return sorted(names, key=float) if are_numbers(names) else names
    if holds_words(truth):
        raise Question(
            f"The grades in {truth.name!r} are words: {quoted(label_counts(truth).index)}.",
            {
                "These grades, from the lowest up": {"classes": [...]},
                "They have no order": {"ordinal": False},
            },
            f"Name them from the lowest up with {option('classes', [..., ...])}.",
        )
    columns = {str(each.name): each for each in (truth, *calls)}
    read, _ = read_numbers(columns, layout.decimal)
    codes = pd.to_numeric(pd.Series(listed(layout.missing)), errors="coerce")
    outcomes, *others = (each.values[~each.values.isin(codes)].dropna() for each in read.values())
    near = [each[(each % 1 == 0) & each.between(outcomes.min() - 1, outcomes.max() + 1)] for each in others]
    found = np.unique(np.concatenate([outcomes, *near]))
    if not 2 <= len(found) <= MAX_GRADES:
        raise InputError(
            f"{option('ordinal')} takes 2 to {MAX_GRADES} grades, but {truth.name!r} has {len(found)}."
        )
    return [f"{grade:.15g}" for grade in found]


def are_numbers(names: Sequence[str]) -> bool:
    return all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names)


def grade_positions(values: pd.Series, classes: Sequence[str], is_outcome: bool) -> pd.Series:
    """A forecast between two grades, as a judge's mean is, has a position between theirs."""
    scale = np.array(classes, float)
    fitting = values.isin(scale) if is_outcome else values.between(scale[0] - 1, scale[-1] + 1)
    if (wrong := values.notna() & ~fitting).any():
        problem = f"is none of the grades {quoted(classes, 12)}. Correct it."
        stop_at(wrong, values, problem, as_gap(values[wrong].iloc[0]))
    return pd.Series(np.interp(values, scale, range(len(scale))), values.index, name=values.name)
