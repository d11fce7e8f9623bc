"""Clusterings on record. A processor's rounding changes BERTopic's clusters, so the tables use these."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

Clustering: TypeAlias = dict[str, str]  # by a topic's label, its documents' positions, as in "0 4 17"
Record: TypeAlias = dict[str, dict[str, Clustering]]  # by fingerprint, then by seed


def fingerprint(documents: Sequence[str], *settings: object) -> str:
    """Other documents or settings find nothing on record."""
    return hashlib.sha256(json.dumps([documents, settings]).encode()).hexdigest()


def as_clustering(labels: pd.Series) -> Clustering:
    """Outliers are left out."""
    positions = pd.Series(range(len(labels))).astype(str)
    return positions.groupby(labels.to_numpy()).agg(" ".join).to_dict()


def as_labels(clustering: Clustering, documents: Sequence[str]) -> pd.Series:
    labels = {int(position): label for label, members in clustering.items() for position in members.split()}
    return pd.Series(map(labels.get, range(len(documents))), index=documents, dtype="str")


def read_record(files: Iterable[str]) -> Record:
    return {key: seeds for file in files for key, seeds in json.loads(Path(file).read_bytes()).items()}
