"""The subcommands that audit a table."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from complementarity.cli import options as shared
from complementarity.cli.options import Name, Names, common, deciding, fitting, grouping, kinds, reading
from complementarity.cli.session import folder_for, say, session
from complementarity.errors import InputError

if TYPE_CHECKING:
    from complementarity.storage.saved_rule import SavedRule


def audit(
    context: typer.Context,
    files: shared.Files,
    truth: Annotated[Name, common("COL", "The outcomes: numbers, yes/no or classes.")] = None,
    human: shared.Human = None,
    ai: Annotated[Names, common("COL", "An AI's forecasts. Repeat it, or use *, for several.")] = None,
    outcomes: shared.Outcomes = None,
    current: Annotated[str, common("human|ai", "The forecast that is in use today.")] = "human",
    out: Annotated[Path | None, common("DIR", "Where to write. By default, FILE's name + -audit.")] = None,
    json: shared.Json = False,
    loss: Annotated[str, fitting("NAME", "The error to lower: squared, absolute or log.")] = "squared",
    alpha: Annotated[float, fitting("A", "The chance of harm, across all the AIs.")] = 0.05,
    useful_share: Annotated[float, fitting("S", "The least share of the error worth removing.")] = 0.01,
    method: Annotated[
        str, fitting("NAME", "auto, certified, adaptive, best_guess, linear, ols, paper or human.")
    ] = "auto",
    allowance: Annotated[float, fitting("S", "The share of today's error that adaptive may lose.")] = 0.02,
    stake: Annotated[float, fitting("N", "How many periods' error it may lose beside that.")] = 1.0,
    delta: Annotated[
        float | None, fitting("D", "For an AI with no outcomes yet: you believe that Cov(outcome, AI) >= D.")
    ] = None,
    gamma: Annotated[
        float | None, fitting("G", "Likewise: you believe that Cov(calibrated human, AI | outcome) <= G.")
    ] = None,
    scale: Annotated[
        str, fitting("NAME", "What --delta and --gamma bound: covariance or correlation.")
    ] = "covariance",
    cost: Annotated[float | None, deciding("C", "The cost of acting, where success pays 1.")] = None,
    costs: Annotated[
        Path | None, deciding("FILE", "Costs by true class (rows) and choice (columns).")
    ] = None,
    threshold: Annotated[float | None, deciding("T", "The outcome from which acting is a success.")] = None,
    at_most: Annotated[
        bool, deciding("--at-most", "A success is an outcome of at most the threshold.")
    ] = False,
    cut: Annotated[
        float | None, deciding("R", "The people's rating from which they call a case yes.")
    ] = None,
    min_sensitivity: Annotated[float | None, deciding("S", "The least share of successes to act on.")] = None,
    item: Annotated[Names, grouping("COL", "What was forecast. Repeat it if that takes several.")] = None,
    cluster: Annotated[Names, grouping("COL", "Rows that may depend on each other; twice at most.")] = None,
    independent: Annotated[bool, grouping("--independent", "Your word that rows are independent.")] = False,
    time: Annotated[Names, grouping("COL", "The period that was forecast. '' says there is none.")] = None,
    origin: Annotated[Name, grouping("COL", "When the forecast was made.")] = None,
    horizon: Annotated[Name, grouping("COL", "How many periods ahead it was.")] = None,
    series: shared.Series = None,
    person: Annotated[Name, grouping("COL", "Who made the human forecast.")] = None,
    segment: Annotated[Names, grouping("COL", "A kind of case, which may need a rule of its own.")] = None,
    topic: Annotated[Name, grouping("COL", "Topics, to test how the rule transfers between them.")] = None,
    by: Annotated[Names, grouping("COL", "Subgroups to report on. They do not enter the fit.")] = None,
    weight: Annotated[Name, grouping("COL", "Sampling weights.")] = None,
    quantile: Annotated[Name, kinds("LEVEL|COL", "The forecasts are quantiles, as at 0.9.")] = None,
    steps: Annotated[Names, kinds("COL...", "A process's forecasts in order; the last is today's.")] = None,
    classes: Annotated[Names, kinds("[NAME...]", "The outcomes are classes; these, if named.")] = None,
    ordinal: Annotated[bool, kinds("--ordinal", "They are grades; words go in --classes' order.")] = False,
    continuous: Annotated[bool, kinds("--continuous", "They are amounts, though like labels.")] = False,
    positive: Annotated[Name, kinds("LABEL", "Of two labels, the one that means yes.")] = None,
    scores: Annotated[Names, kinds("COL", "A column of scores that are not probabilities.")] = None,
    human_confidence: Annotated[Names, kinds("COL", "The confidence in the people's labels.")] = None,
    ai_confidence: Annotated[Names, kinds("COL", "The confidence in an AI's labels.")] = None,
    assisted: Annotated[Name, kinds("COL", "The people's forecasts after seeing the AI's.")] = None,
    people: Annotated[str, kinds("individuals|mean", "How to take several of an item.")] = "individuals",
    forecaster: Annotated[Names, reading("COL", "In the long form, who made the row's forecast.")] = None,
    forecast: Annotated[Name, reading("COL", "Its forecasts; --human and --ai name forecasters.")] = None,
    text: Annotated[Name, reading("COL", "Each item's text.")] = None,
    percent: shared.Percent = None,
    missing: shared.Missing = None,
    decimal: shared.Decimal = None,
    dates: shared.Dates = None,
    period: Annotated[Name, reading("UNIT", "What 05 counts in 202405: week, month or quarter.")] = None,
    year_start: Annotated[int | None, reading("MONTH", "A fiscal year's first month, 1 to 12.")] = None,
    dash: shared.Dash = None,
    last_zeros: shared.LastZeros = None,
    revised: shared.Revised = None,
    sheet: shared.SheetName = None,
) -> None:
    """Say whether to use any AI in a table of past forecasts, and how.

    Columns with everyday names (truth, human, ai, item, date, product) need no options.
    Writes report.html, audit.json and rule.json.
    """
    _audit(files, out, json, **shared.keywords(context))


def example(out: Annotated[Path, common("DIR", "The folder to write to.")] = Path("simulated-audit")) -> None:
    """Audit a bundled table of simulated forecasts, to see a report."""
    table = out / "simulated.csv"
    with session(table):
        from complementarity.example import simulated_study

        labels = ["item", "cluster", "topic", "truth", "human"]
        wide = simulated_study().pivot(index=labels, columns="forecaster", values="ai").add_prefix("ai_")
        out.mkdir(parents=True, exist_ok=True)
        wide.to_csv(table)
    _audit([table], out, False, title="simulated forecasts (no real people or AIs)", cost=0.3, threshold=0.0)
    say(f"Table:  {table}")


def _audit(files: Sequence[Path], out: Path | None, as_json: bool, **options: Any) -> None:
    with session(*files) as progress:
        from complementarity.auditing.audit import audit
        from complementarity.auditing.report import PAGE_FILE
        from complementarity.storage.files import RULE_FILE

        result = audit(files, progress=progress, **options)
        if out is None:
            out = folder_for(files, "audit")
            _check_replaceable(out / RULE_FILE, result.rule)
        progress("Writing the report")
        result.save(out)
        if as_json:
            print(result.to_json())
        else:
            say(*str(result).split("\n"), "", f"Report: {out / PAGE_FILE}", f"Rule:   {out / RULE_FILE}")


def _check_replaceable(file: Path, rule: "SavedRule") -> None:
    """A rule may be in use, so unless it is named, only an audit of its own table replaces it."""
    from complementarity.storage.files import load_rule

    if not file.exists():
        return
    with suppress(InputError):
        if (earlier := load_rule(file).origin) and rule.origin and rule.origin.continues(earlier):
            return
    raise InputError(
        f"{str(file)!r} is not known to come from this table, so it is not replaced. "
        "Name a folder with --out: another one to keep it, or this one to replace it."
    )
