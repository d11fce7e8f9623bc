"""The one style of all figures. Colours are Okabe and Ito's, and each method also has its own marker."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#555555",
)
METHODS = {
    "human": {"label": "Calibrated human", "color": GREY, "marker": "s"},
    "ai": {"label": "AI alone", "color": PURPLE, "marker": "v"},
    "average": {"label": "Average of both", "color": SKY, "marker": "P"},
    "paper": {"label": "The paper's rule", "color": ORANGE, "marker": "^"},
    "ols": {"label": "OLS", "color": GREEN, "marker": "x"},
    "linear": {"label": "Linear rule", "color": RED, "marker": "d"},
    "certified": {"label": "Default rule", "color": BLUE, "marker": "o"},
}
SHUFFLED: dict[str, Any] = {"label": "AI shuffled", "color": "black", "marker": "|", "linestyle": ""}
PAGE_WIDTH = 7.0  # inches

mpl.rcParams.update(
    {
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 8.5,
        "figure.labelsize": 8.5,
        "figure.titlesize": 9,
        "font.size": 8,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "savefig.dpi": 200,
        "text.parse_math": False,  # users' names stay text
    }
)


def panels(count: int, columns: int, height: float, width: float = PAGE_WIDTH) -> tuple[Figure, list[Axes]]:
    """A grid with `height` inches for each row."""
    columns = max(min(columns, count), 1)
    rows = max(-(-count // columns), 1)
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def band(axes: Axes, x: pd.Series, rows: pd.DataFrame, measure: str, style: dict[str, str]) -> None:
    """A mean, shaded one standard deviation either way."""
    mean, spread = rows[f"{measure}_mean"].to_numpy(), rows[f"{measure}_std"].to_numpy()
    axes.plot(np.asarray(x), mean, **style)  # type: ignore[arg-type]
    axes.fill_between(x, mean - spread, mean + spread, color=style["color"], alpha=0.18, linewidth=0)


def zero_lines(axes: Axes) -> None:
    axes.axhline(0, color="0.8", linewidth=0.6, zorder=0)
    axes.axvline(0, color="0.8", linewidth=0.6, zorder=0)


def legend_below(figure: Figure, axes: Axes, columns: int) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def shorten(label: str, length: int = 34) -> str:
    return label if len(label) <= length else label[: length - 1] + "…"


def save(figure: Figure, paths: Sequence[str]) -> None:
    """Laid out once for all formats, and with no date, so that a rebuild gives the same bytes."""
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine(None)
    for path in paths:
        figure.savefig(path, metadata={"CreationDate": None} if path.endswith(".pdf") else None)
