import os
import re

from replication.publication import contents
from replication.publication.provenance import git_state, installed_packages

DEPOSIT = "results/archive/complementarity.tar.gz"
TO_VERIFY = os.environ.get("COMPLEMENTARITY_ARCHIVE", DEPOSIT)  # set by `./run verify FILE`
DEPOSITED_SETTINGS, CONFIGURED_FILES = contents.portable(config, OFFICIAL_ARCHIVE, located)
USED_ENVIRONMENTS = ["analysis", "data", "report"]
if CORPORA or MAY_NEED_BERTOPIC & set(own_tables(DEPOSITED_SETTINGS)):
    USED_ENVIRONMENTS += ["topics"]


# These are functions so that only a run which builds the deposit pays for them.
def packed_files():
    """By its name in the deposit, each file but the results."""
    used = [each for study in PUBLIC_STUDIES.values() for each in study.sources(SOURCES)]
    # The deposit has this build's clusterings on record, so that it rebuilds alike on any processor.
    clusterings = [f"{study}.clusterings.json" for study in own_tables(DEPOSITED_SETTINGS)]
    clusterings += ["clusterings.json"] if CORPORA else []
    return {
        **{name: source(name) for name in contents.source_files(ROOT)},
        **{f"resources/topics/{name}": f"results/topics/{name}" for name in clusterings},
        **CONFIGURED_FILES,
        **{f"{contents.MIRROR}/{each.path}": each.file for each in used if each.may_be_shared},
        **{
            f"environments/{name}.txt": f"results/archive/environments/{name}.txt"
            for name in USED_ENVIRONMENTS
        },
    }


def deposited_results(wildcards):
    """Only files that Snakemake keeps up to date, never whatever else lies in results/."""
    if contents.withholds_studies(config):
        return []
    ours = [each for each in workflow.rules if Path(each.snakefile).resolve().is_relative_to(ROOT)]
    named = "\n".join(file for each in ours for file in [*each.input, *each.output] if isinstance(file, str))
    behind = sorted(set(re.findall(r"results/(?:statistics|prompted)/[^{\n]*$", named, re.MULTILINE)))
    return [
        *RESULTS,
        *(behind if PAPER_STUDIES else []),
        *expand("results/forecasts/{study}{kind}.csv", study=STUDIES, kind=["", ".dropped"]),
        *expand("results/topics/{name}.csv", name=[*CORPORA, "summary"] if CORPORA else []),
        *expand("results/topics/{study}{kind}.csv", study=OWN_TABLES, kind=["", ".summary"]),
    ]


def provenance(wildcards):
    return {"git": git_state(ROOT), "driver": installed_packages()}


def deposit_to_build_first(wildcards):
    """A deposit that is already there is checked as it is, not replaced."""
    wanted = "archive" in workflow.dag_settings.targets or not Path(DEPOSIT).exists()
    return [DEPOSIT] if TO_VERIFY == DEPOSIT and wanted else []
