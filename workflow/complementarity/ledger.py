"""An account of every row that is left out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from complementarity.arrays import Booleans, Integers


@dataclass
class Ledger:
    """Rows left out.

    Attributes:
        counts: By source (a file, or "" where there is just one) and reason.
        rows: Their numbers by reason, where these are known.
    """

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    rows: dict[str, Integers] = field(default_factory=dict, compare=False)

    def count(self, reason: str, rows: int, source: str = "") -> None:
        if rows:
            self.counts[source, reason] += int(rows)

    def leave_out(self, reason: str, rows: ArrayLike, source: str = "") -> None:
        """Count the rows with these numbers."""
        if np.size(rows):
            self.count(reason, np.size(rows), source)
            self.rows[reason] = np.append(self.rows.get(reason, np.empty(0, np.intp)), rows)

    def keep(
        self, reasons: Mapping[str, ArrayLike], source: str = "", rows: ArrayLike | None = None
    ) -> Booleans:
        """Marks the rows that no reason applies to. Each of the others is counted under its first reason."""
        kept = np.array(True)
        for reason, marks in reasons.items():
            applies = np.asarray(marks, dtype=bool)
            if rows is None:
                self.count(reason, int(np.count_nonzero(kept & applies)), source)
            elif applies.any():
                self.leave_out(reason, np.asarray(rows)[kept & applies], source)
            kept = kept & ~applies
        return kept

    def copy(self) -> "Ledger":
        return Ledger(self.counts.copy(), dict(self.rows))

    def by_reason(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for (_, reason), rows in self.counts.items():
            totals[reason] += rows
        return dict(totals)
