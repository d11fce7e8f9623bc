"""Superforecasters against AIs, in ForecastBench's round of 2024-07-21 (Karger et al. 2025).

The resolutions are those of 2026-01-28. Without combination questions and unresolved markets there are 577
items, of which `debate_agent` forecast 474. It is a multi-agent run of June 2025, by an unrecorded model,
that gave one probability a question for the first four dates.

The superforecasters' file is the publisher's first revision. Later ones change only floating-point noise and
its format.
"""

from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies import rounds
from replication.studies.reading import Files, drop


def matched_people(folder: Path, ledger: Ledger | None = None) -> pd.DataFrame:
    """Each superforecaster's `forecast` and `reasoning` for each item that has an outcome, `truth`."""
    ledger = ledger or Ledger()
    people_file, resolutions_file = folder / "superforecasters.json", folder / "resolutions.json"
    people = rounds.read_people(people_file, ledger)
    resolutions = rounds.read_resolutions(resolutions_file, ledger)
    people = drop(people, people_file, ledger, rounds.why_unresolved(people, resolutions))
    unused = {
        "market is unresolved": ~resolutions.resolved,
        "no human forecast": ~resolutions.item.isin(people.item),
    }
    return people.merge(drop(resolutions, resolutions_file, ledger, unused)[["item", "truth"]], on="item")


def matched_items(people: pd.DataFrame) -> pd.DataFrame:
    """A row for each item of `matched_people`; `human` is the superforecasters' mean."""
    keys = ["item", "cluster", "resolution_date", "truth"]
    return people.groupby(keys, as_index=False, dropna=False).agg(human=("forecast", "mean"))


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    """Each forecast is scored against the outcome at its own date."""
    items = matched_items(matched_people(files["questions.json"].parent, ledger))
    tables = []
    for ai in forecast_sets(files):
        rows = rounds.usable_forecasts(ai, ledger)
        rows = drop(rows, ai.file, ledger, {"no outcome or no human forecast": ~rows.item.isin(items.item)})
        tables.append(items.merge(rows[["item", "forecast"]], on="item").assign(forecaster=ai.forecaster))
    return pd.concat(tables).rename(columns={"forecast": "ai"}).drop(columns="resolution_date")


def forecast_sets(files: Files) -> list[rounds.ForecastSet]:
    folder = files["questions.json"].parent
    return rounds.sets_of_round([read_debate_agent(folder), *rounds.read_official_sets(files)], folder.name)


def read_debate_agent(folder: Path) -> rounds.ForecastSet:
    """This run names a question by its position in the question set, and a date by its distance in days."""
    file = folder / "llm_debate_agent.json"
    content, questions = rounds.read_json(file), rounds.read_json(folder / "questions.json")["questions"]
    due = date.fromisoformat(content["forecast_due_date"])
    records = [
        {
            "source": questions[result["question_idx"]]["source"],
            "id": questions[result["question_idx"]]["id"],
            "resolution_date": str(due + timedelta(days=int(horizon.removesuffix("d")))),
            "forecast": prediction["probability"],
        }
        for result in content["results"]
        for horizon, prediction in result["predictions"].items()
    ]
    return rounds.ForecastSet("debate_agent", file, str(due), records)
