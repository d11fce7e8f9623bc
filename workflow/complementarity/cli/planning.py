"""The subcommand that plans a study."""

from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import typer

from complementarity.cli import options as shared
from complementarity.cli.auditing import audit
from complementarity.cli.options import GROUPS, Name, common
from complementarity.cli.session import say, session

Share = float | None
AS_FOR_AUDIT = (
    "truth",
    "human",
    "ai",
    "outcomes",
    "alpha",
    "useful_share",
    "loss",
    "cost",
    "threshold",
    "cut",
)


def plan(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="A pilot table.")] = None,
    gain: Annotated[Share, common("S", "The share of the error to show. By default, the pilot's.")] = None,
    human_accuracy: Annotated[
        Share, common("A", "With no pilot, the people's accuracy, such as 0.8.")
    ] = None,
    ai_accuracy: Annotated[Share, common("A", "The AI's.")] = None,
    correlation: Annotated[Share, common("R", "Between their errors, given the outcome.")] = None,
    measure: Annotated[Name, common("NAME", "What accuracy is: correct (the default), auc or r2.")] = None,
    prevalence: Annotated[Share, common("S", "The share of yes among outcomes. By default, 0.5.")] = None,
    readers: Annotated[int | None, common("N", "How many people read the cases.")] = None,
    cases: Annotated[int | None, common("N", "How many cases there are, to find the readers.")] = None,
    power: Annotated[float, common("P", "The chance of showing the gain.")] = 0.8,
    json: shared.Json = False,
    **as_for_audit: Any,
) -> None:
    """Say how many cases, readers or periods it takes to show that an AI helps.

    Give a pilot table, or --human-accuracy, --ai-accuracy and --correlation.
    """
    with session():
        from complementarity.planning.plan import plan

        result = plan(
            files or None, progress=lambda step: say(f"{step}...", err=True), **shared.keywords(context)
        )
        print(result.to_json()) if json else say(*str(result).split("\n"))


# A pilot is read as an audited table is, so the options for that are those of `audit`.
_borrowed = [
    each
    for each in list(signature(audit).parameters.values())[2:]
    if each.name in AS_FOR_AUDIT or each.annotation.__metadata__[0].rich_help_panel in GROUPS[3:]
]
_own = list(signature(plan).parameters.values())[:-1]
plan.__signature__ = signature(plan).replace(parameters=[*_own, *_borrowed])  # type: ignore[attr-defined]
