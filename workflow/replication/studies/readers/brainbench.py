"""Neuroscientists against LLMs, telling an abstract's real result from an altered one (Luo et al. 2024).

Both conversions to probabilities, of a confidence slider and of two perplexities, are ours.

The person's choice gets 0.5 + confidence/200, and a model's is the logistic function of the difference of its
perplexities. Only abstracts that people altered are used.
"""

import numpy as np
import pandas as pd

from complementarity.ledger import Ledger
from replication.studies.reading import Files, drop, renumbered

BY_PEOPLE = "human_"  # marks the sections whose abstracts were altered by people


def read(files: Files, ledger: Ledger) -> pd.DataFrame:
    file = files["participants.csv"]
    rows = pd.read_csv(file)
    reasons = {"abstract was altered by a model": ~rows.journal_section.str.startswith(BY_PEOPLE)}
    rows = drop(rows, file, ledger, reasons)
    abstract = rows.abstract_id.astype(int)
    truth = np.load(files["labels.npy"])[abstract - 1]
    chose_one = (truth == 1) == (rows.correct == 1)
    item = abstract.map("abstract_{:03}".format)
    people = pd.DataFrame(
        {
            "item": item,
            "cluster": item,
            "truth": truth,
            "human": 0.5 + np.where(chose_one, 1, -1) * rows.confidence / 200,
            "person": renumbered(rows.pid),
            "segment": rows.journal_section.str.removeprefix(BY_PEOPLE),
        }
    )
    tables = []
    for name, file in files.named("perplexity_").items():
        first, second = np.load(file)[abstract - 1].T
        tables.append(people.assign(forecaster=name, ai=1 / (1 + np.exp(second - first))))
    return pd.concat(tables)
