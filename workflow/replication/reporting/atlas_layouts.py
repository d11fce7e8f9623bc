"""The columns, rounding and units of the atlas's tables."""

from typing import Any

import pandas as pd

from replication.atlas.methods import ONLINE_PEERS, OURS, PEERS, WITH_GROUPS
from replication.atlas.standings import losses_of
from replication.reporting.layouts import (
    Column,
    Layout,
    decimals,
    figures,
    lay_out,
    number,
    text,
    with_bounds,
    words,
)

TITLES = PEERS | ONLINE_PEERS | OURS


def size(column: str) -> Column:
    """An error in its study's own units."""

    def cell(row: Any) -> str:
        value = getattr(row, column)
        return f"{value:.2e}" if value >= 1e6 else number(value, decimals(value))

    return 0, cell


def against_people(method: str) -> Column:
    return 0, lambda row: number(1 - getattr(row, method) / row.human, 1, 100) if row.human else ""


def atlas(table: pd.DataFrame) -> Layout:
    columns: dict[str, Column] = {
        "Forecaster": words("forecaster", 0.14),
        "n": figures("n", 0),
        "People": size("human_mse"),
        "AI": size("ai_mse"),
        "Error correlation": with_bounds("error_correlation", 2),
        "Shuffled": figures("shuffled_correlation", 2),
        "Given the truth": with_bounds("conditional_correlation", 2),
        "Advice": words("recommendation", 0.09),
        "Gain, %": with_bounds("gain", 0, 100),
        "AI adds, %": with_bounds("gain_over_people", 0, 100),
        "Both": (0, lambda row: "yes" if row.beats_both else "no"),
    }
    return lay_out(columns, table.groupby("study", sort=False))


def atlas_by_study(table: pd.DataFrame) -> Layout:
    columns = {
        "Study": words("study", 0.18),
        "AIs": figures("forecasters", 0),
        "Error correlation": figures("error_correlation", 2),
        "Shuffled": figures("shuffled_correlation", 2),
        "Given the truth": figures("conditional_correlation", 2),
        "Gain, %": figures("gain", 1, 100),
        "AI adds, %": figures("gain_over_people", 1, 100),
        "Theory, %": figures("predicted_gain", 1, 100),
        "OLS, %": figures("ols_gain", 1, 100),
        "Shown to add": figures("ai_adds", 0),
        "Beat both": figures("beats_both", 0),
    }
    return lay_out(columns, [("", table)])


def thesis(table: pd.DataFrame) -> Layout:
    def estimate(row: Any) -> str:
        return (
            f"{row.shown:.0f} of {row.studies}" if row.kind == "share" else number(row.estimate, row.digits)
        )

    def interval(row: Any) -> str:
        return " to ".join(filter(None, (number(end, row.digits) for end in (row.low, row.high))))

    columns: dict[str, Column] = {
        "Question": words("question", 0.6),
        "Estimate": (0, estimate),
        "Interval": (0, interval),
        "p": (0, lambda row: "<0.001" if row.p_value < 0.001 else number(row.p_value, 3)),
    }
    table = table.assign(shown=table["count"], digits=2 + table["kind"].eq("difference"))
    return lay_out(columns, table.groupby(table["kind"].str.capitalize(), sort=False))


def leaderboard(table: pd.DataFrame) -> Layout:
    """The online peers are left to the standings, for want of room."""
    methods = [method for method in PEERS | OURS if method != "human" and method in set(table["method"])]
    columns = {"Forecaster": words("forecaster", 0.16), "People": size("human")}
    columns |= {TITLES[method]: against_people(method) for method in methods}
    return lay_out(columns, losses_of(table).reset_index().groupby("study", sort=False) if len(table) else [])


def leaderboard_with_groups(table: pd.DataFrame) -> Layout:
    columns: dict[str, Column] = {
        "Forecaster": words("forecaster", 0.2),
        "Best peer": (0.2, lambda row: TITLES[row.best_peer]),
        "Its gain": against_people("best_peer_loss"),
        **{TITLES[method]: against_people(method) for method in ("certified", WITH_GROUPS)},
    }
    return lay_out(columns, table.groupby("study", sort=False))


def standings(table: pd.DataFrame, has_series: bool = False) -> Layout:
    def worst(row: Any) -> str:
        return (
            f"{text(row.worst_study)}: {text(row.worst_forecaster)}" if row.worst_against_people > 0 else ""
        )

    columns: dict[str, Column] = {
        "Method": (0.19, lambda row: TITLES[row.method]),
        "Excess by study, %": figures("excess", 1, 100),
        "By forecaster, %": figures("excess_by_forecaster", 1, 100),
        **({"Series pooled, %": figures("excess_pooled", 1, 100)} if has_series else {}),
        "Worst loss, %": figures("worst_against_people", 1, 100),
        "Where": (0.22, worst),
    }
    return lay_out(columns, table.groupby(table["is_peer"].map({True: "Peers", False: "Ours"}), sort=False))


def standings_over_time(table: pd.DataFrame) -> Layout:
    return standings(table, has_series=True)


LAYOUTS = (
    atlas,
    atlas_by_study,
    thesis,
    leaderboard,
    leaderboard_with_groups,
    standings,
    standings_over_time,
)
