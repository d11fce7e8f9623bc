"""A forest plot of every study and forecaster, and each study's gain against what should predict it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from replication.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PAGE_WIDTH,
    PURPLE,
    RED,
    SHUFFLED,
    SKY,
    panels,
    shorten,
    zero_lines,
)

ADVICE = {
    "no change": (GREY, "o"),
    "recalibrate": (ORANGE, "s"),
    "AI alone": (PURPLE, "v"),
    "combine": (GREEN, "D"),
    "adapt": (BLUE, "P"),
}
MODELS = {"Language models": (BLUE, "o"), "Other models": (ORANGE, "s"), "Mixed or unknown": (GREY, "^")}
LABEL_SIZE = np.array([0.07, 0.04])  # as shares of the range of each axis
GAINS_SHOWN = (-30, 100)  # per cent; an interval may run past the left edge


def draw_forest(atlas: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 1.3 + 0.125 * max(len(atlas), 8)), layout="constrained")
    correlations, gains, team = grid = figure.subplots(1, 3, sharey=True)
    table = atlas.assign(place=np.arange(len(atlas)))

    intervals(correlations, table, "error_correlation", "Raw errors", SKY, "o", offset=-0.2)
    intervals(correlations, table, "conditional_correlation", "Given the truth", RED, "D", offset=0.2)
    correlations.plot(table["shuffled_correlation"], table["place"] - 0.2, **SHUFFLED)
    correlations.set(title="Do they err alike?", xlabel="Correlation of people and AI")
    for advice, (colour, marker) in ADVICE.items():
        intervals(gains, table[table["recommendation"] == advice], "gain", advice, colour, marker, scale=100)
    gains.set(title="What does the advice gain?", xlabel="% of the raw people's error")
    intervals(team, table, "gain_over_people", "Over the people", BLUE, "o", offset=-0.2, scale=100)
    intervals(team, table, "gain_over_ai", "Over the AI", ORANGE, "s", offset=0.2, scale=100)
    team.set(title="Does the team beat both?", xlabel="% of the recalibrated error")
    both = table.loc[table["beats_both"], "place"]
    star = {"marker": "*", "color": "black", "linestyle": "", "markersize": 5, "clip_on": False}
    team.plot(
        np.full(len(both), 1.05), both, transform=team.get_yaxis_transform(), label="Beats both", **star
    )

    for axes in (gains, team):
        low, high = axes.get_xlim()
        axes.set_xlim(max(low, GAINS_SHOWN[0]), min(high, GAINS_SHOWN[1]))
    for axes in grid:
        axes.axvline(0, color="0.4", linewidth=0.6, zorder=1)
        axes.tick_params(axis="y", length=0)
        axes.set_title(axes.get_title("left"), fontsize=7.5)
        axes.spines["left"].set_visible(False)
        options = {"fontsize": 6.5, "handletextpad": 0.1, "columnspacing": 0.6, "borderaxespad": 4.2}
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, **options)
    label_rows(list(grid), table)
    return figure


def intervals(
    axes: Axes,
    rows: pd.DataFrame,
    column: str,
    label: str,
    colour: str,
    marker: str,
    offset: float = 0,
    scale: float = 1,
) -> None:
    places = rows["place"] + offset
    axes.hlines(
        places, scale * rows[f"{column}_low"], scale * rows[f"{column}_high"], color=colour, linewidth=0.8
    )
    axes.plot(scale * rows[column], places, marker, color=colour, markersize=2.6, label=label)


def label_rows(grid: list[Axes], table: pd.DataFrame) -> None:
    """Each forecaster's name, with its study's further left, and every other study shaded."""
    first, studies = grid[0], table.groupby("study", sort=False)["place"]
    first.set_yticks(table["place"], [shorten(name, 20) for name in table["forecaster"]], fontsize=6)
    first.set_ylim(len(table) - 0.5, -0.5)
    margin = first.secondary_yaxis("left")
    margin.set_yticks(
        studies.min(), [shorten(name, 18) for name in studies.min().index], fontsize=6.5, weight="bold"
    )
    margin.tick_params(length=0, pad=66)
    margin.spines["left"].set_visible(False)
    for _, places in list(studies)[::2]:
        for axes in grid:
            axes.axhspan(places.min() - 0.5, places.max() + 0.5, color="0.94", linewidth=0, zorder=0)


def uncrowded(points: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Those with room for a label."""
    places = points[columns].to_numpy(float)
    room = LABEL_SIZE * np.ptp(places, axis=0) if len(places) else 0
    neighbours = (np.abs(places[:, None] - places) < room).all(axis=2).sum(axis=1)
    return points[neighbours <= 1]


def draw_predictors(studies: pd.DataFrame) -> Figure:
    """A point for each study, numbered as in the legend."""
    figure, grid = panels(3, columns=3, height=2.7 + 0.13 * -(-len(studies) // 5))
    table = studies.assign(number=np.arange(len(studies)) + 1)
    gains = ["gain_over_people", "predicted_gain", "ols_gain"]
    table[gains] *= 100
    is_all = [table[kind] == table["forecasters"] for kind in ("language_models", "other_models")]
    kinds = np.select(is_all, list(MODELS)[:2], list(MODELS)[2])
    pairs = [
        ("conditional_correlation", "gain_over_people", "Correlation given the truth", "What the AI adds, %"),
        ("error_correlation", "gain_over_people", "Correlation of raw errors", "What the AI adds, %"),
        ("predicted_gain", "ols_gain", "Predicted gain, %", "Held-out gain of OLS, %"),
    ]
    for axes, (x, y, x_label, y_label) in zip(grid, pairs, strict=True):
        for kind, rows in table.groupby(kinds):
            colour, marker = MODELS[kind]
            axes.plot(rows[x], rows[y], marker, color=colour, label=kind)
        for _, row in uncrowded(table.dropna(subset=[x, y]), [x, y]).iterrows():
            axes.annotate(row["number"], (row[x], row[y]), (3, 1), textcoords="offset points", fontsize=6)
        zero_lines(axes)
        axes.set(xlabel=x_label, ylabel=y_label)
    grid[-1].axline((0, 0), slope=1, color="0.6", linewidth=0.6, linestyle="--", zorder=0)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    names = [f"{row.number}  {shorten(row.study, 20)}" for row in table.itertuples()]
    blanks = [Line2D([], [], linestyle="")] * len(names)
    figure.legend(blanks, names, loc="outside lower center", ncols=5, fontsize=6.5, handlelength=0)
    return figure
