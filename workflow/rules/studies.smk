FORECASTS = expand("results/forecasts/{study}.csv", study=PAPER_STUDIES)
PROMPTED = expand("results/prompted/{study}.csv", study=PROMPTED_STUDIES)
FOUND_TOPICS = {study: f"results/topics/{study}.csv" for study in [*CORPORA, *OWN_TABLES]}
SPLIT_BY = {name: study.split_by for name, study in PUBLIC_STUDIES.items()}


rule study_table_1:
    """Measure a study's errors and their correlations, and cross-validate every rule."""
    input:
        forecasts="results/{kind}/{study}.csv",
        code=code("table_1"),
    output:
        "results/statistics/table_1/{kind}/{study}.csv",
    log:
        "logs/table_1/{kind}/{study}.log",
    wildcard_constraints:
        kind="forecasts|prompted",
        study=one_of(PAPER_STUDIES),
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        rules=config["rules"],
        cross_validation=config["cross_validation"],
        bootstrap=config["bootstrap"],
    script:
        "../scripts/table_1.py"


rule study_table_2:
    """Leave one topic of a study out, under each of BERTopic's seeds."""
    input:
        forecasts="results/forecasts/{study}.csv",
        topics=lambda wildcards: FOUND_TOPICS.get(wildcards.study, []),
        code=code("table_2"),
    output:
        rows="results/statistics/table_2/{study}.csv",
        by_seed="results/statistics/table_2_by_seed/{study}.csv",
    log:
        "logs/table_2/{study}.log",
    wildcard_constraints:
        study=one_of(PAPER_STUDIES),
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        split_by=lambda wildcards: SPLIT_BY.get(wildcards.study, "cluster"),
        settings=config["shift"],
        alpha=config["rules"]["alpha"],
    script:
        "../scripts/table_2.py"


rule table_1:
    """Gather the studies' rows of Table 1, and typeset it."""
    input:
        parts=[
            *expand("results/statistics/table_1/forecasts/{study}.csv", study=PAPER_STUDIES),
            *expand("results/statistics/table_1/prompted/{study}.csv", study=PROMPTED_STUDIES),
        ],
        caption=f"{CAPTIONS}/table_1.rst",
        code=code("gather_table"),
    output:
        **table("table_1", "Real studies"),
    log:
        "logs/table_1.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        notice=NOTICE,
    script:
        "../scripts/gather_table.py"


rule table_2:
    """Gather the studies' rows of Table 2, and typeset it."""
    input:
        parts=expand("results/statistics/table_2/{study}.csv", study=PAPER_STUDIES),
        caption=f"{CAPTIONS}/table_2.rst",
        code=code("gather_table"),
    output:
        **table("table_2", "Distribution shift"),
    log:
        "logs/table_2.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        notice=NOTICE,
    script:
        "../scripts/gather_table.py"


rule draw_errors:
    """Draw Figure 5, and every forecaster's correlations."""
    input:
        forecasts=FORECASTS,
        table_1="results/tables/table_1.csv",
        code=code("draw_errors"),
    output:
        errors=figure("figure_5", "Real studies"),
        correlations=figure("correlations", "Real studies"),
    log:
        "logs/draw_errors.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        headline=config["headline_forecasters"],
    script:
        "../scripts/draw_errors.py"


rule draw_prompting:
    """Draw Figures 6 and 7, and the archives' evidence on information sets."""
    input:
        prompted=PROMPTED,
        markets=["results/forecasts/markets.csv"] if "markets" in PUBLIC_STUDIES else [],
        table_1="results/tables/table_1.csv",
        code=code("draw_prompting"),
    output:
        **{study: figure(name, "Prompting") for study, name in STUDY_FIGURES.items()},
    log:
        "logs/draw_prompting.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../scripts/draw_prompting.py"


rule draw_shift:
    """Plot Δ against the shift in coupling."""
    input:
        table_2="results/tables/table_2.csv",
        code=code("draw_shift"),
    output:
        figure("shift", "Distribution shift"),
    log:
        "logs/draw_shift.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../scripts/draw_shift.py"
