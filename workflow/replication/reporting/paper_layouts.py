"""The columns, rounding and units of the tables about the paper."""

import re
from typing import Any

import pandas as pd

from replication.claims.shift import CONCLUSIONS
from replication.reporting.layouts import (
    Column,
    Layout,
    between,
    decimals,
    figures,
    lay_out,
    number,
    tally,
    text,
    with_bounds,
    words,
)
from replication.studies.forecasts import BASELINE

STAND_IN = "a small stand-in model, which exercises the method and says nothing about the paper's findings"


def table_1(table: pd.DataFrame) -> Layout:
    def mse(column: str) -> Column:
        return 0, lambda row: number(getattr(row, column), row.digits)

    prompted = table.groupby(["study", "forecaster"])["strategy"].transform(
        lambda names: (names != BASELINE).any()
    )
    caveat = table["may_leak"].map({True: ", whose training cut-off is later than some questions", False: ""})
    model = ": " + table["forecaster"] + caveat.mask(table["stand_in"], f", {STAND_IN}")
    table = table.assign(
        title=table["study"] + model.where(prompted, ""),
        label=table["strategy"].str.replace("_", " ").where(prompted, table["forecaster"]),
        digits=table.groupby("study")["calibrated_human_mse_in_sample"].transform("first").map(decimals),
    )
    columns = {
        "Forecaster or strategy": words("label", 0.17),
        "n": figures("n", 0),
        "Human": mse("human_mse"),
        "AI": mse("ai_mse"),
        "Calibrated": mse("calibrated_human_mse"),
        "Error correlation": with_bounds("error_correlation", 2),
        "Shuffled": figures("shuffled_correlation", 2),
        "Given the truth": with_bounds("conditional_correlation", 2),
        "Robust": mse("robust_mse"),
        "Linear": mse("linear_mse"),
        "Default": mse("certified_mse"),
    }
    return lay_out(columns, list(table.groupby("title", sort=False)))


def table_2(table: pd.DataFrame) -> Layout:
    def mse(column: str) -> Column:
        def cell(row: Any) -> str:
            values = [getattr(row, column + end) * row.scale for end in ("_mean", "_std")]
            digits = min(row.digits, decimals(abs(values[0])) + 1)  # a wild fit must not widen the table
            mean, spread = (number(value, digits) for value in values)
            return f"{mean}±{spread}" if mean else ""

        return 0, cell

    typical = table.groupby("study")["source_train_mse_mean"].transform("median")
    scale = typical.between(0.0001, 0.01).map({True: 1000, False: 1})  # as the paper shows TESS
    units = scale.map({1000: " (MSE and Δ in units of 10⁻³)", 1: ""})
    table = table.assign(
        scale=scale,
        digits=(typical * scale).map(
            lambda value: min(decimals(value), 3) if value > 0.01 else decimals(value)
        ),
        title=[f"{a}: {b}{c}" for a, b, c in zip(table["study"], table["forecaster"], units, strict=True)],
    )
    columns = {
        "Topic": (0.2, lambda row: text(row.topic) + (f" [{row.reason}]" if text(row.reason) else "")),
        "n": figures("n", 0),
        "Source train": mse("source_train_mse"),
        "Source test": mse("source_test_mse"),
        "Target test": mse("target_test_mse"),
        "In domain": mse("target_in_domain_mse"),
        "Δ": mse("delta"),
        "Shift": figures("coupling_shift", 2),
        "Linear, %": figures("linear_gain", 1, 100),
        "Default, %": figures("certified_gain", 1, 100),
    }
    return lay_out(columns, list(table.groupby("title", sort=False)))


def topic_seeds(table: pd.DataFrame) -> Layout:
    forecasters = table.groupby(["study", "forecaster"], sort=False)
    cells = forecasters.agg(
        topics=("topics", lambda counts: between(counts, 0)),
        median_delta=("median_delta", lambda deltas: between(deltas, 3)),
        rank_correlation=("rank_correlation", lambda ranks: between(ranks, 2)),
        **{name: (name, tally) for name in CONCLUSIONS},
    )
    titles = ["Topics", "Median Δ", "Rank correlation", "Both signs", "Not monotone", "Price/close gains"]
    columns = {"Forecaster": words("forecaster", 0.2)}
    columns |= {title: words(name, 0) for title, name in zip(titles, cells, strict=True)}
    return lay_out(columns, list(cells.reset_index().groupby("study", sort=False)))


def claims(table: pd.DataFrame) -> Layout:
    def prose(column: str, width: float) -> Column:
        return width, lambda row: re.sub(r"(?<!\w)-(?=\d)", "−", text(getattr(row, column)))

    widths = {"where": 0.07, "claim": 0.25, "paper": 0.12, "ours": 0.16, "verdict": 0.1, "test": 0.22}
    return lay_out({name.capitalize(): prose(name, width) for name, width in widths.items()}, [("", table)])


def comparison(table: pd.DataFrame) -> Layout:
    methods = {
        "AI alone": "ai",
        "Average": "average",
        "Paper": "paper",
        "OLS": "ols",
        "Linear": "linear",
        "Default": "certified",
    }
    columns = {
        "Forecaster or measure": (
            0.25,
            lambda row: text(row.forecaster) or row.measure.replace("mse", "MSE"),
        ),
        "Calibrated human": (0, lambda row: number(row.human, decimals(abs(row.human)))),
        **{f"{title}, %": figures(method, 2, 100) for title, method in methods.items()},
    }
    return lay_out(columns, list(table.groupby("setting", sort=False)))


def targets(table: pd.DataFrame) -> Layout:
    columns: dict[str, Column] = {
        "Measure": (0.6, lambda row: row.measure),
        "Target": (0, lambda row: f"{row.relation} {row.target:.2g}{row.unit}"),
        "Measured": (0, lambda row: number(row.value, 2) + row.unit),
        "Met": (0, lambda row: "yes" if row.met else "no"),
    }
    return lay_out(columns, [("", table)])


def dropped(table: pd.DataFrame) -> Layout:
    columns: dict[str, Column] = {
        "Reason": words("reason", 0.7),
        "Rows": figures("rows", 0),
    }
    totals = table.groupby(["study", "reason"], sort=False, as_index=False)["rows"].sum()
    return lay_out(columns, list(totals.groupby("study", sort=False)))


LAYOUTS = (table_1, table_2, topic_seeds, claims, comparison, targets, dropped)
