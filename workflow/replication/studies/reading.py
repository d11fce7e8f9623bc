"""What the readers share. A reader is `read(files, ledger)`, and returns the study's forecasts table."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from complementarity.ledger import Ledger


class Files:
    """A study's files. A reader sees no others, whatever else lies in their folders."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self.paths = sorted(map(Path, paths))

    def matching(self, pattern: str) -> list[Path]:
        return [path for path in self.paths if path.match(pattern)]

    def named(self, prefix: str) -> dict[str, Path]:
        """The files whose names start with `prefix`, by the rest of their stems."""
        return {path.stem.removeprefix(prefix): path for path in self.matching(f"{prefix}*")}

    def __getitem__(self, pattern: str) -> Path:
        (path,) = self.matching(pattern)
        return path


def drop(rows: pd.DataFrame, file: Path, ledger: Ledger, reasons: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """The rows that no reason applies to. The others are counted against `file`."""
    return rows[ledger.keep(reasons, f"{file.parent.name}/{file.name}")]


def renumbered(people: pd.Series) -> pd.Series:
    """A source's ids of people may identify them elsewhere, so they are not kept."""
    return pd.Series(pd.factorize(people)[0] + 1, index=people.index).map("person_{}".format)


def is_in(rows: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> pd.Series:
    return pd.Series(rows.set_index(key).index.isin(others.set_index(key).index), index=rows.index)
