"""Figure 5: the human's error against the AI's."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from replication.figures.style import BLUE, RED, SHUFFLED, panels, shorten, zero_lines
from replication.studies.forecasts import BASELINE, real_baselines

MOST_POINTS = 5000  # more would only fill the file


def scatter_errors(axes: Axes, rows: pd.DataFrame, statistics: pd.Series, title: str) -> None:
    shown = rows.iloc[:: -(-len(rows) // MOST_POINTS)]
    truth, alpha = shown["truth"], min(0.7, 9 / len(shown) ** 0.5)
    for ai, colour in (np.random.default_rng(0).permutation(shown["ai"]), "0.75"), (shown["ai"], BLUE):
        axes.scatter(shown["human"] - truth, ai - truth, s=7, color=colour, alpha=alpha, linewidths=0)
    zero_lines(axes)
    low, high = statistics["error_correlation_low"], statistics["error_correlation_high"]
    correlation = f"ρ = {statistics['error_correlation']:.2f} ({low:.2f} to {high:.2f})"
    correlation += f"\nAI shuffled (grey): {statistics['shuffled_correlation']:.2f}"
    defined = np.isfinite([statistics["error_correlation"], low]).all()
    axes.set_title(f"{title}\n{correlation.replace('-', '−') if defined else 'ρ undefined'}", fontsize=8)
    axes.text(0.98, 0.02, f"n = {len(rows):,}", transform=axes.transAxes, ha="right", va="bottom", fontsize=7)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.yaxis.set_major_locator(MaxNLocator(4))


def label_errors(figure: Figure) -> Figure:
    figure.supxlabel("Human's error (forecast − truth)")
    figure.supylabel("AI's error (forecast − truth)")
    return figure


def draw_errors(
    studies: Mapping[str, pd.DataFrame], table_1: pd.DataFrame, headline: Mapping[str, str]
) -> Figure:
    """A panel for each study of Table 1, with its headline forecaster or else its first."""
    studies = {study: table for study, table in studies.items() if study in set(table_1["study"])}
    figure, grid = panels(len(studies), columns=2, height=2.7)
    statistics = table_1.set_index(["study", "forecaster", "strategy"])
    for axes, (study, table) in zip(grid, studies.items(), strict=True):
        names = sorted(table["forecaster"].unique())
        name = headline[study] if headline.get(study) in names else names[0]
        title = f"{shorten(study)}: {shorten(name)}"
        scatter_errors(axes, table[table["forecaster"] == name], statistics.loc[study, name, BASELINE], title)
    return label_errors(figure)


def draw_correlations(table_1: pd.DataFrame) -> Figure:
    """Both correlations of every forecaster that is not a stand-in, with their intervals."""
    table = real_baselines(table_1)
    figure, (axes,) = panels(1, 1, height=1 + 0.19 * len(table))
    places = np.arange(len(table))
    kinds = [
        ("error_correlation", "Raw errors, Corr(H − θ, A − θ)", BLUE, "o", -0.17),
        ("conditional_correlation", "Given the truth, Corr(H, A | θ)", RED, "D", 0.17),
    ]
    for column, label, colour, marker, offset in kinds:
        axes.hlines(
            places + offset, table[f"{column}_low"], table[f"{column}_high"], color=colour, linewidth=0.9
        )
        axes.plot(table[column], places + offset, marker, color=colour, label=label)
    axes.plot(table["shuffled_correlation"], places - 0.17, **SHUFFLED)
    axes.axvline(0, color="0.6", linewidth=0.6, zorder=0)
    axes.set_yticks(places, table["study"].map(shorten) + ": " + table["forecaster"].map(shorten))
    axes.set(xlabel="Correlation of human and AI", ylim=(len(table) - 0.4, -0.6))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
