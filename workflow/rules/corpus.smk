# From files of posts to token ids, a step at a time.


if FILES.simulated:

    rule simulate:
        input:
            made(),
        output:
            **paths.SIMULATION,
        log:
            "results/logs/simulate.log",
        conda:
            BASE_ENV
        resources:
            mem_mb=scaled(1500),
            runtime=scaled(30),
        params:
            settings=only("simulation", "language"),
        script:
            "../scripts/simulate.py"


rule download:
    output:
        paths.DOWNLOADS / "{name}",
    log:
        "results/logs/download/{name}.log",
    wildcard_constraints:
        name="|".join(map(re.escape, SETTINGS.downloads)) or "(?!)",
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=lambda wildcards: {
            "downloads": {wildcards.name: SETTINGS.downloads[wildcards.name]}
        },
    script:
        "../scripts/download.py"


rule ingest:
    """The memory allows for the 2 GiB window of a Reddit dump."""
    input:
        lambda wildcards: FILES.made(*post_files(wildcards)),
        made=made("corpus.bots"),
    output:
        paths.POSTS,
        **paths.TALLY,
    log:
        "results/logs/ingest/{source}.log",
    priority: 1
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 4, most=3500, files=post_files),
        runtime=scaled(10, 0.02, files=post_files),
    params:
        settings=only(*READING, "corpus.communities", "corpus.start", "corpus.end"),
        stamps=stamps("corpus.bots"),
    script:
        "../scripts/ingest.py"


checkpoint census:
    input:
        POSTS,
        expand(stored(paths.TALLY), source=FILES.posts),
    output:
        **paths.CENSUS,
    log:
        "results/logs/census.log",
    priority: 1
    conda:
        BASE_ENV
    threads: leaving_a_core(4)
    resources:
        mem_mb=scaled(500, 0.3),
        runtime=scaled(10, 0.005),
    params:
        settings=only("corpus.step", "corpus.max_steps", "report.min_members"),
    script:
        "../scripts/census.py"


rule tokenise:
    input:
        POSTS,
        CENSUS,
        paths.LANGUAGES,
    output:
        directory(of_batch(paths.TOKENS)),
    log:
        "results/logs/tokenise/{batch}.log",
    priority: 1
    conda:
        BASE_ENV
    resources:
        mem_mb=step_memory,
        runtime=scaled(60),
    params:
        settings=only(*TOKENISING, "phrases"),
    script:
        "../scripts/tokenise.py"
