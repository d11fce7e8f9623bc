"""Which column holds what: the user's word where it is given, and the columns' names elsewhere."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from complementarity.dates import ORDERS
from complementarity.errors import InputError, Question, option
from complementarity.tables.names import OBVIOUS, Names, as_pattern, find, key, likely, listed, quoted

COLUMN_ROLES = (*OBVIOUS, "assisted", "human_confidence", "ai_confidence", "weight", "issued")
_CHOICES = {
    "people": ("individuals", "mean"),
    "decimal": ("point", "comma"),
    "dates": tuple(ORDERS),
    "dash": ("zero", "missing"),
    "last_zeros": ("zero", "missing"),
    "period": ("week", "month", "quarter"),
    "revised": ("first", "last"),
}


@dataclass(frozen=True)
class Layout:
    """How to read a table. None leaves a column to its obvious name, and "" says that there is none.

    Attributes:
        truth: The column of outcomes.
        human: The people's forecasts; in the long form, the forecasters who are people.
        ai: The AIs' forecasts; in the long form, the forecasters that are AIs.
        cluster: One or two columns, each of which groups rows that may depend on each other.
        item: What was forecast, broadest column first.
        topic: Topics, to test how a rule transfers.
        text: Each item's text.
        forecaster: Who made the row's forecast.
        forecast: In the long form, every forecast.
        time: The period that was forecast: one column, or a year and its parts.
        origin: When the forecast was made.
        series: What is forecast again and again.
        horizon: How far ahead, in periods of `time`.
        person: Who made the human forecast.
        segment: A kind of case, which may need a rule of its own.
        assisted: The same people's forecasts after seeing the AI's.
        human_confidence: The confidence in each of the people's labels.
        ai_confidence: The confidence in each AI's labels.
        people: "individuals", or "mean" for the people's mean of each item.
        positive: Of two labels, the one that means yes.
        classes: True if whole numbers stand for classes, or the classes' names.
        continuous: The outcome is a quantity, though it looks like classes or yes and no.
        independent: Rows are independent.
        percent: Columns that run from 0 to 100 with no % sign.
        scores: Columns of scores that are not probabilities, beside a yes/no outcome.
        missing: Codes that stand for an empty cell. "" says that no number is such a code.
        decimal: "point" or "comma".
        dates: "day-first", "month-first" or "year-first".
        dash: What a dash stands for: "zero" or "missing".
        sheet: The sheet of a workbook.
        quantile: The forecasts' one level, such as 0.9, or the column of levels.
        steps: The forecasts of a process, in order. The last is the people's, and the others are inputs.
        weight: Sampling weights.
        by: Subgroups to report on.
        issued: In new rows, the combined forecasts that were already given out.
        ordinal: The classes are grades: numbers, or words in the order of `classes`.
        period: What 05 counts in 202405: "week", "month" or "quarter".
        year_start: The month, from 1 to 12, in which a fiscal year starts.
        last_zeros: What outcomes of 0 throughout the last periods stand for: "zero" or "missing".
        revised: Which of a key's outcomes counts, in a separate table of them: "first" or "last".

    >>> Layout(truth="sold", ai=["model_a", "model_b"]).named()
    ['sold', 'model_a', 'model_b']
    """

    truth: str | None = None
    human: Names = None
    ai: Names = None
    cluster: Names = None
    _: KW_ONLY
    item: Names = None
    topic: str | None = None
    text: str | None = None
    forecaster: Names = None
    forecast: str | None = None
    time: Names = None
    origin: str | None = None
    series: Names = None
    horizon: str | None = None
    person: str | None = None
    segment: Names = None
    assisted: str | None = None
    human_confidence: Names = None
    ai_confidence: Names = None
    people: str = "individuals"
    positive: str | None = None
    classes: bool | Sequence[str] = False
    continuous: bool = False
    independent: bool = False
    percent: Names = None
    scores: Names = None
    missing: Names = None
    decimal: str | None = None
    dates: str | None = None
    dash: str | None = None
    sheet: str | None = None
    quantile: float | str | None = None
    steps: Names = None
    weight: str | None = None
    by: Names = None
    issued: Names = None
    ordinal: bool = False
    period: str | None = None
    year_start: int | None = None
    last_zeros: str | None = None
    revised: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{option(name)} is {' or '.join(choices)}, not {value!r}.")
        if self.year_start not in (None, *range(1, 13)):
            raise InputError(f"{option('year_start')} is a month from 1 to 12, not {self.year_start!r}.")
        if len(listed(self.cluster)) > 2:
            raise InputError(
                f"{option('cluster')} takes one or two columns, not {quoted(listed(self.cluster))}."
            )
        for first, second in (
            ("cluster", "independent"),
            ("classes", "continuous"),
            ("positive", "continuous"),
            ("ordinal", "continuous"),
            ("ordinal", "quantile"),
            ("classes", "quantile"),
        ):
            if getattr(self, first) and getattr(self, second):
                raise InputError(
                    f"{option(first)} and {option(second)} contradict each other. Give one of them."
                )

    @property
    def has_ai_by_row(self) -> bool:
        """Whether one column holds every AI's forecasts beside the people's, and another names the AI."""
        return bool(self.forecaster and not self.forecast)

    @property
    def class_names(self) -> list[str]:
        return [] if isinstance(self.classes, bool) else listed(self.classes)

    @property
    def may_have_codes(self) -> bool:
        """Whether a number that looks like a code for an empty cell is still to be asked about."""
        given = [self.missing] if isinstance(self.missing, str | int | float | None) else list(self.missing)
        return bool(given) and "" not in given

    def changed(self, changes: Mapping[str, object]) -> "Layout":
        return replace(self, **changes)  # type: ignore[arg-type]

    def named(self) -> list[str]:
        """Every column that has a role in the fit."""
        return [name for role in COLUMN_ROLES for name in listed(getattr(self, role))]

    def forecast_columns(self) -> list[str]:
        """Of a settled layout."""
        sides = [self.forecast] if self.forecast else [*listed(self.human), *listed(self.ai)]
        return [*sides, *listed(self.assisted), *listed(self.issued)]

    def column_of(self, ai: str) -> str:
        """The column that holds an AI's forecasts, in a settled layout."""
        return self.forecast or (listed(self.ai)[0] if self.forecaster else ai)

    def recognised(self, *rows: Iterable[object]) -> list[int]:
        """How many of each row's cells read like the name of a column that is wanted."""
        wanted = "|".join([*OBVIOUS.values(), *(as_pattern(key(name)) for name in self.named())])
        return [sum(bool(re.fullmatch(wanted, key(cell))) for cell in set(map(str, row))) for row in rows]


def choose(role: str, layout: Layout, among: Sequence[str], kind: str = "column") -> list[str]:
    """The names that fill a role. Where several are obvious and one is wanted, the user decides."""
    if (given := getattr(layout, role)) is not None:
        return find(given, among, role, kind)
    taken = {key(name) for name in layout.named()}
    found = likely(role, [name for name in among if key(name) not in taken])
    if role in ("topic", "text", "item"):  # `question_id` and `question` are two names of one thing
        return found[:1]
    several = role == "ai" or (
        role == "human" and len({key(name).rstrip("0123456789") for name in found}) == 1
    )
    if len(found) > 1 and (not several or len(set(found)) < len(found)):
        raise Question(
            f"The {kind}s {quoted(found)} could each be meant for {option(role)}.",
            {name: {role: name} for name in found},
            "Name one, or rename the others.",
        )
    return found


def require(role: str, layout: Layout, among: Sequence[str], kind: str = "column") -> list[str]:
    if found := choose(role, layout, among, kind):
        return found
    holds = {"truth": "the outcomes", "human": "the people's forecasts"}[role]
    apart = f" If they are in another table, add {option('outcomes', ...)}." if role == "truth" else ""
    raise asking_for(role, f"Name the {kind} with {holds}", layout, among, apart)


def asking_for(role: str, need: str, layout: Layout, among: Sequence[str], more: str = "") -> Question:
    choices = {name: {role: name} for name in among if name and name not in layout.named()}
    return Question(f"{need}:", choices, f"{option(role, ...)}. The choices are {quoted(among)}.{more}")
