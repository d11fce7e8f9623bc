"""A change reruns what depends on it, and nothing else."""

import pytest

pytestmark = pytest.mark.workflow

PAPER = ["forecastbench", "forecastbench_as_published", "markets", "tess"]
# These only gather, check and draw what the costly jobs computed.
GATHERING = {"table_1", "table_2", "atlas", "compare_rules", "claims", "typeset", "report"}


def computing(checkout):
    return {job for job in checkout.pending() - GATHERING if not job.startswith("draw_")}


def append(file, text="# changed\n"):
    file.write_text(file.read_text() + text)


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_nothing_is_done_again_after_changes_that_no_result_depends_on(built):
    built.configure(mirrors=["elsewhere"])
    built.environment["COMPLEMENTARITY_MIRROR"] = "another"
    append(built / "workflow/complementarity/cli/options.py")
    replace(built / "resources/studies.tsv", "support/*", "support/*.csv")
    assert "Nothing to be done" in built.run("--cores", 8)


@pytest.mark.parametrize(
    ("setting", "jobs"),
    [
        ({"synthetic": {"cost": 0.4}}, {"paper_sweeps", "sweeps"}),
        ({"cross_validation": {"repeats": 2}}, {f"study_table_1:{study}" for study in PAPER}),
        (
            {"topics": {"min_topic_size": 6}},
            {"find_topics", *(f"study_table_2:{study}" for study in PAPER[:3])},
        ),
    ],
)
def test_a_setting(built, setting, jobs):
    built.configure(**setting)
    assert computing(built) == jobs


def test_a_reader_recomputes_only_its_study(built):
    append(built / "workflow/replication/studies/readers/markets.py")
    rules = ["read_study", "study_table_1", "study_table_2", "survey_study"]
    assert computing(built) == {f"{rule}:markets" for rule in rules}


def test_a_row_or_a_file_recomputes_only_its_study(built):
    replace(built / "resources/studies.tsv", "chexpert/*", "chexpert/[rt]* chexpert/model_d*")
    replace(built / "resources/sources.tsv", "/fredbec/", "/moved/")
    jobs = {f"{rule}:{study}" for rule in ["read_study", "survey_study"] for study in ["chexpert", "imf"]}
    assert computing(built) == {"download_imf", *jobs}


def test_a_new_check_of_the_network_hides_no_stale_result(built):
    append(built / "workflow/scripts/check_network.py")
    append(built / "workflow/replication/studies/readers/markets.py")
    assert "survey_study:markets" in computing(built)


def test_the_tess_topics_change_without_the_r_files_being_parsed_again(built):
    replace(built / "resources/tess_topics.csv", ",framing,", ",agenda setting,")
    jobs = computing(built)
    assert "study_table_2:tess" in jobs
    assert not {"convert_rds", "find_topics", "study_table_2:markets"} & jobs


def test_a_template_of_the_library_makes_the_audit_pages_again(built):
    append(built / "workflow/complementarity/display/templates/page.css", "\n")
    assert {job.partition(":")[0] for job in computing(built)} == {"survey_study"}


def test_restyling_reruns_only_the_drawing(built):
    append(built / "workflow/replication/figures/style.py")
    jobs = built.pending()
    assert "draw_sweeps" in jobs
    assert all(job.startswith("draw_") for job in jobs - {"report"})


def test_a_changed_module_changes_the_result(built):
    before = (built / "results/figures/shift.png").read_bytes()
    replace(built / "workflow/replication/figures/shift.py", "alpha=0.8", "alpha=0.3")
    assert "3 of 3 steps" in built.run("--cores", 2)  # the figure, the report and `all`
    assert (built / "results/figures/shift.png").read_bytes() != before


def test_the_paper_needs_no_other_study_and_none_of_our_simulations(checkout):
    jobs = checkout.pending("paper")
    assert {job.partition(":")[2] for job in jobs} == {"", *PAPER}
    assert not jobs & {"sweeps", "harm", "atlas", "report", "download_imf"}
