"""The worked demand plan of docs/series.md gives what the page shows."""

import re
import shlex

from mirror import ROOT
from typer.testing import CliRunner

from complementarity.cli import app


def test_the_demand_plan_runs_as_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/series.md").read_text(), re.S):
        if language == "python":
            exec(text, names)
            continue
        command, *shown = text.splitlines()
        printed = CliRunner().invoke(app, shlex.split(command)[2:]).stdout
        assert all(line.removesuffix("...") in printed for line in shown), printed
