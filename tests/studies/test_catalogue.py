import re

import pytest
from mirror import ROOT

from replication.studies.catalogue import matches, own_tables, public_studies, read_catalogue
from replication.studies.sources import read_sources

CATALOGUE, SOURCES = read_catalogue(), read_sources()
PAPER_OFF = {name: False for name, study in CATALOGUE.items() if study.in_paper}
FREEST_FIRST = ["CC0-1.0", "MIT", "Apache-2.0", "ODC-By-1.0", "CC-BY-4.0", "CC-BY-SA-4.0", "none-stated"]


def test_each_row_has_a_reader_and_each_reader_a_row():
    assert {file.stem for file in ROOT.glob("workflow/replication/studies/readers/[!_]*.py")} == set(
        CATALOGUE
    )
    assert sum(study.in_atlas for study in CATALOGUE.values()) == 15


@pytest.mark.parametrize("row", CATALOGUE.values(), ids=CATALOGUE)
def test_a_row_names_real_files_and_the_strictest_of_their_licences(row):
    assert re.fullmatch(r"\w+", row.name)
    assert all(any(matches(each.path, [pattern]) for each in SOURCES) for pattern in row.files)
    assert row.licence == max((each.licence for each in row.sources(SOURCES)), key=FREEST_FIRST.index)
    assert row.part in {"paper", "paper_variant", "atlas"}
    assert bool(row.topics) == bool(row.split_by) == row.in_paper


@pytest.mark.parametrize("row", CATALOGUE.values(), ids=CATALOGUE)
def test_a_study_uses_whole_data_sets_so_that_no_other_file_reruns_it(row):
    datasets = {each.dataset for each in row.sources(SOURCES)}
    assert row.sources(SOURCES) == [each for each in SOURCES if each.dataset in datasets]


@pytest.mark.parametrize(
    ("switches", "expected"),
    [
        ({}, set(CATALOGUE)),
        ({"tess": False, "imf": False}, set(CATALOGUE) - {"tess", "imf"}),
        (PAPER_OFF, set()),
        (PAPER_OFF | {"imf": True}, {"imf"}),
        ({"support": {"table": "tickets.csv"}}, set(CATALOGUE) - {"support"}),
    ],
)
def test_which_studies_are_on(switches, expected):
    config = {"studies": switches}
    assert set(public_studies(config)) == expected
    assert not expected & set(own_tables(config))
