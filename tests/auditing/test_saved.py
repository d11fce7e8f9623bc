"""The audit's folder."""

from pathlib import Path

import pytest

from complementarity import InputError, audit, load_rule

FILES = {"report.html", "audit.json", "rule.json"}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("step", ["write_text", "replace"])
def test_a_failure_leaves_the_folder_as_it_was(events, tmp_path, monkeypatch, step):
    audit(events, cost=0.4).save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before, later, real = contents(tmp_path), audit(events[:400]), getattr(Path, step)

    def fail_at_the_rule(path, *arguments, **options):
        if path.name == "rule.json":
            raise OSError("No space left on device")
        return real(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, fail_at_the_rule)
        for folder in (tmp_path, tmp_path / "new")[: 1 + (step == "write_text")]:
            with pytest.raises(OSError, match="No space"):
                later.save(folder)
    assert contents(tmp_path) == before
    later.save(tmp_path)
    assert contents(tmp_path).keys() == FILES | {"notes.txt"}


def test_a_file_of_the_users_is_neither_replaced_nor_removed(events, tmp_path):
    result = audit(events)
    (tmp_path / "changed_decisions.csv").write_text("mine")
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="not written by an audit"):
        result.save(tmp_path)
    assert set(contents(tmp_path).values()) == {b"mine"}
    (tmp_path / "report.html").unlink()
    result.save(tmp_path)
    assert contents(tmp_path).keys() == FILES | {"changed_decisions.csv"}


def test_another_tables_rule_is_replaced_only_if_it_is_named(command, events, sales):
    Path("other").mkdir()
    events[:600].to_csv("t.csv", index=False)
    events[600:].to_csv("other/t.csv", index=False)
    assert command("audit", "t.csv").exit_code == command("audit", "t.csv", "--people", "mean").exit_code == 0
    events.to_csv("t.csv", index=False)  # the same table, grown
    assert command("audit", "t.csv").exit_code == 0

    before = contents(Path("t-audit"))
    sales.to_csv("t.csv", index=False)
    for file in ("other/t.csv", "t.csv"):
        refused = command("audit", file)
        assert refused.exit_code == 1 and "--out" in refused.stderr
    assert contents(Path("t-audit")) == before
    assert command("audit", "t.csv", "--out", "t-audit").exit_code == 0
    assert load_rule("t-audit").name == "ai_good"
