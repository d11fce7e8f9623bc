onstart:
    for listing in [*lists_of_missing_files(), Path(MISSING)]:
        listing.unlink(missing_ok=True)


onerror:
    if missing := "".join(listing.read_text() for listing in lists_of_missing_files()):
        Path(MISSING).write_text(missing)
        logger.error(
            f"\nSome files could not be downloaded, so what needs them was not built. {MISSING} lists them.\n"
            "Connect to the network and run the same command again, or name a copy of resources/downloads in "
            "COMPLEMENTARITY_MIRROR.\n"
            "`./run offline` needs no download, and builds a report on a simulated study."
        )


rule check_network:
    """Fail once, and not in each download, if there is neither a mirror nor a network."""
    input:
        code=code("check_network"),
    output:
        touch(f"{DOWNLOADS}/.reachable"),  # not temp(): one missing file would then fetch them all again
    log:
        "logs/download/network.log",
    priority: 100
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=100,
    script:
        "../scripts/check_network.py"


# A wildcard cannot stand for a list of outputs, and a job for each file would cost a second each.
# The offline module must not define them again: Snakemake 8 does not rename rules that have a computed name.
for dataset in sorted({each.dataset for each in SOURCES if PUBLIC_STUDIES}):

    rule:
        """Fetch a data set's files from a mirror or their public addresses, and verify their checksums."""
        name:
            f"download_{dataset}"
        input:
            # Not ancient(): while such an input is remade, Snakemake overlooks every stale job below it.
            reachable=f"{DOWNLOADS}/.reachable",
            code=code("download"),
        output:
            [each.file for each in SOURCES if each.dataset == dataset],
        log:
            f"logs/download/{dataset}.log",
        priority: 100
        localrule: True
        conda:
            "../../envs/data.yaml"
        threads: 1
        resources:
            mem_mb=100,
        params:
            sources=[vars(each) for each in SOURCES if each.dataset == dataset],
        script:
            "../scripts/download.py"


rule download_official_archive:
    """Fetch ForecastBench's official forecast sets, which change as questions resolve and have no fixed checksum."""
    input:
        code=code("download_official"),
    output:
        OFFICIAL_DOWNLOAD,
    log:
        "logs/download/official.log",
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=300,
    params:
        address=OFFICIAL["archive"],
    script:
        "../scripts/download_official.py"
