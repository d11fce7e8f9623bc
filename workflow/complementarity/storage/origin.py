"""Which table a rule came from, so that an audit of another table does not replace it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from complementarity.forecasts import Forecasts

MARKS = 32
LOTS = 2**52  # so that any reader of JSON holds a mark exactly


@dataclass(frozen=True)
class Origin:
    """Digests of a file's path and of its bytes, and the smallest hashes of its rows (a MinHash sketch)."""

    path: str
    content: str
    marks: tuple[int, ...]

    @classmethod
    def of(cls, file: Path, table: Forecasts) -> "Origin":
        content = ""
        if file.is_file():
            with file.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
        columns = np.column_stack([table.truth, table.human])[~np.isnan(table.truth)]
        hashes = pd.unique(pd.util.hash_pandas_object(pd.DataFrame(columns), index=False).to_numpy() % LOTS)
        smallest = np.sort(np.partition(hashes, min(MARKS, len(hashes) - 1))[:MARKS])
        return cls(hashlib.sha256(bytes(file.resolve())).hexdigest(), content, tuple(smallest.tolist()))

    def continues(self, earlier: "Origin") -> bool:
        """Whether this is the same file, or that file in its place with rows corrected or added."""
        if self.content and self.content == earlier.content:
            return True
        comparable = [mark for mark in earlier.marks if mark <= self.marks[-1]] or earlier.marks
        return self.path == earlier.path and 2 * len(set(comparable) & set(self.marks)) > len(comparable)
