rule read_study:
    """Turn a public study's files into its forecasts table, and count the rows left out."""
    input:
        files=study_files,
        additions=study_additions,
        code=reader_code,
    output:
        forecasts="results/forecasts/{study}.csv",
        dropped="results/forecasts/{study}.dropped.csv",
    log:
        "logs/forecasts/{study}.log",
    wildcard_constraints:
        study=one_of(PUBLIC_STUDIES),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=300,
    script:
        "../scripts/read_study.py"


rule read_own_table:
    """Turn a user's spreadsheet into its forecasts table, and count the rows left out."""
    input:
        unpack(lambda wildcards: own_inputs(OWN_TABLES[wildcards.study])),
        code=code("own_table"),
    output:
        forecasts="results/forecasts/{study}.csv",
        dropped="results/forecasts/{study}.dropped.csv",
    log:
        "logs/forecasts/{study}.log",
    wildcard_constraints:
        study=one_of(OWN_TABLES),
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        options=lambda wildcards: OWN_TABLES[wildcards.study],
    script:
        "../scripts/own_table.py"


rule convert_rds:
    """Turn an R file of nested data frames into one flat table."""
    input:
        file=f"{DOWNLOADS}/{{path}}.rds",
        code=code("convert_rds"),
    output:
        "results/converted/{path}.parquet",
    log:
        "logs/converted/{path}.log",
    priority: 90
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=800,
    script:
        "../scripts/convert_rds.py"


rule select_official_sets:
    """Take the chosen sets out of ForecastBench's official archive, and record its checksum."""
    input:
        archive=OFFICIAL_ARCHIVE,
        code=code("select_official_sets"),
    output:
        OFFICIAL_SETS,
    log:
        "logs/forecasts/official_sets.log",
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        sets=OFFICIAL["sets"],
        rounds=sorted({each for study in read_catalogue().values() for each in rounds_of(study)}),
    script:
        "../scripts/select_official_sets.py"
