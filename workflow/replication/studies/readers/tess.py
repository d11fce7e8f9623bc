"""Laypeople against LLMs, predicting survey experiments (Hewitt, Ashokkumar, Ghezae and Willer).

An item is a contrast: an outcome under one condition minus the same under a reference, on a 0 to 1 scale.

Each pair of conditions appears once, for all participants. The cluster is the study.
"""

from pathlib import Path

import pandas as pd

from complementarity.errors import InputError
from complementarity.ledger import Ledger
from replication.studies.forecasts import read_csv
from replication.studies.rds import read_unnested
from replication.studies.reading import Files, drop

EFFECTS, PREDICTIONS = Path("tess/df_experiments.rds"), Path("tess/df_predictions.rds")
NAMES = {
    "study": "cluster",
    "outcome.name": "outcome",
    "condition.name": "condition",
    "reference_condition": "reference",
}


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    """The forecasts table, with each contrast's `outcome`, `condition` and `reference`."""
    studies = pd.read_csv(files["studies.csv"])
    studies = drop(studies, files["studies.csv"], ledger, {"not a TESS study": ~studies.study_is_tess}).study
    effects = contrasts(files, EFFECTS, "estimate", studies, ledger)
    predictions = contrasts(files, PREDICTIONS, "prediction", studies, ledger)

    humans = predictions[predictions.model == "human"].set_index("item").value
    effects = drop(effects, EFFECTS, ledger, {"no human forecast": ~effects.item.isin(humans.index)})
    reasons = {
        "blend of people and an LLM": predictions.model == "combined",
        "no measured effect or no human forecast": ~predictions.item.isin(effects.item),
    }
    predictions = drop(predictions, PREDICTIONS, ledger, reasons)
    llms = predictions[predictions.model != "human"]
    table = llms.assign(
        forecaster=llms.model.str.split("/").str[-1],
        truth=llms.item.map(effects.set_index("item").value),
        human=llms.item.map(humans),
        ai=llms.value,
    )
    table["topic"] = topics(table.cluster, files["tess_topics.csv"])
    return table[
        [
            "item",
            "cluster",
            "forecaster",
            "truth",
            "human",
            "ai",
            "outcome",
            "condition",
            "reference",
            "topic",
        ]
    ]


def contrasts(files: Files, file: Path, value: str, studies: pd.Series, ledger: Ledger) -> pd.DataFrame:
    """The workflow converts the R files once; a mirror has only the originals."""
    given = files[f"{file.stem}.*"]
    rows = read_unnested(given) if given.suffix == ".rds" else pd.read_parquet(given)
    rows = rows.rename(columns=NAMES | {value: "value"})
    reasons = {
        "not a TESS study": ~rows.cluster.isin(studies),
        "subgroup of participants": rows.participants != "all",
        "conditions pooled by hypothesis": rows.hypothesis.notna(),
        "same pair in the other direction": rows.reference >= rows.condition,
        "no value": rows.value.isna(),
    }
    rows = drop(rows, file, ledger, reasons)
    return rows.assign(
        item=rows.cluster + "/" + rows.outcome + "/" + rows.condition + " vs " + rows.reference
    )


def topics(studies: pd.Series, file: Path) -> pd.Series:
    """The paper's ten categories. Its assignment is not published, so a file holds ours, model-labelled."""
    labels = read_csv(file)
    if not {"study", "topic"} <= set(labels):
        raise InputError(f"{file} needs the columns study and topic, separated by commas.")
    if wrong := set(labels.study) ^ set(studies) | set(labels.study[labels.study.duplicated()]):
        raise InputError(
            f"{file} needs one row for each TESS study, with an empty topic if it fits none. "
            f"Missing, repeated or unknown: {', '.join(sorted(map(str, wrong)))}."
        )
    return studies.map(labels.set_index("study").topic.str.strip())
