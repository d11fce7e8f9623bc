"""How a table was read, as data to show: what each column means, and which rows were left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from complementarity.forecasts import Forecasts, is_point
from complementarity.ledger import Ledger
from complementarity.periods import period_name
from complementarity.tables.formats.sheet import place_of
from complementarity.tables.names import listed, obvious, quoted
from complementarity.tables.reading import Reading
from complementarity.tables.values.timing import DAYS_IN, is_shifted

# Each role's name, by the keyword that sets it.
ROLES = {
    "truth": "outcome",
    "human": "people",
    "ai": "AI",
    "forecaster": "forecaster",
    "forecast": "forecast",
    "human_confidence": "people's confidence",
    "ai_confidence": "AI's confidence",
    "assisted": "assisted",
    "quantile": "quantile level",
    **{
        role: role for role in ("time", "origin", "horizon", "series", "item", "cluster", "person", "segment")
    },
    **{"topic": "topic", "text": "text", "weight": "weight", "by": "subgroup"},
}
UNUSED = "not used"


@dataclass(frozen=True)
class Column:
    """One role of one column or, in the long form, of one forecaster.

    Attributes:
        name: As the table spells it.
        role: Such as "outcome", "time" or "not used".
        detail: Its kind of value, unit or calendar.
        guessed: Whether the role was taken unasked.
        keyword: The one that sets the role. It is empty for a column that is not used.
        detail_keywords: Those that change what was taken unasked in `detail`.
    """

    name: str
    role: str
    detail: str
    guessed: bool
    keyword: str
    detail_keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Description:
    """How a table was read.

    Attributes:
        columns: In the order of their roles. A column with two roles comes twice.
        left_out: The numbers of the rows that do not count, by reason.
        notes: What else the user should know.
        starts: Several files' rows are numbered on. This is what was added to each file's numbers.
    """

    columns: list[Column] = field(default_factory=list)
    left_out: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    starts: Mapping[str, int] = field(default_factory=dict)

    @property
    def groups(self) -> list[list[Column]]:
        """The columns that differ only in their names, together."""
        found: dict[Column, list[Column]] = {}
        for column in self.columns:
            found.setdefault(replace(column, name=""), []).append(column)
        return list(found.values())

    def rows_named(self, reason: str) -> str:
        return rows_named(self.left_out[reason], self.starts)

    def to_dict(self, most_rows: int | None = None) -> dict[str, Any]:
        """`most_rows` limits the numbers that are listed for each reason."""
        left_out = {reason: rows[:most_rows] for reason, rows in self.left_out.items()}
        return asdict(replace(self, left_out={})) | {"left_out": left_out}


def rows_named(rows: ArrayLike, starts: Mapping[str, int]) -> str:
    """The first few rows, in words.

    >>> rows_named([4], {}), rows_named(range(2, 12), {})
    ('row 4', 'rows 2, 3, 4, 5, 6 and 5 more')
    """
    numbers, most = np.unique(rows).tolist(), 2 if starts else 5
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(place_of(row, starts) for row in numbers[:most])}{more}"


def described(
    reading: Reading, ais: Sequence[str] | None = None, rest: tuple[Forecasts, Ledger] | None = None
) -> Description:
    """Rows that lack a forecast of these `ais` are left out. By default, only rows that lack them all are.

    `rest` has the rows that remain and the count of the others, if more were left out since the reading.
    """
    table, ledger = rest or (reading.forecasts, reading.ledger.copy())
    if ais is None and table.ai:
        table = replace(table.without("forecaster"), ai={"any": np.fmax.reduce(list(table.ai.values()))})
    (table.using(ais) if ais and table.ai else table).complete(ledger)
    left_out = {reason: np.unique(rows).tolist() for reason, rows in ledger.rows.items()}
    return Description(list(columns_of(reading)), left_out, reading.notes, reading.starts)


def columns_of(reading: Reading) -> Iterator[Column]:
    layout, asked = reading.layout, reading.asked
    names = {keyword: listed(getattr(layout, keyword)) for keyword in ROLES}
    names["human"] = list(reading.arranged.people) or names["human"]
    names["quantile"] = names["quantile"] if reading.places is not None else []
    for keyword in ("item", "origin"):  # these go without saying
        if set(names[keyword]) <= {*names["series"], *names["time"]}:
            names[keyword] = []
    steps = {"human": "last step", "ai": "earlier step"} if layout.steps else {}
    for keyword, role in (ROLES | steps).items():
        for name in names[keyword]:
            details = [(text, word) for text, word in _details(reading, keyword, name) if text]
            unasked = tuple(word for _, word in details if word and not getattr(asked, word))
            guessed = getattr(asked, keyword) is None
            yield Column(name, role, ", ".join(text for text, _ in details), guessed, keyword, unasked)
    for name in reading.unused:
        is_passed_over = asked.ai is None and obvious("ai", [name]) and not layout.forecast
        yield Column(name, UNUSED, "not a forecast in its own right" if is_passed_over else "", True, "")


def _details(reading: Reading, keyword: str, name: str) -> Iterator[tuple[str | None, str]]:
    """What is known of a column's values, each with the keyword that changes it."""
    layout, table = reading.layout, reading.forecasts
    if keyword == "truth":
        if layout.positive or reading.yes_no:
            yield f"yes is {layout.positive}" if layout.positive else "yes/no", "positive"
        elif table.classes:
            yield f"{'grades' if table.is_ordinal else 'classes'} {quoted(table.classes, 6)}", "classes"
        else:
            yield "a quantity", ""
        yield "decimal comma" if layout.decimal == "comma" else None, "decimal"
    if keyword in ("human", "ai") and table.levels:
        first, last = table.levels[0], table.levels[-1]
        many = f"{len(table.levels)} quantiles from {first:g} to {last:g}"
        values = table.human if keyword == "human" else table.ai.get(name)
        many = "a point" if values is not None and is_point(values) else many
        yield f"the {first:g} quantile" if first == last else many, "quantile"
    if name in reading.by_class:
        yield "a column for each class", ""
    if keyword == "human" and layout.people == "mean":
        yield "their mean for each item", "people"
    if keyword in ("truth", "human", "ai", "forecast", "assisted"):
        yield "from 0 to 100" if name in listed(layout.percent) else None, "percent"
        yield "scores" if name in listed(layout.scores) else None, "scores"
    if keyword == "time" and len(periods := table.labels["time"].names):
        span = f"{period_name(periods[0])} to {period_name(periods[-1])}"
        units = [unit for unit, days in DAYS_IN.items() if abs((reading.step or 0) / days - 1) < 0.1]
        unit = f"{units[0]}s" if units and periods.dtype.kind == "M" else "periods"
        yield f"{len(periods):,} {unit} from {span}", "period" if layout.period else ""
        yield layout.dates, "dates"
        yield f"years start in month {layout.year_start}" if layout.year_start else None, "year_start"
        yield "plus the horizon" if is_shifted(layout) and layout.horizon else None, "origin"
