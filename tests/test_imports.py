"""What reruns a job is what the job really loads."""

import ast
import json
import subprocess
import sys

import pytest
from mirror import ROOT

import imports

WORKFLOW = ROOT / "workflow"
# Their environments have packages that the tests' lacks.
SCRIPTS = sorted(
    {file.stem for file in WORKFLOW.glob("scripts/*.py")} - {"job", "download_model", "convert_stand_in"}
)
LOAD_EACH = """
import json, sys
loaded = {}
for script, lines in json.load(sys.stdin).items():
    exec(lines, {})
    ours = [name for name in sys.modules if name.split(".")[0] in ("complementarity", "replication")]
    loaded[script] = [sys.modules.pop(name).__file__ for name in ours]
print(json.dumps(loaded))
"""


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def import_lines(script):
    statements = ast.parse((WORKFLOW / f"scripts/{script}.py").read_bytes()).body
    lines = [ast.unparse(line) for line in statements if isinstance(line, ast.Import | ast.ImportFrom)]
    return "\n".join(line for line in lines if not line.startswith("from job "))


def test_every_module_that_python_loads_for_a_script_is_watched():
    given = json.dumps({script: import_lines(script) for script in SCRIPTS})
    loaded = json.loads(
        subprocess.check_output([sys.executable, "-c", LOAD_EACH], input=given.encode(), cwd=WORKFLOW)
    )
    assert len(loaded["table_1"]) > 5
    for script, files in loaded.items():
        watched = {str(ROOT / file) for file in imports.code(script)}
        assert {file for file in files if not file.endswith("__init__.py")} <= watched, script


def test_the_init_files_that_no_rule_watches_hold_no_code():
    entries = {WORKFLOW / "complementarity" / name for name in ("__init__.py", "cli/__init__.py")}
    for file in set(WORKFLOW.rglob("__init__.py")) - entries:
        assert [type(statement) for statement in ast.parse(file.read_bytes()).body] == [ast.Expr], file


@pytest.mark.parametrize("line", ["from complementarity import audit", "import complementarity"])
def test_a_public_name_is_followed_to_its_module(tmp_path, line):
    from complementarity import audit

    (tmp_path / "script.py").write_text(line)
    assert imports.module_file(audit.__module__) in imports.imported_files(tmp_path / "script.py")


def test_templates_are_watched_with_the_modules_beside_them():
    templates = {
        str(file.relative_to(ROOT)) for file in WORKFLOW.glob("complementarity/display/templates/*.html")
    }
    assert templates
    assert templates <= set(imports.code("download", "complementarity.display.rendering"))
    assert templates.isdisjoint(imports.code("download"))


def test_a_study_watches_its_own_reader_and_no_other():
    watched = imports.code("read_study", "replication.studies.readers.imf")
    assert [file for file in watched if "/readers/" in file] == [
        "workflow/replication/studies/readers/imf.py"
    ]


def test_no_module_patches_another():
    for file in WORKFLOW.rglob("*.py"):
        assert "unittest.mock" not in imports.imported_names(ast.parse(file.read_bytes())), file
