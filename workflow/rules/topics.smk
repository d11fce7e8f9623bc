EMBEDDING_MODEL = f"{DOWNLOADS}/embedding_model.json"
CORPORA = {
    name: study.topics for name, study in PUBLIC_STUDIES.items() if study.topics and not study.label_files
}
# The corpora hold no forecast, so a new forecaster changes nothing.
CORPUS_FILES = {
    name: [
        each.file
        for each in PUBLIC_STUDIES[name].sources(SOURCES)
        if Path(each.path).stem in {"questions", "resolutions"}
    ]
    for name in CORPORA
}
# BERTopic's environment takes 2.4 GB, which a table that names its topics does without.
MAY_NEED_BERTOPIC = {name for name, study in OWN_TABLES.items() if not study.get("topic")}
MODEL_OF_OWN_TABLE = {
    name: [EMBEDDING_MODEL] if name in MAY_NEED_BERTOPIC and "text" in study else []
    for name, study in OWN_TABLES.items()
}


rule download_embedding_model:
    """Fetch the embedding model into Hugging Face's cache, and record its revision."""
    input:
        code=code("download_model"),
    output:
        EMBEDDING_MODEL,
    log:
        "logs/download/embedding_model.log",
    priority: 100
    localrule: True
    conda:
        "../../envs/topics.yaml"
    threads: 1
    resources:
        mem_mb=300,
    params:
        name=config["topics"]["embedding_model"],
        revision=config["topics"]["revision"],
    script:
        "../scripts/download_model.py"


# One job serves all these studies: most of its time goes on loading BERTopic and compiling UMAP.
rule find_topics:
    """Cluster ForecastBench's questions with BERTopic, for several seeds, and compare with the record."""
    input:
        **CORPUS_FILES,
        model=EMBEDDING_MODEL,
        record=optional_source("resources/topics/clusterings.json"),
        code=code("topics"),
    output:
        **{study: f"results/topics/{study}.csv" for study in CORPORA},
        summary="results/topics/summary.csv",
        clusterings="results/topics/clusterings.json",
        this_build="results/topics/this_build.json",
    log:
        "logs/topics.log",
    priority: 95
    conda:
        "../../envs/topics.yaml"
    # Only the embedding uses a second thread, so on two cores another job makes better use of it.
    threads: 1 if workflow.resource_settings.cores == 2 else 2
    resources:
        mem_mb=1500,
    params:
        settings=config["topics"],
        corpora=CORPORA,
    script:
        "../scripts/topics.py"


rule find_own_topics:
    """Keep the topics of a user's table, or find some in its text with BERTopic."""
    input:
        forecasts="results/forecasts/{study}.csv",
        model=lambda wildcards: MODEL_OF_OWN_TABLE[wildcards.study],
        record=lambda wildcards: optional_source(f"resources/topics/{wildcards.study}.clusterings.json"),
        code=code("own_topics"),
    output:
        topics="results/topics/{study}.csv",
        summary="results/topics/{study}.summary.csv",
        clusterings="results/topics/{study}.clusterings.json",
        this_build="results/topics/{study}.this_build.json",
    log:
        "logs/topics/{study}.log",
    wildcard_constraints:
        study=one_of(OWN_TABLES),
    conda:
        lambda wildcards: f"../../envs/{'topics' if wildcards.study in MAY_NEED_BERTOPIC else 'analysis'}.yaml"
    threads: 2
    resources:
        mem_mb=4000,
    params:
        settings=config["topics"],
    script:
        "../scripts/own_topics.py"
