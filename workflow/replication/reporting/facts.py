"""Every number in the report's text, taken from the result files. A fact that a build lacks is left out."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from replication.analysis.placebo import COLUMNS as PLACEBO
from replication.atlas.methods import ONLINE_PEERS, PEERS
from replication.claims.claim import DIFFERS, NOT_TESTABLE, REPRODUCED
from replication.claims.shift import CONCLUSIONS
from replication.reporting.layouts import between, number, tally
from replication.studies.forecasts import real_baselines

Facts = dict[str, Any]


def facts(tables: Mapping[str, pd.DataFrame]) -> Facts:
    table_1, claims = tables["table_1"], tables["claims"]
    public = real_baselines(table_1)
    calls = tables["calls"].groupby("forecaster")[["asked_for", "answered"]].sum()
    return {
        "claims": {
            "all": verdicts(claims),
            **{part: verdicts(rows) for part, rows in claims.groupby("part")},
        },
        "differing": claims.loc[claims["verdict"] == DIFFERS, ["claim", "paper", "ours"]].to_dict("records"),
        "paper_studies": list(public["study"].unique()),
        "placebo": placebo_facts(public),
        "atlas": atlas_facts(tables["atlas"]),
        "thesis": {row["key"]: answer(row) for _, row in tables["thesis"].iterrows()},
        "standings": standings_facts(tables["standings"]),
        "over_time": standings_facts(tables["standings_over_time"]),
        "harm": harm_facts(tables["harm"]),
        "times_papers_gain": {
            row.key: number(row.value, 2) for row in tables["targets"].query("unit == '×'").itertuples()
        },
        "models": calls.reset_index().to_dict("records"),
        "corpora": tables["summary"].round(2).fillna("").to_dict("records") if "summary" in tables else [],
        "topic_seeds": {
            study: {"seeds": rows["seed"].nunique(), "topics": between(rows["topics"], 0)}
            | {name: tally(rows[name]) for name in CONCLUSIONS}
            for study, rows in tables["topic_seeds"].groupby("study", sort=False)
        },
        "stand_ins": sorted(table_1.loc[table_1["stand_in"], "forecaster"].unique()),
    }


def verdicts(claims: pd.DataFrame) -> Facts:
    tested = claims["verdict"] != NOT_TESTABLE
    counts = {"reproduced": claims["verdict"] == REPRODUCED, "tested": tested, "untested": ~tested}
    return {name: int(rows.sum()) for name, rows in counts.items()}


def placebo_facts(table_1: pd.DataFrame) -> Facts:
    """Of the first row that has an interval, which in the default build is the paper's main study."""
    rows = table_1.dropna(subset=PLACEBO).head(1)
    return {
        name: number(value, 2) if name in PLACEBO or name == "error_correlation" else value
        for row in rows[["study", "forecaster", "error_correlation", *PLACEBO]].to_dict("records")
        for name, value in row.items()
    }


def atlas_facts(atlas: pd.DataFrame) -> Facts:
    live, language = (atlas[atlas[kind].eq(True)] for kind in ("is_live", "is_language_model"))
    return {
        "studies": atlas["study"].nunique(),
        "forecasters": len(atlas),
        "language_models": len(language),
        "positive_language_models": int((language["error_correlation"] > 0).sum()),
        "language_models_failing": int((language["conditional_correlation_low"] > 0).sum()),
        "live": len(live),
        "live_that_add": list(live.loc[live["ai_adds"], "forecaster"]),
        "live_gains": between(live["gain_over_people"], 1, 100),
        "live_upper_bounds": between(live["gain_over_people_high"], 0, 100),
    }


def answer(row: pd.Series) -> Facts:
    """`sign` is that of an interval which excludes 0, and otherwise 0. An unknown number is empty."""
    ends = row[["estimate", "low", "high"]]
    return {
        "studies": int(row["studies"]),
        "count": None if pd.isna(row["count"]) else int(row["count"]),
        "sign": int(row["low"] > 0) - int(row["high"] < 0),
        **{name: number(value, 2) for name, value in ends.items()},
        "percent": {name: number(value, 1, 100) for name, value in ends.items()},
    }


def standings_facts(standings: pd.DataFrame) -> Facts:
    if standings.empty:
        return {}
    found = {
        row.method: {
            "excess": number(row.excess, 1, 100),
            "worst": number(row.worst_against_people, 1, 100),
        }
        for row in standings.itertuples()
    }
    peers = standings[standings["is_peer"]].set_index("method")
    best = peers["excess"].idxmin()
    return found | {"best_peer": found[best] | {"name": (PEERS | ONLINE_PEERS)[best]}}


def harm_facts(harm: pd.DataFrame) -> Facts:
    useless = harm[harm["strength"] == "useless"]
    rates = {"rate": harm.groupby("method")["harm_rate"], "use": useless.groupby("method")["use_rate"]}
    return {
        "alpha": number(harm["alpha"].iloc[0], 1, 100).removesuffix(".0"),
        "fits": int(harm["fits"].iloc[0]),
        **{
            kind: {m: number(rate, 1, 100) for m, rate in each.mean().items()} for kind, each in rates.items()
        },
    }
