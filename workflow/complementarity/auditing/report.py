"""A finished audit, and the forms that it takes: a summary, JSON, a page and a saved rule."""

import json
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from complementarity.auditing.answer.answer import Answer
from complementarity.auditing.checks.adapting import Adapting
from complementarity.auditing.checks.backtest import Backtest
from complementarity.auditing.checks.value_added import ValueAdded
from complementarity.auditing.choices.reader_study import Study
from complementarity.auditing.examples import Example
from complementarity.auditing.findings import Finding
from complementarity.auditing.settings import Settings
from complementarity.display.formula import Formula
from complementarity.display.rendering import plain, render
from complementarity.errors import InputError
from complementarity.folder import write_folder
from complementarity.rules.rule import Recommendation
from complementarity.rules.verification import Verification
from complementarity.storage.files import RULE_FILE
from complementarity.storage.format import FORMAT
from complementarity.storage.saved_rule import SavedRule
from complementarity.tables.cells import inert
from complementarity.tables.description import UNUSED, Description
from complementarity.tables.layout import Layout

VERSION = 3  # of the JSON
PAGE_FILE, JSON_FILE, CHANGES_FILE = "report.html", "audit.json", "changed_decisions.csv"
# What each file has near its start, in every version. A file of that name without it is the user's own.
SIGNATURES = {
    PAGE_FILE: "<title>Audit of ",
    JSON_FILE: '"outcome": ',
    RULE_FILE: FORMAT,
    CHANGES_FILE: "row,",
}


@dataclass(frozen=True)
class Forecaster(Formula, Finding):
    """What was found of one AI, and its rule for a spreadsheet."""


@dataclass(frozen=True, kw_only=True)
class Together(Backtest):
    ai_weights: dict[str, float]


@dataclass(frozen=True, repr=False)
class Audit:
    """What `audit` returns. `audit[name]` picks one AI.

    Attributes:
        title: What was audited.
        answer: What to do, what that changes, how sure it is, and what to do next.
        forecasters: Each AI, best first.
        skipped: The AIs with no usable row, and why.
        overall: What was found of the recommended rule, which may use several AIs or none.
        rule: The recommended rule, to apply or save.
        spreadsheet: That rule as a formula.
        examples: What it gives for a few typical forecasts.
        adapting: How the adaptive rule did beside the fixed one, and its cap if it is chosen.
        value_added: What each of the `steps` adds.
        settings: What was asked, with the method that was chosen.
        verification: How having an outcome depends on the forecasts, if it does.
        reading: What each column was taken for, and the rows that were left out.
    """

    title: str
    answer: Answer
    forecasters: list[Forecaster]
    skipped: dict[str, str]
    overall: Finding
    rule: SavedRule
    spreadsheet: Formula
    examples: list[Example]
    adapting: Adapting | None
    value_added: ValueAdded | None
    settings: Settings
    verification: Verification | None
    reading: Description

    def __getitem__(self, name: str) -> Forecaster:
        return {finding.name: finding for finding in self.forecasters}[name]

    @property
    def recommendation(self) -> Recommendation:
        """One of "no change", "recalibrate", "AI alone", "combine" and "adapt"."""
        return self.rule.recommendation

    @property
    def best(self) -> Finding:
        """The best AI's finding or, with no AI, that of the people's own record."""
        return self.forecasters[0] if self.forecasters else self.overall

    @property
    def together(self) -> Together | None:
        """If the rule joins several AIs, their weights and its backtest."""
        weights = {} if self.rule.learns else self.overall.rule.weights
        parts = {each.name: getattr(self.backtest, each.name) for each in fields(Backtest)}
        return Together(**parts, ai_weights=weights) if len(weights) > 1 else None

    @property
    def backtest(self) -> Backtest:
        """Of the recommended rule. It is empty for an AI that is judged on beliefs."""
        return self.overall.backtest

    @property
    def study(self) -> Study:
        """A reader study's figures: ROC curves, the accuracy of calls, reliance on the AI, and subgroups."""
        return self.overall.record.study if self.overall.record else Study()

    @property
    def layout(self) -> Layout:
        return self.rule.schema.layout

    @property
    def unused(self) -> list[str]:
        """The columns that have no role."""
        return [column.name for column in self.reading.columns if column.role == UNUSED]

    @property
    def yes_no(self) -> bool:
        return self.rule.schema.yes_no

    @property
    def outcome(self) -> str:
        return "yes/no" if self.yes_no else "classes" if self.layout.classes else "continuous"

    def to_dict(self) -> dict[str, Any]:
        forecasters = [
            {"rank": rank, "more_clusters_needed": None} | plain(finding) | (plain(finding.record) or {})
            for rank, finding in enumerate(self.forecasters, start=1)
        ]
        comparison = self.backtest.comparison
        return {
            "version": VERSION,
            "title": self.title,
            "outcome": self.outcome,
            "answer": plain(self.answer),
            "recommendation": self.recommendation,
            "ais": self.rule.ais,
            "gain_share": plain(comparison and comparison.gain),
            **plain(self.spreadsheet),
            "examples": plain(self.examples),
            "adapting": plain(self.adapting),
            "value_added": plain(self.value_added),
            "settings": plain(self.settings),
            "layout": plain(self.layout),
            "unused": self.unused,
            "reading": self.reading.to_dict(most_rows=100),
            "verification": plain(self.verification),
            "study": plain(self.study),
            "together": plain(self.together),
            "forecasters": forecasters,
            "skipped": self.skipped,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_frame(self) -> pd.DataFrame:
        """A row for each AI."""
        return pd.json_normalize(self.to_dict()["forecasters"] or {"name": []}, max_level=1).set_index(
            "name"
        )[: len(self.forecasters)]

    def to_html(self) -> str:
        return render("page.html", audit=self)

    def save(self, folder: str | Path) -> None:
        """Write report.html, audit.json, rule.json and, with a cost, changed_decisions.csv: all or none.

        Args:
            folder: An earlier audit in it is replaced, and any other file stays.
        """
        made = self.overall.decisions
        contents = {
            PAGE_FILE: self.to_html() + "\n",
            JSON_FILE: self.to_json() + "\n",
            CHANGES_FILE: inert(made.changes).to_csv(index=False)
            if made
            else None,  # an earlier one would mislead
            RULE_FILE: self.rule.to_json() + "\n",
        }
        for name in [name for name in contents if _is_the_users(Path(folder, name))]:
            if contents.pop(name) is not None:
                raise InputError(
                    f"{str(Path(folder, name))!r} was not written by an audit, so it is not replaced. "
                    "Move it, or name another folder."
                )
        write_folder(folder, contents)

    def __repr__(self) -> str:
        return render("summary.txt", audit=self)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and the notebook's apart.
        style = "width:100%;height:44rem;border:1px solid #ccc;resize:vertical"
        return f'<iframe title="Audit" style="{style}" srcdoc="{escape(self.to_html())}"></iframe>'


def _is_the_users(file: Path) -> bool:
    if not file.is_file():
        return file.exists()
    with file.open("rb") as stream:
        start = stream.read(10_000)
    return bool(start) and SIGNATURES[file.name].encode() not in start
