"""The worked examples run as written, and print what their pages show."""

import os
import re
import subprocess
import sys

import pytest
from mirror import ROOT

COMMAND = (
    f'complementarity() {{ "{sys.executable}" -c "from complementarity.cli import app; app()" "$@"; }}; '
)


@pytest.mark.parametrize("page", ["tutorial.md", "quantiles.md", "reader_studies.md"])
def test_a_page_runs_and_prints_what_it_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert {language for language, _ in blocks} == {"python", "console"}
    for language, code in blocks:
        if language == "python":
            exec(code, {})
            continue
        typed, *shown = code.removeprefix("$ ").splitlines()
        environment = os.environ | {"PYTHONPATH": str(ROOT / "workflow")}
        printed = subprocess.check_output(["sh", "-c", COMMAND + typed], env=environment, text=True)
        for line in shown:
            assert re.search(f"^{re.escape(line).replace('…', '.*')}$", printed, re.MULTILINE), printed
