"""Hashes by which the rows that a rule was fitted on are known again. No row can be read back from them."""

from base64 import b64decode, b64encode
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from complementarity.arrays import Booleans, as_one_number
from complementarity.forecasts import Forecasts

Hashes = NDArray[np.uint64]
BYTES = 6  # so that a million new rows meet a kept hash by accident once in 10,000 files
MASK = np.uint64(256**BYTES - 1)
MOST_KEPT = 20_000  # 160 kB of JSON
MOST_TWINS = 0.01  # the share of rows with an equal one, beyond which values alone do not identify a row


@dataclass(frozen=True)
class Fingerprints:
    """Of the rows that had an outcome.

    Attributes:
        ai: The AI whose forecasts are hashed with the people's and the outcome, if any.
        label: The role of a label that is hashed too, where values alone are often equal.
        rows: How many there were.
        total: The sum of their hashes, which finds them wherever they stand together.
        smallest: Their smallest distinct hashes, in Base64.
        coincidence: The chance that two of them are equal.
    """

    ai: str | None
    label: str | None
    rows: int
    total: int
    smallest: str
    coincidence: float

    @classmethod
    def of(cls, table: Forecasts, ai: str | None) -> "Fingerprints":
        known, label = ~np.isnan(table.truth), None
        hashes = _hashes(table, ai, None)[known]
        distinct, counts = np.unique(hashes, return_counts=True)
        if len(distinct) < (1 - MOST_TWINS) * len(hashes):
            label = next((role for role in ("item", "cluster") if role in table.labels), None)
        if label:
            hashes = _hashes(table, ai, label)[known]
            distinct, counts = np.unique(hashes, return_counts=True)
        packed = distinct[:MOST_KEPT].astype("<u8").view(np.uint8).reshape(-1, 8)[:, :BYTES].tobytes()
        return cls(
            ai, label, len(hashes), int(hashes.sum() & MASK), b64encode(packed).decode(), _coincidence(counts)
        )

    def __post_init__(self) -> None:
        if len(b64decode(self.smallest, validate=True)) % BYTES:
            raise ValueError("its fingerprints are cut short")

    def find(self, table: Forecasts) -> Booleans:
        """Marks the audited rows."""
        known = np.flatnonzero(~np.isnan(table.truth))
        found = np.zeros(len(table), dtype=bool)
        if len(known) and self.rows:
            found[known] = self._among(_hashes(table, self.ai, self.label)[known])
        return found

    def _among(self, hashes: Hashes) -> Booleans:
        position, sums = np.arange(len(hashes)), np.append(np.uint64(0), np.cumsum(hashes))
        is_start = (sums[self.rows :] - sums[: -self.rows]) & MASK == self.total
        if is_start.any():
            return (position >= is_start.argmax()) & (position < is_start.argmax() + self.rows)

        packed = np.frombuffer(b64decode(self.smallest), np.uint8).reshape(-1, BYTES)
        kept = np.pad(packed, ((0, 0), (0, 8 - BYTES))).view("<u8").ravel()
        matches = pd.Series(hashes).isin(kept).to_numpy()
        coincidence = max(self.coincidence, _coincidence(np.unique(hashes, return_counts=True)[1]))
        if matches.sum() <= 2 * coincidence * len(kept) * len(hashes):  # new rows would match as often
            return np.zeros(len(hashes), dtype=bool)
        if len(kept) == MOST_KEPT and matches.sum() > MOST_KEPT / 2:  # a sample: the others lie among it
            return (position >= position[matches].min()) & (position <= position[matches].max())
        return matches


def _hashes(table: Forecasts, ai: str | None, label: str | None) -> Hashes:
    hashes = np.zeros(len(table), dtype=np.uint64)
    for values in (table.truth, table.human, *([table.ai[ai]] if ai and ai in table.ai else [])):
        # Single precision, so that a copy of the table in another format has the same hashes.
        with np.errstate(over="ignore"):
            bits = (np.nan_to_num(as_one_number(values), nan=np.pi).astype(np.float32) + 0).view(np.uint32)
        hashes = _mixed(hashes + bits)
    if label and label in table.labels:
        names = pd.util.hash_array(table.labels[label].names.astype(str).to_numpy(object), categorize=False)
        hashes = _mixed(hashes + table.labels[label].by_row(names, np.uint64(0)))
    return hashes & MASK


def _mixed(hashes: Hashes) -> Hashes:
    return pd.util.hash_array(hashes + np.uint64(1))


def _coincidence(counts: NDArray[np.intp]) -> float:
    rows = float(counts.sum())
    return float(counts @ (counts - 1.0)) / max(rows * (rows - 1), 1)
