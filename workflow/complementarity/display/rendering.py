"""The templates of the summary and the page, and how they write numbers and names."""

import math
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from complementarity.display import plots
from complementarity.errors import option
from complementarity.inference.intervals import Interval
from complementarity.tables.names import listed

UNDEFINED = "n/a"
MEASURES = {  # by the name of the loss, where that does not say it
    "squared": "squared error",
    "absolute": "absolute error",
    "log": "log loss",
    "pinball": "pinball loss",
    "regret": "cost of wrong decisions",
    "grades": "error in grades",
    "cost": "cost of wrong labels",
    "ranked probability": "ranked probability score",
}


def printable(text: object) -> str:
    """Control characters are spelt out, so that a name cannot steer a terminal or reorder a line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def percent(share: float | None) -> str:
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if 0.995 <= share < 1:  # not quite all
        return f"{min(share, 0.999):.1%}"
    return f"{share:z,.0%}" if abs(share) >= 0.0995 or not share else f"{share:z.1%}"


def rate(share: float) -> str:
    """Near 100%, it is what is left that matters."""
    return f"{min(share, 0.999):.1%}" if 0.95 < share < 1 else percent(share)


def percents(first: float, second: float) -> str:
    """From one share to another, with a digit more where they would read alike."""
    if first != second and rate(first) == rate(second):
        return "% to ".join(figures(100 * first, 100 * second)) + "%"
    return f"{rate(first)} to {rate(second)}"


def span(share: Interval) -> str:
    """A bound that allows for more than double the loss says nothing more by its size."""
    return (
        f"{'under -100%' if share.low < -1 < share.estimate else percent(share.low)} to {percent(share.high)}"
    )


def figure(value: float | None) -> str:
    """Three significant figures, and no exponent for an everyday amount."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e12 else f"{value:z.3g}"


def figures(first: float, second: float) -> list[str]:
    """Two figures, with a digit more where they would read alike."""
    shown = [figure(first), figure(second)]
    return (
        [f"{value:z,.4g}" for value in (first, second)]
        if shown[0] == shown[1] and "," not in shown[0]
        else shown
    )


def exact(value: float) -> str:
    """A number as its owner typed it."""
    return f"{value:z,.10g}"


def precise(value: float, beside: Sequence[float]) -> str:
    """A forecast, with enough digits to tell it from those beside it."""
    if abs(value) < 10 or not (spread := max(beside) - min(beside)):
        return figure(value)
    return f"{value:z,.{max(1 - math.floor(math.log10(spread / 2)), 0)}f}"


def correlation(value: float) -> str:
    return f"{value:z.2f}" if math.isfinite(value) else UNDEFINED


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("complementarity.display"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shares, amounts = (percent, percents, rate, span), (figure, figures, exact, precise, correlation, counted)
    environment.filters |= {tool.__name__: tool for tool in (*shares, *amounts, printable, listed)}
    environment.globals |= {"plots": plots, "option": option, "MEASURES": MEASURES}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values).strip()


def plain(value: Any) -> Any:
    """As JSON takes it. An undefined figure is null, and fields that are hidden from `repr` are left out."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.repr}
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
