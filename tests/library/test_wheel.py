"""The wheel as a user gets it: in an environment of its own, with the newest and the oldest dependencies."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from deployments import demand
from mirror import ROOT

import complementarity

pytestmark = pytest.mark.wheel
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
UV = [sys.executable, "-m", "uv", "--quiet"]
IMPORT_ALL = """
import complementarity, importlib, pkgutil
for module in pkgutil.walk_packages(complementarity.__path__, "complementarity."):
    print(importlib.import_module(module.name).__file__)
"""
# One process for all the commands, since most of a command's time is its imports.
RUN_ALL = """
import json, sys
from complementarity.cli import app
for arguments in json.loads(sys.argv[1]):
    assert not app(arguments, standalone_mode=False), arguments
"""
WRITERS = {
    ".csv": lambda table, path: table.to_csv(path, index=False),
    ".csv.gz": lambda table, path: table.to_csv(path, index=False),
    ".tsv": lambda table, path: table.to_csv(path, index=False, sep="\t", decimal=",", encoding="cp1252"),
    ".txt": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    ".xlsx": lambda table, path: table.to_excel(path, index=False),
    ".xlsm": lambda table, path: table.to_excel(path, index=False),
    ".xls": lambda table, path: old_excel(table, Path(path)),
    ".ods": lambda table, path: table.to_excel(path, index=False),
    ".parquet": lambda table, path: table.to_parquet(path),
    ".feather": lambda table, path: table.to_feather(path),
    ".jsonl": lambda table, path: table.to_json(path, orient="records", lines=True, date_format="iso"),
    ".dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
}


def run(*command, cwd=None, given=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-3000:]
    return done.stdout


def old_excel(table, path):
    """No Python package that is still kept writes this format."""
    table.to_excel(source := path.with_suffix(".xlsx"), index=False)
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "xls", "--outdir", path.parent, source)


def installed(folder, *requirements):
    run(*UV, "venv", "--python", sys.executable, folder)
    run(*UV, "pip", "install", "--only-binary", ":all:", "--python", folder, *requirements)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(*UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def newest(wheel, tmp_path_factory):
    return installed(tmp_path_factory.mktemp("newest"), wheel)


@pytest.fixture(scope="module")
def with_app(wheel, tmp_path_factory):
    return installed(tmp_path_factory.mktemp("with_app"), f"{wheel}[app]")


@pytest.fixture(scope="module")
def oldest(wheel, tmp_path_factory):
    extras = PROJECT["optional-dependencies"]
    bounds = [*PROJECT["dependencies"], *extras["sklearn"], *extras["app"]]
    assert all(">=" in each for each in bounds)
    return installed(tmp_path_factory.mktemp("oldest"), wheel, *(each.replace(">=", "==") for each in bounds))


def test_it_holds_the_whole_library_and_nothing_else(wheel):
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    files = (ROOT / "workflow/complementarity").rglob("*")
    source = {
        str(file.relative_to(ROOT / "workflow")) for file in files if file.is_file() and file.suffix != ".pyc"
    }
    assert packed == source and "complementarity/py.typed" in packed


@pytest.mark.parametrize("environment", ["with_app", "oldest"])
def test_every_module_imports(environment, wheel, request, tmp_path):
    folder = request.getfixturevalue(environment)
    files = run(folder / "python", "-c", IMPORT_ALL, cwd=tmp_path).splitlines()
    assert len(files) == sum(name.endswith(".py") for name in ZipFile(wheel).namelist()) - 1
    assert all(file.startswith(str(folder.parent)) for file in files)


def test_an_estimator_says_what_to_install(newest, tmp_path):
    code = "from complementarity.estimators import ComplementarityRegressor as Model; Model()"
    with pytest.raises(AssertionError, match=r"needs scikit-learn: pip install 'complementarity\[sklearn\]'"):
        run(newest / "python", "-c", code, cwd=tmp_path)


def test_the_app_says_what_to_install(newest, tmp_path):
    with pytest.raises(AssertionError, match=r"pip install 'complementarity\[app\]'"):
        run(newest / "complementarity", "app", "--no-browser", cwd=tmp_path)


def test_a_type_checker_sees_real_types(newest, tmp_path):
    uses = {
        "c.fit_rule([0], [0], [0]).predict([0], [0])": "ndarray",
        "c.fit_decision([0], [0], [0]).reason": "str",
        "c.fit_classifier([0], [0], [0]).ai_weight": "float",
        "c.audit('t.csv').recommendation": "'combine'",
        "c.monitor(c.load_rule('r'), 't.csv').status": "'harming'",
    } | {f"c.{name}": "def (" for name in complementarity.__all__}
    lines = ["import complementarity as c", *(f"reveal_type({use})" for use in uses)]
    (tmp_path / "use.py").write_text("\n".join(lines))
    said = run(sys.executable, "-m", "mypy", "--python-executable", newest / "python", "use.py", cwd=tmp_path)
    for line, expected in zip(said.splitlines()[:-1], uses.values(), strict=True):
        assert expected in line and not line.endswith(('"Any"', '-> Any"')), line


@pytest.mark.parametrize("environment", ["newest", "oldest"])
def test_the_commands_give_one_answer_in_every_format(environment, request, tmp_path):
    folder = request.getfixturevalue(environment)
    table = demand(np.random.default_rng(0), periods=40, rows=10).round({"truth": 2, "human": 2, "ai": 2})
    table["product"] += " café"
    commands = [["example"]]
    for ending, write in WRITERS.items():
        (out := tmp_path / f"as{ending}").mkdir()
        past, whole = (str(out / f"{name}{ending}") for name in ("past", "all"))
        write(table[:200], past)
        write(table, whole)
        commands += [
            ["audit", past, "--out", str(out)],
            ["apply", str(out), whole],
            ["monitor", str(out), whole, "--out", str(out)],
        ]
    run(folder / "python", "-c", RUN_ALL, json.dumps(commands), cwd=tmp_path)

    piped = (tmp_path / "as.csv/all.csv").read_text()
    said = run(folder / "complementarity", "monitor", "as.csv", "-", "--json", cwd=tmp_path, given=piped)
    expected = json.loads(said)
    assert expected["rows"] == 200 and expected["watches"]["forecasts"]["gain"] > 0.2
    for ending in WRITERS:
        found = json.loads((tmp_path / f"as{ending}/monitor.json").read_text())
        assert found["watches"] == expected["watches"], ending
    assert "monitor" in run(folder / "complementarity", "--help")


def test_the_examples_in_the_docstrings_hold_at_the_lower_bounds(oldest, tmp_path):
    code = IMPORT_ALL + "    import doctest, sys; assert not doctest.testmod(sys.modules[module.name]).failed"
    assert "estimators.py" in run(oldest / "python", "-c", code, cwd=tmp_path)
