import sys

ROOT = Path(workflow.current_basedir).resolve().parents[1]
IS_MODULE = workflow.modifier.namespace is not None
sys.path.insert(0, str(ROOT / "workflow"))

from imports import code
from locks import clear_stale_locks
from replication.studies.catalogue import own_inputs, own_tables, public_studies
from places import located, optional_source, source
from settings import complete_settings, pin_settings

# A module's settings come from its `module` block, and its locks are the other workflow's.
if not IS_MODULE and Path("config.yaml").exists():

    configfile: "config.yaml"


complete_settings(config)
if not IS_MODULE and workflow.is_main_process:
    clear_stale_locks()


envvars:
    pin_settings(config, workflow.modifier.namespace, workflow.is_main_process),


PUBLIC_STUDIES = public_studies(config)  # by name, the rows of resources/studies.tsv that are switched on
OWN_TABLES = own_tables(config)
STUDIES = [*PUBLIC_STUDIES, *OWN_TABLES]
PAPER_STUDIES = [name for name in STUDIES if name in OWN_TABLES or PUBLIC_STUDIES[name].in_paper]
ATLAS_STUDIES = [name for name in STUDIES if name in OWN_TABLES or PUBLIC_STUDIES[name].in_atlas]
NOTICE = config.get("notice", "")  # printed on every table and page, as for simulated data

# Figures that show one study exist only while it is switched on.
STUDY_FIGURES = {name: study.figure for name, study in PUBLIC_STUDIES.items() if study.figure}
FIGURES = [
    *[f"figure_{number}" for number in range(1, 6)],
    *sorted(STUDY_FIGURES.values()),
    *["correlations", "shift", "sweep_gains", "study_gains", "harm", "region", "curvature"],
    *["atlas", "predictors"],
]
ATLAS_TABLES = ["atlas", "atlas_by_study", "thesis", "leaderboard", "leaderboard_with_groups"]
ATLAS_TABLES += ["standings", "standings_over_time"]
TABLES = ["table_1", "table_2", "topic_seeds", "claims", "comparison", "targets", "dropped", *ATLAS_TABLES]
PAPER_FIGURES = [name for name in FIGURES if name.startswith("figure_")]
PAPER_TABLES = [name for name in TABLES if name.startswith("table_")]
CAPTIONS = source("workflow/report/captions")


def figure_files(names):
    return expand("results/figures/{name}.{format}", name=names, format=["pdf", "png"])


def table_files(names):
    return expand("results/tables/{name}.{format}", name=names, format=["csv", "md", "tex"])


RESULTS = expand("results/audits/{study}.html", study=ATLAS_STUDIES)
if PAPER_STUDIES:
    RESULTS += [*figure_files(FIGURES), *table_files(TABLES), "results/report.pdf"]
else:  # the report is about Tables 1 and 2, so the atlas stands alone
    RESULTS += [
        *figure_files(["atlas", "predictors"]),
        *expand("results/tables/{name}.csv", name=ATLAS_TABLES),
    ]


def one_of(names):
    """A wildcard constraint. With no names, it matches nothing."""
    return "|".join(names) or "(?!)"


def shown(path, category):
    """Marks an output for `snakemake --report`, with the caption of the same name."""
    name = Path(path).stem
    return report(path, caption=f"../report/captions/{name}.rst", category=category, labels={"name": name})


def figure(name, category):
    return [f"results/figures/{name}.pdf", shown(f"results/figures/{name}.png", category)]


def table(name, category):
    """The outputs of a rule that also typesets its table."""
    path = f"results/tables/{name}"
    return {"csv": shown(f"{path}.csv", category), "md": f"{path}.md", "tex": f"{path}.tex"}
