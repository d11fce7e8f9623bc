"""Options in groups, and those that several subcommands share. Each is a keyword of the library too."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

GROUPS = ("Common", "The rule", "Decisions", "Rows that go together", "Kinds of forecast", "Reading the file")
LISTS = ("--steps", "--classes")  # these take several values in a row


def option(group: str, metavar: str, text: str) -> Any:
    """An option that is listed under `group` in --help. For a flag, `metavar` is its name, as "--json"."""
    if metavar.startswith("--"):
        return typer.Option(metavar, help=text, rich_help_panel=group)
    return typer.Option(metavar=metavar, help=text, rich_help_panel=group)


common, fitting, deciding, grouping, kinds, reading = (partial(option, group) for group in GROUPS)

Name = str | None
Names = list[str] | None
Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Tables (CSV, Excel, Parquet and more) or a folder; - for stdin."),
]
Human = Annotated[Names, common("COL", "The people's forecasts. Repeat it, or use *, for several.")]
Outcomes = Annotated[Path | None, common("FILE", "A table of outcomes, to join on the columns it shares.")]
Json = Annotated[bool, common("--json", "Print JSON in place of the summary.")]
Series = Annotated[Names, grouping("COL", "What is forecast again and again, such as a product.")]
Percent = Annotated[Names, reading("COL", "A column that runs from 0 to 100 with no % sign.")]
Missing = Annotated[Names, reading("CODE", "A code, such as -999, that stands for an empty cell.")]
Decimal = Annotated[Name, reading("point|comma", "The decimal mark, where the numbers do not show it.")]
Dates = Annotated[Name, reading("ORDER", "day-first, month-first or year-first, where that is unclear.")]
Dash = Annotated[Name, reading("zero|missing", "What a dash in a cell stands for.")]
LastZeros = Annotated[Name, reading("zero|missing", "What outcomes of 0 throughout the last periods are.")]
Revised = Annotated[Name, reading("first|last", "Which outcome counts, where --outcomes has two for a key.")]
SheetName = Annotated[Name, reading("NAME", "The sheet of a workbook.")]


class Command(TyperCommand):
    """Lists its options by group, and takes `--steps a b c` for `--steps a --steps b --steps c`."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Arguments", *GROUPS)}
        for each in self.get_params(ctx):
            usual = "Arguments" if each.param_type_name == "argument" else GROUPS[0]
            if record := each.get_help_record(ctx):
                sections[getattr(each, "rich_help_panel", None) or usual].append(record)
        for name in filter(sections.get, sections):
            with formatter.section(name):
                formatter.write_dl(sections[name])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt: list[str] = []
        name = ""  # of the list that is being given; an option or a table's path ends it
        for word in args:
            if word in LISTS:
                name = word
                spelt.append(f"{name}=")
            elif name and not word.startswith("-") and not os.path.exists(word):  # noqa: PTH110 (never raises)
                spelt.append(f"{name}={word}")
            else:
                name = ""
                spelt.append(word)
        return super().parse_args(ctx, spelt)


def keywords(context: typer.Context) -> dict[str, Any]:
    """The options that the library's function takes too. Those that were not given are left out."""
    own = ("rule", "files", "out", "json")
    given = {
        name: each for name, each in context.params.items() if name not in own and each not in ((), [], None)
    }
    if given.get("classes"):  # by itself, it is a flag
        given["classes"] = [name for name in given["classes"] if name] or True
    return given
