"""Students against InstructGPT, on multiple-choice questions from MMLU (Zhang 2023).

The model's probabilities are those of each letter's spellings among its top five tokens, normalised.
"""

import json
import math

import pandas as pd

from complementarity.ledger import Ledger
from replication.studies.reading import Files, drop, renumbered

LETTERS = ["A", "B", "C", "D"]
ROUNDING = 1e-6  # in a sum of probabilities


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    responses_file, model_file = files["responses.csv"], files["model.csv"]
    rows, model = pd.read_csv(responses_file), pd.read_csv(model_file)
    rows["key"], model["key"] = key(rows), key(model)
    model = drop(model, model_file, ledger, {"no response": ~model.key.isin(rows.key)})
    ai = pd.DataFrame(map(letter_weights, model.logprobs), index=model.key)
    ai = ai.div(ai.sum(axis=1), axis=0)
    total = rows[[f"init_choice{letter}" for letter in LETTERS]].sum(axis=1)
    reasons = {
        "no answer by the model": ~rows.key.isin(model.key),
        "no letter among the model's tokens": ~rows.key.isin(ai.dropna().index),
        "probabilities do not sum to 1": (total - 1).abs() > ROUNDING,
    }
    rows = drop(rows, responses_file, ledger, reasons)
    item = rows.key.map(pd.Series(model.index, index=model.key)).map("question_{:03}".format)
    return pd.DataFrame(
        {
            "item": item,
            "cluster": item,
            "forecaster": "instructgpt",
            "truth": rows.correct_answer,
            **{f"human_{letter}": rows[f"init_choice{letter}"] for letter in LETTERS},
            **{f"ai_{letter}": rows.key.map(ai[letter]) for letter in LETTERS},
            **{f"assisted_{letter}": rows[f"adjusted_choice{letter}"] for letter in LETTERS},
            "person": renumbered(rows.participant_id),
            "segment": rows.topic,
        }
    )


def key(rows: pd.DataFrame) -> pd.Series:
    """The two files space and punctuate the same text differently."""
    return (rows.question + rows.correct_answer + rows.justification).str.replace(
        "[^A-Za-z0-9]", "", regex=True
    )


def letter_weights(printed: str) -> dict[str, float]:
    """From the top tokens' log probabilities, which are JSON inside a printed Python object."""
    tokens = json.loads(printed[printed.index("{") : printed.rindex("}") + 1])
    return {
        letter: sum(math.exp(log) for token, log in tokens.items() if token.strip().upper() == letter)
        for letter in LETTERS
    }
