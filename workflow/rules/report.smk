rule claims:
    """Check each of the paper's claims against our results."""
    input:
        sweeps="results/statistics/sweeps.csv",
        table_1="results/tables/table_1.csv",
        table_2="results/tables/table_2.csv",
        by_seed=expand("results/statistics/table_2_by_seed/{study}.csv", study=PAPER_STUDIES),
        calls="results/prompted/calls.csv",
        dropped=expand("results/forecasts/{study}.dropped.csv", study=STUDIES),
        people=(
            downloads("*/superforecasters.json")
            if {"forecastbench", "forecastbench_as_published"} & set(STUDIES)
            else []
        ),
        code=code("claims"),
    output:
        claims=shown("results/tables/claims.csv", "Claims"),
        topic_seeds=shown("results/tables/topic_seeds.csv", "Distribution shift"),
        dropped=shown("results/tables/dropped.csv", "Real studies"),
    log:
        "logs/claims.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../scripts/claims.py"


rule typeset:
    """Set our own tables in Markdown and LaTeX, and gather the report's content."""
    input:
        tables=expand("results/tables/{name}.csv", name=TABLES),
        topics=["results/topics/summary.csv"] if CORPORA else [],
        this_build=["results/topics/this_build.json"] if CORPORA else [],
        captions=expand(f"{CAPTIONS}/{{name}}.rst", name=TABLES),
        harm="results/statistics/harm.csv",
        calls="results/prompted/calls.csv",
        code=code("typeset"),
    output:
        **{
            name: [f"results/tables/{name}.md", f"results/tables/{name}.tex"]
            for name in TABLES
            if name not in PAPER_TABLES
        },
        content="results/report_content.json",
    log:
        "logs/typeset.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        notice=NOTICE,
        studies={
            name: {
                "human": study.human,
                "ai": study.ai,
                "credit": study.credit,
                "is_added": not study.in_paper,
            }
            for name, study in PUBLIC_STUDIES.items()
        },
    script:
        "../scripts/typeset.py"


rule report:
    """Set the replication report."""
    input:
        template=source("workflow/report/report.typ"),
        content="results/report_content.json",
        figures=expand("results/figures/{name}.pdf", name=FIGURES),
        captions=expand(f"{CAPTIONS}/{{name}}.rst", name=FIGURES),
        code=code("report"),
    output:
        shown("results/report.pdf", "Report"),
    log:
        "logs/report.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../scripts/report.py"
