"""The subcommands that take a saved rule to new rows."""

from pathlib import Path
from typing import Annotated

import typer

from complementarity.cli import options as shared
from complementarity.cli.options import Name, Names, common, grouping, reading
from complementarity.cli.session import folder_for, say, session

ALARM = 3  # the exit status of `monitor` for harm; bad input gives 1, and a mistyped option 2

RulePath = Annotated[Path, typer.Argument(metavar="RULE", help="An audit's rule.json, or its folder.")]
Truth = Annotated[Name, reading("COL", "The outcomes, if their column's name has changed.")]
AiColumn = Annotated[Name, reading("COL", "The AI's column, if its name has changed.")]


def apply(
    context: typer.Context,
    rule: RulePath,
    files: shared.Files,
    out: Annotated[
        Path | None,
        common("FILE", "Where to write, or - to print. By default, FILE's name + -combined."),
    ] = None,
    ai: Annotated[Name, common("NAME", "The audited AI whose rule to use. By default, the best.")] = None,
    review: Annotated[float | None, common("SHARE", "Mark this share of the cases for a person.")] = None,
    interval: Annotated[
        float | None, common("SHARE", "Add a range that holds this share of the outcomes.")
    ] = None,
    outcomes: shared.Outcomes = None,
    human: shared.Human = None,
    truth: Truth = None,
    ai_column: AiColumn = None,
    percent: shared.Percent = None,
    missing: shared.Missing = None,
    decimal: shared.Decimal = None,
    dates: shared.Dates = None,
    dash: shared.Dash = None,
    last_zeros: shared.LastZeros = None,
    revised: shared.Revised = None,
    sheet: shared.SheetName = None,
) -> None:
    """Write a copy of FILE with the combined forecast, and any decision, added."""
    with session(*files) as progress:
        from complementarity.storage.applying import combine
        from complementarity.storage.files import load_rule
        from complementarity.tables.formats.writing import write_copy

        saved = load_rule(rule)
        progress("Reading the table")
        combined = combine(saved, files, **shared.keywords(context))
        progress("Writing the copy")
        target, why_csv = write_copy(files, out, combined.sheet, combined.added, combined.decimal)
    piped = str(target) == "-"
    say(
        *combined.notes,
        *([f"The copy is a CSV file, because {why_csv}."] if why_csv else []),
        f"Wrote {'the table' if piped else target}, adding {', '.join(combined.added.columns)}.",
        err=piped,
    )


def monitor(
    context: typer.Context,
    rule: RulePath,
    files: shared.Files,
    out: Annotated[Path | None, common("DIR", "Where to write. By default, FILE's name + -monitor.")] = None,
    json: shared.Json = False,
    alpha: Annotated[float | None, common("A", "The chance of a false alarm, if not the audit's.")] = None,
    ai: Annotated[Name, common("NAME", "The audited AI whose own rule is in use.")] = None,
    outcomes: shared.Outcomes = None,
    human: shared.Human = None,
    time: Annotated[Names, grouping("COL", "The period, or when the outcome became known.")] = None,
    series: shared.Series = None,
    cluster: Annotated[Names, grouping("COL", "Groups rows that may depend on each other.")] = None,
    truth: Truth = None,
    ai_column: AiColumn = None,
    percent: shared.Percent = None,
    missing: shared.Missing = None,
    decimal: shared.Decimal = None,
    dates: shared.Dates = None,
    dash: shared.Dash = None,
    last_zeros: shared.LastZeros = None,
    revised: shared.Revised = None,
    sheet: shared.SheetName = None,
) -> None:
    """Say whether a rule in use is helping or harming, from all the rows since its audit.

    Look as often as you like. Writes monitor.html and monitor.json. An alarm gives the exit status 3.
    """
    with session(*files) as progress:
        from complementarity.monitoring.monitor import PAGE_FILE, monitor

        progress("Reading the table")
        result = monitor(rule, files, **shared.keywords(context))
        out = out or folder_for(files, "monitor")
        result.save(out)
        if json:
            print(result.to_json())
        else:
            say(*str(result).split("\n"), "", f"Report: {out / PAGE_FILE}")
    if result.alarm:
        raise typer.Exit(ALARM)
