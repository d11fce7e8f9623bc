"""The `complementarity` command. Subcommands import what they need when they run, so that --help is quick."""

import typer

from complementarity.cli import browser
from complementarity.cli.auditing import audit, example
from complementarity.cli.new_rows import apply, monitor
from complementarity.cli.options import Command
from complementarity.cli.planning import plan

app = typer.Typer(
    help="Will adding an AI's forecasts to people's make them better, and by how much, safely?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for subcommand in (audit, apply, monitor, plan, browser.app, example):
    app.command(cls=Command)(subcommand)
