"""What the default build, the offline target and a wrong setting give."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from checkouts import SMALL
from pytest import approx
from reference_values import ATLAS, REFERENCE, SHUFFLED

from complementarity.example import simulated_study
from replication.atlas.methods import PEERS, WITH_GROUPS
from replication.studies.catalogue import read_catalogue

pytestmark = pytest.mark.workflow


def test_table_1_has_the_reference_values(reference):
    table = pd.read_csv(reference / "results/tables/table_1.csv").query("strategy == 'baseline'")
    for key, expected in REFERENCE.items():
        row = table.set_index(["study", "forecaster"]).loc[key]
        sizes = row[["n", "clusters", "human_mse", "ai_mse", "calibrated_human_mse_in_sample"]]
        assert list(sizes) == approx(expected[:5], abs=5e-6)
        assert list(row[["error_correlation", "conditional_correlation", "coupling"]]) == approx(
            expected[5:], abs=5e-5
        )


@pytest.mark.parametrize(("name", "studies"), [("table_1", list(SHUFFLED)[:3]), ("atlas", list(SHUFFLED))])
def test_the_placebo_has_the_reference_values(reference, name, studies):
    table = pd.read_csv(reference / f"results/tables/{name}.csv")
    means = (
        table[~table["forecaster"].str.startswith("stand-in")].groupby("study")["shuffled_correlation"].mean()
    )
    assert list(means[studies]) == approx([SHUFFLED[study] for study in studies], abs=0.01)


def test_every_empty_delta_has_a_reason_and_no_stand_in_reaches_table_2_or_the_claims(reference):
    table = pd.read_csv(reference / "results/tables/table_2.csv")
    assert (table["delta_mean"].isna() == table["reason"].notna()).all()
    assert table.query("study == 'tess'")["topic"].nunique() == 10
    assert not table["forecaster"].str.startswith("stand-in").any()
    claims = pd.read_csv(reference / "results/tables/claims.csv").set_index("paper")
    assert claims.loc["1 of 12", "verdict"] == "not testable on public data"


def test_the_default_rule_loses_under_one_percent_to_the_raw_people_in_table_1(reference):
    table = pd.read_csv(reference / "results/tables/table_1.csv").query("not stand_in")
    assert (table["certified_mse"] < 1.01 * table["human_mse"]).all()


def test_the_atlas_has_every_study_with_its_reference_values_and_its_page(reference):
    atlas = pd.read_csv(reference / "results/tables/atlas.csv").set_index(["study", "forecaster"])
    studies = {name for name, study in read_catalogue().items() if study.in_atlas}
    assert set(atlas.index.unique("study")) == studies and len(studies) == 15
    assert {page.stem for page in reference.root.glob("results/audits/*.html")} == studies
    for key, expected in ATLAS.items():
        row = atlas.loc[key]
        assert list(row[["n", "clusters", "human_mse", "ai_mse"]]) == approx(expected[:4], rel=1e-4)
        assert list(row[["error_correlation", "conditional_correlation"]]) == approx(expected[4:], abs=6e-4)
    for gain in ("gain", "gain_over_people", "gain_over_ai"):
        assert atlas[gain].between(atlas[f"{gain}_low"], atlas[f"{gain}_high"]).all()


def test_the_leaderboard_scores_every_method_on_the_same_rows(reference):
    board = pd.read_csv(reference / "results/tables/leaderboard.csv")
    cases = board.groupby(["study", "forecaster"])
    assert (cases["n"].nunique() == 1).all() and board["loss"].notna().all()
    assert all({*PEERS, "certified", "linear"} <= set(rows["method"]) for _, rows in cases)
    assert WITH_GROUPS not in set(board["method"])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_report_opens_with_the_findings_and_keeps_the_stand_in_for_the_appendix(reference):
    text = subprocess.check_output(["pdftotext", reference / "results/report.pdf", "-"], text=True)
    first_page, (body, appendix) = text.split("\f")[0], text.split("\fAppendix")
    assert "claims hold" in first_page and "15 studies" in first_page and "Given the truth" in first_page
    assert "A placebo" in first_page and "AI shuffled" in first_page
    assert "self divergent" in appendix and "self divergent" not in body


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tex_tables_compile_with_no_package_and_fit_the_page(reference, tmp_path):
    tables = "".join(
        file.read_text() + r"\clearpage" for file in sorted(reference.root.glob("results/tables/*.tex"))
    )
    page = r"\documentclass{article}\textwidth=6.5in\textheight=9in"
    (tmp_path / "paper.tex").write_text(rf"{page}\begin{{document}}{tables}\end{{document}}")
    result = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    log = result.stdout.decode(errors="replace")
    assert result.returncode == 0, log[-2000:]
    assert "Float too large" not in log
    assert max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", log)), default=0) < 1


def test_snakemakes_own_report_has_captions_and_categories(built):
    built.run("--report", "report.html")
    page = (built / "report.html").read_text()
    assert "Synthetic sweeps" in page and "Bands span one standard deviation" in page
    assert "The audit of chexpert" in page


def test_the_offline_target_downloads_nothing_and_is_labelled_simulated(checkout):
    checkout.configure(**SMALL)
    checkout.run("--cores", 2, "offline")
    assert not (checkout / "resources/downloads").exists()
    assert len(list(checkout.root.glob("results/figures/figure_[1-4].p[dn][fg]"))) == 8
    for name in ("table_1", "table_2"):
        assert set(pd.read_csv(checkout / f"results/simulated/{name}.csv")["study"]) == {"simulated_example"}
        assert "SIMULATED" in (checkout / f"results/simulated/{name}.tex").read_text()
    report = checkout / "results/simulated/report.pdf"
    assert report.read_bytes().startswith(b"%PDF")
    if shutil.which("pdftotext"):
        pages = subprocess.check_output(["pdftotext", report, "-"], text=True).split("\f")[:-1]
        assert all("SIMULATED" in page for page in pages)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"synthetic": {"seedz": 5}}, "synthetic: .*'seedz' was unexpected"),
        ({"rules": {"alpha": 5}}, "rules.alpha: 5 is greater"),
        ({"studies": {"tes": True}}, "studies.tes: "),
        ({"studies": {"mine": {"table": "a.csv", "truht": "y"}}}, "studies.mine: .*'truht'"),
    ],
)
def test_a_wrong_setting_names_itself_before_any_job(checkout, setting, message):
    checkout.configure(**setting)
    assert re.search(message, checkout.run("--cores", 1, succeeds=False))
    assert not (checkout / "logs").exists()


def test_a_failed_job_leaves_its_traceback_in_its_log(checkout):
    (checkout / "workflow/replication/simulation/region.py").write_text("raise KeyError('on purpose')\n")
    checkout.run("--cores", 1, "results/statistics/region.csv", succeeds=False)
    assert "KeyError: 'on purpose'" in (checkout / "logs/region.log").read_text()


def test_a_users_table_alone_reaches_the_report_and_its_names_stay_text(checkout):
    name = r"ai $x$ #eval(1) \input{y} <b>_&"
    table = simulated_study().query("forecaster == 'simulated_independent'").rename(columns={"ai": name})
    table["topic"] = "=$" + table["topic"] + "$ *%"
    table[["item", "cluster", "topic", "truth", "human", name]].to_csv(checkout / "mine.csv", index=False)
    built_in = dict.fromkeys(["forecastbench", "forecastbench_as_published", "markets", "tess"], False)
    checkout.configure(studies={**built_in, "mine": {"table": "mine.csv", "ai": name}}, **SMALL)
    checkout.run("--cores", 2)
    assert list(pd.read_csv(checkout / "results/tables/table_1.csv")["forecaster"]) == [name]
    assert pd.read_csv(checkout / "results/tables/table_2.csv")["topic"].str.startswith("'=$").sum() == 5
    assert r"\input" not in (checkout / "results/tables/table_1.tex").read_text()
    assert (checkout / "results/report.pdf").stat().st_size > 100_000
    assert not (checkout / "resources/downloads").exists()
