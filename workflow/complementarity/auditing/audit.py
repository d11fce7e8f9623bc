"""`audit`: a table of past forecasts in, a recommendation out."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from complementarity.auditing.answer.facts import answer_of
from complementarity.auditing.checks.value_added import value_added
from complementarity.auditing.choices.costs import with_costs
from complementarity.auditing.examination import examine
from complementarity.auditing.report import Audit, Forecaster
from complementarity.auditing.settings import Settings
from complementarity.display.formula import formula
from complementarity.errors import InputError, option
from complementarity.forecasts import GROUPING_ROLES, Forecasts
from complementarity.ledger import Ledger
from complementarity.rules.verification import without_unknown
from complementarity.storage.audited import Audited
from complementarity.storage.origin import Origin
from complementarity.storage.saved_rule import SavedRule
from complementarity.tables.description import Description, described
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sources import paths_of, title_of
from complementarity.tables.formats.xlsx import column_letters
from complementarity.tables.formula_inputs import FormulaInputs, InputCell
from complementarity.tables.layout import Layout
from complementarity.tables.names import Names, listed
from complementarity.tables.reading import read_table
from complementarity.tables.schema import Range, Schema


def audit(
    frame: Source | Forecasts,
    truth: str | None = None,
    human: Names = None,
    ai: Names = None,
    cluster: Names = None,
    *,
    alpha: float = 0.05,
    useful_share: float = 0.01,
    method: str = "auto",
    loss: str = "squared",
    current: str = "human",
    cost: float | None = None,
    costs: str | Path | ArrayLike | None = None,
    threshold: float | None = None,
    min_sensitivity: float | None = None,
    at_most: bool = False,
    cut: float | None = None,
    delta: float | None = None,
    gamma: float | None = None,
    scale: str = "covariance",
    allowance: float = 0.02,
    stake: float = 1.0,
    item: Names = None,
    time: Names = None,
    origin: str | None = None,
    series: Names = None,
    horizon: str | None = None,
    person: str | None = None,
    segment: Names = None,
    topic: str | None = None,
    text: str | None = None,
    assisted: str | None = None,
    forecaster: Names = None,
    forecast: str | None = None,
    human_confidence: Names = None,
    ai_confidence: Names = None,
    people: str = "individuals",
    positive: str | None = None,
    classes: bool | Sequence[str] = False,
    continuous: bool = False,
    independent: bool = False,
    percent: Names = None,
    scores: Names = None,
    missing: Names = None,
    decimal: str | None = None,
    dates: str | None = None,
    dash: str | None = None,
    sheet: str | None = None,
    outcomes: Source | None = None,
    quantile: float | str | None = None,
    steps: Names = None,
    weight: str | None = None,
    by: Names = None,
    ordinal: bool = False,
    period: str | None = None,
    year_start: int | None = None,
    last_zeros: str | None = None,
    revised: str | None = None,
    title: str | None = None,
    progress: Callable[[str], object] = lambda step: None,
) -> Audit:
    """Say whether any AI in a table makes today's forecasts better, by how much, and how to use it.

    The keywords that are not listed here say how to read the table. They are the fields of
    `complementarity.tables.layout.Layout`, and docs/tables.md describes them.

    Args:
        frame: A pandas, polars or Arrow table; a file, several files or a folder; or a ready `Forecasts`.
        truth: The column of outcomes. Columns with the obvious names need not be named.
        human: The people's forecasts.
        ai: Each AI's forecasts.
        cluster: One or two columns, each of which groups rows that may depend on each other.
        alpha: The chance that the rule is worse than today's forecast, or uses an AI that adds nothing.
        useful_share: An AI that could not remove this share of the error is not used.
        method: The kind of rule, as in `fit_rule`. "auto" is "certified" or, for a table with time in which
            its backtest is clearly better, "adaptive".
        loss: "squared", "absolute" or, for yes/no outcomes, "log".
        current: The forecast in use today, "human" or "ai".
        cost: Adds decisions to act, which costs this much and pays 1 on success.
        costs: Adds a choice among classes. A matrix, frame or file, with a row for each true class and a
            column for each choice.
        threshold: What a quantity must reach to be a success.
        min_sensitivity: The least share of the successes that the decisions must act on, with confidence.
        at_most: A quantity is a success when it stays at or under the threshold.
        cut: Where people rate a yes/no outcome, the rating from which they call it yes.
        delta: For an AI with no outcomes yet, your belief that Cov(outcome, AI) is at least this.
        gamma: Your belief that Cov(recalibrated people, AI | outcome) is at most this.
        scale: What `delta` and `gamma` bound, "covariance" or "correlation".
        allowance: The share of today's loss that the adaptive rule may lose, beside the stake.
        stake: How many average periods of today's loss it may lose.
        outcomes: A table of outcomes, which is joined on the columns that it shares with `frame`.
        title: Of the report; by default, the file's name.
        progress: Is told of each step as it begins.

    Returns:
        The recommendation, a verdict on each AI, the report, and the rule to apply.

    >>> from complementarity.example import simulated_study
    >>> result = audit(simulated_study())
    >>> result.recommendation, result["simulated_independent"].verdict
    ('combine', 'use it')
    """
    given = locals()
    settings = Settings(**{each.name: given[each.name] for each in fields(Settings) if each.name != "costs"})
    layout = Layout(**{each.name: given[each.name] for each in fields(Layout) if each.name in given})
    file = next(iter(paths_of(frame)), None)
    if isinstance(frame, Forecasts):
        table, ledger, reading = frame, Ledger(), None
        schema, cells = _as_if_read(frame, layout)
    else:
        progress("Reading the table")
        reading = read_table(frame, layout, current, outcomes)
        table, ledger = reading.forecasts, reading.ledger.copy()
        schema, cells = reading.schema, reading.cells

    if costs is not None:
        settings = with_costs(settings, costs, table, schema.layout)
    found = examine(table, ledger, settings, continuous, progress)
    rule = SavedRule(schema, found.recommended, found.alone, alpha, Origin.of(file, table) if file else None)
    rule = replace(rule, audited=Audited.of(table, rule.ais[:1], rule.rule))
    rest = without_unknown(table, rule.rule.known, ledger), ledger
    return Audit(
        title=title or title_of(frame),
        answer=answer_of(found, listed(layout.steps)),
        forecasters=[
            Forecaster(**vars(finding), **vars(formula(rule, cells, finding.name)))
            for finding in found.findings
        ],
        skipped=found.skipped,
        overall=found.overall,
        rule=rule,
        spreadsheet=formula(rule, cells),
        examples=found.examples,
        adapting=found.adapting,
        value_added=value_added(table, listed(schema.layout.steps), rule.rule.outcome),
        settings=found.settings,
        verification=found.verification,
        reading=described(reading, rule.ais or [rule.name], rest) if reading else Description(),
    )


def describe(
    frame: Source, *, outcomes: Source | None = None, current: str = "human", **layout: Any
) -> Description:
    """Say how `audit` would read a table, without fitting anything. It asks the same questions.

    Args:
        frame: As for `audit`.
        outcomes: As for `audit`.
        current: As for `audit`.
        **layout: The keywords of `audit` that say how to read the table.

    Returns:
        Each column's role, unit or calendar, whether that was guessed and which keyword changes it; and
        the rows that are left out.

    >>> import pandas as pd
    >>> found = describe(pd.DataFrame({"actual": [7.5, None], "planner": [8.5, 9], "model": [7, 9.5]}))
    >>> [(column.name, column.role) for column in found.columns], found.left_out
    ([('actual', 'outcome'), ('planner', 'people'), ('model', 'AI')], {'no outcome yet': [1]})
    """
    return described(read_table(frame, Layout(**layout), current, outcomes))


def _as_if_read(table: Forecasts, asked: Layout) -> tuple[Schema, FormulaInputs]:
    """A ready table stands for a sheet whose columns are named after their roles."""
    if given := [each.name for each in fields(asked) if getattr(asked, each.name) != each.default]:
        raise InputError(f"{option(given[0])} says how to read a table, but a `Forecasts` is already read.")
    roles = ("item", "time", "series", "horizon", "person", "segment", "topic", "forecaster")
    layout = Layout(
        "truth",
        ["human"],
        list(table.ai),
        [role for role in ("cluster", "cluster_2") if role in table.labels],
        classes=table.classes or False,
        **{
            role: role if role in table.labels and role != "forecaster" else None if role == "time" else ""
            for role in roles
        },  # type: ignore[arg-type]
    )
    yes_no = not table.classes and bool(np.isin(table.truth[~np.isnan(table.truth)], (0, 1)).all())
    ranges = {name: Range.of(values) for name, values in table.ai.items()}
    places = (InputCell(f"{column_letters(number)}2") for number in range(1, len(table.ai) + len(roles)))
    human, ais = next(places), {name: next(places) for name in table.ai}
    labels = {role: next(places) for role in GROUPING_ROLES if role in table.labels}
    return Schema(layout, yes_no, Range.of(table.human), ranges), FormulaInputs(
        human, ais, labels, side_by_side=False
    )
