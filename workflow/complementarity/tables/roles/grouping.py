"""The labels that group a table's rows: items, clusters, series, people and the rest."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from complementarity.arrays import Booleans, Floats
from complementarity.dates import unit_of
from complementarity.errors import Question, option
from complementarity.labels import Labels
from complementarity.tables.cells import as_text, clashes, crossed, labels, paired, sample, some_rows
from complementarity.tables.layout import Layout, choose
from complementarity.tables.names import find, listed, named_like, obvious, only, quoted
from complementarity.tables.roles.time_columns import is_named_as_time, with_time
from complementarity.tables.schema import Schema
from complementarity.tables.values import timing

ITEM = "item(_id)?"
MOST_CANDIDATES = 8  # columns that are tried, alone and in twos and threes, as the series
FEW_PERIODS = 8  # fewer may as well be the dates of some exports


class Grouping:
    """Settles a layout's labels one after another, since each depends on those before it.

    Attributes:
        layout: Settled, but for the column that names each row's AI.
        labels: By role.
        step: The length of a period: in days, if periods are dates.
        strays: The rows whose date cannot be right. They have no time.
    """

    def __init__(
        self, layout: Layout, cells: pd.DataFrame, free: Sequence[str], truth: Floats, audited: Schema | None
    ) -> None:
        """`free` are the columns that hold no outcome or forecast. New rows come with the audited schema."""
        self.layout, self.step, self._is_audit = layout, audited.step if audited else None, not audited
        self.strays = cells.index[:0]
        self.labels: dict[str, Labels] = {}
        self._cells, self._free, self._truth, self._asked = cells, free, truth, layout
        self._read: dict[tuple[str, bool], Labels] = {}
        self._name_columns()
        self._read_time()
        self._find_series()
        self._find_items()
        self._find_clusters()
        self._check_items()
        for role in ("series", "person", "segment", "topic"):
            if names := listed(getattr(self.layout, role)):
                self.labels[role] = self.of(names, any_case=True)

    def of(self, names: Sequence[str], any_case: bool = False) -> Labels:
        for name in names:
            if (name, any_case) not in self._read:
                self._read[name, any_case] = labels(self._cells[name], any_case)
        return crossed([self._read[name, any_case] for name in names])

    def _name_columns(self) -> None:
        layout, columns, free = self.layout, list(self._cells.columns), self._free
        item = choose("item", layout, columns)
        if layout.item is None and not item:
            # A cluster may hold several outcomes, so a column named as one is the item only by that name.
            is_cluster = named_like("id", listed(layout.cluster))
            item = (named_like(ITEM, free) or named_like("id", [] if is_cluster else free))[:1]
        cluster = [] if layout.independent else choose("cluster", layout, columns)
        if named_like(ITEM, item[:1]) and layout.cluster is None and not (cluster or layout.independent):
            cluster = named_like("question(_id)?", free)[:1]
        topic = choose("topic", layout, columns)
        if layout.topic is None and not topic:
            topic = obvious("topic", cluster)
        self.layout = replace(
            layout,
            item=item,
            cluster=cluster,
            topic=only(topic),
            text=only(choose("text", layout, columns)),
            person=only(self._recurring("person", item)),
            segment=self._recurring("segment", item),
        )

    def _recurring(self, role: str, item: Sequence[str]) -> list[str]:
        """A `person` who is on one row only is more likely the patient than the doctor."""
        if (given := getattr(self.layout, role)) is not None:
            return find(given, list(self._cells.columns), role)
        return [name for name in obvious(role, self._free) if name not in item and self._recurs([name])][:1]

    def _recurs(self, names: Sequence[str]) -> bool:
        return 1 < len(self.of(names, any_case=True)) <= len(self._cells) / 1.5

    def _read_time(self) -> None:
        taken = [*listed(self.layout.person), *listed(self._asked.series), *listed(self._asked.segment)]
        free = [name for name in self._free if name not in taken]
        layout = with_time(self.layout, self._cells, free, self._truth)
        self.layout, self.labels, self.step = timing.read_timing(
            layout, self._cells, self.step, self._asked.time is None
        )
        if self._is_audit and (time := self.labels.get("time")) is not None:
            astray = timing.strays(time, ~np.isnan(self._truth))
            self.strays = self._cells.index[astray]
            self.labels["time"] = _without(time, astray)

    def _fix_outcomes(self, names: Sequence[str], *roles: str) -> bool:
        """Whether rows that agree in these columns and labels agree in their outcome."""
        parts = [self.of([name], any_case=name in listed(self.layout.series)) for name in names]
        parts += [self.labels[role] for role in roles if role in self.labels]
        codes = np.where(
            np.all([part.codes >= 0 for part in parts], axis=0), paired(*(part.codes for part in parts)), -1
        )
        return not clashes(codes, self._truth).any()

    def _untimed(self, names: Sequence[str]) -> list[str]:
        layout = self.layout
        return [name for name in names if name not in [*listed(layout.time), layout.origin, layout.horizon]]

    def _find_series(self) -> None:
        layout = self.layout
        series = find(layout.series, list(self._cells.columns), "series")
        doubtful = None
        if layout.series is None and layout.time:
            series, doubtful = self._evident_series()
        self.layout = layout = replace(layout, series=series)
        self._check_time(series)
        if doubtful:
            raise Question(
                f"Rows that share {quoted(doubtful)} seem to be a series, which is forecast again and again.",
                {"They are": {"series": doubtful}, "They are not": {"series": ""}},
            )
        if not (layout.time and layout.horizon and self.labels["horizon"].names.dtype.kind in "if"):
            return
        # If the outcome changes with the horizon, the dates are those on which the forecasts were made.
        is_open = self._asked.origin is None and not layout.origin and not self._fix_outcomes(series, "time")
        if is_open and self._fix_outcomes(series, "time", "horizon"):
            self.layout = replace(layout, origin=listed(layout.time)[0])
            time, horizon = self.labels["time"], self.labels["horizon"]
            self.labels["time"] = timing.target_periods(time, horizon, self.step)

    def _check_time(self, series: Sequence[str]) -> None:
        """Dates are the time unasked if they are so named and make a history, or if series fill them."""
        if not (self._is_audit and self._asked.time is None and self.layout.time):
            return
        periods = len(self.labels["time"])
        is_history = periods >= FEW_PERIODS or len(self._cells) < 10 * periods
        # A `week` says more than a `date`, but the year or the weekday of a case is seldom a period.
        is_history |= unit_of(listed(self.layout.time)[-1]) in timing.CYCLES
        is_panel = series and self._is_dense(series) and self._fix_outcomes(series, "time", "horizon")
        if not (is_panel or (is_named_as_time(self.layout) and is_history)):
            raise Question(
                f"Does {quoted(listed(self.layout.time))} hold the period that was forecast?",
                {"It does": {"time": self.layout.time}, "It is some other date": {"time": ""}},
            )

    def _is_dense(self, names: Sequence[str]) -> bool:
        """Whether these columns' labels are each there in a good part of the periods."""
        parts = [self.of([name]) for name in names]
        filled = np.count_nonzero(
            np.bincount(paired(*(each.codes for each in [*parts, self.labels["time"]])))
        )
        return prod(map(len, parts)) * len(self.labels["time"]) <= 3 * int(filled)

    def _sets_level(self, name: str) -> bool:
        """Whether a column's labels account for most of the outcome's variance, as products' sizes do."""
        rows = some_rows(pd.DataFrame({"label": self.of([name]).codes, "truth": self._truth}).dropna())
        ranks = rows["truth"].rank()
        spare = len(rows) - rows["label"].nunique()
        within = ((ranks - ranks.groupby(rows["label"]).transform("mean")) ** 2).sum() / max(spare, 1)
        return rows["truth"].nunique() > 2 and spare > len(rows) / 2 and within < ranks.var() / 2

    def _evident_series(self) -> tuple[list[str], list[str] | None]:
        """The fewest columns whose outcome changes over time and is one in each period, if their names or
        their regular rows speak for it. If neither does, they come second, to be asked about."""
        layout = self.layout
        item = self._untimed(listed(layout.item))
        if not (item and self._recurs(item) and not self._fix_outcomes(item)):
            item = []
        free = [name for name in self._untimed(self._free) if name not in [*item, layout.person, layout.text]]
        free.sort(key=lambda name: (not obvious("series", [name]), name not in listed(layout.cluster)))
        candidates = [
            name for name in free if obvious("series", [name]) or not _is_measure(self._cells[name])
        ]
        candidates = [
            name for name in candidates if self._recurs([name]) and (self.of([name]).codes < 0).mean() < 0.1
        ]
        if self._fix_outcomes(item, "time", "horizon"):  # then only the outcome's size can show a series
            candidates = [] if item else list(filter(self._sets_level, candidates))
        named = [name for name in candidates if obvious("series", [name]) or name in listed(layout.cluster)]
        doubtful = None
        for size in range(4):
            for more in map(list, combinations(candidates[:MOST_CANDIDATES], size)):
                names = item + more
                if not names or self._fix_outcomes(names) or not self._fix_outcomes(names, "time", "horizon"):
                    continue
                if set(more) <= set(named) or self._is_dense(names):
                    return names, None
                doubtful = doubtful or (names if size == 1 else None)
        sure = item or named_like("(series|sku|product).*", named)[:1]
        sized = [name for name in candidates if not self._fix_outcomes([name]) and self._sets_level(name)]
        return sure, None if sure else sized[:1] or doubtful

    def _find_items(self) -> None:
        """The item's own columns if they have one outcome, or else a series in a period."""
        layout = self.layout
        item, series, time = listed(layout.item), listed(layout.series), listed(layout.time)
        things = self._untimed(item)
        timed = len(things) < len(item) and bool(time)
        if not time or (self._asked.item is not None and not item):
            self.labels |= {"item": self.of(item)} if item else {}
            return
        # Each way is some columns, and whether the period goes with them.
        ways = [(things, timed)] if item else []
        if series:
            ways.insert(len(ways) if self._asked.item else 0, (series, True))
        ways.append((list(dict.fromkeys([*things, *series])), True))
        fitting = next(
            (way for way in ways if self._fix_outcomes(way[0], *(["time"] if way[1] else []))), None
        )
        if fitting or item:
            names, timed = fitting or ways[-1]
            parts = [self.of([name], any_case=name in series) for name in names]
            found = crossed([*parts, self.labels["time"]] if timed else parts)
            if timed and (undated := self.labels["time"].codes < 0).any():
                found = _without(found, undated)
            self.labels["item"] = found
            self.layout = replace(layout, item=[*names, *time] if timed else names)

    def _find_clusters(self) -> None:
        """The named clusters; or else the item, unless time and series already say what goes together."""
        layout = self.layout
        cluster = listed(layout.cluster)
        if not (cluster or layout.independent):
            first = self._untimed(listed(layout.item)[:1]) if layout.time else listed(layout.item)[:1]
            cluster = [name for name in first if not (layout.time and name in listed(layout.series))]
        self.layout = replace(layout, cluster=cluster)
        for role, name in zip(("cluster", "cluster_2"), cluster, strict=False):
            self.labels[role] = self.of([name])

    def _check_items(self) -> None:
        """An item has one outcome and, unless its period holds it together, lies in one cluster."""
        if "item" not in self.labels:
            return
        layout, item = self.layout, listed(self.layout.item)
        remedy = (
            "Correct one. If these are different items, add the column that tells them apart, "
            f"{option('item', [*item, ...])}; or, if there is none, use {option('item', '')} and "
            f"{option('cluster', item[0])}."
        )
        as_cluster: dict[str, Any] = {f"{item[0]!r} only groups the rows": {"item": "", "cluster": item[0]}}
        self._stop_at_clash(self._truth, str(layout.truth), "outcomes", as_cluster, remedy)
        clusters = [self.labels[role].codes for role in ("cluster", "cluster_2") if role in self.labels]
        values = [np.where(codes < 0, np.nan, codes) for codes in clusters]
        is_held = not clusters or set(item) & set(listed(layout.time)) or item == listed(layout.cluster)[:1]
        if not is_held and all(clashes(self.labels["item"].codes, each).any() for each in values):
            remedy = f"Its rows are not independent, so use {option('cluster', item[0])} or a wider grouping."
            self._stop_at_clash(values[0], listed(layout.cluster)[0], "clusters", as_cluster, remedy)

    def _stop_at_clash(
        self, values: Floats, column: str, what: str, choices: dict[str, Any], remedy: str
    ) -> None:
        item = self.labels["item"]
        if len(item) < len(values) and (clash := clashes(item.codes, values)).any():
            code = item.codes[clash.argmax()]
            first = ((item.codes == code) & ~np.isnan(values)).argmax()
            cells = as_text(self._cells[column].iloc[[first, clash.argmax()]])
            raise Question(
                f"Column {column!r}, rows {cells.index[0]} and {cells.index[1]}: the item "
                f"{quoted([item.names[code]])} has two {what}, {quoted(cells)}.",
                choices,
                remedy,
            )


def _is_measure(column: pd.Series) -> bool:
    text = sample(column)
    return text.nunique() < 2 or bool(text.str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*").any())


def _without(found: Labels, rows: Booleans) -> Labels:
    """With no label on these rows."""
    return Labels(np.where(rows, -1, found.codes), found.names).take(np.arange(len(rows)))
