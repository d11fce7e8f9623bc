"""Whether having an outcome depends on the forecasts, as when only flagged cases get a biopsy.

This is partial verification (Begg and Greenes 1983). A small classification tree parts the rows by their
forecasts, wherever that is shown to change how many have an outcome.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from scipy.special import ndtri

from complementarity.arrays import Booleans, Floats
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import mean_interval
from complementarity.ledger import Ledger
from complementarity.models.column_expressions import Across
from complementarity.models.expressions import ONE, ZERO, Expression, Input, Sum, reaches
from complementarity.outcomes.outcome import Outcome
from complementarity.rules.rule import Case

LEVEL = 0.001  # of each split, since one that is false may withhold a gain
DEPTH = 4
MATERIAL = 0.9  # a split needs one side to have at most this share of the other's rate of outcomes
TOO_FEW = 0.5  # of the best rate: outcomes that are so few were probably sought for a reason
MOST_CLASSES = 12  # the commonest are tried
MOST_SPANS, LEAST_IN_SPAN = 20, 50  # rows are compared within spans of time


@dataclass(frozen=True)
class Kind:
    """The rows `where` the forecasts are so. If `is_unknown`, no outcomes speak for them."""

    where: str
    rows: int
    with_outcome: int
    is_unknown: bool


@dataclass(frozen=True)
class Verification:
    """`known` is at least 0 for a case that is not of an unknown kind. It is None if no kind is."""

    kinds: list[Kind]
    known: Case | None = field(repr=False)

    @property
    def unknown(self) -> list[Kind]:
        return [kind for kind in self.kinds if kind.is_unknown]


@dataclass(frozen=True, eq=False)
class _Feature:
    """One number from the input `name`. `yes` and `no` say what it means if it is only ever 1 or 0."""

    name: str
    expression: Expression
    values: Floats
    subject: str
    yes: str = ""
    no: str = ""

    def sides(self, cut: float, is_reversed: bool) -> tuple[str, str]:
        if self.yes and np.isin(self.values, (0, 1)).all():
            return (self.no, self.yes) if is_reversed else (self.yes, self.no)
        first, second = ("at most", "above") if is_reversed else ("at least", "below")
        return f"{self.subject} is {first} {cut:.4g}", f"{self.subject} is {second} {cut:.4g}"


@dataclass(frozen=True, eq=False)
class _Split:
    """The rows that reach the cut or, if `is_reversed`, do not pass it, are those with more outcomes."""

    feature: _Feature
    cut: float
    is_reversed: bool

    @property
    def side(self) -> Booleans:
        return self.feature.values <= self.cut if self.is_reversed else self.feature.values >= self.cut


_Path: TypeAlias = tuple[tuple[_Split, bool], ...]  # each split on the way to a leaf, and whether it is met


def verification(table: Forecasts, outcome: Outcome) -> Verification | None:
    """None unless it does depend on them, further than any sampling weights make up for."""
    if not 0 < np.isnan(table.truth).sum() < len(table):
        return None
    table = table.take(_are_due(table, outcome))
    if not 0 < np.isnan(table.truth).sum() < len(table):
        return None
    tree = _Tree(table, outcome)
    leaves = dict(tree.leaves(np.ones(len(table), dtype=bool)))
    best = max(leaves.values(), key=tree.rate)
    fewer = {path: rows for path, rows in leaves.items() if tree.rate(rows) < MATERIAL * tree.rate(best)}
    is_biased = bool(fewer) and tree.depends_on_others(np.any(list(fewer.values()), axis=0))
    unknown = [path for path, rows in fewer.items() if is_biased or tree.has_too_few(rows, best)]
    if len(leaves) == 1 or (table.weight is not None and not unknown):
        return None
    kinds = [
        Kind(_in_words(path), int(rows.sum()), int(tree.known[rows].sum()), path in unknown)
        for path, rows in leaves.items()
    ]
    needs = dict.fromkeys(split.feature.name for path in unknown for split, _ in path)
    return Verification(kinds, Case(tuple(needs), _outside(unknown)) if unknown else None)


def without_unknown(table: Forecasts, known: Case | None, ledger: Ledger) -> Forecasts:
    """The rows of the kinds whose outcomes are known. The others are counted in `ledger`."""
    if known is None:
        return table
    is_unknown = ~known.is_met(table) & table.has(PEOPLE)
    return table.take(ledger.keep({"no outcomes for such cases": is_unknown}, rows=table.row_numbers))


class _Tree:
    def __init__(self, table: Forecasts, outcome: Outcome) -> None:
        self.table, clusters = table, replace(Dependence.of(table), crossed=())
        self.dependence = Dependence(len(table)) if clusters.shortage else clusters
        self.features, self.known = list(_features(table, outcome)), 1.0 - np.isnan(table.truth)
        spans = np.zeros(len(table), dtype=np.intp)
        if time := table.labels.get("time"):  # later periods may have both fewer outcomes and other forecasts
            before = np.append(0, np.bincount(time.codes).cumsum())[time.codes]
            spans = before * int(np.clip(len(table) // LEAST_IN_SPAN, 1, MOST_SPANS)) // len(table)
        self.expected = np.bincount(spans, self.known)[spans] / np.bincount(spans)[spans]

    def rate(self, rows: Booleans, weights: Floats | float = 1.0) -> float:
        """Their outcomes, as a multiple of what is usual at the time."""
        return float((self.known * weights)[rows].sum() / (self.expected[rows].sum() or 1.0))

    def leaves(self, rows: Booleans, path: _Path = ()) -> Iterator[tuple[_Path, Booleans]]:
        if len(path) == DEPTH or not (split := self.split(rows, self.features)):
            yield path, rows
        else:
            for is_met in (True, False):
                yield from self.leaves(rows & (split.side == is_met), (*path, (split, is_met)))

    def split(self, rows: Booleans, features: list[_Feature]) -> _Split | None:
        """The largest score statistic, if it passes both Bonferroni's bound and a test by cluster."""
        residuals = (self.known - self.rate(rows) * self.expected) * rows
        if self.known[rows].all() or not (variance := np.square(residuals).sum() / rows.sum()):
            return None
        largest, found, tries = 0.0, None, 0
        for feature in features:
            usable = rows & ~np.isnan(feature.values)
            values, places, counts = np.unique(feature.values[usable], False, True, True)
            if len(values) < 2:
                continue
            below, sums = counts.cumsum()[:-1], np.bincount(places, residuals[usable]).cumsum()
            shares = below / counts.sum()
            scores = (sums[:-1] - shares * sums[-1]) / np.sqrt(variance * below * (1 - shares))
            place, tries = np.abs(scores).argmax(), tries + len(scores)
            if abs(scores[place]) > largest:
                largest, is_reversed = abs(scores[place]), bool(scores[place] > 0)
                found = _Split(feature, float(values[place + (not is_reversed)]), is_reversed)
        if found is None:
            return None
        side = found.side & rows
        contrast, rates = (side - side.sum() / rows.sum()) * rows, (self.rate(side), self.rate(rows & ~side))
        rest = contrast * (self.known - np.where(side, *rates) * self.expected)
        design_effect = max(np.square(self.dependence.sum(rest)).sum() / (rest @ rest + 1e-9), 1)
        if rates[1] > MATERIAL * rates[0] or largest < -ndtri(LEVEL / tries) * np.sqrt(design_effect):
            return None
        return found if mean_interval(contrast * residuals, self.dependence, LEVEL).low > 0 else None

    def has_too_few(self, rows: Booleans, best: Booleans) -> bool:
        weights: list[Floats | float] = [1.0] if self.table.weight is None else [1.0, self.table.weight]
        return all(self.rate(rows, each) < TOO_FEW * self.rate(best, each) for each in weights)

    def depends_on_others(self, rows: Booleans) -> bool:
        """Whether these have outcomes where other people flagged the same item, and so are no fair sample."""
        if self.table.weight is not None or "item" not in self.table.labels:
            return False
        items = self.table.labels["item"].codes + 1
        means = [
            replace(each, values=np.bincount(items, each.values)[items] / np.bincount(items)[items])
            for each in self.features
            if each.name == PEOPLE and items.max() < len(items)
        ]
        return self.split(rows, means) is not None


def _are_due(table: Forecasts, outcome: Outcome) -> Booleans:
    """Without the rows whose outcomes are merely not in yet. Amounts move with time and between series, so
    theirs would look like a kind of their own."""
    rows, known = table.using([]).complete_rows(need_truth=False), ~np.isnan(table.truth)
    if "time" in table.labels or outcome.power:
        time = table.labels["time"].codes if "time" in table.labels else np.arange(len(table))
        rows &= (time[known].min() <= time) & (time <= time[known].max())
    for role in {"series", "horizon"} & table.labels.keys() if outcome.power else ():
        rows &= np.isin(table.labels[role].codes, table.labels[role].codes[known])
    return rows


def _features(table: Forecasts, outcome: Outcome) -> Iterator[_Feature]:
    for name, values in table.inputs.items():
        whose, columns = "the people's" if name == PEOPLE else f"{name}'s", values.shape[-1]
        if table.has(name).mean() < MATERIAL:
            continue
        if values.ndim == 1:
            calls = () if outcome.power else (f"{whose} call is yes", f"{whose} call is no")
            yield _Feature(name, Input(name), values, f"{whose} forecast", *calls)
            continue
        sums: dict[tuple[str, ...], Floats] = {(f"{whose} mean quantile",): np.full(columns, 1 / columns)}
        if table.is_ordinal:
            sums = {(f"{whose} grade, counted from 1,",): np.arange(1.0, columns + 1)}
        elif table.classes:
            sums = {}
            for place in np.argsort(-np.nansum(values, axis=0), kind="stable")[:MOST_CLASSES]:
                label, says = repr(table.classes[place]), f"{whose} label is"
                wording = f"{whose} chance of {label}", f"{says} {label}", f"{says} not {label}"
                sums[wording] = 1.0 * (np.arange(columns) == place)
        for words, weights in sums.items():
            yield _Feature(name, Across(Input(name), tuple(weights.tolist())), values @ weights, *words)


def _in_words(path: _Path) -> str:
    """Of two cuts on one side of a feature, the later is the tighter."""
    said = {
        (split.feature, split.is_reversed == is_met): split.feature.sides(split.cut, split.is_reversed)[
            not is_met
        ]
        for split, is_met in path
    }
    return " and ".join(said.values())


def _outside(paths: list[_Path]) -> Expression:
    """0 for a case at the end of none of these paths, and else -1."""
    terms = []
    for path in paths:
        inside: Expression = ONE
        for split, is_met in path:
            then, otherwise = (inside, ZERO) if is_met else (ZERO, inside)
            inside = reaches(split.feature.expression, split.cut, then, otherwise, split.is_reversed)
        terms.append((-1.0, inside))
    return Sum(tuple(terms))
