"""Which column holds what: the user's word where it is given, and the obvious names elsewhere."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache

from complementarity.dates import ORDERS
from complementarity.errors import InputError, Question, option

Names = str | Sequence[str] | None

FORECAST = "forecast|prediction|pred|probability|prob|estimate|guess|score|value|p"
CALL = "label|class|answer|choice|call|decision|diagnosis"
_PEOPLE = "human|humans|crowd|expert|experts|people|planner|analyst|superforecasters?"
_MODELS = "ai|llm|ml|model|machine|algorithm|(chat)?gpt|claude|gemini|gemma|llama|mistral|deepseek|grok|qwen"
_STATISTICAL = "auto_?(ets|arima|theta|ces)|arima|ets|prophet|xgboost|lightgbm"
_ID = "(_?(id|name|code|no|number))?"
_PERIOD = (
    "date|day|week|wk|month|quarter|qtr|year|periode?|datum|kw|woche|monat|quartal|jahr|fecha|semana|semaine"
)
OBVIOUS = {
    "truth": "(ground_)?truth|outcome|actuals?|observed|result|resolution|resolved_to|label|y|y_true"
    "|(true|actual|observed)_(value|outcome|result|label|class)",
    "human": rf"(({FORECAST})_)?({_PEOPLE})(_({FORECAST}|{CALL}|mean|median))?(_?\d+)?",
    "ai": rf"(({FORECAST})_)?({_MODELS}|{_STATISTICAL})([_\d].*)?|.*_ai",
    "item": "(item|question|case|event|task)(_?id)?|qid",
    "cluster": "cluster(_?id)?",
    "topic": "topic|category|domain",
    "text": "text|question_text|description",
    "forecaster": "forecaster(_name|_id)?|(ai_)?model(_name|_id)?|ai_name",
    "forecast": FORECAST,
    "time": rf"((target(_end)?|forecast|fiscal|iso|epi|calendar|sales|year|due|resol[a-z]+)_?)?({_PERIOD})"
    "(_?(start|end|ending|beginning|commencing|no|num|number|id|index|key|of|of_year))?"
    "|t|time|timestamp|datetime|ds|yyyy(mm|ww|mmdd)|resolved(_at|_on)?|when|target|index|first_column",
    "origin": "(forecast|prediction|reference|origin|issue|run|submission)_?(date|time|week|month)"
    "|(forecast_)?(origin|vintage|cutoff|as_?of|made|issued|created|submitted)(_(date|on|at|week|month))?",
    "series": f"(series|sku|product|article|material|store|shop|site|location|country|region|variable){_ID}"
    "|unique_id|ticker|symbol",
    "horizon": r"(forecast_)?horizon(_\w+)?|(step|period|day|week|month|quarter|year)s?_ahead",
    "person": f"(person|rater|reader|annotator|participant|respondent|judge){_ID}|({_PEOPLE})_?(id|name)",
    "segment": f"segment{_ID}",
}
COLUMN_ROLES = (*OBVIOUS, "assisted", "human_confidence", "ai_confidence", "weight", "issued")
# `ai_error` gives the outcome away, and `ai_rationale` is prose: neither is taken for a forecast unasked.
_ABOUT_A_FORECAST = (
    r".*_(id|name|version|date|time|year|type|used|err|errors?|residual|loss|brier|correct|accuracy"
    r"|conf|confidence|sd|std|lower|upper|cost|tokens|latency|rationale|reasoning|notes?|model)"
    r"|.*_(with|after|saw)_ai"
)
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

    def recognised(self, *rows: Iterable[object]) -> list[int]:
        """How many of each row's cells read like the name of a column that is wanted."""
        wanted = "|".join([*OBVIOUS.values(), *(_pattern(key(name)) for name in self.named())])
        return [sum(bool(re.fullmatch(wanted, key(cell))) for cell in set(map(str, row))) for row in rows]


def listed(names: Names) -> list[str]:
    if names is None or isinstance(names, str | int | float):
        names = [] if names is None else [names]
    return [str(name) for name in names if name != ""]


@lru_cache(maxsize=2**14, typed=True)
def key(name: object) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[^\w*]+", "_", unicodedata.normalize("NFKC", str(name)).casefold()).strip("_")


def _pattern(name: str) -> str:
    return ".*".join(map(re.escape, name.split("*")))


def quoted(names: Iterable[object], most: int = 25) -> str:
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def matching(name: str, among: Sequence[str]) -> list[str]:
    return [other for other in among if other == name.strip()] or [
        other for other in among if re.fullmatch(_pattern(key(name)), key(other))
    ]


def all_in(names: Names, among: Sequence[str]) -> bool:
    return all(matching(name, among) for name in listed(names))


def find(names: Names, among: Sequence[str], role: str, kind: str = "column") -> list[str]:
    """What the user named, as the table spells it."""
    found = []
    for name in listed(names):
        matches = matching(name, among)
        if not matches:
            raise InputError(
                f"There is no {kind} {name!r} ({option(role)}). The choices are {quoted(among)}."
            )
        if len(matches) > 1 and "*" not in name:
            raise InputError(f"More than one {kind} is called {name!r} ({option(role)}). Rename all but one.")
        found += matches
    return list(dict.fromkeys(found))


def obvious(role: str, among: Sequence[str]) -> list[str]:
    found = [name for name in among if re.fullmatch(OBVIOUS[role], key(name))]
    if role in ("truth", "human") and not found:  # as "Actual (units)"
        found = [
            name for name in among if re.fullmatch(OBVIOUS[role], key(re.sub(r"[(\[].*[)\]]$", "", name)))
        ]
    if role == "ai":
        return [name for name in found if not re.fullmatch(_ABOUT_A_FORECAST, key(name))]
    return [name for name in found if key(name) == role] or found


def choose(role: str, layout: Layout, among: Sequence[str], kind: str = "column") -> list[str]:
    """The names that fill a role. Where several are obvious and one is wanted, the user decides."""
    if (given := getattr(layout, role)) is not None:
        return find(given, among, role, kind)
    taken = {key(name) for name in layout.named()}
    found = obvious(role, [name for name in among if key(name) not in taken])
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
    raise Question(
        f"Name the {kind} with {holds}:",
        {name: {role: name} for name in among if name and name not in layout.named()},
        f"{option(role, ...)}. The {kind}s are {quoted(among)}.{apart}",
    )


def only(names: list[str]) -> str:
    if len(names) > 1:
        raise InputError(f"One column is wanted, but {quoted(names)} all match. Name it in full.")
    return "".join(names)
