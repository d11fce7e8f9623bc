import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
import yaml

from complementarity import audit
from complementarity.auditing.settings import Settings
from complementarity.tables.layout import Layout


def test_json_is_one_object_that_agrees_with_python(command, sales):
    sales.set_axis(["sku", "topic", "sold", "plan", "old", "new"], axis=1).to_csv("t.csv", index=False)
    flags = "--truth sold --human plan --ai old --ai new --cluster sku --out here --json"
    printed = json.loads(command("audit", "t.csv", *flags.split()).stdout)
    assert printed == json.loads(Path("here/audit.json").read_text())
    found = [(each["name"], each["verdict"], each["ai_weight"]) for each in printed["forecasters"]]
    assert found == [
        ("new", "use it", pytest.approx(audit(sales).best.ai_weight)),
        ("old", "no useful gain", 0),
    ]


def test_the_example_is_labelled_simulated_and_its_rule_applies(command):
    assert "simulated forecasts" in command("example").stdout
    assert "simulated forecasts" in Path("simulated-audit/report.html").read_text()
    assert (
        command("apply", "simulated-audit", "simulated-audit/simulated.csv", "--out", "out.csv").exit_code
        == 0
    )
    out, changed = pd.read_csv("out.csv"), pd.read_csv("simulated-audit/changed_decisions.csv")
    assert out["decision"][changed["row"] - 2].tolist() == changed["decision"].tolist() != []


def test_a_mistake_is_one_message_and_writes_nothing(command):
    Path("t.csv").write_text("truth,human,ai\n1,0.5,0.5\n0,maybe,0.5\n")
    for file, message in {"t.csv": "Column 'human', row 3", "absent.csv": "no file"}.items():
        result = command("audit", file, "--json")
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert message in result.stderr
    assert not Path("t-audit").exists()


def test_names_stay_text_in_the_terminal_and_in_csv(command, events):
    name = "[red]\x1b[2J\nai"
    events.assign(item="=" + events["item"].astype(str)).rename(columns={"ai": name}).to_csv(
        "t.csv", index=False
    )
    printed = command("audit", "t.csv", "--ai", name, "--cost", 0.4).stdout
    assert r"with [red]\x1b[2J\nai:" in printed and "\x1b" not in printed
    assert pd.read_csv("t-audit/changed_decisions.csv")["item"].str.startswith("'=").all()


def test_a_large_file_shows_progress_apart_from_the_json(command, events):
    events.assign(notes="x" * 3000).to_csv("t.csv", index=False)
    result = command("audit", "t.csv", "--json")
    assert "Reading" in result.stderr and json.loads(result.stdout)["forecasters"]


def test_help_loads_no_scientific_library():
    code = "import sys, complementarity.cli; print({'numpy', 'pandas', 'jinja2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_table_can_come_through_standard_input(events, tmp_path):
    program = [sys.executable, "-c", "from complementarity.cli import app; app()", "audit", "-"]
    subprocess.run(program, input=events.to_csv(index=False), text=True, cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "stdin-audit/audit.json").read_text())["recommendation"] == "combine"


def test_a_message_speaks_of_options_at_the_command_line(command, sales):
    sales.to_csv("t.csv", index=False)
    assert "--cost needs a --threshold" in command("audit", "t.csv", "--cost", 0.3).stderr


def test_the_command_the_schema_and_the_manual_have_the_same_options(command):
    root = Path(__file__).parents[2]
    layout, settings = ({field.name for field in fields(kind) if field.repr} for kind in (Layout, Settings))
    schema = yaml.safe_load((root / "workflow/schemas/own_table.schema.yaml").read_text())
    assert set(schema["properties"]) == layout - {"issued", "weight", "by"} | {"table", "outcomes"}
    manual = "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    for text in (command("audit", "--help").stdout, manual):
        absent = {name for name in layout | settings if f"--{name.replace('_', '-')}" not in text}
        assert absent <= {"text", "issued"}  # for the workflow, and for new rows
