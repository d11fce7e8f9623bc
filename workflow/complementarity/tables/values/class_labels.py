"""Outcomes and forecasts that are labels: which classes there are, and each forecast's probabilities."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.class_arrays import ROUNDING
from complementarity.errors import InputError, Question, option
from complementarity.tables.cells import (
    EMPTY,
    NO,
    NUMBER_LIKE,
    SAMPLE,
    TEXT,
    UNRESOLVED,
    YES,
    as_gap,
    as_text,
    fits,
    is_gap,
    labels,
    matchable,
    mostly,
    sample,
    some_rows,
    spellings,
    stop_at,
)
from complementarity.tables.layout import Layout
from complementarity.tables.limits import MAX_CELLS, MAX_CLASSES, at_most
from complementarity.tables.names import CALL, FORECAST, find, key, listed, named_like, only, quoted
from complementarity.tables.values.numbers import sampled_numbers

POSITIVE = [*YES, *"1 + ✓ ✔ won win pass passed success positive pos present abnormal malignant".split()]  # noqa: SIM905
NEGATIVE = [*NO, *"0 - − ✗ ✘ lost loss lose fail failed failure negative neg absent normal benign".split()]  # noqa: SIM905


def label_counts(column: pd.Series) -> pd.Series:
    """The rows of each label, commonest first, under its commonest spelling."""
    found = labels(column, any_case=True)
    names = as_text(found.names.to_series()).str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    counts = pd.Series(np.bincount(found.codes + 1)[1:], names.array)
    return counts[~is_gap(names, EMPTY)].sort_values(ascending=False, kind="stable")


def holds_words(column: pd.Series) -> bool:
    """Whether a column holds labels that are neither numbers nor plain yes and no."""
    text = sample(column)
    words = ~fits(text, rf"([a-z]{{3}} )?{NUMBER_LIKE}( [a-z]{{3}})?")
    are_three = len(set(text) & set("yntf")) == 3  # T, F and N are not two answers
    return mostly(words) and (are_three or not text[words].isin(YES + NO).all())


def possible_classes(truth: pd.Series) -> list[str]:
    """The outcome's labels, unless it is clearly a quantity."""
    text = sample(truth)
    if not holds_words(truth) and (text.nunique() > SAMPLE / 1.5 or text.str.contains(r"[.,]\d*[1-9]").any()):
        return []
    return label_counts(truth).index.tolist()


def probability_columns(cells: pd.DataFrame, classes: Sequence[str]) -> dict[str, dict[str, str]]:
    """Forecasts with a column for each class, as `ai_cat` and `ai_dog`: by stem, then by class."""
    wanted = {key(name): name for name in classes if not re.fullmatch(UNRESOLVED, key(name))}
    if len(wanted) < 2:
        return {}
    patterns: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for column in cells.columns:
        name = key(column)
        for end in [len(name), *(gap.start() for gap in re.finditer("_", name))]:
            for start in range(end):
                patterns[name[:start], name[end:]][name[start:end]] = column
    found = {}
    for (before, after), members in patterns.items():
        if wanted.keys() <= members.keys():
            # A class may have a column and yet never have happened.
            for kept in ([key(name) for name in classes if key(name) in members], members):
                if _add_up(cells[[members[label] for label in kept]]):
                    stem = key(before + after).replace("__", "_") or "forecast"
                    found[stem] = {wanted.get(label, label): members[label] for label in kept}
                    break
    return found


def _add_up(columns: pd.DataFrame) -> bool:
    sums = sampled_numbers(columns).sum(axis="columns", skipna=True)
    sums = sums[sums > 0]
    return any(((sums / whole - 1).abs() <= ROUNDING).mean() > 0.9 for whole in (1, 100))


def settled_classes(
    layout: Layout, truth: pd.Series, calls: Sequence[pd.Series], spread: Sequence[Mapping[str, str]]
) -> list[str]:
    """The classes' names, with yes last if there are two. None for a quantity, or for plain yes and no.

    `calls` are the forecasts that take one column, and `spread` those with a column for each class.
    """
    words = holds_words(truth)
    if layout.continuous or not (words or spread or layout.classes or layout.positive is not None):
        return []
    counts = label_counts(truth)
    if counts.empty:
        raise InputError(f"The column {truth.name!r} holds no outcome to take the classes from.")
    if words and (gap := _forecast_gap(truth, calls)):
        names = sorted([*counts.index, gap], key=str.lower)
        if len(names) == 2:
            return yes_last(names, layout.positive, str(truth.name))
        raise Question(
            f"The outcome {gap!r} in {truth.name!r} usually stands for a gap, but here it is also forecast.",
            {"It is a class": {"classes": names}, **as_gap(gap)},
        )
    forecast = [name for columns in spread for name in columns]
    for call in calls:
        forecast += label_counts(call).index.tolist() if _holds_labels(call, counts.index) else []
    used = [*forecast, *listed(layout.positive), *(counts.index if len(counts) == 2 else ())]
    unresolved = set(named_like(UNRESOLVED, [*counts.index, *forecast]))
    names = [name for name in counts.index if name not in unresolved or name.lower() in map(str.lower, used)]
    if len(names) != 2 or any(len(columns) > 2 for columns in spread):
        # With two outcomes, a third label in a forecast is more likely a slip than a class.
        seen = {name.lower(): name for name in reversed([*names, *forecast])}
        names = [name for name in seen.values() if name in names or name not in unresolved]
    at_most(MAX_CLASSES, len(names), f"classes (in the column {truth.name!r})")
    at_most(MAX_CELLS, len(names) * len(truth) * (len(calls) + len(spread)), "probabilities")
    if len(names) == 2:
        return yes_last(names, layout.positive, str(truth.name))
    numeric = [call for call in calls if not _holds_labels(call, names)]
    _check_spelt_alike(counts, [call for call in calls if holds_words(call)])
    if len(names) < 2 or numeric or layout.positive is not None:
        beside = f"{numeric[0].name!r} holds no such labels" if numeric else "two are needed for yes and no"
        problem = f"is the rarest of the outcomes {quoted(counts.index, 8)}, but {beside}. Correct it."
        choices = {"It stands for an open outcome": {"missing": counts.index[-1]}}
        stop_at(positions(truth, counts.index.tolist()) == len(counts) - 1, truth, problem, choices)
    return sorted(names, key=lambda name: (name.zfill(20) if name.isdecimal() else name).lower())


def _forecast_gap(truth: pd.Series, calls: Sequence[pd.Series]) -> str | None:
    """An outcome such as NA that forecasts foresee, as they would a class and not a gap."""
    outcomes = as_text(some_rows(truth))
    for gap in outcomes[is_gap(outcomes, EMPTY) & (outcomes != "")].unique():
        rows = (outcomes == gap).to_numpy(bool)
        said = [(as_text(some_rows(call)) == gap).to_numpy(bool) for call in calls]
        are_bare = all((each == rows).all() for each in said) and outcomes.nunique() > 2
        if not are_bare and any(each[rows].sum() >= 3 and each[rows].mean() > each.mean() for each in said):
            return str(gap)
    return None


def _check_spelt_alike(outcomes: pd.Series, calls: Sequence[pd.Series]) -> None:
    """A common outcome that is never forecast, beside a common forecast that never happens, is one class."""
    for call in calls:
        sides = [counts.rename(str.lower) for counts in (outcomes, label_counts(call))]
        unmatched = [
            own.index[(own >= max(10, own.mean() / 2)) & ~own.index.isin(other.index)]
            for own, other in (sides, sides[::-1])
        ]
        unmatched = [names[~names.str.fullmatch(UNRESOLVED)] if len(names) else names for names in unmatched]
        if all(map(len, unmatched)):
            raise InputError(
                f"The outcomes {quoted(unmatched[0], 5)} are never forecast in {call.name!r}, and its "
                f"forecasts {quoted(unmatched[1], 5)} never happen. Write each class one way in both columns."
            )


def _are_among(column: pd.Series, classes: Sequence[str]) -> pd.Series:
    """For a sample of the cells."""
    return matchable(sample(column)).isin(matchable(pd.Series(classes, dtype=TEXT)))


def _holds_labels(column: pd.Series, classes: Sequence[str]) -> bool:
    text = matchable(sample(column))
    are_whole = len(classes) > 2 and all(map(str.isdecimal, classes)) and text.str.isdigit().all()
    return bool(are_whole or text.empty or mostly(_are_among(column, classes)))


def yes_last(pair: Sequence[str], positive: str | None, column: str) -> list[str]:
    given = only(find(positive, pair, "positive", "outcome"))
    for yes, no in (pair, pair[::-1]):
        denied = re.fullmatch(f"(not?|non)_?{re.escape(key(yes))}", key(no))
        is_obvious = denied or (yes.lower() in POSITIVE and no.lower() in NEGATIVE)
        if yes == given or (is_obvious and not given):
            return [no, yes]
    raise Question(
        f"The outcomes in {column!r} are {quoted(pair)}. Which one means yes?",
        {name: {"positive": name} for name in pair},
        f"Add {' or '.join(option('positive', name) for name in pair)}.",
    )


def positions(column: pd.Series, classes: Sequence[str]) -> Floats:
    """Each row's position in `classes`, or NaN."""
    codes, text = spellings(column)
    found = pd.Index(matchable(pd.Series(classes, dtype=TEXT))).get_indexer(matchable(text))
    strange = (found < 0) & ~is_gap(text)
    stop_at(strange, text, f"is none of the outcomes {quoted(classes, 12)}. Correct it or empty the cell.")
    return np.where(found < 0, np.nan, found)[codes]


def is_call(column: pd.Series, classes: Sequence[str]) -> bool:
    """Beside two labels, whether a forecast is one of them rather than a probability."""
    known = _are_among(column, classes)
    return bool(known.all() if all(name.isdecimal() for name in classes) else known.any())


def from_columns(
    numbers: Mapping[str, pd.Series], columns: Mapping[str, str], classes: Sequence[str]
) -> Floats:
    """Probabilities that add up to 1, from each class's column. An empty cell beside them is 0."""
    by_class = {key(label): numbers[column] for label, column in columns.items()}
    values = pd.DataFrame({label: by_class.get(key(label), np.nan) for label in classes})
    sums = values.sum(axis="columns", min_count=1).rename(" + ".join(list(columns.values())[:5]))
    whole = 100 if sums.median() > 10 else 1
    wrong = ((sums / whole - 1).abs() > ROUNDING) & (sums != 0) | (values < 0).any(axis="columns")
    stop_at(wrong, sums, f"is the sum of probabilities that should add up to {whole}. Correct or empty them.")
    return values.fillna(0).div(sums.mask(sums == 0), axis="index").to_numpy()


def confidences(
    forecasts: Sequence[str], given: Sequence[str] | None, columns: Sequence[str]
) -> dict[str, str]:
    """The column of confidences that goes with each forecast that has one: in order, or else by name."""
    if given is not None and len(given) == len(forecasts):
        return dict(zip(forecasts, given, strict=True))
    pairs = {}
    for name in forecasts:
        stem = re.escape(re.sub(f"_({CALL}|{FORECAST})$", "", key(name)))
        pattern = f"{stem}_(conf|confidence|certainty)|(conf|confidence)_{stem}"
        pattern += "|confidence" if re.fullmatch(f"{FORECAST}|predicted.*", key(name)) else ""
        if found := named_like(pattern, columns if given is None else given):
            pairs[name] = found[0]
    if strays := set(listed(given)) - set(pairs.values()):
        raise InputError(
            f"Which of {quoted(forecasts)} does {quoted(strays)} go with? Name a confidence for each."
        )
    return pairs


def takes_confidence(forecast: pd.Series, confidence: pd.Series, truth: pd.Series) -> bool:
    """Whether a forecast is a label, and its confidence a share or a percentage and not a rating."""
    text = sample(confidence)
    values = sampled_numbers(text[fits(text, r"[\d.,% e-]+")].to_frame()).iloc[:, 0]
    classes = possible_classes(truth)
    is_label = bool(classes) and len(classes) <= MAX_CLASSES and (holds_words(truth) or len(classes) <= 20)
    is_label = is_label and not sample(forecast).str.contains(r"^\d*[.,]\d*[1-9]|%").any()
    return is_label and mostly(fits(text, NUMBER_LIKE)) and not 1 < values.max() <= 10
