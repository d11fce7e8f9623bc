import secrets
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from mirror import ROOT

from complementarity.errors import InputError
from replication.publication import archive, contents
from replication.studies.catalogue import public_studies, read_catalogue
from replication.studies.sources import read_sources


@pytest.fixture
def config(tmp_path):
    config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    (tmp_path / "model.jsonl").touch()
    config["mirrors"] = [str(tmp_path), "https://me:password@example.invalid"]
    config["studies"]["sales"] = {"table": str(tmp_path / "q3.xlsx")}
    config["headline_forecasters"]["sales"] = "model_a"
    config["official_forecasts"] = {"archive": str(tmp_path / "sets.tar.gz"), "sets": ["a"]}
    config["prompting"]["replies"] = str(tmp_path)
    config["prompting"]["models"]["gpt-5"]["base_url"] = "https://me:password@example.invalid/v1?key=password"
    return config


def test_deposited_settings_hold_no_local_path_password_or_own_study(config, tmp_path):
    settings, files = contents.portable(config, "sets.tar.gz")
    assert not [word for word in [str(tmp_path), "password", "sales"] if word in yaml.safe_dump(settings)]
    assert files[settings["official_forecasts"]["archive"]] == "sets.tar.gz"
    assert files["resources/replies/model.jsonl"] == str(tmp_path / "model.jsonl")
    assert str(tmp_path / "q3.xlsx") not in files.values()


def test_an_own_table_is_deposited_if_the_settings_say_so(config, tmp_path):
    config["archive"]["include_own_tables"] = True
    settings, files = contents.portable(config, "sets.tar.gz")
    assert (
        files[settings["studies"]["sales"]["table"]]
        == config["studies"]["sales"]["table"]
        == str(tmp_path / "q3.xlsx")
    )


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="Needs a git checkout.")
def test_every_tracked_file_is_deposited(monkeypatch):
    monkeypatch.chdir(ROOT)
    _, configured = contents.portable(yaml.safe_load(Path("config.yaml").read_bytes()), "")
    tracked = subprocess.check_output(["git", "ls-files"], text=True).splitlines()
    taken = {*contents.source_files(ROOT), *configured, "config.yaml"}
    assert [name for name in tracked if name not in taken and Path(name).exists()] == []


def test_data_and_keys_that_lie_among_the_sources_are_not_taken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["workflow/a.py", "workflow/.env", "docs/sales.xlsx", "resources/mine.csv", "mine.yaml"]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    assert contents.source_files(tmp_path) == ["workflow/a.py"]


def test_a_withheld_table_does_not_bring_back_the_public_study_that_it_replaced(config):
    config["studies"]["support"] = {"table": "tickets.csv"}
    assert "support" not in public_studies(contents.portable(config, "")[0])


def test_one_file_without_an_open_licence_restricts_its_study():
    studies, sources = read_catalogue().values(), read_sources()
    restricted = {"forecastbench", "forecastbench_as_published", "support", "chexpert", "cifar10h"}
    assert set(contents.restricted_studies(studies, sources)) == restricted
    sources = [
        replace(each, licence="CC-BY-NC-SA-4.0") if each.path == "mmlu/model.csv" else each
        for each in sources
    ]
    assert set(contents.restricted_studies(studies, sources)) == restricted | {"mmlu"}


def test_a_restricted_studys_rows_are_left_out_but_not_its_summaries():
    rows = ["forecasts/support.csv", "audits/support/report.html", "anything/new/support.json"]
    others = [
        "forecasts/support.dropped.csv",
        "statistics/atlas/support.csv",
        "forecasts/imf.csv",
        "tables/atlas.csv",
    ]
    assert [
        name for name in rows + others if contents.may_be_shared(f"results/{name}", ["support"])
    ] == others


def test_a_key_or_a_local_path_stops_the_archive_without_being_repeated(monkeypatch):
    monkeypatch.setenv("MY_KEY", key := secrets.token_hex(16))
    with pytest.raises(InputError, match=r"a\.md holds the key in MY_KEY") as error:
        archive.refuse_private({"a.md": f"use {key}".encode()}, ["MY_KEY"])
    assert key not in str(error.value)
    with pytest.raises(InputError, match="absolute path"):
        archive.refuse_private({"a.md": f"see {Path.cwd()}/notes".encode()}, [])
    archive.refuse_private({"a.md": f"https://example.invalid{Path.cwd()}/notes".encode()}, [])


def test_the_bytes_depend_on_the_members_alone(tmp_path, monkeypatch):
    archive.write_archive({"a": b"1", "b": b"2"}, tmp_path / "first")
    monkeypatch.setattr("time.time", lambda: 2e9)
    archive.write_archive({"b": b"2", "a": b"1"}, tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_an_own_folder_keeps_the_names_of_its_forecasters_in_the_deposit(tmp_path):
    files = ["hub/people/1.csv", "hub/model/1.csv", "truth.csv"]
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    study = {"table": str(tmp_path / "hub"), "outcomes": str(tmp_path / "truth.csv")}
    assert contents._moved_tables("flu", study) == {
        f"own_tables/flu/{each}": str(tmp_path / each) for each in files
    }
    assert study == {"table": ["own_tables/flu/hub"], "outcomes": ["own_tables/flu/truth.csv"]}
