"""The studies of resources/studies.tsv. Only the standard library: the Snakefile imports this."""

import csv
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from replication.studies.sources import ROOT, Source


@dataclass(frozen=True)
class Study:
    """A row of the table. Its reader is `replication.studies.readers.<name>`.

    Attributes:
        part: "paper" for a study of Tables 1 and 2, "paper_variant" for another reading of such a study's
            files, which is no further evidence, and "atlas" for the rest.
        outcome: "yes/no", "quantity" or "classes".
        groupings: The labels that group its rows; see `complementarity.forecasts.ROLES`.
        language_models: Glob patterns for the forecasters that are language models.
        live: Glob patterns for those that forecast against a market before its outcomes were known.
        licence: Of its forecasts table: the strictest of its files' licences.
        files: Glob patterns for its paths in resources/sources.tsv.
        topics: For Table 2: a corpus of `replication.topics.corpora`, or a file of labels in resources/.
        split_by: What stays on one side of Table 2's splits: "cluster" or "item".
        figure: The figure that shows this study alone, if any.
        human: Who made the human forecasts, in words; likewise `ai`.
    """

    name: str
    part: str
    outcome: str
    groupings: tuple[str, ...]
    language_models: tuple[str, ...]
    live: tuple[str, ...]
    licence: str
    files: tuple[str, ...]
    topics: str
    split_by: str
    figure: str
    human: str
    ai: str
    credit: str

    @property
    def in_paper(self) -> bool:
        return self.part != "atlas"

    @property
    def in_atlas(self) -> bool:
        return self.part != "paper_variant"

    @property
    def label_files(self) -> list[str]:
        """The files of the checkout that its reader takes, beside the downloads."""
        return [f"resources/{self.topics}"] if self.topics.endswith(".csv") else []

    def sources(self, sources: Iterable[Source]) -> list[Source]:
        return [source for source in sources if matches(source.path, self.files)]


LISTS = {"groupings", "language_models", "live", "files"}  # their cells hold words, separated by spaces


def read_catalogue(listing: Path = ROOT / "resources/studies.tsv") -> dict[str, Study]:
    with listing.open(encoding="utf-8", newline="") as lines:
        rows = {row.pop("study"): row for row in csv.DictReader(lines, delimiter="\t")}
    return {
        name: Study(name, **{key: tuple(cell.split()) if key in LISTS else cell for key, cell in row.items()})  # type: ignore[arg-type]
        for name, row in rows.items()
    }


def public_studies(config: Mapping[str, Any]) -> dict[str, Study]:
    """Those that are switched on. A user's table takes the place of a public study of the same name.

    A study that the settings do not mention is on, unless all of the paper's are off: someone who switches
    those off wants only the studies that they name.
    """
    catalogue, switches = read_catalogue(), config["studies"]
    default = any(switches.get(name, True) for name, study in catalogue.items() if study.in_paper)
    return {name: study for name, study in catalogue.items() if switches.get(name, default) is True}


def own_paths(setting: str | list[str] | None) -> list[str]:
    """The files or folders that an own table's `table` or `outcomes` names."""
    return [
        str(Path(each).expanduser()) for each in ([setting] if isinstance(setting, str) else setting or [])
    ]


def files_within(paths: Iterable[str]) -> list[str]:
    """A folder's own date says nothing of a change to its files, so rules depend on these too."""
    return sorted(str(file) for path in paths for file in Path(path).rglob("[!.]*") if file.is_file())


def own_inputs(study: dict[str, Any], locate: Callable[[str], str] = str) -> dict[str, list[str]]:
    """A rule's inputs for an own table."""
    inputs = {name: [locate(path) for path in own_paths(study.get(name))] for name in ("table", "outcomes")}
    return inputs | {"within": files_within([*inputs["table"], *inputs["outcomes"]])}


def own_tables(config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: study for name, study in config["studies"].items() if isinstance(study, dict)}


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
