"""Names of columns and forecasters: how they are matched, and those that speak for a role."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from complementarity.errors import InputError, option

Names = str | Sequence[str] | None

FORECAST = "forecast|fcst|prediction|pred|probability|prob|estimate|guess|score|value|p"
CALL = "label|class|answer|choice|call|decision|diagnosis"
_PEOPLE = "human|humans|crowd|expert|experts|people|planner|analyst|superforecasters?"
JOBS = "clinician|doctor|physician|radiologist|pathologist|nurse|specialist|appraiser|manager"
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
    "person": f"(person|rater|reader|annotator|participant|respondent|judge){_ID}|"
    f"({_PEOPLE}|{JOBS})_?(id|name)",
    "segment": f"segment{_ID}",
}
# These count only where no name is obvious.
_LIKELY = {
    "truth": r"(actuals?|observed|true|reali[sz]ed)_\w+|(gold|reference)_standard|outturn|sales|demand",
    "human": rf"({_PEOPLE}|{JOBS})((_\w+)?_({FORECAST}|{CALL}|risk|rating|birads|qty|units|unaided))?(_?\d+)?"
    rf"|(reader|rater)(_?\d+|_({FORECAST}|rating))"
    "|(staff|manual|judge?mental|consensus|final|adjusted)_(forecast|fcst)",
    "ai": f"(stat|statistical|system|baseline)_({FORECAST})|y_?(hat|pred|prob|score)|predicted(_.*)?",
    "cluster": f"patient{_ID}|mrn",
    "forecaster": "(forecast_)?(source|method)",
    "horizon": r"(forecast_)?(h|lag|lead|step)(_\w+)?",
}
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# `ai_error` gives the outcome away, and `ai_rationale` is prose: neither is taken for a forecast unasked.
_ABOUT_A_FORECAST = (
    r".*_(id|name|version|date|time|year|type|used|err|errors?|residual|loss|brier|correct|accuracy"
    r"|conf|confidence|sd|std|lower|upper|threshold|cutoff|uncertainty|agrees?|accepted|override|adjustment"
    r"|cost|tokens|latency|runtime|rationale|reasoning|notes?|model)"
    r"|.*_(with|after|saw)_ai"
)


def listed(names: Names) -> list[str]:
    if names is None or isinstance(names, str | int | float):
        names = [] if names is None else [names]
    return [str(name) for name in names if name != ""]


@lru_cache(maxsize=2**14, typed=True)
def key(name: object) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[^\w*]+", "_", unicodedata.normalize("NFKC", str(name)).casefold()).strip("_")


def as_pattern(name: str) -> str:
    return ".*".join(map(re.escape, name.split("*")))


def quoted(names: Iterable[object], most: int = 25) -> str:
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def matching(name: str, among: Sequence[str]) -> list[str]:
    return [other for other in among if other == name.strip()] or [
        other for other in among if re.fullmatch(as_pattern(key(name)), key(other))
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


def only(names: list[str]) -> str:
    if len(names) > 1:
        raise InputError(f"One column is wanted, but {quoted(names)} all match. Name it in full.")
    return "".join(names)


def named_like(pattern: str, among: Iterable[str]) -> list[str]:
    """`pattern` is in lower case, with _ between words. A name may also part them as TargetDate does."""
    match = re.compile(pattern).fullmatch
    return [name for name in among if match(key(name)) or match(key(_HUMP.sub("_", name)))]


def obvious(role: str, among: Iterable[str]) -> list[str]:
    """The names that plainly stand for a role."""
    found = named_like(OBVIOUS[role], among)
    if role == "ai":
        return [name for name in found if not named_like(_ABOUT_A_FORECAST, [name])]
    return named_like(role, found) or found


def likely(role: str, among: Sequence[str]) -> list[str]:
    """The obvious names, or else those that often stand for a role, as "Planner (units)" does."""
    if (found := obvious(role, among)) or role not in _LIKELY:
        return found
    bare = {name: re.sub(r"[(\[].*[)\]]$", "", name) for name in among}
    fitting = named_like(f"{OBVIOUS[role]}|{_LIKELY[role]}", bare.values())
    others = [] if role in ("horizon", "cluster") else named_like(_ABOUT_A_FORECAST, fitting)
    return [name for name in among if bare[name] in fitting and bare[name] not in others]
