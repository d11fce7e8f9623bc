import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from mirror import ROOT

PROGRAM = [sys.executable, "-c", "from complementarity.cli import app; app()"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "workflow")}


def started(scratch):
    process = subprocess.Popen(
        [*PROGRAM, "app", "--no-browser"],
        env=ENVIRONMENT | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        text=True,
    )
    return SimpleNamespace(
        process=process, scratch=scratch, url=re.search("http\\S+", process.stdout.readline())[0]
    )


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The real command, with a folder of its own for temporary files."""
    running = started(tmp_path_factory.mktemp("scratch"))
    yield running
    running.process.terminate()
    assert running.process.wait(20) == 0
    assert not list(running.scratch.iterdir())


@pytest.fixture
def shell(tmp_path):
    """Runs a line as a user would type it, in the test's folder."""
    define = f'complementarity() {{ "{PROGRAM[0]}" -c "{PROGRAM[2]}" "$@"; }}; '
    return lambda line: subprocess.run(
        ["sh", "-c", define + line], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
    )


@pytest.fixture
def table():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 600))
    columns = {"actual": truth, "planner": truth + slip, "model": truth + noise}
    return (100 + 10 * pd.DataFrame(columns)).round(2).rename_axis("item").reset_index()
